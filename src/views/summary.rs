//! A run's summary in words, as the page and the reports show it.

use serde::Serialize;

use super::{percent, readable};
use crate::analysis::{Category, Factors, MergedProfile, RankMap, Summary};

/// Below this share of the elapsed time on their cores, ranks were held up by something that the profile
/// doesn't show.
pub const MOSTLY_ON_CORE: f64 = 0.8;
const MOST_RANGES: usize = 4;
/// From this share on, the bar's percents are visibly lower than the table's.
const LEAST_SHORTFALL: f64 = 0.05;

/// The chroma and the hue in Oklch. Neighbours in the bar differ in the common forms of colour blindness too.
pub fn tint(category: Category) -> [f64; 2] {
    [[0.1, 250.], [0.13, 50.], [0.11, 100.], [0.1, 310.], [0.1, 165.], [0.1, 5.], [0.0, 0.]]
        [category as usize]
}

#[derive(Clone, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct SummaryView {
    pub name: String,
    /// The elapsed time, the ranks and the threads, and how busy the GPUs were.
    pub facts: Vec<String>,
    /// A sentence on how much of the allocation is useful.
    pub headline: Option<String>,
    /// The categories that have any time.
    pub shares: Vec<CategoryShare>,
    /// The tree of efficiencies, in preorder.
    pub factors: Vec<FactorView>,
    /// What limits the meaning of the numbers.
    pub cautions: Vec<String>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct CategoryShare {
    pub category: Category,
    pub title: &'static str,
    pub share: f64,
    pub text: String,
    pub tint: [f64; 2],
}

#[derive(Clone, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct FactorView {
    /// The same in every run.
    pub id: usize,
    pub title: &'static str,
    /// Whether it is a factor of the one above it.
    pub nested: bool,
    pub value: f64,
    pub text: String,
}

fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn seconds(value: f64) -> String {
    readable(value, Some("s"))
}

impl SummaryView {
    pub fn new(summary: &Summary, merged: &MergedProfile) -> Self {
        let least = if summary.is_least_elapsed { "at least " } else { "" };
        let is_range = merged.setup.excerpt.is_some();
        let busy = summary.efficiency.gpus.map(|own| format!(", {}", percent(own.parallel)));
        let facts = [
            summary.elapsed.map(|own| match is_range {
                true => format!("a range of {}", seconds(own)),
                false => format!("{least}{} elapsed", seconds(own)),
            }),
            Some(counted(summary.ranks, "rank")),
            summary.threads.map(|own| counted(own, "thread")),
            summary.gpu_time.map(|own| {
                format!("GPUs busy for {} in all{}", seconds(own), busy.unwrap_or_default())
            }),
        ];
        let shares = summary.shares.iter().flat_map(|all| Category::ALL.into_iter().zip(*all));
        let shares = shares.filter(|own| own.1 > 1e-9).map(|(category, share)| CategoryShare {
            category,
            title: category.title(),
            share,
            text: percent(share),
            tint: tint(category),
        });
        let (ranks, threads) = (summary.efficiency.ranks, summary.efficiency.threads);
        let waits = summary
            .shares
            .map_or(0.0, |own| own[Category::Mpi as usize] + own[Category::OpenMp as usize]);
        let useful = ranks.filter(|_| summary.is_whole && summary.is_team && waits > 0.0);
        let useful = useful.map(|own| own.parallel * threads.map_or(1.0, |own| own.parallel));
        Self {
            name: summary.name.clone(),
            facts: facts.into_iter().flatten().collect(),
            headline: useful.map(|own| {
                let whole = match summary.on_core.is_some_and(|own| own < MOSTLY_ON_CORE) {
                    true => "its time on the cores",
                    false => "what it pays for",
                };
                let place = if is_range { "In this range, the" } else { "The" };
                format!("{place} run uses {:.0}% of {whole}.", 100.0 * own)
            }),
            shares: shares.collect(),
            factors: factors(summary),
            cautions: cautions(summary, merged),
        }
    }
}

