//! Finds scopes by a part of their name, in any of the ways that a user may have seen it spelled.

use super::spellings::{in_sentence, spellings};
use super::{Kind, Scope, Scopes};

#[derive(Clone)]
pub struct TextSearch {
    /// It is in lower case.
    text: String,
    /// Loops and lines are named after their file. Unless the text looks like `file.c:12` or
    /// `loop at`, they are left out, or a function's name would match every line of its file.
    names_places: bool,
    is_one_word: bool,
}

impl TextSearch {
    pub fn new(text: &str) -> Self {
        // The call graph marks inlined code in this way.
        let text = text.trim().trim_start_matches("[I] ").to_lowercase();
        let has_line = text.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok());
        let is_one_word = text.chars().all(|c| c.is_alphanumeric() || c == '_');
        Self { names_places: has_line || text.starts_with("loop"), is_one_word, text }
    }

    pub fn matches(&self, scopes: &Scopes, scope: Scope) -> bool {
        match scope.kind {
            Kind::Root => false,
            Kind::Loop | Kind::Line => self.names_places && self.is_in(&scopes.label(scope)),
            _ => {
                let (name, caption) = (scopes.name(scope.name), scopes.caption(scope));
                // The table has a function's place beside its name.
                let is_at_place = self.names_places
                    && scope.line > 0
                    && self.text == scopes.location(scope).to_lowercase();
                is_at_place || self.is_in_shown(&caption) || (caption != name && self.is_in(name))
            }
        }
    }

    pub fn is_in(&self, name: &str) -> bool {
        name.to_lowercase().contains(&self.text)
    }

    fn is_in_shown(&self, caption: &str) -> bool {
        let lower = caption.to_lowercase();
        if lower.contains(&self.text) {
            return true;
        }
        // Shortening only leaves parts out, so most names are ruled out without being shortened.
        let mut words = self.text.split(|c: char| !c.is_alphanumeric());
        if self.is_one_word || !words.all(|word| lower.contains(word)) {
            return false;
        }
        // A name that was cut off ends in an ellipsis, which few keyboards have.
        let text = self.text.replace("...", "…");
        let text = text.strip_suffix('…').filter(|rest| !rest.is_empty()).unwrap_or(&text);
        let mut shown = spellings(caption).into_iter().chain([in_sentence(caption)]);
        // A legend adds a word of the whole name to a spelling that two functions share.
        let marked = text.rsplit_once(' ').filter(|(_, word)| lower.contains(word));
        shown.any(|spelling| {
            let spelling = spelling.to_lowercase();
            spelling.contains(text) || marked.is_some_and(|(start, _)| spelling == start)
        })
    }
}
