//! Writes what is shown in the formats of other programs.

use std::io::Write;
use std::sync::Arc;

use serde::Deserialize;

use super::{Explorer, ReportOptions};
use crate::analysis::{Origin, Reading};
use crate::error::{Defect, Error, Result};
use crate::formats::writers::{self, DerivedColumn};
use crate::profile::{Metric, Side};
use crate::views::RowId;

/// What `callscope export` writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ExportFormat {
    /// HPCToolkit's `experiment.xml`, with every metric.
    Xml,
    /// Folded stacks of the leading metric; of two runs that are compared, with both counts.
    Folded,
    /// Google's `profile.proto`, gzipped, with every metric that adds up.
    Pprof,
    /// speedscope's JSON, with the leading metric.
    Speedscope,
    /// The table.
    Csv,
    /// The call graph, for Graphviz.
    Dot,
}

impl Explorer {
    /// Returns what had to be left out or rounded.
    pub fn export(
        &mut self,
        format: ExportFormat,
        options: &ReportOptions,
        as_shown: bool,
        out: &mut dyn Write,
    ) -> Result<Vec<String>> {
        let zoom = self.table().zoom();
        if zoom != RowId::ROOT && format != ExportFormat::Csv {
            let members = self.table().rows.members(zoom).to_vec();
            let mut state = self.state();
            state.outlines.retain(|_| format == ExportFormat::Dot);
            state.outlines.iter_mut().for_each(|outline| outline.zoom = super::paths::PathId::ROOT);
            return Self::restored(Arc::new(self.merged.extracted(&members)), state)
                .export(format, options, as_shown, out);
        }
        let no_metric = || Error::request("This profile has no metric to export.");
        let (mut notices, lexical) = (Vec::new(), self.settings.flame.lexical);
        let written = match format {
            ExportFormat::Csv => return self.report(options, as_shown, out).map(|()| notices),
            ExportFormat::Dot => out.write_all(self.dot().ok_or_else(no_metric)?.as_bytes()),
            ExportFormat::Xml => {
                let (metrics, derived) = self.for_xml(&mut notices);
                writers::xml(&self.profile, &metrics, &derived, out)
            }
            ExportFormat::Folded => {
                let counts = match self.pair() {
                    Some(pair) => vec![(pair.before, pair.factor), (pair.after, 1.0)],
                    None => vec![(self.cost_metric().ok_or_else(no_metric)?, 1.0)],
                };
                writers::folded(&self.profile, &counts, lexical, &mut notices, out)
            }
            ExportFormat::Speedscope => writers::speedscope(
                &self.profile,
                self.cost_metric().ok_or_else(no_metric)?,
                lexical,
                &mut notices,
                out,
            ),
            ExportFormat::Pprof => {
                let leading = self.cost_quantity().ok_or_else(no_metric)?;
                let wanted = self.registry.all.iter().filter(|own| {
                    own.name == leading.name
                        || (own.has_values && matches!(own.origin, Origin::Measured | Origin::User))
                });
                let (sums, others): (Vec<_>, Vec<_>) = wanted.partition(|own| own.is_additive);
                notices.extend(others.iter().map(|own| {
                    format!("{} is left out: pprof would add its values up.", own.name)
                }));
                let metrics: Vec<_> =
                    sums.into_iter().map(|own| self.registry.columns(own)).collect();
                writers::pprof(&self.profile, &metrics, &leading.name, &mut notices, out)
            }
        };
        written.and_then(|()| out.flush()).map_err(Defect::Io)?;
        Ok(notices)
    }

    /// Derived metrics go as formulas, since their values don't add up when a viewer merges rows.
    fn for_xml(
        &self,
        notices: &mut Vec<String>,
    ) -> (Vec<(&Metric, [bool; 2])>, Vec<DerivedColumn<'_>>) {
        let derived = self
            .registry
            .all
            .iter()
            .filter(|own| own.has_values && matches!(own.origin, Origin::File | Origin::User));
        let used: rustc_hash::FxHashSet<_> =
            derived.clone().flat_map(|own| own.on(Side::Inclusive).metrics()).collect();
        let measured: Vec<_> = (0..self.profile.metrics.len())
            .filter(|index| self.profile.metrics[*index].has_values() || used.contains(index))
            .collect();
        let columns = derived.filter_map(|own| {
            let formulas = Side::BOTH.map(|side| {
                own.on(side).program.for_hpcviewer(&|input| match own.on(side).terms[input] {
                    crate::analysis::Term { reading: Reading::Cost(metric, side), at_root } => {
                        Some(format!(
                            "{}{}",
                            if at_root { '@' } else { '$' },
                            writers::column_id(measured.binary_search(&metric).ok()?, side)
                        ))
                    }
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
                .map(|&index| (&self.profile.metrics[index], self.registry.all[index].shown))
                .collect(),
            columns,
        )
    }
}
