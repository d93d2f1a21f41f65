//! Caliper's json-split. Its records hold exclusive values of a region or call path, for one rank.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Deserialize;
use serde_json::Value;

use super::format::{Format, Found, Layout};
use super::support::head::contains;
use super::support::json;
use super::support::lines::without_byte_order_mark;
use crate::error::{Defect, Result};
use crate::profile::{
    ColumnBuilder, InMemoryValues, Kind, Metric, NodeId, Profile, Scope, Source, SourceColumns,
    Sources, TreeBuilder,
};

pub const FORMAT: Format = Format {
    description: "Caliper's json-split",
    layout: Layout::File,
    recognises,
    read: |found| Box::pin(read(found)),
};

const RANK: &str = "mpi.rank";
/// The columns that can give the tree, in the order of preference.
const TREE_COLUMNS: [&str; 2] = ["path", "source.function#callpath.address"];

#[derive(Deserialize)]
struct Document {
    data: Vec<Vec<Value>>,
    columns: Vec<String>,
    column_metadata: Vec<ColumnMetadata>,
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct ColumnMetadata {
    is_value: bool,
    #[serde(rename = "attribute.unit")]
    unit: Option<String>,
}

#[derive(Deserialize)]
struct Node {
    label: Value,
    parent: Option<usize>,
}

/// Caliper writes `data` first, and that can be longer than the head.
fn recognises(head: &[u8]) -> bool {
    let text = without_byte_order_mark(head).iter().filter(|byte| !byte.is_ascii_whitespace());
    let start: Vec<_> = text.take(10).copied().collect();
    start == b"{\"data\":[[" || (start.starts_with(b"{") && contains(head, "\"column_metadata\""))
}

async fn read(found: &Found) -> Result<Profile> {
    let file = &found.main;
    let document = json::read(file).await?;
    profile_of(&document, found.name()).map_err(|defect| file.error(defect))
}

fn profile_of(document: &Document, title: &str) -> Result<Profile, Defect> {
    let position = |name: &str| document.columns.iter().position(|column| column == name);
    let tree_column = TREE_COLUMNS.into_iter().find_map(position).ok_or(Defect::Unsupported(
        "it has neither regions nor call paths. Have Caliper's query group by path.",
    ))?;
    let rank_column = position(RANK);
    let described = document.columns.iter().zip(&document.column_metadata).enumerate();
    let metrics: Vec<_> =
        described.filter(|(_, (name, about))| about.is_value && is_additive(name)).collect();

    let mut regions = Regions { nodes: &document.nodes, ..Regions::default() };
    let mut ranks = IndexSet::<u64, FxBuildHasher>::default();
    let mut costs = Vec::new();
    for (number, record) in (1..).zip(&document.data) {
        let damaged =
            || Defect::Damaged(format!("record {number} doesn't fit its columns or nodes"));
        if record.len() != document.columns.len() {
            return Err(damaged());
        }
        // Time outside every region is left out, as Hatchet does.
        if record[tree_column].is_null() {
            continue;
        }
        let node = record[tree_column]
            .as_u64()
            .and_then(|index| regions.node(index))
            .ok_or_else(damaged)?;
        let rank =
            rank_column.map_or(Some(0), |column| record[column].as_u64()).ok_or_else(damaged)?;
        let source = ranks.insert_full(rank).0;
        for (metric, &(column, _)) in metrics.iter().enumerate() {
            if !record[column].is_null() {
                costs.push((metric, source, node, record[column].as_f64().ok_or_else(damaged)?));
            }
        }
    }

    let (tree, new_id) = regions.tree.finish(|_| true);
    let mut sums = vec![ColumnBuilder::default(); metrics.len()];
    let mut by_source = vec![FxHashMap::<usize, ColumnBuilder>::default(); metrics.len()];
    for (metric, source, node, value) in costs {
        sums[metric].add(new_id[node.index()], value);
        by_source[metric].entry(source).or_default().add(new_id[node.index()], value);
    }
    let summed = metrics.iter().zip(sums).map(|((_, (name, about)), own)| {
        // Files from before Caliper stated units have their durations in microseconds.
        let unit = about
            .unit
            .clone()
            .or_else(|| name.ends_with("time.duration").then(|| "usec".to_owned()));
        Metric { unit, ..Metric::from_own_costs(name, &tree, &own.finish(tree.len())) }
    });
    let summed = summed.collect();
    let mut profile = Profile::new(title.to_owned(), "Caliper", tree, summed);
    if rank_column.is_some() && !ranks.is_empty() {
        let tree = profile.tree.clone();
        let of_source = |(source, own): (usize, ColumnBuilder)| {
            (source, SourceColumns::Own(own.finish(tree.len())))
        };
        let columns = profile.metrics.iter().zip(by_source);
        let columns = columns
            .map(|(metric, own)| (metric.name.clone(), own.into_iter().map(of_source).collect()))
            .collect();
        let list = ranks.into_iter().map(|rank| Source(vec![("rank".into(), rank)])).collect();
        profile.sources = Sources::new(list, InMemoryValues { tree, columns });
    }
    Ok(profile)
}

/// Inclusive columns follow from the exclusive ones, and extremes and averages can't be added up.
fn is_additive(column: &str) -> bool {
    let is_aggregate =
        column.split('#').any(|step| matches!(step, "inclusive" | "min" | "max" | "avg"));
    !is_aggregate && !matches!(column, RANK | "Node order")
}

/// Builds the tree. The file's `nodes` also hold modules and source lines, so only those on a
/// record's path are added.
#[derive(Default)]
struct Regions<'a> {
    nodes: &'a [Node],
    tree: TreeBuilder,
    node_ids: FxHashMap<usize, NodeId>,
}

impl Regions<'_> {
    /// The tree's node for the file's node at `index`. `None` if an index points outside the list,
    /// or the parents form a cycle.
    fn node(&mut self, index: u64) -> Option<NodeId> {
        let (mut pending, mut next) = (Vec::new(), Some(usize::try_from(index).ok()?));
        while let Some(index) = next.filter(|index| !self.node_ids.contains_key(index)) {
            next = self.nodes.get(index).filter(|_| pending.len() < self.nodes.len())?.parent;
            pending.push(index);
        }
        let mut node = next.map_or(NodeId::ROOT, |index| self.node_ids[&index]);
        for index in pending.into_iter().rev() {
            let label = &self.nodes[index].label;
            let name = self
                .tree
                .scopes
                .intern_name(&label.as_str().map_or_else(|| label.to_string(), str::to_owned));
            let scope = self.tree.scopes.intern(Scope::named(Kind::Function, name));
            node = self.tree.push(node, scope, None);
            self.node_ids.insert(index, node);
        }
        Some(node)
    }
}
