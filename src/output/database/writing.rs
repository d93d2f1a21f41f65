//! Writes a run, with the values of every source and its trace.

use std::cell::Cell;
use std::io;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::identifiers::Identifiers;
use super::lines::Lines;
use super::provenance::{losses, provenance};
use super::stage::Stage;
use crate::analysis::{Grouping, Run, Setup};
use crate::error::{Defect, Error, Result};
use crate::formats::writers::database::{Contexts, ProfileDb, Transposition, Value, write_meta};
use crate::output::job::no_metric;
use crate::profile::{Metric, Tree, costs_of};
use crate::query::Query;
use crate::storage::OutputFolder;

/// Returns what the database lacks.
pub async fn write_database(
    query: Query,
    stage: Stage,
    folder: Rc<dyn OutputFolder>,
    done: Rc<Cell<f64>>,
) -> Result<Vec<String>> {
    let merged = query.merged();
    if merged.runs.len() > 1 || merged.repeats.is_some() {
        return Err(Error::request(
            "A database holds one run. Pool the inputs, or export each run on its own.",
        ));
    }
    let by_thread = Setup {
        grouping: Some(Grouping::Thread),
        group_label: String::new(),
        ..merged.setup.clone()
    };
    let run = merged.runs[0].regrouped(&by_thread);
    let stage = Stage {
        has_several_inputs: stage.has_several_inputs || (run.parts.len() > 1 && !stage.joins_parts),
        ..stage
    };
    // Other parts of the run may have values where this one has none.
    let metrics = query
        .profile()
        .metrics
        .iter()
        .filter(|own| own.is_summed() && (own.has_values() || stage.is_partial));
    let metrics =
        Some(Vec::from_iter(metrics)).filter(|own| !own.is_empty()).ok_or_else(no_metric)?;

    let traces = merged.traces().await.all_readable()?;
    let lanes = if merged.setup.excerpt.is_some() {
        Vec::new()
    } else {
        traces.lanes(&merged.setup, "", false)
    };
    let mut sources = Vec::from_iter(
        run.members.iter().map(|own| (own.sources[0].0, run.source(own.sources[0]).1)),
    );
    let positions: IndexMap<_, _, FxBuildHasher> = sources.iter().copied().zip(0..).collect();
    // A GPU's stream may have a line and no values.
    let with_sources = lanes.iter().map(|lane| {
        let source = (lane.input, &lane.own().source);
        let position = positions.get(&source).copied().unwrap_or_else(|| {
            sources.push(source);
            sources.len() - 1
        });
        (lane.clone(), position)
    });
    let lanes = &Vec::from_iter(with_sources);
    let (ids, contexts) = (Identifiers::new(&run, &sources, &stage), Contexts::new(query.tree()));

    let values = Values { tree: query.tree(), contexts: &contexts, metrics: &metrics };
    values.write(&run, &ids, &folder, !stage.is_partial, &done).await?;
    let (mut kept, mut notices) = (
        provenance(&query, &run, &metrics, &sources, &ids, &stage),
        losses(&query, &run, &ids, &contexts, &stage),
    );
    if !lanes.is_empty() {
        let lines = Lines { run: &run, lanes, ids: &ids, contexts: &contexts };
        let moved =
            lines.write(&folder, stage.has_several_inputs && !stage.is_partial, &done).await?;
        let is_exact = traces.all().any(|trace| trace.records.exact().is_some());
        notices.extend(is_exact.then(|| {
            "The trace keeps what ran when, but no arguments and no messages.".to_owned()
        }));
        notices.extend(moved.iter().cloned());
        kept.notices.extend(moved);
    }
    let flaws = traces.notices();
    notices.extend_from_slice(&flaws);
    kept.notices.extend(flaws);
    let title = stage.title.as_ref().unwrap_or(&query.profile().title);
    write_meta(&folder, title, &kept, query.tree(), &contexts).map_err(Defect::Io)?;
    Ok(notices)
}

struct Values<'a> {
    tree: &'a Tree,
    contexts: &'a Contexts,
    metrics: &'a [&'a Metric],
}

impl Values<'_> {
    fn summary(&self) -> Vec<Value> {
        let mut values = Vec::new();
        for (position, metric) in self.metrics.iter().enumerate() {
            for cost in costs_of(&metric.inclusive, &metric.exclusive) {
                self.contexts.add_values(self.tree, position, cost, &mut values);
            }
        }
        values
    }

    async fn write(
        &self,
        run: &Run,
        ids: &Identifiers,
        folder: &Rc<dyn OutputFolder>,
        transposes: bool,
        done: &Cell<f64>,
    ) -> Result<()> {
        let mut profiles = ProfileDb::new(folder).map_err(Defect::Io)?;
        profiles.add(self.summary()).map_err(Defect::Io)?;
        let (mut by_context, mut pending) =
            (transposes.then(|| Transposition::new(folder)), Vec::new());
        // `pending` is of the first source that isn't written yet. The later ones before `end` have no values.
        let mut write_until = |end: usize, pending: &mut Vec<Value>| -> io::Result<()> {
            for index in profiles.next_index()..=end {
                let values = profiles.add(std::mem::take(pending))?;
                by_context.iter_mut().try_for_each(|own| own.add(index as u32, &values))?;
            }
            Ok(())
        };
        let mut failure = None;
        run.scan(self.metrics, done, |member, metric, costs| {
            if failure.is_none() {
                failure = write_until(member, &mut pending).err();
                costs.for_each(|cost| {
                    self.contexts.add_values(self.tree, metric, cost, &mut pending)
                });
            }
        })
        .await?;
        let written = failure.map_or_else(|| write_until(ids.tuples.len(), &mut pending), Err);
        written.and_then(|()| profiles.finish(&ids.tuples)).map_err(Defect::Io)?;
        match by_context {
            Some(own) => Ok(own.finish(self.contexts.len(), done).await.map_err(Defect::Io)?),
            None => Ok(()),
        }
    }
}
