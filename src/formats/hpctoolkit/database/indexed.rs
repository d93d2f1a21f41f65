//! What an index holds in place of the tree in `meta.db` and the summary in `profile.db`.

use std::any::Any;

use super::sources::{ContextMap, Values};
use crate::error::Result;
use crate::formats::format::Found;
use crate::formats::index::{
    Decoded, Decoder, Encoder, Index, IndexWriter, malformed, read_metric, read_tree, write_metric,
    write_tree,
};
use crate::profile::{Metric, NodeId, Profile, Tree};

pub const TREE: &str = "tree";
const CONTEXTS: &str = "contexts";

fn metric_section(position: usize) -> String {
    format!("metric {position}")
}

/// Adds the sections to `index` if `profile` is a version 4 database, and returns whether it is
/// one.
pub fn write(found: &Found, profile: &Profile, index: &mut IndexWriter) -> Result<bool> {
    let Some(values) = profile
        .sources
        .values
        .as_deref()
        .and_then(|values| (values as &dyn Any).downcast_ref::<Values>())
    else {
        return Ok(false);
    };
    index.depend_on(found, &values.profile_db, Some(values.summary_start))?;
    let mut add = |name: &str, write: &dyn Fn(&mut Encoder)| {
        let mut section = Encoder::default();
        write(&mut section);
        index.add(name, &section);
    };
    add(TREE, &|out| {
        out.count(profile.metrics.len());
        write_tree(&profile.tree, out)
    });
    for (position, metric) in profile.metrics.iter().enumerate() {
        add(&metric_section(position), &|out| write_metric(metric, out));
    }
    add(CONTEXTS, &|out| {
        let ContextMap { ids, elided, nested } = &values.map;
        let nested: Vec<_> = nested.iter().map(|&(outer, inner)| (outer.0, inner)).collect();
        for pairs in [ids, elided, &nested] {
            out.ids(pairs.iter().map(|pair| pair.0));
            out.ids(pairs.iter().map(|pair| pair.1.0));
        }
    });
    Ok(true)
}

pub async fn read(index: &Index) -> Result<(Tree, Vec<Metric>, ContextMap)> {
    index.fetch(TREE, CONTEXTS).await;
    let (count, tree) =
        index.decode(TREE, |section| Ok((section.number()? as u16, read_tree(section)?))).await?;
    let mut metrics = Vec::new();
    for position in 0..count.into() {
        metrics.push(
            index
                .decode(&metric_section(position), |section| read_metric(section, tree.len()))
                .await?,
        );
    }
    let map = index.decode(CONTEXTS, |section| read_map(section, tree.len())).await?;
    Ok((tree, metrics, map))
}

fn read_map(section: &mut Decoder<'_>, node_count: usize) -> Decoded<ContextMap> {
    let mut pairs = || -> Decoded<Vec<_>> {
        let ids = section.ids()?;
        let nodes = section.ids_below(ids.len(), node_count)?;
        Ok(ids.into_iter().zip(nodes.into_iter().map(NodeId)).collect())
    };
    let (ids, elided, nested) = (pairs()?, pairs()?, pairs()?);
    if !ids.is_sorted_by(|a, b| a.0 < b.0)
        || nested.iter().any(|pair| pair.0 as usize >= node_count)
    {
        return Err(malformed());
    }
    let nested = nested.into_iter().map(|(outer, inner)| (NodeId(outer), inner)).collect();
    Ok(ContextMap { ids: ids.into(), elided: elided.into(), nested })
}
