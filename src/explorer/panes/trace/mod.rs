//! The trace of the current view: what is read for it, and what is kept.

mod picture;
mod sampler;
pub mod settings;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::analysis::{Lane, Traces};
use crate::explorer::state::Pane;
use crate::explorer::{Explorer, Work};
use crate::profile::{ABSENT, NodeId};
use crate::storage::Task;
use sampler::Sampler;

/// What has been read. It is in the inputs' own trees, so it outlasts merges and transforms.
#[derive(Default)]
pub struct Samplers {
    crosshair: Sampler,
    stacks: Sampler,
    overview: Sampler,
    lines: Sampler,
}

impl Samplers {
    fn all(&self) -> impl Iterator<Item = &Sampler> {
        [&self.crosshair, &self.stacks, &self.overview, &self.lines].into_iter()
    }
}

#[derive(Default)]
pub struct Timeline {
    opening: Option<Task<Traces>>,
    traces: Option<Arc<Traces>>,
    lanes: Option<Arc<[Lane]>>,
    /// The filter that those were chosen by, and whether the empty ones are among them.
    choice: (String, bool),
    /// For each input that is merged or transformed, from its nodes to the shown ones.
    maps: Vec<Option<Vec<NodeId>>>,
    levels: Arc<[u32]>,
    /// While the user has chosen none.
    depth: Option<u32>,
    /// The depth that was drawn last, and each node's frame at it.
    at_depth: Option<(u32, Arc<[NodeId]>)>,
    pub samplers: Samplers,
    failure: Option<String>,
}

impl Explorer {
    /// One step of reading for the picture that was last asked for.
    pub fn work_on_trace(&mut self) -> Work {
        if self.settings.pane != Pane::Trace {
            return Work::Idle;
        }
        if let Some(opening) = &mut self.timeline.opening {
            let Some(traces) = opening.step() else { return Work::Busy };
            self.take_traces(traces);
            return Work::Changed;
        }
        let Samplers { crosshair, stacks, overview, lines } = &mut self.timeline.samplers;
        let mut samplers =
            [crosshair, stacks, overview, lines].into_iter().filter(|sampler| sampler.is_busy());
        let Some(sampler) = samplers.next() else { return Work::Idle };
        match sampler.work() {
            // There is nothing to draw before the lines have had a pass.
            Ok(Work::Changed) if samplers.any(|next| next.is_blank()) => Work::Busy,
            Ok(work) => work,
            Err(error) => {
                self.timeline.failure = Some(error.to_string());
                Work::Changed
            }
        }
    }

    /// `None` while they are being opened.
    fn traces(&mut self) -> Option<Arc<Traces>> {
        if self.timeline.traces.is_none() && self.timeline.opening.is_none() {
            let inputs = self.merged.parts().map(|part| (part.name.clone(), part.profile.clone()));
            self.timeline.opening = Some(Task::new(Traces::open(inputs.collect())));
            self.work_on_trace();
        }
        self.timeline.traces.clone()
    }

    fn take_traces(&mut self, traces: Traces) {
        let node_map = self.merged.node_map();
        let maps = self.merged.parts().zip(&traces.inputs).map(|(part, input)| {
            let (tree, mut map) = (&part.profile.tree, vec![NodeId::ROOT]);
            input.trace.as_ref().filter(|_| part.map.is_some() || node_map.is_some())?;
            tree.descendants().for_each(|node| {
                map.push(part.place(node).unwrap_or(map[tree.parent(node).index()]))
            });
            if let Some(node_map) = node_map {
                map.iter_mut().for_each(|node| *node = node_map.target(*node).unwrap_or(ABSENT));
            }
            Some(map)
        });
        let (maps, levels) =
            (maps.collect(), crate::views::trace::levels(&self.profile.tree).into());
        let samplers = std::mem::take(&mut self.timeline.samplers);
        self.timeline =
            Timeline { traces: Some(traces.into()), maps, levels, samplers, ..Timeline::default() };
    }

    fn lanes(&mut self, traces: &Traces) -> Arc<[Lane]> {
        let choice = (self.settings.trace.filter.clone(), self.settings.trace.with_empty);
        self.timeline.lanes.take_if(|_| self.timeline.choice != choice);
        let Timeline { lanes, choice: own, .. } = &mut self.timeline;
        *own = choice;
        lanes.get_or_insert_with(|| traces.lanes(&self.merged.setup, &own.0, own.1).into()).clone()
    }
}

impl Timeline {
    /// What `sampler` has found for a lane, in the shown tree.
    fn nodes<'a>(
        &'a self,
        sampler: &'a Sampler,
        lane: &Lane,
    ) -> Option<impl Iterator<Item = NodeId> + use<'a>> {
        let map = self.maps[lane.input].as_deref().unwrap_or_default();
        Some(
            sampler
                .row(lane)?
                .nodes(sampler.columns.count)
                .map(|node| map.get(node.index()).copied().unwrap_or(node)),
        )
    }
}
