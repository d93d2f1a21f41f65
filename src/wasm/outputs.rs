//! Reports, exports and short names.

use js_sys::Function;
use wasm_bindgen::prelude::*;

use super::conversion::{from_js, to_js};
use super::host::Sink;
use super::session::Session;
use crate::host::link::Link;
use crate::output::{OutputJob, Style, circumstances};
use crate::profile;

/// Ever shorter spellings of a function's name, the whole name first.
#[wasm_bindgen]
pub fn spellings(name: &str) -> Vec<String> {
    profile::spellings(name)
}

/// The longest spelling of a function's name that has no more than `most` letters.
#[wasm_bindgen]
pub fn shortened(name: &str, most: usize) -> String {
    profile::shortened(name, most)
}

/// An export of a view as it was when the export started.
#[wasm_bindgen]
pub struct Export(OutputJob);

#[wasm_bindgen]
impl Export {
    /// One step of reading the sources. The host fetches what was requested before the next.
    #[wasm_bindgen(unchecked_return_type = "Work")]
    pub fn work(&mut self) -> Result<JsValue, JsError> {
        to_js(&self.0.work())
    }

    /// How much of the current pass over the sources is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.0.progress()
    }

    /// To be called once `work` is idle. Returns what is missing, or had to be left out or rounded.
    pub fn write(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "(bytes: Uint8Array) => void")] write: Function,
    ) -> Result<Vec<String>, JsError> {
        Ok([self.0.write(&mut Sink::buffered(write))?, self.0.source_notices()].concat())
    }
}

#[wasm_bindgen]
impl Session {
    /// What an offline copy of the view needs.
    #[wasm_bindgen(js_name = copyPlan, unchecked_return_type = "CopyPlan")]
    pub fn copy_plan(&mut self) -> Result<JsValue, JsError> {
        to_js(&self.0.copy_plan())
    }

    /// Each measured metric's name and total.
    #[wasm_bindgen(unchecked_return_type = "[string, number][]")]
    pub fn totals(&self) -> Result<JsValue, JsError> {
        to_js(&self.0.totals())
    }

    /// The sentences on ranks, runs and transforms that a figure needs.
    pub fn circumstances(&self) -> Vec<String> {
        circumstances(self.0.explorer.view.leading())
    }

    /// An export of the view as it is shown now. The session can go on meanwhile.
    #[wasm_bindgen(js_name = startExport)]
    pub fn start_export(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "ExportFormat")] format: JsValue,
    ) -> Result<Export, JsError> {
        Ok(Export(self.0.start_export(from_js(format)?)?))
    }

    /// The summary, or the report with the view's notes. `link` is the page's, if its data is hosted.
    #[wasm_bindgen(js_name = startSummary)]
    pub fn start_summary(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "SummaryFormat")] format: JsValue,
        link: Option<String>,
    ) -> Result<Export, JsError> {
        let hosting = link.as_deref().and_then(|link| {
            Some((link.split_once('#')?.0.to_owned(), Link::read(link).addresses))
        });
        let hosting = hosting.filter(|own| !own.1.is_empty());
        Ok(Export(self.0.start_summary(None, (from_js(format)?, Style::Plain), hosting)?))
    }

    /// After `restore`, the report is of that view. It can be written once `work` is idle.
    #[wasm_bindgen(js_name = prepareReport)]
    pub fn prepare_report(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Partial<ReportOptions>")] options: JsValue,
    ) -> Result<(), JsError> {
        self.0.prepare_report(from_js(options)?);
        Ok(())
    }

    /// Returns what is missing from it.
    pub fn report(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "(bytes: Uint8Array) => void")] write: Function,
    ) -> Result<Vec<String>, JsError> {
        Ok(self.0.report(&mut Sink::buffered(write))?)
    }

    /// As `prepareReport`. The export can be written once `work` is idle.
    #[wasm_bindgen(js_name = prepareExport)]
    pub fn prepare_export(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "ExportFormat")] format: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Partial<ReportOptions>")] options: JsValue,
    ) -> Result<(), JsError> {
        self.0.prepare_export(from_js(format)?, from_js(options)?);
        Ok(())
    }

    /// Returns what had to be left out or rounded.
    pub fn export(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "ExportFormat")] format: JsValue,
        #[wasm_bindgen(unchecked_param_type = "(bytes: Uint8Array) => void")] write: Function,
    ) -> Result<Vec<String>, JsError> {
        Ok(self.0.export(from_js(format)?, &mut Sink::buffered(write))?)
    }
}
