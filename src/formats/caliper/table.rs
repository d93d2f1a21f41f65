//! Makes a profile of Caliper's records, giving each column its meaning.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::meaning::{Attribute, Meaning, Operation};
use super::statistics::OverRanks;
use super::units::{Unit, unit_of, version};
use crate::error::Defect;
use crate::formats::support::timeline::SampleTimeline;
use crate::profile::{
    Aggregation, Column, ColumnBuilder, InMemoryValues, Labels, Metric, NOISE, NodeId, Profile,
    Side, Sorting, Source, SourceColumns, Sources, Tree, TreeBuilder, check_metric_count,
    seconds_in, without_residue,
};

/// Caliper prints six decimals, so each value may be off by this much.
const ROUNDING: f64 = 1e-6;

/// A file that has one of these globals and names no rank was summed over the ranks, or is of a
/// program without MPI.
const OF_WHOLE_RUNS: [&str; 4] = ["mpi.world.size", "jobsize", "spot.metrics", "launchdate"];

/// One record's value in one column.
#[derive(Clone, Copy)]
pub struct Entry {
    /// The root stands for all that is outside every region.
    pub node: NodeId,
    pub rank: Option<u64>,
    pub value: f64,
}

pub struct Table {
    pub tree: TreeBuilder,
    pub columns: Vec<(Attribute, Vec<Entry>)>,
    /// The ranks that the records name, in the order in which they come.
    pub ranks: IndexSet<u64, FxBuildHasher>,
    /// The run's globals.
    pub labels: Labels,
    /// The snapshots that have times, and the source of each of their lines.
    pub timeline: (SampleTimeline, Vec<Source>),
}

struct Described {
    attribute: Attribute,
    meaning: Meaning,
    entries: Vec<Entry>,
}

fn summed<'a>(entries: impl IntoIterator<Item = &'a Entry>, tree: &Tree) -> Column {
    let mut column = ColumnBuilder::default();
    entries.into_iter().for_each(|entry| column.add(entry.node, entry.value));
    column.finish(tree.len())
}

/// The columns for stated inclusive costs, and whether children exceed their parent anywhere. Where
/// a rank has no value for a node, it has that of the node's children.
fn from_inclusive<'a>(
    entries: impl IntoIterator<Item = &'a Entry>,
    tree: &Tree,
) -> ([Column; 2], bool) {
    #[derive(Default)]
    struct Sums {
        stated: Option<f64>,
        below: f64,
        child_count: f64,
    }
    let mut pending = BTreeMap::<_, Sums>::new();
    for entry in entries {
        *pending.entry((entry.node, entry.rank)).or_default().stated.get_or_insert(0.0) +=
            entry.value;
    }
    let ([mut inclusive, mut exclusive], mut is_exceeded) =
        (<[ColumnBuilder; 2]>::default(), false);
    while let Some(((node, rank), Sums { stated, below, child_count })) = pending.pop_last() {
        let whole = stated.unwrap_or(below);
        is_exceeded |= below - whole > (child_count + 1.0) * ROUNDING + whole.abs() * 1e-9;
        inclusive.add(node, whole);
        exclusive.add(node, without_residue(whole - below, whole * NOISE));
        if node != NodeId::ROOT {
            let parent = pending.entry((tree.parent(node), rank)).or_default();
            (parent.below, parent.child_count) = (parent.below + whole, parent.child_count + 1.0);
        }
    }
    ([inclusive, exclusive].map(|column| column.finish(tree.len())), is_exceeded)
}

impl Described {
    fn name(&self) -> &str {
        &self.attribute.name
    }

    /// The columns of the sum, or of one rank.
    fn costs<'a>(
        side: Side,
        entries: impl IntoIterator<Item = &'a Entry>,
        tree: &Tree,
    ) -> SourceColumns {
        if side == Side::Exclusive {
            return SourceColumns::Own(summed(entries, tree));
        }
        let [inclusive, exclusive] = from_inclusive(entries, tree).0;
        SourceColumns::Stored(inclusive, exclusive)
    }

    fn metric(&self, tree: &Tree) -> Option<Metric> {
        Some(match self.meaning {
            Meaning::Cost(side) => match Self::costs(side?, &self.entries, tree) {
                SourceColumns::Own(own) => Metric::from_own_costs(self.name(), tree, &own),
                SourceColumns::Stored(inclusive, exclusive) => {
                    Metric::new(self.name(), inclusive, exclusive)
                }
            },
            Meaning::Value(aggregation) => {
                let values = self.entries.iter().map(|entry| (entry.node, entry.value));
                Metric::of_values(self.name(), aggregation, values)
            }
            _ => return None,
        })
    }

    fn is_statistic_of(&self, cost: &Self) -> bool {
        let of = |own: &Self| own.attribute.last_operation();
        of(self).is_some_and(|(_, own)| of(cost) == Some((Operation::Sum, own)))
    }
}

