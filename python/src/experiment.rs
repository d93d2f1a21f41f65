//! The crate's `Experiment`, for Python.

use std::sync::Arc;

use callscope::{Error, ReportFormat, ReportOptions, SharedFolder, SummaryFormat};
use pyo3::prelude::*;

use crate::table::Table;
use crate::work::{parsed, work};

#[pyfunction]
pub fn open(py: Python<'_>, inputs: Vec<String>) -> PyResult<Experiment> {
    let opened = work(py, move |interrupt| {
        callscope::Experiment::open_inputs(
            &Vec::from_iter(inputs.iter().map(String::as_str)),
            interrupt,
        )
    });
    opened.map(Experiment)
}

#[pyfunction]
pub fn viewer(py: Python<'_>) -> PyResult<Vec<u8>> {
    work(py, |_| callscope::Experiment::viewer())
}

#[pyclass(frozen, module = "callscope._native")]
pub struct Experiment(callscope::Experiment);

impl Experiment {
    fn work<T: Send + 'static>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(callscope::Experiment) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let experiment = self.0.clone();
        work(py, move |interrupt| job(experiment.with_interrupt(interrupt)))
    }
}

#[pymethods]
impl Experiment {
    fn notices(&self) -> Vec<String> {
        self.0.notices().to_vec()
    }

    fn with_options(&self, py: Python<'_>, options: &str) -> PyResult<Self> {
        let options: ReportOptions = parsed(py, options)?;
        self.work(py, move |own| own.with(&options)).map(Self)
    }

    fn transform(&self, py: Python<'_>, operation: &str, pattern: String) -> PyResult<Self> {
        let operation = parsed(py, operation)?;
        self.work(py, move |own| own.transform(operation, &pattern)).map(Self)
    }

    fn restore(&self, py: Python<'_>, link: String) -> PyResult<Self> {
        self.work(py, move |own| own.restore(&link)).map(Self)
    }

    fn leading_metric(&self, py: Python<'_>) -> PyResult<String> {
        self.work(py, |own| own.leading_metric())
    }

    fn state(&self, py: Python<'_>) -> PyResult<String> {
        self.work(py, |own| own.state())
    }

    fn link(&self, py: Python<'_>) -> PyResult<String> {
        self.work(py, |own| own.link())
    }

    fn table(&self, py: Python<'_>, options: &str, has_paths: bool) -> PyResult<Table> {
        let options: ReportOptions = parsed(py, options)?;
        Ok(Table::new(self.work(py, move |own| own.table(&options))?, has_paths))
    }

    fn selection(&self, py: Python<'_>) -> PyResult<Table> {
        Ok(Table::new(self.work(py, |own| own.selection())?, true))
    }

    fn matches(&self, py: Python<'_>, pattern: String) -> PyResult<Vec<u64>> {
        self.work(py, move |own| own.matches(&pattern))
    }

    fn findings(&self, py: Python<'_>, limit: &str) -> PyResult<String> {
        let limit = parsed(py, limit)?;
        let findings = self.work(py, move |own| own.findings(limit))?;
        Ok(serde_json::to_string(&findings).map_err(std::io::Error::from)?)
    }

    fn study(
        &self,
        py: Python<'_>,
        function: Option<String>,
        is_exclusive: bool,
    ) -> PyResult<Vec<u8>> {
        self.work(py, move |own| {
            let mut json = Vec::new();
            own.study(function.as_deref(), is_exclusive, ReportFormat::Json, &mut json)
                .map(|()| json)
        })
    }

    fn summary(&self, py: Python<'_>, function: Option<String>, format: &str) -> PyResult<Vec<u8>> {
        let format: SummaryFormat = parsed(py, format)?;
        self.work(py, move |own| {
            let mut text = Vec::new();
            own.summary(function.as_deref(), format, &mut text).map(|()| text)
        })
    }

    fn report(&self, py: Python<'_>, options: &str) -> PyResult<Vec<u8>> {
        let options: ReportOptions = parsed(py, options)?;
        self.work(py, move |own| {
            let mut text = Vec::new();
            own.report(&options, &mut text).map(|()| text)
        })
    }

    fn export(
        &self,
        py: Python<'_>,
        path: String,
        format: &str,
        options: &str,
    ) -> PyResult<Vec<String>> {
        let (format, options) = (parsed(py, format)?, parsed(py, options)?);
        self.work(py, move |own| own.write_file(&path, |out| own.export(format, &options, out)))
    }

    fn write_database(&self, py: Python<'_>, folder: String) -> PyResult<Vec<String>> {
        self.work(py, move |own| own.write_database(folder))
    }

    fn offline_copy(
        &self,
        py: Python<'_>,
        path: String,
        has_sources: bool,
    ) -> PyResult<Vec<String>> {
        self.work(py, move |own| own.write_file(&path, |out| own.offline_copy(has_sources, out)))
    }

    fn share(&self, py: Python<'_>) -> PyResult<(SharedFiles, Vec<String>)> {
        let (folder, notices) = self.work(py, |own| own.share())?;
        Ok((SharedFiles(Arc::new(folder)), notices))
    }
}

#[pyclass(frozen, module = "callscope._native")]
pub struct SharedFiles(Arc<SharedFolder>);

#[pymethods]
impl SharedFiles {
    fn size(&self, path: &str) -> Option<u64> {
        self.0.size(path)
    }

    fn read(&self, py: Python<'_>, path: String, start: u64, end: u64) -> PyResult<Vec<u8>> {
        let folder = self.0.clone();
        work(py, move |_| folder.read(&path, start..end))
    }
}
