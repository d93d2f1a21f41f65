//! Lays rows out as a flame graph: only the boxes that are wide enough to be seen.

use serde::Deserialize;

use super::{Order, RowId, Rows, Shape};
use crate::profile::Mark;

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct FlameRequest {
    /// In device pixels.
    pub width: f64,
    pub first_level: u32,
    pub level_count: u32,
}

pub struct FlameBox {
    pub row: RowId,
    pub level: u32,
    /// Fractions of the graph's width.
    pub left: f64,
    pub width: f64,
    /// It lies above the zoomed row, and is wider than it is drawn.
    pub is_above_zoom: bool,
}

#[derive(Default)]
pub struct Flame {
    pub boxes: Vec<FlameBox>,
    /// Where rows are made on demand, this is only known up to one past the requested levels.
    pub level_count: u32,
    /// How many of the zoomed row's ancestors are left out, below the root.
    pub skipped_levels: usize,
}

/// Besides the root, this many of the zoomed row's nearest ancestors stay in the picture.
const ANCESTORS_SHOWN: usize = 2;

impl Flame {
    /// Without `lexical`, the calls in a loop stand directly on the function around the loop.
    pub fn lay_out(
        rows: &mut Rows,
        zoom: RowId,
        lexical: bool,
        cost: &dyn Fn(&Rows, RowId) -> f64,
        request: FlameRequest,
    ) -> Self {
        let mut flame = Self::default();
        let total = cost(rows, zoom);
        let is_drawn = |rows: &Rows, row| lexical || !rows.label(row).scope.kind.is_lexical();
        let above =
            rows.ancestry(zoom).skip(1).filter(|&row| row != RowId::ROOT && is_drawn(rows, row));
        let mut above: Vec<_> = above.collect();
        flame.skipped_levels = above.len().saturating_sub(ANCESTORS_SHOWN);
        above.truncate(ANCESTORS_SHOWN);
        above.extend((zoom != RowId::ROOT).then_some(RowId::ROOT));
        let whole = |(level, row)| FlameBox {
            row,
            level,
            left: 0.0,
            width: 1.0,
            is_above_zoom: row != zoom,
        };
        let mut pending: Vec<_> =
            (0..).zip(above.into_iter().rev().chain([zoom])).map(whole).collect();

        let levels = request.first_level..request.first_level.saturating_add(request.level_count);
        let least_cost = total / request.width.max(1.0);
        let work_limit = rows.work() + Rows::WORK_LIMIT;
        let costliest_first = Order {
            keys: Some(vec![Box::new(|rows, siblings| {
                siblings.iter().map(|&row| cost(rows, row)).collect()
            })]),
            ascending: false,
        };
        while let Some(parent) = pending.pop() {
            flame.level_count = flame.level_count.max(parent.level + 1);
            let is_affordable = parent.level < levels.end && rows.work() < work_limit;
            if !parent.is_above_zoom
                && total > 0.0
                && (rows.shape() == Shape::TopDown || is_affordable)
            {
                let (mut drawn, mut unseen) = (Vec::new(), rows.children(parent.row));
                while let Some(row) = unseen.pop() {
                    if cost(rows, row) < least_cost
                        || rows.tree().has(rows.members(row)[0], Mark::Apart)
                    {
                        continue;
                    }
                    match is_drawn(rows, row) {
                        true => drawn.push(row),
                        false => unseen.extend(rows.children(row)),
                    }
                }
                let (mut left, right) = (parent.left, parent.left + parent.width);
                for row in costliest_first.sort(rows, drawn) {
                    // Rounded values can add up to a little more than their parent's.
                    let width = (cost(rows, row) / total).min(right - left);
                    if width > 0.0 {
                        pending.push(FlameBox {
                            row,
                            level: parent.level + 1,
                            left,
                            width,
                            ..parent
                        });
                        left += width;
                    }
                }
            }
            if levels.contains(&parent.level) {
                flame.boxes.push(parent);
            }
        }
        flame
    }
}
