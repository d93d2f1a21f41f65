//! The trace, ready to be drawn. Nothing here is larger than the screen.

use std::ops::Range;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::events::{EventFacts, arrows};
use super::light::{Light, LightSummary};
use super::palette::colours;
use super::reading::{TracePane, lane_choice};
use super::sampler::{Columns, Sampler};
use crate::analysis::{Category, Lane, Traces, nanoseconds};
use crate::explorer::panes::pane_state::PaneState;
use crate::explorer::view_model::ViewModel;
use crate::output::{Caption, distinct_labels};
use crate::profile::{ABSENT, NodeId, Scope, Scopes};
use crate::query::Colouring;
use crate::views::trace::{
    FIRST_FUNCTION, Painter, Raster, at_depth, automatic_depth, frames, shares, stacked,
};

/// The overview's columns, lines and bytes to read. They don't depend on the window's size, so
/// neither does the depth that is chosen from it.
const OVERVIEW: (usize, usize, f64) = (256, 64, 4e6);
const MOST_PIXELS: u32 = 8192;
const MOST_FRAMES: usize = 200;
const MOST_SHARES: usize = 30;
const LONGEST_LABEL: usize = 31;
/// In pixels. A narrower stretch has no room for a name, so its caption needs no shorter spellings.
const NARROWEST_LABELLED: usize = 32;

const CLOCKS_APART: &str = "The files of a run don't overlap in time, so they have no clock in common, and each starts at 0.";

#[derive(Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct TraceRequest {
    width: u32,
    height: u32,
    /// About how many bytes may be read for the picture, if they come from a host.
    #[cfg_attr(target_arch = "wasm32", tsify(optional))]
    budget: Option<f64>,
    /// Whether the selection is about to follow the crosshair, and so lights nothing.
    is_pointing: bool,
}

#[derive(Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct TraceFacts {
    /// The generation of the tree that the nodes are ids in.
    generation: u32,
    /// Whether more is being read for the picture.
    is_busy: bool,
    /// Whether a read has failed. The notices say why.
    is_unreadable: bool,
    /// The lines of all traces, whatever is chosen. With no lines and nothing being read, there is no trace.
    line_count: usize,
    empty_count: usize,
    record_count: f64,
    has_gpu: bool,
    /// In seconds, as all times are.
    duration: f64,
    range: [f64; 2],
    /// The lines that are chosen, which of them are in the picture, and the titles of its ends.
    lane_count: usize,
    window: [usize; 2],
    ends: [String; 2],
    /// The lanes and times of the profile that is computed from the trace.
    excerpt: Option<([usize; 2], [f64; 2])>,
    /// One for each row of `lines`. There are none until a first pass is done.
    rows: Vec<TraceRow>,
    /// Whether each pixel has been looked up.
    is_complete: bool,
    /// Whether some pixel shows another time than its own.
    is_coarse: bool,
    depth: u32,
    /// The JSON of a `Caption` for each number from 3 on. Before them come absent, idle and unknown.
    /// There may be ten thousand, which reach the page far sooner as one text than as objects.
    captions: String,
    /// The captions that have a strong or a pinned colour, by their numbers.
    colours: Vec<(u32, String)>,
    is_lit: bool,
    light: Option<LightSummary>,
    /// The number of a caption, and its share of the picture.
    shares: Vec<(u32, f64)>,
    /// Short names for the functions among the shares, by their numbers. No two are alike.
    labels: Vec<(u32, String)>,
    /// The line of `stacks`, and the level of its first row.
    stacks_title: String,
    first_level: u32,
    crosshair: Option<Crosshair>,
    /// Each message's time and lane where it is sent, and where it is received.
    arrows: Vec<[f64; 4]>,
    /// Whether there are too many messages in the picture to draw any.
    hides_messages: bool,
    notices: Vec<String>,
    /// Whether the files of a run are taken to have one clock.
    shares_clock: bool,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
