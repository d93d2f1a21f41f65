//! The first screen of a profile: its costliest contexts, with their exact values.

use super::container::packed;
use super::{Decoded, Decoder, Encoder, read_metric, read_tree, write_metric, write_tree};
use crate::profile::{
    Column, MOST_SOURCES, Mark, Metric, MetricDescriptor, NodeId, Profile, Scope, Source, Tree,
    TreeBuilder,
};

pub const SECTION: &str = "first screen";
/// The most bytes of the compressed section. With the page, a first view then takes less than 2 MB.
const LARGEST: usize = 1_000_000;
/// A context is kept if it is a pixel wide in a flame graph of this width.
const PIXELS: f64 = 4096.0;
/// The children of a context this many pixels wide are kept too: the table may list them.
const OPEN_FROM: f64 = 16.0;

/// `leading` are the metrics that a first view has columns for.
pub fn write(profile: &Profile, leading: &[&Metric]) -> Encoder {
    let (tree, mut pixels) = (&*profile.tree, PIXELS);
    // Magnitudes follow only from all contexts, so a percent in a part of them would be wrong.
    if profile.metrics.iter().any(|metric| metric.is_signed) {
        return encode(profile, &|_| true);
    }
    loop {
        let width = |node| {
            leading.iter().fold(0.0, |most: f64, metric| {
                most.max(pixels * (metric.inclusive.get(node) / metric.total()).abs())
            })
        };
        let is_kept = |node| width(node) >= 1.0 || width(tree.parent(node)) >= OPEN_FROM;
        let section = encode(profile, &is_kept);
        if packed(&section).len() <= LARGEST || pixels < 1.0 {
            return section;
        }
        pixels /= 2.0;
    }
}

fn encode(profile: &Profile, is_kept: &dyn Fn(NodeId) -> bool) -> Encoder {
    let (tree, kept) = pruned(&profile.tree, is_kept);
    let mut out = Encoder::default();
    out.text(&profile.title);
    out.text(profile.format);
    // The section can only hold costs. The other metrics come with the whole profile.
    let metrics = Vec::from_iter(profile.metrics.iter().filter(|metric| metric.is_summed()));
    let unread = profile.unread.map_or(profile.tree.len() - tree.len(), |count| count as usize);
    [unread, profile.sources.list.len(), metrics.len()]
        .into_iter()
        .for_each(|count| out.count(count));
    write_tree(&tree, &mut out);
    for metric in metrics {
        let [inclusive, exclusive] = [&metric.inclusive, &metric.exclusive]
            .map(|column| Column::from_dense(kept.iter().map(|&node| column.get(node)).collect()));
        write_metric(&metric.with_columns(inclusive, exclusive), &mut out);
        let descriptor =
            profile.taxonomy.descriptors.iter().find(|descriptor| descriptor.name == metric.name);
        descriptor
            .map_or([metric.shown; 2], |descriptor| descriptor.shown)
            .into_iter()
            .for_each(|shown| out.number(shown.into()));
    }
    out
}

/// The tree of the kept nodes, with only the names that they need. Also returns each node's
/// original.
fn pruned(tree: &Tree, is_kept: &dyn Fn(NodeId) -> bool) -> (Tree, Vec<NodeId>) {
    let (mut new, mut kept, mut new_id) =
        (TreeBuilder::default(), vec![NodeId::ROOT], vec![None; tree.len()]);
    new_id[0] = Some(NodeId::ROOT);
    for node in tree.descendants() {
        let Some(parent) = new_id[tree.parent(node).index()].filter(|_| is_kept(node)) else {
            continue;
        };
        let mut copy = |scope: Scope| {
            let [name, file, module] = [scope.name, scope.file, scope.module]
                .map(|id| new.scopes.intern_as_it_is(tree.scopes().name(id)));
            new.scopes.intern(Scope { name, file, module, ..scope })
        };
        let (scope, site) = (
            copy(tree.scope(node)),
            tree.call_site(node).map(|site| copy(tree.scopes().get(site))),
        );
        let own = new.push(parent, scope, site);
        Mark::ALL
            .into_iter()
            .filter(|&mark| tree.has(node, mark))
            .for_each(|mark| new.mark(own, mark));
        new_id[node.index()] = Some(own);
        kept.push(node);
    }
    (new.finish_preorder(), kept)
}

/// The profile that is read has the right number of sources, but neither their ids nor their
/// values.
pub fn read(section: &mut Decoder<'_>) -> Decoded<Profile> {
    let (title, format) = (section.text()?.to_owned(), section.text()?.to_owned().leak());
    let (unread, source_count, metric_count) =
        (section.number()? as u32, section.number()?, section.count()?);
    let (tree, mut metrics, mut descriptors) = (read_tree(section)?, Vec::new(), Vec::new());
    for _ in 0..metric_count {
        let metric = read_metric(section, tree.len())?;
        let shown = [section.number()? == 1, section.number()? == 1];
        descriptors.push(MetricDescriptor {
            name: metric.name.clone(),
            shown,
            ..MetricDescriptor::default()
        });
        metrics.push(metric);
    }
    let mut profile = Profile::new(title, format, tree, metrics);
    profile.sources.list =
        vec![Source::default(); source_count.clamp(1, MOST_SOURCES as u64) as usize];
    (profile.taxonomy.descriptors, profile.unread) = (descriptors, Some(unread));
    profile.mark_signed();
    Ok(profile)
}
