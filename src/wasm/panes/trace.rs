//! What the trace pane asks.

use js_sys::{Reflect, Uint32Array};
use wasm_bindgen::prelude::*;

use crate::explorer::Explorer;
use crate::wasm::conversion::{from_js, to_js};
use crate::wasm::session::Session;

#[wasm_bindgen(typescript_custom_section)]
const TRACE_PICTURE: &str = "
export interface Raster {
  width: number;
  /** Row by row: twice the number of a caption, and one more where it is lit. */
  cells: Uint32Array;
}

export interface TracePicture extends TraceFacts {
  rasters: [lines: Raster, stacks: Raster, shares: Raster, overview: Raster];
}";

#[wasm_bindgen]
impl Session {
    /// What is known so far. While it `isBusy`, `work` reads the rest.
    #[wasm_bindgen(unchecked_return_type = "TracePicture")]
    pub fn trace(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "TraceRequest")] request: JsValue,
    ) -> Result<JsValue, JsValue> {
        let Explorer { view, panes, .. } = &mut self.0.explorer;
        let (facts, rasters) = panes.trace.picture(view, &from_js(request)?);
        let (picture, list) = (to_js(&facts)?, js_sys::Array::new());
        for raster in rasters {
            let object = js_sys::Object::new();
            Reflect::set(&object, &"width".into(), &raster.width.into())?;
            Reflect::set(&object, &"cells".into(), &Uint32Array::from(&raster.cells[..]))?;
            list.push(&object);
        }
        Reflect::set(&picture, &"rasters".into(), &list)?;
        Ok(picture)
    }
}
