//! The part of a trace that a search or the selection lights up.

use serde::Serialize;

use crate::explorer::view_model::ViewModel;
use crate::profile::{ABSENT, NodeId, shortened};
use crate::query::Row;
use crate::views::trace::{FIRST_FUNCTION, Raster};
use crate::views::{RowId, Shape};

const LONGEST_NAME: usize = 40;

pub struct Light {
    /// For each node, whether it is at or below a match of the search, or else the selected row.
    pub is_lit: Vec<bool>,
    title: String,
}

/// What a legend says of the light.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct LightSummary {
    title: String,
    /// Of the pixels that have a record: those that are lit, and those of other functions.
    share: f64,
    unlit_share: f64,
}

impl Light {
    /// The row that the crosshair has selected lights nothing, or every click would dim the picture.
    pub fn new(view: &mut ViewModel, pointed: Option<NodeId>, is_pointing: bool) -> Option<Self> {
        if view.settings.trace.is_light_off {
            return None;
        }
        let (search, (shape, row)) = (view.pictured_search(), view.selection);
        let (tree, mut rows) = (view.query.tree(), view.query.rows(shape));
        let (mut is_lit, title) = match search {
            Some(search) => (
                search.is_match().to_vec(),
                format!("In or below a match of {}", view.settings.search.trim()),
            ),
            None => {
                let pointed = pointed.filter(|&node| node < ABSENT);
                if is_pointing
                    || row == RowId::ROOT
                    || pointed.is_some_and(|node| rows.get_mut().locate(node) == row)
                {
                    return None;
                }
                let mut is_lit = vec![false; tree.len()];
                rows.get().members(row).iter().for_each(|node| is_lit[node.index()] = true);
                let name = shortened(&Row::new(&rows.get(), row).name(), LONGEST_NAME);
                let scope = tree.scope_id(rows.get().members(row)[0]);
                let has_others = shape == Shape::TopDown
                    && tree
                        .descendants()
                        .any(|node| tree.scope_id(node) == scope && !is_lit[node.index()]);
                let path = if has_others { ", on this call path" } else { "" };
                (is_lit, format!("In or below {name}{path}"))
            }
        };
        tree.descendants()
            .for_each(|node| is_lit[node.index()] |= is_lit[tree.parent(node).index()]);
        Some(Self { is_lit, title })
    }

    pub fn summary(self, Raster { cells, .. }: &Raster) -> LightSummary {
        let count = |counts: fn(&&u32) -> bool| cells.iter().filter(counts).count() as f64;
        let all = count(|&&cell| cell > 0).max(1.0);
        let (lit, functions) =
            (count(|&&cell| cell % 2 == 1), count(|&&cell| cell / 2 >= FIRST_FUNCTION));
        LightSummary { title: self.title, share: lit / all, unlit_share: (functions - lit) / all }
    }
}
