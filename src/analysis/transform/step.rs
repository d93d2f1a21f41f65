//! One step of the transforms: what the user asked for, and what came of it.

use serde::{Deserialize, Serialize};

use crate::analysis::Definition;
use crate::language::syntax::Fault;

/// What a transform does to the contexts that match its pattern.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Operation {
    /// The match's own cost moves to its caller, which takes over its calls.
    #[default]
    Hide,
    /// All cost below the match becomes its own.
    Collapse,
    /// All cost of the match and below it moves to the line that calls it.
    HideSubtree,
    /// The match and all below it go, with their cost.
    Drop,
    /// The outermost matches become the top rows.
    Focus,
    /// The matches stay, with their callers and their subtrees.
    Filter,
    /// `f > g > f > h` becomes `f > h`.
    CollapseRecursion,
    /// Of matches that call each other, the first stands for all.
    CollapseModule,
    /// An inlined match becomes a part of the function around it.
    FoldInlined,
    /// Each subtree below a share of the total goes.
    Prune,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default)]
pub struct Transform {
    pub operation: Operation,
    /// The pattern that selects the nodes. Pruning uses `percent` instead.
    pub pattern: String,
    pub percent: f64,
    /// The metrics that pruning goes by. The first is also what `inclusive` means in a pattern.
    pub metrics: Vec<String>,
    /// The user's formulas as they were when the step was made. The step must mean the same when
    /// they change later.
    pub formulas: Vec<Definition>,
}

/// What a step did.
#[derive(Clone)]
pub struct Outcome {
    /// A step with a fault does nothing.
    pub fault: Option<Fault>,
    /// If the step matched nothing, the reasons, each with its count of nodes.
    pub reasons: Vec<(String, usize)>,
    pub match_count: usize,
    /// The total of each metric before the step.
    pub totals: Vec<f64>,
    /// Whether each metric had values before the step. They may have cancelled to a total of zero.
    pub had_values: Vec<bool>,
}
