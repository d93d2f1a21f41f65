//! The names and functions that can follow what has been typed.

use serde::Serialize;

use super::{MetricRegistry, Origin};
use crate::language::formula::{FUNCTIONS, is_word_character, spelled};
use crate::profile::Sorting;

const MOST_COMPLETIONS: usize = 40;

#[derive(Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Completions {
    /// The formula's text before the unfinished name. `after` is the text after that name.
    before: String,
    after: String,
    /// Each text that can stand between `before` and `after`, with a short description.
    choices: Vec<(String, String)>,
}

impl MetricRegistry {
    /// `before` and `after` are the formula on either side of the caret. `own` is the formula's
    /// name.
    pub fn completions(&self, before: &str, after: &str, own: &str) -> Completions {
        let brace = before.rfind('{').filter(|&brace| !before[brace..].contains('}'));
        let (start, after) = match brace {
            Some(brace) => (
                brace,
                after
                    .split_once('}')
                    .filter(|(inside, _)| !inside.contains('{'))
                    .map_or(after, |pair| pair.1),
            ),
            None => (
                before.trim_end_matches(is_word_character).len(),
                after.trim_start_matches(is_word_character),
            ),
        };
        let typed = before[start..].trim_start_matches('{').to_lowercase();
        let follows_value = before[..start]
            .trim_end()
            .ends_with(|c| is_word_character(c) || matches!(c, ')' | '}' | '$' | '@'));
        if brace.is_none() && (follows_value || typed.starts_with(|c: char| c.is_ascii_digit())) {
            return Completions::default();
        }
        let mut choices = Vec::new();
        let mut offer = |name: &str, text: String, help: &str, is_empty: bool| {
            if let Some(position) = name.to_lowercase().find(&typed) {
                choices.push((
                    (text != before[start..], is_empty, position > 0),
                    (text, help.to_owned()),
                ));
            }
        };
        let usable = || {
            self.all
                .iter()
                .filter(|metric| metric.bare_name() != own || metric.origin != Origin::User)
        };
        for metric in usable().filter(|metric| {
            self.namesakes(metric.bare_name()).next().is_some_and(|first| first.run == metric.run)
        }) {
            let name = metric.bare_name();
            let description = self
                .descriptors
                .get(name)
                .map(|descriptor| &*descriptor.description)
                .filter(|&text| text != name && !text.is_empty());
            let help = if metric.has_values {
                description.or(metric.formula.as_deref())
            } else {
                Some("No values")
            };
            offer(name, spelled(name), help.unwrap_or_default(), !metric.has_values);
        }
        for metric in usable().filter(|metric| metric.name != metric.bare_name()) {
            offer(&metric.name, spelled(&metric.name), "In this run only", !metric.has_values);
        }
        for entry in FUNCTIONS.iter().filter(|_| brace.is_none()) {
            offer(entry.name, format!("{}(", entry.name), entry.help, false);
        }
        choices.order_by_key(|choice| choice.0);
        let mut choices: Vec<_> =
            choices.into_iter().map(|choice| choice.1).take(MOST_COMPLETIONS).collect();
        // A name that is complete needs no list in the way.
        if choices.iter().any(|choice| choice.0 == before[start..]) && choices.len() == 1 {
            choices.clear();
        }
        Completions { before: before[..start].to_owned(), after: after.to_owned(), choices }
    }

    /// The longest metric name with blanks or dashes that `rest` starts with. The user probably
    /// meant that metric, and left out its braces.
    pub fn unbraced_name(&self, rest: &str) -> Option<&str> {
        let names = self.all.iter().flat_map(|metric| [metric.bare_name(), &metric.name]);
        names
            .filter(|&name| rest.starts_with(name) && spelled(name) != name)
            .max_by_key(|name| name.len())
    }
}
