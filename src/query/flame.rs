//! The boxes of a flame graph, with their widths, marks and shades.

use std::borrow::Cow;
use std::rc::Rc;

use serde::Serialize;

use super::{
    Colouring, ColumnEvaluator, Comparison, FlameSettings, LeadingMetric, Need, Query, Search,
    Wanted,
};
use crate::analysis::Category;
use crate::profile::{Column, ColumnBuilder, Metric, NodeId, Scope};
use crate::views::{Flame, FlameBox, FlameRequest, RowId, Rows, Shape, is_marked, readable};

/// All that a flame graph depends on.
pub struct FlameQuery {
    pub query: Query,
    /// The name of the leading metric.
    pub metric: String,
    pub settings: FlameSettings,
    pub zoom: RowId,
    /// Ascending.
    pub selected: Vec<RowId>,
    pub search: Option<Rc<Search>>,
    /// [`own_costs`], which are the widths if the shape is [`Shape::Origins`].
    pub own_costs: Option<Rc<Column>>,
}

#[derive(Default)]
pub struct FlameGraph {
    pub level_count: u32,
    pub skipped_levels: usize,
    pub boxes: Vec<ShadedBox>,
    /// It comes once the column that gives the colours has all its values.
    pub legend: Option<Legend>,
}

pub struct ShadedBox {
    pub layout: FlameBox,
    pub scope: Scope,
    /// Only where categories give the colours.
    pub category: Option<Category>,
    pub is_selected: bool,
    pub is_match: bool,
    /// From -1 to 1, or NaN, if a column gives the colours.
    pub shade: Option<f32>,
}

/// The values at the two ends of the colour scale.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Legend {
    pub low: String,
    pub high: String,
    /// Whether the middle of the scale means no change.
    pub signed: bool,
    /// Whether some boxes are grey because their difference is within the noise.
    pub has_noise: bool,
}

impl FlameQuery {
    /// The needs of the colours. They cover only the rows that a layout has made so far.
    pub fn needs(query: &Query, settings: &FlameSettings) -> Vec<Need> {
        colour_evaluator(query, settings).map_or_else(Vec::new, |own| own.needs(&Wanted::AllRows))
    }

    /// It has no boxes if the profile has no metric.
    pub fn graph(&self, request: FlameRequest) -> FlameGraph {
        let Some(Flame { boxes, level_count, skipped_levels }) = self.lay_out(request) else {
            return FlameGraph::default();
        };
        let rows = self.query.rows(self.settings.shape());
        let rows = rows.get();
        let (shades, legend) = colour_evaluator(&self.query, &self.settings)
            .map(|evaluator| shades(&evaluator, &rows, &boxes))
            .unwrap_or_default();
        let is_match = self.search.as_ref().map(|search| match self.settings.lexical {
            true => Cow::Borrowed(search.is_match()),
            false => Cow::Owned(search.matches_by_frame(rows.tree())),
        });
        let leading = LeadingMetric::new(&self.query, &self.metric);
        let category_of = |row| {
            let (all, node) = (self.query.categories(), leading.costliest_context(&rows, row));
            if self.settings.inverted { all.of(node) } else { all.of_box(rows.tree(), node) }
        };
        let has_categories = self.settings.colouring == Colouring::Category;
        let boxes = boxes.into_iter().enumerate().map(|(index, layout)| ShadedBox {
            scope: rows.label(layout.row).scope,
            category: has_categories.then(|| category_of(layout.row)),
            is_selected: self.selected.binary_search(&layout.row).is_ok(),
            is_match: is_match.as_ref().is_some_and(|nodes| is_marked(&rows, layout.row, nodes)),
            shade: shades.get(index).copied(),
            layout,
        });
        FlameGraph { level_count, skipped_levels, boxes: boxes.collect(), legend }
    }

