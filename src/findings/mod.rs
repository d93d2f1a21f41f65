//! Says where to look in a profile, and how far it can be trusted. `docs/findings.md` has the
//! rules.

mod case;
mod finding;
mod gpu;
mod hotness;
mod peers;
mod rule_context;
mod rules;
mod sampling;
mod search;
mod wait_calls;
mod wording;

pub use case::{Case, FindingsRequest};
pub use finding::{Aspect, Finding, FindingKind, FindingTarget, Findings};
pub use search::find;
