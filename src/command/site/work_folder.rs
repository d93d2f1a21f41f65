//! Lets many commands change one site at once, also from machines that share only a file system.
//!
//! A command prepares its files in `.callscope-unfinished-ID/ID/`. It locks the site by renaming the
//! outer folder to `.callscope-lock`, which fails while that holds another command's folder.
//!
//! Process ids and clocks mean nothing on another machine. So a command shows that it lives by
//! counting in a file, and whoever sees a count stand still for long takes that folder away. This
//! may hit a command that is only slow. That does no harm, since every change to the site is a
//! rename into or out of the folder: all of these now fail, and the command starts again.

use std::io::{self, ErrorKind};
use std::time::Duration;

use super::folder::{Site, at};
use crate::error::{Error, Result};
use crate::host::{HostPath, Monitor, OpenMode};

const UNFINISHED: &str = ".callscope-unfinished-";
const LOCK: &str = ".callscope-lock";
const PULSE: &str = "pulse";

const PULSE_EVERY: Duration = Duration::from_millis(100);
const POLL_EVERY: Duration = Duration::from_millis(50);
/// A folder whose count stands still for this many polls, which is 10 s, is taken to be abandoned.
const PATIENCE: u32 = 200;
const ATTEMPTS: u32 = 5;

/// Calls `change`, and again if its folder was taken away. The site's folder must exist.
pub fn change_site<T>(
    site: Site<'_>,
    mut change: impl FnMut(&mut WorkFolder<'_>) -> Result<T>,
) -> Result<T> {
    const WHAT: &str = "This command stood still for so long that another one removed its drafts.";
    site.context.host.defer_interrupts();
    for attempt in 1..=ATTEMPTS {
        let mut work = WorkFolder::new(site)?;
        // If later attempts did this too, two slow commands could undo each other for ever.
        let tidied = if attempt == 1 { work.remove_abandoned() } else { Ok(()) };
        match tidied.and_then(|()| change(&mut work)) {
            Err(_) if work.is_lost() && !site.context.host.is_interrupted() => {
                site.context.console.warn(&format!("{WHAT} It starts again."));
            }
            outcome => return outcome,
        }
    }
    Err(Error::request(format!("{WHAT} Run it again when the site is less busy.")))
}

/// Dropping it gives up the lock, and deletes the drafts and all that was removed from the site.
pub struct WorkFolder<'a> {
    site: Site<'a>,
    id: String,
    has_lock: bool,
    pulse_count: u64,
    last_pulse: Duration,
    draft_count: usize,
}

/// Another command's folder, and the file in which that counts.
struct Watched {
    folder: HostPath,
    pulse: HostPath,
}

impl<'a> WorkFolder<'a> {
    fn new(site: Site<'a>) -> Result<Self> {
        let id = format!("{:016x}", site.context.host.random());
        let (pulse_count, last_pulse, draft_count) = Default::default();
        let work = Self { site, id, has_lock: false, pulse_count, last_pulse, draft_count };
        let pulse = work.path_of(PULSE);
        site.files().create_folder(&pulse.parent()).map_err(at(&site.name.into()))?;
        site.files().open(&pulse, OpenMode::CreateNew).map_err(at(&pulse))?;
        Ok(work)
    }

    fn unlocked(&self) -> HostPath {
        self.site.path(&format!("{UNFINISHED}{}", self.id))
    }

    /// Where a draft of this name lies. That changes when the lock is taken.
    pub fn path_of(&self, draft: &str) -> HostPath {
        if self.has_lock { self.site.path(LOCK) } else { self.unlocked() }
            .join(&self.id)
            .join(draft)
    }

    fn new_draft(&mut self) -> String {
        self.draft_count += 1;
        format!("draft-{}", self.draft_count)
    }

    /// Only `new` makes the pulse's file, so a folder that was made anew lacks it.
    fn is_lost(&self) -> bool {
        !self.site.files().exists(&self.path_of(PULSE))
    }

    /// To be called often during long work.
    pub fn pulse(&mut self) {
        let now = self.site.context.host.now();
        if now.abs_diff(self.last_pulse) >= PULSE_EVERY {
            (self.last_pulse, self.pulse_count) = (now, self.pulse_count + 1);
            let file = self.site.files().open(&self.path_of(PULSE), OpenMode::Overwrite);
            // A lost folder shows at the next change, where it can be acted on.
            let _ = file.and_then(|file| file.write_all(self.pulse_count.to_string().as_bytes()));
        }
    }

    fn wait_a_moment(&mut self) -> Result<()> {
        self.site.context.host.sleep(POLL_EVERY);
        self.pulse();
        self.site.context.check_interrupt()
    }

