//! Opens files as a session, or does a part of that for another worker.

use wasm_bindgen::prelude::*;

use super::conversion::from_js;
use super::host::HostFile;
use super::session::Session;
use crate::analysis::RunOptions;
use crate::api::{Indexes, Inputs, first_screen};
use crate::error::Result;
use crate::formats::do_job;
use crate::storage::Task;

/// Reads files step by step, so that the host can fetch what is missing in between.
#[wasm_bindgen]
pub struct Loader(Task<Result<Inputs>>);

#[wasm_bindgen]
impl Loader {
    /// `indexes` are those that `callscope publish` wrote. With `previews`, the session may hold only
    /// an index's first screen. `options` say how the first view groups the files.
    #[wasm_bindgen(constructor)]
    pub fn new(
        files: Vec<HostFile>,
        indexes: Option<Vec<HostFile>>,
        previews: Option<bool>,
        #[wasm_bindgen(unchecked_optional_param_type = "RunOptions")] options: JsValue,
    ) -> Result<Self, JsError> {
        let [files, indexes] = [files, indexes.unwrap_or_default()]
            .map(|files| Vec::from_iter(files.into_iter().map(Into::into)));
        let previews = previews == Some(true) && !indexes.is_empty();
        let options =
            if options.is_undefined() { RunOptions::default() } else { from_js(options)? };
        Ok(Self(Task::new(async move {
            Ok(Inputs::load(files, Indexes { files: indexes, previews }).await?.grouped(options))
        })))
    }

    /// Returns nothing while requested bytes are missing. After a result or an error, it is spent.
    pub fn step(&mut self) -> Result<Option<Session>, JsError> {
        let inputs = self.0.step().transpose()?;
        Ok(inputs.map(crate::api::Session::new).transpose()?.map(Session))
    }
}

/// A worker's share of reading `files`, step by step as a `Loader`.
#[wasm_bindgen]
pub struct HelperTask(Task<Option<Vec<u8>>>);

#[wasm_bindgen]
impl HelperTask {
    /// `job` is what `HostHelpers.start` was given. Without one, the result is an index that has
    /// only the first screen of a v4 database.
    #[wasm_bindgen(constructor)]
    pub fn new(files: Vec<HostFile>, job: Option<String>) -> Self {
        let mut files = Vec::from_iter(files.into_iter().map(Into::into));
        Self(Task::new(async move {
            match job {
                Some(job) => do_job(files.pop()?, serde_json::from_str(&job).ok()?).await,
                None => first_screen(files).await,
            }
        }))
    }

    /// Returns nothing while requested bytes are missing, and no bytes if it declines the job.
    pub fn step(&mut self) -> Option<Vec<u8>> {
        self.0.step().map(Option::unwrap_or_default)
    }
}
