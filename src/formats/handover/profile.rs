//! A profile of sampled stacks, to and from bytes.
//!
//! Each struct is taken apart field by field, so that a new field can't be forgotten here.

use std::any::Any;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::formats::index::{Decoded, Decoder, Encoder, malformed, read_tree, write_tree};
use crate::formats::support::timeline::{SampleTimeline, TimelineFile};
use crate::profile::{
    Aggregation, Column, DataWarning, InMemoryValues, Metric, NodeId, Profile, Record, Source,
    SourceColumns, Sources, Taxonomy, Traced, Tree,
};

const WARNINGS: [DataWarning; 4] = [
    DataWarning::MissingFiles,
    DataWarning::MissingValues,
    DataWarning::SkippedLines,
    DataWarning::Totals,
];

/// `None` if the profile has more than stacks, their sums and their times.
pub fn pack(profile: &Profile) -> Option<Vec<u8>> {
    let Profile {
        title,
        format,
        tree,
        metrics,
        deferred: None,
        sources,
        labels,
        taxonomy,
        trace,
        unread: None,
        rounding,
        accesses,
        notices,
        warnings,
        sample_count,
        runs,
        published: None,
    } = profile
    else {
        return None;
    };
    let Taxonomy { descriptors, columns, ordered, is_missing: false } = taxonomy else {
        return None;
    };
    if descriptors.len() + columns.len() + ordered.len() + accesses.len() + runs.len() > 0 {
        return None;
    }
    let mut out = Encoder::default();
    out.text(title);
    out.text(format);
    write_tree(tree, &mut out);
    out.count(metrics.len());
    metrics.iter().try_for_each(|metric| write_metric(metric, &mut out))?;
    write_sources(sources, metrics, &mut out)?;
    out.count(labels.len());
    labels.iter().flat_map(|(name, value)| [name, value]).for_each(|text| out.text(text));
    out.count(notices.len());
    notices.iter().for_each(|notice| out.text(notice));
    out.count(warnings.len());
    for (kind, text) in warnings {
        out.count(WARNINGS.iter().position(|own| own == kind)?);
        out.text(text);
    }
    out.values([*rounding, sample_count.unwrap_or(-1.0)].into_iter());
    out.number(trace.is_some().into());
    if let Some(traced) = trace {
        write_timeline((traced.file() as &dyn Any).downcast_ref()?, &mut out);
    }
    Some(out.0)
}

pub fn unpack(bytes: &[u8]) -> Decoded<Profile> {
    let part = &mut Decoder(bytes);
    let (title, format) = (part.text()?.to_owned(), part.text()?.to_owned().leak());
    let tree = Arc::new(read_tree(part)?);
    let metrics = list(part, |part| read_metric(part, &tree))?;
    let sources = read_sources(part, &metrics, &tree)?;
    let labels = list(part, |part| Ok((part.text()?.into(), part.text()?.into())))?;
    let notices = list(part, |part| Ok(part.text()?.into()))?;
    let warnings = list(part, |part| {
        Ok((*WARNINGS.get(part.number()? as usize).ok_or_else(malformed)?, part.text()?.into()))
    })?;
    let numbers = part.values(2)?;
    let (rounding, sample_count) = (numbers[0], Some(numbers[1]).filter(|&count| count >= 0.0));
    let trace = flag(part)?.then(|| read_timeline(part)).transpose()?.map(Traced::new);
    let plain = Profile::new(title, format, tree, metrics);
    Ok(Profile { sources, labels, notices, warnings, rounding, sample_count, trace, ..plain })
}

fn list<'a, T>(
    part: &mut Decoder<'a>,
    mut item: impl FnMut(&mut Decoder<'a>) -> Decoded<T>,
) -> Decoded<Vec<T>> {
    (0..part.count()?).map(|_| item(part)).collect()
}

fn flag(part: &mut Decoder<'_>) -> Decoded<bool> {
    Ok(part.number()? == 1)
}

fn write_column(column: &Column, out: &mut Encoder) {
    let (Column::Dense(values) | Column::Sparse { values, .. }) = column;
    out.number(matches!(column, Column::Dense(_)).into());
    if let Column::Sparse { nodes, .. } = column {
        out.ids(nodes.iter().map(|node| node.0));
    }
    out.values(values.iter().copied());
}

fn read_column(part: &mut Decoder<'_>, tree: &Tree) -> Decoded<Column> {
    if flag(part)? {
        return Ok(Column::Dense(part.values(tree.len())?));
    }
    let nodes = Vec::from_iter(part.ids()?.into_iter().map(NodeId));
    Ok(Column::Sparse { values: part.values(nodes.len())?, nodes })
}

