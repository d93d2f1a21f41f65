//! The words above a column.

use serde::Serialize;

use crate::explorer::Explorer;
use crate::profile::is_gpu_metric;
use crate::query::ColumnKey;
use crate::query::Measure;
use crate::views::Shape;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Heading {
    /// Empty where there is one run.
    run: String,
    metric: String,
    /// Empty for the sum.
    measure: &'static str,
    has_percent: bool,
    /// Of a group that is drawn as a stack.
    parts: Vec<String>,
}

impl Heading {
    /// For a narrow column. GPU metrics of one family differ only after its name.
    pub fn brief(&self) -> &str {
        match self.metric.split_once(':') {
            _ if !self.run.is_empty() => &self.run,
            Some((_, own)) if is_gpu_metric(&self.metric) => own,
            _ => &self.metric,
        }
    }
}

impl Explorer {
    pub fn headings(&self, keys: &mut dyn Iterator<Item = &ColumnKey>) -> Vec<Heading> {
        let labels = self.run_labels();
        let headings = keys.filter_map(|key| {
            let evaluator = self.evaluator(Shape::TopDown, key)?;
            let quantity = evaluator.quantity;
            Some(Heading {
                run: if quantity.name == quantity.bare_name() {
                    String::new()
                } else {
                    labels[quantity.run].clone()
                },
                metric: quantity.title(),
                measure: key.measure.title(),
                has_percent: quantity.has_share()
                    && matches!(key.measure, Measure::Sum | Measure::Difference),
                parts: evaluator.parts().map(|part| part.bare_name().to_owned()).collect(),
            })
        });
        headings.collect()
    }

    pub fn run_labels(&self) -> Vec<String> {
        telling_parts(&Vec::from_iter(self.merged.runs.iter().map(|run| &*run.name)))
    }
}

/// Each name without the words that all of them start or end with.
fn telling_parts(names: &[&str]) -> Vec<String> {
    const SEPARATORS: [char; 4] = ['-', '_', '.', ' '];
    let mut words: Vec<Vec<_>> =
        names.iter().map(|name| name.split_inclusive(SEPARATORS).collect()).collect();
    let can_go = |words: &[Vec<&str>], word: fn(&[&str]) -> usize| {
        words.iter().all(|name| name.len() > 1 && name[word(name)] == words[0][word(&words[0])])
    };
    while can_go(&words, |_| 0) {
        words.iter_mut().for_each(|name| _ = name.remove(0));
    }
    while can_go(&words, |name| name.len() - 1) {
        words.iter_mut().for_each(|name| _ = name.pop());
    }
    words.iter().map(|name| name.concat().trim_end_matches(SEPARATORS).to_owned()).collect()
}
