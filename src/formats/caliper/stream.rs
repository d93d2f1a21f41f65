//! Caliper's own `.cali` stream: nodes, rows of values that refer to them, and the run's metadata.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::records::{Nodes, Record, items, unescaped};
use super::table::{Entry, Table};
use crate::error::{Defect, Result};
use crate::formats::format::{Format, Found, Layout};
use crate::formats::support::lines::{
    DamagedLines, for_each_piece, lines, number, without_byte_order_mark,
};
use crate::formats::support::samples::{Position, Samples};
use crate::profile::{DataWarning, IDLE, Kind, Labels, NameId, NodeId, Profile, Source};
use crate::storage::WHOLE;

pub const FORMAT: Format = Format {
    description: "Caliper's .cali",
    layout: Layout::File,
    recognises: |head| {
        let first = lines(without_byte_order_mark(head)).find(|line| !is_comment(line));
        first.is_some_and(|line| line.starts_with(b"__rec="))
    },
    read: |found| Box::pin(read(found)),
};

/// These attributes are not nested, but place a row below its regions: a call path, the sampled
/// function, and then a GPU's kernel.
const BELOW_REGIONS: [&str; 4] = [
    "source.function#callpath.address",
    "source.function#cali.sampler.pc",
    "cupti.kernel.name",
    "rocm.kernel.name",
];
const FIRST_KERNEL_LEVEL: usize = 3;
/// The attributes with the time of a snapshot, and the seconds in their units.
const CLOCKS: [(&str, f64); 2] = [("time.offset.ns", 1e-9), ("time.offset", 1e-6)];

fn is_comment(line: &[u8]) -> bool {
    line.is_empty() || line.starts_with(b"#")
}

/// What a node and its ancestors say about a row.
#[derive(Clone, Copy, Default)]
struct Context {
    /// The innermost node with a region, and with each of `BELOW_REGIONS`.
    frames: [Option<usize>; 1 + BELOW_REGIONS.len()],
    rank: Option<u64>,
    thread: Option<u64>,
    /// Spot's other channels, such as a time series, measure the same time again.
    is_of_other_channel: bool,
}

#[derive(Default)]
struct Reader {
    nodes: Nodes,
    /// One for each of `nodes`.
    contexts: Vec<Context>,
    samples: Samples,
    /// The tree's node for a node of the file, by the tree's node that it stands below.
    placed: FxHashMap<(NodeId, usize), NodeId>,
    columns: IndexMap<usize, Vec<Entry>, FxBuildHasher>,
    ranks: IndexSet<u64, FxBuildHasher>,
    /// The time of the last snapshot of each rank and thread.
    clocks: IndexMap<[Option<u64>; 2], f64, FxBuildHasher>,
    labels: Labels,
    has_globals: bool,
    other_channel_rows: usize,
}

impl Reader {
    /// Which of [`Context::frames`] a value of this attribute is.
    fn level(&self, attribute: usize) -> Option<usize> {
        let about = self.nodes.description(attribute)?;
        let below = BELOW_REGIONS.iter().position(|&name| name == about.attribute.name);
        below.map(|position| position + 1).or((about.is_nested && !about.is_hidden).then_some(0))
    }

    fn name_of(&self, attribute: usize) -> &str {
        &self.nodes.list[attribute].data
    }

    fn add_node(&mut self, record: &Record<'_>) -> Option<()> {
        self.nodes.add(record)?;
        let position = self.nodes.list.len() - 1;
        self.contexts.resize(position, Context::default());
        let node = &self.nodes.list[position];
        let mut context = node.parent.map(|parent| self.contexts[parent]).unwrap_or_default();
        self.level(node.attribute).into_iter().for_each(|own| context.frames[own] = Some(position));
        self.note(node.attribute, &node.data, &mut context);
        self.contexts.push(context);
        Some(())
    }

    fn note(&self, attribute: usize, value: &str, context: &mut Context) {
        match self.name_of(attribute) {
            "mpi.rank" => context.rank = value.parse().ok(),
            "pthread.id" => context.thread = value.parse().ok(),
            "spot.channel" => context.is_of_other_channel = value != "regionprofile",
            _ => {}
        }
    }

