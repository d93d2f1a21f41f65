//! How a flame graph is drawn.

use serde::{Deserialize, Serialize};

use super::ColumnKey;
use crate::profile::Side;
use crate::views::Shape;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Colouring {
    #[default]
    Name,
    Module,
    Category,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct FlameSettings {
    pub inverted: bool,
    /// Whether loops and lines are drawn.
    pub lexical: bool,
    pub colouring: Colouring,
    /// A column that gives the colours, in place of `colouring`.
    #[serde(default)]
    pub colour_by: Option<ColumnKey>,
    /// Widths are the sum of the baseline and the other run, so that what only one has is seen.
    #[serde(default)]
    pub both_runs: bool,
}

impl FlameSettings {
    pub fn shape(&self) -> Shape {
        match (self.inverted, self.lexical) {
            (false, _) => Shape::TopDown,
            (true, false) => Shape::BottomUp,
            (true, true) => Shape::Origins,
        }
    }

    /// An inverted graph's boxes stand for exclusive cost, and so do their colours.
    pub fn colour_column(&self) -> Option<ColumnKey> {
        let key = self.colour_by.clone()?;
        Some(ColumnKey { side: if self.inverted { Side::Exclusive } else { key.side }, ..key })
    }
}
