//! What an `experiment.xml` that Callscope writes has beyond hpcprof's.

/// The name of an `NV` in the header. It marks the file as written by Callscope.
pub const EXPORT_VERSION: &str = "callscope-export";
/// The name of an `NV` that holds a metric's unit.
pub const EXPORT_UNIT: &str = "callscope-unit";
/// The value of `str` on a node that is marked as incomplete.
pub const INCOMPLETE: &str = "incomplete";
