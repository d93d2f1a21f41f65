//! Patterns, transforms, the call graph and exports.

use js_sys::Function;
use wasm_bindgen::prelude::*;

use super::host::Sink;
use super::{Session, from_js, to_js};

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(js_name = matchList, unchecked_return_type = "MatchList | undefined")]
    pub fn match_list(&mut self) -> Result<JsValue, JsError> {
        to_js(&self.0.explorer.match_list())
    }

    /// Adds a step to the stack. It takes effect once `isRebuilding` is false.
    pub fn transform(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Operation")] operation: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Target")] target: JsValue,
    ) -> Result<(), JsError> {
        Ok(self.0.transform(from_js(operation)?, from_js(target)?)?)
    }

    #[wasm_bindgen(js_name = callGraph, unchecked_return_type = "CallGraph | undefined")]
    pub fn call_graph(&mut self) -> Result<JsValue, JsError> {
        to_js(&self.0.explorer.call_graph())
    }

    #[wasm_bindgen(unchecked_return_type = "Information")]
    pub fn information(&mut self) -> Result<JsValue, JsError> {
        to_js(&self.0.explorer.information())
    }

    /// Another session with the same view, which a report can be prepared in.
    pub fn fork(&mut self) -> Self {
        Self(self.0.fork())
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
