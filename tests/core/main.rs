//! Tests of the core through its public interface.
#![cfg(not(target_arch = "wasm32"))]

mod archives;
mod bad_input;
mod caliper;
mod call_graphs;
mod corpus;
mod discovery;
mod exports;
mod folded;
mod formulas;
mod hpcrun;
mod library;
mod merging;
mod negative;
mod perf;
mod profilers;
mod questions;
mod reports;
mod scripts;
mod statistics;
mod support;
mod taxonomy;
mod threads;
mod v4;
mod v4_writer;
mod views;
mod xml;
