//! A change to some of a pane's settings. The page sends changes, and not whole settings, because
//! its copy of them is out of date while the core is busy with an earlier action.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The new value of each field that changes. `null` restores a field's default, and `"flip"` turns a
/// switch round.
#[derive(Debug, Deserialize)]
pub struct Patch(Map<String, Value>);

impl Patch {
    /// With an error, nothing changes.
    pub fn apply<T>(self, settings: &mut T) -> Result<(), String>
    where
        T: Default + Serialize + DeserializeOwned,
    {
        let refused =
            |error: serde_json::Error| format!("This change of settings is invalid: {error}.");
        let mut fields = serde_json::to_value(&*settings).map_err(refused)?;
        let defaults = serde_json::to_value(T::default()).map_err(refused)?;
        for (name, value) in self.0 {
            let field =
                fields.get_mut(&name).ok_or_else(|| format!("There is no setting {name}."))?;
            *field = match (value, &*field) {
                (Value::Null, _) => defaults[&name].clone(),
                (value, Value::Bool(is_on)) if value == "flip" => Value::Bool(!is_on),
                (value, _) => value,
            };
        }
        *settings = serde_json::from_value(fields).map_err(refused)?;
        Ok(())
    }
}
