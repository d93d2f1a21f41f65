//! A user's formula, as links and saved files hold it.

use serde::{Deserialize, Serialize};

use super::MetricRegistry;
use super::names::{first_input, named};
use crate::language::formula::{Expression, NumberFormat, parse};
use crate::language::syntax::Fault;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Definition {
    pub name: String,
    pub formula: String,
    /// If it is empty, a unit in parentheses at the end of the name counts.
    #[serde(default)]
    pub unit: String,
    /// As for `printf`. If it is empty, values are scaled to be read easily.
    #[serde(default)]
    pub format: String,
}

impl Definition {
    pub(super) fn check(&self) -> Result<(), Fault> {
        if self.name.trim().is_empty() {
            Err(Fault::whole("The formula needs a name."))
        } else if !self.format.is_empty() && NumberFormat::parse(&self.format).is_none() {
            Err(Fault::whole(format!(
                "{} is no format for a number. Try %.2f or %.3e.",
                self.format
            )))
        } else {
            Ok(())
        }
    }

    /// Changes each name that `rename` has another for. Returns whether there was one.
    pub fn rename_within(&mut self, rename: &dyn Fn(&str) -> Option<String>) -> bool {
        let (Ok(mut expression), mut has_changed) = (parse(&self.formula), false) else {
            return false;
        };
        let _ = expression.for_each_reference::<()>(&mut |reference| {
            if let Expression::Name(name, _) = reference
                && let Some(new) = rename(name)
            {
                (*name, has_changed) = (new, true);
            }
            Ok(())
        });
        if has_changed {
            self.formula = expression.to_string();
        }
        has_changed
    }
}

impl MetricRegistry {
    /// A column's number means something else in the next profile, so its name is kept instead.
    pub fn stored_form(&self, definition: &Definition) -> Definition {
        let [name, mut formula, unit] = [&definition.name, &definition.formula, &definition.unit]
            .map(|text| text.trim().to_owned());
        if let Ok((expression, true)) = named(&formula, first_input(&self.merged)) {
            formula = expression.to_string();
        }
        Definition { name, formula, unit, format: definition.format.clone() }
    }
}

/// Saved files outlive releases. A field may be added with a default; other changes need a new version.
pub mod formula_file {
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
        let file =
            File { format: FORMAT.to_owned(), version: VERSION, formulas: formulas.to_vec() };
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
        Ok(serde_json::from_slice::<File>(bytes)
            .map_err(|error| refusal(&error.to_string()))?
            .formulas)
    }
}
