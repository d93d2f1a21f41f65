//! An OTF2 archive, as Score-P, EZTrace and TAU write it: `traces.otf2`, `traces.def`, and for each
//! location `traces/ID.evt` and `traces/ID.def`.

mod definitions;
mod encoding;
mod events;
mod local;
mod messages;

use rustc_hash::FxHashMap;

use super::format::{Format, Found, Layout};
use super::support::events::{EventLine, EventTrace};
use crate::error::{Defect, Error, Result, skipped};
use crate::profile::{DataWarning, Labels, Profile, Source, check_metric_count};
use crate::storage::{InputFile, WHOLE, pause};
use definitions::Definitions;
use encoding::{Fields, for_each_record};
use events::{Column, Outcome, Shared, Walk};
use local::Local;
use messages::Notes;

pub const FORMAT: Format = Format {
    description: "OTF2 archives",
    layout: Layout::Anchored { ending: ENDING },
    recognises: |head| Fields::after_mark(head).is_some() && head[2..].starts_with(b"OTF2\0"),
    read: |found| Box::pin(read(found)),
};

const ENDING: &str = ".otf2";
const LARGEST_ANCHOR: u64 = 16 << 20;
/// OTF2's own bounds.
const CHUNK_SIZES: std::ops::RangeInclusive<u64> = 256 << 10..=16 << 20;
/// The metrics of [`Column::Sent`] and those after it, named as in Score-P's profiles.
const BYTES: [&str; 4] = ["bytes_sent", "bytes_received", "bytes_put", "bytes_get"];
const NO_DEFINITIONS: &str =
    "its definitions and events are missing beside it. Open the whole folder, or an archive of it.";

struct Anchor {
    event_chunk: usize,
    definition_chunk: usize,
    labels: Labels,
}

impl Anchor {
    fn parse(bytes: &[u8]) -> Result<Self, Defect> {
        const POSIX: u8 = 1;
        const UNCOMPRESSED: u8 = 1;
        let mut fields = Fields::after_mark(bytes).ok_or(Defect::Truncated)?;
        let mut read = || {
            let (_magic, _formats, version) = (
                fields.text()?,
                fields.fixed(2)?,
                [fields.byte()?, fields.byte()?, fields.byte()?],
            );
            let (chunks, storage) =
                ([fields.fixed(8)?, fields.fixed(8)?], [fields.byte()?, fields.byte()?]);
            let _counts = [fields.fixed(8)?, fields.fixed(8)?];
            let mut labels =
                vec![("OTF2 version".to_owned(), version.map(|own| own.to_string()).join("."))];
            for name in ["machine", "Creator", "description"] {
                labels.push((name.to_owned(), fields.text()?));
            }
            for _ in 0..fields.fixed(4).unwrap_or(0) {
                labels.push((fields.text()?, fields.text()?));
            }
            Some((chunks, storage, labels))
        };
        match read().ok_or(Defect::Truncated)? {
            (chunks, ..) if !chunks.iter().all(|size| CHUNK_SIZES.contains(size)) => {
                Err(Defect::Damaged("its chunks have an impossible size".into()))
            }
            ([events, definitions], [POSIX, UNCOMPRESSED], labels) => Ok(Self {
                event_chunk: events as usize,
                definition_chunk: definitions as usize,
                labels,
            }),
            _ => Err(Defect::Unsupported(
                "this archive is stored with SIONlib or compressed. Record it with SCOREP_TRACING_USE_SION=false.",
            )),
        }
    }
}

struct Archive<'a> {
    anchor: Anchor,
    /// The anchor's path without its ending.
    stem: &'a str,
    files: FxHashMap<&'a str, &'a InputFile>,
    definitions: Definitions,
}

