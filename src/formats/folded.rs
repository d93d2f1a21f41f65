//! Folded stacks. They know no files, lines, threads or units, and no way to escape a `;`.
//!
//! ```text
//! main;solve;exchange halo 19.5
//! main;solve 274 415
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::format::{Format, Found, Layout};
use super::handover::{Slice, SlicedReader, graft, read_in_slices, write_nodes};
use super::index::{Decoded, Decoder, Encoder, read_scopes};
use super::support::head::HEAD;
use super::support::lines::{DamagedLines, lines, without_byte_order_mark};
use crate::error::{Defect, Place, Result};
use crate::profile::{
    Column, DataWarning, Kind, Metric, NodeId, Profile, Scope, ScopeId, TreeBuilder,
};
use crate::storage::InputFile;

pub const FORMAT: Format = Format {
    description: "folded stacks",
    layout: Layout::File,
    recognises,
    read: |found| Box::pin(read(found)),
};

fn recognises(head: &[u8]) -> bool {
    let is_cut = head.len() as u64 == HEAD;
    let head = without_byte_order_mark(head);
    if head.contains(&0) || head.trim_ascii_start().starts_with(b"<!") {
        return false;
    }
    let mut lines: Vec<_> = lines(head).filter(|line| !is_comment(line)).collect();
    let cut = if is_cut { lines.pop() } else { None };
    if lines.is_empty() {
        // One deep stack can fill the whole head.
        return cut.is_some_and(|line| line.contains(&b';'));
    }
    let sound = lines.iter().filter(|line| split_count(line).is_some());
    let (stacks, all) = sound
        .fold((0, 0), |(stacks, all), line| (stacks + usize::from(line.contains(&b';')), all + 1));
    // Much prose has a line that ends in a number. If no line has a `;`, every line must end in a
    // count.
    all == lines.len() || (stacks > 0 && all * 2 >= lines.len())
}

pub fn has_telling_name(file: &InputFile) -> bool {
    file.name().split('.').skip(1).any(|ending| matches!(ending, "folded" | "collapsed"))
}

/// Whether at least half of the lines have a call path. In prose, a blank follows a `;`. In a
/// table, a number comes before it.
pub fn has_call_paths(head: &[u8]) -> bool {
    let has_path = |line: &[u8]| {
        let mut frames = line.split(|&byte| byte == b';');
        let first = frames.next().unwrap_or_default();
        frames.next().is_some_and(|second| !second.starts_with(b" "))
            && !first.iter().all(|byte| b"0123456789.,+-eE \t".contains(byte))
    };
    let stacks = || lines(without_byte_order_mark(head)).filter(|line| !is_comment(line));
    stacks().filter(|line| has_path(line)).count() * 2 >= stacks().count()
}

#[derive(Default)]
struct Reader {
    stacks: Stacks,
    damaged: DamagedLines,
    counts: Counts,
    columns: Vec<Vec<f64>>,
    line_count: u64,
}

impl Reader {
    /// Visits the node and the counts of each stack.
    fn for_each_stack(&mut self, piece: &[u8], mut visit: impl FnMut(NodeId, [f64; 2])) {
        // The previous stack is forgotten with each piece, so that it needn't be copied.
        let mut previous: &[u8] = &[];
        for line in lines(piece) {
            self.line_count += 1;
            if is_comment(line) {
                continue;
            }
            let Some((stack, counts)) = split_counts(line, self.counts.in_a_line) else {
                self.damaged.add(self.line_count);
                continue;
            };
            visit(self.stacks.insert(stack, previous), counts);
            previous = stack;
        }
    }
}

fn add(column: &mut Vec<f64>, node: NodeId, count: f64) {
    column.resize(column.len().max(node.index() + 1), 0.0);
    column[node.index()] += count;
}

impl SlicedReader for Reader {
    fn take(&mut self, piece: &[u8]) {
        if self.columns.is_empty() {
            self.counts = Counts::of(piece);
            self.columns.resize(self.counts.in_a_line, Vec::new());
        }
        let mut columns = std::mem::take(&mut self.columns);
        self.for_each_stack(piece, |leaf, counts| {
            columns.iter_mut().zip(counts).for_each(|(column, count)| add(column, leaf, count));
        });
        self.columns = columns;
    }

    fn setting(&self) -> Option<String> {
        (!self.columns.is_empty()).then(|| self.columns.len().to_string())
    }

