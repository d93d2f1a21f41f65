//! The columns that an `experiment.xml` declares.
//!
//! One metric can be spread over many columns: an inclusive and an exclusive sum, stored at every
//! node; such a pair for each thread; or a raw column for each thread, stored on statements only.

use crate::error::Defect;
use crate::formats::support::elements::{Element, number, unescape};
use crate::profile::statistics::Statistic;
use crate::profile::{MetricDescriptor, NumberedColumn, Side, Taxonomy};

/// What follows a metric's name in a column that holds a statistic over threads. An accumulator
/// for one has `:accum2` or `:num-src` after that.
const STATISTICS: [(&str, Statistic); 6] = [
    ("Mean", Statistic::Mean),
    ("StdDev", Statistic::Stddev),
    ("CfVar", Statistic::Cv),
    ("%CfVar", Statistic::Rstddev),
    ("Min", Statistic::MinNonzero),
    ("Max", Statistic::Max),
];

pub struct Declaration {
    pub id: u32,
    /// The metric's name, without `:Sum`, `(I)`, `(E)` and `.[rank,thread]`.
    pub name: String,
    /// `[rank,thread]` and what follows it, for a column of one thread.
    pub source: Option<String>,
    /// A raw column has no side.
    pub side: Option<Side>,
    /// Whether this is the second of two raw columns that hold the same values.
    pub is_twin: bool,
    pub has_formula: bool,
    /// For each side, whether the file asks for it to be shown.
    pub shown: [bool; 2],
    /// The unit, which only files that Callscope wrote state apart from the name.
    pub unit: Option<String>,
    /// The attribute `o`, by which a formula's `#n` refers to the column.
    order: Option<u32>,
    description: String,
    format: String,
    /// The formula that computes the column from others.
    view: Option<String>,
    /// The formula that joins the accumulators of two nodes.
    pub combine: Option<String>,
    /// The formula that turns a stored accumulator into the statistic.
    pub finalize: Option<String>,
}

#[derive(Default)]
pub struct MetricTable(pub Vec<Declaration>);

impl MetricTable {
    pub fn declare(&mut self, element: &Element<'_>) -> Result<(), Defect> {
        let [id, name, storage, side, partner, show, order, description, format] =
            element.attributes(["i", "n", "v", "t", "partner", "show", "o", "md", "fmt"])?;
        // A description reads like `Sum over rank/thread of inclusive 'GPU time'`.
        let description = unescape(description);
        let quoted = description.split_once(" '").and_then(|(_, rest)| rest.strip_suffix('\''));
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
            shown: ["3", "2"].map(|only_other| !["0", "4", only_other].contains(&show)),
            order: order.parse().ok(),
            description: quoted.unwrap_or(&description).to_owned(),
            format: unescape(format).into_owned(),
            view: None,
            unit: None,
            combine: None,
        });
        Ok(())
    }

    pub fn add_formula(&mut self, element: &Element<'_>) -> Result<(), Defect> {
        if let Some(metric) = self.0.last_mut() {
            let [kind, text] = element.attributes(["t", "frm"])?;
            metric.has_formula |= kind == "view";
            let formula = match kind {
                "view" => &mut metric.view,
                "combine" => &mut metric.combine,
                _ => &mut metric.finalize,
            };
            *formula = Some(unescape(text).into_owned());
        }
        Ok(())
    }

    pub fn taxonomy(&self) -> Taxonomy {
        let mut taxonomy = Taxonomy::default();
        let mut descriptors =
            indexmap::IndexMap::<_, MetricDescriptor, rustc_hash::FxBuildHasher>::default();
        let has_threads = self.0.iter().any(|column| column.source != self.0[0].source);
        for column in &self.0 {
            let (metric, suffix) = column.statistic().unwrap_or((&column.name, ""));
            let statistic = STATISTICS.iter().find(|known| known.0 == suffix).map(|known| known.1);
            // A formula can't name one thread's column or an accumulator, so those get no number.
            if !(has_threads && column.source.is_some())
                && (suffix.is_empty() || statistic.is_some())
            {
                let side = column.side.or(column.is_twin.then_some(Side::Inclusive));
                taxonomy.columns.insert(
                    column.id,
                    NumberedColumn { metric: metric.to_owned(), side, statistic },
                );
            }
            if !suffix.is_empty() {
                continue;
            }
            taxonomy.ordered.extend(column.order.map(|order| (order, column.name.clone())));
            let descriptor = descriptors.entry(metric).or_insert_with(|| MetricDescriptor {
                name: column.name.clone(),
                description: column.description.clone(),
                format: column.format.clone(),
                ..MetricDescriptor::default()
            });
            for side in
                Side::BOTH.into_iter().filter(|&side| column.side.is_none_or(|own| own == side))
            {
                let formula = column.view.as_ref().or(column.finalize.as_ref());
                descriptor.formulas[side as usize] =
                    formula.filter(|_| column.has_formula).cloned();
                descriptor.shown[side as usize] |= column.shown[side as usize];
            }
        }
        Taxonomy { descriptors: descriptors.into_values().collect(), ..taxonomy }
    }
}

impl Declaration {
    /// Splits a statistic's column name: `CYCLES:Mean:num-src` gives `CYCLES` and `Mean:num-src`.
    pub fn statistic(&self) -> Option<(&str, &str)> {
        let name = self
            .name
            .strip_suffix(":accum2")
            .or(self.name.strip_suffix(":num-src"))
            .unwrap_or(&self.name);
        let (metric, _) = name
            .rsplit_once(':')
            .filter(|(_, last)| STATISTICS.iter().any(|known| known.0 == *last))?;
        Some((metric, &self.name[metric.len() + 1..]))
    }
}
