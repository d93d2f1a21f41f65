//! The boundary to JavaScript. The page's worker and the `callscope` command both drive a
//! [`Session`].

mod found;
mod host;

use js_sys::{Float32Array, Function, Object, Reflect, Uint32Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::experiment::Experiment;
use crate::explorer::{Explorer, ReportOptions, ViewState};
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
}";

/// Reads files step by step, so that the host can fetch what is missing in between.
#[wasm_bindgen]
pub struct Loader(Task<Result<Experiment>>);

#[wasm_bindgen]
impl Loader {
    #[wasm_bindgen(constructor)]
    pub fn new(files: Vec<HostFile>) -> Self {
        console_error_panic_hook::set_once();
        Self(Task::new(Experiment::load(files.into_iter().map(Into::into).collect())))
    }

    /// Returns nothing while requested bytes are missing. After a result or an error, it is spent.
    pub fn step(&mut self) -> Result<Option<Session>, JsError> {
        let Some(experiment) = self.0.step().transpose()? else { return Ok(None) };
        let explorer = Explorer::new(experiment.profile.clone());
        Ok(Some(Session { experiment, explorer, is_restored: false }))
    }
}

/// An experiment, and what the user is looking at in it.
#[wasm_bindgen]
pub struct Session {
    experiment: Experiment,
    explorer: Explorer,
    is_restored: bool,
}

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(unchecked_return_type = "Overview")]
    pub fn overview(&self) -> Result<JsValue, JsError> {
        to_js(&self.explorer.overview())
    }

    #[wasm_bindgen(unchecked_return_type = "Screen")]
    pub fn screen(&mut self) -> Result<JsValue, JsError> {
        to_js(&self.explorer.screen())
    }

    pub fn apply(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Action")] action: JsValue,
    ) -> Result<(), JsError> {
        self.explorer.apply(from_js(action)?);
        Ok(())
    }

    #[wasm_bindgen(unchecked_return_type = "Line[]")]
    pub fn lines(&mut self, first: u32, count: usize) -> Result<JsValue, JsError> {
        to_js(&self.explorer.lines(first, count))
    }

    #[wasm_bindgen(unchecked_return_type = "Details | undefined")]
    pub fn details(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Shape")] shape: JsValue,
        row: u32,
    ) -> Result<JsValue, JsError> {
        to_js(&self.explorer.details(from_js(shape)?, RowId(row)))
    }

    #[wasm_bindgen(unchecked_return_type = "Picture")]
    pub fn picture(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "FlameRequest")] request: JsValue,
    ) -> Result<JsValue, JsValue> {
        let picture = self.explorer.picture(from_js(request)?);
        // The arrays are copies: a view would be detached when the memory grows.
        let fields = [
            ("levelCount", picture.level_count.into()),
            ("extents", Float32Array::from(&picture.extents[..]).into()),
            ("boxes", Uint32Array::from(&picture.boxes[..]).into()),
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
        self.explorer.selected_row_text()
    }

    #[wasm_bindgen(js_name = selectedPathText)]
    pub fn selected_path_text(&mut self) -> String {
        self.explorer.selected_path_text()
    }

    /// The paths of the host's files that the experiment consists of.
    pub fn origins(&self) -> Vec<String> {
        self.experiment.origins.iter().map(|path| path.to_string()).collect()
    }

    /// Goes back to the first view.
    pub fn reset(&mut self) {
        self.explorer = Explorer::new(self.experiment.profile.clone());
    }

    /// The value of `state=` in a link.
    pub fn state(&mut self) -> String {
        self.explorer.state().encode()
    }

    /// With `only_if_same_title`, a view of another profile is ignored.
    pub fn restore(&mut self, state: &str, only_if_same_title: bool) -> Result<(), JsError> {
        let (state, profile) = (ViewState::decode(state)?, &self.experiment.profile);
        if !only_if_same_title || state.title == profile.title {
            (self.explorer, self.is_restored) = (Explorer::restored(profile.clone(), state), true);
        }
        Ok(())
    }

    /// After `restore`, prints the rows of that view.
    pub fn report(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Partial<ReportOptions>")] options: JsValue,
        #[wasm_bindgen(unchecked_param_type = "(bytes: Uint8Array) => void")] write: Function,
    ) -> Result<(), JsError> {
        let options: ReportOptions = from_js(options)?;
        let mut out = std::io::BufWriter::with_capacity(1 << 20, Sink(write));
        Ok(self.explorer.report(&options, self.is_restored, &mut out)?)
    }
}

fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(serde_wasm_bindgen::to_value(value)?)
}

fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, JsError> {
    Ok(serde_wasm_bindgen::from_value(value)?)
}
