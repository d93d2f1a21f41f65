//! From text to a [`Pattern`]: `main >> loop [inclusive > 5%] (>> "<gpu copyin>") > /^MPI_/ @call`.

use super::slips::{mistyped, mistyped_kind};
use super::{Comparison, Condition, KINDS, Link, Name, Pattern, Step, Subject};
use crate::language::formula::{is_word_character, parse_sum};
use crate::language::syntax::{Cursor, Fault};

/// Steps are limited because each costs a pass over the tree, and two bytes for each node.
const MOST_STEPS: usize = 24;
const MOST_CONDITIONS: usize = 16;

const COMPARISONS: [(&str, Comparison); 7] = [
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("!=", Comparison::Unequal),
    ("==", Comparison::Equal),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
    ("=", Comparison::Equal),
];

const REVERSED: [(&str, &str); 2] = [("=>", ">="), ("=<", "<=")];

struct Parser<'a> {
    cursor: Cursor<'a>,
    /// The steps as they are written, each linked to the step before it or around it.
    steps: Vec<Step>,
}

pub fn parse(text: &str) -> Result<Pattern, Fault> {
    let mut parser = Parser { cursor: Cursor::new(text)?, steps: Vec::new() };
    let last = parser.line(None)?;
    if !parser.cursor.rest().is_empty() {
        return Err(parser.cursor.expected("Either > or >>"));
    }
    Ok(Pattern { text: text.to_owned(), steps: rooted_at(parser.steps, last) })
}

/// Reverses the links of the main line, and puts `last` first.
fn rooted_at(mut steps: Vec<Step>, last: usize) -> Vec<Step> {
    let (mut order, mut link) = (Vec::new(), None);
    let mut next = Some(last);
    while let Some(step) = next {
        order.push(step);
        let earlier = std::mem::replace(&mut steps[step].link, link);
        (next, link) = (
            earlier.map(|link| link.from),
            earlier.map(|link| Link { from: step, is_above: true, ..link }),
        );
    }
    let branches: Vec<_> = (0..steps.len()).filter(|step| !order.contains(step)).collect();
    order.extend(branches);
    for link in steps.iter_mut().filter_map(|step| step.link.as_mut()) {
        link.from = order.iter().position(|&step| step == link.from).unwrap_or(0);
    }
    let mut steps: Vec<_> = steps.into_iter().map(Some).collect();
    order.into_iter().filter_map(|step| steps[step].take()).collect()
}

fn is_name_character(c: char) -> bool {
    !c.is_whitespace() && !"<>()[],@\"".contains(c)
}

