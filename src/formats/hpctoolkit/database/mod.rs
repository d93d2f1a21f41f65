//! HPCToolkit's version 4 databases: the tree from `meta.db`, and the sums from the summary in
//! `profile.db`. Field names and offsets are those of HPCToolkit's `doc/FORMATS.md`.

mod contexts;
mod descent;
mod indexed;
mod metrics;
mod profiles;
mod provenance;
mod section;
mod source_names;
mod sources;
mod summary;
mod summary_search;
mod sums;
mod symbols;
mod taxonomy;
mod trace;
mod tree;
mod yaml;

pub use indexed::write as write_sections;
pub use provenance::{OriginalMetric, Provenance};
pub use source_names::SourceNames;

use std::sync::Arc;

use crate::error::{Defect, Result};
use crate::formats::format::{DatabaseFiles, Format, Found, Layout};
use crate::formats::index::Index;
use crate::formats::support::head::HEAD;
use crate::profile::{NumberedColumn, Profile, Side, Sources, Traced, is_gpu_metric};
use crate::storage::{InputFile, WHOLE, fetch};
use profiles::Profiles;
use section::{Header, Section, has_format};
use tree::TreeReader;

pub const FORMAT: Format = Format {
    description: "HPCToolkit databases with meta.db and profile.db",
    layout: Layout::Database(DatabaseFiles {
        main: "meta.db",
        required: &["profile.db"],
        optional: &["cct.db"],
        trace: "trace.db",
        taxonomy: Some(TAXONOMY),
        subfolders: &["src", "metrics"],
    }),
    recognises: |head| has_format(head, b"meta"),
    read: |found| Box::pin(read(found, Reach::Whole)),
};

const TAXONOMY: &str = "metrics/default.yaml";
const LARGEST_AT_ONCE: u64 = 64 << 20;
const LARGEST_TAXONOMY: u64 = 16 << 20;

pub fn is_value_file(head: &[u8]) -> bool {
    [b"prof", b"ctxt", b"trce"].iter().any(|format| has_format(head, format))
}

pub fn is_cut_in_its_magic(head: &[u8]) -> bool {
    b"HPCTOOLKITmeta".starts_with(head)
}

pub fn is_in(index: &Index) -> bool {
    index.has(indexed::TREE)
}

/// How much of the tree is read, and from where.
pub enum Reach<'a> {
    Whole,
    Indexed(Arc<Index>),
    /// Only the contexts that are costly in one of these metrics.
    Top(&'a [&'a str]),
}

