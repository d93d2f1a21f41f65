//! A folder of files that are being written, on disk or in memory.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

/// A name may have a `/`.
pub trait OutputFolder {
    /// Makes the file if it is new.
    fn append(&self, name: &str, bytes: &[u8]) -> io::Result<()>;
    fn overwrite_start(&self, name: &str, bytes: &[u8]) -> io::Result<()>;
    fn read_exact(&self, name: &str, offset: u64, buffer: &mut [u8]) -> io::Result<()>;
    fn remove(&self, name: &str) -> io::Result<()>;
}

#[derive(Default)]
pub struct MemoryFolder(pub RefCell<BTreeMap<String, Vec<u8>>>);

/// A file's memory doubles as it grows, and wasm has 4 GiB.
const LARGEST_IN_MEMORY: usize = 512 << 20;

impl OutputFolder for MemoryFolder {
    fn append(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let mut files = self.0.borrow_mut();
        if files.values().map(Vec::len).sum::<usize>() + bytes.len() > LARGEST_IN_MEMORY {
            return Err(io::Error::other(
                "The database has more than 512 MiB. The command writes it as a folder, in any size.",
            ));
        }
        files.entry(name.to_owned()).or_default().extend(bytes);
        Ok(())
    }

    fn overwrite_start(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let mut files = self.0.borrow_mut();
        let start = files.get_mut(name).and_then(|own| own.get_mut(..bytes.len()));
        start.map(|own| own.copy_from_slice(bytes)).ok_or(io::ErrorKind::NotFound.into())
    }

    fn read_exact(&self, name: &str, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let files = self.0.borrow();
        let rest = files.get(name).and_then(|own| own.get(offset as usize..));
        io::Read::read_exact(&mut rest.unwrap_or_default(), buffer)
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.0.borrow_mut().remove(name);
        Ok(())
    }
}

/// Appends to one file of a folder, and knows its length.
pub struct Appender {
    pub folder: Rc<dyn OutputFolder>,
    pub name: &'static str,
    written: u64,
    buffer: Vec<u8>,
}

impl Appender {
    pub fn new(folder: &Rc<dyn OutputFolder>, name: &'static str) -> Self {
        Self { folder: folder.clone(), name, written: 0, buffer: Vec::new() }
    }

    pub fn position(&self) -> u64 {
        self.written + self.buffer.len() as u64
    }

    pub fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        const BUFFERED: usize = 1 << 20;
        self.buffer.extend(bytes);
        if self.buffer.len() >= BUFFERED { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.folder.append(self.name, &self.buffer)?;
        self.written = self.position();
        self.buffer.clear();
        Ok(())
    }
}
