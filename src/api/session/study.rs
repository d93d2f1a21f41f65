//! One row over all runs, for the command and the libraries.

use std::io::Write;

use super::Session;
use crate::analysis::History;
use crate::error::{Defect, Error, Result};
use crate::output::{ReportFormat, study};
use crate::profile::Side;
use crate::query::{Row, StudyQuery};
use crate::views::{RowId, Shape};

impl Session {
    /// The bottom-up row of the function of this name, or else the root. Of several namesakes, it takes none.
    pub(super) fn row_of_function(&self, function: Option<&str>) -> Result<RowId> {
        let Some(name) = function else { return Ok(RowId::ROOT) };
        let mut rows = self.explorer.view.query.rows(Shape::BottomUp);
        let mut found = rows.get_mut().children(RowId::ROOT);
        let rows = rows.get();
        let is_named = |own: Row<'_>| own.full_name() == name || own.name() == name;
        found.retain(|&row| is_named(Row::new(&rows, row)));
        let &[only] = &found[..] else {
            let who = match found.len() {
                0 => "No function is".to_owned(),
                count => format!("{count} functions are"),
            };
            return Err(Error::request(format!(
                "{who} called {name}. Name one as the bottom-up view does."
            )));
        };
        Ok(only)
    }

    /// Writes the cost of the function of this name, or else the total.
    pub fn write_study(
        &self,
        function: Option<&str>,
        is_exclusive: bool,
        format: ReportFormat,
        out: &mut dyn Write,
    ) -> Result<()> {
        let (view, side) = (&self.explorer.view, Side::BOTH[usize::from(is_exclusive)]);
        let query = StudyQuery::new(view.leading(), side);
        let query =
            query.ok_or_else(|| Error::request("There is no cost to follow over the runs."))?;
        if function.is_none() && is_exclusive {
            return Err(Error::request("Only a function has an exclusive cost. Name one."));
        }
        let (row, rows) = (self.row_of_function(function)?, view.query.rows(Shape::BottomUp));
        let rows = rows.get();
        let history = query.cost().and_then(|cost| History::new(view.query.merged(), cost));
        let written = study::write(&query.view(&rows, row, history.as_ref()), format, out);
        Ok(written.and_then(|()| out.flush()).map_err(Defect::Io)?)
    }
}