fn write_metric(metric: &Metric, out: &mut Encoder) -> Option<()> {
    let Metric {
        name,
        unit,
        run: 0,
        prefix_len: 0,
        shown,
        aggregation: Aggregation::Sum,
        is_signed,
        counts_calls: false,
        is_computed: false,
        fitted: None,
        corrections: None,
        inclusive,
        exclusive,
    } = metric
    else {
        return None;
    };
    out.text(name);
    [*shown, *is_signed, unit.is_some()].into_iter().for_each(|own| out.number(own.into()));
    unit.iter().for_each(|unit| out.text(unit));
    [inclusive, exclusive].into_iter().for_each(|column| write_column(column, out));
    Some(())
}

fn read_metric(part: &mut Decoder<'_>, tree: &Tree) -> Decoded<Metric> {
    let (name, shown, is_signed) = (part.text()?, flag(part)?, flag(part)?);
    let unit = flag(part)?.then(|| part.text()).transpose()?.map(str::to_owned);
    let plain = Metric::new(name, read_column(part, tree)?, read_column(part, tree)?);
    Ok(Metric { unit, shown, is_signed, ..plain })
}

fn write_ids(sources: &[Source], out: &mut Encoder) {
    out.count(sources.len());
    for Source(ids) in sources {
        out.count(ids.len());
        for (kind, value) in ids {
            out.text(kind);
            out.number(*value);
        }
    }
}

fn read_ids(part: &mut Decoder<'_>) -> Decoded<Vec<Source>> {
    list(part, |part| list(part, |part| Ok((part.text()?.into(), part.number()?))).map(Source))
}

fn write_sources(sources: &Sources, metrics: &[Metric], out: &mut Encoder) -> Option<()> {
    let Sources {
        list,
        values,
        missing: 0,
        are_only_summed: false,
        is_whole_run: false,
        are_label_sets,
        have_roles,
        mixes_threads,
        stored,
        least_rank_count: 1,
        processes,
        hosts,
        were_ranks_inferred: false,
        are_ranks_guessed: false,
    } = sources
    else {
        return None;
    };
    if stored.columns.len() + stored.formulas.len() + hosts.len() > 0 {
        return None;
    }
    write_ids(list, out);
    out.count(processes.len());
    processes.iter().for_each(|&id| out.number(id));
    let flags = [*are_label_sets, *have_roles, *mixes_threads, values.is_some()];
    flags.into_iter().for_each(|own| out.number(own.into()));
    let Some(values) = values.as_deref() else { return Some(()) };
    let InMemoryValues { columns, tree: _ } = (values as &dyn Any).downcast_ref()?;
    for metric in metrics {
        let by_source = columns.get(&metric.name)?;
        out.count(by_source.len());
        for (source, columns) in (0..list.len()).filter_map(|own| by_source.get_key_value(&own)) {
            let SourceColumns::Own(own) = columns else { return None };
            out.count(*source);
            write_column(own, out);
        }
    }
    Some(())
}

fn read_sources(part: &mut Decoder<'_>, metrics: &[Metric], tree: &Arc<Tree>) -> Decoded<Sources> {
    let (ids, processes) = (read_ids(part)?, list(part, Decoder::number)?.into());
    let [are_label_sets, have_roles, mixes_threads] = [flag(part)?, flag(part)?, flag(part)?];
    let plain = if flag(part)? {
        let mut columns = FxHashMap::default();
        for metric in metrics {
            let by_source = list(part, |part| {
                Ok((part.number()? as usize, SourceColumns::Own(read_column(part, tree)?)))
            })?;
            columns.insert(metric.name.clone(), FxHashMap::from_iter(by_source));
        }
        Sources::new(ids, InMemoryValues { tree: tree.clone(), columns })
    } else {
        Sources { list: ids, ..Sources::default() }
    };
    Ok(Sources { processes, are_label_sets, have_roles, mixes_threads, ..plain })
}

fn write_timeline(TimelineFile { file, sources, lines }: &TimelineFile, out: &mut Encoder) {
    out.text(file);
    write_ids(sources, out);
    out.count(lines.0.len());
    for line in &lines.0 {
        out.ids(line.iter().map(|record| record.id));
        line.iter().for_each(|record| out.number(record.time as u64));
    }
}

fn read_timeline(part: &mut Decoder<'_>) -> Decoded<TimelineFile> {
    let (file, sources) = (part.text()?.into(), read_ids(part)?);
    let lines = list(part, |part| {
        let ids = part.ids()?.into_iter();
        ids.map(|id| Ok(Record { time: part.number()? as i64, id })).collect()
    })?;
    Ok(TimelineFile { file, sources, lines: Arc::new(SampleTimeline(lines)) })
}
