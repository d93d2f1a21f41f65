//! The flame graph of the current view, packed for the page to draw.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::analysis::Origin;
use crate::explorer::panes::pane_state::PaneState;
use crate::explorer::view_model::{CostKey, ViewModel};
use crate::output::Caption;
use crate::profile::Column;
use crate::query::{FlameGraph, FlameQuery, Legend, Memo, Need, ShadedBox, own_costs};
use crate::views::{FlameRequest, RowId, Shape};

/// Bits of a box's flags.
const SELECTED: u32 = 1;
const MATCHED: u32 = 2;
const ABOVE_ZOOM: u32 = 4;
/// In pixels. A narrower box has no room for a name, so its caption needs no shorter spellings.
const NARROWEST_LABELLED: f64 = 16.0;

#[derive(Default)]
pub struct Picture {
    /// The generation of the tree that the rows are ids in.
    pub generation: u32,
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

#[derive(Default)]
pub struct FlamePane {
    /// The key also says whether the widths are those of both runs.
    own_costs: Memo<(CostKey, bool), Rc<Column>>,
}

impl PaneState for FlamePane {
    fn reset(&mut self) {
        *self = Self::default();
    }

    fn needs(&self, view: &ViewModel) -> Vec<Need> {
        FlameQuery::needs(&view.query, &view.settings.flame)
    }
}

impl FlamePane {
    /// Only the rows of [`Shape::Origins`] are measured by these.
    pub fn own_costs(&mut self, view: &ViewModel, shape: Shape) -> Option<Rc<Column>> {
        let both_runs = view.settings.flame.both_runs;
        let compute = || Rc::new(own_costs(view.leading(), both_runs));
        (shape == Shape::Origins)
            .then(|| self.own_costs.get((view.cost_key(), both_runs), compute).clone())
    }

    pub fn query(&mut self, view: &mut ViewModel) -> FlameQuery {
        let shape = view.settings.flame.shape();
        FlameQuery {
            query: view.query.clone(),
            metric: view.settings.metric.clone(),
            settings: view.settings.flame.clone(),
            zoom: view.outline(shape).zoom(),
            selected: selected_boxes(view),
            search: view.pictured_search(),
            own_costs: self.own_costs(view, shape),
        }
    }

    pub fn picture(&mut self, view: &mut ViewModel, request: FlameRequest) -> Picture {
        let FlameGraph { level_count, boxes, legend, .. } = self.query(view).graph(request);
        let generation = view.query.generation();
        let mut picture = Picture { generation, level_count, legend, ..Picture::default() };
        let mut is_labelled = IndexMap::<_, bool, _>::with_hasher(FxBuildHasher);
        for ShadedBox { layout, scope, category, is_selected, is_match, shade } in boxes {
            let entry = is_labelled.entry((scope, category));
            let caption = entry.index() as u32;
            *entry.or_default() |= layout.width * request.width >= NARROWEST_LABELLED;
            let flag = |bit, is_set| if is_set { bit } else { 0 };
            let flags = flag(SELECTED, is_selected)
                | flag(MATCHED, is_match)
                | flag(ABOVE_ZOOM, layout.is_above_zoom);
            picture.extents.extend([layout.left as f32, layout.width as f32]);
            picture.boxes.extend([layout.row.0, layout.level, caption, flags]);
            picture.shades.extend(shade);
        }
        let (scopes, colouring) = (view.query.tree().scopes(), view.settings.flame.colouring);
        picture.captions.extend(is_labelled.into_iter().map(|((scope, category), is_labelled)| {
            let caption = Caption::new(scopes, scope, category, colouring);
            if is_labelled { caption.with_spellings() } else { caption }
        }));
        picture
    }
}

/// While this stays the same, so does the flame graph.
pub fn flame_key(view: &mut ViewModel) -> String {
    let zoom = view.outline(view.settings.flame.shape()).zoom();
    let data = if uses_formulas(view) { view.query.revision() } else { view.query.generation() };
    let (flame, search) = (&view.settings.flame, &view.settings.search);
    let table =
        (view.selection.0 == Shape::Origins || !search.is_empty()).then(|| view.table_shape());
    let passes = flame.colour_by.is_some().then(|| view.query.pass_count());
    let metric = &view.settings.metric;
    format!("{:?}", (flame, data, metric, search, zoom, view.selection, table, passes))
}

/// Whether a formula of the user's may give the widths, the colours or the marks.
fn uses_formulas(view: &mut ViewModel) -> bool {
    let is_pattern = view.search().is_some_and(|search| search.pattern().is_some());
    let colours = view.settings.flame.colour_by.iter().map(|key| &key.metric);
    let mut metrics = colours.chain([&view.settings.metric]);
    let registry = view.query.registry();
    is_pattern
        || metrics.any(|name| registry.get(name).is_none_or(|own| own.origin == Origin::User))
}

/// Ascending. A top-down graph lights up every context of a selected bottom-up or flat row.
fn selected_boxes(view: &ViewModel) -> Vec<RowId> {
    let shape = view.settings.flame.shape();
    if shape != Shape::TopDown {
        return vec![view.selected_row(shape)];
    }
    let (selected_shape, row) = match view.selection {
        (Shape::Origins, _) => (view.table_shape(), view.selected_table_row()),
        selection => selection,
    };
    let mut nodes = view.query.rows(selected_shape).get().members(row).to_vec();
    if !view.settings.flame.lexical {
        nodes.iter_mut().for_each(|node| *node = view.query.tree().frame(*node));
        nodes.sort_unstable();
    }
    nodes.into_iter().map(|node| RowId(node.0)).collect()
}