    fn call(&mut self, caller: NodeId, name: NameId) -> NodeId {
        let scope = self.samples.scope(Kind::Function, [name, NameId::NONE, NameId::NONE], 0);
        self.samples.call(Position(caller, None), scope)
    }

    /// The tree's node for the frames of one level that end in `innermost`.
    fn place(&mut self, top: NodeId, level: usize, innermost: usize) -> NodeId {
        let outer = |&own: &usize| self.contexts.get(self.nodes.list[own].parent?)?.frames[level];
        let (mut node, mut pending) = (top, Vec::new());
        for own in std::iter::successors(Some(innermost), outer) {
            if let Some(&known) = self.placed.get(&(top, own)) {
                node = known;
                break;
            }
            pending.push(own);
        }
        for own in pending.into_iter().rev() {
            let name = self.samples.tree.scopes.intern_name(&self.nodes.list[own].data);
            node = self.call(node, name);
            self.placed.insert((top, own), node);
        }
        node
    }

    /// Each attribute of a record, with its value. `None` if they don't pair up.
    fn immediates<'a>(&self, record: &Record<'a>) -> Option<Vec<(usize, &'a [u8])>> {
        let mut values = items(record.data).chain(record.data.is_empty().then_some(&b""[..]));
        let pairs = items(record.attributes).map(|id| self.nodes.position(id).zip(values.next()));
        pairs.collect::<Option<_>>().filter(|_| values.next().is_none_or(<[u8]>::is_empty))
    }

    fn refs(&self, record: &Record<'_>) -> Option<Vec<usize>> {
        items(record.refs).map(|id| self.nodes.position(id)).collect()
    }

    fn add_row(&mut self, record: &Record<'_>) -> Option<()> {
        let (refs, immediates, mut row) =
            (self.refs(record)?, self.immediates(record)?, Context::default());
        let contexts =
            Vec::from_iter(refs.iter().filter_map(|&own| self.contexts.get(own).copied()));
        for own in &contexts {
            (row.rank, row.thread) = (row.rank.or(own.rank), row.thread.or(own.thread));
            row.is_of_other_channel |= own.is_of_other_channel;
        }
        let mut values = Vec::with_capacity(immediates.len());
        for &(attribute, text) in &immediates {
            let about = self.nodes.description(attribute)?;
            self.note(attribute, &unescaped(text), &mut row);
            if about.is_numeric && !about.is_hidden && about.attribute.name != "pthread.id" {
                values.push((attribute, number::<f64>(text)?));
            }
        }
        if row.is_of_other_channel {
            self.other_channel_rows += 1;
            return Some(());
        }
        let mut node = NodeId::ROOT;
        for level in 0..row.frames.len() {
            // A kernel that was launched outside every region is outside them too.
            if level == FIRST_KERNEL_LEVEL && node == NodeId::ROOT {
                break;
            }
            for innermost in contexts.iter().filter_map(|own| own.frames[level]) {
                node = self.place(node, level, innermost);
            }
            for &(attribute, text) in &immediates {
                if self.level(attribute) == Some(level) {
                    let name = self.samples.tree.scopes.intern_name(&unescaped(text));
                    node = self.call(node, name);
                }
            }
        }
        self.ranks.extend(row.rank.filter(|_| node != NodeId::ROOT));
        // A ratio of nothing is written as `nan`, and is a value that the row lacks.
        for (attribute, value) in values.into_iter().filter(|own| own.1.is_finite()) {
            match CLOCKS.iter().find(|clock| clock.0 == self.name_of(attribute)) {
                Some((_, unit)) => self.add_snapshot(&row, value * unit, node),
                None => {
                    let entry = Entry { node, rank: row.rank, value };
                    self.columns.entry(attribute).or_default().push(entry);
                }
            }
        }
        Some(())
    }

    /// A snapshot has the regions that held since the one before.
    fn add_snapshot(&mut self, row: &Context, seconds: f64, node: NodeId) {
        if let (line, Some(before)) = self.clocks.insert_full([row.rank, row.thread], seconds) {
            self.samples.timeline.add(line, before, if node == NodeId::ROOT { IDLE } else { node });
        }
    }

    fn add_globals(&mut self, record: &Record<'_>) -> Option<()> {
        let (refs, immediates) = (self.refs(record)?, self.immediates(record)?);
        let is_shown = |own: &usize| self.nodes.description(*own).is_some_and(|own| !own.is_hidden);
        let mut seen = IndexSet::<_, FxBuildHasher>::default();
        for &last in &refs {
            self.nodes.upwards(Some(last)).find(|&own| !seen.insert(own));
        }
        let in_nodes = seen.into_iter().map(|own| &self.nodes.list[own]);
        let in_nodes = in_nodes.map(|node| (node.attribute, node.data.to_string()));
        let all =
            in_nodes.chain(immediates.into_iter().map(|own| (own.0, unescaped(own.1).into())));
        let labels =
            all.filter(|own| is_shown(&own.0)).map(|own| (self.name_of(own.0).to_owned(), own.1));
        self.labels.extend(Vec::from_iter(labels));
        self.has_globals = true;
        Some(())
    }

    /// `None` if the line is malformed.
    fn take(&mut self, line: &[u8]) -> Option<()> {
        let record = Record::parse(line)?;
        match record.kind {
            b"node" => self.add_node(&record),
            b"ctx" => self.add_row(&record),
            b"globals" => self.add_globals(&record),
            _ => None,
        }
    }

    fn into_table(mut self) -> Result<Table, Defect> {
        if self.samples.tree.len() == 1 {
            return Err(Defect::Unsupported(
                "it has neither regions nor call paths. Annotate the program, or sample it with call paths.",
            ));
        }
        let mut lines = Vec::new();
        for (line, ([rank, thread], last)) in self.clocks.into_iter().enumerate() {
            self.samples.timeline.add(line, last, IDLE);
            let ids = [("rank", rank), ("thread", thread)].into_iter();
            lines.push(Source(ids.filter_map(|(kind, id)| Some((kind.into(), id?))).collect()));
        }
        let described = |(attribute, entries)| {
            Some((self.nodes.description(attribute)?.attribute.clone(), entries))
        };
        Ok(Table {
            columns: self.columns.into_iter().filter_map(described).collect(),
            tree: self.samples.tree,
            ranks: self.ranks,
            labels: self.labels,
            timeline: (self.samples.timeline, lines),
        })
    }
}

