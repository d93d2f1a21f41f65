//! `callscope._native`, which is private to the Python package. It adds nothing to the crate but
//! threads, exceptions and Arrow. `python/callscope/_native.pyi` describes it.

mod buffer;
mod experiment;
mod reduction;
mod table;
mod work;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::buffer::Buffer;
    #[pymodule_export]
    use crate::experiment::{Experiment, SharedFiles, open, viewer};
    #[pymodule_export]
    use crate::reduction::{first_steps, next_steps, run_step};
    #[pymodule_export]
    use crate::table::Table;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
