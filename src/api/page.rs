//! The built page, which is served, published, and packed into offline copies.

use std::borrow::Cow;
use std::io;

use crate::error::{Defect, Error, Result};
use crate::host::{FileKind, FileSystem, HostPath};

/// Each file's path in the site, and its content.
pub struct Page(pub Vec<(String, Cow<'static, [u8]>)>);

impl Page {
    /// The page that `build.rs` found when this crate was compiled.
    #[cfg(unix)]
    pub fn embedded() -> Result<Self> {
        let files: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/page.rs"));
        if files.is_empty() {
            return Err(Error::request(
                "This build of Callscope has no page in it. In its source folder, run `npm run \
                 build`, and then `cargo install --path .` again.",
            ));
        }
        Ok(Self(files.iter().map(|&(path, content)| (path.to_owned(), content.into())).collect()))
    }

    pub fn in_folder(files: &dyn FileSystem, site: &HostPath) -> Result<Self> {
        let (mut page, mut folders) = (Vec::new(), vec![String::new()]);
        let mut read = || -> io::Result<()> {
            while let Some(folder) = folders.pop() {
                for name in files.names_in(&site.join(&folder))? {
                    let path = format!("{folder}{}", HostPath(name));
                    match files.metadata(&site.join(&path))?.kind {
                        FileKind::Folder => folders.push(format!("{path}/")),
                        _ => page.push((path.clone(), files.read(&site.join(&path))?.into())),
                    }
                }
            }
            Ok(())
        };
        read().map_err(|error| Error::in_file(&site.to_string(), Defect::Io(error)))?;
        Ok(Self(page))
    }

    /// The names of the built files have a hash between their `start` and their `end`.
    pub fn file(&self, start: &str, end: &str) -> Result<&[u8]> {
        let file = self.0.iter().find(|(path, _)| path.starts_with(start) && path.ends_with(end));
        let lack =
            || Error::request(format!("The page lacks {start}*{end}. Install Callscope again."));
        Ok(&file.ok_or_else(lack)?.1)
    }

    pub fn text(&self, start: &str, end: &str) -> Result<Cow<'_, str>> {
        self.file(start, end).map(String::from_utf8_lossy)
    }
}
