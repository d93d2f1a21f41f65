//! Reads only the top of the tree, level by level, along the costly calls.
//!
//! The body of a function is read whole, with its loops and lines, or not at all. So every context
//! that is read has the same values as in the whole tree.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::contexts::{
    CONTEXT_SIZE, Loaded, children_of, entry_layout, id_of, is_call, next_sibling,
};
use super::section::Section;
use super::summary_search::SummarySearch;
use crate::error::Result;
use crate::storage::{InputFile, fetch};

/// A call is opened if it has this share of a leading metric. The reads are scattered, and half
/// the share would take about twice as many.
const LEAST_SHARE: f64 = 0.01;

/// `whole` is the Context Tree section, and `leading` are the ids of inclusive sums. It also returns
/// the context ids, metric ids and values of what it has read, by ascending context.
pub async fn descend<'a>(
    meta_db: &'a InputFile,
    whole: Range<u64>,
    mut search: SummarySearch<'_>,
    leading: &[u16],
) -> Result<(Loaded<'a>, Vec<(u32, u16, f64)>)> {
    let at = whole.start;
    let header = Section::read_in_steps(meta_db, at..at + 0x0b).await?;
    let (count, stride) = entry_layout(&header, at)?;
    let entries = Section::read_in_steps(meta_db, header.range(at, count, stride)?).await?;
    // Each has its id, and the range of its children.
    let mut calls = Vec::new();
    for entry in header.array_in(&entries, at, count, stride, CONTEXT_SIZE)?.offsets() {
        calls.push((id_of(&entries, entry)?, children_of(&entries, entry)?));
    }
    let mut ids = Vec::from_iter(calls.iter().map(|call| call.0).chain([0]));
    let mut parts = FxHashMap::from_iter([(entries.start(), entries), (at, header)]);
    let totals = search.values(&[0]).await?.into_iter().filter(|own| leading.contains(&own.1));
    let least =
        FxHashMap::from_iter(totals.map(|(_, metric, total)| (metric, total * LEAST_SHARE)));

    let (mut families, mut room) = (Vec::new(), whole.end - at);
    while !(calls.is_empty() && families.is_empty()) {
        families.iter().cloned().for_each(|range| meta_db.announce(range));
        let values = search.values(&Vec::from_iter(calls.iter().map(|call| call.0))).await?;
        let is_wide =
            |own: &(u32, u16, f64)| least.get(&own.1).is_some_and(|&least| own.2 >= least);
        let wide = FxHashSet::from_iter(values.into_iter().filter(is_wide).map(|own| own.0));
        families.extend(calls.drain(..).filter(|call| wide.contains(&call.0)).map(|call| call.1));
        fetch(families.iter().map(|range| (meta_db, range.clone()))).await;
        for range in std::mem::take(&mut families).into_iter().filter(|range| !range.is_empty()) {
            let (section, mut at) = (Section::read(meta_db, range.clone())?, range.start);
            room = room
                .checked_sub(range.end - at)
                .ok_or_else(|| section.fault(at, "the tree has a cycle"))?;
            while at < range.end {
                let (id, children) = (id_of(&section, at)?, children_of(&section, at)?);
                ids.push(id);
                match is_call(&section, at)? {
                    _ if children.is_empty() => {}
                    true => calls.push((id, children)),
                    false => families.push(children),
                }
                at = next_sibling(&section, at)?;
            }
            parts.insert(range.start, section);
        }
    }
    ids.sort_unstable();
    Ok((Loaded::Parts(parts), search.values(&ids).await?))
}
