//! The global definitions of an OTF2 archive: its clock, regions, locations, communicators and counters.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::encoding::{Fields, UNDEFINED};
use crate::formats::support::ids::IdMap;
use crate::formats::support::samples::Samples;
use crate::profile::{Kind, ScopeId, Source};

// The kinds of records.
const CLOCK: u8 = 5;
const STRING: u8 = 10;
const LOCATION_GROUP: u8 = 13;
const LOCATION: u8 = 14;
const REGION: u8 = 15;
const GROUP: u8 = 18;
const METRIC_MEMBER: u8 = 19;
const METRIC_CLASS: u8 = 20;
const COMMUNICATOR: u8 = 22;
const PARAMETER: u8 = 23;
const CALLING_CONTEXT: u8 = 34;

// The types of locations and of groups.
const GPU_STREAM: u8 = 2;
const ONLY_METRICS: u8 = 3;
const ALL_OF_A_PARADIGM: u8 = 4;
const ONLY_ITSELF: u8 = 6;

const MPI: u8 = 4;
/// By their numbers, and spelled as in Cube files, so that a trace and a profile can be compared.
const PARADIGMS: [&str; 26] = [
    "",
    "user",
    "compiler",
    "openmp",
    "mpi",
    "cuda",
    "measurement",
    "pthread",
    "hmpp",
    "ompss",
    "hardware",
    "gaspi",
    "upc",
    "shmem",
    "winthread",
    "qtthread",
    "acethread",
    "tbbthread",
    "openacc",
    "opencl",
    "mtapi",
    "sampling",
    "",
    "hip",
    "kokkos",
    "openmp target",
];

pub struct Location {
    pub id: u64,
    pub event_count: u64,
    pub is_gpu: bool,
    /// The id of its location group.
    pub group: u64,
}

/// A process, or a GPU's context.
struct LocationGroup {
    node: u64,
    is_gpu: bool,
    /// The process of a GPU's context.
    creator: u64,
}

struct Group {
    members: Vec<u64>,
    kind: u8,
    paradigm: u8,
    /// Whether events give ranks among all of the paradigm, and not among the members.
    has_global_ranks: bool,
}

pub struct Counter {
    pub name: String,
    pub unit: String,
    /// What a stored 1 stands for.
    pub scale: f64,
    /// Whether it counts from the start, so that the difference of two readings is a cost.
    pub accumulates: bool,
}

#[derive(Default)]
pub struct Definitions {
    pub ticks_a_second: f64,
    pub strings: FxHashMap<u64, String>,
    /// The locations that can be in regions.
    pub locations: Vec<Location>,
    pub counters: IndexMap<u64, Counter, FxBuildHasher>,
    /// For each class that is read at each enter and leave, its positions in `counters`.
    pub synchronous: FxHashMap<u64, Vec<usize>>,
    /// The name of each parameter, as a string's id.
    pub parameters: FxHashMap<u64, u64>,
    /// Each calling context's region and parent.
    pub calling_contexts: FxHashMap<u64, [u64; 2]>,
    regions: Vec<ScopeId>,
    region_ids: IdMap,
    location_groups: IndexMap<u64, LocationGroup, FxBuildHasher>,
    group_of_location: FxHashMap<u64, u64>,
    groups: FxHashMap<u64, Group>,
    /// The locations of each paradigm, by their ranks.
    worlds: FxHashMap<u8, Vec<u64>>,
    /// The group of each communicator.
    communicators: FxHashMap<u64, u64>,
}

impl Definitions {
    pub fn string(&self, id: u64) -> &str {
        self.strings.get(&id).map_or("", String::as_str)
    }

    #[inline]
    pub fn region(&self, id: u64) -> Option<ScopeId> {
        Some(self.regions[self.region_ids.get(id)? as usize])
    }

