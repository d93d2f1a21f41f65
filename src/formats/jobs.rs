//! Which profiles go to helpers, and what a helper does with its job.

use super::detect::discover;
use super::format::{Format, Found};
use super::handover::{Slice, pack, slice_count, unpack};
use super::index::Encoder;
use super::{cpuprofile, folded, perf, pprof, speedscope};
use crate::profile::Profile;
use crate::storage::{InputFile, Job, SLICE_SIZE};

type ReadSlice = fn(&Slice, setting: &str) -> Option<Encoder>;

/// The formats whose profiles can be handed over, each with its reader of slices, if it has one.
const HANDED_OVER: [(&Format, Option<ReadSlice>); 5] = [
    (&folded::FORMAT, Some(folded::read_slice)),
    (&perf::FORMAT, Some(perf::read_slice)),
    (&pprof::FORMAT, None),
    (&cpuprofile::FORMAT, None),
    (&speedscope::FORMAT, None),
];

fn handed_over(description: &str) -> Option<Option<ReadSlice>> {
    HANDED_OVER.iter().find(|own| own.0.description == description).map(|own| own.1)
}

impl Found {
    /// Into how many slices its reader would cut it, given helpers.
    pub fn slice_count(&self) -> u64 {
        let reader = handed_over(self.format.description).flatten();
        reader.map_or(0, |_| slice_count(&self.main, SLICE_SIZE))
    }

    /// Starts a helper on the whole profile, if it suits one.
    pub fn hand_out(&self) -> Option<impl Future<Output = Option<Profile>> + use<>> {
        handed_over(self.format.description).filter(|_| self.slice_count() <= 1)?;
        let job =
            Job { format: self.format.description.into(), slice: None, setting: String::new() };
        let handover = self.main.helpers.as_ref()?.start(job);
        Some(async move { unpack(&handover.await?).ok() })
    }
}

pub async fn do_job(mut file: InputFile, Job { format, slice, setting }: Job) -> Option<Vec<u8>> {
    // A helper that asked for help might wait for itself.
    file.helpers = None;
    if let Some(range) = slice {
        let read = handed_over(&format)??;
        return Some(read(&Slice::read(&file, range).await?, &setting)?.0);
    }
    // Whoever asks has taken it for a profile, perhaps on the evidence of the files beside it.
    file.is_listed = true;
    let profiles = discover(vec![file]).await.ok()?.profiles;
    let [found] = &profiles[..] else { return None };
    if found.format.description != format {
        return None;
    }
    pack(&found.read(None).await.ok()?)
}
