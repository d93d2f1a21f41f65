//! The search box: plain text or a pattern, what it matches, and why a row is no match.

use serde::Serialize;

use crate::analysis::Matcher;
use crate::explorer::screen::short_place;
use crate::explorer::{Explorer, guide};
use crate::language::pattern::looks_like_pattern;
use crate::language::syntax::Fault;
use crate::profile::{Kind, NodeId};
use crate::query::Cell;
use crate::views::{Matches, find_text, names_places};

const MOST_LISTED: usize = 100;

pub enum Found {
    Text(Vec<bool>),
    Pattern(Box<Matcher>),
}

impl Found {
    /// For each node.
    pub fn is_match(&self) -> &[bool] {
        match self {
            Self::Text(is_match) => is_match,
            Self::Pattern(matcher) => &matcher.is_match,
        }
    }
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct MatchList {
    /// The costliest.
    matches: Vec<ListedMatch>,
    /// If there are none: the reasons over the whole tree, with their counts.
    reasons: Vec<(String, usize)>,
    /// Of the selected row, unless that is a match.
    why_not: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct ListedMatch {
    kind: Kind,
    name: String,
    /// The function around or above it.
    caller: String,
    place: String,
    captures: Vec<(String, String)>,
    cost: Cell,
}

impl Explorer {
    /// Text that is a part of some name is just that, even if it looks like a pattern: `operator*`.
    fn find(&self, text: &str) -> Result<Option<Found>, Fault> {
        let trimmed = text.trim();
        if trimmed.is_empty() {
            return Ok(None);
        }
        let by_text = Some(find_text(&self.profile.tree, text)).filter(|_| trimmed != "*");
        match by_text.filter(|is_match| !looks_like_pattern(trimmed) || is_match.contains(&true)) {
            Some(is_match) => Ok(Some(Found::Text(is_match))),
            None => {
                let matcher =
                    Matcher::new(text, &self.merged, self.formulas(), &self.settings.metric)?;
                Ok(Some(Found::Pattern(Box::new(matcher))))
            }
        }
    }

    /// With a fault, the search before it stays.
    pub fn search_for(&mut self, text: String) {
        match self.find(&text) {
            Ok(found) => {
                (self.settings.search, self.found, self.matches, self.search_fault) =
                    (text, Some(found), None, None)
            }
            Err(fault) => self.search_fault = Some((text, fault)),
        }
    }

    pub fn found(&mut self) -> Option<&Found> {
        if self.found.is_none() {
            let found = self.find(&self.settings.search);
            self.search_fault =
                found.as_ref().err().map(|fault| (self.settings.search.clone(), fault.clone()));
            self.found = Some(found.unwrap_or(None));
        }
        self.found.as_ref()?.as_ref()
    }

    /// Once [`Self::found`] has been called.
    pub fn is_match(&self) -> Option<&[bool]> {
        Some(self.found.as_ref()?.as_ref()?.is_match())
    }

    pub fn matches(&mut self) -> Option<&Matches> {
        self.found()?;
        if self.matches.is_none() {
            let metric = guide(&self.registry, &self.settings.metric);
            self.matches = Some(Matches::rank(
                &self.profile.tree,
                self.is_match()?,
                self.table_shape(),
                metric,
            ));
        }
        self.matches.as_ref()
    }

    /// A pattern with the matches of the search, for a transform.
    pub fn search_as_pattern(&mut self) -> Option<String> {
        let (is_pattern, text) =
            (matches!(self.found()?, Found::Pattern(_)), self.settings.search.trim());
        let kind = match names_places(&text.to_lowercase()) {
            true if text.to_lowercase().starts_with("loop") => "loop ",
            true => "line ",
            false => "",
        };
        Some(if is_pattern {
            text.to_owned()
        } else {
            format!("{kind}/(?i){}/", regex_lite::escape(text).replace('/', "\\/"))
        })
    }

    /// Which of the matches is selected.
    pub fn match_position(&mut self) -> Option<usize> {
        self.matches()?;
        let (shape, row) = (self.table_shape(), self.selected_row(self.table_shape()));
        let (rows, tree) = (&self.outlines.get(&shape)?.rows, &self.profile.tree);
        let (members, scope) = (rows.members(row), rows.label(row).scope);
        let is_selected = |&(node, _): &(NodeId, f64)| {
            members.binary_search(&node).is_ok() && tree.scope(node) == scope
        };
        self.matches.as_ref()?.nodes.iter().position(is_selected)
    }

    pub fn select_match(&mut self, position: usize) {
        if let Some(&(node, _)) = self.matches().and_then(|matches| matches.nodes.get(position)) {
            self.select_node(node);
        }
    }

    pub fn select_next_match(&mut self, backwards: bool) {
        self.table();
        let (position, count) =
            (self.match_position(), self.matches().map_or(1, |found| found.nodes.len().max(1)));
        self.select_match(match (position, backwards) {
            (Some(position), false) => (position + 1) % count,
            (None, false) => 0,
            (Some(0) | None, true) => count - 1,
            (Some(position), true) => position - 1,
        });
    }

    /// `None` unless the search is a pattern.
    pub fn match_list(&mut self) -> Option<MatchList> {
        self.matches()?;
        let (shape, row) = self.selection;
        let node = self.outline(shape).rows.cursors(row)[0];
        let (Some(Some(Found::Pattern(matcher))), Some(matches)) = (&self.found, &self.matches)
        else {
            return None;
        };
        let (tree, listed) =
            (&self.profile.tree, &matches.nodes[..matches.nodes.len().min(MOST_LISTED)]);
        let label = |node| tree.scopes().label(tree.scope(node));
        let quantity = self.registry.cost_behind(self.leading()?)?;
        let captures = matcher.captures(&Vec::from_iter(listed.iter().map(|pair| pair.0)));
        let listed = listed.iter().zip(captures).map(|(&(node, cost), captures)| ListedMatch {
            kind: tree.kind(node),
            name: label(node),
            caller: label(tree.frame(tree.parent(node))),
            place: short_place(tree.scopes(), tree.scope(node)),
            captures: captures
                .into_iter()
                .map(|(name, node)| (name.to_owned(), label(node)))
                .collect(),
            cost: Cell::new(quantity, cost),
        });
        let is_marked =
            crate::views::is_marked(&self.outlines[&shape].rows, row, &matcher.is_match);
        Some(MatchList {
            matches: listed.collect(),
            reasons: if matcher.is_match.contains(&true) { Vec::new() } else { matcher.reasons() },
            why_not: matcher.why_not(node).filter(|_| !is_marked),
        })
    }
}