fn factors(summary: &Summary) -> Vec<FactorView> {
    const TITLES: [&str; 9] = [
        "Parallel efficiency",
        "Load balance",
        "Communication",
        "Thread efficiency",
        "Load balance",
        "Synchronisation",
        "GPU efficiency",
        "Load balance",
        "Orchestration",
    ];
    let own = summary.efficiency;
    let has_mpi = summary.shares.is_some_and(|own| own[Category::Mpi as usize] > 0.0);
    let values = [own.ranks.filter(|_| summary.ranks > 1 || has_mpi), own.threads, own.gpus];
    let values = values.into_iter().flat_map(|own| {
        let all = own.map(|Factors { parallel, load_balance, communication }| {
            [parallel, load_balance, communication]
        });
        all.map_or([None; 3], |all| all.map(Some))
    });
    let view = |(id, value): (usize, Option<f64>)| {
        let (title, value) = (TITLES[id], value.filter(|own| !own.is_nan())?);
        let text = if value == 0.0 { "0%".to_owned() } else { percent(value) };
        Some(FactorView { id, title, nested: id % 3 > 0, value, text })
    };
    values.enumerate().filter_map(view).collect()
}

fn cautions(summary: &Summary, merged: &MergedProfile) -> Vec<String> {
    let metric = summary.metric.map(|own| merged.profile.metrics[own].bare_name());
    let lacks_mpi = summary.shares.is_some_and(|own| own[Category::Mpi as usize] == 0.0);
    let off_core = summary.on_core.filter(|&own| own < MOSTLY_ON_CORE).map(|own| {
        format!(
            "The {} for only {} of the elapsed time. The shares are of that part.",
            if summary.ranks > 1 { "ranks were on their cores" } else { "program was on a core" },
            percent(own)
        )
    });
    let unknown = match (metric, summary.is_summed && summary.ranks > 1) {
        (None, _) => {
            Some("No metric measures the time of the CPUs, so where that went is unknown.")
        }
        _ if summary.is_unread => {
            Some("Efficiencies need the single ranks, which are not read yet.")
        }
        (_, true) if summary.elapsed.is_some() => Some(
            "The files lack the values of single ranks. For efficiencies, profile a range of the trace.",
        ),
        (_, true) => {
            Some("The files lack the values of single ranks, so efficiencies are unknown.")
        }
        _ if lacks_mpi && summary.ranks > 1 && summary.is_whole => {
            Some("No call of MPI is to be seen, so waiting for other ranks counts as work.")
        }
        _ => None,
    };
    let damage = summary
        .is_damaged
        .then(|| "Some files are missing or damaged, so these numbers may be wrong.".to_owned());
    let shortfall = (summary.shortfall >= LEAST_SHORTFALL).then(|| {
        format!(
            "Threads fall short of the longest by {}. That is idle here, and in no other percent.",
            percent(summary.shortfall)
        )
    });
    let rules =
        summary.unused_rules.iter().map(|rule| format!("The rule {rule} applies to no function."));
    [damage, off_core, unknown.map(str::to_owned), shortfall]
        .into_iter()
        .flatten()
        .chain(rules)
        .collect()
}

/// `ranks 1 to 62`, or `rank 0`.
pub fn group_title(map: &RankMap, members: &[usize]) -> String {
    let ranges = map.ranges(members);
    let text = |&[first, last]: &[u64; 2]| match last - first {
        0 => first.to_string(),
        1 => format!("{first}, {last}"),
        _ => format!("{first} to {last}"),
    };
    let listed = Vec::from_iter(ranges.iter().take(MOST_RANGES).map(text)).join(", ");
    let steps = || members.windows(2).map(|pair| map.numbers[pair[1]] - map.numbers[pair[0]]);
    match (members.len(), ranges.len() > MOST_RANGES) {
        (1, _) => format!("{} {listed}", map.kind),
        (_, false) => format!("{}s {listed}", map.kind),
        (_, true) if steps().min() == steps().max() => {
            let (last, step) = (ranges[ranges.len() - 1][1], ranges[1][0] - ranges[0][0]);
            format!("{}s {} to {last} in steps of {step}", map.kind, ranges[0][0])
        }
        (count, true) => format!("{count} {}s ({listed}, …)", map.kind),
    }
}

/// A sentence on the groups that work longest, if some do.
pub fn slow_groups(map: &RankMap) -> Option<String> {
    let slow = map.slow.as_ref()?;
    let verb = if slow.members.len() == 1 { "works" } else { "work" };
    let place = match &slow.nodes[..] {
        [] => String::new(),
        [only] => format!(", and share node {only}"),
        several => format!(", and have {} nodes to themselves", several.len()),
    };
    let mut who = group_title(map, &slow.members);
    who[..1].make_ascii_uppercase();
    Some(format!("{who} {verb} {:.2} times as long as the others{place}.", slow.ratio))
}
