//! The flame graph of the current view, ready to be drawn.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::explorer::comparison::Pair;
use crate::explorer::state::Settings;
use crate::explorer::{ColumnEvaluator, Explorer, cost};
use crate::profile::{Column, ColumnBuilder, Kind, Metric, NodeId, Scope, Side, base_name};
use crate::query::Colouring;
use crate::query::ColumnKey;
use crate::views::{Flame, FlameRequest, RowId, Rows, Shape, is_marked, readable};

/// Bits of a box's flags.
const SELECTED: u32 = 1;
const MATCHED: u32 = 2;
const ABOVE_ZOOM: u32 = 4;

#[derive(Default)]
pub struct Picture {
    pub level_count: u32,
    /// For each box: left and width, as fractions of the whole.
    pub extents: Vec<f32>,
    /// For each box: row, level, index into `captions`, and flags.
    pub boxes: Vec<u32>,
    pub captions: Vec<Caption>,
    /// Where a column gives the colours: for each box from -1 to 1, or NaN.
    pub shades: Vec<f32>,
    pub legend: Option<Legend>,
}

#[derive(serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Caption {
    name: String,
    kind: Kind,
    /// The name that picks the colour.
    family: String,
}

/// The values at the two ends of the colour scale.
#[derive(serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Legend {
    low: String,
    high: String,
    /// Whether the middle of the scale means no change.
    signed: bool,
}

/// The scale reaches as far as the values that are drawn. Ratios lie on it by their logarithm.
fn shade(evaluator: &ColumnEvaluator<'_>, values: Vec<f64>) -> (Vec<f32>, Legend) {
    // A formula can be negative too.
    let signed =
        evaluator.is_signed() || (!evaluator.is_ratio() && values.iter().any(|&value| value < 0.0));
    let values: Vec<_> = values
        .into_iter()
        .map(|value| if evaluator.is_ratio() { value.ln() } else { value })
        .collect();
    let reach = values
        .iter()
        .filter(|value| value.is_finite())
        .fold(0.0, |reach: f64, value| reach.max(value.abs()));
    let text = |value: f64| {
        readable(if evaluator.is_ratio() { value.exp() } else { value }, evaluator.unit())
    };
    let legend = Legend { low: text(if signed { -reach } else { 0.0 }), high: text(reach), signed };
    (
        values
            .into_iter()
            .map(|value| (value / reach.max(f64::MIN_POSITIVE)).clamp(-1.0, 1.0) as f32)
            .collect(),
        legend,
    )
}

impl Explorer {
    pub fn flame_shape(&self) -> Shape {
        match (self.settings.flame.inverted, self.settings.flame.lexical) {
            (false, _) => Shape::TopDown,
            (true, false) => Shape::BottomUp,
            (true, true) => Shape::Origins,
        }
    }

    pub fn flame_key(&mut self) -> String {
        let zoom = self.outline(self.flame_shape()).zoom();
        let Settings { flame, metric, search, .. } = &self.settings;
        let table = (self.selection.0 == Shape::Origins).then(|| self.table_shape());
        let is_derived = self.leading().is_some_and(|leading| leading.formula.is_some());
        let passes = (is_derived || flame.colour_by.is_some()).then_some(self.measuring.passes);
        format!("{:?}", (flame, metric, search, zoom, self.selection, table, passes))
    }

    /// The metrics whose sum is a box's width, each with a factor to a common unit.
    fn widths(&self) -> Vec<(&Metric, f64)> {
        match self.pair().filter(|_| self.settings.flame.both_runs) {
            Some(Pair { before, factor, after }) => vec![(before, factor), (after, 1.0)],
            None => self.cost_metric().map(|metric| (metric, 1.0)).into_iter().collect(),
        }
    }

    fn own_costs(&mut self) -> &Column {
        let own = self.own_costs.take().unwrap_or_else(|| {
            let mut sum = ColumnBuilder::for_nodes(self.profile.tree.len());
            for (metric, factor) in self.widths() {
                metric
                    .own_costs(&self.profile.tree)
                    .entries()
                    .for_each(|(node, value)| sum.add(node, value * factor));
            }
            sum.finish(self.profile.tree.len())
        });
        self.own_costs.insert(own)
    }

    pub fn own_cost_of(&mut self, row: RowId) -> f64 {
        let members = self.outline(Shape::Origins).rows.members(row).to_vec();
        self.own_costs().sum(members.into_iter())
    }

