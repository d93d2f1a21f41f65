//! From what the user names, which is paths, addresses and links, to the files behind it.

use super::inputs::{Indexes, Inputs};
use crate::analysis::RunOptions;
use crate::error::{Error, Result};
use crate::formats::study;
use crate::host::link::Link;
use crate::host::manifest::{LARGEST_MANIFEST, MANIFEST_NAME, Manifest};
use crate::host::{Access, Disk, HostedFiles, Reading, hosted_files};
use crate::profile::base_name;
use crate::storage::{InputFile, Task};

#[derive(Default)]
pub struct Opening {
    found: HostedFiles,
    /// The page that a link was for, or else nothing.
    #[cfg_attr(not(unix), allow(dead_code))]
    pub page: String,
    /// It has addresses only if all inputs are hosted.
    pub link: Link,
    /// The name of the input, if that is a study's folder in a site on disk.
    pub study_folder: Option<String>,
}

fn is_address(input: &str) -> bool {
    let scheme = input.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    matches!(scheme.as_deref(), Some("http" | "https"))
}

/// A link may lack its page, if its addresses are whole.
fn is_link(input: &str) -> bool {
    let has_fragment = (is_address(input) && input.contains('#')) || input.starts_with("#url=");
    has_fragment && Link::read(input).has_data()
}

impl Opening {
    /// `link` gives the view, and also the data if there are no `inputs`. So does a lone input that
    /// is a link.
    pub fn find(
        access: &Access,
        inputs: &[String],
        link: Option<&str>,
        reading: Reading,
    ) -> Result<Self> {
        let view = link.map(Link::read).unwrap_or_default();
        if link.is_some() && view.state.is_none() && view.addresses.is_empty() {
            return Err(Error::request(
                "--state needs a link from the page, with all that follows its #.",
            ));
        }
        let mut opening = match inputs {
            [] => Self::of_link(access, link.unwrap_or_default())?,
            [only] if is_link(only) => Self::of_link(access, only)?,
            _ if inputs.iter().any(|input| is_link(input)) => {
                return Err(Error::request("A link to a view must be the only input."));
            }
            _ => Self::of_inputs(access, inputs, reading)?,
        };
        opening.link.state = view.state.or(opening.link.state);
        Ok(opening)
    }

    fn of_link(access: &Access, text: &str) -> Result<Self> {
        let (link, page) = (Link::read(text), text.split_once('#').map_or("", |(page, _)| page));
        if !link.has_data() {
            return Err(Error::request("This link names no hosted data. Give the profile too."));
        }
        let found = hosted_files(access, &link.addresses, Some(page))?;
        Ok(Self { found, page: page.to_owned(), link, study_folder: None })
    }

    fn of_inputs(access: &Access, inputs: &[String], reading: Reading) -> Result<Self> {
        let mut opening = Self::default();
        if inputs.iter().all(|input| is_address(input)) {
            opening.found = hosted_files(access, inputs, None)?;
            opening.link.addresses = inputs.to_vec();
            return Ok(opening);
        }
        let mut disk = Disk::new(access.files.clone(), access.monitor.clone());
        for inputs in inputs.chunk_by(|a, b| is_address(a) == is_address(b)) {
            if is_address(&inputs[0]) {
                let hosted = hosted_files(access, inputs, None)?;
                opening.found.files.extend(hosted.files);
                opening.found.indexes.extend(hosted.indexes);
            } else {
                opening.found.files.extend(disk.files(inputs, reading)?);
            }
        }
        opening.follow_study()?;
        Ok(opening)
    }

    /// The folder of a published study opens as its address does. It holds each run twice, and only
    /// its manifest says which file counts.
    fn follow_study(&mut self) -> Result<()> {
        let files = &mut self.found.files;
        let is_of_study = |file: &InputFile| {
            file.argument == files[0].argument
                && (file.name() == MANIFEST_NAME || file.name().ends_with(study::ENDING))
        };
        let list = files.iter().find(|file| file.name() == MANIFEST_NAME);
        let Some(list) = list.filter(|_| files.iter().all(is_of_study)).cloned() else {
            return Ok(());
        };
        let text = list.whole(LARGEST_MANIFEST)?;
        let manifest =
            Manifest::read(&String::from_utf8_lossy(&text)).map_err(|own| own.of(list.path()))?;
        let listed = manifest.files.iter().map(|own| format!("{}{}", list.folder(), own.path));
        let listed = Vec::from_iter(listed);
        files.retain(|file| listed.iter().any(|path| path == file.path()));
        self.found.options = manifest.options;
        self.study_folder = Some(base_name(list.folder().trim_end_matches('/')).to_owned());
        Ok(())
    }

    pub fn files(&self) -> &[InputFile] {
        &self.found.files
    }

    /// `flags`, and what a manifest asks for where they say nothing.
    pub fn run_options(&self, flags: RunOptions) -> RunOptions {
        flags.or(self.found.options.clone())
    }

    pub fn load(&self) -> Result<Inputs> {
        let HostedFiles { files, indexes, options } = &self.found;
        let indexes = Indexes { files: indexes.clone(), previews: false };
        Ok(Task::new(Inputs::load(files.clone(), indexes)).finish()?.grouped(options.clone()))
    }
}
