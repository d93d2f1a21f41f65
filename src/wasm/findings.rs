//! Where to look.

use wasm_bindgen::prelude::*;

use super::{Session, from_js, to_js};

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
        self.0.finding_state(position)
    }
}
