//! What a column holds. Caliper names a column after the operations that made it, the last one
//! first: `max#inclusive#sum#time.duration`. A query may replace that by an alias: `Max time/rank`.

use crate::profile::{Aggregation, Side};

/// What a file says about a column of numbers.
#[derive(Clone, Default)]
pub struct Attribute {
    pub name: String,
    pub alias: Option<String>,
    /// The metadata `attribute.unit`, or else `time.unit`.
    pub unit: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Sum,
    Min,
    Max,
    Mean,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// The side is `None` for an alias that Caliper's recipes use for either side.
    Cost(Option<Side>),
    /// A statistic of a cost, over ranks that are not in the file.
    OverRanks(Operation),
    /// A value that is not added up.
    Value(Aggregation),
    /// A point in time, or a mean or variance that can't be combined over rows.
    Unusable,
    /// A number that only tells records apart.
    Key,
}

fn has_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}

impl Attribute {
    /// The operations, the last one first, and the attribute that they started from.
    pub fn steps(&self) -> (Vec<&str>, &str) {
        let mut steps = Vec::from_iter(self.name.split('#'));
        let base = steps.pop().unwrap_or_default();
        (steps, base)
    }

    /// The name and the alias, in lower case.
    pub fn words(&self) -> String {
        format!("{} | {}", self.name, self.alias.as_deref().unwrap_or_default()).to_lowercase()
    }

    /// The last operation, and what it was applied to. Columns that agree on the latter are
    /// statistics of one cost.
    pub fn last_operation(&self) -> Option<(Operation, String)> {
        let spellings = [
            (Operation::Sum, "sum#", "Total ", " (total)"),
            (Operation::Min, "min#", "Min ", " (min)"),
            (Operation::Max, "max#", "Max ", " (max)"),
            (Operation::Mean, "avg#", "Avg ", " (avg)"),
        ];
        spellings.into_iter().find_map(|(operation, step, start, end)| {
            let name = &self.name;
            let rest =
                name.strip_prefix(step).or(name.strip_prefix(start)).or(name.strip_suffix(end));
            Some((operation, rest?.replace("/rank", "")))
        })
    }

    /// The side that the values are on, if they are costs or statistics of costs.
    pub fn side(&self) -> Option<Side> {
        let (steps, words) = (self.steps().0, self.words());
        if steps.contains(&"iscale") || has_any(&words, &["inclusive", "(inc)", "(i)"]) {
            return Some(Side::Inclusive);
        }
        let is_either = steps.is_empty() && has_any(&words, &["total time |", "time/rank |"]);
        (!is_either).then_some(Side::Exclusive)
    }

    /// `has_ranks` says whether each record is of one rank.
    pub fn meaning(&self, has_ranks: bool) -> Meaning {
        const KEYS: [&str; 6] =
            ["mpi.rank", "mpi.world.size", "aggregate.slot", "Node order", "Thread", "block"];
        const CLOCKS: [&str; 4] = ["time.offset", "timestamp", "starttime", "endtime"];
        const PLAIN_STEPS: [&str; 5] =
            ["any", "ratio", "iratio", "percent_total", "ipercent_total"];
        const PLAIN_WORDS: [&str; 7] =
            ["%", "/s ", "/s)", "/iter", "/visit", "#threads", "topdown"];
        let ((steps, base), words) = (self.steps(), self.words());
        let has_step = |wanted: &[&str]| steps.iter().any(|step| wanted.contains(step));
        let is_rate =
            self.unit.as_deref().is_some_and(|unit| unit == "percent" || unit.contains('/'));
        let is_key = KEYS.contains(&base)
            || [".id", ".pc", "_iteration"].iter().any(|end| base.ends_with(end))
            || steps.last().is_some_and(|&step| step == "iteration" || step.starts_with("event."));
        let inner = steps.get(1..).unwrap_or_default();
        let is_of_cost =
            inner.iter().all(|step| ["sum", "inclusive", "scale", "iscale"].contains(step));
        // `min#time.duration` is the shortest visit, and `min#sum#time.duration` the least of the ranks.
        let is_alias_of_ranks = words.contains("/rank")
            || (steps.is_empty() && !self.name.contains(" (m") && !self.name.ends_with("(avg)"));
        let is_over_ranks = !has_ranks && is_of_cost && (!inner.is_empty() || is_alias_of_ranks);
        let is_plain = has_step(&PLAIN_STEPS) || is_rate || has_any(&words, &PLAIN_WORDS);
        let is_peak = has_step(&["max", "imax"]) || has_any(&words, &["hwm", "highwatermark"]);
        match self.last_operation().map(|last| last.0).filter(|&last| last != Operation::Sum) {
            _ if is_key => Meaning::Key,
            _ if has_any(base, &CLOCKS) || words.starts_with("variance") => Meaning::Unusable,
            Some(operation) if is_over_ranks && !is_plain && !words.contains("hwm") => {
                Meaning::OverRanks(operation)
            }
            Some(Operation::Min) => Meaning::Value(Aggregation::Least),
            Some(Operation::Max) => Meaning::Value(Aggregation::Greatest),
            _ if is_plain => Meaning::Value(Aggregation::Agreed),
            Some(_) => Meaning::Unusable,
            None if has_step(&["avg"]) => Meaning::Unusable,
            None if is_peak || has_step(&["min", "imin"]) => Meaning::Value(Aggregation::Agreed),
            None => Meaning::Cost(self.side()),
        }
    }
}
