//! Which tree table is meant, and how it is sorted.

use serde::{Deserialize, Serialize};

use super::{ColumnKey, Measure};
use crate::profile::Side;
use crate::views::Shape;

/// One of the tree tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum View {
    /// Calling contexts, from the entry points down.
    #[default]
    TopDown,
    /// Functions, and below each one its callers.
    BottomUp,
    /// Modules, files, functions, loops and lines, whatever called them.
    Flat,
    /// Real functions, and below each one what was inlined into it.
    Inlining,
}

impl From<View> for Shape {
    fn from(view: View) -> Self {
        match view {
            View::TopDown => Self::TopDown,
            View::BottomUp => Self::BottomUp,
            View::Flat => Self::Flat,
            View::Inlining => Self::Inlining,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Sort {
    /// The side of the current metric. `None` sorts by name.
    pub side: Option<Side>,
    #[serde(default, skip_serializing_if = "Measure::is_sum")]
    pub measure: Measure,
    pub ascending: bool,
}

impl Sort {
    /// The column that sorts while `metric` leads. `None` while the names do.
    pub fn column(self, metric: &str) -> Option<ColumnKey> {
        Some(ColumnKey::new(metric, self.side?, self.measure))
    }
}

impl Default for Sort {
    fn default() -> Self {
        Self { side: Some(Side::Inclusive), measure: Measure::Sum, ascending: false }
    }
}
