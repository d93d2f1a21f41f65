//! A saved file of formulas.
//!
//! Saved files outlive releases. A field may be added with a default; other changes need a new
//! version.

use serde::{Deserialize, Serialize};

use super::Definition;
use crate::error::{Error, Result};

const FORMAT: &str = "callscope-formulas";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct File {
    format: String,
    version: u32,
    formulas: Vec<Definition>,
}

pub fn write(formulas: &[Definition]) -> String {
    let file = File { format: FORMAT.to_owned(), version: VERSION, formulas: formulas.to_vec() };
    serde_json::to_string_pretty(&file).expect("it has only text and a whole number") + "\n"
}

pub fn read(text: &str) -> Result<Vec<Definition>> {
    let refusal = |why: &str| {
        Error::request(format!("This is no file of formulas that Callscope can read: {why}."))
    };
    let bytes = text.trim_start_matches('\u{feff}').as_bytes();
    let any: serde_json::Value =
        serde_json::from_slice(bytes).map_err(|error| refusal(&error.to_string()))?;
    if any["format"] != FORMAT {
        return Err(refusal(&format!("its format is not {FORMAT}")));
    } else if any["version"].as_u64().is_some_and(|version| version > VERSION.into()) {
        return Err(refusal("it comes from a newer Callscope"));
    }
    Ok(serde_json::from_slice::<File>(bytes).map_err(|error| refusal(&error.to_string()))?.formulas)
}
