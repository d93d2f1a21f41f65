//! What a figure must say of its data, since it is seen without the page around it.

use crate::profile::shortened;
use crate::query::{
    LeadingMetric, Row, chosen_share, population, step_summaries, time_range_notice,
};
use crate::views::{RowId, Rows, readable};

const LONGEST_NAME: usize = 80;

/// Sentences on the ranks, the runs and the transforms.
pub fn circumstances(leading: LeadingMetric<'_>) -> Vec<String> {
    let merged = leading.query.merged();
    let ranks = match (chosen_share(merged), &merged.runs[..]) {
        (Some(share), _) => Some(format!("Only {share}.")),
        (None, [_]) => Some(population(merged).join(", "))
            .filter(|all| !all.is_empty())
            .map(|all| format!("All {all}.")),
        (None, _) => None,
    };
    let runs = (merged.runs.len() > 1).then(|| {
        format!(
            "Of {} runs, the baseline is {}.",
            merged.runs.len(),
            merged.runs[merged.baseline].name
        )
    });
    let steps = step_summaries(leading).into_iter().map(|step| match step.change {
        Some(change) => format!("{}: {change}.", step.title),
        None => format!("{}.", step.title),
    });
    ranks.into_iter().chain(runs).chain(steps).collect()
}

/// The [`circumstances`] of a figure of the leading metric, after its total, the row that it is
/// zoomed to, and its range of time.
pub fn cost_circumstances(leading: LeadingMetric<'_>, rows: &Rows, zoom: RowId) -> Vec<String> {
    let total = leading.cost_definition().zip(leading.cost()).map(|(definition, cost)| {
        let total = readable(cost.total(), definition.unit.as_deref());
        format!("The total of {} is {total}.", definition.name)
    });
    let part =
        leading.cost_cells(rows, zoom, None).filter(|_| zoom != RowId::ROOT).map(|[cost, _]| {
            let name = shortened(&Row::new(rows, zoom).name(), LONGEST_NAME);
            format!("Zoomed to {name}, which has {} inclusive.", cost.text)
        });
    let range = time_range_notice(leading.query.merged());
    [total, part, range].into_iter().flatten().chain(circumstances(leading)).collect()
}

/// In lines of up to `most` letters. A longer word has a line to itself.
pub fn wrapped(text: &str, most: usize) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split_inclusive(char::is_whitespace) {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.trim_end().chars().count() <= most => {
                *line += word
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
