//! A table's columns, by Arrow's C interface and as plain buffers.

use std::iter::from_fn;
use std::sync::{Arc, Mutex};
use std::thread;

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, LargeStringArray, RecordBatch,
    RecordBatchIterator,
};
use callscope::{Column, Texts};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyCapsule, PyList};

use crate::work::work;

/// More than this would only wait for the column of names.
const MOST_THREADS: usize = 4;

#[pyclass(frozen, module = "callscope._native")]
#[derive(Clone)]
pub struct Table {
    rows: Arc<callscope::Table>,
    has_paths: bool,
}

/// A column's title, and then what [`as_buffer`] gives.
type Buffer<'py> = (String, &'static str, Bound<'py, PyByteArray>, Option<Bound<'py, PyList>>);

impl Table {
    pub fn new(rows: callscope::Table, has_paths: bool) -> Self {
        Self { rows: Arc::new(rows), has_paths }
    }

    /// Each column's title, and what `convert` makes of it. The cores share that work.
    fn converted<T: Send + 'static>(
        &self,
        py: Python<'_>,
        convert: fn(Column<'_>) -> T,
    ) -> PyResult<Vec<(String, T)>> {
        let Self { rows, has_paths } = self.clone();
        work(py, move |_| {
            let titles = rows.titles().chain(has_paths.then_some("path"));
            let mut columns = Vec::from_iter(titles.map(|title| (title.to_owned(), None)));
            let waiting = Mutex::new(columns.iter_mut());
            let next = || waiting.lock().ok()?.next();
            let work =
                || from_fn(next).for_each(|(title, made)| *made = rows.column(title).map(convert));
            let cores = thread::available_parallelism().map_or(1, usize::from);
            thread::scope(|scope| {
                // A login node may limit the number of threads. This one then does more.
                (1..cores.min(MOST_THREADS))
                    .for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
                work();
            });
            Ok(columns.into_iter().filter_map(|(title, made)| Some((title, made?))).collect())
        })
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

/// The NumPy type of the values, their bytes, and the texts that they index. -1 stands for a missing
/// integer or text.
fn as_buffer(column: Column<'_>) -> (&'static str, Vec<u8>, Option<Texts>) {
    fn bytes(values: impl Iterator<Item = [u8; 8]>) -> Vec<u8> {
        Vec::from_iter(values).into_flattened()
    }
    let integer = |value: Option<u64>| value.unwrap_or(u64::MAX).to_ne_bytes();
    match column {
        Column::Integers(values) => ("int64", bytes(values.map(integer)), None),
        Column::Numbers(values) => {
            ("float64", bytes(values.iter().map(|own| own.to_ne_bytes())), None)
        }
        Column::Flags(values) => ("bool", values.map(u8::from).collect(), None),
        Column::Texts(texts, positions) => {
            ("int64", bytes(positions.map(|own| integer(own.map(u64::from)))), Some(texts))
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

    fn buffers<'py>(&self, py: Python<'py>) -> PyResult<Vec<Buffer<'py>>> {
        let buffers =
            self.converted(py, as_buffer)?.into_iter().map(|(title, (kind, bytes, texts))| {
                let texts = texts.map(|texts| PyList::new(py, texts.iter())).transpose()?;
                Ok((title, kind, PyByteArray::new(py, &bytes), texts))
            });
        buffers.collect()
    }

    fn arrow_stream<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let columns =
            self.converted(py, as_arrow)?.into_iter().map(|(title, array)| (title, array, true));
        let batch = RecordBatch::try_from_iter_with_nullable(columns)
            .map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        let schema = batch.schema();
        let stream =
            FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new([Ok(batch)], schema)));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }
}
