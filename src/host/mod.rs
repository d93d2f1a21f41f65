//! Turns paths and addresses into input files, for the command and the libraries. All goes through
//! a few traits, which the operating system implements in `native`, and Node in `www/cli`.

mod disk;
mod disk_file;
mod draft_folder;
mod hosted;
mod interface;
pub mod link;
pub mod manifest;
#[cfg(unix)]
mod native;
mod output_file;
mod path;
mod pipe;

pub use disk::Disk;
pub use disk_file::FileChanged;
pub use draft_folder::DraftFolder;
pub use hosted::{HostedFiles, REASON_HEADER, hosted_files};
pub use interface::{
    Access, File, FileKind, FileSystem, Http, LinkCircle, Metadata, Monitor, NoResponse, OpenMode,
    Request, Response,
};
#[cfg(unix)]
pub use native::{NativeFiles, NativeHttp};
pub use output_file::OutputFile;
pub use path::HostPath;
pub use pipe::Reading;
