//! Lets the host tell a fault in Callscope from a lack of memory. Both would end in the same trap.

use js_sys::WebAssembly::RuntimeError;
use wasm_bindgen::prelude::*;

/// A failed allocation doesn't pass through this hook, so only it traps as "unreachable".
#[wasm_bindgen(start, js_name = reportPanics)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        wasm_bindgen::throw_val(RuntimeError::new(&panic.to_string()).into());
    }));
}
