//! Files on disk, for the npm library's `open`.

use std::io;
use std::sync::Arc;

use js_sys::Function;
use wasm_bindgen::prelude::*;

use super::files::NodeFiles;
use crate::host::{Disk, Monitor, Reading};
use crate::storage::InputFile;

struct Warnings(Function);

impl Monitor for Warnings {
    fn warn(&self, message: &str) {
        let _ = self.0.call1(&JsValue::UNDEFINED, &message.into());
    }

    fn did_read(&self, _: usize) -> io::Result<()> {
        Ok(())
    }
}

/// Finds the files that the command would read. It may change in any release.
#[wasm_bindgen]
pub struct DiskSearch(Disk);

#[wasm_bindgen]
impl DiskSearch {
    #[wasm_bindgen(constructor)]
    pub fn new(
        files: NodeFiles,
        #[wasm_bindgen(unchecked_param_type = "(message: string) => void")] warn: Function,
    ) -> Self {
        Self(Disk::new(Arc::new(files), Arc::new(Warnings(warn))))
    }

    /// A path that an earlier call had is another input.
    pub fn files(&mut self, paths: Vec<String>) -> Result<Vec<FileOnDisk>, JsError> {
        // An experiment reads its files again and again, so they must be there, and stay as they are.
        let found = self.0.files(&paths, Reading::Freely)?;
        Ok(found.into_iter().inspect(|file| file.bytes().pin()).map(FileOnDisk).collect())
    }
}

/// It is a `HostFile`.
#[wasm_bindgen]
pub struct FileOnDisk(InputFile);

#[wasm_bindgen]
impl FileOnDisk {
    #[wasm_bindgen(getter)]
    pub fn path(&self) -> String {
        self.0.path().to_owned()
    }

    #[wasm_bindgen(getter)]
    pub fn chosen(&self) -> bool {
        self.0.chosen
    }

    #[wasm_bindgen(getter)]
    pub fn argument(&self) -> String {
        self.0.argument.to_string()
    }

    #[wasm_bindgen(getter)]
    pub fn size(&self) -> Option<f64> {
        self.0.size().map(|size| size as f64)
    }

    pub fn request(&self) -> bool {
        true
    }

    pub fn read(&self, start: f64, length: usize) -> Result<Vec<u8>, JsError> {
        let mut bytes = vec![0; length];
        let count = self.0.bytes().read_at(start as u64, &mut bytes)?;
        bytes.truncate(count);
        Ok(bytes)
    }
}
