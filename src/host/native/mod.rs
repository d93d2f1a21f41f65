//! The operating system as a host.

mod files;
mod http;

pub use files::NativeFiles;
pub use http::NativeHttp;
