//! Turns the ids of a decoded pprof file into names, scopes and a tree.

use std::ops::Range;

use super::document::Document;
use super::labels::LabelSets;
use crate::error::Defect;
use crate::formats::support::samples::{Position, Samples};
use crate::profile::{Kind, NameId, Profile, ScopeId, Source, base_name, make_unique};

/// The file's strings, functions and locations that have been resolved so far, each by its
/// position.
struct Resolved {
    samples: Samples,
    names: Vec<Option<NameId>>,
    /// Each function's scope, with the kind and module that it was last resolved for.
    functions: Vec<Option<(Kind, NameId, ScopeId)>>,
    /// Each location's range in `frames`. It is empty until the location is resolved.
    locations: Vec<Range<usize>>,
    /// Each frame's function and line. A location's outermost frame comes first.
    frames: Vec<(ScopeId, Option<ScopeId>)>,
}

impl Document {
    fn string(&self, index: u64) -> Result<&[u8], Defect> {
        let text = usize::try_from(index).ok().and_then(|index| self.strings.get(index));
        // The strings come last, so this is how a file that lost its end shows.
        text.map(|range| &self.text[range.clone()]).ok_or(Defect::Truncated)
    }

    pub fn text_of(&self, index: u64) -> Result<String, Defect> {
        Ok(String::from_utf8_lossy(self.string(index)?).into_owned())
    }

    fn name(&self, index: u64, resolved: &mut Resolved) -> Result<NameId, Defect> {
        let text = self.string(index)?;
        Ok(*resolved.names[index as usize].get_or_insert_with(|| resolved.samples.name(text)))
    }

    fn function(
        &self,
        id: u64,
        kind: Kind,
        module: NameId,
        resolved: &mut Resolved,
    ) -> Result<ScopeId, Defect> {
        let position = self.functions.position(id, "function")?;
        if let Some(known) =
            resolved.functions[position].filter(|known| (known.0, known.1) == (kind, module))
        {
            return Ok(known.2);
        }
        let [name, system_name, file, first_line] = self.functions.items[position];
        let name = match self
            .name(if self.string(name)?.is_empty() { system_name } else { name }, resolved)?
        {
            NameId::NONE => resolved.samples.name(b"<unknown>"),
            name => name,
        };
        let names = [name, self.name(file, resolved)?, module];
        let scope = resolved.samples.scope(kind, names, first_line.try_into().unwrap_or(0));
        resolved.functions[position] = Some((kind, module, scope));
        Ok(scope)
    }

    /// Resolves a location, and returns its range in `Resolved::frames`.
    // Inlined into the reader, which is called once, a browser would never optimise this.
    #[inline(never)]
    fn frames(&self, id: u64, resolved: &mut Resolved) -> Result<Range<usize>, Defect> {
        let (position, first) = (self.locations.position(id, "location")?, resolved.frames.len());
        if !resolved.locations[position].is_empty() {
            return Ok(resolved.locations[position].clone());
        }
        let location = &self.locations.items[position];
        let [start, offset, path] = self
            .mappings
            .positions
            .get(location.mapping)
            .map_or([0; 3], |at| self.mappings.items[at as usize]);
        let module = self.name(path, resolved)?;
        for &[function, line] in
            self.lines[location.lines.clone()].iter().rev().filter(|line| line[0] != 0)
        {
            let kind = if resolved.frames.len() == first { Kind::Function } else { Kind::Inlined };
            let scope = self.function(function, kind, module, resolved)?;
            resolved
                .frames
                .push((scope, resolved.samples.line_in(scope, line.try_into().unwrap_or(0))));
        }
        if resolved.frames.len() == first {
            let name = format!(
                "{}@{:#x}",
                base_name(&String::from_utf8_lossy(self.string(path)?)),
                location.address.wrapping_sub(start).wrapping_add(offset)
            );
            let names = [
                resolved.samples.name(name.trim_start_matches('@').as_bytes()),
                NameId::NONE,
                module,
            ];
            resolved.frames.push((resolved.samples.scope(Kind::Function, names, 0), None));
        }
        resolved.locations[position] = first..resolved.frames.len();
        Ok(first..resolved.frames.len())
    }

    /// Adds all stacks to the tree, and returns the position of each.
    fn place_stacks(&self, mut samples: Samples) -> Result<(Samples, Vec<Position>), Defect> {
        samples
            .tree
            .scopes
            .reserve(self.strings.len(), self.functions.items.len() + self.lines.len());
        let mut resolved = Resolved {
            samples,
            names: vec![None; self.strings.len()],
            functions: vec![None; self.functions.items.len()],
            locations: vec![0..0; self.locations.items.len()],
            frames: Vec::new(),
        };
        let mut positions = Vec::with_capacity(self.leaves.len() + 1);
        positions.push(Position::TOP);
        for (&callers, &leaf) in self.callers.iter().zip(&self.leaves) {
            let frames = self.frames(leaf, &mut resolved)?;
            positions.push(
                resolved.frames[frames].iter().fold(
                    positions[callers as usize],
                    |caller, &(function, line)| {
                        Position(resolved.samples.call(caller, function), line)
                    },
                ),
            );
        }
        Ok((resolved.samples, positions))
    }

    pub fn into_profile(self, title: &str) -> Result<Profile, Defect> {
        let (mut samples, width) = (Samples::default(), self.sample_types.len());
        let mut types = self
            .sample_types
            .iter()
            .map(|&[name, unit]| Ok((self.text_of(name)?, self.text_of(unit)?)))
            .collect::<Result<Vec<_>, Defect>>()?;
        if self.values.len() != width * self.samples.len() || width == 0 {
            return Err(Defect::Damaged(
                "the samples don't have one value for each sample type".to_owned(),
            ));
        }
        make_unique(types.iter_mut().map(|pair| &mut pair.0));
        // Without a default sample type, pprof shows the last.
        let leading = self
            .sample_types
            .iter()
            .position(|pair| pair[0] == self.default_type && pair[0] != 0)
            .unwrap_or(width - 1);
        let mut metric_of = |position: usize| {
            samples.metric(
                &types[position].0,
                Some(&*types[position].1).filter(|unit| !unit.is_empty()),
            )
        };
        let metrics: Vec<_> = [leading].into_iter().chain(0..width).map(&mut metric_of).collect();
        let (mut samples, positions) = self.place_stacks(samples)?;
        let (LabelSets { sources, source_of, notices }, labels) =
            (self.label_sources()?, self.metadata()?);
        let stacks = self.samples.iter().zip(&self.labelled);
        for ((&stack, &set), values) in stacks.zip(self.values.chunks(width)) {
            let source = source_of[set as usize];
            let node = samples.statement(positions[stack as usize]);
            metrics[1..]
                .iter()
                .zip(values)
                .for_each(|(&metric, &value)| samples.add(metric, source, node, value as f64));
        }
        drop((self, positions));
        let is_thread = |own: &Source| own.id("rank").or(own.id("thread")).is_some();
        let are_label_sets = !sources.is_empty() && !sources.iter().any(is_thread);
        let mixes_threads = sources.iter().all(|own| own.id("thread").is_none());
        samples.sources = sources;
        let mut profile = samples.finish(title, "pprof")?;
        (profile.sources.are_label_sets, profile.sources.mixes_threads) =
            (are_label_sets, mixes_threads);
        profile.notices.extend(notices);
        profile.set_labels(labels);
        Ok(profile)
    }
}
