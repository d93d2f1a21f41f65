//! Puts the built page into a native build, so that the command is one file. The page holds the
//! core as wasm, so `npm run build` must have made it before. Without it, all else still works.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_in(&path)? } else { vec![path] });
    }
    Ok(files)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_CFG_UNIX").is_none() {
        return Ok(());
    }
    let list = Path::new(&env::var("OUT_DIR")?).join("page.rs");
    // Clippy has no use for the page, and would check all anew each time that it is built.
    if cfg!(clippy) {
        return Ok(fs::write(list, "&[]")?);
    }
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let site = root.join("dist");
    // Cargo would compile anew each time if it watched a missing folder. Building the page also
    // changes www/.
    if let Some(watched) = [&site, &root.join("www")].into_iter().find(|folder| folder.exists()) {
        println!("cargo::rerun-if-changed={}", watched.display());
    }
    let mut files = if site.exists() { files_in(&site)? } else { Vec::new() };
    files.sort();
    let mut entries = String::new();
    for file in files {
        entries += &format!("({:?}, include_bytes!({file:?})),", file.strip_prefix(&site)?);
    }
    Ok(fs::write(list, format!("&[{entries}]"))?)
}
