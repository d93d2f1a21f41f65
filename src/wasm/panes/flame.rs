//! What the flame graph asks.

use js_sys::{Float32Array, Object, Reflect, Uint32Array};
use wasm_bindgen::prelude::*;

use crate::explorer::Explorer;
use crate::wasm::conversion::{from_js, to_js};
use crate::wasm::session::Session;

#[wasm_bindgen(typescript_custom_section)]
const PICTURE: &str = "
export interface Picture {
  /** The generation of the tree that the rows are ids in. */
  generation: number;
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

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(unchecked_return_type = "Picture")]
    pub fn picture(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "FlameRequest")] request: JsValue,
    ) -> Result<JsValue, JsValue> {
        let Explorer { view, panes, .. } = &mut self.0.explorer;
        let picture = panes.flame.picture(view, from_js(request)?);
        // The arrays are copies: a view would be detached when the memory grows.
        let fields = [
            ("generation", picture.generation.into()),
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
}
