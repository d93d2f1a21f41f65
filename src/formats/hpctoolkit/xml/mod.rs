//! HPCToolkit's `experiment.xml`, versions 2.0 to 2.2, read as a stream.

mod contexts;
mod extensions;
mod header;
mod metrics;
mod sources;
mod threads;
mod trace;
mod values;

pub use contexts::{SHOWN_APART, TOP_LEVEL};
pub use extensions::{EXPORT_UNIT, EXPORT_VERSION, INCOMPLETE};

use crate::error::{Defect, Result};
use crate::formats::format::{DatabaseFiles, Format, Found, Layout};
use crate::formats::support::elements::{Elements, Tag};
use crate::formats::support::head::contains;
use crate::profile::{DataWarning, NodeId, Profile, StoredStatistics};
use crate::storage::WHOLE;
use contexts::Contexts;
use header::Header;

pub const FORMAT: Format = Format {
    description: "HPCToolkit databases with experiment.xml",
    layout: Layout::Database(DatabaseFiles {
        main: "experiment.xml",
        required: &[],
        optional: &["experiment-1.mdb"],
        trace: "experiment.mt",
        taxonomy: None,
        subfolders: &["src"],
    }),
    recognises: |head| {
        contains(head, "<!DOCTYPE HPCToolkitExperiment") || contains(head, "<HPCToolkitExperiment")
    },
    read: |found| Box::pin(read(found)),
};

async fn read(found: &Found) -> Result<Profile> {
    found.main.fetch(WHOLE).await;
    let mut elements = Elements::new(&found.main);

    let mut header = Header::default();
    elements.read_while(|tag| match tag {
        Tag::Open(element) if element.name() == "SecCallPathProfileData" => Ok(false),
        Tag::Open(element) => header.add(&element).map(|()| true),
        Tag::Close("HPCToolkitExperiment") => Err(Defect::Unsupported(
            "there is no call path profile in it, and Callscope doesn't read flat ones. Write a \
             database with hpcprof.",
        )),
        Tag::Close(_) => Ok(true),
    }).await?;

    let thread_columns = std::mem::take(&mut header.thread_columns);
    let mut contexts = Contexts::new(header);
    elements
        .read_while(|tag| match tag {
            Tag::Open(element) => contexts.open(&element).map(|()| true),
            Tag::Close("M") => Ok(true),
            Tag::Close(_) => Ok(contexts.close()),
        })
        .await?;

    let mut further_sections = 0;
    elements
        .read_while(|tag| {
            if let Tag::Open(element) = &tag {
                further_sections += usize::from(element.name() == "SecCallPathProfile");
            }
            Ok(!matches!(tag, Tag::Close("HPCToolkitExperiment")))
        })
        .await?;

    elements.finish()?;

    let declared = contexts.take_trace();
    let (mut profile, ids) = contexts.finish(found.name());
    let path = found.main.path();
    if further_sections > 0 {
        profile.notices.push(format!("{path} holds several profiles. Only the first is shown."));
    }
    match sources::read(found, thread_columns, ids).await {
        Ok(Some(mut sources)) => {
            sources.stored = std::mem::take(&mut profile.sources.stored);
            sources.missing = sources
                .missing
                .max(thread_count(&sources.stored).saturating_sub(sources.list.len()));
            profile.sources = sources;
        }
        Ok(None) => profile.sources.least_rank_count = threads::traced_rank_count(found).await,
        Err(error) => {
            profile.warn(DataWarning::MissingValues, [format!("Only sums are shown. {error}")])
        }
    }
    profile.trace = trace::traced(found, declared, &profile);
    if let (present, missing @ 1..) = (profile.sources.list.len(), profile.sources.missing) {
        let notice = format!(
            "{path}: {present} threads have their .metric-db file, and at least {missing} don't. The \
             sums cover all of them, but only those {present} can be chosen."
        );
        profile.warn(DataWarning::MissingValues, [notice]);
    }
    Ok(profile)
}

/// How many threads the stored statistics were taken over, or 0.
fn thread_count(stored: &StoredStatistics) -> usize {
    let count = stored.formulas.iter().find(|formula| formula.statistic == "Mean:num-src");
    let column =
        count.and_then(|count| stored.columns.get(&count.text.strip_prefix('$')?.parse().ok()?));
    column.map_or(0, |column| column.get(NodeId::ROOT) as usize)
}