pub async fn read(found: &Found, reach: Reach<'_>) -> Result<Profile> {
    let index = if let Reach::Indexed(index) = &reach { Some(index.clone()) } else { None };
    let meta_db = &found.main;
    let profile_db = sibling(found, "profile.db", b"prof").await?;
    let profile_db =
        profile_db.ok_or_else(|| meta_db.error(Defect::MissingSibling("profile.db")))?;
    let meta = Header::<8>::read(meta_db, b"meta")?;
    let values = Header::<2>::read(profile_db, b"prof")?;
    let is_taxonomy =
        |file: &&InputFile| matches!(found.inner_path(file), TAXONOMY | "default.yaml");
    let yaml = found.companions.iter().find(is_taxonomy);
    let [general, kinds, metrics, contexts, strings, modules, files, functions] =
        meta.sections.clone();
    let described = match reach {
        // One request for all is quicker than one a section, unless the tree is read in steps.
        Reach::Whole if meta_db.size() < Some(LARGEST_AT_ONCE) => vec![meta.extent()],
        _ => {
            let of_tree = [&strings, &modules, &files, &functions].into_iter();
            let needed = [&general, &kinds, &metrics].into_iter();
            let needed = needed.chain(of_tree.filter(|_| index.is_none()));
            Vec::from_iter(needed.map(|range| (meta_db, range.clone())))
        }
    };
    let parts = [meta.footer(), values.extent(), values.footer()];
    fetch(described.into_iter().chain(parts).chain(yaml.map(|file| (file, WHOLE)))).await;
    meta.check_footer(b"_meta.db")?;
    values.check_footer(b"_prof.db")?;

    let section = |range| Section::read(meta_db, range);
    let general = section(general)?;
    let title = general.string(general.u64(general.start())?)?.into_owned();
    let description = general.u64(general.start() + 8).and_then(|at| general.string(at));
    let mut provenance = description.ok().and_then(|text| Provenance::read(&text));
    let mut metrics = metrics::read(&section(metrics)?)?;
    provenance.iter().for_each(|own| own.restore_names(&mut metrics));
    let [infos, tuples] = values.sections.map(|range| Section::read(profile_db, range));
    let mut profiles = Profiles::read(&infos?, &tuples?, &section(kinds)?)?;
    provenance.iter_mut().for_each(|own| own.restore_sources(&mut profiles.sources));
    let (tree, sums, map) = if let Some(index) = &index {
        indexed::read(index).await?
    } else {
        let reader = TreeReader {
            meta_db,
            profile_db,
            contexts,
            tables: [section(modules)?, section(files)?, section(functions)?],
            strings: section(strings)?,
            summary: &profiles.summary,
            metrics: &metrics,
        };
        let (contexts, sums) = match reach {
            // Only all values tell whether one is negative, which changes what a percent is of.
            Reach::Top(_) if provenance.is_some() => {
                return Err(meta_db.error(Defect::Unsupported("it may have negative values.")));
            }
            Reach::Top(leading) => reader.top(leading).await?,
            _ => reader.whole().await?,
        };
        summary::place(sums, contexts, &metrics)
    };
    let title = if title.is_empty() { found.name().to_owned() } else { title };
    let mut profile = Profile::new(title, "HPCToolkit v4", tree, sums);
    profile.trace = found.siblings().find(|file| file.name() == "trace.db").map(|file| {
        let indexes = profiles.of_sources.iter().map(|profile| profile.index);
        Traced::new(trace::TraceDb {
            index: index.clone(),
            is_range_exact: provenance.is_some(),
            file: file.clone(),
            tree: profile.tree.clone(),
            ids: [map.ids.clone(), map.elided.clone()],
            sources: indexes.zip(profiles.sources.iter().cloned()).collect(),
        })
    });
    let values = sources::Values {
        index,
        summary_start: profiles.summary.ranges(profile_db)[0].1.start,
        tree: profile.tree.clone(),
        map,
        metrics: metrics
            .iter()
            .filter_map(|metric| Some((metric.name.clone(), metric.by_source?)))
            .collect(),
        profiles: profiles.of_sources,
        profile_db: profile_db.clone(),
        contexts: Default::default(),
        cct_db: found.siblings().find(|file| file.name() == "cct.db").cloned(),
    };
    profile.sources = Sources { hosts: profiles.hosts, ..Sources::new(profiles.sources, values) };
    let unsummed = metrics.iter().filter(|metric| metric.sums.is_none());
    profile.notices.extend(unsummed.map(|metric| {
        format!(
            "{} is not shown: the database has no inclusive and exclusive sum of it.",
            metric.name
        )
    }));
    for (name, ids) in metrics.iter().filter_map(|metric| Some((&metric.name, metric.sums?))) {
        for (id, side) in [(ids.execution, Side::Inclusive), (ids.function, Side::Exclusive)] {
            let column = NumberedColumn { metric: name.clone(), side: Some(side), statistic: None };
            profile.taxonomy.columns.insert(id.into(), column);
        }
    }
    match provenance {
        Some(own) => own.apply(&mut profile),
        None => add_descriptors(&mut profile, yaml),
    }
    Ok(profile)
}

fn add_descriptors(profile: &mut Profile, yaml: Option<&InputFile>) {
    const RAW_ONLY: &str =
        "Only the measured metrics are shown, without the groups and ratios that it defines.";
    let Some(file) = yaml else {
        profile.taxonomy.is_missing = true;
        // Without GPU metrics, the file only repeats the names.
        if profile.metrics.iter().any(|metric| is_gpu_metric(&metric.name) && metric.has_values()) {
            profile.notices.push(format!("{TAXONOMY} is missing in the database. {RAW_ONLY}"));
        }
        return;
    };
    match file.whole(LARGEST_TAXONOMY).map(|bytes| taxonomy::read(&bytes)) {
        Ok(Ok(descriptors)) => profile.taxonomy.descriptors = descriptors,
        Ok(Err(fault)) => {
            profile.notices.push(format!("{} can't be used: {fault}. {RAW_ONLY}", file.path()))
        }
        Err(error) => profile.notices.push(format!("{error} {RAW_ONLY}")),
    }
}

/// The file of that name, or else one that a browser renamed, such as `profile (1).db`.
async fn sibling<'a>(
    found: &'a Found,
    name: &str,
    format: &[u8; 4],
) -> Result<Option<&'a InputFile>> {
    if let Some(file) = found.siblings().find(|file| file.name() == name) {
        file.fetch(0..HEAD).await;
        return Ok(Some(file));
    }
    fetch(found.siblings().map(|file| (file, 0..HEAD))).await;
    for file in found.siblings() {
        if has_format(&file.head(16)?, format) {
            return Ok(Some(file));
        }
    }
    Ok(None)
}
