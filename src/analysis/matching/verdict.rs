//! Whether a step of a pattern fits a node, and if not, why.

/// Why a step fails at a node, ordered by how near it came: the later the step, the nearer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Verdict {
    pub step: u8,
    /// `MISSING`, `KIND`, `NAME`, or `CONDITION` plus the number of the condition that failed.
    pub reason: u8,
}

pub const MISSING: u8 = 0;
pub const KIND: u8 = 1;
pub const NAME: u8 = 2;
pub const CONDITION: u8 = 3;
pub const FITS: Verdict = Verdict { step: u8::MAX, reason: 0 };
