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
    /// Writes the cost of the function of this name, or else the total. Of several namesakes, it
    /// takes none.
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
        let mut rows = view.query.rows(Shape::BottomUp);
        let mut found = rows.get_mut().children(RowId::ROOT);
        let rows = rows.get();
        let is_named = |own: Row<'_>| {
            [own.full_name(), own.name()].iter().any(|name| Some(&**name) == function)
        };
        found.retain(|&row| is_named(Row::new(&rows, row)));
        let row = match (function, &found[..]) {
            (None, _) if is_exclusive => {
                return Err(Error::request("Only a function has an exclusive cost. Name one."));
            }
            (None, _) => RowId::ROOT,
            (_, &[only]) => only,
            (Some(name), _) => {
                let count = found.len();
                return Err(Error::request(format!(
                    "{count} functions are called {name}. Name one as the bottom-up view does."
                )));
            }
        };
        let history = query.cost().and_then(|cost| History::new(view.query.merged(), cost));
        let written = study::write(&query.view(&rows, row, history.as_ref()), format, out);
        Ok(written.and_then(|()| out.flush()).map_err(Defect::Io)?)
    }
}
