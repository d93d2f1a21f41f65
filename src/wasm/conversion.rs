//! Values on their way to and from JavaScript.

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

pub fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(serde_wasm_bindgen::to_value(value)?)
}

/// By way of JSON, so that a field that is `undefined` counts as absent, and gets its default.
pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, JsError> {
    let json = js_sys::JSON::stringify(&value).ok().and_then(|json| json.as_string());
    Ok(serde_json::from_slice(json.unwrap_or_default().as_bytes())?)
}
