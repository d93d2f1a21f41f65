//! Trees, metrics, statistics and coarse traces, to and from the sections of an index.

use super::{Decoded, Decoder, Encoder, malformed};
use crate::formats::support::timeline::SampleTimeline;
use crate::profile::statistics::Accumulator;
use crate::profile::{
    ABSENT, Column, Kind, Mark, Metric, NameId, NodeId, Record, Scope, Scopes, Trace, Tree,
    TreeBuilder,
};

const KINDS: [Kind; 7] =
    [Kind::Root, Kind::Entry, Kind::Function, Kind::Inlined, Kind::Loop, Kind::Line, Kind::Scope];

pub const COARSE_TRACE: &str = "coarse trace";

pub fn statistics_section(metric: &str, side: crate::profile::Side) -> String {
    format!("statistics {} {metric}", side.name())
}

pub fn write_scopes(scopes: &Scopes, out: &mut Encoder) {
    out.count(scopes.names().count());
    scopes.names().for_each(|name| out.text(name));
    out.ids(scopes.iter().map(|scope| scope.line));
    out.ids(
        scopes
            .iter()
            .map(|scope| KINDS.iter().position(|&kind| kind == scope.kind).unwrap_or(0) as u32),
    );
    for field in 0..3 {
        out.ids(
            scopes.iter().map(|scope| [scope.name, scope.file, scope.module][field].index() as u32),
        );
    }
}

pub fn write_tree(tree: &Tree, out: &mut Encoder) {
    write_scopes(tree.scopes(), out);
    let mut depths = vec![0; tree.len()];
    tree.descendants()
        .for_each(|node| depths[node.index()] = depths[tree.parent(node).index()] + 1);
    out.ids(depths[1..].iter().copied());
    let marks = |node| {
        Mark::ALL
            .into_iter()
            .filter(|&mark| tree.has(node, mark))
            .map(|mark| mark as u32)
            .sum::<u32>()
    };
    out.ids(
        tree.descendants().map(|node| marks(node) * 2 + u32::from(tree.call_site(node).is_some())),
    );
    out.ids(tree.descendants().map(|node| tree.scope_id(node).index() as u32));
    out.ids(tree.descendants().filter_map(|node| Some(tree.call_site(node)?.index() as u32)));
}

/// Adds the names to `table`, and returns their ids, and the scopes, which it leaves to the caller.
pub fn read_scopes(
    section: &mut Decoder<'_>,
    table: &mut Scopes,
) -> Decoded<(Vec<NameId>, Vec<Scope>)> {
    let (count, mut names) = (section.count()?, Vec::new());
    let known = table.names().len();
    table.reserve(count.saturating_sub(known), 0);
    for _ in 0..count {
        names.push(table.intern_as_it_is(section.text()?));
    }
    let lines = section.ids()?;
    let kinds = section.ids_below(lines.len(), KINDS.len())?;
    let mut field = || section.ids_below(lines.len(), names.len());
    let fields = [field()?, field()?, field()?];
    table.reserve(0, lines.len().saturating_sub(table.len()));
    let scopes = lines.into_iter().zip(kinds).enumerate().map(|(position, (line, kind))| {
        let [name, file, module] = fields.each_ref().map(|ids| names[ids[position] as usize]);
        Scope { kind: KINDS[kind as usize], name, file, module, line }
    });
    let scopes = scopes.collect();
    Ok((names, scopes))
}

pub fn read_tree(section: &mut Decoder<'_>) -> Decoded<Tree> {
    let mut tree = TreeBuilder::default();
    let scopes = read_scopes(section, &mut tree.scopes)?.1;
    let scopes = Vec::from_iter(scopes.into_iter().map(|scope| tree.scopes.intern(scope)));
    let depths = section.ids()?;
    let (flags, own) =
        (section.ids_below(depths.len(), 8)?, section.ids_below(depths.len(), scopes.len())?);
    let mut sites = section
        .ids_below(flags.iter().filter(|&flags| flags % 2 == 1).count(), scopes.len())?
        .into_iter();
    let mut path = vec![NodeId::ROOT];
    for ((depth, flags), scope) in depths.into_iter().zip(flags).zip(own) {
        path.truncate(depth as usize);
        let site =
            (flags % 2 == 1).then(|| sites.next()).flatten().map(|site| scopes[site as usize]);
        let node = tree.push(*path.last().ok_or_else(malformed)?, scopes[scope as usize], site);
        Mark::ALL
            .into_iter()
            .filter(|&mark| (flags / 2) & mark as u32 != 0)
            .for_each(|mark| tree.mark(node, mark));
        path.push(node);
    }
    Ok(tree.finish_preorder())
}

