//! Reads a large text file on several cores.
//!
//! One reader goes through the file in order. Where a helper has parsed a slice, the reader takes
//! over its nodes and samples one by one, and else it reads the text itself. So ids, sums and
//! notices are exactly those of one core.

use std::collections::VecDeque;
use std::ops::Range;

use crate::error::Result;
use crate::formats::format::Found;
use crate::formats::index::{Decoded, Decoder, Encoder, malformed, write_scopes};
use crate::formats::support::lines::{for_each_piece_in, piece_size};
use crate::profile::{NodeId, ScopeId, TreeBuilder};
use crate::storage::{InputFile, Job, WHOLE};

/// A helper looks this far past the end of its slice for the start of the next sample.
const MARGIN: u64 = 1 << 20;
/// Each helper has a slice in hand and one waiting. That bounds the memory.
const SLICES_A_HELPER: usize = 2;

pub trait SlicedReader {
    /// Reads whole lines.
    fn take(&mut self, piece: &[u8]);

    /// What a helper needs to know of the file's start. `None` if the file can't be sliced.
    fn setting(&self) -> Option<String>;

    /// Returns `false`, and changes nothing, if the helper's reading doesn't fit the text before.
    fn absorb(&mut self, part: &mut Decoder<'_>) -> Decoded<bool>;
}

/// It is 0 for a file that can't be read from the middle, such as a compressed one.
pub fn slice_count(file: &InputFile, slice_size: u64) -> u64 {
    file.size().filter(|_| file.bytes().stream().is_none()).unwrap_or(0) / slice_size
}

pub async fn read_in_slices(found: &Found, reader: &mut dyn SlicedReader) -> Result<()> {
    let (file, mut at) = (&found.main, 0);
    file.fetch(WHOLE).await;
    if let Some(helpers) =
        file.helpers.as_ref().filter(|own| slice_count(file, own.slice_size()) > 1)
    {
        at = for_each_piece_in(file, 0..piece_size(file) as u64, &mut |own| reader.take(own))
            .await?;
        // The file's end is left to the reader, which must see whether it is cut short.
        let (size, setting) = (helpers.slice_size(), reader.setting());
        let end = file.size().unwrap_or(0).saturating_sub(size.min(MARGIN));
        let mut jobs = (at..end).step_by(size as usize).filter_map(|start| {
            let (format, slice) =
                (found.format.description.into(), Some(start..end.min(start + size)));
            Some(helpers.start(Job { format, slice, setting: setting.clone()? }))
        });
        let mut under_way =
            VecDeque::from_iter(jobs.by_ref().take(SLICES_A_HELPER * helpers.count()));
        while let Some(handover) = under_way.pop_front() {
            let bytes = handover.await;
            under_way.extend(jobs.next());
            let Some(mut part) = bytes.as_deref().map(Decoder) else { continue };
            let mut number = || part.number().map_err(|defect| file.error(defect));
            let range = number()?..number()?;
            if at < range.start {
                at = for_each_piece_in(file, at..range.start, &mut |own| reader.take(own)).await?;
            }
            if at == range.start && reader.absorb(&mut part).map_err(|defect| file.error(defect))? {
                at = range.end;
            }
        }
    }
    for_each_piece_in(file, at..WHOLE.end, &mut |own| reader.take(own)).await.map(drop)
}

/// A helper's range of a file, with the byte before it and a margin after it.
pub struct Slice {
    range: Range<u64>,
    bytes: Vec<u8>,
}

impl Slice {
    pub async fn read(file: &InputFile, range: Range<u64>) -> Option<Self> {
        let around = range.start.checked_sub(1)?..file.size()?.min(range.end + MARGIN);
        file.fetch(around.clone()).await;
        Some(Self { range, bytes: file.read(around).ok()? })
    }

    /// The samples that start within the range, and a handover that begins with their place.
    pub fn samples(&self, starts_sample: &dyn Fn(&[u8]) -> bool) -> Option<(&[u8], Encoder)> {
        let first_from = |from: usize| {
            let mut ends =
                memchr::memchr_iter(b'\n', self.bytes.get(from..)?).map(|end| from + end);
            let mut start = ends.next()? + 1;
            for end in ends {
                if starts_sample(self.bytes[start..end].trim_ascii_end()) {
                    return Some(start);
                }
                start = end + 1;
            }
            None
        };
        let (start, end) =
            (first_from(0)?, first_from((self.range.end - self.range.start) as usize)?);
        let mut out = Encoder::default();
        [start, end].into_iter().for_each(|own| out.number(self.range.start - 1 + own as u64));
        (start < end).then(|| (&self.bytes[start..end], out))
    }
}

/// Writes the scopes, and then the nodes in the order in which they were made.
pub fn write_nodes(tree: &TreeBuilder, out: &mut Encoder) {
    write_scopes(&tree.scopes, out);
    let nodes = || (1..tree.len() as u32).map(NodeId);
    out.ids(nodes().map(|node| tree.parent(node).0));
    out.ids(nodes().map(|node| tree.call(node).0.index() as u32));
    out.ids(nodes().map(|node| tree.call(node).1.unwrap_or(ScopeId::ROOT).index() as u32));
}

/// Reads the nodes that follow `scopes`, and returns the id that each has with the reader. `child`
/// finds or makes a node from its parent, its scope and its call site.
pub fn graft(
    part: &mut Decoder<'_>,
    scopes: &[ScopeId],
    child: &mut dyn FnMut(NodeId, ScopeId, Option<ScopeId>) -> NodeId,
) -> Decoded<Vec<NodeId>> {
    let parents = part.ids()?;
    let mut field = || part.ids_below(parents.len(), scopes.len());
    let (own, sites, mut nodes) = (field()?, field()?, vec![NodeId::ROOT]);
    for ((parent, scope), site) in parents.into_iter().zip(own).zip(sites) {
        let parent = *nodes.get(parent as usize).ok_or_else(malformed)?;
        let site = (site > 0).then(|| scopes[site as usize]);
        nodes.push(child(parent, scopes[scope as usize], site));
    }
    Ok(nodes)
}
