//! What the profile is, and how many nodes of each kind it has.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use crate::analysis::MergedProfile;
use crate::explorer::view_model::ViewModel;
use crate::profile::{Kind, Labels, Mark, NodeId, shortened};
use crate::query::Row;

const MOST_LISTED_INPUTS: usize = 500;
const MOST_LISTED_VALUES: usize = 8;
const LONGEST_LABEL: usize = 24;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Information {
    inputs: Vec<InputFacts>,
    /// The name of each label, and its distinct values over the runs.
    labels: Vec<(String, String)>,
    /// Sources by the kinds of their ids, such as `rank, thread`.
    sources: Vec<(String, usize)>,
    /// Each count is given for the whole tree, and for what is at and below the selected row.
    kinds: Vec<(Kind, [usize; 2])>,
    incomplete: [usize; 2],
    depth: [u32; 2],
    /// The selected row's name, shortened to fit a column's heading.
    selection_label: String,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct InputFacts {
    name: String,
    title: String,
    format: &'static str,
    contexts: usize,
    sources: usize,
}

pub fn information(view: &ViewModel) -> Information {
    let ((shape, row), merged) = (view.selection, view.query.merged());
    let (members, tree) = (view.query.rows(shape).get().members(row).to_vec(), view.query.tree());
    let kind_of = tree.by_node(&|scope| scope.kind);
    let mut kinds =
        [Kind::Entry, Kind::Function, Kind::Inlined, Kind::Loop, Kind::Line, Kind::Scope]
            .map(|kind| (kind, [0; 2]));
    let (mut incomplete, mut depth, mut levels) = ([0; 2], [0; 2], vec![0; tree.len()]);
    tree.descendants()
        .for_each(|node| levels[node.index()] = levels[tree.parent(node).index()] + 1);
    for (column, tops) in [&[NodeId::ROOT][..], &members].into_iter().enumerate() {
        for top in tree.outermost(tops) {
            for node in top.index()..tree.subtree_end(top).index() {
                kinds
                    .iter_mut()
                    .filter(|count| count.0 == kind_of[node])
                    .for_each(|count| count.1[column] += 1);
                incomplete[column] += usize::from(tree.has(NodeId(node as u32), Mark::Incomplete));
                depth[column] = depth[column].max(levels[node] - levels[top.index()]);
            }
        }
    }
    let runs = &merged.runs;
    let mut sources = IndexMap::<String, usize, FxBuildHasher>::default();
    for (run, member) in
        runs.iter().flat_map(|run| run.members.iter().map(move |member| (run, member)))
    {
        for source in member.sources.iter().map(|&at| run.source(at)).map(|own| own.0.shown(own.1))
        {
            *sources.entry(Vec::from_iter(source.kinds()).join(", ")).or_default() += 1;
        }
    }
    let inputs = merged.parts().take(MOST_LISTED_INPUTS).map(|part| InputFacts {
        name: part.name().to_owned(),
        title: part.profile.title.clone(),
        format: part.profile.format,
        contexts: part.profile.tree.len() - 1,
        sources: part.profile.sources.list.len(),
    });
    let selection = Row::new(&view.query.rows(shape).get(), row).full_name();
    Information {
        inputs: inputs.collect(),
        labels: labels(merged),
        sources: sources.into_iter().collect(),
        kinds: kinds.into_iter().filter(|count| count.1[0] > 0).collect(),
        incomplete,
        depth,
        selection_label: shortened(&selection, LONGEST_LABEL),
    }
}

fn labels(merged: &MergedProfile) -> Labels {
    let mut values = IndexMap::<_, IndexSet<_, FxBuildHasher>, FxBuildHasher>::default();
    let of_paths = merged.distinct_runs().iter().flat_map(|run| &run.plan.labels);
    for (name, value) in of_paths.chain(merged.parts().flat_map(|part| &part.profile.labels)) {
        values.entry(name).or_default().insert(&**value);
    }
    let listed = values.into_iter().map(|(name, values)| {
        let rest = values.len().checked_sub(MOST_LISTED_VALUES).filter(|&rest| rest > 0);
        let rest = rest.map(|rest| format!("and {rest} more"));
        let lines = values.into_iter().take(MOST_LISTED_VALUES).chain(rest.as_deref());
        (name.clone(), Vec::from_iter(lines).join("\n"))
    });
    listed.collect()
}