    fn absorb(&mut self, part: &mut Decoder<'_>) -> Decoded<bool> {
        self.line_count += part.number()?;
        let table = &mut self.stacks.tree.scopes;
        let scopes = read_scopes(part, table)?.1;
        let scopes = Vec::from_iter(scopes.into_iter().map(|scope| table.intern(scope)));
        let nodes = graft(part, &scopes, &mut |parent, scope, _| self.stacks.call(parent, scope))?;
        let count = part.count()?;
        let leaves = part.ids_below(count, nodes.len())?;
        for column in &mut self.columns {
            let counts = leaves.iter().zip(part.values(count)?);
            counts.for_each(|(&leaf, count)| add(column, nodes[leaf as usize], count));
        }
        Ok(true)
    }
}

/// It declines a slice with a damaged line, whose number only the file's reader knows.
pub fn read_slice(slice: &Slice, setting: &str) -> Option<Encoder> {
    let (text, mut out) = slice.samples(&|_| true)?;
    let in_a_line = setting.parse().ok().filter(|&count| count <= 2)?;
    let mut reader = Reader { counts: Counts { in_a_line, guess: None }, ..Reader::default() };
    let mut stacks = Vec::new();
    reader.for_each_stack(text, |leaf, counts| stacks.push((leaf, counts)));
    out.number(reader.line_count);
    write_nodes(&reader.stacks.tree, &mut out);
    out.count(stacks.len());
    out.ids(stacks.iter().map(|stack| stack.0.0));
    (0..in_a_line).for_each(|column| out.values(stacks.iter().map(|stack| stack.1[column])));
    (reader.damaged.count() == 0).then_some(out)
}

async fn read(found: &Found) -> Result<Profile> {
    let (file, mut reader) = (&found.main, Reader::default());
    read_in_slices(found, &mut reader).await?;
    let Reader { stacks, damaged, counts, columns, .. } = reader;

    let (names, expected): (&[_], _) = match columns.len() {
        2 => (&["before", "after"], "frames joined by `;`, and then two counts"),
        _ => (&["samples"], "frames joined by `;`, a space and a count"),
    };
    if columns.iter().all(Vec::is_empty) {
        let error = file.error(Defect::Damaged(format!("no line is {expected}")));
        return Err(error.at(Place::Line(damaged.first().unwrap_or(1))));
    }
    let (tree, new_id) = stacks.tree.finish(|_| true);
    let metrics = names.iter().zip(columns).map(|(name, own)| {
        Metric::from_own_costs(name, &tree, &Column::Dense(own).renumbered(&new_id, tree.len()))
    });
    let metrics: Vec<_> = metrics.collect();
    if metrics.iter().any(|metric| metric.total().is_infinite()) {
        return Err(file.error(Defect::Damaged("the counts add up to infinity".to_owned())));
    }
    let mut profile = Profile::new(found.name().to_owned(), "Folded stacks", tree, metrics);
    profile.sources.mixes_threads = true;
    profile.warn(DataWarning::SkippedLines, damaged.notice(file, expected));
    profile.notices.extend(counts.guess.map(str::to_owned));
    let is_flat = profile.tree.descendants().all(|node| profile.tree.parent(node) == NodeId::ROOT);
    if is_flat && !has_telling_name(file) {
        profile.notices.push(format!(
            "{}: no line has a call path. It is read as folded stacks only because its lines end in \
             numbers. If it is a log or a table, the counts mean nothing.",
            file.path()
        ));
    }
    Ok(profile)
}

/// Whether the line is blank or a comment. A frame's name can start with `#` too: JavaScript's
/// private methods.
fn is_comment(line: &[u8]) -> bool {
    match line.trim_ascii_start() {
        [] | [b'#', b' ' | b'\t' | b'#', ..] => true,
        [b'#', ..] => !line.contains(&b';') || split_count(line).is_none(),
        _ => false,
    }
}

/// How many counts a line has. The format doesn't say, and a name may end in a number.
#[derive(Default)]
struct Counts {
    /// It is 0 if there is no line to judge by.
    in_a_line: usize,
    /// The notice, if the other reading would fit too.
    guess: Option<&'static str>,
}