/// Settles what only the values or the other columns can say.
fn settle(columns: &mut [Described], tree: &Tree, notices: &mut Vec<String>) {
    let sums = columns.iter().filter_map(|own| own.attribute.last_operation());
    let sums = FxHashSet::from_iter(sums.filter(|own| own.0 == Operation::Sum).map(|own| own.1));
    for own in columns {
        let has_sum = own.attribute.last_operation().is_some_and(|last| sums.contains(&last.1));
        // Statistics of parts of a region are not those of the region.
        let nodes = FxHashSet::from_iter(own.entries.iter().map(|entry| entry.node));
        own.meaning = match own.meaning {
            Meaning::OverRanks(Operation::Mean) if !has_sum => {
                notices.push(format!("{} is a mean over the ranks. It is added up like a cost, which is exact where all ranks enter the same regions.", own.name()));
                Meaning::Cost(own.attribute.side())
            }
            Meaning::OverRanks(_) if !has_sum => Meaning::Value(Aggregation::Agreed),
            Meaning::OverRanks(_) if nodes.len() < own.entries.len() => Meaning::Unusable,
            meaning => meaning,
        };
        let is_exceeded = || from_inclusive(&own.entries, tree).1;
        if own.meaning == Meaning::Cost(None) {
            let side = if is_exceeded() { Side::Exclusive } else { Side::Inclusive };
            notices.push(format!(
                "{} is taken to be {}, which is a guess from its values.",
                own.name(),
                side.name()
            ));
            own.meaning = Meaning::Cost(Some(side));
        } else if own.meaning == Meaning::Cost(Some(Side::Inclusive)) && is_exceeded() {
            notices.push(format!("In {}, some regions have less than the regions in them, as happens with threads. Their exclusive cost is shown as 0.", own.name()));
        }
    }
}

impl Table {
    pub fn into_profile(self, title: &str) -> Result<Profile, Defect> {
        check_metric_count(self.columns.len())?;
        let Self { tree, columns, mut ranks, labels, timeline } = self;
        let global = |name: &str| labels.iter().find(|own| own.0 == name).map(|own| &*own.1);
        let version = global("cali.caliper.version").and_then(version);
        let world_size = global("mpi.world.size").and_then(|size| size.parse().ok());
        if ranks.is_empty() {
            ranks.extend(global("mpi.rank").and_then(|rank| rank.parse::<u64>().ok()));
        }
        let (tree, new_id) = tree.finish(|_| true);
        let (mut notices, mut outside) = (Vec::new(), FxHashMap::default());
        let describe = |(attribute, mut entries): (Attribute, Vec<Entry>)| {
            let strays = entries.iter().filter(|entry| entry.node == NodeId::ROOT);
            outside.insert(attribute.name.clone(), strays.map(|entry| entry.value).sum::<f64>());
            entries.retain(|entry| entry.node != NodeId::ROOT);
            entries.iter_mut().for_each(|entry| entry.node = new_id[entry.node.index()]);
            Described { meaning: attribute.meaning(!ranks.is_empty()), attribute, entries }
        };
        let mut columns = Vec::from_iter(columns.into_iter().map(describe));
        settle(&mut columns, &tree, &mut notices);

        let mut metrics = Vec::new();
        for own in &columns {
            let Some(metric) = own.metric(&tree) else { continue };
            metrics.push((Metric { unit: unit(own, version, &mut notices), ..metric }, own));
        }
        put_in_order(&mut metrics);
        let (metrics, described): (Vec<_>, Vec<_>) = metrics.into_iter().unzip();
        let mut profile = Profile::new(title.to_owned(), "Caliper", tree, metrics);
        if ranks.is_empty() {
            add_statistics(&mut profile, &described, &columns, world_size);
        } else {
            notices.extend(add_ranks(&mut profile, &described, &ranks));
        }

        if let Some((metric, own)) = profile.metrics.first().zip(described.first())
            && let share @ 0.01.. = outside[own.name()] / metric.total()
            && own.meaning == Meaning::Cost(Some(Side::Exclusive))
        {
            let (percent, name) = (100.0 * share, own.name());
            notices.push(format!(
                "What lies outside every region is left out. It would add {percent:.0}% to {name}."
            ));
        }
        let has_statistics = !profile.sources.stored.formulas.is_empty();
        let unused = columns.iter().filter(|own| {
            own.meaning == Meaning::Unusable
                || (matches!(own.meaning, Meaning::OverRanks(_)) && !has_statistics)
        });
        let unused = Vec::from_iter(unused.map(Described::name)).join(", ");
        notices.extend((!unused.is_empty()).then(|| format!("These columns are not shown, since their values can't be combined over rows: {unused}.")));
        profile.notices = notices;
        profile.sources.is_whole_run = match ranks.len() {
            0 => {
                profile.sources.are_only_summed
                    || OF_WHOLE_RUNS.iter().any(|&own| global(own).is_some())
            }
            count => world_size.is_some_and(|size| size as usize == count),
        };
        profile.trace = timeline.0.finish(title, &timeline.1, &new_id);
        profile.set_labels(labels);
        Ok(profile)
    }
}

