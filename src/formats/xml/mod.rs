//! HPCToolkit's `experiment.xml`, versions 2.0 to 2.2, read as a stream.

mod contexts;
mod elements;
mod header;
mod metrics;
mod sources;

use super::{Format, Found, contains};
use crate::error::{Defect, Result};
use crate::profile::Profile;
use crate::storage::WHOLE;
use contexts::Contexts;
use elements::{Elements, Tag};
use header::Header;

pub const FORMAT: Format = Format {
    description: "HPCToolkit databases with experiment.xml",
    main_file: Some("experiment.xml"),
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

    let mut profile = contexts.finish(found.name());
    if further_sections > 0 {
        let path = found.main.path();
        profile.notices.push(format!("{path} holds several profiles. Only the first is shown."));
    }
    match sources::count(found).await {
        Ok(count) => profile.source_count = profile.source_count.max(count),
        Err(error) => profile.notices.push(format!("The threads could not be counted. {error}")),
    }
    Ok(profile)
}
