//! How a row is plotted over the runs.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Quantity {
    Cost,
    CostPerRank,
    SpeedUp,
    Efficiency,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct StudySettings {
    /// The label along the x axis; if it is empty, the runs in their order. What is left open suits
    /// the study.
    pub x: Option<String>,
    pub y: Option<Quantity>,
    pub log_x: Option<bool>,
    pub log_y: bool,
}

impl StudySettings {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}
