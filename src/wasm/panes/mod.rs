//! What each pane of the page asks.

mod code;
mod flame;
mod formulas;
mod trace;

use wasm_bindgen::prelude::*;

use super::conversion::to_js;
use super::session::Session;
use crate::explorer::Explorer;
use crate::explorer::panes::table::TablePane;
use crate::explorer::panes::{information, sources};

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(unchecked_return_type = "Line[]")]
    pub fn lines(&mut self, first: u32, count: usize) -> Result<JsValue, JsError> {
        let Explorer { view, panes, .. } = &mut self.0.explorer;
        to_js(&panes.table.lines(view, first, count))
    }

    #[wasm_bindgen(js_name = selectedRowText)]
    pub fn selected_row_text(&self) -> String {
        TablePane::selected_row_text(&self.0.explorer.view)
    }

    #[wasm_bindgen(js_name = selectedPathText)]
    pub fn selected_path_text(&self) -> String {
        TablePane::selected_path_text(&self.0.explorer.view)
    }

    #[wasm_bindgen(unchecked_return_type = "Plot | undefined")]
    pub fn plot(&self) -> Result<JsValue, JsError> {
        let Explorer { view, panes, .. } = &self.0.explorer;
        to_js(&panes.sources.plot(view))
    }

    #[wasm_bindgen(unchecked_return_type = "CurvePoint[]")]
    pub fn curve(&self) -> Result<JsValue, JsError> {
        to_js(&sources::curve(&self.0.explorer.view))
    }

    #[wasm_bindgen(unchecked_return_type = "StudyPicture | undefined")]
    pub fn study(&mut self) -> Result<JsValue, JsError> {
        let Explorer { view, panes, .. } = &mut self.0.explorer;
        to_js(&panes.study.picture(view))
    }

    /// What is known so far. `work` reads the rest, while the view's pane is the summary.
    #[wasm_bindgen(unchecked_return_type = "SummaryPicture")]
    pub fn summary(&mut self) -> Result<JsValue, JsError> {
        let Explorer { view, panes, .. } = &mut self.0.explorer;
        to_js(&panes.summary.picture(view))
    }

    /// The value of `state=` for the view that a note was made in.
    #[wasm_bindgen(js_name = noteState)]
    pub fn note_state(&self, position: usize) -> Option<String> {
        self.0.note_state(position)
    }

    #[wasm_bindgen(js_name = matchList, unchecked_return_type = "MatchList | undefined")]
    pub fn match_list(&mut self) -> Result<JsValue, JsError> {
        let Explorer { view, panes, .. } = &mut self.0.explorer;
        to_js(&panes.matches.list(view))
    }

    #[wasm_bindgen(js_name = callGraph, unchecked_return_type = "CallGraph | undefined")]
    pub fn call_graph(&mut self) -> Result<JsValue, JsError> {
        let Explorer { view, panes, .. } = &mut self.0.explorer;
        to_js(&panes.graph.call_graph(view))
    }

    #[wasm_bindgen(unchecked_return_type = "Information")]
    pub fn information(&self) -> Result<JsValue, JsError> {
        to_js(&information::information(&self.0.explorer.view))
    }
}
