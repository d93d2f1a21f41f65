//! For the commands that pass profiles on without reading them.

use std::sync::Arc;

use js_sys::Function;
use serde::Serialize;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use super::conversion::to_js;
use super::host::{HostFile, Sink};
use crate::api::{shared_places, write_index};
use crate::formats::{Found, database_files, discover};
use crate::storage::{InputFile, Task};

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
struct FoundProfile {
    name: String,
    is_database: bool,
    /// Whether an index of it holds its whole tree, and not only a preview.
    has_full_index: bool,
    /// Of a database, with its closing `/`.
    folder: String,
    /// Where the file or the database's folder goes in a manifest, and what stands for its argument.
    shared_path: String,
    shared_argument: String,
    /// Indexes for the methods of `FoundProfiles`. The main file comes first.
    files: Vec<usize>,
}

/// The names by which a database's files can be found in a folder that can't be listed.
#[wasm_bindgen(js_name = databaseFiles, unchecked_return_type = "DatabaseFiles[]")]
pub fn database_file_names() -> Result<JsValue, JsError> {
    to_js(&database_files())
}

/// Which of some local files make up which profile. Archives are looked into.
#[wasm_bindgen]
pub struct FoundProfiles {
    profiles: Vec<FoundProfile>,
    files: Vec<InputFile>,
    found: Vec<Arc<Found>>,
    skipped: Vec<String>,
}

#[wasm_bindgen]
impl FoundProfiles {
    /// `labels` is a template that the shared paths must fit.
    #[wasm_bindgen(constructor)]
    pub fn new(files: Vec<HostFile>, labels: Option<String>) -> Result<Self, JsError> {
        let discovery =
            Task::new(discover(files.into_iter().map(Into::into).collect())).finish()?;
        let places = shared_places(&discovery.profiles, &labels.unwrap_or_default())?;
        let skipped = discovery
            .failures
            .iter()
            .chain(&discovery.strays)
            .map(|error| format!("Skipped {error}"))
            .collect();
        let mut files = Vec::new();
        let profiles = discovery.profiles.iter().zip(places).map(|(found, place)| {
            let first = files.len();
            files.extend(found.files().cloned());
            let (name, is_database) = (found.name().to_owned(), found.is_database());
            FoundProfile {
                name,
                is_database,
                has_full_index: found.has_full_index(),
                folder: found.folder.clone(),
                shared_path: place.path,
                shared_argument: place.argument,
                files: (first..files.len()).collect(),
            }
        });
        let profiles = profiles.collect();
        Ok(Self {
            profiles,
            files,
            found: discovery.profiles.into_iter().map(Arc::new).collect(),
            skipped,
        })
    }

    #[wasm_bindgen(unchecked_return_type = "FoundProfile[]")]
    pub fn profiles(&self) -> Result<JsValue, JsError> {
        to_js(&self.profiles)
    }

    /// Writes the index of one of the profiles. It belongs beside its main file, with `.index` after that name.
    #[wasm_bindgen(js_name = writeIndex)]
    pub fn write_index(
        &self,
        profile: usize,
        #[wasm_bindgen(unchecked_param_type = "(bytes: Uint8Array) => void")] write: Function,
    ) -> Result<(), JsError> {
        let found = self
            .found
            .get(profile)
            .cloned()
            .ok_or_else(|| JsError::new("There is no such profile."))?;
        Ok(Task::new(async move { write_index(&found, &mut Sink::buffered(write)).await })
            .finish()?)
    }

    pub fn skipped(&self) -> Vec<String> {
        self.skipped.clone()
    }

    pub fn path(&self, file: usize) -> Result<String, JsError> {
        Ok(self.file(file)?.path().to_owned())
    }

    /// The path of the host's file that is this file, compressed or not. A member of an archive has none.
    #[wasm_bindgen(js_name = hostPath)]
    pub fn host_path(&self, file: usize) -> Result<Option<String>, JsError> {
        let file = self.file(file)?;
        Ok((!file.is_archive_member()).then(|| file.origin.to_string()))
    }

    pub fn size(&self, file: usize) -> Result<f64, JsError> {
        Ok(self.file(file)?.find_size().unwrap_or(0) as f64)
    }

    /// The range must lie within the file.
    pub fn read(&self, file: usize, start: f64, end: f64) -> Result<Vec<u8>, JsError> {
        Ok(self.file(file)?.read(start as u64..end as u64)?)
    }

    fn file(&self, index: usize) -> Result<&InputFile, JsError> {
        self.files.get(index).ok_or_else(|| JsError::new("There is no such file."))
    }
}
