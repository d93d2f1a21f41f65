//! The flame graph of the current view, ready to be drawn.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::screen::name_of;
use super::state::{Colouring, Settings};
use super::{Explorer, cost};
use crate::profile::{Column, Kind, NodeId, Scope, Side, base_name};
use crate::views::{Flame, FlameRequest, Query, RowId, Rows, Shape};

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
}

#[derive(serde::Serialize, tsify::Tsify)]
pub struct Caption {
    name: String,
    kind: Kind,
    /// The name that picks the colour.
    family: String,
}

impl Explorer {
    pub(super) fn flame_shape(&self) -> Shape {
        match (self.settings.flame.inverted, self.settings.flame.lexical) {
            (false, _) => Shape::TopDown,
            (true, false) => Shape::BottomUp,
            (true, true) => Shape::Origins,
        }
    }

    pub(super) fn flame_key(&mut self) -> String {
        let zoom = self.outline(self.flame_shape()).zoom();
        let Settings { flame, metric, search, .. } = &self.settings;
        let table = (self.selection.0 == Shape::Origins).then(|| self.table_shape());
        format!("{:?}", (flame, metric, search, zoom, self.selection, table))
    }

    fn own_costs(&mut self) -> &Column {
        let metric = self.profile.metric(&self.settings.metric);
        let compute = || metric.map(|m| m.own_costs(&self.profile.tree)).unwrap_or_default();
        self.own_costs.get_or_insert_with(compute)
    }

    pub(super) fn own_cost_of(&mut self, row: RowId) -> f64 {
        let members = self.outline(Shape::Origins).rows.members(row).to_vec();
        self.own_costs().sum(members.into_iter())
    }

    fn lay_out_flame(&mut self, request: FlameRequest) -> Option<Flame> {
        let shape = self.flame_shape();
        let zoom = self.outline(shape).zoom();
        if shape == Shape::Origins {
            self.own_costs();
        }
        let metric = self.profile.metric(&self.settings.metric)?;
        let width = |rows: &Rows, row: RowId| match (shape, &self.own_costs) {
            _ if row == RowId::ROOT => metric.total(),
            (Shape::TopDown, _) => metric.inclusive.get(NodeId(row.0)),
            (Shape::Origins, Some(own)) => own.sum(rows.members(row).iter().copied()),
            _ => cost(metric, rows, row, Side::Exclusive),
        };
        let rows = &mut self.outlines.get_mut(&shape)?.rows;
        Some(Flame::lay_out(rows, zoom, self.settings.flame.lexical, &width, request))
    }

    pub fn picture(&mut self, request: FlameRequest) -> Picture {
        let shape = self.flame_shape();
        let Some(flame) = self.lay_out_flame(request) else { return Picture::default() };
        let is_selected = self.selection_in_flame();
        let (rows, scopes) = (&self.outlines[&shape].rows, self.profile.tree.scopes());
        let query = Query::new(&self.settings.search);

        let mut picture = Picture { level_count: flame.level_count, ..Picture::default() };
        let mut captions = IndexMap::<Scope, bool, _>::with_hasher(FxBuildHasher);
        for flame_box in flame.boxes {
            let scope = rows.label(flame_box.row).scope;
            let entry = captions.entry(scope);
            let caption = entry.index();
            let is_match = *entry.or_insert_with(|| {
                let family = match self.settings.flame.colouring {
                    Colouring::Module => base_name(scopes.name(scope.module)),
                    Colouring::Name => scopes.name(scope.name),
                };
                let (name, family) = (name_of(rows, flame_box.row), family.to_owned());
                picture.captions.push(Caption { name, kind: scope.kind, family });
                query.as_ref().is_some_and(|query| query.matches(scopes, scope))
            });
            let flag = |bit, is_set| if is_set { bit } else { 0 };
            let flags = flag(SELECTED, is_selected.binary_search(&flame_box.row).is_ok())
                | flag(MATCHED, is_match)
                | flag(ABOVE_ZOOM, flame_box.is_above_zoom);
            picture.extents.extend([flame_box.left as f32, flame_box.width as f32]);
            picture.boxes.extend([flame_box.row.0, flame_box.level, caption as u32, flags]);
        }
        picture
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
            let tree = &self.profile.tree;
            for node in &mut nodes {
                while tree.kind(*node).is_lexical() {
                    *node = tree.parent(*node);
                }
            }
            nodes.sort_unstable();
        }
        nodes.into_iter().map(|node| RowId(node.0)).collect()
    }
}
