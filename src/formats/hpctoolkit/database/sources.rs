//! The values of single sources: by source from `profile.db`, and by context from `cct.db`.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::metrics::ScopeIds;
use super::profiles::{SourceProfile, ValueBlock};
use super::section::{Header, Section};
use crate::error::Result;
use crate::formats::index::{Index, read_statistics, statistics_section};
use crate::formats::support::head::HEAD;
use crate::profile::{
    ByNode, Cost, Kind, NodeId, NodeStatistics, Pending, Side, SourceValues, Tree, Visit,
};
use crate::storage::{InputFile, fetch};

const LARGEST_WHOLE_BLOCK: u64 = 256 << 10;

/// How the contexts of `meta.db` became the nodes of the finished tree.
pub struct ContextMap {
    /// Each node with its `ctxId`, by ascending id.
    pub ids: Arc<Vec<(u32, NodeId)>>,
    /// The `ctxId`s that are no node, each with the node around it.
    pub elided: Arc<Vec<(u32, NodeId)>>,
    /// Outer and inner nodes, as in `Contexts`, by ascending inner node.
    pub nested: Vec<(NodeId, NodeId)>,
}

pub struct Values {
    pub tree: Arc<Tree>,
    pub map: ContextMap,
    /// The `propMetricId`s of each metric, by its name.
    pub metrics: FxHashMap<String, ScopeIds>,
    pub profiles: Vec<SourceProfile>,
    pub profile_db: InputFile,
    pub summary_start: u64,
    pub cct_db: Option<InputFile>,
    pub index: Option<Arc<Index>>,
    /// Each node's `ctxId`. It is filled at the first look-up.
    pub contexts: OnceLock<Vec<u32>>,
}

impl SourceValues for Values {
    fn scan<'a>(
        &'a self,
        metrics: &'a [&'a str],
        sources: &'a [usize],
        visit: &'a mut Visit<'_>,
    ) -> Pending<'a, ()> {
        Box::pin(async move {
            let mut targets = Vec::new();
            for (position, ids) in metrics
                .iter()
                .enumerate()
                .filter_map(|(i, &name)| Some((i, self.metrics.get(name)?)))
            {
                for (id, side) in
                    [(ids.execution, Side::Inclusive), (ids.function, Side::Exclusive)]
                {
                    targets.resize(targets.len().max(usize::from(id) + 1), None);
                    targets[usize::from(id)] = Some((position, side));
                }
            }
            let blocks = || sources.iter().map(|&source| &self.profiles[source].values);
            fetch(blocks().flat_map(|block| block.ranges(&self.profile_db))).await;
            let mut costs = vec![Vec::new(); metrics.len()];
            for (&source, block) in sources.iter().zip(blocks()) {
                self.decode(block, &targets, &mut costs)?;
                for (position, costs) in costs.iter_mut().enumerate() {
                    visit(source, position, costs);
                    costs.clear();
                }
            }
            Ok(())
        })
    }

    fn size(&self) -> u64 {
        let ranges =
            self.profiles.iter().flat_map(|profile| profile.values.ranges(&self.profile_db));
        ranges.fold(0, |sum, (_, range)| sum.saturating_add(range.end - range.start))
    }

    fn statistics<'a>(&'a self, metric: &str, side: Side) -> Option<Pending<'a, NodeStatistics>> {
        let name = statistics_section(metric, side);
        let index = self.index.as_ref().filter(|index| index.has(&name))?;
        Some(Box::pin(async move {
            Ok(Box::new(
                index.decode(&name, |section| read_statistics(section, self.tree.len())).await?,
            ) as NodeStatistics)
        }))
    }

    fn look_up<'a>(
        &'a self,
        metric: &'a str,
        side: Side,
        nodes: &'a [NodeId],
    ) -> Option<Pending<'a, ByNode>> {
        let (cct_db, ids) = (self.cct_db.as_ref()?, *self.metrics.get(metric)?);
        Some(Box::pin(self.read_by_node(cct_db, ids, side, nodes)))
    }
}

impl Values {
    /// Whether a side of `node` is read from the scope `function`. A line's `execution` includes
    /// the calls that were lifted off it, so `function` serves for both its sides.
    fn has_function_as(&self, side: Side, node: NodeId) -> bool {
        side == Side::Exclusive || self.tree.kind(node) == Kind::Line
    }

    /// The position among the sources of the profile with this index. Mostly only the summary comes before them.
    fn source_of(&self, index: u32) -> Option<usize> {
        let usual = (index as usize).wrapping_sub(1);
        match self.profiles.get(usual) {
            Some(own) if own.index == index => Some(usual),
            _ => self.profiles.binary_search_by_key(&index, |known| known.index).ok(),
        }
    }

    fn decode(
        &self,
        block: &ValueBlock,
        targets: &[Option<(usize, Side)>],
        costs: &mut [Vec<Cost>],
    ) -> Result<()> {
        let ContextMap { ids, nested, .. } = &self.map;
        let mut rest = &ids[..];
        block.for_each(&self.profile_db, |context, id, value| {
            let Some(&Some((metric, side))) = targets.get(usize::from(id)) else { return };
            // Ids are distinct and ascending, so `context` is at most as many places ahead as it is
            // larger than the first id.
            let reach = rest.first().map_or(0, |first| context.saturating_sub(first.0) as usize);
            rest = &rest[rest[..reach.min(rest.len())].partition_point(|&(id, _)| id < context)..];
            let Some(&(_, node)) = rest.first().filter(|first| first.0 == context) else { return };
            let function = |node, value| {
                let inclusive =
                    if self.has_function_as(Side::Inclusive, node) { value } else { 0.0 };
                Cost { node, inclusive, exclusive: value }
            };
            if side == Side::Exclusive {
                costs[metric].push(function(node, value));
                let outer = nested[nested.partition_point(|pair| pair.1 < node)..].iter();
                costs[metric].extend(
                    outer.take_while(|pair| pair.1 == node).map(|pair| function(pair.0, -value)),
                );
            } else if !self.has_function_as(side, node) {
                costs[metric].push(Cost::on(side, node, value));
            }
        })
    }

