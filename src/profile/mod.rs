//! Plain data: names, scopes, the tree and its metric columns.

mod aggregation;
mod column;
pub mod corrections;
mod cost;
mod demangling;
pub mod gpu_metrics;
mod limits;
mod metadata;
mod metric;
mod scope;
mod sorting;
mod source;
mod spellings;
pub mod statistics;
mod taxonomy;
mod text_search;
mod trace;
mod tree;

use std::sync::Arc;

pub use aggregation::Aggregation;
pub use column::{Column, ColumnBuilder};
pub use cost::{Cost, Side, costs_from_own, costs_of};
pub use gpu_metrics::is_gpu_metric;
pub use limits::{MOST_SOURCES, check_metric_count, check_source_count};
pub use metadata::{Labels, clipped};
pub use metric::{
    Fitted, Metric, NOISE, SIX_DIGITS, bytes_in, conversion, in_run, is_same_unit, seconds_in,
    unit_in, without_residue,
};
pub use scope::{Kind, NameId, Scope, ScopeId, Scopes, base_name};
pub use sorting::Sorting;
pub use source::{
    ByNode, InMemoryValues, NodeStatistics, Pending, Source, SourceColumns, SourceValues, Sources,
    StoredFormula, StoredStatistics, Visit,
};
pub use spellings::{in_sentence, shortened, spellings};
pub use taxonomy::{MetricDescriptor, NumberedColumn, Taxonomy};
pub use text_search::TextSearch;
pub use trace::{
    ABSENT, Event, ExactEvents, IDLE, Message, NO_ACTIVITY, Record, Records, Span, TakeRecords,
    Trace, TraceFile, TraceLine, Traced, UNKNOWN,
};
pub use tree::{Mark, NewNode, NodeId, Tree, TreeBuilder};

/// What a reader makes of one input. It never changes afterwards.
pub struct Profile {
    pub title: String,
    pub format: &'static str,
    pub tree: Arc<Tree>,
    /// The metrics' names are unique.
    pub metrics: Vec<Metric>,
    pub deferred: Option<Deferred>,
    pub sources: Sources,
    /// The file's metadata. The names are unique.
    pub labels: Labels,
    pub taxonomy: Taxonomy,
    pub trace: Option<Arc<Traced>>,
    /// If the profile is only the first screen from an index, how many contexts that leaves out.
    pub unread: Option<u32>,
    /// The relative error of a difference between the profile's values.
    pub rounding: f64,
    /// The memory accesses of a data-centric profile, by ascending node.
    pub accesses: Vec<MemoryAccess>,
    /// What the user should know before trusting the numbers.
    pub notices: Vec<String>,
    /// The notices that mean that numbers are wrong or missing, each with its kind.
    pub warnings: Vec<(DataWarning, String)>,
    /// The number of samples, if the profile has only one metric and the reader has counted them.
    pub sample_count: Option<f64>,
    /// Of a published study, its runs. The profile itself is then only their tree.
    pub runs: Vec<Arc<Profile>>,
    /// Of such a run, the folder on its site that has all of it.
    pub published: Option<String>,
}

/// The metrics of a large file that are read only when they are asked for. Until then the profile
/// lacks them, so that nothing can take them for zero.
pub struct Deferred {
    pub names: Vec<String>,
    pub reader: Arc<dyn MoreMetrics>,
}

pub trait MoreMetrics: Send + Sync {
    /// The same profile, with those of `names` that the file has.
    fn read<'a>(&'a self, names: &'a [String]) -> Pending<'a, Profile>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum DataWarning {
    /// Files are missing or cut short, and their cost with them.
    MissingFiles,
    /// The values of some sources are missing, but the sums are whole.
    MissingValues,
    SkippedLines,
    Totals,
}

/// What a data-centric profile knows about the memory that a statement touches.
#[derive(Clone, Copy, Debug)]
pub struct MemoryAccess {
    pub node: NodeId,
    pub allocator: Option<NodeId>,
    pub address: Option<u64>,
}

impl Profile {
    /// The `format` of a database that Callscope has written of a Cube file or an OTF2 archive.
    pub const DATABASE_WITH_PARADIGMS: &str = "HPCToolkit v4, from Score-P";

    /// As `unread`, it says that nobody has counted the contexts that are left out.
    pub const UNCOUNTED: u32 = u32::MAX;

