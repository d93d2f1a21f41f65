//! The list of the panes that keep something between calls, or need something read.

use super::pane_state::PaneState;
use super::{code, flame, formulas, graph, matches, sources, study, summary, table, trace};

#[derive(Default)]
pub struct Panes {
    pub formulas: formulas::FormulaPane,
    pub sources: sources::SourcesPane,
    pub table: table::TablePane,
    pub code: code::CodePane,
    pub flame: flame::FlamePane,
    pub graph: graph::GraphPane,
    pub matches: matches::MatchesPane,
    pub study: study::StudyPane,
    pub summary: summary::SummaryPane,
    pub trace: trace::TracePane,
}

impl Panes {
    /// The sources are read for them in this order.
    pub fn all(&mut self) -> Vec<&mut dyn PaneState> {
        let Self { formulas, sources, table, code, flame, graph, matches, study, summary, trace } =
            self;
        vec![formulas, sources, table, code, flame, graph, matches, study, summary, trace]
    }
}
