//! What the two small languages, formulas and patterns, share: a cursor, and faults with a column.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

/// A range of bytes in a text. Where something was written is no part of what it means, so all
/// spans compare equal.
#[derive(Clone, Debug, Default)]
pub struct Span(pub Range<usize>);

impl PartialEq for Span {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Fault {
    pub message: String,
    /// The fault's position in characters, from 1. It is 0 for a fault of the whole text.
    pub column: usize,
    pub length: usize,
    /// What was probably meant to stand at that position.
    pub suggestion: Option<String>,
}

impl Fault {
    pub fn whole(message: impl Into<String>) -> Self {
        Self { message: message.into(), column: 0, length: 0, suggestion: None }
    }

    pub fn at(text: &str, span: &Span, message: impl Into<String>) -> Self {
        let count = |range| text.get(range).map_or(0, |part: &str| part.chars().count());
        Self {
            column: 1 + count(0..span.0.start),
            length: count(span.0.clone()),
            ..Self::whole(message)
        }
    }

    /// The fault as a terminal shows it: with the part of `text` around it, and a mark below that.
    pub fn shown_in(&self, text: &str) -> String {
        const CONTEXT: usize = 38;
        let Some(before) = self.column.checked_sub(1) else { return self.to_string() };
        let skipped = before.saturating_sub(CONTEXT);
        let snippet: String = text
            .chars()
            .skip(skipped)
            .take(2 * CONTEXT)
            .map(|c| if c.is_control() { ' ' } else { c })
            .collect();
        format!(
            "{self}\n  {snippet}\n  {}{}",
            " ".repeat(before - skipped),
            "^".repeat(self.length.clamp(1, CONTEXT))
        )
    }

    pub fn suggesting(self, suggestion: Option<String>) -> Self {
        Self { suggestion, ..self }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.column > 0 {
            write!(f, "column {}: ", self.column)?;
        }
        f.write_str(&self.message)?;
        self.suggestion.iter().try_for_each(|text| write!(f, " Did you mean {text}?"))
    }
}

/// Everything recurses over what was parsed, so nesting must stay far below the stack's size.
const DEEPEST_NESTING: usize = 100;
const LONGEST_TEXT: usize = 100_000;

pub struct Cursor<'a> {
    pub text: &'a str,
    pub position: usize,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Result<Self, Fault> {
        if text.len() > LONGEST_TEXT {
            return Err(Fault::whole(format!(
                "This is longer than the limit of {LONGEST_TEXT} bytes."
            )));
        }
        Ok(Self { text, position: 0, depth: 0 })
    }

    /// Skips blanks, and returns the text that is left.
    pub fn rest(&mut self) -> &'a str {
        let rest = self.text[self.position..].trim_start();
        self.position = self.text.len() - rest.len();
        rest
    }

    pub fn start(&mut self) -> usize {
        self.text.len() - self.rest().len()
    }

    pub fn takes(&mut self, token: &str) -> bool {
        let is_next = self.rest().starts_with(token);
        self.position += if is_next { token.len() } else { 0 };
        is_next
    }

    pub fn take_while(&mut self, belongs: &dyn Fn(char) -> bool) -> &'a str {
        let rest = &self.text[self.position..];
        let taken = &rest[..rest.find(|c| !belongs(c)).unwrap_or(rest.len())];
        self.position += taken.len();
        taken
    }

    /// The text up to `closer`, whose opener was just taken. A character after a backslash never
    /// closes.
    pub fn enclosed(&mut self, closer: char) -> Result<&'a str, Fault> {
        let (start, mut is_escaped) = (self.position, false);
        let length = self.text[start..].find(|c| {
            let closes = c == closer && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            closes
        });
        let unclosed = || {
            Fault::at(
                self.text,
                &Span(start - 1..self.text.len()),
                format!("The closing {closer} is missing."),
            )
        };
        self.position += length.ok_or_else(unclosed)? + 1;
        Ok(&self.text[start..self.position - 1])
    }

    pub fn since(&self, start: usize) -> Span {
        Span(start..self.position)
    }

    pub fn fault_since(&self, start: usize, message: impl Into<String>) -> Fault {
        Fault::at(self.text, &self.since(start), message)
    }

    /// A fault at the next character. `wanted` completes "… should come here".
    pub fn expected(&mut self, wanted: &str) -> Fault {
        let (start, next) = (self.start(), self.rest().chars().next());
        let message = match next {
            Some(next) => format!("{wanted} should come here, not {next}"),
            None => format!("{wanted} is missing at the end."),
        };
        Fault::at(self.text, &Span(start..start + next.map_or(0, char::len_utf8)), message)
    }

    pub fn descend(&mut self) -> Result<(), Fault> {
        self.depth += 1;
        if self.depth > DEEPEST_NESTING {
            let start = self.start();
            return Err(self.fault_since(
                start,
                format!("This is nested more than {DEEPEST_NESTING} levels deep."),
            ));
        }
        Ok(())
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }
}

/// The name that `wanted` is most likely a slip for, if any is near enough.
pub fn nearest<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let short = |name: &str| name.chars().take(80).collect::<String>().to_lowercase();
    let wanted = short(wanted);
    let distance = |name: &str| {
        let name = short(name);
        let without_unit = name.split(" (").next().unwrap_or(&name);
        let edits =
            strsim::osa_distance(&wanted, &name).min(strsim::osa_distance(&wanted, without_unit));
        let is_near = edits <= 1 + wanted.len() / 3 || (wanted.len() > 2 && name.contains(&wanted));
        is_near.then_some(edits)
    };
    names
        .filter_map(|name| Some((distance(name)?, name)))
        .min_by_key(|pair| pair.0)
        .map(|pair| pair.1)
}
