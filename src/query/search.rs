//! The nodes that a text from the search box matches, as plain text or as a pattern.

use super::Query;
use crate::analysis::Matcher;
use crate::language::pattern::looks_like_pattern;
use crate::language::syntax::Fault;
use crate::views::{RowId, Rows, find_text, is_marked};

pub enum Search {
    /// For each node, whether its name has the text in it.
    Text(Vec<bool>),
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
        let by_text = Some(find_text(query.tree(), text)).filter(|_| trimmed != "*");
        let is_text = |is_match: &Vec<_>| !looks_like_pattern(trimmed) || is_match.contains(&true);
        Ok(Some(match by_text.filter(is_text) {
            Some(is_match) => Self::Text(is_match),
            None => Self::Pattern(Box::new(Matcher::new(
                text,
                query.merged(),
                query.formulas(),
                metric,
            )?)),
        }))
    }

    /// For each node.
    pub fn is_match(&self) -> &[bool] {
        match self {
            Self::Text(is_match) => is_match,
            Self::Pattern(matcher) => &matcher.is_match,
        }
    }

    pub fn marks(&self, rows: &Rows, row: RowId) -> bool {
        is_marked(rows, row, self.is_match())
    }

    pub fn pattern(&self) -> Option<&Matcher> {
        match self {
            Self::Text(_) => None,
            Self::Pattern(matcher) => Some(matcher),
        }
    }
}
