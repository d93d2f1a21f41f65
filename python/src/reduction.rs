//! The steps of `callscope.reduce`. They cross as JSON, so that any executor can send them to its workers.

use callscope::{Experiment, Step};
use pyo3::prelude::*;

use crate::work::{parsed, work};

/// Each step, and whether it is the last.
type Level = Vec<(String, bool)>;

fn level(steps: &[Step]) -> PyResult<Level> {
    let texts = steps.iter().map(|step| Ok((serde_json::to_string(step)?, step.is_last())));
    Ok(texts.collect::<std::io::Result<_>>()?)
}

#[pyfunction]
pub fn first_steps(
    py: Python<'_>,
    inputs: Vec<String>,
    share: Option<usize>,
) -> PyResult<(Level, Vec<String>)> {
    let (steps, notices) =
        work(py, move |interrupt| Experiment::first_steps(&inputs, share, interrupt))?;
    Ok((level(&steps)?, notices))
}

#[pyfunction]
pub fn next_steps(py: Python<'_>, step: &str, parts: Vec<String>) -> PyResult<Level> {
    level(&parsed::<Step>(py, step)?.next_steps(&parts))
}

#[pyfunction]
pub fn run_step(py: Python<'_>, step: &str, folder: String) -> PyResult<Vec<String>> {
    let step: Step = parsed(py, step)?;
    work(py, move |interrupt| Experiment::run_step(&step, &folder, interrupt))
}
