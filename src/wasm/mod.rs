//! The boundary to JavaScript. The page's worker and the `callscope` command both drive a
//! [`Session`].

mod findings;
mod formulas;
mod found;
mod host;
mod questions;
mod source_code;
mod trace;

use js_sys::{Float32Array, Function, Object, Reflect, Uint32Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use crate::api::{Experiment, Indexes};
use crate::error::Result;
use crate::storage::Task;
use crate::views::RowId;
use host::{HostFile, Sink};

#[wasm_bindgen(typescript_custom_section)]
const PICTURE: &str = "
export interface Picture {
  levelCount: number;
  /** For each box: left and width, as fractions of the whole. */
  extents: Float32Array;
  /** For each box: row, level, index into `captions`, and flags (1 selected, 2 matched, 4 above the zoom). */
  boxes: Uint32Array;
  captions: Caption[];
  /** Where a column gives the colours: for each box from -1 to 1, or NaN. */
  shades: Float32Array;
  legend: Legend | undefined;
}";

/// Reads files step by step, so that the host can fetch what is missing in between.
#[wasm_bindgen]
pub struct Loader(Task<Result<Experiment>>);

#[wasm_bindgen]
impl Loader {
    /// `indexes` are those that `callscope publish` wrote. With `previews`, the session may hold only
    /// an index's first screen.
    #[wasm_bindgen(constructor)]
    pub fn new(
        files: Vec<HostFile>,
        indexes: Option<Vec<HostFile>>,
        previews: Option<bool>,
    ) -> Self {
        console_error_panic_hook::set_once();
        let [files, indexes] = [files, indexes.unwrap_or_default()]
            .map(|files| Vec::from_iter(files.into_iter().map(Into::into)));
        let previews = previews == Some(true) && !indexes.is_empty();
        Self(Task::new(Experiment::load(files, Indexes { files: indexes, previews })))
    }

    /// Returns nothing while requested bytes are missing. After a result or an error, it is spent.
    pub fn step(&mut self) -> Result<Option<Session>, JsError> {
        let experiment = self.0.step().transpose()?;
        Ok(experiment.map(crate::api::Session::new).transpose()?.map(Session))
    }
}

/// An experiment, and what the user is looking at in it.
#[wasm_bindgen]
pub struct Session(crate::api::Session);

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(unchecked_return_type = "Overview")]
    pub fn overview(&self) -> Result<JsValue, JsError> {
        to_js(&self.0.explorer.overview())
    }

    #[wasm_bindgen(unchecked_return_type = "Screen")]
    pub fn screen(&mut self) -> Result<JsValue, JsError> {
        to_js(&self.0.explorer.screen())
    }

    pub fn apply(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Action")] action: JsValue,
    ) -> Result<(), JsError> {
        self.0.explorer.apply(from_js(action)?);
        Ok(())
    }

    #[wasm_bindgen(unchecked_return_type = "Line[]")]
    pub fn lines(&mut self, first: u32, count: usize) -> Result<JsValue, JsError> {
        to_js(&self.0.explorer.lines(first, count))
    }

    #[wasm_bindgen(unchecked_return_type = "Details | undefined")]
    pub fn details(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Shape")] shape: JsValue,
        row: u32,
    ) -> Result<JsValue, JsError> {
        to_js(&self.0.explorer.details(from_js(shape)?, RowId(row)))
    }

    #[wasm_bindgen(unchecked_return_type = "Picture")]
    pub fn picture(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "FlameRequest")] request: JsValue,
    ) -> Result<JsValue, JsValue> {
        let picture = self.0.explorer.picture(from_js(request)?);
        // The arrays are copies: a view would be detached when the memory grows.
        let fields = [
            ("levelCount", picture.level_count.into()),
            ("extents", Float32Array::from(&picture.extents[..]).into()),
            ("boxes", Uint32Array::from(&picture.boxes[..]).into()),
            ("shades", Float32Array::from(&picture.shades[..]).into()),
            ("legend", to_js(&picture.legend)?),
            ("captions", to_js(&picture.captions)?),
        ];
        let object = Object::new();
        for (key, value) in fields {
            Reflect::set(&object, &key.into(), &value)?;
        }
        Ok(object.into())
    }

    #[wasm_bindgen(js_name = selectedRowText)]
    pub fn selected_row_text(&mut self) -> String {
        self.0.explorer.selected_row_text()
    }

    #[wasm_bindgen(js_name = selectedPathText)]
    pub fn selected_path_text(&mut self) -> String {
        self.0.explorer.selected_path_text()
    }

    /// The paths of the host's files that the experiment consists of.
    pub fn origins(&self) -> Vec<String> {
        self.0.experiment.origins.iter().map(|path| path.to_string()).collect()
    }

    /// The value of `state=` in a link.
    pub fn state(&mut self) -> String {
        self.0.state()
    }

    /// With no state, goes back to the first view. It takes effect once `isRebuilding` is false.
    pub fn restore(
        &mut self,
        state: Option<String>,
        #[wasm_bindgen(unchecked_param_type = "Fit")] fit: JsValue,
    ) -> Result<(), JsError> {
        Ok(self.0.restore(state.as_deref(), from_js(fit)?)?)
    }

    /// Puts the inputs together in another way. It takes effect once `isRebuilding` is false.
    pub fn configure(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Setup")] setup: JsValue,
    ) -> Result<(), JsError> {
        self.0.configure(from_js(setup)?);
        Ok(())
    }

    /// Whether it holds only the first screen of an index.
    #[wasm_bindgen(js_name = isPreview)]
    pub fn is_preview(&self) -> bool {
        self.0.experiment.inputs[0].profile.unread.is_some()
    }

    #[wasm_bindgen(js_name = isRebuilding)]
    pub fn is_rebuilding(&self) -> bool {
        self.0.is_rebuilding()
    }

    /// One step of whatever takes long. The host fetches what was requested before the next.
    #[wasm_bindgen(unchecked_return_type = "Work")]
    pub fn work(&mut self) -> Result<JsValue, JsError> {
        to_js(&self.0.work()?)
    }

    /// Of the current pass over the sources, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.0.progress()
    }

    #[wasm_bindgen(unchecked_return_type = "Plot | undefined")]
    pub fn plot(&mut self) -> Result<JsValue, JsError> {
        to_js(&self.0.explorer.plot())
    }

    #[wasm_bindgen(unchecked_return_type = "CurvePoint[]")]
    pub fn curve(&mut self) -> Result<JsValue, JsError> {
        to_js(&self.0.explorer.curve())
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

    pub fn report(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "(bytes: Uint8Array) => void")] write: Function,
    ) -> Result<(), JsError> {
        Ok(self.0.report(&mut Sink::buffered(write))?)
    }
}

fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(serde_wasm_bindgen::to_value(value)?)
}

/// By way of JSON, whose deserializers the links need anyway: a second set would take 40 KB.
fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, JsError> {
    let json = js_sys::JSON::stringify(&value).ok().and_then(|json| json.as_string());
    Ok(serde_json::from_slice(json.unwrap_or_default().as_bytes())?)
}
