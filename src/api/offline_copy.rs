//! One HTML file with the viewer, the data and the view, which opens from disk. The page reads this
//! layout, and saves it too, in `www/src/page/offline-copy.ts`.

use std::io::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use flate2::Compression;
use flate2::write::GzEncoder;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::page::Page;
use super::session::{Fit, Session};
use super::shared_files::{Audience, SharedFile, load_shared, shared_inputs};
use crate::analysis::RunOptions;
use crate::error::{Defect, Error, Result};
use crate::storage::InputFile;

const VERSION: u32 = 1;
const LARGEST_MB: u64 = 500;
/// One element holds at most this many bytes, so that no string gets too long for a browser.
const CHUNK: usize = 12 << 20;

/// The default has no data, and is the plain viewer.
#[derive(Default)]
pub struct OfflineCopy {
    files: Vec<SharedFile>,
    state: String,
    is_incomplete: bool,
    /// What whoever passes it on should know.
    pub notices: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Description<'a> {
    version: u32,
    state: &'a str,
    files: Vec<DescribedFile>,
    is_incomplete: bool,
}

#[derive(Serialize)]
struct DescribedFile {
    path: String,
    chosen: bool,
    argument: String,
}

impl OfflineCopy {
    /// A copy of the session's view, and of those of `opened` that it shows.
    pub fn new(session: &mut Session, opened: &[InputFile], has_sources: bool) -> Result<Self> {
        let (plan, mut notices) = (session.copy_plan(), Vec::new());
        let wanted = plan.data.iter().chain(plan.sources.iter().filter(|_| has_sources));
        let wanted: FxHashSet<_> = wanted.map(String::as_str).collect();
        let labels = &session.explorer.view.query.merged().setup.labels;
        let mut files = shared_inputs(
            session.used_inputs(),
            opened,
            labels,
            Audience::Others,
            &mut |notice| notices.push(notice),
        )?;
        files.retain(|file| wanted.contains(&*file.origin));
        if files.iter().map(|file| file.entry.size).sum::<u64>() > LARGEST_MB * 1_000_000 {
            let what = format!(
                "The data is larger than the {LARGEST_MB} MB that one HTML file can hold. Use \
                 callscope publish."
            );
            return Err(Defect::PastLimit(what).into());
        }
        if files.iter().any(|file| file.is_source) {
            notices.push(
                "The copy has the database's source files. --no-source leaves them out.".into(),
            );
        }
        if plan.has_lost_files {
            notices.push(
                "The copy lacks the files that could not be read, and tells its reader so.".into(),
            );
        }
        let copy = Self { files, state: plan.state, is_incomplete: plan.has_lost_files, notices };
        copy.check_against(session.totals())?;
        Ok(copy)
    }

    /// Ranks are inferred from all inputs together, so a choice of ranks may mean others once some
    /// are left out. The copy is therefore opened as its reader will open it.
    fn check_against(&self, totals: Vec<(String, f64)>) -> Result<()> {
        let mut session = Session::new(load_shared(&self.files, RunOptions::default())?)?;
        session.restore(Some(&self.state), Fit::Exact)?;
        while session.is_rebuilding() {
            session.work()?;
        }
        let own = FxHashMap::from_iter(session.totals());
        let is_same = |(name, total): &(String, f64)| {
            own.get(name).is_some_and(|own| (own - total).abs() <= 1e-9 * total.abs())
        };
        totals.iter().all(is_same).then_some(()).ok_or_else(|| {
            let what = "Without the inputs that are left out, the copy would have other numbers. Open \
                        only those that you want to share.";
            Error::request([&[what.to_owned()], &self.notices[..]].concat().join("\n  "))
        })
    }

    pub fn write(&self, page: &Page, out: &mut dyn Write) -> Result<()> {
        out.write_all(self.head(page)?.as_bytes()).map_err(Defect::Io)?;
        let parts = [
            ("wasm", "callscope_bg", ".wasm"),
            ("editor", "editor", ".js"),
            ("graphviz", "graphviz", ".js"),
            ("plot", "plot", ".js"),
        ];
        for (key, name, ending) in parts {
            let content = page.file(&format!("assets/{name}-"), ending)?.to_vec();
            embed(key, [Ok(content)].into_iter(), out)?;
        }
        for (number, file) in self.files.iter().enumerate() {
            let named = |error| Error::in_file(&file.entry.path, Defect::Io(error));
            embed(
                &number.to_string(),
                file.pieces(0..file.entry.size).map(|own| own.map_err(named)),
                out,
            )?;
        }
        Ok(out.flush().map_err(Defect::Io)?)
    }

    fn head(&self, page: &Page) -> Result<String> {
        let files = self.files.iter().map(SharedFile::as_input).map(|file| DescribedFile {
            path: file.path().to_owned(),
            chosen: file.chosen,
            argument: file.argument.to_string(),
        });
        let (state, is_incomplete) = (&*self.state, self.is_incomplete);
        let description =
            Description { version: VERSION, state, files: files.collect(), is_incomplete };
        let description =
            serde_json::to_string(&description).unwrap_or_default().replace('<', r"\u003c");
        // No name in the description can hold a digest of that description.
        let nonce = URL_SAFE_NO_PAD.encode(Sha256::digest(&description));
        let code = inert_script(&page.text("assets/offline-", ".js")?);
        let (styles, check) =
            (page.text("assets/style-", ".css")?, page.text("startup-check", ".js")?);
        Ok(format!(
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-{nonce}' 'wasm-unsafe-eval'; style-src 'nonce-{nonce}'; worker-src blob:; connect-src data: http: https:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Callscope</title>
<style nonce="{nonce}">{styles}</style>
<div id="app"></div>
<script type="application/json" id="offline-copy">{description}</script>
<script id="startup-check" nonce="{nonce}">{check}</script>
<script type="module" nonce="{nonce}">{code}</script>
"#
        ))
    }
}

/// Nothing in a script may look like its end, or like the start of a comment.
fn inert_script(code: &str) -> String {
    let markup = regex_lite::Regex::new("(?i)<(/script|!--)").expect("the pattern is sound");
    markup.replace_all(code, r"\x3C$1").into_owned()
}

/// Writes inert elements that hold the content, gzipped and in base64.
fn embed(
    key: &str,
    content: impl Iterator<Item = Result<Vec<u8>>>,
    out: &mut dyn Write,
) -> Result<()> {
    let mut element = |bytes: &[u8]| -> io::Result<()> {
        let address = format!("data:application/octet-stream;base64,{}", STANDARD.encode(bytes));
        writeln!(out, r#"<script type="text/plain" data-key="{key}">{address}</script>"#)
    };
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    for piece in content {
        packer.write_all(&piece?).map_err(Defect::Io)?;
        if packer.get_ref().len() >= CHUNK {
            element(&std::mem::take(packer.get_mut())).map_err(Defect::Io)?;
        }
    }
    Ok(packer.finish().and_then(|rest| element(&rest)).map_err(Defect::Io)?)
}