async fn read(found: &Found) -> Result<Profile> {
    let (file, mut reader, mut damaged) = (&found.main, Reader::default(), DamagedLines::default());
    let (mut numbers, mut is_cut) = (1.., false);
    file.fetch(WHOLE).await;
    for_each_piece(file, |piece| {
        for (line, number) in lines(piece).zip(&mut numbers).filter(|own| !is_comment(own.0)) {
            let is_sound = reader.take(line).is_some();
            is_cut = !is_sound || !line.starts_with(b"__rec=globals");
            if !is_sound {
                damaged.add(number);
            }
        }
        is_cut &= !piece.ends_with(b"\n") && !piece.ends_with(b"\r");
    })
    .await?;
    // A file ends in a line break, or in its globals. A number that is cut would read as another.
    if is_cut {
        return Err(file.error(Defect::Truncated));
    }
    let (other_rows, has_globals) = (reader.other_channel_rows, reader.has_globals);
    let profile = reader.into_table().and_then(|table| table.into_profile(found.name()));
    let mut profile = profile.map_err(|defect| file.error(defect))?;
    profile.warn(
        DataWarning::SkippedLines,
        damaged.notice(file, "a record whose nodes have come before it"),
    );
    let lack = "it lacks the globals that Caliper writes last, so it may be cut short.";
    profile.warn(
        DataWarning::MissingFiles,
        (!has_globals).then(|| format!("{}: {lack}", file.path())),
    );
    profile.notices.extend((other_rows > 0).then(|| {
        "Only Spot's region profile is shown. Its time series measures the same run again."
            .to_owned()
    }));
    Ok(profile)
}
