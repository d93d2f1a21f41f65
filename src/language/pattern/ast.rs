//! A parsed pattern.

use std::ops::Range;

use super::name::Name;

/// In `steps`, the last step of the main line comes first, and each other step after the one that
/// it hangs on.
pub struct Pattern {
    pub text: String,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepKind {
    Function,
    Inlined,
    Loop,
    Line,
}

pub const KINDS: [(&str, StepKind); 4] = [
    ("function", StepKind::Function),
    ("inlined", StepKind::Inlined),
    ("loop", StepKind::Loop),
    ("line", StepKind::Line),
];

pub struct Step {
    /// A step without a kind matches any frame.
    pub kind: Option<StepKind>,
    pub name: Option<Name>,
    pub conditions: Vec<Condition>,
    pub capture: Option<String>,
    /// The first step has no link.
    pub link: Option<Link>,
    /// Where the step's kind and name stand in the pattern's text.
    pub span: Range<usize>,
}

/// Where a step's node lies, seen from the node of the step that it hangs on.
#[derive(Clone, Copy)]
pub struct Link {
    pub from: usize,
    pub is_above: bool,
    /// Whether anything may lie between the two nodes. Otherwise only loops and lines may.
    pub at_any_depth: bool,
}

pub struct Condition {
    pub subject: Subject,
    pub comparison: Comparison,
    pub span: Range<usize>,
}

pub enum Subject {
    File(Name),
    Module(Name),
    Category(Name),
    Line(f64),
    Callers(f64),
    /// A formula, given by its range in the text, is compared with a number or with a percent of
    /// its total.
    Value {
        formula: Range<usize>,
        limit: f64,
        is_percent: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

impl Comparison {
    /// Nothing holds for an undefined value.
    pub fn holds(self, value: f64, limit: f64) -> bool {
        match self {
            Self::Less => value < limit,
            Self::AtMost => value <= limit,
            Self::Equal => value == limit,
            Self::Unequal => value != limit && !value.is_nan(),
            Self::AtLeast => value >= limit,
            Self::Greater => value > limit,
        }
    }
}
