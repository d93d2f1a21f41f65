//! Globs and regular expressions. Neither takes longer than its length times the name's.

use regex_lite::Regex;

use crate::profile::TextSearch;

#[derive(Clone, Copy, PartialEq)]
pub enum Piece {
    Exactly(char),
    One,
    Any,
}

pub enum Name {
    Glob(Vec<Piece>),
    Regex(Regex),
    /// What the search box finds for a plain text.
    Text(TextSearch),
}

/// A glob in quotes that stands for `name` alone.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", String::from_iter(name.chars().flat_map(escaped)))
}

/// As `quoted`, but `*` and `?` stay wild unless a backslash stands before them.
pub fn quoted_glob(glob: &str) -> String {
    let Name::Glob(pieces) = Name::glob(glob) else { return quoted(glob) };
    let spelled = pieces.into_iter().map(|piece| match piece {
        Piece::Any => "*".to_owned(),
        Piece::One => "?".to_owned(),
        Piece::Exactly(c) => escaped(c).collect(),
    });
    format!("\"{}\"", String::from_iter(spelled))
}

fn escaped(c: char) -> impl Iterator<Item = char> {
    matches!(c, '"' | '\\' | '*' | '?').then_some('\\').into_iter().chain([c])
}

impl Name {
    pub fn glob(text: &str) -> Self {
        let (mut characters, mut pieces) = (text.chars(), Vec::new());
        while let Some(c) = characters.next() {
            pieces.push(match c {
                '*' => Piece::Any,
                '?' => Piece::One,
                '\\' => Piece::Exactly(characters.next().unwrap_or(c)),
                c => Piece::Exactly(c),
            });
        }
        Self::Glob(pieces)
    }

    /// The text is as it stands in quotes. No character in it is wild.
    pub fn text(text: &str) -> Self {
        let mut characters = text.chars();
        let plain = std::iter::from_fn(|| match characters.next()? {
            '\\' => characters.next(),
            c => Some(c),
        });
        Self::Text(TextSearch::new(&String::from_iter(plain)))
    }

    /// A glob covers the whole name, and the others any part of it.
    pub fn matches(&self, name: &str) -> bool {
        let pieces = match self {
            Self::Regex(regex) => return regex.is_match(name),
            Self::Text(search) => return search.is_in(name),
            Self::Glob(pieces) => pieces,
        };
        // After a mismatch, only the last star needs to take more characters.
        let (mut piece, mut rest, mut star) = (0, name.chars(), None);
        loop {
            match (pieces.get(piece), rest.clone().next()) {
                (Some(Piece::Any), _) if piece + 1 == pieces.len() => return true,
                (Some(Piece::Any), _) => star = Some((piece, rest.clone())),
                (None, None) => return true,
                (Some(&own), Some(c)) if own == Piece::One || own == Piece::Exactly(c) => {
                    _ = rest.next()
                }
                _ => {
                    let Some((position, after)) = &mut star else { return false };
                    if after.next().is_none() {
                        return false;
                    }
                    (piece, rest) = (*position, after.clone());
                }
            }
            piece += 1;
        }
    }

    /// The glob `solve` also stands for `solve [libfoo.so]` and `solve(Grid&)`.
    pub fn matches_function(&self, name: &str) -> bool {
        if let Self::Regex(regex) = self {
            return regex.is_match(name);
        }
        let without_module = name
            .strip_suffix(']')
            .and_then(|rest| rest.rsplit_once(" ["))
            .map_or(name, |pair| pair.0);
        let without_arguments =
            without_module.split_once('(').map(|pair| pair.0).filter(|rest| !rest.is_empty());
        self.matches(name)
            || (without_module.len() < name.len() && self.matches(without_module))
            || without_arguments.is_some_and(|name| self.matches(name))
    }
}
