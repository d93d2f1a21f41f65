//! What `callscope site DIR list` prints.

use serde::Serialize;

use super::experiments::{Experiment, experiments_in, source_paths};
use super::folder::Site;
use crate::command::arguments::ListFormat;
use crate::command::wording::{counted, size_in_words};
use crate::error::Result;
use crate::host::manifest::SiteEntry;
use crate::output::printable_message;

/// Programs depend on the JSON: fields may be added, but none removed or changed.
#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    experiments: Vec<Listed<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed<'a> {
    #[serde(flatten)]
    entry: Option<&'a SiteEntry>,
    id: &'a str,
    /// An entry has the folder already.
    #[serde(skip_serializing_if = "Option::is_none")]
    folder: Option<&'a str>,
    size: Option<u64>,
    source_files: Option<usize>,
    listed: bool,
}

impl<'a> Listed<'a> {
    fn new(site: Site<'_>, experiment: &'a Experiment) -> Self {
        let (files, entry) = (site.files_of(&experiment.folder), experiment.entry.as_ref());
        Self {
            entry,
            id: experiment.id(),
            folder: entry.is_none().then_some(&experiment.folder),
            size: files
                .as_ref()
                .map(|files| files.iter().fold(0, |sum, own| own.size.saturating_add(sum))),
            source_files: files.as_ref().map(|files| source_paths(files).len()),
            listed: entry.is_some(),
        }
    }

    fn cells(&self) -> [String; 5] {
        let published = match self.entry {
            Some(SiteEntry { published, time: Some(time), .. }) => {
                format!("{published} {time} UTC")
            }
            Some(entry) => entry.published.clone(),
            None => "not listed".to_owned(),
        };
        let sources = match self.source_files {
            None => "?".to_owned(),
            Some(0) => "none".to_owned(),
            Some(count) => counted(count, "file"),
        };
        let size = self.size.map_or("?".to_owned(), size_in_words);
        let name = self.entry.map(|entry| &*entry.name).or(self.folder).unwrap_or_default();
        [self.id, &published, &size, &sources, name].map(printable_message)
    }
}

pub fn listing(site: Site<'_>, format: ListFormat) -> Result<String> {
    let all = experiments_in(site)?;
    let experiments = Vec::from_iter(all.iter().map(|experiment| Listed::new(site, experiment)));
    if let ListFormat::Json = format {
        return Ok(
            serde_json::to_string_pretty(&Document { version: 1, experiments }).unwrap_or_default()
        );
    } else if experiments.is_empty() {
        return Ok("The site has no experiments.".to_owned());
    }
    let heading = ["ID", "PUBLISHED", "SIZE", "SOURCE CODE", "NAME"].map(String::from);
    let table = Vec::from_iter([heading].into_iter().chain(experiments.iter().map(Listed::cells)));
    let width =
        |column: usize| table.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [_; 5] = std::array::from_fn(width);
    let line = |row: &[String; 5]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}"));
        Vec::from_iter(cells).join("  ").trim_end().to_owned()
    };
    Ok(Vec::from_iter(table.iter().map(line)).join("\n"))
}
