//! What a figure must say of its data, since it is seen without the page around it.

use crate::profile::shortened;
use crate::query::{
    Cell, Comparison, LeadingMetric, Row, chosen_share, population, step_summaries,
    time_range_notice,
};
use crate::views::{RowId, Rows, readable};

const LONGEST_NAME: usize = 80;

/// Sentences on the ranks, the runs and the transforms.
pub fn circumstances(leading: LeadingMetric<'_>) -> Vec<String> {
    let merged = leading.query.merged();
    let ranks = match (chosen_share(merged), merged.setup.sources.trim()) {
        (Some(share), "") => Some(format!("Only {share}.")),
        (Some(share), choice) => Some(format!("Only {share}, chosen by \"{choice}\".")),
        (None, _) => Some(population(merged).join(", "))
            .filter(|all| !all.is_empty() && merged.runs.len() == 1)
            .map(|all| format!("The run has {all}.")),
    };
    let runs = (merged.runs.len() > 1).then(|| {
        format!(
            "Of {} runs, the baseline is {}.",
            merged.runs.len(),
            merged.runs[merged.baseline].name
        )
    });
    let steps = step_summaries(leading).into_iter().map(|step| match step.changes() {
        Some(change) => format!("{}: {change}.", step.title),
        None => format!("{}.", step.title),
    });
    let means = merged.repeats.as_ref().map(|_| "Values are means over repeats.".to_owned());
    let predicted = leading.prediction_notice();
    predicted.into_iter().chain(ranks).chain(means).chain(runs).chain(steps).collect()
}

/// The profile and the metric. Where there are several runs, the [`cost_circumstances`] name its own.
pub fn title(leading: LeadingMetric<'_>) -> String {
    let metric = leading.definition.map_or("", |metric| metric.bare_name());
    format!("{}: {metric}", leading.query.profile().title)
}

/// The [`circumstances`] of a figure of the leading metric, after its total, the row that it is
/// zoomed to, and its range of time. `exclusive` is that row's cost, if the figure draws this side.
pub fn cost_circumstances(
    leading: LeadingMetric<'_>,
    rows: &Rows,
    zoom: RowId,
    exclusive: Option<&Cell>,
) -> Vec<String> {
    let merged = leading.query.merged();
    let metrics = match leading.comparison() {
        Some(Comparison { before, after, .. }) => vec![before, after],
        None => Vec::from_iter(leading.cost()),
    };
    let totals = metrics.into_iter().map(|metric| {
        format!(
            "The total of {} is {}.",
            metric.name,
            readable(metric.total(), metric.unit.as_deref())
        )
    });
    let part =
        leading.cost_cells(rows, zoom, None).filter(|_| zoom != RowId::ROOT).map(|[cost, _]| {
            let name = shortened(&Row::new(rows, zoom).name(), LONGEST_NAME);
            let (cost, side) = exclusive.map_or((&cost, "inclusive"), |own| (own, "exclusive"));
            format!("Zoomed to {name}, which has {} {side}.", cost.text)
        });
    let lines =
        merged.setup.excerpt.as_ref().filter(|range| !range.first.is_empty()).map(|range| {
            let filter = if range.filter.is_empty() {
                String::new()
            } else {
                format!(" that fit \"{}\"", range.filter)
            };
            format!("These are the lines{filter} from {} to {}.", range.first, range.last)
        });
    let range = [part, time_range_notice(merged), lines].into_iter().flatten();
    totals.chain(range).chain(circumstances(leading)).collect()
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
