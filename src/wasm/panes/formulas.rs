//! What the formula editor asks.

use wasm_bindgen::prelude::*;

use crate::analysis::formula_file;
use crate::explorer::Explorer;
use crate::explorer::panes::formulas;
use crate::wasm::conversion::{from_js, to_js};
use crate::wasm::session::Session;

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(js_name = formulaList, unchecked_return_type = "FormulaList")]
    pub fn formula_list(&self) -> Result<JsValue, JsError> {
        to_js(&formulas::list(&self.0.explorer.view.query))
    }

    /// `before_caret` is the part of the formula that names are completed after.
    #[wasm_bindgen(unchecked_return_type = "Preview")]
    pub fn preview(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Definition")] definition: JsValue,
        replaces: Option<String>,
        before_caret: &str,
    ) -> Result<JsValue, JsError> {
        let Explorer { view, panes, .. } = &mut self.0.explorer;
        to_js(&panes.formulas.preview(
            view,
            &from_js(definition)?,
            replaces.as_deref(),
            before_caret.len(),
        ))
    }

    /// The content of a file that holds the user's formulas.
    #[wasm_bindgen(js_name = formulaFile)]
    pub fn formula_file(&self) -> String {
        formula_file::write(self.0.explorer.view.query.formulas())
    }
}

#[wasm_bindgen(js_name = readFormulaFile, unchecked_return_type = "Definition[]")]
pub fn read_formula_file(text: &str) -> Result<JsValue, JsError> {
    to_js(&formula_file::read(text)?)
}
