//! Files and output, as the JavaScript host provides them.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use js_sys::{Function, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, FileReaderSync};

use super::helpers::HostHelpers;
use crate::storage::{Bytes, Helpers, InputFile};

#[wasm_bindgen(typescript_custom_section)]
const HOST_FILE: &str = "
export interface HostFile {
  readonly path: string;
  /** Whether the user chose this very file, not just a folder that it lies in. */
  readonly chosen: boolean;
  /** The path of what the user gave. By default it is the file if chosen, else its top folder. */
  readonly argument?: string | undefined;
  /** Whether a manifest or an offline copy lists it. It then needs no evidence of being a profile. */
  readonly isListed?: boolean | undefined;
  readonly size: number | undefined;
  /** Whether these bytes can be read now. If not, the host starts to fetch them. */
  request(start: number, end: number): boolean;
  /** From 1 to `length` bytes, or none at the end of the file. A Blob needs a worker. */
  read(start: number, length: number): Uint8Array | Blob;
  /** Other workers that can parse this file. */
  readonly helpers?: HostHelpers | undefined;
}";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "HostFile")]
    pub type HostFile;

    #[wasm_bindgen(method, getter)]
    fn path(this: &HostFile) -> String;
    #[wasm_bindgen(method, getter)]
    fn chosen(this: &HostFile) -> bool;
    #[wasm_bindgen(method, getter)]
    fn argument(this: &HostFile) -> Option<String>;
    #[wasm_bindgen(method, getter, js_name = isListed)]
    fn is_listed(this: &HostFile) -> Option<bool>;
    #[wasm_bindgen(method, getter, js_name = size)]
    fn known_size(this: &HostFile) -> Option<f64>;
    #[wasm_bindgen(method, getter)]
    fn helpers(this: &HostFile) -> Option<HostHelpers>;
    #[wasm_bindgen(method, js_name = request)]
    fn request_range(this: &HostFile, start: f64, end: f64) -> bool;
    #[wasm_bindgen(method, catch)]
    fn read(this: &HostFile, start: f64, length: usize) -> Result<JsValue, JsValue>;
}

impl From<HostFile> for InputFile {
    fn from(file: HostFile) -> Self {
        let (argument, is_listed) = (file.argument(), file.is_listed() == Some(true));
        let helpers = file.helpers().map(|own| Arc::new(own) as Arc<dyn Helpers>);
        let mut own = Self::new(&file.path(), file.chosen(), file);
        (own.is_listed, own.helpers) = (is_listed, helpers);
        argument.into_iter().for_each(|argument| own.argument = argument.into());
        own
    }
}

impl Bytes for HostFile {
    fn size(&self) -> Option<u64> {
        self.known_size().map(|size| size as u64)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        // The host makes a copy of what we ask for.
        let length = buffer.len().min(16 << 20);
        match self.read(offset as f64, length).map_err(io_error)?.dyn_into::<Uint8Array>() {
            Ok(bytes) => Ok(copy(&bytes, buffer)),
            Err(blob) => read_blob(blob.unchecked_ref(), buffer).map_err(io_error),
        }
    }

    fn request(&self, range: Range<u64>) -> bool {
        let end = if range.end == u64::MAX { f64::INFINITY } else { range.end as f64 };
        self.request_range(range.start as f64, end)
    }
}

fn copy(bytes: &Uint8Array, buffer: &mut [u8]) -> usize {
    let count = bytes.length() as usize;
    bytes.copy_to(&mut buffer[..count]);
    count
}

fn read_blob(blob: &Blob, buffer: &mut [u8]) -> Result<usize, JsValue> {
    let content = FileReaderSync::new()?.read_as_array_buffer(blob)?;
    let count = copy(&Uint8Array::new(&content), buffer);
    // This frees it at once. Where a browser can't, the garbage collector does, much later.
    let _ = content.transfer_with_length(0);
    Ok(count)
}

fn io_error(thrown: JsValue) -> io::Error {
    let message = js_sys::Reflect::get(&thrown, &"message".into()).ok().and_then(|m| m.as_string());
    io::Error::other(message.unwrap_or_else(|| "it could not be read.".to_owned()))
}

/// Hands what is written to a JavaScript function.
pub struct Sink(Function);

impl Sink {
    pub fn buffered(write: Function) -> io::BufWriter<Self> {
        io::BufWriter::with_capacity(1 << 20, Self(write))
    }
}

impl io::Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.call1(&JsValue::UNDEFINED, &Uint8Array::from(bytes)).map_err(io_error)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
