//! Copies the lines of a run's traces into a database.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::identifiers::Identifiers;
use crate::analysis::{Lane, Run, common_start, extent_of, for_each_record};
use crate::error::{Defect, Result};
use crate::formats::writers::database::{Contexts, TraceDb};
use crate::profile::ABSENT;
use crate::storage::{OutputFolder, pause};

pub struct Lines<'a> {
    pub run: &'a Run,
    /// Each with the position of its source.
    pub lanes: &'a [(Lane, usize)],
    pub ids: &'a Identifiers,
    pub contexts: &'a Contexts,
}

impl Lines<'_> {
    /// What is added to the times of each rank. A database has one clock, which starts at zero or later.
    async fn shifts(
        &self,
        aligns: bool,
        notices: &mut Vec<String>,
    ) -> Result<BTreeMap<Option<u32>, i64>> {
        let mut extents = BTreeMap::<_, [i64; 2]>::new();
        for (lane, source) in self.lanes {
            let own = if aligns { extent_of(&lane.trace, &[lane.line]).await? } else { None };
            let [first, last] = own.unwrap_or(lane.trace.extent());
            let known = extents.entry(self.ids.rank(*source)).or_insert([first, last]);
            *known = [known[0].min(first), known[1].max(last)];
        }
        let are_apart =
            aligns && common_start(extents.values().copied().collect()).is_some_and(|own| !own.1);
        notices.extend(are_apart.then(|| {
            "The ranks' traces are not on one clock, so each was moved to start with the first."
                .to_owned()
        }));
        let start = extents.values().map(|own| own[0]).min().unwrap_or(0);
        Ok(extents
            .into_iter()
            .map(|(rank, own)| (rank, start.max(0) - if are_apart { own[0] } else { start }))
            .collect())
    }

    /// With `aligns`, ranks whose times don't overlap are taken to have clocks of their own. Returns a notice
    /// if that has moved any.
    pub async fn write(
        &self,
        folder: &Rc<dyn OutputFolder>,
        aligns: bool,
        done: &Cell<f64>,
    ) -> Result<Vec<String>> {
        let (mut file, mut notices) = (TraceDb::new(folder).map_err(Defect::Io)?, Vec::new());
        let shifts = self.shifts(aligns, &mut notices).await?;
        for (number, (lane, source)) in self.lanes.iter().enumerate() {
            let (part, shift) = (&self.run.parts[lane.input], shifts[&self.ids.rank(*source)]);
            file.start_line(source + 1).map_err(Defect::Io)?;
            for_each_record(&lane.trace, lane.line, &mut |time, node| {
                let placed = Some(node).filter(|&own| own < ABSENT).and_then(|own| part.place(own));
                let shown = placed.and_then(|own| {
                    self.run.node_map.as_ref().map_or(Some(own), |map| map.target(own))
                });
                let time = time.saturating_add(shift).max(0) as u64;
                Ok(file
                    .add(time, shown.and_then(|own| self.contexts.traced(own)))
                    .map_err(Defect::Io)?)
            })
            .await?;
            done.set(number as f64 / self.lanes.len() as f64);
            pause().await;
        }
        file.finish().map_err(Defect::Io)?;
        Ok(notices)
    }
}
