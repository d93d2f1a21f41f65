//! Does what `wasm-bindgen --target web --omit-default-module-path WASM --out-dir FOLDER` does.
//!
//! The official command takes minutes to compile, because its package also has a test runner with
//! a web server and a TLS stack. The library that does the work needs neither.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [wasm, folder] = arguments.as_slice() else {
        return Err("usage: callscope-wasm-bindgen WASM FOLDER".into());
    };
    Bindgen::new()
        .input_path(wasm)
        .web(true)?
        .typescript(true)
        // The page and the command each find the wasm in their own way.
        .omit_default_module_path(true)
        .generate(folder)?;
    Ok(())
}