    /// Whether its modules are Score-P's paradigms, such as `mpi`.
    pub fn has_paradigms(&self) -> bool {
        matches!(self.format, "Cube" | "OTF2" | Self::DATABASE_WITH_PARADIGMS)
    }

    pub fn new(
        title: String,
        format: &'static str,
        tree: impl Into<Arc<Tree>>,
        mut metrics: Vec<Metric>,
    ) -> Self {
        make_unique(metrics.iter_mut().map(|metric| &mut metric.name));
        let (tree, accesses, notices) = (tree.into(), Vec::new(), Vec::new());
        let (sources, taxonomy) = Default::default();
        Self {
            title,
            format,
            tree,
            metrics,
            deferred: None,
            sources,
            labels: Labels::new(),
            taxonomy,
            trace: None,
            unread: None,
            rounding: NOISE,
            accesses,
            notices,
            warnings: Vec::new(),
            sample_count: None,
            runs: Vec::new(),
            published: None,
        }
    }

    /// A profile that is derived from this one. It has no sources or trace of its own: a run holds
    /// those.
    pub fn with_tree(&self, tree: Arc<Tree>, metrics: Vec<Metric>) -> Self {
        let (title, notices, (sources, taxonomy, accesses)) =
            (self.title.clone(), self.notices.clone(), Default::default());
        Self {
            title,
            tree,
            metrics,
            deferred: None,
            sources,
            taxonomy,
            trace: None,
            accesses,
            notices,
            labels: self.labels.clone(),
            warnings: self.warnings.clone(),
            runs: Vec::new(),
            published: None,
            ..*self
        }
    }

    pub fn set_labels(&mut self, items: impl IntoIterator<Item = (String, String)>) {
        let (labels, notice) = metadata::labels_of(items);
        self.labels = labels;
        self.notices.extend(notice);
    }

    pub fn warn(&mut self, warning: DataWarning, notices: impl IntoIterator<Item = String>) {
        for notice in notices {
            self.notices.push(notice.clone());
            self.warnings.push((warning, notice));
        }
    }

    /// Marks the metrics that have negative values beyond rounding, and says what follows for them.
    pub fn mark_signed(&mut self) {
        for metric in self.metrics.iter_mut().filter(|metric| metric.is_summed()) {
            let least = -(metric.total() * self.rounding).abs();
            metric.is_signed = Side::BOTH
                .into_iter()
                .any(|side| metric.column(side).entries().any(|(_, value)| value < least));
            self.notices.extend(metric.is_signed.then(|| {
                format!(
                    "{} has negative values. Rows are ranked and drawn by magnitude, and a percent \
                     is of the sum of all magnitudes. Findings don't look for hot spots in it.",
                    metric.name
                )
            }));
        }
    }

    /// The metrics of a run, which stand together, and the position of the first.
    pub fn metrics_of_run(&self, run: usize) -> (usize, &[Metric]) {
        let measured = self.metrics.len()
            - self.metrics.iter().rev().take_while(|own| own.is_computed).count();
        let [first, end] =
            [run, run + 1].map(|run| self.metrics[..measured].partition_point(|own| own.run < run));
        (first, &self.metrics[first..end])
    }

    /// The ranks that the sources name, ascending.
    pub fn stated_ranks(&self) -> Vec<u64> {
        let mut ranks: Vec<_> = self.sources.list.iter().filter_map(|own| own.id("rank")).collect();
        ranks.sort_unstable();
        ranks.dedup();
        ranks
    }

    pub fn has_ranks(&self) -> bool {
        self.sources.least_rank_count > 1
            || self.sources.list.iter().any(|own| own.id("rank").is_some())
    }

    pub fn rank_count(&self) -> u32 {
        let Sources { least_rank_count, processes, .. } = &self.sources;
        self.stated_ranks().len().max(processes.len()).max(*least_rank_count) as u32
    }

    pub fn access(&self, node: NodeId) -> Option<MemoryAccess> {
        let found = self.accesses.binary_search_by_key(&node, |access| access.node);
        found.ok().map(|index| self.accesses[index])
    }
}

/// Appends ` #2`, ` #3` and so on to names that occurred before.
pub fn make_unique<'a>(names: impl IntoIterator<Item = &'a mut String>) {
    let mut uses = rustc_hash::FxHashMap::<String, u32>::default();
    for name in names {
        loop {
            let count = uses.entry(name.clone()).or_default();
            *count += 1;
            if *count == 1 {
                break;
            }
            *name = format!("{name} #{count}");
        }
    }
}
