//! The minimum, mean and maximum over the ranks, which a Spot profile has in place of the ranks.
//!
//! Caliper takes them over the ranks that entered a region. Here the others count as zero.

use crate::profile::{Column, NodeId, Side, StoredFormula, StoredStatistics};

pub struct OverRanks {
    pub sum: Column,
    pub min: Option<Column>,
    pub mean: Option<Column>,
    pub max: Option<Column>,
}

impl OverRanks {
    /// The number of ranks that entered the costliest region.
    pub fn rank_count(&self) -> Option<f64> {
        let means = self.mean.as_ref()?.entries().filter(|own| !own.1.is_nan());
        // Small means are rounded too coarsely.
        let (node, mean) = means.max_by(|a, b| self.sum.get(a.0).total_cmp(&self.sum.get(b.0)))?;
        Some((self.sum.get(node) / mean).round()).filter(|&count| count >= 1.0)
    }

    pub fn store(self, metric: &str, side: Side, rank_count: f64, stored: &mut StoredStatistics) {
        let least_of_all = self.min.as_ref().zip(self.mean.as_ref()).map(|(min, mean)| {
            let all_entered =
                |&(node, _): &(NodeId, f64)| self.sum.get(node) / mean.get(node) > rank_count - 0.5;
            let (nodes, values) =
                min.entries().filter(|own| own.1.is_nan() || all_entered(own)).unzip();
            Column::Sparse { nodes, values }
        });
        let mut add = |statistic: &str, side, text: String| {
            let (metric, statistic) = (metric.to_owned(), statistic.to_owned());
            stored.formulas.push(StoredFormula { metric, side, statistic, text });
        };
        Side::BOTH.into_iter().for_each(|side| add("Mean:num-src", side, rank_count.to_string()));
        let columns = [
            ("Mean", Some(self.sum)),
            ("Min", self.min),
            ("Max", self.max),
            ("Min of all", least_of_all),
        ];
        for (statistic, column) in columns.into_iter().filter_map(|(name, own)| Some((name, own?)))
        {
            let number = stored.columns.len() as u32;
            let divisor = if statistic == "Mean" { rank_count } else { 1.0 };
            add(statistic, side, format!("${number} / {divisor}"));
            stored.columns.insert(number, column);
            stored.combiners.insert(number, format!("${number} + ${number}"));
        }
    }
}