struct TraceRow {
    is_gpu: bool,
    lane: usize,
    group: String,
    name: String,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct Crosshair {
    lane: usize,
    time: f64,
    /// The number of the caption under the crosshair, once it is known. A function has a node too.
    state: Option<u32>,
    node: Option<u32>,
    place: String,
    /// From the outside in: level, node, and the number of a caption.
    frames: Vec<[u32; 3]>,
    /// In a trace of exact events, how long the call in each frame lasts.
    durations: Vec<String>,
    event: Option<EventFacts>,
}

/// At most `most` of the lanes, evenly spaced.
fn spread(lanes: Range<usize>, most: usize) -> Vec<usize> {
    let count = lanes.len().min(most) as u64;
    (0..count).map(|row| lanes.start + (row * lanes.len() as u64 / count) as usize).collect()
}

/// The captions whose names may be written out: in a list, or on a stretch that has room.
fn labelled_numbers(facts: &TraceFacts, [lines, stacks, ..]: &[Raster; 4]) -> FxHashSet<u32> {
    let frames = facts.crosshair.iter().flat_map(|crosshair| &crosshair.frames);
    let listed = frames.map(|frame| frame[2]).chain(facts.shares.iter().map(|share| share.0));
    let wide = [lines, stacks].map(|raster| raster.numbers_of_stretches(NARROWEST_LABELLED));
    listed.chain(wide.into_iter().flatten()).collect()
}

fn legend_labels(
    scopes: &Scopes,
    functions: &[(Scope, Option<Category>)],
    shares: &[(u32, f64)],
) -> Vec<(u32, String)> {
    let numbers = shares.iter().map(|share| share.0).filter(|&number| number >= FIRST_FUNCTION);
    let listed =
        Vec::from_iter(numbers.clone().map(|own| functions[(own - FIRST_FUNCTION) as usize].0));
    numbers.zip(distinct_labels(scopes, &listed, LONGEST_LABEL)).collect()
}

impl TracePane {
    /// What is known so far, and the rasters of lines, stacks, shares and overview. The rest is read
    /// by [`Self::work`].
    pub fn picture(
        &mut self,
        view: &mut ViewModel,
        request: &TraceRequest,
    ) -> (TraceFacts, [Raster; 4]) {
        let Some(traces) = self.traces(view) else {
            return (TraceFacts { is_busy: true, ..TraceFacts::default() }, Default::default());
        };
        let lanes = self.lanes(view, &traces);
        let mut facts = Self::frame_of(view, &traces, &lanes);
        let shown =
            spread(facts.window[0]..facts.window[1], request.height.min(MOST_PIXELS) as usize);
        let overview = spread(0..lanes.len(), OVERVIEW.1);
        let all = self.unnarrowed(view, &traces);
        let unnarrowed =
            Vec::from_iter(spread(0..all.len(), OVERVIEW.1).into_iter().map(|lane| &all[lane]));
        let [shown_lanes, overview] =
            [&shown, &overview].map(|own| Vec::from_iter(own.iter().map(|&lane| &lanes[lane])));
        let pointed = facts
            .crosshair
            .as_ref()
            .map(|crosshair| (&lanes[crosshair.lane], nanoseconds(crosshair.time)));
        let fullest = lanes[facts.window[0]..facts.window[1]]
            .iter()
            .rev()
            .max_by_key(|lane| lane.own().count.max(1).ilog2() / 4);
        let stacked_lane = pointed.map(|pointed| pointed.0).or(fullest);

        let ([from, to], budget) =
            (facts.range.map(nanoseconds), request.budget.unwrap_or(f64::INFINITY));
        let (columns, samplers) = (
            Columns { from, to, count: request.width.clamp(1, MOST_PIXELS) as usize },
            &mut self.samplers,
        );
        let (time, half) = (pointed.map_or(0, |pointed| pointed.1), columns.step() / 2);
        samplers.crosshair.want(
            Columns { from: time - half, to: time + half, count: 1 },
            &mut pointed.iter().map(|pointed| pointed.0),
            budget,
        );
        samplers.stacks.want(
            columns,
            &mut stacked_lane.into_iter(),
            budget.min(OVERVIEW.2).max(budget / 4.0),
        );
        let whole = Columns { from: 0, to: traces.duration(), count: OVERVIEW.0 };
        samplers.overview.want(whole, &mut overview.iter().copied(), OVERVIEW.2);
        samplers.unnarrowed.want(whole, &mut unnarrowed.iter().copied(), OVERVIEW.2);
        samplers.lines.want(columns, &mut shown_lanes.iter().copied(), budget);
        // What is in memory is done at once. What isn't is on its way by the time of the answer.
        for _ in 0..self.samplers.all().count() {
            if self.samplers.all().any(Sampler::is_blank) {
                self.work(view);
            }
        }

        let samplers = &self.samplers;
        facts.is_busy = samplers.all().any(Sampler::is_busy);
        facts.notices = traces.notices().into_iter().chain(self.failure.clone()).collect();
        facts.is_unreadable = self.failure.is_some() || traces.has_failures();
        facts.shares_clock = traces.share_clock.contains(&true);
        facts.notices.extend(traces.share_clock.contains(&false).then(|| CLOCKS_APART.to_owned()));
        if [&samplers.overview, &samplers.unnarrowed, &samplers.lines]
            .into_iter()
            .any(Sampler::is_blank)
        {
            return (facts, Default::default());
        }
        let pointed = pointed.and_then(|(lane, _)| self.nodes(&samplers.crosshair, lane)?.next());
        let light = Light::new(view, pointed, request.is_pointing);
        let rasters = self.paint(
            view,
            &mut facts,
            [&shown_lanes, &overview, &unnarrowed],
            (stacked_lane, pointed),
            light.as_ref().map_or(&[], |light| &light.is_lit),
        );
        let row = |&lane: &usize| {
            let (group, name) = lanes[lane].title.split_at(lanes[lane].group_len);
            self.samplers.lines.row(&lanes[lane]).map(|_| TraceRow {
                lane,
                is_gpu: lanes[lane].own().is_gpu,
                group: group.trim_end().to_owned(),
                name: name.to_owned(),
            })
        };
        facts.rows = shown.iter().filter_map(row).collect();
        self.add_events(&mut facts, &lanes, time..time + columns.step().max(1));
        facts.light = light.map(|light| light.summary(&rasters[0]));
        (facts, rasters)
    }

