//! A run as an HPCToolkit database.

mod identifiers;
mod lines;
mod provenance;
mod stage;
mod writing;

use std::io::Write;
use std::rc::Rc;

pub use stage::Stage;
pub use writing::write_database;

use super::job::{OutputJob, TaskOutput};
use crate::error::Defect;
use crate::formats::writers::tar_file::{add_member, end_archive};
use crate::query::Query;
use crate::storage::MemoryFolder;

/// The database as a tar file, for a host that saves only files.
pub fn archive_job(query: Query) -> OutputJob {
    let folder = Rc::new(MemoryFolder::default());
    let start = |done| write_database(query.clone(), Stage::default(), folder.clone(), done);
    let files = folder.clone();
    OutputJob::new(TaskOutput::new(query.clone(), start, move |notices, out: &mut dyn Write| {
        for (name, bytes) in files.0.take() {
            add_member(&name, &|out| out.write_all(&bytes), out).map_err(Defect::Io)?;
        }
        end_archive(out).map_err(Defect::Io)?;
        Ok(notices)
    }))
}
