//! The input of a search for findings.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use serde::Deserialize;

use crate::analysis::{Input, MergedProfile, Setup};

#[derive(Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct FindingsRequest {
    /// Whether sources and traces are read however long that takes.
    pub is_thorough: bool,
    /// Whether the metric that leads now is examined, instead of the one that a first view has.
    pub uses_leading_metric: bool,
    /// In percent, if smaller regressions than usual are wanted.
    pub least_growth: Option<f64>,
}

/// What findings are looked for in.
pub struct Case {
    pub inputs: Arc<[Input]>,
    /// A notice for each input that could not be read.
    pub skipped: Vec<String>,
    pub merged: Arc<MergedProfile>,
    /// As it was asked for, which is how links have it.
    pub setup: Setup,
    /// By its position in the combined profile.
    pub metric: Option<usize>,
    pub request: FindingsRequest,
    /// Of the current pass over the sources.
    pub done: Rc<Cell<f64>>,
}
