//! The two lists that a static host can't make itself: an experiment's files, and a site's
//! experiments. Published sites outlive releases, so every version of them must stay readable. The
//! page reads them in `www/src/host/manifest.ts`.

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::analysis::RunOptions;
use crate::error::{Defect, Result};
use crate::storage::{Bytes, InputFile};

pub const MANIFEST_NAME: &str = "callscope.json";
pub const LARGEST_MANIFEST: u64 = 1 << 30;
const VERSION: u32 = 1;
pub const MOST_PARTS: u64 = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub enum ListKind {
    Manifest,
    Site,
}

impl ListKind {
    fn format(self) -> &'static str {
        if self == Self::Manifest { "callscope-manifest" } else { "callscope-site" }
    }

    /// Tells from the start of a file whether it is a list.
    pub fn of(head: &str) -> Option<Self> {
        // An experiment or a file may be named like a format, so the key must match too.
        let compact: String = without_mark(head).split_whitespace().collect();
        let is_it = |kind: &Self| compact.contains(&format!(r#""format":"{}""#, kind.format()));
        [Self::Manifest, Self::Site].into_iter().find(is_it).filter(|_| compact.starts_with('{'))
    }
}

/// Some editors put a byte order mark at the start.
fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

#[derive(Serialize)]
struct Stored<T> {
    format: &'static str,
    version: u32,
    #[serde(flatten)]
    content: T,
}

fn stored<T>(kind: ListKind, content: T) -> Stored<T> {
    Stored { format: kind.format(), version: VERSION, content }
}

fn read<T: DeserializeOwned>(text: &str, is_sound: impl Fn(&T) -> bool) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: f64,
    }
    let damaged = |error: serde_json::Error| Defect::DamagedList(error.to_string());
    let json = without_mark(text).as_bytes();
    let Versioned { version } = serde_json::from_slice(json).map_err(damaged)?;
    if version > f64::from(VERSION) {
        let advice = "callscope.json comes from a newer Callscope. Use that one.";
        return Err(Defect::Unsupported(advice).into());
    }
    let list = Some(serde_json::from_slice(json).map_err(damaged)?);
    let unsound =
        || Defect::DamagedList("its version, a path or a part size is not allowed".into());
    Ok(list.filter(|list| version == f64::from(VERSION) && is_sound(list)).ok_or_else(unsound)?)
}

/// The page reads every number as a double, so a manifest may spell a size as `5e7` or `12.0`.
fn size<'de, D: Deserializer<'de>, T: From<u64>>(deserializer: D) -> Result<T, D::Error> {
    let number = f64::deserialize(deserializer)?;
    let is_size = number.fract() == 0.0 && (0.0..9e15).contains(&number);
    is_size
        .then(|| T::from(number as u64))
        .ok_or_else(|| D::Error::custom(format!("{number} is no size")))
}

fn stays_inside(path: &str) -> bool {
    path.split('/').all(|name| !["", ".", ".."].contains(&name))
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ManifestFile {
    /// It is relative to the manifest, with `/` between folders, and is not percent-encoded.
    pub path: String,
    /// The start of the path that the publisher gave as one input. By default it is the first name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument: Option<String>,
    #[serde(deserialize_with = "size")]
    pub size: u64,
    /// If present, the file is stored as `PATH.part0`, `PATH.part1` and so on, of this size.
    #[serde(default, deserialize_with = "size", skip_serializing_if = "Option::is_none")]
    pub part_size: Option<u64>,
}

impl ManifestFile {
    pub fn has_too_many_parts(&self) -> bool {
        self.part_size.is_some_and(|size| size == 0 || self.size / size >= MOST_PARTS)
    }

    /// The path and the size of each file that holds its bytes on the host.
    pub fn parts(&self) -> Vec<(String, u64)> {
        let Some(size) = self.part_size else { return vec![(self.path.clone(), self.size)] };
        let part =
            |index| (format!("{}.part{index}", self.path), size.min(self.size - index * size));
        (0..self.size.div_ceil(size).max(1)).map(part).collect()
    }

    /// The file as a reader of the manifest in `folder` sees it.
    pub fn as_input(&self, folder: &str, bytes: impl Bytes + 'static) -> InputFile {
        let argument = self.argument.as_deref().or(self.path.split('/').next()).unwrap_or_default();
        let path = format!("{folder}{}", self.path);
        let mut file = InputFile::new(&path, self.path == argument, bytes);
        (file.argument, file.is_listed) = (format!("{folder}{argument}").into(), true);
        file
    }
}

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub files: Vec<ManifestFile>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub indexes: Vec<ManifestFile>,
    #[serde(default, skip_serializing_if = "RunOptions::is_empty")]
    pub options: RunOptions,
}

impl Manifest {
    pub fn read(text: &str) -> Result<Self> {
        let is_sound = |file: &ManifestFile| stays_inside(&file.path) && !file.has_too_many_parts();
        read(text, |own: &Self| own.all_files().all(is_sound))
    }

    /// An experiment's id depends on this text, so the same content must keep its spelling.
    pub fn text(&self) -> String {
        serde_json::to_string(&stored(ListKind::Manifest, self)).unwrap_or_default()
    }

    pub fn all_files(&self) -> impl Iterator<Item = &ManifestFile> {
        self.files.iter().chain(&self.indexes)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SiteEntry {
    /// The folder of the experiment's manifest, relative to the site.
    pub folder: String,
    pub name: String,
    pub description: String,
    /// The date in UTC, as `YYYY-MM-DD`.
    pub published: String,
    /// The time of that day in UTC, as `HH:MM:SS`. Older sites lack it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// The folder of the study that it is a step of. The page's list has only the study then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub study: Option<String>,
    /// Fields that someone else has added are kept.
    #[serde(flatten)]
    pub others: Map<String, Value>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct SiteList {
    pub experiments: Vec<SiteEntry>,
}

impl SiteList {
    pub fn read(text: &str) -> Result<Self> {
        read(text, |own: &Self| own.experiments.iter().all(|entry| stays_inside(&entry.folder)))
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(&stored(ListKind::Site, self)).unwrap_or_default()
    }
}
