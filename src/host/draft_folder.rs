//! A folder that the user names for an output. It is written under another name, and appears only whole.

use std::cell::RefCell;
use std::io;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::interface::{File, FileSystem, OpenMode};
use super::path::HostPath;
use crate::error::{Defect, Error, Result};
use crate::storage::OutputFolder;

/// Unless it is placed, dropping it removes it.
pub struct DraftFolder {
    files: Arc<dyn FileSystem>,
    pub path: HostPath,
    target: HostPath,
    /// By name, and by whether the file is being read.
    open: RefCell<FxHashMap<(String, bool), Arc<dyn File>>>,
}

impl DraftFolder {
    /// `target` must be new or empty. `unique` names the draft.
    pub fn new(files: &Arc<dyn FileSystem>, target: &str, unique: u64) -> Result<Self> {
        let in_target = |error| Error::in_file(target, Defect::Io(error));
        let place = files.locate(target).map_err(in_target)?;
        let place = files.real_path(&place).unwrap_or(place);
        if files.link_metadata(&place).is_ok()
            && !files.names_in(&place).is_ok_and(|own| own.is_empty())
        {
            return Err(Error::request(format!(
                "{target} exists already. Name a new or empty folder."
            )));
        }
        let path = place.parent().join(format!(".callscope-{unique:x}.part"));
        files.create_folder(&path).map_err(in_target)?;
        Ok(Self { files: files.clone(), path, target: place, open: RefCell::default() })
    }

    fn file(&self, name: &str, is_read: bool) -> io::Result<Arc<dyn File>> {
        let (mut open, key) = (self.open.borrow_mut(), (name.to_owned(), is_read));
        if !open.contains_key(&key) {
            let path = self.path.join(name);
            self.files.create_folder(&path.parent())?;
            let file = self
                .files
                .open(&path, if is_read { OpenMode::Read } else { OpenMode::CreateNew })?;
            open.insert(key.clone(), file.into());
        }
        Ok(open[&key].clone())
    }

    pub fn place(&self) -> Result<()> {
        let synced = self.open.take().values().try_for_each(|file| file.sync());
        let placed = synced.and_then(|()| self.files.rename(&self.path, &self.target));
        placed.map_err(|error| Error::in_file(&self.target.to_string(), Defect::Io(error)))
    }
}

impl Drop for DraftFolder {
    fn drop(&mut self) {
        self.open.take();
        // The failure that has led here is the one to report.
        let _ = self.files.remove_all(&self.path);
    }
}

impl OutputFolder for DraftFolder {
    fn append(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.file(name, false)?.write_all(bytes)
    }

    fn overwrite_start(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.files.open(&self.path.join(name), OpenMode::Overwrite)?.write_all(bytes)
    }

    fn read_exact(&self, name: &str, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let (file, mut filled) = (self.file(name, true)?, 0);
        while filled < buffer.len() {
            match file.read(Some(offset + filled as u64), &mut buffer[filled..])? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                count => filled += count,
            }
        }
        Ok(())
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.open.borrow_mut().retain(|key, _| key.0 != name);
        self.files.remove_all(&self.path.join(name))
    }
}