    fn lay_out(&self, request: FlameRequest) -> Option<Flame> {
        let leading = LeadingMetric::new(&self.query, &self.metric);
        let widths =
            Some(widths(leading, self.settings.both_runs)).filter(|all| !all.is_empty())?;
        let sum = |of: &dyn Fn(&Metric) -> f64| {
            widths.iter().map(|&(metric, factor)| of(metric) * factor).sum()
        };
        let width = |rows: &Rows, row: RowId| match (rows.shape(), &self.own_costs) {
            _ if row == RowId::ROOT => sum(&Metric::total),
            (Shape::TopDown, _) => sum(&|metric| metric.inclusive.get(NodeId(row.0))),
            (Shape::Origins, Some(own)) => own.sum(rows.members(row).iter().copied()),
            _ => sum(&|metric| metric.exclusive.sum(rows.members(row).iter().copied())),
        };
        let mut rows = self.query.rows(self.settings.shape());
        Some(Flame::lay_out(&mut rows.get_mut(), self.zoom, self.settings.lexical, &width, request))
    }
}

/// For each node, the cost that is in none of its children. Unlike exclusive cost, it counts a
/// statement only once, and not again for the loop and the function around it.
pub fn own_costs(leading: LeadingMetric<'_>, both_runs: bool) -> Column {
    let tree = leading.query.tree();
    let mut sum = ColumnBuilder::for_nodes(tree.len());
    for (metric, factor) in widths(leading, both_runs) {
        metric.own_costs(tree).entries().for_each(|(node, value)| sum.add(node, value * factor));
    }
    sum.finish(tree.len())
}

/// The metrics whose sum is a box's width, each with a factor to a common unit.
fn widths(leading: LeadingMetric<'_>, both_runs: bool) -> Vec<(&Metric, f64)> {
    match leading.comparison_of_magnitudes().filter(|_| both_runs) {
        Some(Comparison { before, factor, after }) => vec![(before, factor), (after, 1.0)],
        None => leading.magnitudes().map(|metric| (metric, 1.0)).into_iter().collect(),
    }
}

fn colour_evaluator<'a>(query: &'a Query, settings: &FlameSettings) -> Option<ColumnEvaluator<'a>> {
    let key = settings.colour_column()?;
    ColumnEvaluator::new(query, &query.rows(settings.shape()), &key)
}

/// The scale reaches as far as the values that are drawn. Ratios lie on it by their logarithm.
fn shades(
    evaluator: &ColumnEvaluator<'_>,
    rows: &Rows,
    boxes: &[FlameBox],
) -> (Vec<f32>, Option<Legend>) {
    if !evaluator.is_complete() {
        return (vec![f32::NAN; boxes.len()], None);
    }
    let (is_ratio, mut has_noise) = (evaluator.is_ratio(), false);
    let mut values = evaluator.values(rows, &Vec::from_iter(boxes.iter().map(|own| own.row)));
    for (value, own) in values.iter_mut().zip(boxes) {
        *value = match *value {
            _ if own.is_above_zoom => f64::NAN,
            _ if evaluator.noise(rows, own.row).is_some() => {
                has_noise = true;
                f64::NAN
            }
            ratio if is_ratio => ratio.ln(),
            value => value,
        };
    }
    // A formula can be negative too.
    let has_negatives = evaluator.metric.is_signed || values.iter().any(|&value| value < 0.0);
    let signed = evaluator.is_signed() || (!is_ratio && has_negatives);
    let finite = values.iter().filter(|value| value.is_finite());
    let reach = finite.fold(0.0, |reach: f64, value| reach.max(value.abs()));
    let text = |value: f64| readable(if is_ratio { value.exp() } else { value }, evaluator.unit());
    let legend = Legend {
        low: text(if signed { -reach } else { 0.0 }),
        high: text(reach),
        signed,
        has_noise,
    };
    let shade = |value: f64| (value / reach.max(f64::MIN_POSITIVE)).clamp(-1.0, 1.0) as f32;
    (values.into_iter().map(shade).collect(), Some(legend))
}
