//! The session, and what is asked of it as a whole.

use wasm_bindgen::prelude::*;

use super::conversion::{from_js, to_js};
use crate::api::Fit;
use crate::explorer::{ActionTraits, Overview};
use crate::views::RowId;

#[wasm_bindgen(typescript_custom_section)]
const PATCH: &str = r#"
/** A change to some settings. `null` restores a default, and "flip" turns a switch round. */
export type Patch<T> = { [K in keyof T]?: T[K] | null | (boolean extends T[K] ? "flip" : never) };"#;

#[wasm_bindgen(js_name = describeAction, unchecked_return_type = "ActionTraits")]
pub fn describe_action(
    #[wasm_bindgen(unchecked_param_type = "Action")] action: JsValue,
) -> Result<JsValue, JsError> {
    to_js(&ActionTraits::of(&from_js(action)?))
}

/// An experiment, and what the user is looking at in it.
#[wasm_bindgen]
pub struct Session(pub(super) crate::api::Session);

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(unchecked_return_type = "Overview")]
    pub fn overview(&self) -> Result<JsValue, JsError> {
        to_js(&Overview::new(&self.0.explorer.view.query))
    }

    #[wasm_bindgen(unchecked_return_type = "Screen")]
    pub fn screen(&mut self) -> Result<JsValue, JsError> {
        to_js(&self.0.screen())
    }

    pub fn apply(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Action")] action: JsValue,
    ) -> Result<(), JsError> {
        self.0.apply(from_js(action)?);
        Ok(())
    }

    /// Drops whatever lacks something because a read has failed, so that it is read again.
    #[wasm_bindgen(js_name = forgetFailures)]
    pub fn forget_failures(&mut self) {
        self.0.forget_failures();
    }

    /// `generation` is that of the tree that `row` was seen in. By default it is the current one.
    #[wasm_bindgen(unchecked_return_type = "Details | undefined")]
    pub fn details(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Shape")] shape: JsValue,
        row: u32,
        generation: Option<u32>,
    ) -> Result<JsValue, JsError> {
        let (shape, row) = (from_js(shape)?, RowId(row));
        let row = generation.map_or(Some(row), |seen| self.0.current_row(seen, shape, row));
        to_js(&row.and_then(|row| self.0.explorer.details(shape, row)))
    }

    /// The paths of the host's files that the experiment consists of.
    pub fn origins(&self) -> Vec<String> {
        let origins = self.0.inputs.list.iter().flat_map(|input| &*input.origins);
        origins.map(|path| path.to_string()).collect()
    }

    /// Those of `origins` whose inputs take part, and are not removed or filtered out.
    #[wasm_bindgen(js_name = usedOrigins)]
    pub fn used_origins(&self) -> Vec<String> {
        let origins = self.0.used_inputs().flat_map(|input| &*input.origins);
        origins.map(|path| path.to_string()).collect()
    }

    /// Adds the inputs of another session. It takes effect once `isRebuilding` is false.
    pub fn add(&mut self, other: &Self) -> Result<(), JsError> {
        Ok(self.0.add(&other.0.inputs)?)
    }

    /// Changes one thing about the setup. It takes effect once `isRebuilding` is false.
    pub fn change(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "SetupChange")] change: JsValue,
    ) -> Result<(), JsError> {
        Ok(self.0.change(from_js(change)?)?)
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
        Ok(self.0.restore(state.as_deref(), from_js::<Fit>(fit)?)?)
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
        self.0.inputs.list[0].profile.unread.is_some()
    }

    /// Whether a preview shows the current view as the whole profile would.
    #[wasm_bindgen(js_name = isExact)]
    pub fn is_exact(&mut self) -> bool {
        self.0.explorer.view.suits_preview()
    }

    /// Adds a step to the stack. It takes effect once `isRebuilding` is false.
    pub fn transform(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Operation")] operation: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Target")] target: JsValue,
    ) -> Result<(), JsError> {
        Ok(self.0.transform(from_js(operation)?, from_js(target)?)?)
    }

    /// Another session with the same view. The two share their caches.
    pub fn fork(&mut self) -> Self {
        Self(self.0.fork())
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

    /// How much of the current pass over the sources is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.0.progress()
    }
}
