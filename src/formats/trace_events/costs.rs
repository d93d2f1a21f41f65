//! The metrics of a trace: its time, that of host and GPU apart, and the GPU's below the launches.

use rustc_hash::FxHashMap;

use super::nesting::{Nesting, Oddities, intervals};
use super::tracks::Tracks;
use crate::formats::support::events::EventLine;
use crate::formats::support::samples::{Position, Samples};
use crate::profile::{Kind, NameId, NodeId, ScopeId, Sorting, Source};

const UNIT: Option<&str> = Some("microseconds");
const BY_LAUNCH: &str = "GPU time by launch";

/// What ties a GPU's operation to the call that launched it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Tie {
    Correlation(u64),
    Arrow(u64),
}

/// The source and the node of each call that may have launched something.
type Launches = FxHashMap<Tie, (usize, NodeId)>;

/// Adds the tracks that have events to `tracks.samples`, and returns their lines. `sources` has
/// one for each track.
pub fn add_tracks(tracks: &mut Tracks, sources: &[(Source, bool)]) -> (Vec<EventLine>, Oddities) {
    let (mut nesting, mut launches, mut lines) =
        (Nesting::default(), Launches::default(), Vec::new());
    let Tracks { samples, list, functions, correlations, arrow_starts, arrow_ends, .. } = tracks;
    let mut order = Vec::from_iter(
        (0..list.len()).filter(|&own| list[own].intervals.len() + list[own].marks.len() > 0),
    );
    // A launch must be known before its kernel.
    order.order_by_key(|&track| sources[track].1);
    let has_gpu = order.iter().any(|&track| sources[track].1);
    arrow_starts.order_by_key(|arrow| arrow.1);
    for track in order {
        let ((ids, is_gpu), source, time) =
            (&sources[track], lines.len(), samples.metric("time", UNIT));
        let events = intervals(&mut list[track], &mut nesting.oddities);
        if events.is_empty() {
            continue;
        }
        let (mut key, mut operations) =
            ((list[track].pid.clone(), 0), FxHashMap::<_, f64>::default());
        let line = nesting.line(events, *is_gpu, |parent, event| {
            let function = &functions[event.function as usize];
            let node = samples.call(Position(parent, None), function.scope);
            let found = function
                .has_correlations
                .then(|| correlations.binary_search_by_key(&event.number, |own| own.0).ok());
            let tie = found.flatten().map(|position| Tie::Correlation(correlations[position].1));
            if !is_gpu {
                launches.extend(tie.filter(|_| has_gpu).map(|tie| (tie, (source, node))));
            } else if !function.is_gpu_remark {
                key.1 = event.start;
                let mut ties =
                    tie.into_iter().chain(arrow_ends.get(&key).map(|&id| Tie::Arrow(id)));
                let launch = ties.find_map(|tie| launches.get(&tie).copied());
                *operations.entry((launch, function.scope)).or_default() +=
                    (event.end - event.start) as f64;
            }
            node
        });
        let first = arrow_starts.partition_point(|arrow| arrow.1 < track);
        for &(id, _, time) in arrow_starts[first..].iter().take_while(|arrow| arrow.1 == track) {
            launches.extend(call_at(&line, time).map(|node| (Tie::Arrow(id), (source, node))));
        }
        let part = has_gpu
            .then(|| samples.hidden_metric(if *is_gpu { "GPU time" } else { "host time" }, UNIT));
        for (node, nanoseconds) in nesting.times.take() {
            // Children that overlap each other can be longer than their parent.
            [time]
                .into_iter()
                .chain(part)
                .for_each(|own| samples.add(own, source, node, nanoseconds.max(0.0) / 1e3));
        }
        let calls = samples.calls_metric("calls");
        nesting
            .calls
            .take()
            .into_iter()
            .for_each(|(node, count)| samples.add(calls, source, node, count));
        add_below_launches(samples, source, operations);
        samples.sources.push(ids.clone());
        lines.push(line);
    }
    (lines, nesting.oddities)
}

/// rocprof starts an arrow in the middle of a call, or at its very end.
fn call_at(line: &EventLine, time: i64) -> Option<NodeId> {
    let last_before =
        |time: i64| line.steps[..line.steps.partition_point(|own| own.time < time)].last();
    [time, time + 1]
        .into_iter()
        .filter_map(last_before)
        .map(|step| step.node)
        .find(|&node| node != NodeId::ROOT)
}

/// `operations` are the nanoseconds of each kernel of a stream, by the source and node of its launch.
fn add_below_launches(
    samples: &mut Samples,
    stream: usize,
    operations: FxHashMap<(Option<(usize, NodeId)>, ScopeId), f64>,
) {
    let mut operations = Vec::from_iter(operations);
    operations.sort_unstable_by_key(|own| own.0);
    for ((launch, kernel), nanoseconds) in operations {
        let (source, caller) = launch.unwrap_or_else(|| {
            let names = [samples.name(b"<launch not recorded>"), NameId::NONE, NameId::NONE];
            let unknown = samples.scope(Kind::Entry, names, 0);
            (stream, samples.call(Position::TOP, unknown))
        });
        let (metric, node) =
            (samples.metric(BY_LAUNCH, UNIT), samples.call(Position(caller, None), kernel));
        samples.add(metric, source, node, nanoseconds / 1e3);
    }
}