impl Archive<'_> {
    fn file(&self, line: usize, ending: &str) -> Result<&InputFile, String> {
        let path = format!("{}/{}.{ending}", self.stem, self.definitions.locations[line].id);
        self.files.get(&*path).copied().ok_or(path)
    }

    /// `source` is its position among the locations that can be read.
    async fn read_location(
        &self,
        shared: &mut Shared,
        line: usize,
        source: usize,
    ) -> Result<Outcome> {
        let events = match self.file(line, "evt") {
            Ok(file) => file,
            Err(_) if self.definitions.locations[line].event_count == 0 => {
                return Ok(Outcome::default());
            }
            Err(path) => return Err(Error::in_file(&path, Defect::Unsupported("it is missing."))),
        };
        let mut local = Local::default();
        if let Ok(file) = self.file(line, "def") {
            for_each_record(file, self.anchor.definition_chunk, false, |kind, own| {
                local.add(kind, own)
            })
            .await?;
        }
        let mut walk = Walk::new(shared, &self.definitions, &local, [line, source]);
        for_each_record(events, self.anchor.event_chunk, true, |kind, own| walk.take(kind, own))
            .await?;
        Ok(walk.finish())
    }

    /// Moves a location's costs into the profile. A metric exists once it has a value.
    fn add_costs(&self, shared: &mut Shared, source: usize, is_counted: &mut [bool]) {
        let Shared { samples, costs, .. } = shared;
        for (column, costs) in costs.iter_mut().map(|own| own.take()).enumerate() {
            if costs.iter().all(|cost| cost.1 == 0.0) {
                continue;
            }
            let (metric, scale) = match column.checked_sub(Column::FirstCounter as usize) {
                None if column == Column::Ticks as usize => {
                    (samples.metric("time", None), self.definitions.ticks_a_second.recip())
                }
                None if column == Column::Visits as usize => (samples.calls_metric("visits"), 1.0),
                None => (
                    samples.hidden_metric(BYTES[column - Column::Sent as usize], Some("bytes")),
                    1.0,
                ),
                Some(position) => {
                    let counter = &self.definitions.counters[position];
                    is_counted[position] = true;
                    let unit = Some(&*counter.unit).filter(|unit| !matches!(*unit, "" | "#"));
                    (samples.hidden_metric(&counter.name, unit), counter.scale)
                }
            };
            costs
                .into_iter()
                .for_each(|(node, value)| samples.add(metric, source, node, value * scale));
        }
    }

    fn notices(&self, outcomes: &[(usize, Outcome)], is_counted: &[bool]) -> Vec<String> {
        let unpaired: usize = outcomes.iter().map(|own| own.1.unpaired).sum();
        let counters = self.definitions.counters.values().zip(is_counted);
        let unshown = Vec::from_iter(counters.filter(|own| !own.1).map(|own| &*own.0.name));
        let named = unshown[..unshown.len().min(3)].join(", ")
            + if unshown.len() > 3 { ", …" } else { "" };
        let has_definitions = |line| self.file(line, "def").is_ok();
        let bare = outcomes
            .iter()
            .filter(|own| !own.1.steps.is_empty() && !has_definitions(own.0))
            .count();
        let notices = [
            (unpaired > 0).then(|| format!("{unpaired} enters and leaves have no partner. An open region ends with the one around it, or with its thread.")),
            outcomes.iter().any(|own| own.1.has_stepped_back).then(|| "a clock steps back. Time stands still until it has caught up.".to_owned()),
            outcomes.iter().any(|own| own.1.has_samples).then(|| "it has samples. Each lasts until the next event, so their times are estimates.".to_owned()),
            (!unshown.is_empty()).then(|| format!("{} counters give no cost of regions, and are not shown: {named}.", unshown.len())),
            (bare > 0 && outcomes.iter().any(|own| has_definitions(own.0))).then(|| format!("{bare} locations lack their .def file, so their regions and clocks may be wrong.")),
        ];
        notices.into_iter().flatten().map(|text| format!("{}{ENDING}: {text}", self.stem)).collect()
    }
}

