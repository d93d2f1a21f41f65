//! Does what `wasm-bindgen --target web --omit-default-module-path WASM --out-dir FOLDER` does, and
//! takes its `--remove-name-section` too.
//!
//! The official command takes minutes to compile, because its package also has a test runner with
//! a web server and a TLS stack. The library that does the work needs neither.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let (wasm, folder, has_names) = match arguments.as_slice() {
        [wasm, folder] => (wasm, folder, true),
        [wasm, folder, flag] if flag == "--remove-name-section" => (wasm, folder, false),
        _ => return Err("usage: callscope-wasm-bindgen WASM FOLDER [--remove-name-section]".into()),
    };
    Bindgen::new()
        .input_path(wasm)
        .web(true)?
        .typescript(true)
        // The page and the command each find the wasm in their own way.
        .omit_default_module_path(true)
        .demangle(has_names)
        .remove_name_section(!has_names)
        .generate(folder)?;
    Ok(())
}
