//! A merged profile, the metrics that can be asked of it, and its caches.

use std::cell::{OnceCell, RefCell, RefMut};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::statistics_cache::StatisticsCache;
use crate::analysis::{Categories, Definition, MergedProfile, MetricRegistry};
use crate::profile::{NodeId, Profile, Tree};
use crate::views::{Rows, Shape, SharedRows};

/// Clones are cheap, and share the caches. Nothing that a query answers depends on who asked before.
#[derive(Clone)]
pub struct Query {
    merged: Arc<MergedProfile>,
    formulas: Rc<[Definition]>,
    registry: Rc<MetricRegistry>,
    generation: u32,
    revision: u32,
    rows: Rc<RefCell<BTreeMap<Shape, SharedRows>>>,
    categories: Rc<OnceCell<Categories>>,
    statistics: Rc<RefCell<StatisticsCache>>,
}

/// It is never the same twice, so that not even two sessions can mistake each other's row ids.
fn fresh_number() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Query {
    pub fn new(merged: Arc<MergedProfile>) -> Self {
        let generation = fresh_number();
        Self {
            registry: Rc::new(MetricRegistry::new(merged.clone(), &[])),
            merged,
            formulas: Rc::default(),
            generation,
            revision: generation,
            rows: Rc::default(),
            categories: Rc::default(),
            statistics: Rc::default(),
        }
    }

    /// The same profile and caches, with these as the user's formulas.
    pub fn with_formulas(&self, formulas: &[Definition]) -> Self {
        if *self.formulas == *formulas {
            return self.clone();
        }
        Self {
            formulas: formulas.into(),
            registry: Rc::new(MetricRegistry::new(self.merged.clone(), formulas)),
            revision: fresh_number(),
            ..self.clone()
        }
    }

    /// The query of the subtrees of `nodes` alone, which must be ascending.
    pub fn extracted(&self, nodes: &[NodeId]) -> Self {
        Self::new(Arc::new(self.merged.extracted(nodes))).with_formulas(&self.formulas)
    }

    pub fn merged(&self) -> &Arc<MergedProfile> {
        &self.merged
    }

    pub fn profile(&self) -> &Profile {
        &self.merged.profile
    }

    pub fn tree(&self) -> &Tree {
        &self.merged.profile.tree
    }

    pub fn formulas(&self) -> &[Definition] {
        &self.formulas
    }

    pub fn registry(&self) -> &MetricRegistry {
        &self.registry
    }

    /// Among queries of one generation, a row's or a node's id means the same.
    pub fn generation(&self) -> u32 {
        self.generation
    }

    /// Among queries of one revision, a metric's name means the same too.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    /// The rows of a source file are not to be had here, since they depend on the file.
    pub fn rows(&self, shape: Shape) -> SharedRows {
        let make = || SharedRows::new(Rows::new(self.profile(), shape));
        self.rows.borrow_mut().entry(shape).or_insert_with(make).clone()
    }

    pub fn categories(&self) -> &Categories {
        self.categories.get_or_init(|| self.merged.categories())
    }

    /// Grows whenever statistics of all rows have arrived.
    pub fn pass_count(&self) -> u32 {
        self.statistics.borrow().pass_count
    }

    pub(super) fn statistics(&self) -> RefMut<'_, StatisticsCache> {
        self.statistics.borrow_mut()
    }

    /// About how much memory the merged profile, the rows and the statistics take.
    pub(super) fn byte_size(&self) -> usize {
        let rows: usize = self.rows.borrow().values().map(|rows| rows.get().byte_size()).sum();
        self.merged.byte_size() + rows + self.statistics.borrow().byte_size()
    }
}
