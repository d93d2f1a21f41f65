//! Opens and explains the calling-context profiles of parallel programs.
//!
//! This is the core of the Callscope page, command and Python package. As a library, it reads the
//! same files, and gives the same rows and findings:
//!
//! ```
//! use callscope::{ErrorKind, Experiment, ReportOptions, View};
//!
//! let experiment = Experiment::open_path("tests/fixtures/solver.folded")?;
//!
//! let mut options = ReportOptions::default();
//! options.view = Some(View::BottomUp);
//! let table = experiment.table(&options)?;
//! let waiting = table.rows().find(|row| row.name() == "MPI_Wait");
//! assert_eq!(waiting.and_then(|row| row.inclusive("samples")), Some(32.0));
//!
//! for finding in experiment.findings(None)?.list {
//!     println!("{:?}: {}", finding.kind, finding.message);
//! }
//! let missing = Experiment::open_path("nowhere").err();
//! assert_eq!(missing.map(|error| error.kind()), Some(ErrorKind::NotFound));
//! # Ok::<(), callscope::Error>(())
//! ```
//!
//! It also reads from memory, and writes the command's reports:
//!
//! ```
//! use callscope::{Experiment, InputFile, ReportFormat, ReportOptions};
//!
//! let stacks = b"main;solve 3\nmain 1\n".to_vec();
//! let experiment = Experiment::open(vec![InputFile::from_bytes("run.folded", stacks)])?;
//!
//! let mut options = ReportOptions::default();
//! options.format = ReportFormat::Csv;
//! let mut csv = Vec::new();
//! experiment.report(&options, &mut csv)?;
//! assert!(String::from_utf8_lossy(&csv).contains("1,function,main,,,,,4,1"));
//! # Ok::<(), callscope::Error>(())
//! ```

// Only the page reaches much of the core, so the wasm build is the one that tells what is unused.
#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, unused_imports))]

// `scripts/imports.mjs` has the order in which these may import each other.
mod analysis;
mod api;
mod command;
mod error;
mod explorer;
mod findings;
mod formats;
#[cfg(any(fuzzing, all(test, not(target_arch = "wasm32"))))]
#[doc(hidden)]
#[allow(missing_docs)]
pub mod fuzzing;
mod host;
mod language;
mod output;
mod profile;
mod query;
mod storage;
mod views;
#[cfg(target_arch = "wasm32")]
mod wasm;

pub use analysis::{Operation, Scaling};
pub use api::{Experiment, Finding, Findings, Gain, Interrupt, Number};
#[doc(hidden)]
pub use api::{SharedFolder, Step};
#[cfg(unix)]
#[doc(hidden)]
pub use command::run_natively;
pub use error::{Error, ErrorKind};
pub use findings::{FindingKind, Verdict};
pub use output::findings::Gate;
pub use output::summary::SummaryFormat;
pub use output::{Column, ExportFormat, Metric, ReportFormat, ReportOptions, Row, Table, Texts};
pub use profile::Kind;
pub use query::View;
pub use storage::InputFile;
