//! Ranks, threads and streams. Their values stay in the file until a view asks for them.

use std::pin::Pin;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Column, Cost, NodeId, Side, Tree, costs_from_own, costs_of};
use crate::error::Result;
use crate::profile::statistics::Accumulator;

/// A source's ids, each a kind and a value, from the largest unit to the smallest: `node 0`,
/// `rank 3`, `thread 1`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Source(pub Vec<(Arc<str>, u64)>);

const NO_NUMBER: u64 = u64::MAX;

impl Source {
    pub fn of_thread(rank: u64, thread: u64) -> Self {
        Self(vec![("rank".into(), rank), ("thread".into(), thread)])
    }

    /// An id that is a name and no number, such as a thread's name or `handler=login`.
    pub fn text_id(text: &str) -> (Arc<str>, u64) {
        (text.into(), NO_NUMBER)
    }

    /// The kinds of its ids. Of `handler=login` that is `handler`, and a plain name has none.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|(kind, value)| match *value {
            NO_NUMBER => Some(kind.split_once('=')?.0),
            _ => Some(&**kind),
        })
    }

    pub fn is_gpu(&self) -> bool {
        self.0.iter().any(|id| id.0.starts_with("GPU "))
    }

    /// The id of this kind, as a label shows it.
    pub fn label_of(&self, kind: &str) -> Option<String> {
        let mut alone = self.0.iter().map(|id| Self(vec![id.clone()]));
        alone.find(|own| own.kinds().eq([kind])).map(|own| own.label())
    }

    pub fn id(&self, kind: &str) -> Option<u64> {
        self.0.iter().find(|id| &*id.0 == kind && id.1 != NO_NUMBER).map(|id| id.1)
    }

    /// The thread's number, also where its kind has its name, as in perf's `app thread 4711`.
    pub fn thread(&self) -> Option<u64> {
        let is_thread = |kind: &str| kind.rsplit(' ').next() == Some("thread");
        self.0.iter().find(|id| is_thread(&id.0) && id.1 != NO_NUMBER).map(|id| id.1)
    }

    pub fn label(&self) -> String {
        // A database may have 100,000 sources, so the label grows in one buffer.
        let mut label = String::with_capacity(32);
        for (index, (kind, value)) in self.0.iter().enumerate() {
            label.extend([if index > 0 { " " } else { "" }, kind]);
            if *value != NO_NUMBER {
                label.extend([" ", &value.to_string()]);
            }
        }
        label
    }
}

pub type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;
/// Takes a source, a position among the metrics that were asked for, and the costs.
pub type Visit<'a> = dyn FnMut(usize, usize, &[Cost]) + 'a;
/// For each node that was asked for, sources and their values. A source may come more than once.
pub type ByNode = Vec<Vec<(usize, f64)>>;

pub type NodeStatistics = Box<dyn Fn(NodeId) -> Accumulator>;

pub trait SourceValues: std::any::Any + Send + Sync {
    /// Visits `sources` in their order. They are all fetched at once.
    fn scan<'a>(
        &'a self,
        metrics: &'a [&'a str],
        sources: &'a [usize],
        visit: &'a mut Visit<'_>,
    ) -> Pending<'a, ()>;

    /// About how many bytes a scan of all sources reads.
    fn size(&self) -> u64;

    /// The statistics of each node over the sources that are not idle, if they were computed in
    /// advance.
    fn statistics<'a>(&'a self, _metric: &str, _side: Side) -> Option<Pending<'a, NodeStatistics>> {
        None
    }

    /// The sources' values at `nodes`, if the format also stores its values by node.
    fn look_up<'a>(
        &'a self,
        _metric: &'a str,
        _side: Side,
        _nodes: &'a [NodeId],
    ) -> Option<Pending<'a, ByNode>> {
        None
    }
}

