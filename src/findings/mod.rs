//! Says where to look in a profile, and how far it can be trusted. `docs/findings.md` has the
//! rules.

mod comparison;
mod doubts;
mod finding;
mod gpu;
mod growth_sites;
mod hotness;
mod input;
mod judgement;
mod late_ranks;
mod peers;
mod ranking;
mod rule_context;
mod rules;
mod search;
mod uneven;
mod wait_calls;
mod waits;
mod wording;

pub use finding::{Finding, FindingColumns, FindingKind, FindingTarget, Findings, Gain, Number};
pub use input::{FindingsInput, FindingsRequest};
pub use judgement::Verdict;
pub use search::find;