    async fn read_by_node(
        &self,
        cct_db: &InputFile,
        ids: ScopeIds,
        side: Side,
        nodes: &[NodeId],
    ) -> Result<ByNode> {
        // Each term is the position of the node asked for, a metric id and a sign.
        let mut terms = FxHashMap::<NodeId, Vec<(usize, u16, f64)>>::default();
        for (position, &node) in nodes.iter().enumerate() {
            let id = if self.has_function_as(side, node) { ids.function } else { ids.execution };
            terms.entry(node).or_default().push((position, id, 1.0));
        }
        let outer_terms = terms.clone();
        for (outer, inner) in
            self.map.nested.iter().filter(|pair| {
                outer_terms.contains_key(&pair.0) && self.has_function_as(side, pair.0)
            })
        {
            for &(position, id, _) in &outer_terms[outer] {
                terms.entry(*inner).or_default().push((position, id, -1.0));
            }
        }
        let ids = self.contexts.get_or_init(|| {
            let mut ids = vec![0; self.tree.len()];
            self.map.ids.iter().for_each(|&(id, node)| ids[node.index()] = id);
            ids
        });
        let contexts: Vec<_> =
            terms.iter().map(|(node, terms)| (ids[node.index()], terms)).collect();

        let mut by_node = vec![Vec::new(); nodes.len()];
        let blocks = context_blocks(cct_db, contexts.iter().map(|&(id, _)| id)).await?;
        // A large block is mostly of other metrics, which is worth a second round trip to leave out.
        let small = blocks
            .iter()
            .map(|own| &own[0])
            .filter(|own| own.end - own.start <= LARGEST_WHOLE_BLOCK);
        let first = blocks.iter().map(|own| &own[1]).chain(small);
        fetch(first.map(|range| (cct_db, range.clone()))).await;
        let mut wanted = Vec::new();
        for ((_, terms), [values, index]) in contexts.iter().zip(blocks) {
            let index = Section::read(cct_db, index)?;
            for &(position, id, sign) in *terms {
                let records = records_of(&index, id, (values.end - values.start) / 12)?;
                let at = |record| values.start + 12 * record;
                wanted.push((position, sign, at(records.start)..at(records.end)));
            }
        }
        fetch(wanted.iter().map(|own| (cct_db, own.2.clone()))).await;
        for (position, sign, range) in wanted {
            let values = Section::read(cct_db, range.clone())?;
            for at in range.step_by(12) {
                let (profile, value) = (values.u32(at)?, f64::from_le_bytes(values.field(at + 4)?));
                let source = self.source_of(profile).filter(|_| value.is_finite());
                let source = source
                    .ok_or_else(|| values.fault(at, "a value is no number, or of no profile"))?;
                by_node[position].push((source, sign * value));
            }
        }
        Ok(by_node)
    }
}

/// Where the values and the metric index of each context lie.
async fn context_blocks(
    cct_db: &InputFile,
    contexts: impl Iterator<Item = u32>,
) -> Result<Vec<[std::ops::Range<u64>; 2]>> {
    cct_db.fetch(0..HEAD).await;
    let [section] = Header::<1>::read(cct_db, b"ctxt")?.sections;
    cct_db.fetch(section.start..section.start + 16).await;
    let (at, header) = (section.start, Section::read(cct_db, section.start..section.start + 16)?);
    let (count, stride) = (header.u32(at + 8)?, u64::from(header.u8(at + 0x0c)?));
    let array = header.range(at, count.into(), stride)?;
    let record =
        |id: u32| array.start + u64::from(id) * stride..array.start + u64::from(id) * stride + 0x20;
    let records: Vec<_> = contexts.map(|id| (id < count).then(|| record(id))).collect();
    fetch(records.iter().flatten().map(|range| (cct_db, range.clone()))).await;
    let block = |range: Option<std::ops::Range<u64>>| {
        let Some(range) = range else { return Ok([0..0, 0..0]) };
        let (at, record) = (range.start, Section::read(cct_db, range)?);
        Ok([
            record.range(at + 8, record.u64(at)?, 12)?,
            record.range(at + 0x18, record.u16(at + 0x10)?.into(), 10)?,
        ])
    };
    records.into_iter().map(block).collect()
}

/// Which of a context's `count` values belong to a metric.
fn records_of(index: &Section<'_>, metric: u16, count: u64) -> Result<std::ops::Range<u64>> {
    let end = index.start() + index.len() as u64;
    for at in (index.start()..end).step_by(10) {
        if index.u16(at)? == metric {
            let records =
                index.u64(at + 2)?..if at + 10 < end { index.u64(at + 12)? } else { count };
            let is_sound = records.start <= records.end && records.end <= count;
            return if is_sound {
                Ok(records)
            } else {
                Err(index.fault(at, "the index points past the values"))
            };
        }
    }
    Ok(0..0)
}
