//! Reads a profile that was found, from its index where that holds the tree.

use std::sync::Arc;

use super::format::Found;
use super::hpctoolkit::database::{self, Reach};
use super::index::Index;
use crate::error::Result;
use crate::profile::Profile;

impl Found {
    /// Whether an index of this profile holds its whole tree, and not only a preview.
    pub fn has_full_index(&self) -> bool {
        self.format.main_file() == database::FORMAT.main_file()
    }

    /// The contexts of a v4 database that are costly in one of the `leading` metrics.
    pub async fn read_top(&self, leading: &[&str]) -> Result<Profile> {
        let mut profile = database::read(self, Reach::Top(leading)).await?;
        profile.check_limits().map_err(|defect| self.main.error(defect))?;
        profile.unread = Some(Profile::UNCOUNTED);
        Ok(profile)
    }

    pub async fn read(&self, index: Option<Arc<Index>>) -> Result<Profile> {
        let mut profile = match index.filter(|index| database::is_in(index)) {
            Some(index) => database::read(self, Reach::Indexed(index)).await?,
            None => (self.format.read)(self).await?,
        };
        profile.check_limits().map_err(|defect| self.main.error(defect))?;
        profile.mark_signed();
        Ok(profile)
    }
}