    /// `times` are those of the crosshair's pixel.
    fn add_events(&mut self, facts: &mut TraceFacts, lanes: &[Lane], times: Range<i64>) {
        let found = arrows(lanes, facts.window[0]..facts.window[1], facts.range.map(nanoseconds));
        (facts.hides_messages, facts.arrows) = (found.is_none(), found.unwrap_or_default());
        let Some(own) = &mut facts.crosshair else { return };
        let lane = &lanes[own.lane];
        let map = self.maps[lane.input].as_deref().unwrap_or_default();
        let shown = |node: NodeId| map.get(node.index()).copied().unwrap_or(node);
        (own.durations, own.event) = self.events.at(lane, times, &own.frames, facts.depth, shown);
        facts.is_busy |= self.events.is_busy();
    }

    /// The facts that need no record. The settings may be from a link to another trace.
    fn frame_of(view: &ViewModel, traces: &Traces, lanes: &[Lane]) -> TraceFacts {
        let (settings, duration) = (&view.settings.trace, traces.duration() as f64 / 1e9);
        let lines = || traces.all().flat_map(|trace| &trace.lines);
        let range = settings.range.map(|range| range.map(|time| time.clamp(0.0, duration)));
        let window = settings
            .lanes
            .map(|lanes_shown| lanes_shown.map(|lane| (lane as usize).min(lanes.len())));
        let window = window.filter(|window| window[0] < window[1]).unwrap_or([0, lanes.len()]);
        let find = |title: &str| lanes.iter().position(|lane| lane.title == title);
        let excerpt = view.query.merged().setup.excerpt.as_ref().map(|excerpt| {
            let end = find(&excerpt.last).map_or(lanes.len(), |last| last + 1);
            ([find(&excerpt.first).unwrap_or(0), end], [excerpt.from, excerpt.to])
        });
        let crosshair = settings.crosshair.as_ref().and_then(|(title, time)| {
            Some(Crosshair {
                lane: find(title)?,
                time: *time,
                state: None,
                node: None,
                place: String::new(),
                frames: Vec::new(),
                durations: Vec::new(),
                event: None,
            })
        });
        TraceFacts {
            generation: view.query.generation(),
            line_count: lines().count(),
            empty_count: lines().filter(|line| line.count == 0).count(),
            record_count: lines().fold(0.0, |sum, line| sum + line.count as f64),
            has_gpu: lines().any(|line| line.is_gpu),
            duration,
            range: range.filter(|range| range[0] < range[1]).unwrap_or([0.0, duration]),
            lane_count: lanes.len(),
            window,
            ends: [window[0], window[1].saturating_sub(1)]
                .map(|lane| lanes.get(lane).map(|lane| lane.title.clone()).unwrap_or_default()),
            excerpt,
            crosshair,
            ..TraceFacts::default()
        }
    }

