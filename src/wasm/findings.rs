//! The findings: their list, their views, their text and their verdict.

use js_sys::Function;
use wasm_bindgen::prelude::*;

use super::conversion::{from_js, to_js};
use super::host::Sink;
use super::session::Session;
use crate::output::Style;
use crate::output::findings::judge;

#[wasm_bindgen]
impl Session {
    /// Nothing until `work` has found them.
    #[wasm_bindgen(unchecked_return_type = "Findings | undefined")]
    pub fn findings(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "FindingsRequest")] request: JsValue,
    ) -> Result<JsValue, JsError> {
        to_js(&self.0.findings(from_js(request)?))
    }

    /// The value of `state=` for the view that shows one of them.
    #[wasm_bindgen(js_name = findingState)]
    pub fn finding_state(&self, position: usize) -> Option<String> {
        Some(self.0.finding_state(self.0.found().ok()?.list.get(position)?))
    }

    /// Writes the findings that `findings` has last returned.
    #[wasm_bindgen(js_name = writeFindings)]
    pub fn write_findings(
        &self,
        #[wasm_bindgen(unchecked_param_type = "FindingsFormat")] format: JsValue,
        #[wasm_bindgen(unchecked_param_type = "(bytes: Uint8Array) => void")] write: Function,
    ) -> Result<(), JsError> {
        Ok(self.0.write_findings(
            from_js(format)?,
            None,
            Style::Plain,
            &mut Sink::buffered(write),
        )?)
    }

    /// A sentence on the worst regression among those findings, if that is above `limit` percent.
    /// It throws where the runs can't be judged.
    #[wasm_bindgen(js_name = judgeFindings)]
    pub fn judge_findings(
        &self,
        limit: f64,
        #[wasm_bindgen(unchecked_param_type = "Gate")] gate: JsValue,
    ) -> Result<Option<String>, JsError> {
        Ok(judge(self.0.found()?, limit, from_js(gate)?)?)
    }
}
