//! Finds the nodes that a pattern matches.
//!
//! The shape comes first. Each step gets a verdict at every node, from one pass over the tree. Only
//! if a capture is used twice are the nodes that fit the shape then searched for equal functions.

mod captures;
mod conditions;
mod matcher;
mod reasons;
mod shape;
mod verdict;

pub use matcher::Matcher;
