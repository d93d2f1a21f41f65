//! Node's file system.

use std::io::{self, ErrorKind};

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use crate::host::{File, FileSystem, HostPath, LinkCircle, Metadata, OpenMode};

#[wasm_bindgen(typescript_custom_section)]
const NODE_FILES: &str = r#"
/** Serves Callscope's own command, and may change in any release. A failure throws Node's error. */
export interface NodeFiles {
  absolute(path: string): Uint8Array;
  realPath(path: Uint8Array): Uint8Array;
  metadata(path: Uint8Array, followsLink: boolean): NodeMetadata;
  linkTarget(path: Uint8Array): Uint8Array;
  namesIn(folder: Uint8Array): Uint8Array[];
  open(path: Uint8Array, flags: string): number;
  temporary(): number;
  checkWritable(path: Uint8Array): void;
  copyPermissions(from: Uint8Array, to: Uint8Array): void;
  createFolder(path: Uint8Array): void;
  rename(from: Uint8Array, to: Uint8Array): void;
  removeEmptyFolder(path: Uint8Array): void;
  removeAll(path: Uint8Array): void;
  read(descriptor: number, offset: number | undefined, buffer: Uint8Array): number;
  writeAll(descriptor: number, bytes: Uint8Array): void;
  sync(descriptor: number): void;
  describe(descriptor: number): NodeMetadata;
  isTerminal(descriptor: number): boolean;
  close(descriptor: number): void;
}

export interface NodeMetadata {
  kind: "file" | "folder" | "link" | "pipe" | "device";
  id: [bigint, bigint];
  size: bigint;
  modified: bigint;
  linkCount: bigint;
  isOwn: boolean;
}"#;

type Thrown<T> = Result<T, JsValue>;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "NodeFiles")]
    #[derive(Clone)]
    pub type NodeFiles;

    #[wasm_bindgen(method, catch, js_name = absolute)]
    fn js_absolute(this: &NodeFiles, path: &str) -> Result<Vec<u8>, JsValue>;
    #[wasm_bindgen(method, catch, js_name = realPath)]
    fn js_real_path(this: &NodeFiles, path: &[u8]) -> Result<Vec<u8>, JsValue>;
    #[wasm_bindgen(method, catch, js_name = metadata)]
    fn js_metadata(this: &NodeFiles, path: &[u8], follows_link: bool) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = linkTarget)]
    fn js_link_target(this: &NodeFiles, path: &[u8]) -> Result<Vec<u8>, JsValue>;
    #[wasm_bindgen(method, catch, js_name = namesIn)]
    fn js_names_in(this: &NodeFiles, folder: &[u8]) -> Result<Vec<Uint8Array>, JsValue>;
    #[wasm_bindgen(method, catch, js_name = open)]
    fn js_open(this: &NodeFiles, path: &[u8], flags: &str) -> Result<u32, JsValue>;
    #[wasm_bindgen(method, catch, js_name = temporary)]
    fn js_temporary(this: &NodeFiles) -> Result<u32, JsValue>;
    #[wasm_bindgen(method, catch, js_name = checkWritable)]
    fn js_check_writable(this: &NodeFiles, path: &[u8]) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = copyPermissions)]
    fn js_copy_permissions(this: &NodeFiles, from: &[u8], to: &[u8]) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = createFolder)]
    fn js_create_folder(this: &NodeFiles, path: &[u8]) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = rename)]
    fn js_rename(this: &NodeFiles, from: &[u8], to: &[u8]) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = removeEmptyFolder)]
    fn js_remove_empty_folder(this: &NodeFiles, path: &[u8]) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = removeAll)]
    fn js_remove_all(this: &NodeFiles, path: &[u8]) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    fn read(
        this: &NodeFiles,
        descriptor: u32,
        offset: Option<f64>,
        buffer: &mut [u8],
    ) -> Result<usize, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn sync(this: &NodeFiles, descriptor: u32) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = writeAll)]
    fn write_all(this: &NodeFiles, descriptor: u32, bytes: &[u8]) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    fn describe(this: &NodeFiles, descriptor: u32) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, js_name = isTerminal)]
    fn is_terminal(this: &NodeFiles, descriptor: u32) -> bool;
    #[wasm_bindgen(method, catch)]
    fn close(this: &NodeFiles, descriptor: u32) -> Result<(), JsValue>;
}