    /// Later versions of OTF2 append fields, so the last ones may be missing.
    pub fn add(&mut self, kind: u8, mut fields: Fields<'_>, samples: &mut Samples) -> Option<()> {
        match kind {
            CLOCK => self.ticks_a_second = fields.number()? as f64,
            STRING => drop(self.strings.insert(fields.number()?, fields.text()?)),
            LOCATION_GROUP => {
                let ([id, _], kind, node) = (fields.numbers()?, fields.byte()?, fields.number()?);
                let creator = fields.number().unwrap_or(UNDEFINED);
                self.location_groups
                    .insert(id, LocationGroup { node, is_gpu: kind == GPU_STREAM, creator });
            }
            LOCATION => {
                let ([id, _], kind, [event_count, group]) =
                    (fields.numbers()?, fields.byte()?, fields.numbers()?);
                let is_new = self.group_of_location.insert(id, group).is_none();
                let location = Location { id, event_count, is_gpu: kind == GPU_STREAM, group };
                self.locations.extend((is_new && kind != ONLY_METRICS).then_some(location));
            }
            REGION => {
                let ([id, name, _], _, [file, line, _]) =
                    (fields.numbers()?, fields.byte()?, fields.numbers()?);
                let paradigm = fields.number().and(fields.byte()).and(fields.byte()).unwrap_or(0);
                let paradigm = PARADIGMS.get(usize::from(paradigm)).unwrap_or(&"");
                let names = [self.string(name), self.string(file), paradigm]
                    .map(|own| samples.name(own.as_bytes()));
                self.region_ids.insert(id, self.regions.len() as u32);
                self.regions.push(samples.scope(
                    Kind::Function,
                    names,
                    line.try_into().unwrap_or(0),
                ));
            }
            GROUP => {
                let ([id, _], _, count) = (fields.numbers()?, fields.byte()?, fields.number()?);
                let (members, kind, paradigm) =
                    (fields.list(count)?, fields.byte().unwrap_or(0), fields.byte().unwrap_or(0));
                if kind == ALL_OF_A_PARADIGM {
                    self.worlds.insert(paradigm, members.clone());
                }
                let has_global_ranks =
                    fields.number().unwrap_or(0) & 1 == 1 || kind == ALL_OF_A_PARADIGM;
                self.groups.insert(id, Group { members, kind, paradigm, has_global_ranks });
            }
            METRIC_MEMBER => {
                let ([id, name, _], _, mode) = (fields.numbers()?, fields.byte()?, fields.byte()?);
                let (_, base, [exponent, unit]) =
                    (fields.byte()?, fields.byte()?, fields.numbers()?);
                let scale = f64::from(if base == 0 { 2 } else { 10 }).powi(exponent as i32);
                let [name, unit] = [name, unit].map(|own| self.string(own).to_owned());
                self.counters.insert(id, Counter { name, unit, scale, accumulates: mode == 0 });
            }
            METRIC_CLASS => {
                let (id, count) = (fields.number()?, fields.byte()?);
                let members = fields
                    .list(count.into())?
                    .into_iter()
                    .map(|own| self.counters.get_index_of(&own));
                let (members, is_strict) = (members.collect::<Option<_>>()?, fields.byte()? == 0);
                self.synchronous.extend(is_strict.then_some((id, members)));
            }
            COMMUNICATOR => {
                let [id, _, group] = fields.numbers()?;
                self.communicators.insert(id, group);
            }
            PARAMETER => drop(self.parameters.insert(fields.number()?, fields.number()?)),
            CALLING_CONTEXT => {
                let [id, region, _, parent] = fields.numbers()?;
                // A parent is defined before its children, so there is no cycle.
                let is_sound = parent == UNDEFINED || self.calling_contexts.contains_key(&parent);
                (is_sound && self.calling_contexts.insert(id, [region, parent]).is_none())
                    .then_some(())?;
            }
            _ => {}
        }
        Some(())
    }

    /// The location group that has `rank` in a communicator, for a message of the group `own`.
    pub fn peer(&self, communicator: u64, rank: u64, own: u64) -> Option<u64> {
        let group = self.groups.get(self.communicators.get(&communicator)?)?;
        let at = |list: &[u64], position: u64| list.get(usize::try_from(position).ok()?).copied();
        let global = match group {
            Group { kind: ONLY_ITSELF, .. } => return Some(own),
            Group { has_global_ranks: true, .. } => rank,
            Group { members, .. } => at(members, rank)?,
        };
        self.group_of_location.get(&at(self.worlds.get(&group.paradigm)?, global)?).copied()
    }

    /// The rank of each process: MPI's, and else its place among the processes.
    pub fn ranks(&self) -> FxHashMap<u64, u64> {
        let of_mpi = self
            .worlds
            .get(&MPI)
            .into_iter()
            .flatten()
            .filter_map(|own| self.group_of_location.get(own));
        let processes = self.location_groups.iter().filter(|own| !own.1.is_gpu).map(|own| own.0);
        IndexSet::<_, FxBuildHasher>::from_iter(of_mpi.chain(processes))
            .into_iter()
            .copied()
            .zip(0..)
            .collect()
    }

    /// One for each of `locations`.
    pub fn sources(&self) -> Vec<Source> {
        let (ranks, mut nodes, mut counts) =
            (self.ranks(), IndexSet::<_, FxBuildHasher>::default(), FxHashMap::default());
        let source = |location: &Location| {
            let context = self.location_groups.get(&location.group).filter(|group| group.is_gpu);
            let process = context.map_or(location.group, |own| own.creator);
            let node =
                self.location_groups.get(&process).map(|own| nodes.insert_full(own.node).0 as u64);
            let count = counts.entry((location.group, location.is_gpu)).or_insert(0);
            let ids = [
                ("node", node),
                ("rank", ranks.get(&process).copied()),
                ("GPU context", context.map(|_| location.group)),
                (
                    if location.is_gpu { "GPU stream" } else { "thread" },
                    Some(std::mem::replace(count, *count + 1)),
                ),
            ];
            Source(ids.into_iter().filter_map(|(kind, id)| Some((kind.into(), id?))).collect())
        };
        self.locations.iter().map(source).collect()
    }
}