async fn read(found: &Found) -> Result<Profile> {
    const FILES_AHEAD: usize = 16;
    let (main, mut shared) = (&found.main, Shared::default());
    main.fetch(WHOLE).await;
    let anchor =
        Anchor::parse(&main.whole(LARGEST_ANCHOR)?).map_err(|defect| main.error(defect))?;
    let (stem, mut definitions) = (main.path().trim_end_matches(ENDING), Definitions::default());
    let files = FxHashMap::from_iter(found.companions.iter().map(|file| (file.path(), file)));
    let file = *files
        .get(&*format!("{stem}.def"))
        .ok_or_else(|| main.error(Defect::Unsupported(NO_DEFINITIONS)))?;
    for_each_record(file, anchor.definition_chunk, false, |kind, own| {
        definitions.add(kind, own, &mut shared.samples)
    })
    .await?;
    if definitions.ticks_a_second == 0.0 || definitions.locations.is_empty() {
        return Err(file.error(Defect::Damaged("it defines no clock, or no thread".into())));
    }
    check_metric_count(definitions.counters.len()).map_err(|defect| file.error(defect))?;
    shared
        .costs
        .resize_with(Column::FirstCounter as usize + definitions.counters.len(), Default::default);
    shared.samples.metric("time", Some("sec"));

    let (count, mut is_counted) =
        (definitions.locations.len(), vec![false; definitions.counters.len()]);
    let archive = Archive { anchor, stem, files, definitions };
    let (mut outcomes, mut failures, mut lines) = (Vec::new(), Vec::new(), Vec::new());
    for line in 0..count {
        let ahead = (line..count).take(FILES_AHEAD).filter_map(|own| archive.file(own, "def").ok());
        ahead.filter(|_| line % FILES_AHEAD == 0).for_each(|file| file.announce(WHOLE));
        match archive.read_location(&mut shared, line, outcomes.len()).await {
            Ok(outcome) => {
                archive.add_costs(&mut shared, outcomes.len(), &mut is_counted);
                outcomes.push((line, outcome));
            }
            Err(error) => {
                failures.push(error);
                shared.costs.iter_mut().for_each(|own| drop(own.take()));
            }
        }
        pause().await;
    }
    if !failures.is_empty() && outcomes.iter().all(|own| own.1.steps.is_empty()) {
        return Err(failures.remove(0));
    }
    // A location that is skipped must not count as a rank that cost nothing.
    let sources = archive.definitions.sources();
    shared.samples.sources = outcomes.iter().map(|own| sources[own.0].clone()).collect();
    let (mut profile, new_id) = shared
        .samples
        .finish_with_ids(found.name(), "OTF2")
        .map_err(|defect| main.error(defect))?;
    profile.sources.is_whole_run = true;
    profile.sources.have_roles = profile.sources.list.iter().any(Source::is_gpu);
    profile.warn(DataWarning::MissingFiles, skipped(&failures));
    profile.notices.extend(archive.notices(&outcomes, &is_counted));

    let Archive { anchor, definitions, .. } = archive;
    let (mut ends, mut notes, mut peerless) = ([Vec::new(), Vec::new()], Vec::new(), 0);
    for (line, outcome) in outcomes {
        ends.iter_mut().zip(outcome.ends).for_each(|(all, own)| all.extend(own));
        lines.push(EventLine {
            steps: outcome.steps,
            is_gpu: definitions.locations[line].is_gpu,
            ..EventLine::default()
        });
        notes.push(outcome.notes);
        peerless += outcome.peerless;
    }
    let (messages, unmatched) = messages::matched(ends);
    let lone = Some(unmatched + peerless).filter(|&count| count > 0);
    let notices = Vec::from_iter(lone.map(|count| {
        format!("{}: {count} sends and receives have no partner, and so no arrow.", main.path())
    }));
    let arguments =
        Box::new(Notes { lines: notes, ranks: definitions.ranks(), strings: definitions.strings });
    EventTrace { file: main.path().to_owned(), lines, arguments, messages, notices }
        .attach_to(&mut profile, &new_id);
    profile.set_labels(anchor.labels);
    Ok(profile)
}
