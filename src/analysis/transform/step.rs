//! One step of the transforms: what the user asked for, and what came of it.

use serde::{Deserialize, Serialize};

use crate::analysis::Definition;
use crate::language::syntax::Fault;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Operation {
    /// The match's own cost moves to its caller, which takes over its calls.
    #[default]
    Hide,
    /// All cost below the match becomes its own.
    Collapse,
    HideSubtree,
    Drop,
    /// The outermost matches become the top rows.
    Focus,
    /// The matches stay, with their callers and their subtrees.
    Filter,
    CollapseRecursion,
    /// Of matches that call each other, the first stands for all.
    CollapseModule,
    FoldInlined,
    Prune,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default)]
pub struct Transform {
    pub operation: Operation,
    /// Pruning has a percent instead.
    pub pattern: String,
    pub percent: f64,
    /// Those that prune. The first is also what a pattern's `inclusive` is of.
    pub metrics: Vec<String>,
    /// The user's, as they were when the step was made: it must mean the same when they change.
    pub formulas: Vec<Definition>,
}

/// What a step did.
#[derive(Clone)]
pub struct Outcome {
    /// A step with a fault does nothing.
    pub fault: Option<Fault>,
    /// If it matched nothing: why, with counts.
    pub reasons: Vec<(String, usize)>,
    pub match_count: usize,
    /// For each metric, before the step.
    pub totals: Vec<f64>,
}