impl Parser<'_> {
    fn link(&mut self, from: usize) -> Option<Link> {
        let at_any_depth = self.cursor.takes(">>");
        (at_any_depth || self.cursor.takes(">")).then_some(Link {
            from,
            is_above: false,
            at_any_depth,
        })
    }

    /// Parses steps that are joined by `>` or `>>`, and returns the last.
    fn line(&mut self, link: Option<Link>) -> Result<usize, Fault> {
        let mut last = self.step(link)?;
        while let Some(link) = self.link(last) {
            last = self.step(Some(link))?;
        }
        Ok(last)
    }

    fn step(&mut self, link: Option<Link>) -> Result<usize, Fault> {
        let (start, rest, index) = (self.cursor.start(), self.cursor.rest(), self.steps.len());
        if index == MOST_STEPS {
            return Err(self
                .cursor
                .fault_since(start, format!("A pattern may have {MOST_STEPS} steps.")));
        }
        let word = rest.split(|c| !is_name_character(c)).next();
        let kind = KINDS
            .iter()
            .find(|kind| Some(kind.0) == word && self.cursor.takes(kind.0))
            .map(|kind| kind.1);
        let name = self.name()?;
        if kind.is_none() && name.is_none() {
            return Err(self.cursor.expected("A name, a * or a name in quotes"));
        }
        let span = start..start + self.cursor.text[start..self.cursor.position].trim_end().len();
        let is_name_next = self.cursor.rest().starts_with(|c| c == '"' || is_name_character(c));
        if let Some(fault) = mistyped_kind(self.cursor.text, &span).filter(|_| is_name_next) {
            return Err(fault);
        }
        self.steps.push(Step { kind, name, conditions: Vec::new(), capture: None, link, span });
        loop {
            let start = self.cursor.start();
            if self.cursor.takes("[") {
                self.list("]", &mut |parser| parser.condition(index))?;
            } else if self.cursor.takes("(") {
                self.list(")", &mut |parser| {
                    let link = parser
                        .link(index)
                        .ok_or_else(|| parser.cursor.expected("A branch's > or >>"))?;
                    parser.line(Some(link)).map(drop)
                })?;
            } else if self.steps[index].capture.is_none() && self.cursor.takes("@") {
                match self.cursor.take_while(&|c| c.is_alphanumeric() || c == '_') {
                    "" => {
                        return Err(self
                            .cursor
                            .fault_since(start, "A name should follow, as in @x."));
                    }
                    name => self.steps[index].capture = Some(name.to_owned()),
                }
            } else {
                return Ok(index);
            }
        }
    }

    fn list(
        &mut self,
        closer: &str,
        item: &mut dyn FnMut(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        item(self)?;
        while self.cursor.takes(",") {
            item(self)?;
        }
        if self.cursor.takes(closer) {
            Ok(())
        } else {
            Err(self.cursor.expected(&format!("A comma or a closing {closer}")))
        }
    }

    fn name(&mut self) -> Result<Option<Name>, Fault> {
        let start = self.cursor.start();
        if self.cursor.takes("~\"") {
            Ok(Some(Name::text(self.cursor.enclosed('"')?)))
        } else if self.cursor.takes("\"") {
            Ok(Some(Name::glob(self.cursor.enclosed('"')?)))
        } else if self.cursor.takes("/") {
            let regex = regex_lite::RegexBuilder::new(self.cursor.enclosed('/')?)
                .size_limit(1 << 16)
                .build();
            let fault = |error| {
                self.cursor.fault_since(start, format!("This is no regular expression: {error}."))
            };
            Ok(Some(Name::Regex(regex.map_err(fault)?)))
        } else {
            Ok(Some(self.cursor.take_while(&is_name_character))
                .filter(|text| !text.is_empty())
                .map(Name::glob))
        }
    }

    fn condition(&mut self, step: usize) -> Result<(), Fault> {
        let start = self.cursor.start();
        if self.steps[step].conditions.len() == MOST_CONDITIONS {
            return Err(self
                .cursor
                .fault_since(start, format!("A step may have {MOST_CONDITIONS} conditions.")));
        }
        parse_sum(&mut self.cursor)?;
        let left = self.cursor.text[start..self.cursor.position].trim_end();
        let (is_path, place) =
            (matches!(left, "file" | "module" | "category"), start..start + left.len());
        if let Some(&(_, meant)) = REVERSED.iter().find(|pair| self.cursor.takes(pair.0)) {
            let fault = self.cursor.fault_since(self.cursor.position - 2, "The = comes last.");
            return Err(fault.suggesting(Some(meant.to_owned())));
        }
        let allowed = COMPARISONS
            .iter()
            .filter(|pair| !is_path || matches!(pair.1, Comparison::Equal | Comparison::Unequal));
        let comparison =
            allowed.into_iter().find(|pair| self.cursor.takes(pair.0)).map(|pair| pair.1);
        let comparison = comparison.ok_or_else(|| {
            self.cursor.expected(if is_path {
                "Either = or !="
            } else {
                "A comparison, such as >,"
            })
        })?;
        let subject = if is_path {
            let name = self.name()?.ok_or_else(|| self.cursor.expected("A name"))?;
            match left {
                "file" => Subject::File(name),
                "module" => Subject::Module(name),
                _ => Subject::Category(name),
            }
        } else {
            let first = self.cursor.start();
            let limit =
                self.cursor.take_while(&|c| is_word_character(c) || matches!(c, '-' | '+')).parse();
            let limit = limit.map_err(|_| {
                mistyped(self.cursor.text, &place, "condition", ["file", "module"])
                    .unwrap_or_else(|| self.cursor.fault_since(first, "A number should come here."))
            })?;
            match left {
                "line" => Subject::Line(limit),
                "callers" => Subject::Callers(limit),
                _ => Subject::Value { formula: place, limit, is_percent: self.cursor.takes("%") },
            }
        };
        self.steps[step].conditions.push(Condition {
            subject,
            comparison,
            span: start..self.cursor.position,
        });
        Ok(())
    }
}

/// Whether what was typed in the search box has the marks of a pattern.
pub fn looks_like_pattern(text: &str) -> bool {
    let has_kind = text.split_once(' ').is_some_and(|(word, _)| {
        KINDS.iter().any(|kind| kind.0 == word) || mistyped_kind(text, &(0..word.len())).is_some()
    });
    let has_marks =
        text.contains(['>', '*', '?', '"', '[']) || text.starts_with('/') || text.contains(" @");
    (has_kind || has_marks) && !text.starts_with('<') && !text.starts_with("loop a")
}