    /// Waits for the lock. Ctrl+C is not heeded from then on, so that it can't come between two
    /// changes of the site.
    pub fn lock(&mut self) -> Result<LockedSite<'_, 'a>> {
        let (files, lock) = (self.site.files(), self.site.path(LOCK));
        self.site.context.check_interrupt()?;
        while let Err(error) = files.rename(&self.unlocked(), &lock) {
            if !matches!(error.kind(), ErrorKind::DirectoryNotEmpty | ErrorKind::AlreadyExists) {
                return Err(at(&lock)(error));
            }
            let holders = unless_gone(files.names_in(&lock)).map_err(at(&lock))?.into_iter();
            let watched = holders
                .map(|id| Watched { pulse: lock.join(&id).join(PULSE), folder: lock.join(id) });
            for folder in self.standing_still(watched.collect())? {
                self.take_away(&folder)?;
            }
            if files.remove_empty_folder(&lock).is_err() {
                self.wait_a_moment()?;
            }
        }
        self.has_lock = true;
        if self.is_lost() {
            Err(Error::request("The drafts are incomplete."))
        } else {
            Ok(LockedSite(self))
        }
    }

    /// What a killed command has left would become public with the site, source code included.
    fn remove_abandoned(&mut self) -> Result<()> {
        let site = self.site;
        let names = site.names_in("").map_err(at(&site.name.into()))?;
        let others = names.iter().filter_map(|name| {
            let (id, folder) =
                (name.strip_prefix(UNFINISHED).filter(|id| *id != self.id)?, site.path(name));
            Some(Watched { pulse: folder.join(id).join(PULSE), folder })
        });
        for folder in self.standing_still(others.collect())? {
            self.take_away(&folder)
                .unwrap_or_else(|error| site.context.console.warn(&error.to_string()));
        }
        Ok(())
    }

    /// Waits until each folder goes or its count moves. Returns those for which patience has ended.
    fn standing_still(&mut self, watched: Vec<Watched>) -> Result<Vec<HostPath>> {
        let (files, console) = (self.site.files(), &self.site.context.console);
        // The content is read since NFS checks it at each opening, while it keeps a file's times for long.
        let count = |own: &Watched| files.read(&own.pulse).ok();
        let mut still = Vec::from_iter(watched.into_iter().map(|own| (count(&own), own)));
        // Counting the pauses leaves out any time in which this process stood still itself.
        for poll in 0..PATIENCE {
            if still.is_empty() {
                break;
            }
            for (_, own) in still.iter().filter(|_| poll == PATIENCE / 2) {
                console
                    .warn(&format!("Waiting to see whether a command still uses {}.", own.folder));
            }
            self.wait_a_moment()?;
            still.retain(|(first, own)| files.exists(&own.folder) && count(own) == *first);
        }
        Ok(still.into_iter().map(|(_, own)| own.folder).collect())
    }

    /// The rename takes it from its owner in one step. Deleting it in place would take many.
    fn take_away(&mut self, folder: &HostPath) -> Result<()> {
        let (files, draft) = (self.site.files(), self.new_draft());
        let taken = self.path_of(&draft);
        unless_gone(files.rename(folder, &taken)).and_then(|()| files.remove_all(&taken)).map_err(|error| {
            Error::request(format!(
                "{folder} is left from a command that was killed, and can't be removed ({error}). \
                 Have its owner delete it."
            ))
        })
    }
}

impl Drop for WorkFolder<'_> {
    fn drop(&mut self) {
        let (files, unlocked) = (self.site.files(), self.unlocked());
        if self.has_lock {
            let _ = files.rename(&self.site.path(LOCK).join(&self.id), &unlocked);
            let _ = files.remove_empty_folder(&self.site.path(LOCK));
        }
        if let Err(error) = files.remove_all(&unlocked) {
            self.site
                .context
                .console
                .warn(&format!("{unlocked} could not be deleted ({error}). Delete it."));
        }
    }
}

fn unless_gone<T: Default>(outcome: io::Result<T>) -> io::Result<T> {
    outcome.or_else(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle => Ok(T::default()),
        _ => Err(error),
    })
}

/// What a command may do while it has the lock. Paths are relative to the site.
pub struct LockedSite<'w, 'a>(&'w mut WorkFolder<'a>);

impl LockedSite<'_, '_> {
    /// Long work must call this, or another command takes the lock for that of a dead one.
    pub fn pulse(&mut self) {
        self.0.pulse();
    }

    /// Moves a file or a folder of the work folder into the site.
    pub fn move_in(&mut self, draft: &str, path: &str) -> Result<()> {
        self.0.pulse();
        let (files, path) = (self.0.site.files(), self.0.site.path(path));
        let moved = files
            .create_folder(&path.parent())
            .and_then(|()| files.rename(&self.0.path_of(draft), &path));
        moved.map_err(at(&path))
    }

    pub fn write(&mut self, path: &str, content: &[u8]) -> Result<()> {
        let draft = self.0.new_draft();
        let file = self.0.site.files().open(&self.0.path_of(&draft), OpenMode::CreateNew);
        file.and_then(|file| file.write_all(content).and_then(|()| file.sync()))
            .map_err(at(&self.0.site.path(path)))?;
        self.move_in(&draft, path)
    }

    pub fn remove(&mut self, path: &str) -> Result<()> {
        self.0.pulse();
        let (draft, path) = (self.0.new_draft(), self.0.site.path(path));
        self.0.site.files().rename(&path, &self.0.path_of(&draft)).map_err(at(&path))
    }
}
