//! The workers that a JavaScript host offers for parsing a file.

use std::task::Poll;

use js_sys::{Function, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::storage::{Handover, Helpers, Job};

#[wasm_bindgen(typescript_custom_section)]
const HOST_HELPERS: &str = "
export interface HostHelpers {
  readonly count: number;
  /**
   * Has another worker run a `HelperTask` on the file, which reads `size` of its bytes, or else all.
   * The function that is returned gives the task's result, or nothing while that is under way.
   */
  start(job: string, size: number | undefined): () => Uint8Array | undefined;
}";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "HostHelpers")]
    pub type HostHelpers;

    #[wasm_bindgen(method, getter, js_name = count)]
    fn worker_count(this: &HostHelpers) -> usize;
    #[wasm_bindgen(method, js_name = start)]
    fn start_job(this: &HostHelpers, job: &str, size: Option<f64>) -> Function;
}

impl Helpers for HostHelpers {
    fn count(&self) -> usize {
        self.worker_count()
    }

    fn start(&self, job: Job) -> Handover {
        let size = job.slice.as_ref().map(|own| (own.end - own.start) as f64);
        let result = self.start_job(&serde_json::to_string(&job).unwrap_or_default(), size);
        Box::pin(std::future::poll_fn(move |_| match result.call0(&JsValue::UNDEFINED) {
            Ok(nothing) if nothing.is_undefined() => Poll::Pending,
            outcome => {
                let bytes = outcome.ok().and_then(|own| own.dyn_into::<Uint8Array>().ok());
                Poll::Ready(bytes.map(|own| own.to_vec()).filter(|own| !own.is_empty()))
            }
        }))
    }
}