impl Counts {
    fn of(piece: &[u8]) -> Self {
        const TWO: &str = "Folded stacks whose lines end in two numbers are guessed to hold two \
            counts, before and after. If the first belongs to the name, start the file with the \
            line \"# one count\".";
        const ONE: &str = "Folded stacks whose lines end in two numbers are guessed to hold one \
            count, since their stacks would else repeat. If they are before and after, start the \
            file with the line \"# two counts\".";
        let (mut all, mut doubles, mut distinct) = (0, 0, FxHashSet::default());
        for line in lines(piece) {
            match line {
                b"# one count" => return Self { in_a_line: 1, guess: None },
                b"# two counts" => return Self { in_a_line: 2, guess: None },
                _ if all == 1000 => break,
                _ if is_comment(line) || split_count(line).is_none() => continue,
                _ => all += 1,
            }
            if let Some((stack @ [_, ..], _)) = split_counts(line, 2) {
                doubles += 1;
                distinct.insert(stack);
            }
        }
        match all {
            0 => Self::default(),
            _ if doubles * 5 < all * 4 => Self { in_a_line: 1, guess: None },
            // A comparison lists each stack once, but for the odd functions that share a name.
            _ if distinct.len() * 4 <= doubles * 3 => Self { in_a_line: 1, guess: Some(ONE) },
            _ => Self { in_a_line: 2, guess: Some(TWO) },
        }
    }
}

fn split_counts(line: &[u8], columns: usize) -> Option<(&[u8], [f64; 2])> {
    let (rest, last) = split_count(line)?;
    if columns < 2 {
        return Some((rest, [last, 0.0]));
    }
    split_count(rest).map(|(stack, first)| (stack, [first, last]))
}

fn split_count(line: &[u8]) -> Option<(&[u8], f64)> {
    let blank = line.iter().rposition(|&byte| byte == b' ' || byte == b'\t')?;
    let count: f64 = str::from_utf8(&line[blank + 1..]).ok()?.parse().ok()?;
    // Counts may be lined up with blanks, but a frame whose whole name is blank keeps it.
    let stack = line[..blank].trim_ascii_end();
    let stack = if stack.ends_with(b";") { &line[..blank] } else { stack };
    (count.is_finite() && count >= 0.0).then_some((stack, count))
}

#[derive(Default)]
struct Stacks {
    tree: TreeBuilder,
    functions: FxHashMap<Box<[u8]>, ScopeId>,
    children: FxHashMap<(NodeId, ScopeId), NodeId>,
    /// The frames of the stack inserted last: where each one's name ends, and its node.
    path: Vec<(usize, NodeId)>,
}

impl Stacks {
    /// Files are mostly sorted, so the frames shared with `previous` are not looked up again.
    // A browser optimises a hot function only for its next call, so this stays out of the long loop.
    #[inline(never)]
    fn insert(&mut self, stack: &[u8], previous: &[u8]) -> NodeId {
        let shared = common_prefix(stack, previous);
        self.path.truncate(self.path.partition_point(|&(end, _)| end <= shared));
        if self.path.last().is_some_and(|&(end, _)| stack.get(end).is_some_and(|&b| b != b';')) {
            self.path.pop();
        }
        let (mut start, mut node) =
            self.path.last().map_or((0, NodeId::ROOT), |&(end, node)| (end + 1, node));
        while start < stack.len() {
            let end = memchr::memchr(b';', &stack[start..]).map_or(stack.len(), |i| start + i);
            if end > start {
                node = self.child(node, &stack[start..end]);
                self.path.push((end, node));
            }
            start = end + 1;
        }
        node
    }

    fn child(&mut self, parent: NodeId, name: &[u8]) -> NodeId {
        let scope = self.functions.get(name).copied().unwrap_or_else(|| {
            let text = self.tree.scopes.intern_name(&String::from_utf8_lossy(name));
            let scope = self.tree.scopes.intern(Scope::named(Kind::Function, text));
            self.functions.insert(name.into(), scope);
            scope
        });
        self.call(parent, scope)
    }

    fn call(&mut self, parent: NodeId, scope: ScopeId) -> NodeId {
        *self.children.entry((parent, scope)).or_insert_with(|| self.tree.push(parent, scope, None))
    }
}

/// Most bytes of a file pass through here. They are compared as numbers, since WebAssembly compares
/// slices a byte at a time.
fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let words = a.as_chunks().0.iter().zip(b.as_chunks().0);
    let is_same = |&(&a, &b): &_| u128::from_ne_bytes(a) == u128::from_ne_bytes(b);
    let equal = size_of::<u128>() * words.take_while(is_same).count();
    equal + a[equal..].iter().zip(&b[equal..]).take_while(|(a, b)| a == b).count()
}