pub fn write_metric(metric: &Metric, out: &mut Encoder) {
    out.text(&metric.name);
    out.text(metric.unit.as_deref().unwrap_or_default());
    out.number(metric.shown.into());
    for column in [&metric.inclusive, &metric.exclusive] {
        out.ids(column.entries().map(|entry| entry.0.0));
        out.values(column.entries().map(|entry| entry.1));
    }
}

pub fn read_metric(section: &mut Decoder<'_>, node_count: usize) -> Decoded<Metric> {
    let (name, unit, shown) = (section.text()?, section.text()?, section.number()? == 1);
    let mut column = || {
        let nodes: Vec<_> = section.ids()?.into_iter().map(NodeId).collect();
        if !nodes.is_sorted_by(|a, b| a < b)
            || nodes.last().is_some_and(|last| last.index() >= node_count)
        {
            return Err(malformed());
        }
        let values = section.values(nodes.len())?;
        Ok(Column::from_sparse(nodes, values, node_count))
    };
    let metric = Metric::new(name, column()?, column()?);
    Ok(Metric { unit: (!unit.is_empty()).then(|| unit.to_owned()), shown, ..metric })
}

/// `statistics` has one accumulator for each node, all over the same sources.
pub fn write_statistics(statistics: &[Accumulator], out: &mut Encoder) {
    out.number(statistics[0].count as u64);
    for field in 0..5 {
        let value =
            |all: &Accumulator| [all.sum, all.deviations, all.min, all.min_nonzero, all.max][field];
        out.values(
            statistics.iter().map(value).map(|value| if value.is_nan() { 0.0 } else { value }),
        );
    }
}

/// Returns a function that gives the statistics of a node.
pub fn read_statistics(
    section: &mut Decoder<'_>,
    node_count: usize,
) -> Decoded<impl Fn(NodeId) -> Accumulator + use<>> {
    let count = section.number()? as f64;
    let mut field = || section.values(node_count);
    let fields = [field()?, field()?, field()?, field()?, field()?];
    Ok(move |node: NodeId| {
        let [sum, deviations, min, least, max] =
            fields.each_ref().map(|values| values[node.index()]);
        Accumulator {
            count,
            sum,
            mean: sum / count,
            deviations,
            min,
            min_nonzero: if least == 0.0 { f64::NAN } else { least },
            max,
        }
    })
}

/// Each of `lines` has one node for each of some equal intervals of `extent`.
pub fn write_coarse_trace(extent: [i64; 2], lines: &[Vec<NodeId>], out: &mut Encoder) {
    extent.into_iter().for_each(|time| out.number(time as u64));
    out.count(lines.len());
    lines.iter().for_each(|nodes| out.ids(nodes.iter().map(|node| node.0)));
}

pub fn read_coarse_trace(section: &mut Decoder<'_>, node_count: usize) -> Decoded<Trace> {
    let [start, end] = [section.number()?, section.number()?].map(|time| time.min(1 << 61) as i64);
    let mut lines = Vec::new();
    for _ in 0..section.count()? {
        let ids = section.ids()?;
        if ids.iter().any(|&id| id as usize >= node_count && id < ABSENT.0) || end < start {
            return Err(malformed());
        }
        let time = |column: usize| {
            start + ((end - start) as f64 * column as f64 / ids.len() as f64) as i64
        };
        let records = ids.iter().chain([&ABSENT.0]).enumerate();
        lines.push(records.map(|(column, &id)| Record { time: time(column), id }).collect());
    }
    let trace = std::sync::Arc::new(SampleTimeline(lines)).into_trace("", &[]);
    trace.extent.get_or_init(|| [start, end]);
    Ok(trace)
}
