//! Caliper's json-split: a table of records, some of whose columns point into a list of nodes.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::meaning::Attribute;
use super::table::{Entry, Table};
use crate::error::{Defect, Result};
use crate::formats::format::{Format, Found, Layout};
use crate::formats::support::head::contains;
use crate::formats::support::json;
use crate::formats::support::lines::without_byte_order_mark;
use crate::profile::{Kind, NodeId, Profile, Scope, TreeBuilder};

pub const FORMAT: Format = Format {
    description: "Caliper's json-split",
    layout: Layout::File,
    recognises,
    read: |found| Box::pin(read(found)),
};

/// The columns that give a record's place. A call path stands below the regions.
const TREE_COLUMNS: [&str; 2] = ["path", "source.function#callpath.address"];

#[derive(Deserialize)]
struct Document {
    data: Vec<Vec<Value>>,
    columns: Vec<String>,
    column_metadata: Vec<ColumnMetadata>,
    nodes: Vec<Node>,
    #[serde(flatten)]
    globals: serde_json::Map<String, Value>,
}

#[derive(Deserialize)]
struct ColumnMetadata {
    is_value: bool,
    #[serde(rename = "attribute.alias")]
    alias: Option<String>,
    #[serde(rename = "attribute.unit")]
    unit: Option<String>,
    #[serde(rename = "time.unit")]
    time_unit: Option<String>,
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
    let document: Document = json::read(&found.main).await?;
    let profile = document.table().and_then(|table| table.into_profile(found.name()));
    profile.map_err(|defect| found.main.error(defect))
}

/// Caliper writes the labels of nodes as text.
fn whole_number(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Document {
    fn position(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column == name)
    }

    fn rank(&self, record: &[Value], column: usize) -> Option<u64> {
        match self.column_metadata.get(column)?.is_value {
            true => whole_number(&record[column]),
            false => whole_number(
                &self.nodes.get(usize::try_from(record[column].as_u64()?).ok()?)?.label,
            ),
        }
    }

    fn table(&self) -> Result<Table, Defect> {
        let tree_columns =
            Vec::from_iter(TREE_COLUMNS.iter().filter_map(|name| self.position(name)));
        if tree_columns.is_empty() {
            return Err(Defect::Unsupported(
                "it has neither regions nor call paths. Have Caliper's query group by path.",
            ));
        }
        let (rank_column, mut ranks) = (self.position("mpi.rank"), IndexSet::default());
        let mut regions = Regions { nodes: &self.nodes, ..Regions::default() };
        let mut entries = vec![Vec::new(); self.columns.len()];
        for (number, record) in (1..).zip(&self.data) {
            let damaged =
                || Defect::Damaged(format!("record {number} doesn't fit its columns or nodes"));
            if record.len() != self.columns.len() {
                return Err(damaged());
            }
            let mut places =
                tree_columns.iter().map(|&column| &record[column]).filter(|own| !own.is_null());
            let node =
                places.try_fold(NodeId::ROOT, |top, index| regions.node(top, index.as_u64()?));
            let node = node.ok_or_else(damaged)?;
            let rank = rank_column.filter(|&column| !record[column].is_null());
            let rank =
                rank.map(|column| self.rank(record, column).ok_or_else(damaged)).transpose()?;
            ranks.extend(rank.filter(|_| node != NodeId::ROOT));
            for (entries, value) in entries.iter_mut().zip(record) {
                if !(value.is_number() || value.is_null() || entries.is_empty()) {
                    return Err(damaged());
                }
                entries.extend(value.as_f64().map(|value| Entry { node, rank, value }));
            }
        }
        let described = self.columns.iter().zip(&self.column_metadata).zip(entries);
        // A column of values may hold text too.
        let numeric =
            described.filter(|((_, about), entries)| about.is_value && !entries.is_empty());
        let columns = numeric.map(|((name, about), entries)| {
            let unit = about.unit.clone().or(about.time_unit.clone());
            (Attribute { name: name.clone(), alias: about.alias.clone(), unit }, entries)
        });
        Ok(Table {
            tree: regions.tree,
            columns: columns.collect(),
            ranks,
            labels: self
                .globals
                .iter()
                .map(|(name, value)| (name.clone(), text_of(value)))
                .collect(),
            timeline: Default::default(),
        })
    }
}

/// Builds the tree. The file's `nodes` also hold modules and source lines, so only those on a
/// record's path are added.
#[derive(Default)]
struct Regions<'a> {
    nodes: &'a [Node],
    tree: TreeBuilder,
    node_ids: FxHashMap<(NodeId, usize), NodeId>,
}

impl Regions<'_> {
    /// The tree's node below `top` for the file's node at `index`. `None` if an index points outside
    /// the list, or the parents form a cycle.
    fn node(&mut self, top: NodeId, index: u64) -> Option<NodeId> {
        let (mut pending, mut next) = (Vec::new(), Some(usize::try_from(index).ok()?));
        while let Some(index) = next.filter(|&index| !self.node_ids.contains_key(&(top, index))) {
            next = self.nodes.get(index).filter(|_| pending.len() < self.nodes.len())?.parent;
            pending.push(index);
        }
        let mut node = next.map_or(top, |index| self.node_ids[&(top, index)]);
        for index in pending.into_iter().rev() {
            let name = self.tree.scopes.intern_name(&text_of(&self.nodes[index].label));
            let scope = self.tree.scopes.intern(Scope::named(Kind::Function, name));
            node = self.tree.push(node, scope, None);
            self.node_ids.insert((top, index), node);
        }
        Some(node)
    }
}
