//! A table's columns, by Arrow's C interface and as plain buffers.

use std::sync::Arc;

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, LargeStringArray, RecordBatch,
    RecordBatchIterator,
};
use callscope::Column;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyCapsule};

use crate::work::work;

#[pyclass(frozen, module = "callscope._native")]
#[derive(Clone)]
pub struct Table {
    rows: Arc<callscope::Table>,
    has_paths: bool,
}

/// A column's title, the NumPy type of its values, their bytes, and the texts that they index.
type Buffer<T> = (String, &'static str, T, Option<Vec<String>>);

impl Table {
    pub fn new(rows: callscope::Table, has_paths: bool) -> Self {
        Self { rows: Arc::new(rows), has_paths }
    }

    /// Converts each column, in a thread of its own.
    fn converted<T: Send + 'static>(
        &self,
        py: Python<'_>,
        convert: fn(&str, Column<'_>) -> T,
    ) -> PyResult<Vec<T>> {
        let Self { rows, has_paths } = self.clone();
        work(py, move |_| {
            let paths = has_paths.then(|| ("path", rows.paths()));
            Ok(rows.columns().chain(paths).map(|(title, column)| convert(title, column)).collect())
        })
    }
}

fn as_arrow(title: &str, column: Column<'_>) -> (String, ArrayRef, bool) {
    let array: ArrayRef = match column {
        Column::Integers(values) => {
            Arc::new(Int64Array::from_iter(values.into_iter().map(|own| Some(own? as i64))))
        }
        Column::Numbers(values) => Arc::new(Float64Array::from_iter(
            values.iter().map(|&own| (!own.is_nan()).then_some(own)),
        )),
        Column::Flags(values) => Arc::new(BooleanArray::from(values)),
        Column::Texts(texts, positions) => Arc::new(LargeStringArray::from_iter(
            positions.into_iter().map(|own| Some(&texts[own? as usize])),
        )),
        _ => unreachable!("this package is built with the crate"),
    };
    (title.to_owned(), array, true)
}

/// -1 stands for a missing integer or text.
fn as_buffer(title: &str, column: Column<'_>) -> Buffer<Vec<u8>> {
    fn integers(values: Vec<Option<impl Into<u64>>>) -> Vec<u8> {
        values.into_iter().flat_map(|own| own.map_or(u64::MAX, Into::into).to_ne_bytes()).collect()
    }
    let (numpy_type, bytes, texts) = match column {
        Column::Integers(values) => ("int64", integers(values), None),
        Column::Numbers(values) => {
            ("float64", values.iter().flat_map(|own| own.to_ne_bytes()).collect(), None)
        }
        Column::Flags(values) => ("bool", values.into_iter().map(u8::from).collect(), None),
        Column::Texts(texts, positions) => ("int64", integers(positions), Some(texts.into_owned())),
        _ => unreachable!("this package is built with the crate"),
    };
    (title.to_owned(), numpy_type, bytes, texts)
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

    fn buffers<'py>(&self, py: Python<'py>) -> PyResult<Vec<Buffer<Bound<'py, PyByteArray>>>> {
        let buffers = self.converted(py, as_buffer)?.into_iter();
        Ok(buffers
            .map(|(title, kind, bytes, texts)| (title, kind, PyByteArray::new(py, &bytes), texts))
            .collect())
    }

    fn arrow_stream<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let batch = RecordBatch::try_from_iter_with_nullable(self.converted(py, as_arrow)?)
            .map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        let schema = batch.schema();
        let stream =
            FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new([Ok(batch)], schema)));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }
}
