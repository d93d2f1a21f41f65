//! Writes a profile in the format of another profiler or viewer.

use std::io::Write;

use super::job::{Output, SourceOutcome, no_metric};
use crate::analysis::{MetricDefinition, Origin, Reading, Term};
use crate::error::{Defect, Result};
use crate::formats::writers::{self, DerivedColumn, FoldedStyle, XmlContent};
use crate::profile::{Metric, Side};
use crate::query::{Comparison, LeadingMetric, Query};

#[derive(Clone, Copy)]
pub enum ProfileFormat {
    Xml,
    Hatchet,
    Folded,
    Pprof,
    Speedscope,
}

pub struct ProfileExport {
    pub query: Query,
    /// The name of the leading metric.
    pub metric: String,
    pub format: ProfileFormat,
    /// Whether loops and lines become frames, in the formats that have nothing but frames.
    pub lexical: bool,
    pub whole_counts: bool,
}

impl Output for ProfileExport {
    fn query(&self) -> &Query {
        &self.query
    }

    fn write(&mut self, _: &SourceOutcome<'_>, out: &mut dyn Write) -> Result<Vec<String>> {
        let (profile, leading) =
            (self.query.profile(), LeadingMetric::new(&self.query, &self.metric));
        let (mut notices, cost) = (Vec::new(), || leading.cost().ok_or_else(no_metric));
        let written = match self.format {
            ProfileFormat::Xml => {
                let (metrics, derived) = self.for_xml(&mut notices);
                writers::xml(&XmlContent { profile, metrics: &metrics, derived: &derived }, out)
            }
            ProfileFormat::Hatchet => {
                let (metrics, derived) = self.for_xml(&mut notices);
                notices.push("Hatchet will show the sums as those of rank 0.".to_owned());
                notices.extend(
                    derived
                        .iter()
                        .map(|own| format!("Hatchet won't show the formula {}.", own.name)),
                );
                writers::hatchet(&XmlContent { profile, metrics: &metrics, derived: &derived }, out)
            }
            ProfileFormat::Folded => {
                let counts = match leading.comparison() {
                    Some(Comparison { before, factor, after }) => {
                        vec![(before, factor), (after, 1.0)]
                    }
                    None => vec![(self.only(cost()?, &mut notices), 1.0)],
                };
                let style = FoldedStyle { lexical: self.lexical, whole_counts: self.whole_counts };
                writers::folded(profile, &counts, style, &mut notices, out)
            }
            ProfileFormat::Speedscope => {
                let metric = self.only(cost()?, &mut notices);
                writers::speedscope(profile, metric, self.lexical, &mut notices, out)
            }
            ProfileFormat::Pprof => {
                let cost = leading.cost_definition().ok_or_else(no_metric)?;
                let metrics = self.for_pprof(cost, &mut notices);
                writers::pprof(profile, &metrics, &cost.name, &mut notices, out)
            }
        };
        written.map_err(Defect::Io)?;
        Ok(notices)
    }
}

impl ProfileExport {
    /// For the formats that hold one metric. Says so if the profile has more.
    fn only<'a>(&self, metric: &'a Metric, notices: &mut Vec<String>) -> &'a Metric {
        let count = self.query.profile().metrics.iter().filter(|own| own.has_values()).count();
        notices.extend((count > 1).then(|| {
            format!("Of {count} metrics, only the leading one is written: {}.", metric.name)
        }));
        metric
    }

    fn for_pprof(&self, cost: &MetricDefinition, notices: &mut Vec<String>) -> Vec<&Metric> {
        let registry = self.query.registry();
        let wanted = registry.all.iter().filter(|own| {
            own.name == cost.name
                || (own.has_values && matches!(own.origin, Origin::Measured | Origin::User))
        });
        let (sums, others): (Vec<_>, Vec<_>) = wanted.partition(|own| own.is_additive);
        notices.extend(
            others
                .iter()
                .map(|own| format!("{} is left out: pprof would add its values up.", own.name)),
        );
        sums.into_iter().map(|own| registry.columns(own)).collect()
    }

    /// Derived metrics go as formulas, since their values don't add up when a viewer merges rows.
    fn for_xml(
        &self,
        notices: &mut Vec<String>,
    ) -> (Vec<(&Metric, [bool; 2])>, Vec<DerivedColumn<'_>>) {
        let (profile, registry) = (self.query.profile(), self.query.registry());
        let derived = registry
            .all
            .iter()
            .filter(|own| own.has_values && matches!(own.origin, Origin::File | Origin::User));
        let used: rustc_hash::FxHashSet<_> =
            derived.clone().flat_map(|own| own.on(Side::Inclusive).metrics()).collect();
        let wanted = (0..profile.metrics.len())
            .filter(|index| profile.metrics[*index].has_values() || used.contains(index));
        let (measured, others): (Vec<_>, Vec<_>) =
            wanted.partition(|&index| profile.metrics[index].is_summed());
        notices.extend(others.into_iter().map(|index| {
            format!(
                "{} is left out: hpcviewer would add its values up.",
                profile.metrics[index].name
            )
        }));
        let columns = derived.filter_map(|own| {
            let formulas = Side::BOTH.map(|side| {
                own.on(side).program.for_hpcviewer(&|input| match own.on(side).terms[input] {
                    Term { reading: Reading::Cost(metric, side), at_root } => Some(format!(
                        "{}{}",
                        if at_root { '@' } else { '$' },
                        writers::column_id(measured.binary_search(&metric).ok()?, side)
                    )),
                    _ => None,
                })
            });
            let [Some(inclusive), Some(exclusive)] = formulas else {
                notices.push(format!(
                    "{} is left out: its formula can't be written for hpcviewer.",
                    own.name
                ));
                return None;
            };
            Some(DerivedColumn {
                name: &own.name,
                unit: own.unit.as_deref(),
                format: &own.format,
                formulas: [inclusive, exclusive],
            })
        });
        let columns = columns.collect();
        (
            measured
                .iter()
                .map(|&index| (&profile.metrics[index], registry.all[index].shown))
                .collect(),
            columns,
        )
    }
}
