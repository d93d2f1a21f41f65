//! The opened inputs.

use std::io::Write;
use std::rc::Rc;

use crate::error::{Error, Result};
use crate::explorer::{Explorer, ReportOptions};
use crate::formats::discover;
use crate::profile::Profile;
use crate::storage::{InputFile, Task};

/// A profile that has been read.
pub struct Experiment {
    pub(crate) profile: Rc<Profile>,
    pub(crate) origins: Vec<Rc<str>>,
}

impl Experiment {
    /// Reads the profile among `files`. For a database, give all files of its folder.
    pub fn open(files: Vec<InputFile>) -> Result<Self, Error> {
        Task::new(Self::load(files)).finish()
    }

    pub(crate) async fn load(files: Vec<InputFile>) -> Result<Self> {
        let discovery = discover(files).await?;
        let [found] = &discovery.profiles[..] else {
            let names: Vec<_> = discovery.profiles.iter().take(3).map(|f| f.name()).collect();
            let (count, names) = (discovery.profiles.len(), names.join(", "));
            return Err(Error::request(format!(
                "There are {count} profiles here, among them {names}. Open one of them."
            )));
        };
        let mut profile = found.read().await?;
        profile.notices.extend(discovery.failures.iter().map(|error| format!("Skipped {error}")));
        let origins = found.files().map(|file| file.origin.clone()).collect();
        Ok(Self { profile: Rc::new(profile), origins })
    }

    /// What the reader skipped or doubted, as sentences for the user.
    pub fn notices(&self) -> &[String] {
        &self.profile.notices
    }

    /// Writes the rows of a view.
    pub fn report(&self, options: &ReportOptions, out: &mut dyn Write) -> Result<(), Error> {
        Explorer::new(self.profile.clone()).report(options, false, out)
    }
}
