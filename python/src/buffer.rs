//! A column's values, which NumPy takes over without a copy.

use callscope::{Column, Texts};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

enum Values {
    /// -1 stands for a missing integer or text.
    Integers(Vec<i64>),
    Numbers(Vec<f64>),
    Flags(Vec<u8>),
}

/// An array that is made from it keeps it alive, and may write to its values.
#[pyclass(module = "callscope._native")]
pub struct Buffer(Values);

impl Buffer {
    /// The values, and the texts that they index.
    pub fn of(column: Column<'_>) -> (Self, Option<Texts>) {
        let (values, texts) = match column {
            Column::Integers(values) => (
                Values::Integers(values.map(|own| own.map_or(-1, |own| own as i64)).collect()),
                None,
            ),
            Column::Numbers(values) => (Values::Numbers(values.to_vec()), None),
            Column::Flags(values) => (Values::Flags(values.map(u8::from).collect()), None),
            Column::Texts(texts, positions) => (
                Values::Integers(positions.map(|own| own.map_or(-1, i64::from)).collect()),
                Some(texts),
            ),
            _ => unreachable!("this package is built with the crate"),
        };
        (Self(values), texts)
    }
}

#[pymethods]
impl Buffer {
    /// NumPy's array interface. Python's buffer protocol is in the stable ABI only from 3.11.
    #[getter]
    fn __array_interface__<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (kind, address, len) = match &mut self.0 {
            Values::Integers(values) => ("=i8", values.as_mut_ptr() as usize, values.len()),
            Values::Numbers(values) => ("=f8", values.as_mut_ptr() as usize, values.len()),
            Values::Flags(values) => ("|b1", values.as_mut_ptr() as usize, values.len()),
        };
        let (interface, is_read_only) = (PyDict::new(py), false);
        interface.set_item("version", 3)?;
        interface.set_item("typestr", kind)?;
        interface.set_item("shape", (len,))?;
        interface.set_item("data", (address, is_read_only))?;
        Ok(interface)
    }

    /// For Python without NumPy. What is missing or undefined is `None`.
    fn to_list<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        match &self.0 {
            Values::Integers(values) => {
                PyList::new(py, values.iter().map(|&own| (own != -1).then_some(own)))
            }
            Values::Numbers(values) => {
                PyList::new(py, values.iter().map(|&own| (!own.is_nan()).then_some(own)))
            }
            Values::Flags(values) => PyList::new(py, values.iter().map(|&own| own != 0)),
        }
    }
}
