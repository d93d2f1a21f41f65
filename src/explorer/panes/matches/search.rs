//! Ranks the matches of the search, steps through them, and says why a row is no match.

use serde::Serialize;

use crate::explorer::panes::pane_state::PaneState;
use crate::explorer::view_model::{CostKey, ViewModel};
use crate::profile::{Kind, NodeId, Side, shortened};
use crate::query::{Cell, Memo, short_location};
use crate::views::{Matches, RowId, Shape};

const MOST_LISTED: usize = 100;
const LONGEST_LABEL: usize = 36;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct MatchSummary {
    count: usize,
    position: Option<usize>,
    cost: Cell,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct MatchList {
    /// The generation of the tree that the matches are ids in.
    generation: u32,
    /// The costliest matches.
    matches: Vec<ListedMatch>,
    /// If nothing matches: the reasons over the whole tree, with their counts.
    reasons: Vec<(String, usize)>,
    /// Why the selected row is no match, if it is none.
    why_not: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct ListedMatch {
    node: u32,
    kind: Kind,
    name: String,
    /// The name, shortened.
    label: String,
    /// The function around or above the match.
    caller: String,
    place: String,
    captures: Vec<(String, String)>,
    /// The caller and the captures with shortened names, as in `in main · @x = solve`.
    context: String,
    cost: Cell,
}

#[derive(Default)]
pub struct MatchesPane {
    /// By the search's text and the table's shape.
    ranked: Memo<(CostKey, String, Shape), (Vec<RowId>, Matches)>,
}

impl PaneState for MatchesPane {
    fn reset(&mut self) {
        *self = Self::default();
    }
}

impl MatchesPane {
    /// The rows of files and modules that match, and then the contexts.
    fn ranked(&mut self, view: &mut ViewModel) -> Option<&(Vec<RowId>, Matches)> {
        let (search, shape) = (view.search()?, view.table_shape());
        let rank = || {
            let containers = search.containers(&mut view.table_rows().get_mut());
            let metric = view.leading().ranking();
            (containers, Matches::rank(view.query.tree(), search.is_match(), shape, metric))
        };
        Some(self.ranked.get((view.cost_key(), view.settings.search.clone(), shape), rank))
    }

    /// `None` if there is no search.
    pub fn summary(&mut self, view: &mut ViewModel) -> Option<MatchSummary> {
        let (containers, Matches { nodes, cost }) = self.ranked(view)?;
        let (row, rows) = (view.selected_table_row(), view.table_rows());
        let rows = rows.get();
        let (members, scope) = (rows.members(row), rows.label(row).scope);
        let is_selected = |&(node, _): &(NodeId, f64)| {
            members.binary_search(&node).is_ok() && rows.tree().scope(node) == scope
        };
        // The cost is that of what a transform would act on.
        let cost = match (&containers[..], view.leading().ranking()) {
            (&[only], Some(metric)) if nodes.is_empty() => rows.cost(metric, only, Side::Inclusive),
            _ => *cost,
        };
        let cost = match view.leading().ranking_definition() {
            Some(metric) if !nodes.is_empty() || containers.len() < 2 => Cell::new(metric, cost),
            _ => Cell::plain(cost, None, ""),
        };
        let among_nodes = || Some(containers.len() + nodes.iter().position(is_selected)?);
        Some(MatchSummary {
            count: containers.len() + nodes.len(),
            position: containers.iter().position(|&own| own == row).or_else(among_nodes),
            cost,
        })
    }

    pub fn select(&mut self, view: &mut ViewModel, position: usize) {
        let Some((containers, matches)) = self.ranked(view) else { return };
        if let Some(&row) = containers.get(position) {
            view.select(view.table_shape(), row);
        } else if let Some(&(node, _)) = matches.nodes.get(position - containers.len()) {
            view.select_node(node);
        }
    }

    pub fn select_next(&mut self, view: &mut ViewModel, backwards: bool) {
        let summary = self.summary(view).filter(|summary| summary.count > 0);
        let Some(MatchSummary { count, position, .. }) = summary else { return };
        let next = match (position, backwards) {
            (Some(position), false) => (position + 1) % count,
            (None, false) => 0,
            (Some(0) | None, true) => count - 1,
            (Some(position), true) => position - 1,
        };
        self.select(view, next);
    }

    /// `None` unless the search is a pattern.
    pub fn list(&mut self, view: &mut ViewModel) -> Option<MatchList> {
        let search = view.search()?;
        let (matcher, matches) = (search.pattern()?, &self.ranked(view)?.1.nodes);
        let (tree, listed) = (view.query.tree(), &matches[..matches.len().min(MOST_LISTED)]);
        let label = |node| tree.scopes().caption(tree.scope(node));
        let metric = view.leading().ranking_definition()?;
        let captures = matcher.captures(&Vec::from_iter(listed.iter().map(|pair| pair.0)));
        let listed = listed.iter().zip(captures).map(|(&(node, cost), captures)| {
            let (name, caller) = (label(node), label(tree.frame(tree.parent(node))));
            let captures = Vec::from_iter(
                captures.into_iter().map(|(capture, node)| (capture.to_owned(), label(node))),
            );
            ListedMatch {
                node: node.0,
                kind: tree.kind(node),
                label: shortened(&name, LONGEST_LABEL),
                name,
                context: context(&caller, &captures),
                caller,
                place: short_location(tree.scopes(), tree.scope(node)),
                captures,
                cost: Cell::new(metric, cost),
            }
        });
        let (rows, row) = (view.query.rows(view.selection.0), view.selection.1);
        let rows = rows.get();
        Some(MatchList {
            generation: view.query.generation(),
            matches: listed.collect(),
            reasons: if matcher.is_match.contains(&true) { Vec::new() } else { matcher.reasons() },
            why_not: matcher.why_not(rows.cursors(row)[0]).filter(|_| !search.marks(&rows, row)),
        })
    }
}

fn context(caller: &str, captures: &[(String, String)]) -> String {
    let short = |name| shortened(name, LONGEST_LABEL);
    let captures =
        captures.iter().map(|(capture, name)| format!(" · @{capture} = {}", short(name)));
    format!("in {}{}", short(caller), String::from_iter(captures))
}
