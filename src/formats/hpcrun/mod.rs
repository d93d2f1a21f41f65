//! HPCToolkit's raw measurements: one `.hpcrun` file a thread, whose frames are addresses.
//!
//! This does hpcprof's work for the CPU. It merges the threads' trees by address, looks up the addresses
//! that occur in `structs/*.hpcstruct` and `kernel_symbols/*`, and expands each into its function,
//! inlined code, loops and line.

mod kernel;
mod placeholders;
mod structure;
mod thread;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::samples::{Position, Samples, Trie};
use super::{Format, Found, Layout};
use crate::error::{Error, Result, skipped};
use crate::profile::{Kind, Mark, NameId, Profile, ScopeId, Source, base_name, is_gpu_metric};
use crate::storage::{WHOLE, fetch};
use thread::{MAGIC, Thread};

pub const FORMAT: Format = Format {
    description: "HPCToolkit measurements with .hpcrun files",
    layout: Layout::Gathered {
        parts: &[".hpcrun", ".hpctrace", ".hpcstruct", "kernel_symbols/"],
        subfolders: &["structs", "kernel_symbols", "gpubins", "cubins", "vdso"],
    },
    recognises: |head| head.starts_with(MAGIC),
    read: |found| Box::pin(read(found)),
};

const FILES_AHEAD: usize = 16;
const MOST_NAMED_MODULES: usize = 3;

/// What an address stands for, from the outside in: each node's scope, and the line that calls it.
#[derive(Clone, Default)]
pub struct Code {
    steps: Vec<(ScopeId, Option<ScopeId>)>,
    line: Option<ScopeId>,
}

/// For each module's path, its addresses that occur, ascending, and what they were found to be.
type Wanted = FxHashMap<String, Vec<(u64, Option<Code>)>>;

#[derive(Default)]
struct Measurements {
    title: String,
    samples: Samples,
    /// The empty path is that of the placeholders.
    modules: IndexSet<String, FxBuildHasher>,
    addresses: IndexSet<(usize, u64), FxBuildHasher>,
    stacks: Trie,
    /// Metric, source, stack and value.
    costs: Vec<(u32, u32, u32, f64)>,
    hosts: IndexSet<u64, FxBuildHasher>,
    has_gpu_data: bool,
}

impl Measurements {
    fn add(&mut self, thread: Thread) {
        self.has_gpu_data |= thread.is_gpu_stream
            || thread.values.iter().any(|value| is_gpu_metric(&thread.metrics[value.1]));
        if thread.is_gpu_stream {
            return;
        }
        let metrics: Vec<_> = thread
            .metrics
            .iter()
            .map(|name| (!is_gpu_metric(name)).then(|| self.samples.metric(name, None) as u32))
            .collect();
        let modules: FxHashMap<_, _> = thread
            .modules
            .into_iter()
            .map(|(id, path)| (id, self.modules.insert_full(path).0))
            .collect();
        // Only the nodes on the way to a value are made.
        let (mut stacks, mut unmade) = (vec![None; thread.nodes.len()], Vec::new());
        for (node, metric, value) in thread
            .values
            .into_iter()
            .filter_map(|(node, metric, value)| Some((node, metrics[metric]?, value)))
        {
            let mut next = Some(node);
            while let Some(own) = next.filter(|&own| stacks[own].is_none()) {
                unmade.push(own);
                next = thread.nodes[own].parent;
            }
            let mut stack = next.and_then(|own| stacks[own]).unwrap_or(Trie::EMPTY);
            for own in unmade.drain(..).rev() {
                let address = self
                    .addresses
                    .insert_full((modules[&thread.nodes[own].module], thread.nodes[own].address))
                    .0;
                stack = self.stacks.push(stack, address as u64);
                stacks[own] = Some(stack);
            }
            self.costs.push((metric, self.samples.sources.len() as u32, stack, value));
        }
        let node = thread.host.map(|host| ("node".into(), self.hosts.insert_full(host).0 as u64));
        let ids = [("rank", thread.rank), ("thread", thread.thread)]
            .into_iter()
            .filter_map(|(kind, id)| Some((kind.into(), id?)));
        self.samples.sources.push(Source(node.into_iter().chain(ids).collect()));
        self.title = thread.program;
    }

    fn wanted(&self) -> Wanted {
        let mut wanted = Wanted::default();
        self.addresses.iter().for_each(|&(module, address)| {
            wanted.entry(self.modules[module].clone()).or_default().push((address, None))
        });
        wanted.values_mut().for_each(|addresses| addresses.sort_unstable_by_key(|pair| pair.0));
        wanted
    }

