//! Tests of the core through its public interface.
#![cfg(not(target_arch = "wasm32"))]

mod archives;
mod bad_input;
mod caliper;
mod caliper_stream;
mod call_graphs;
mod corpus;
mod cube;
mod discovery;
mod exports;
mod folded;
mod formulas;
mod hpcrun;
mod imbalance;
mod library;
mod merging;
mod negative;
mod otf2;
mod perf;
mod profilers;
mod questions;
mod reports;
mod scripts;
mod simulations;
mod statistics;
mod studies;
mod support;
mod taxonomy;
mod threads;
mod trace_events;
mod v4;
mod v4_writer;
mod views;
mod xml;