fn io<T>(outcome: Thrown<T>) -> io::Result<T> {
    outcome.map_err(|thrown| {
        let field = |name: &str| js_sys::Reflect::get(&thrown, &name.into()).ok()?.as_string();
        let kind = match &*field("code").unwrap_or_default() {
            "ELOOP" => return io::Error::other(LinkCircle),
            "ENOENT" => ErrorKind::NotFound,
            "EACCES" | "EPERM" => ErrorKind::PermissionDenied,
            "ENOTDIR" => ErrorKind::NotADirectory,
            "EEXIST" => ErrorKind::AlreadyExists,
            "ENOTEMPTY" => ErrorKind::DirectoryNotEmpty,
            "ESTALE" => ErrorKind::StaleNetworkFileHandle,
            "EPIPE" => ErrorKind::BrokenPipe,
            _ => ErrorKind::Other,
        };
        io::Error::new(kind, field("message").unwrap_or_default())
    })
}

fn metadata(outcome: Thrown<JsValue>) -> io::Result<Metadata> {
    serde_wasm_bindgen::from_value(io(outcome)?)
        .map_err(|error| io::Error::other(error.to_string()))
}

struct Descriptor(NodeFiles, u32);

impl Descriptor {
    fn boxed(files: &NodeFiles, number: u32) -> Box<dyn File> {
        Box::new(Self(files.clone(), number))
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        let is_standard = self.1 <= 2;
        if !is_standard {
            let _ = self.0.close(self.1);
        }
    }
}

impl File for Descriptor {
    fn read(&self, offset: Option<u64>, buffer: &mut [u8]) -> io::Result<usize> {
        io(NodeFiles::read(&self.0, self.1, offset.map(|offset| offset as f64), buffer))
    }

    fn write_all(&self, bytes: &[u8]) -> io::Result<()> {
        io(self.0.write_all(self.1, bytes))
    }

    fn sync(&self) -> io::Result<()> {
        io(self.0.sync(self.1))
    }

    fn metadata(&self) -> io::Result<Metadata> {
        metadata(self.0.describe(self.1))
    }

    fn is_terminal(&self) -> bool {
        self.0.is_terminal(self.1)
    }
}

impl FileSystem for NodeFiles {
    fn absolute(&self, path: &str) -> io::Result<HostPath> {
        io(self.js_absolute(path)).map(HostPath)
    }

    fn real_path(&self, path: &HostPath) -> io::Result<HostPath> {
        io(self.js_real_path(&path.0)).map(HostPath)
    }

    fn metadata(&self, path: &HostPath) -> io::Result<Metadata> {
        metadata(self.js_metadata(&path.0, true))
    }

    fn link_metadata(&self, path: &HostPath) -> io::Result<Metadata> {
        metadata(self.js_metadata(&path.0, false))
    }

    fn link_target(&self, path: &HostPath) -> io::Result<HostPath> {
        io(self.js_link_target(&path.0)).map(HostPath)
    }

    fn names_in(&self, folder: &HostPath) -> io::Result<Vec<Vec<u8>>> {
        Ok(io(self.js_names_in(&folder.0))?.iter().map(Uint8Array::to_vec).collect())
    }

    fn open(&self, path: &HostPath, mode: OpenMode) -> io::Result<Box<dyn File>> {
        let flags = match mode {
            OpenMode::Read => "r",
            OpenMode::Replace => "w",
            OpenMode::CreateNew => "wx",
            OpenMode::Overwrite => "r+",
        };
        Ok(Descriptor::boxed(self, io(self.js_open(&path.0, flags))?))
    }

    fn standard(&self, descriptor: u8) -> Box<dyn File> {
        Descriptor::boxed(self, descriptor.into())
    }

    fn temporary(&self) -> io::Result<Box<dyn File>> {
        Ok(Descriptor::boxed(self, io(self.js_temporary())?))
    }

    fn check_writable(&self, path: &HostPath) -> io::Result<()> {
        io(self.js_check_writable(&path.0))
    }

    fn copy_permissions(&self, from: &HostPath, to: &HostPath) -> io::Result<()> {
        io(self.js_copy_permissions(&from.0, &to.0))
    }

    fn create_folder(&self, path: &HostPath) -> io::Result<()> {
        io(self.js_create_folder(&path.0))
    }

    fn rename(&self, from: &HostPath, to: &HostPath) -> io::Result<()> {
        io(self.js_rename(&from.0, &to.0))
    }

    fn remove_empty_folder(&self, path: &HostPath) -> io::Result<()> {
        io(self.js_remove_empty_folder(&path.0))
    }

    fn remove_all(&self, path: &HostPath) -> io::Result<()> {
        io(self.js_remove_all(&path.0))
    }
}