    /// Also returns the modules in which no address was found.
    fn into_profile(mut self, wanted: &Wanted, title: &str) -> Result<(Profile, Vec<String>)> {
        let samples = &mut self.samples;
        let codes = self.addresses.iter().map(|&(module, address)| {
            let (path, known) = (&self.modules[module], &wanted[&self.modules[module]]);
            match known[known.partition_point(|pair| pair.0 < address)].1.clone() {
                Some(code) => code,
                None if path.is_empty() => placeholders::code_of(address, samples),
                None => {
                    let names = [
                        samples.name(format!("{}@{address:#x}", base_name(path)).as_bytes()),
                        NameId::NONE,
                        samples.name(path.as_bytes()),
                    ];
                    Code {
                        steps: vec![(samples.scope(Kind::Function, names, 0), None)],
                        line: None,
                    }
                }
            }
        });
        let codes: Vec<_> = codes.collect();
        let positions = self.stacks.positions(|caller, address| {
            let (Code { steps, line }, mut position) = (&codes[address as usize], caller);
            for (index, &(scope, site)) in steps.iter().enumerate() {
                position = Position(
                    samples.call(
                        Position(position.0, if index == 0 { caller.1 } else { site }),
                        scope,
                    ),
                    *line,
                );
                if samples.tree.scopes.name(samples.tree.scopes.get(scope).name)
                    == placeholders::FAILED_UNWINDS
                {
                    samples.tree.mark(position.0, Mark::Incomplete);
                }
            }
            Ok(position)
        })?;
        for (metric, source, stack, value) in self.costs {
            let node = samples.statement(positions[stack as usize]);
            samples.add(metric as usize, source as usize, node, value);
        }
        let is_bare = |path: &&String| {
            wanted.get(*path).is_some_and(|addresses| addresses.iter().all(|pair| pair.1.is_none()))
        };
        let bare = self
            .modules
            .iter()
            .filter(|path| !path.is_empty())
            .filter(is_bare)
            .map(|path| base_name(path).to_owned())
            .collect();
        Ok((
            self.samples.finish(
                if self.title.is_empty() { title } else { &self.title },
                "HPCToolkit measurements",
            )?,
            bare,
        ))
    }
}

async fn read(found: &Found) -> Result<Profile> {
    let (mut measurements, mut failures) = (Measurements::default(), Vec::<Error>::new());
    let is_part =
        |name: &str| [".hpctrace", ".hpcstruct"].iter().any(|ending| name.ends_with(ending));
    let threads: Vec<_> = found
        .files()
        .filter(|file| !found.inner_path(file).contains('/') && !is_part(file.name()))
        .collect();
    for batch in threads.chunks(FILES_AHEAD) {
        fetch(batch.iter().map(|&file| (file, WHOLE))).await;
        for file in batch {
            thread::read(file)
                .map_or_else(|error| failures.push(error), |thread| measurements.add(thread));
        }
    }
    if failures.len() == threads.len() {
        return Err(failures.remove(0));
    }
    let (mut wanted, has_gpu_data) = (measurements.wanted(), measurements.has_gpu_data);
    for file in found.files() {
        let outcome = match found.inner_path(file) {
            path if path.ends_with(".hpcstruct") => {
                structure::resolve(file, &mut wanted, &mut measurements.samples).await
            }
            path if path.starts_with("kernel_symbols/") => {
                kernel::resolve(file, path, &mut wanted, &mut measurements.samples).await
            }
            _ => Ok(()),
        };
        failures.extend(outcome.err());
    }
    let (mut profile, bare) = measurements.into_profile(&wanted, found.name())?;
    profile.notices.extend(skipped(&failures));
    if !bare.is_empty() {
        let more = if bare.len() > MOST_NAMED_MODULES {
            format!(" and {} more", bare.len() - MOST_NAMED_MODULES)
        } else {
            String::new()
        };
        profile.notices.push(format!(
            "Code in {}{more} shows as module and offset, since structs/ has no file for it. Run hpcstruct on the measurement folder to get functions, inlined code, loops and lines.",
            bare[..bare.len().min(MOST_NAMED_MODULES)].join(", ")
        ));
    }
    if has_gpu_data {
        profile.notices.push("These measurements have GPU data, which is left out: only the CPU's is read from raw files. Run hpcprof, and open its database, to see both.".to_owned());
    }
    Ok(profile)
}
