//! A user's formula, as links and saved files hold it.

use serde::{Deserialize, Serialize};

use crate::language::formula::{Expression, NumberFormat, parse};
use crate::language::syntax::Fault;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Definition {
    pub name: String,
    pub formula: String,
    /// If the unit is empty, one in parentheses at the end of the name counts.
    #[serde(default)]
    pub unit: String,
    /// A `printf` format. If it is empty, values are scaled to be read easily.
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

    /// Replaces each name in the formula for which `rename` gives a new one. Returns whether any
    /// was replaced.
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