fn unit(
    column: &Described,
    version: Option<(u32, u32)>,
    notices: &mut Vec<String>,
) -> Option<String> {
    let has_fractions = column.entries.iter().any(|entry| entry.value.fract() != 0.0);
    let unstated = format!("The file states no unit for {}.", column.name());
    match unit_of(&column.attribute, version, has_fractions) {
        Unit::Known(unit) => return Some(unit),
        Unit::Guessed(unit) => {
            notices.push(format!("{unstated} From its values, the guess is {unit}."));
            return Some(unit.to_owned());
        }
        Unit::Unknown => notices
            .push(format!("{unstated} Its unit is unknown, so it is shown as plain numbers.")),
        Unit::None => {}
    }
    None
}

/// Exclusive costs lead, unless only an inclusive one is a time. Values come last.
fn put_in_order(metrics: &mut [(Metric, &Described)]) {
    let is_time = |metric: &Metric| metric.unit.as_deref().and_then(seconds_in).is_some();
    let is_exclusive = |own: &Described| own.meaning == Meaning::Cost(Some(Side::Exclusive));
    let has_exclusive_time =
        metrics.iter().any(|(metric, own)| is_time(metric) && is_exclusive(own));
    let rank = |(metric, own): &(Metric, &Described)| match own.meaning {
        Meaning::Cost(Some(Side::Inclusive)) if is_time(metric) && !has_exclusive_time => 0,
        Meaning::Cost(Some(Side::Exclusive)) => 1,
        Meaning::Cost(_) => 2,
        _ => 3,
    };
    metrics.order_by_key(rank);
    for own in metrics.iter_mut().skip(1) {
        own.0.shown = rank(own) <= 1;
    }
}

/// Returns a notice if some records belong to no rank.
fn add_ranks(
    profile: &mut Profile,
    described: &[&Described],
    ranks: &IndexSet<u64, FxBuildHasher>,
) -> Option<String> {
    let (tree, mut columns, mut has_unranked) = (profile.tree.clone(), FxHashMap::default(), false);
    for (metric, own) in profile.metrics.iter().zip(described) {
        let Meaning::Cost(Some(side)) = own.meaning else { continue };
        let mut by_source = FxHashMap::<usize, Vec<_>>::default();
        for entry in &own.entries {
            // Records from before MPI_Init have no rank.
            let stated = entry.rank.and_then(|rank| ranks.get_index_of(&rank));
            match stated.or((ranks.len() == 1).then_some(0)) {
                Some(source) => by_source.entry(source).or_default().push(entry),
                None => has_unranked |= entry.value != 0.0,
            }
        }
        let costs = |(source, entries)| (source, Described::costs(side, entries, &tree));
        columns.insert(metric.name.clone(), by_source.into_iter().map(costs).collect());
    }
    let list = ranks.iter().map(|&rank| Source(vec![("rank".into(), rank)])).collect();
    profile.sources = Sources::new(list, InMemoryValues { tree, columns });
    let notice = "Some records have no rank, as those from before MPI_Init. They count in the sums, but not for any one rank.";
    has_unranked.then(|| notice.to_owned())
}

fn add_statistics(
    profile: &mut Profile,
    costs: &[&Described],
    all: &[Described],
    world_size: Option<u32>,
) {
    let Profile { metrics, tree, sources, .. } = profile;
    for (metric, cost) in metrics.iter().zip(costs) {
        let Meaning::Cost(Some(side)) = cost.meaning else { continue };
        // Only a sole outermost region has the statistics of the whole run.
        let tops = Vec::from_iter(
            tree.children(NodeId::ROOT).filter(|&top| metric.inclusive.get(top) != 0.0),
        );
        let with_root = |entries: &[Entry]| {
            let top = entries.iter().find(|entry| side == Side::Inclusive && tops == [entry.node]);
            let root = Entry {
                node: NodeId::ROOT,
                rank: None,
                value: top.map_or(f64::NAN, |top| top.value),
            };
            summed(entries.iter().chain([&root]), tree)
        };
        let [min, mean, max] = [Operation::Min, Operation::Mean, Operation::Max].map(|operation| {
            let mut own = all.iter().filter(|own| own.meaning == Meaning::OverRanks(operation));
            own.find(|own| own.is_statistic_of(cost)).map(|own| with_root(&own.entries))
        });
        if min.is_none() && mean.is_none() && max.is_none() {
            continue;
        }
        let statistics = OverRanks { sum: metric.column(side).clone(), min, mean, max };
        let Some(count) = world_size.map(f64::from).or(statistics.rank_count()) else { continue };
        statistics.store(&metric.name, side, count, &mut sources.stored);
        sources.are_only_summed = true;
        sources.least_rank_count = sources.least_rank_count.max(count as usize);
    }
}
