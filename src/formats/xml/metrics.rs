//! The columns that an `experiment.xml` declares.
//!
//! One metric can be spread over many columns: an inclusive and an exclusive sum, stored at every
//! node; such a pair for each thread; or a raw column for each thread, stored on statements only.

use super::elements::{Element, number, unescape};
use crate::error::Defect;
use crate::profile::Side;

/// What follows a metric's name in a column that holds a statistic over threads. An accumulator
/// for one has `:accum2` or `:num-src` after that.
const STATISTICS: [&str; 6] = ["Mean", "StdDev", "CfVar", "%CfVar", "Min", "Max"];

pub struct Declaration {
    pub id: u32,
    /// Without `:Sum`, `(I)`, `(E)` and `.[rank,thread]`.
    pub name: String,
    /// `[rank,thread]` and what follows it, for a column of one thread.
    pub source: Option<String>,
    /// `None` for a raw column.
    pub side: Option<Side>,
    /// The second of two raw columns that hold the same values.
    pub is_twin: bool,
    pub has_formula: bool,
    pub shown: bool,
    /// What turns a stored accumulator into the statistic.
    pub finalize: Option<String>,
}

#[derive(Default)]
pub struct MetricTable(pub Vec<Declaration>);

impl MetricTable {
    pub fn declare(&mut self, element: &Element<'_>) -> Result<(), Defect> {
        let [id, name, storage, side, partner, show] =
            element.attributes(["i", "n", "v", "t", "partner", "show"])?;
        let name = unescape(name);
        let name = name.strip_suffix(" (I)").or(name.strip_suffix(" (E)")).unwrap_or(&name);
        let (name, source) = match name.rfind(".[") {
            Some(dot) if name[dot..].contains(']') => (&name[..dot], Some(&name[dot + 1..])),
            _ => (name.strip_suffix(":Sum").unwrap_or(name), None),
        };
        let is_raw = matches!(storage, "raw" | "");
        self.0.push(Declaration {
            id: number(id, "a metric's id")?,
            name: name.to_owned(),
            source: source.map(str::to_owned),
            side: match side {
                "inclusive" if !is_raw => Some(Side::Inclusive),
                "exclusive" if !is_raw => Some(Side::Exclusive),
                _ => None,
            },
            is_twin: is_raw && side == "inclusive" && !partner.is_empty(),
            has_formula: storage == "derived",
            finalize: None,
            shown: !matches!(show, "0" | "4"),
        });
        Ok(())
    }

    pub fn add_formula(&mut self, element: &Element<'_>) -> Result<(), Defect> {
        if let Some(metric) = self.0.last_mut() {
            let [kind, text] = element.attributes(["t", "frm"])?;
            metric.has_formula |= kind == "view";
            if matches!(kind, "finalize" | "") {
                metric.finalize = Some(unescape(text).into_owned());
            }
        }
        Ok(())
    }
}

impl Declaration {
    /// For the column `CYCLES:Mean:num-src`, the metric `CYCLES` and `Mean:num-src`.
    pub fn statistic(&self) -> Option<(&str, &str)> {
        let name = self
            .name
            .strip_suffix(":accum2")
            .or(self.name.strip_suffix(":num-src"))
            .unwrap_or(&self.name);
        let (metric, _) = name.rsplit_once(':').filter(|(_, last)| STATISTICS.contains(last))?;
        Some((metric, &self.name[metric.len() + 1..]))
    }
}