    fn paint(
        &mut self,
        view: &ViewModel,
        facts: &mut TraceFacts,
        [shown, overview, unnarrowed]: [&[&Lane]; 3],
        (stacked_lane, pointed): (Option<&Lane>, Option<NodeId>),
        is_lit: &[bool],
    ) -> [Raster; 4] {
        let (tree, samplers, levels) = (view.query.tree(), &self.samplers, &*self.levels);
        let nodes_of = |sampler: &Sampler, chosen: &[&Lane]| {
            let mut nodes = Vec::with_capacity(chosen.len() * sampler.columns.count);
            chosen
                .iter()
                .filter_map(|lane| self.nodes(sampler, lane))
                .for_each(|row| nodes.extend(row));
            nodes
        };
        let (lines, overview) =
            (nodes_of(&samplers.lines, shown), nodes_of(&samplers.overview, overview));
        let of_all = nodes_of(&samplers.unnarrowed, unnarrowed);
        let known = self.automatic_depth.take_if(|known| known.0 == lane_choice(view));
        let automatic =
            known.map_or_else(|| automatic_depth(tree, levels, &overview), |known| known.1);
        facts.depth = view.settings.trace.depth.unwrap_or(automatic).max(1);
        let at_depth =
            self.at_depth.get(facts.depth, || at_depth(tree, levels, facts.depth)).clone();
        let (colouring, pinned) = (view.settings.flame.colouring, &view.settings.trace.pinned);
        let categories = (colouring == Colouring::Category).then(|| view.query.categories());
        let mut painter = Painter::new(tree, levels, &at_depth, is_lit, categories);
        let lines = painter.lines(samplers.lines.columns.count, lines);
        let stacks = stacked_lane.and_then(|lane| self.nodes(&samplers.stacks, lane));
        let (stacks, first_level) =
            painter.stacks(&Vec::from_iter(stacks.into_iter().flatten()), facts.depth);
        facts.shares = shares(&lines);
        let by_share = stacked(&lines, &facts.shares);
        facts.shares.truncate(MOST_SHARES);
        let rasters = [lines, stacks, by_share, painter.lines(OVERVIEW.0, overview)];
        let of_all = painter.lines(OVERVIEW.0, of_all);
        let ranking = shares(if unnarrowed.is_empty() { &rasters[3] } else { &of_all });

        if let Some((crosshair, node)) = facts.crosshair.as_mut().zip(pointed) {
            let describe = |frame: NodeId| [levels[frame.index()], frame.0, painter.number(frame)];
            crosshair.frames = frames(tree, node).take(MOST_FRAMES).map(describe).collect();
            crosshair.frames.reverse();
            crosshair.state = Some(painter.lines(1, vec![node]).cells[0] / 2);
            crosshair.node = (node < ABSENT).then_some(node.0);
            let statement =
                crosshair.node.map(|_| tree.scope(node)).filter(|scope| scope.kind.is_lexical());
            crosshair.place = statement.map(|scope| tree.scopes().label(scope)).unwrap_or_default();
        }
        let labelled = labelled_numbers(facts, &rasters);
        let caption = |(number, &(scope, category))| {
            let caption = Caption::new(tree.scopes(), scope, category, colouring);
            if labelled.contains(&number) { caption.with_spellings() } else { caption }
        };
        let captions = Vec::from_iter((FIRST_FUNCTION..).zip(&painter.functions).map(caption));
        facts.colours = colours(&captions, &ranking, colouring, pinned);
        facts.labels = legend_labels(tree.scopes(), &painter.functions, &facts.shares);
        facts.captions = serde_json::to_string(&captions).expect("a caption has no map");
        facts.stacks_title = stacked_lane.map(|lane| lane.title.clone()).unwrap_or_default();
        (facts.first_level, facts.is_lit, facts.is_complete) =
            (first_level, !is_lit.is_empty(), samplers.lines.is_complete());
        facts.is_coarse = samplers.lines.is_coarse();
        self.automatic_depth =
            (!samplers.overview.is_busy()).then(|| (lane_choice(view), automatic));
        rasters
    }
}
