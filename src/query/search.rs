//! The nodes that a text from the search box matches, as plain text or as a pattern.

use super::{Query, Row};
use crate::analysis::Matcher;
use crate::language::pattern::looks_like_pattern;
use crate::language::syntax::Fault;
use crate::profile::{Kind, TextSearch, Tree};
use crate::views::{RowId, Rows, Shape, is_marked};

pub enum Search {
    /// With whether each node's name has the text in it.
    Text(TextSearch, Vec<bool>),
    Pattern(Box<Matcher>),
}

impl Search {
    /// `None` for a blank text. Text that is a part of some name is just that, even if it looks like
    /// a pattern: `operator*`. `metric` is the leading one.
    pub fn new(query: &Query, metric: &str, text: &str) -> Result<Option<Self>, Fault> {
        let trimmed = text.trim();
        if trimmed.is_empty() {
            return Ok(None);
        }
        let (tree, search) = (query.tree(), TextSearch::new(text));
        let is_match =
            tree.by_node(&|scope| trimmed != "*" && search.matches(tree.scopes(), scope));
        if !looks_like_pattern(trimmed) || is_match.contains(&true) {
            return Ok(Some(Self::Text(search, is_match)));
        }
        let matcher = Matcher::new(text, query.merged(), query.formulas(), metric)?;
        matcher.mistyped_kind().map_or(Ok(Some(Self::Pattern(Box::new(matcher)))), Err)
    }

    /// For each node.
    pub fn is_match(&self) -> &[bool] {
        match self {
            Self::Text(_, is_match) => is_match,
            Self::Pattern(matcher) => &matcher.is_match,
        }
    }

    pub fn marks(&self, rows: &Rows, row: RowId) -> bool {
        is_marked(rows, row, self.is_match()) || self.finds_container(rows, row)
    }

    fn finds_container(&self, rows: &Rows, row: RowId) -> bool {
        let (own, Self::Text(search, _)) = (Row::new(rows, row), self) else { return false };
        matches!(own.scope.kind, Kind::File | Kind::Module) && search.is_in(&own.name())
    }

    /// The flat view's rows of modules and files that the search finds. No context stands for them.
    pub fn containers(&self, rows: &mut Rows) -> Vec<RowId> {
        if rows.shape() != Shape::Flat || self.pattern().is_some() {
            return Vec::new();
        }
        let modules = rows.children(RowId::ROOT);
        let files = Vec::from_iter(modules.iter().flat_map(|&module| rows.children(module)));
        modules.into_iter().chain(files).filter(|&row| self.finds_container(rows, row)).collect()
    }

    /// This search, with the contexts of its [`Self::containers`] as matches, if it has any.
    pub fn with_containers(&self, rows: &mut Rows) -> Option<Self> {
        let containers = Some(self.containers(rows)).filter(|found| !found.is_empty())?;
        let Self::Text(search, is_match) = self else { return None };
        let mut is_match = is_match.clone();
        for row in containers {
            rows.members(row).iter().for_each(|node| is_match[node.index()] = true);
        }
        Some(Self::Text(search.clone(), is_match))
    }

    /// For a picture without loops and lines, in which the function around one stands for it.
    pub fn matches_by_frame(&self, tree: &Tree) -> Vec<bool> {
        let mut is_match = self.is_match().to_vec();
        for node in tree.descendants().rev() {
            if is_match[node.index()] && tree.kind(node).is_lexical() {
                is_match[tree.parent(node).index()] = true;
            }
        }
        is_match
    }

    pub fn pattern(&self) -> Option<&Matcher> {
        match self {
            Self::Text(..) => None,
            Self::Pattern(matcher) => Some(matcher),
        }
    }
}
