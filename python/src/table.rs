//! A table's columns, by Arrow's C interface and as plain buffers.

use std::iter::from_fn;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread;

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, LargeStringArray, RecordBatch,
    RecordBatchIterator,
};
use callscope::Column;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyList};

use crate::buffer::Buffer;
use crate::work::{start, wait_for};

/// More than this would only wait for the column of names.
const MOST_THREADS: usize = 4;

#[pyclass(frozen, module = "callscope._native")]
pub struct Table {
    rows: Arc<callscope::Table>,
    has_paths: bool,
}

/// Each column's title, and where it will arrive.
type Coming<T> = Vec<(String, Receiver<T>)>;

impl Table {
    pub fn new(rows: callscope::Table, has_paths: bool) -> Self {
        Self { rows: Arc::new(rows), has_paths }
    }

    /// Starts threads that `convert` the columns in their order. Those end early if nobody waits.
    fn convert<T: Send + 'static>(
        &self,
        py: Python<'_>,
        convert: fn(Column<'_>) -> T,
    ) -> Coming<T> {
        let titles = self.rows.titles().chain(self.has_paths.then_some("path"));
        let (tasks, coming): (Vec<_>, Vec<_>) = (titles.map(str::to_owned))
            .map(|title| (title, mpsc::channel()))
            .map(|(title, (sender, receiver))| ((title.clone(), sender), (title, receiver)))
            .unzip();
        let (rows, tasks) = (self.rows.clone(), Arc::new(Mutex::new(tasks.into_iter())));
        let work = move || {
            from_fn(|| tasks.lock().ok()?.next())
                .try_for_each(|(title, sender)| sender.send(convert(rows.column(&title)?)).ok());
        };
        start(py, work.clone());
        // A login node may limit the number of threads. The first then does more.
        let cores = thread::available_parallelism().map_or(1, usize::from);
        (1..cores.min(MOST_THREADS)).for_each(|_| drop(thread::Builder::new().spawn(work.clone())));
        coming
    }
}

fn as_arrow(column: Column<'_>) -> ArrayRef {
    match column {
        Column::Integers(values) => {
            Arc::new(Int64Array::from_iter(values.map(|own| Some(own? as i64))))
        }
        Column::Numbers(values) => Arc::new(Float64Array::from_iter(
            values.iter().map(|&own| (!own.is_nan()).then_some(own)),
        )),
        Column::Flags(values) => Arc::new(BooleanArray::from(Vec::from_iter(values))),
        Column::Texts(texts, positions) => {
            Arc::new(LargeStringArray::from_iter(positions.map(|own| Some(texts.get(own?)))))
        }
        _ => unreachable!("this package is built with the crate"),
    }
}

#[pymethods]
impl Table {
    fn __len__(&self) -> usize {
        self.rows.len()
    }

    fn notices(&self) -> Vec<String> {
        self.rows.notices().to_vec()
    }

    fn metrics(&self) -> Vec<(String, Option<String>, Option<String>, bool)> {
        let metrics = self.rows.metrics().iter().cloned();
        metrics.map(|own| (own.name, own.unit, own.formula, own.is_additive)).collect()
    }

    /// Calls `take` with each column's title, values and texts, while the next columns are made.
    fn each_buffer(&self, take: &Bound<'_, PyAny>) -> PyResult<()> {
        let py = take.py();
        self.convert(py, Buffer::of).into_iter().try_for_each(|(title, mut column)| {
            let (buffer, texts) = wait_for(py, &mut column)?;
            let texts = texts.map(|texts| PyList::new(py, texts.iter())).transpose()?;
            take.call1((title, buffer, texts)).map(drop)
        })
    }

    fn arrow_stream<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let columns = self.convert(py, as_arrow).into_iter();
        let columns =
            columns.map(|(title, mut array)| Ok((title, wait_for(py, &mut array)?, true)));
        let columns = columns.collect::<PyResult<Vec<_>>>()?;
        let batch = RecordBatch::try_from_iter_with_nullable(columns)
            .map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        let schema = batch.schema();
        let stream =
            FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new([Ok(batch)], schema)));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }
}