    /// An inverted graph's boxes stand for exclusive cost, and so do their colours.
    pub fn as_drawn(&self, key: &ColumnKey) -> ColumnKey {
        ColumnKey {
            side: if self.settings.flame.inverted { Side::Exclusive } else { key.side },
            ..key.clone()
        }
    }

    fn lay_out_flame(&mut self, request: FlameRequest) -> Option<Flame> {
        let shape = self.flame_shape();
        let zoom = self.outline(shape).zoom();
        if shape == Shape::Origins {
            self.own_costs();
        }
        let mut outline = self.outlines.remove(&shape)?;
        let widths = self.widths();
        let sum = |of: &dyn Fn(&Metric) -> f64| {
            widths.iter().map(|&(metric, factor)| of(metric) * factor).sum()
        };
        let width = |rows: &Rows, row: RowId| match (shape, &self.own_costs) {
            _ if row == RowId::ROOT => sum(&Metric::total),
            (Shape::TopDown, _) => sum(&|metric| metric.inclusive.get(NodeId(row.0))),
            (Shape::Origins, Some(own)) => own.sum(rows.members(row).iter().copied()),
            _ => sum(&|metric| cost(metric, rows, row, Side::Exclusive)),
        };
        let flame =
            Flame::lay_out(&mut outline.rows, zoom, self.settings.flame.lexical, &width, request);
        let has_metric = !widths.is_empty();
        self.outlines.insert(shape, outline);
        has_metric.then_some(flame)
    }

    pub fn picture(&mut self, request: FlameRequest) -> Picture {
        let shape = self.flame_shape();
        let Some(flame) = self.lay_out_flame(request) else { return Picture::default() };
        let is_selected = self.selection_in_flame();
        self.found();
        let rows = &self.outlines[&shape].rows;

        let mut picture = Picture { level_count: flame.level_count, ..Picture::default() };
        let colour_by = self.settings.flame.colour_by.as_ref().map(|key| self.as_drawn(key));
        if let Some(evaluator) = colour_by.and_then(|key| self.evaluator(shape, &key)) {
            let mut values = evaluator
                .values(rows, &Vec::from_iter(flame.boxes.iter().map(|flame_box| flame_box.row)));
            for (value, flame_box) in values.iter_mut().zip(&flame.boxes) {
                if flame_box.is_above_zoom || !evaluator.is_complete() {
                    *value = f64::NAN;
                }
            }
            let (shades, legend) = shade(&evaluator, values);
            (picture.shades, picture.legend) = (shades, evaluator.is_complete().then_some(legend));
        }
        let mut captions = IndexSet::<Scope, _>::with_hasher(FxBuildHasher);
        for flame_box in flame.boxes {
            let scope = rows.label(flame_box.row).scope;
            let (caption, is_new) = captions.insert_full(scope);
            if is_new {
                picture.captions.push(self.caption(scope));
            }
            let is_match =
                self.is_match().is_some_and(|is_match| is_marked(rows, flame_box.row, is_match));
            let flag = |bit, is_set| if is_set { bit } else { 0 };
            let flags = flag(SELECTED, is_selected.binary_search(&flame_box.row).is_ok())
                | flag(MATCHED, is_match)
                | flag(ABOVE_ZOOM, flame_box.is_above_zoom);
            picture.extents.extend([flame_box.left as f32, flame_box.width as f32]);
            picture.boxes.extend([flame_box.row.0, flame_box.level, caption as u32, flags]);
        }
        picture
    }

    pub fn caption(&self, scope: Scope) -> Caption {
        let scopes = self.profile.tree.scopes();
        let family = match self.settings.flame.colouring {
            Colouring::Module => base_name(scopes.name(scope.module)),
            Colouring::Name => scopes.name(scope.name),
        };
        Caption { name: scopes.caption(scope), kind: scope.kind, family: family.to_owned() }
    }

    /// Ascending. A top-down graph lights up every context of a selected bottom-up or flat row.
    fn selection_in_flame(&mut self) -> Vec<RowId> {
        let (shape, table) = (self.flame_shape(), self.table_shape());
        if shape != Shape::TopDown {
            return vec![self.selected_row(shape)];
        }
        let (selected_shape, row) = match self.selection {
            (Shape::Origins, _) => (table, self.selected_row(table)),
            selection => selection,
        };
        let mut nodes = self.outline(selected_shape).rows.members(row).to_vec();
        if !self.settings.flame.lexical {
            nodes.iter_mut().for_each(|node| *node = self.profile.tree.frame(*node));
            nodes.sort_unstable();
        }
        nodes.into_iter().map(|node| RowId(node.0)).collect()
    }
}
