//! The map of ranks by functions, small enough to draw.

use serde::Serialize;

use super::readable;
use super::summary::{group_title, slow_groups, tint};
use crate::analysis::{Category, RankMap, mean_at};
use crate::profile::{Metric, Tree, in_sentence};

/// About how many stripes a row has, and how many a group gets at least.
const STRIPES: usize = 120;
const FEWEST_STRIPES: usize = 8;
/// Each rank is held against every range of a choice.
const MOST_RANGES: usize = 2000;

#[derive(Clone, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct MapView {
    pub groups: Vec<GroupView>,
    pub rows: Vec<MapRow>,
    /// A sentence on the ranks that work longest.
    pub slow: Option<String>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct GroupView {
    pub title: String,
    count: usize,
    /// The setup's `singledOut` that compares it with the rest.
    id: Option<String>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct MapRow {
    pub name: String,
    /// The function's costliest context. The last row, of all others, has none.
    node: Option<u32>,
    tint: [f64; 2],
    /// One for each group.
    pub cells: Vec<MapCell>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct MapCell {
    /// The mean cost.
    pub text: String,
    /// The mean costs of the group's ranks in their order, as shares of the map's highest.
    stripes: Vec<f64>,
}

impl MapView {
    pub fn new(map: &RankMap, tree: &Tree, metric: &Metric) -> Self {
        let functions = map.functions.iter().map(|own| {
            let name = in_sentence(&tree.scopes().caption(tree.scope(own.node)));
            (name, Some(own.node.0), own.category, &own.costs)
        });
        let rest = ("all others".to_owned(), None, Category::Idle, &map.rest);
        let all =
            functions.chain(map.rest.iter().any(|&own| own > 1e-9 * map.longest).then_some(rest));
        let row = |(name, node, category, costs): (_, _, _, &Vec<f64>)| {
            let cell = |ranks: &Vec<usize>| {
                let count = (STRIPES * ranks.len() / map.numbers.len()).max(FEWEST_STRIPES);
                let stripes =
                    ranks.chunks(ranks.len().div_ceil(count)).map(|own| mean_at(costs, own));
                let text = readable(mean_at(costs, ranks), metric.unit.as_deref());
                MapCell { text, stripes: stripes.collect() }
            };
            MapRow {
                name,
                node,
                tint: tint(category),
                cells: map.groups.iter().map(cell).collect(),
            }
        };
        let mut rows = Vec::from_iter(all.map(row));
        let cells = rows.iter_mut().flat_map(|row| &mut row.cells);
        let stripes = Vec::from_iter(cells.flat_map(|cell| &mut cell.stripes));
        let highest = stripes.iter().fold(f64::MIN_POSITIVE, |most, own| most.max(**own));
        stripes.into_iter().for_each(|own| *own /= highest);
        let group = |ranks: &Vec<usize>| {
            let ranges = map.ranges(ranks);
            let text = |&[first, last]: &[u64; 2]| match first == last {
                true => first.to_string(),
                false => format!("{first}-{last}"),
            };
            let id = (ranges.len() <= MOST_RANGES && map.groups.len() > 1).then(|| {
                format!(
                    "mean of {} {}",
                    map.kind,
                    Vec::from_iter(ranges.iter().map(text)).join(", ")
                )
            });
            GroupView { title: group_title(map, ranks), count: ranks.len(), id }
        };
        Self { groups: map.groups.iter().map(group).collect(), rows, slow: slow_groups(map) }
    }
}
