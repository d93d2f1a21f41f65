//! What the code pane asks.

use serde::Serialize;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use crate::explorer::Explorer;
use crate::formats::holds_source_code;
use crate::storage::{InputFile, WHOLE};
use crate::wasm::conversion::to_js;
use crate::wasm::host::HostFile;
use crate::wasm::session::Session;

const LARGEST_SOURCE_FILE: u64 = 16 << 20;

#[derive(Serialize, Tsify)]
struct SourceFile {
    /// The file's path among the opened files.
    path: String,
    /// How many other files fit the profile's path as well.
    rivals: usize,
    /// The text is absent while the host has yet to fetch it.
    text: Option<String>,
}

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(unchecked_return_type = "Listing | undefined")]
    pub fn listing(&mut self) -> Result<JsValue, JsError> {
        let Explorer { view, panes, .. } = &mut self.0.explorer;
        to_js(&panes.code.listing(view))
    }

    #[wasm_bindgen(js_name = setSourceFolder)]
    pub fn set_source_folder(&mut self, files: Vec<HostFile>) {
        self.0.source_folder = files.into_iter().map(Into::into).collect();
    }

    /// Whether files with these paths are meant as source code, and not as a profile.
    #[wasm_bindgen(js_name = holdsSourceCode)]
    pub fn holds_source_code(&self, paths: Vec<String>) -> bool {
        holds_source_code(&paths, self.0.explorer.view.query.tree().scopes())
    }

    /// The file that a listing's path stands for, if it was opened. `copy` is one that the host has
    /// found at the listing's `copyPath`.
    #[wasm_bindgen(js_name = sourceFile, unchecked_return_type = "SourceFile | undefined")]
    pub fn source_file(&self, path: &str, copy: Option<HostFile>) -> Result<JsValue, JsError> {
        let copy = copy.map(InputFile::from);
        let found = copy.as_ref().map(|file| (file, 0)).or_else(|| self.0.source_file(path));
        let Some((file, rivals)) = found else { return Ok(JsValue::UNDEFINED) };
        let is_at_hand = file.size() > Some(LARGEST_SOURCE_FILE) || file.request(WHOLE);
        let bytes = is_at_hand.then(|| file.whole(LARGEST_SOURCE_FILE)).transpose()?;
        let text = bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        to_js(&SourceFile { path: file.path().to_owned(), rivals, text })
    }
}
