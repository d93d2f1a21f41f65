//! The input of a search for findings.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

use serde::Deserialize;

use crate::analysis::{Input, MergedProfile, Setup};
use crate::error::Result;

/// Unless the search is thorough, no more than this many records of a trace are read.
pub const MOST_RECORDS: u64 = 1_000_000;

#[derive(Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct FindingsRequest {
    /// Whether sources and traces are read however long that takes.
    pub is_thorough: bool,
    /// Whether to examine the view's current leading metric, instead of that of a first view.
    pub uses_leading_metric: bool,
    /// The least growth to report, in percent, if smaller regressions than usual are wanted.
    pub least_growth: Option<f64>,
    /// Whether a verdict rests on the findings. No scaling study is guessed then.
    pub is_gate: bool,
}

/// The profile and the options that the rules run on.
pub struct FindingsInput {
    pub inputs: Arc<[Input]>,
    /// A notice for each input that could not be read.
    pub skipped: Vec<String>,
    /// What was asked for and is not examined: files that were meant to be profiles, or the metric.
    pub lost: Vec<String>,
    pub merged: Arc<MergedProfile>,
    /// The setup as the user asked for it, which is how links hold it.
    pub setup: Setup,
    /// The metric to examine, by its position in the merged profile.
    pub metric: Option<usize>,
    /// Whether the user has chosen that metric.
    pub is_metric_chosen: bool,
    pub request: FindingsRequest,
    /// The progress of the current pass over the sources, from 0 to 1.
    pub done: Rc<Cell<f64>>,
    /// Why the first read that failed did so.
    pub failure: OnceCell<String>,
}

impl FindingsInput {
    /// The rules go on without what can't be read, and the findings then say that they are incomplete.
    pub fn tolerate<T>(&self, read: Result<T>) -> Option<T> {
        read.map_err(|error| self.failure.get_or_init(|| error.to_string())).ok()
    }
}