pub struct Sources {
    pub list: Vec<Source>,
    /// The values of single sources. Without them, the profile is one source, whose values are its
    /// sums.
    pub values: Option<Box<dyn SourceValues>>,
    /// How many sources are in the sums, but have no values of their own at hand.
    pub missing: usize,
    /// Whether the only listed source stands for an unknown number of sources.
    pub are_only_summed: bool,
    /// Whether the file holds all ranks of its run, even if that is one.
    pub is_whole_run: bool,
    /// Whether the sources are sets of samples with the same labels, and so no threads.
    pub are_label_sets: bool,
    /// Whether the threads of a rank have different jobs, so that equal work can't be expected.
    pub have_roles: bool,
    /// Whether a source may be the sum of many threads, so that its time says nothing of the run's.
    pub mixes_threads: bool,
    pub stored: StoredStatistics,
    /// A lower bound on the number of ranks, where something other than the list, such as a trace,
    /// shows more.
    pub least_rank_count: usize,
    /// Where the sources name several processes and no ranks, the ids of those that do the work.
    pub processes: Arc<[u64]>,
    /// For each `node` that the sources name, a number that means the same machine in every profile.
    pub hosts: FxHashMap<u64, u64>,
    /// Whether Callscope gave the sources their ranks when it wrote the file, and whether it only counted them off.
    pub were_ranks_inferred: bool,
    pub are_ranks_guessed: bool,
}

impl Default for Sources {
    fn default() -> Self {
        Self {
            list: vec![Source::default()],
            values: None,
            missing: 0,
            are_only_summed: false,
            is_whole_run: false,
            are_label_sets: false,
            have_roles: false,
            mixes_threads: false,
            least_rank_count: 1,
            processes: Arc::default(),
            hosts: FxHashMap::default(),
            were_ranks_inferred: false,
            are_ranks_guessed: false,
            stored: StoredStatistics::default(),
        }
    }
}

impl Sources {
    pub fn new(list: Vec<Source>, values: impl SourceValues + 'static) -> Self {
        Self { list, values: Some(Box::new(values)), ..Self::default() }
    }
}

/// Statistics over sources that a file holds as accumulators, with formulas to finish them.
#[derive(Default)]
pub struct StoredStatistics {
    /// The accumulators' columns, by the number that a formula writes after `$`.
    pub columns: FxHashMap<u32, Column>,
    /// For each of those columns, the formula that joins its values at two nodes.
    pub combiners: FxHashMap<u32, String>,
    pub formulas: Vec<StoredFormula>,
}

pub struct StoredFormula {
    pub metric: String,
    pub side: Side,
    /// The statistic's name in HPCToolkit: `Mean`, `StdDev`, `Min`, `Mean:num-src`.
    pub statistic: String,
    pub text: String,
}

/// The values of one metric for one source, where a format has them in the same file as the tree.
pub enum SourceColumns {
    Own(Column),
    Stored(Column, Column),
}

pub struct InMemoryValues {
    pub tree: Arc<Tree>,
    /// The columns by metric, and then by source.
    pub columns: FxHashMap<String, FxHashMap<usize, SourceColumns>>,
}

impl SourceValues for InMemoryValues {
    fn scan<'a>(
        &'a self,
        metrics: &'a [&'a str],
        sources: &'a [usize],
        visit: &'a mut Visit<'_>,
    ) -> Pending<'a, ()> {
        Box::pin(async move {
            for &source in sources {
                for (position, &name) in metrics.iter().enumerate() {
                    let costs =
                        match self.columns.get(name).and_then(|columns| columns.get(&source)) {
                            None => continue,
                            Some(SourceColumns::Stored(inclusive, exclusive)) => {
                                costs_of(inclusive, exclusive)
                            }
                            Some(SourceColumns::Own(own)) => costs_from_own(&self.tree, own),
                        };
                    visit(source, position, &costs);
                }
            }
            Ok(())
        })
    }

    fn size(&self) -> u64 {
        let of_metric = |columns: &FxHashMap<usize, SourceColumns>| {
            let size = |columns: &SourceColumns| match columns {
                SourceColumns::Own(Column::Sparse { nodes, .. }) => 64 * nodes.len() as u64,
                _ => self.tree.len() as u64,
            };
            columns.values().map(size).sum()
        };
        self.columns.values().map(of_metric).max().unwrap_or(0)
    }
}
