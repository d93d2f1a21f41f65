//! What is read for the trace of the current view, and what is kept.

use std::sync::Arc;

use super::events::EventReader;
use super::sampler::Sampler;
use crate::analysis::{Lane, Traces};
use crate::explorer::panes::pane_state::PaneState;
use crate::explorer::state::Pane;
use crate::explorer::view_model::ViewModel;
use crate::profile::{ABSENT, NodeId};
use crate::query::{Memo, Work};
use crate::storage::Task;
use crate::views::trace::levels;

/// What has been read. It is in the inputs' own trees, so it outlasts merges and transforms.
#[derive(Default)]
pub struct Samplers {
    pub crosshair: Sampler,
    pub stacks: Sampler,
    pub overview: Sampler,
    pub lines: Sampler,
    /// While the user has narrowed the lanes, the overview of all, which decides the colours.
    pub unnarrowed: Sampler,
}

impl Samplers {
    pub fn all(&self) -> impl Iterator<Item = &Sampler> {
        [&self.crosshair, &self.stacks, &self.overview, &self.unnarrowed, &self.lines].into_iter()
    }
}

/// The settings that choose the lanes: the filter, and whether empty lines are shown.
pub type LaneChoice = (String, bool);

pub fn lane_choice(view: &ViewModel) -> LaneChoice {
    (view.settings.trace.filter.clone(), view.settings.trace.with_empty)
}

#[derive(Default)]
pub struct TracePane {
    opening: Option<Task<Traces>>,
    traces: Option<Arc<Traces>>,
    lanes: Memo<LaneChoice, Arc<[Lane]>>,
    unnarrowed: Memo<(), Arc<[Lane]>>,
    /// For each input that is merged or transformed, the map from its nodes to the shown ones.
    pub(super) maps: Vec<Option<Vec<NodeId>>>,
    pub(super) levels: Arc<[u32]>,
    /// The depth for when the user has chosen none, once the overview that decides it has been read.
    pub(super) automatic_depth: Option<(LaneChoice, u32)>,
    /// Each node's frame at the depth that was drawn last.
    pub(super) at_depth: Memo<u32, Arc<[NodeId]>>,
    pub(super) samplers: Samplers,
    pub(super) events: EventReader,
    pub(super) failure: Option<String>,
}

impl PaneState for TracePane {
    fn reset(&mut self) {
        *self = Self { samplers: std::mem::take(&mut self.samplers), ..Self::default() };
    }

    fn forget_failures(&mut self) {
        self.failure = None;
        if self.traces.as_ref().is_some_and(|traces| traces.lacks_unreadable()) {
            self.reset();
        }
    }

    /// One step of reading for the picture that was last asked for.
    fn work(&mut self, view: &ViewModel) -> Work {
        if view.settings.pane != Pane::Trace {
            return Work::Idle;
        }
        if let Some(opening) = &mut self.opening {
            let Some(traces) = opening.step() else { return Work::Busy };
            self.take_traces(view, traces);
            return Work::Changed;
        }
        let Samplers { crosshair, stacks, overview, unnarrowed, lines } = &mut self.samplers;
        let mut samplers = [crosshair, stacks, overview, unnarrowed, lines]
            .into_iter()
            .filter(|sampler| sampler.is_busy());
        let Some(sampler) = samplers.next() else { return self.events.work() };
        match sampler.work() {
            // There is nothing to draw before the lines have had a pass.
            Ok(Work::Changed) if samplers.any(|next| next.is_blank()) => Work::Busy,
            Ok(work) => work,
            Err(error) => {
                self.failure = Some(error.to_string());
                Work::Changed
            }
        }
    }
}

impl TracePane {
    /// `None` while the traces are being opened.
    pub(super) fn traces(&mut self, view: &ViewModel) -> Option<Arc<Traces>> {
        if self.traces.is_none() && self.opening.is_none() {
            self.opening = Some(Task::new(view.query.merged().traces()));
            self.work(view);
        }
        self.traces.clone()
    }

    fn take_traces(&mut self, view: &ViewModel, traces: Traces) {
        let merged = view.query.merged();
        let node_map = merged.node_map();
        let maps = merged.parts().zip(&traces.inputs).map(|(part, input)| {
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
        let (maps, levels) = (maps.collect(), levels(view.query.tree()).into());
        self.reset();
        (self.traces, self.maps, self.levels) = (Some(traces.into()), maps, levels);
    }

    pub(super) fn lanes(&mut self, view: &ViewModel, traces: &Traces) -> Arc<[Lane]> {
        let (setup, settings) = (&view.query.merged().setup, &view.settings.trace);
        let choose = || traces.lanes(setup, &settings.filter, settings.with_empty).into();
        self.lanes.get(lane_choice(view), choose).clone()
    }

    /// All lanes, if the user has chosen others.
    pub(super) fn unnarrowed(&mut self, view: &ViewModel, traces: &Traces) -> Arc<[Lane]> {
        if lane_choice(view) == LaneChoice::default() {
            return Arc::default();
        }
        self.unnarrowed
            .get((), || traces.lanes(&view.query.merged().setup, "", false).into())
            .clone()
    }

    /// What `sampler` has found for a lane, in the shown tree.
    pub(super) fn nodes<'a>(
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
