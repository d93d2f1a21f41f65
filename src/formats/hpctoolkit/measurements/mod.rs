//! HPCToolkit's raw measurements: one `.hpcrun` file a thread, whose frames are addresses.
//!
//! This does hpcprof's work. It merges the threads' trees by address, looks up the
//! addresses that occur in `structs/*.hpcstruct`, `kernel_symbols/*` and `logical/*`, and expands
//! each into its function, inlined code, loops and line.

mod addresses;
mod device_calls;
mod formulas;
mod kernel;
mod logical;
mod pc_samples;
mod placeholders;
mod section;
mod structure;
mod thread;
mod trace;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::error::{Error, Result, skipped};
use crate::formats::format::{Format, Found, Layout};
use crate::formats::support::samples::{Position, Samples, Trie};
use crate::profile::gpu_metrics::{GpuMetric, metric_order};
use crate::profile::{
    DataWarning, IDLE, Kind, Labels, Mark, NameId, NodeId, Profile, Sorting, Source, Traced,
    base_name, is_gpu_metric,
};
use crate::storage::{InputFile, WHOLE, fetch};
use addresses::{AddressTable, ResolvedAddress, code_at};
use device_calls::DeviceCalls;
use formulas::Formulas;
use pc_samples::{KERNEL_COUNTS, OwnCost, PcSamples, Stacks};
use thread::{MAGIC, Node, Thread};

pub const FORMAT: Format = Format {
    description: "HPCToolkit measurements with .hpcrun files",
    layout: Layout::PerThread {
        parts: &[".hpcrun", ".hpctrace", ".hpcstruct", "kernel_symbols/", "logical/"],
        subfolders: &["structs", "kernel_symbols", "logical", "gpubins", "cubins", "vdso"],
        thread_of: |name| name.strip_suffix(".hpcrun").or(name.strip_suffix(".hpctrace")),
    },
    recognises: |head| head.starts_with(MAGIC),
    read: |found| Box::pin(read(found)),
};

const FILES_AHEAD: usize = 16;
const MOST_NAMED_MODULES: usize = 3;

#[derive(Default)]
struct Measurements {
    title: String,
    /// What the headers of all threads agree on.
    labels: Option<Labels>,
    samples: Samples,
    /// The modules' paths. The empty path is that of the placeholders.
    modules: IndexSet<String, FxBuildHasher>,
    addresses: IndexSet<(usize, u64), FxBuildHasher>,
    stacks: Trie,
    costs: Vec<OwnCost>,
    /// The metrics whose values are of whole functions.
    of_functions: FxHashSet<u32>,
    pc_samples: PcSamples,
    hosts: IndexSet<u64, FxBuildHasher>,
    traces: Vec<(Source, InputFile)>,
    /// The ids that trace records may name, in the form of `trace::Traces`. Each has its stack,
    /// unless it is idle.
    traced: Vec<(u64, Option<u32>)>,
    has_gpu_data: bool,
    formulas: Formulas,
}

impl Measurements {
    fn add(&mut self, thread: Thread, trace: Option<&InputFile>) {
        self.has_gpu_data |=
            thread.values.iter().any(|value| is_gpu_metric(&thread.metrics[value.1]));
        self.formulas.add(&thread);
        let metrics = self.metrics_of(&thread);
        let sampled = GpuMetric::Sampled.find_position(&thread.metrics);
        let source = self.samples.sources.len() as u32;
        let modules: FxHashMap<_, _> = thread
            .modules
            .into_iter()
            .map(|(id, path)| (id, self.modules.insert_full(path).0))
            .collect();
        // Only the nodes on the way to a value or a trace record get a stack.
        let (mut stacks, mut pending) = (vec![None; thread.nodes.len()], Vec::new());
        let mut stack_of = |node: usize| {
            let mut next = Some(node);
            while let Some(own) = next.filter(|&own| stacks[own].is_none()) {
                pending.push(own);
                next = thread.nodes[own].parent;
            }
            let mut stack = next.and_then(|own| stacks[own]).unwrap_or(Trie::EMPTY);
            for own in pending.drain(..).rev() {
                let Node { module, address, .. } = thread.nodes[own];
                stack = self
                    .stacks
                    .push(stack, self.addresses.insert_full((modules[&module], address)).0 as u64);
                stacks[own] = Some(stack);
            }
            stack
        };
        for (position, own, value) in thread.values {
            let (Some(metric), node) = (metrics[own], &thread.nodes[position]) else { continue };
            let count = KERNEL_COUNTS.iter().position(|name| *name == thread.metrics[own]);
            let is_sample =
                !node.is_unwound && node.module != 0 && is_gpu_metric(&thread.metrics[own]);
            if let Some(parent) = node.parent.filter(|_| is_sample || count.is_some()) {
                let launch = self
                    .pc_samples
                    .0
                    .entry((modules[&node.module], source, stack_of(parent)))
                    .or_default();
                count.into_iter().for_each(|which| {
                    launch.kernels.entry(node.address).or_default()[which] += value
                });
                if is_sample {
                    launch.samples.push((node.address, metric, value));
                    *launch.counts.entry(node.address).or_default() +=
                        if sampled == Some(own) { value } else { 0.0 };
                    continue;
                }
            }
            self.costs.push((metric, source, stack_of(position), value));
        }
        // hpcrun gives an odd id to each node that its trace names.
        for (position, node) in
            thread.nodes.iter().enumerate().filter(|(_, node)| trace.is_some() && node.id % 2 == 1)
        {
            let is_idle = (node.module, node.address) == (0, placeholders::NO_ACTIVITY);
            self.traced.push((
                (self.traces.len() as u64) << 32 | u64::from(node.id),
                (!is_idle).then(|| stack_of(position)),
            ));
        }
        let node = thread.host.map(|host| ("node".into(), self.hosts.insert_full(host).0 as u64));
        let ids = [("rank", thread.rank), ("thread", thread.thread)]
            .into_iter()
            .filter_map(|(kind, id)| Some((kind.into(), id?)));
        let of_gpu = thread.gpu_ids.iter().map(|&(kind, id)| (kind.into(), id));
        let source = Source(node.into_iter().chain(ids).chain(of_gpu).collect());
        self.traces.extend(trace.map(|file| (source.clone(), file.clone())));
        self.samples.sources.push(source);
        self.title = thread.program;
        let labels = self.labels.get_or_insert_with(|| thread.labels.clone());
        labels.retain(|label| thread.labels.contains(label));
    }

    /// The profile's metric for each of the thread's. One that is a formula has none.
    fn metrics_of(&mut self, thread: &Thread) -> Vec<Option<u32>> {
        let own = thread.metrics.iter().zip(&thread.flags).enumerate().map(
            |(position, (name, flags))| {
                let metric = match flags.is_shown || !is_gpu_metric(name) {
                    _ if thread.formulas.contains_key(&position) => return None,
                    true => self.samples.metric(name, None),
                    false => self.samples.hidden_metric(name, None),
                };
                self.of_functions.extend(flags.is_of_function.then_some(metric as u32));
                Some(metric as u32)
            },
        );
        own.collect()
    }

    /// Gives the PC samples their stacks, and adds the call sites on those to the table. Returns notices.
    fn place_pc_samples(
        &mut self,
        table: &mut AddressTable,
        calls: FxHashMap<String, DeviceCalls>,
    ) -> Vec<String> {
        let stacks = Stacks {
            modules: &self.modules,
            addresses: &mut self.addresses,
            trie: &mut self.stacks,
        };
        let notices =
            std::mem::take(&mut self.pc_samples).place(stacks, table, &calls, &mut self.costs);
        for (module, own) in calls {
            let known = table.entry(module).or_default();
            known.extend(own.calls.into_iter().map(|call| (call.site, Some(call.code))));
            known.order_by_key(|pair| pair.0);
            known.dedup_by_key(|pair| pair.0);
        }
        notices
    }

    fn address_table(&self) -> AddressTable {
        let mut address_table = AddressTable::default();
        self.addresses.iter().copied().chain(self.pc_samples.addresses()).for_each(
            |(module, address)| {
                address_table.entry(self.modules[module].clone()).or_default().push((address, None))
            },
        );
        for addresses in address_table.values_mut() {
            addresses.sort_unstable_by_key(|pair| pair.0);
            addresses.dedup_by_key(|pair| pair.0);
        }
        address_table
    }

    /// Returns the profile, and the modules in which no address was resolved.
    fn into_profile(
        mut self,
        address_table: &AddressTable,
        title: &str,
    ) -> Result<(Profile, Vec<String>)> {
        let samples = &mut self.samples;
        let codes = self.addresses.iter().map(|&(module, address)| {
            let path = &self.modules[module];
            match code_at(address_table, path, address).cloned() {
                Some(code) => code,
                None if path.is_empty() => placeholders::code_of(address, samples),
                None => {
                    let names = [
                        samples.name(format!("{}@{address:#x}", base_name(path)).as_bytes()),
                        NameId::NONE,
                        samples.name(path.as_bytes()),
                    ];
                    ResolvedAddress::of_function(samples.scope(Kind::Function, names, 0))
                }
            }
        });
        let codes: Vec<_> = codes.collect();
        // For each stack, the node of its last address's outermost function.
        let mut functions = vec![NodeId::ROOT];
        let positions = self.stacks.positions(|caller, address| {
            let (ResolvedAddress { steps, line, .. }, mut position) =
                (&codes[address as usize], caller);
            functions.push(steps.first().map_or(caller.0, |first| samples.call(caller, first.0)));
            for (index, &(scope, site)) in steps.iter().enumerate() {
                position = Position(
                    samples.call(
                        Position(position.0, if index == 0 { caller.1 } else { site }),
                        scope,
                    ),
                    *line,
                );
                if samples.tree.scopes.name(samples.tree.scopes.get(scope).name)
                    == placeholders::FAILED_UNWINDS
                {
                    samples.tree.mark(position.0, Mark::Incomplete);
                }
            }
            Ok(position)
        })?;
        let mut nodes: Vec<_> = positions.iter().map(|position| position.0).collect();
        for (metric, source, stack, value) in self.costs {
            let mut node = functions[stack as usize];
            if !self.of_functions.contains(&metric) {
                node = samples.statement(positions[stack as usize]);
            }
            nodes[stack as usize] = node;
            samples.add(metric as usize, source as usize, node, value);
        }
        let is_unresolved = |path: &&String| {
            address_table
                .get(*path)
                .is_some_and(|addresses| addresses.iter().all(|pair| pair.1.is_none()))
        };
        let unresolved = self
            .modules
            .iter()
            .filter(|path| !path.is_empty())
            .filter(is_unresolved)
            .cloned()
            .collect();
        let title = if self.title.is_empty() { title } else { &self.title };
        let (mut profile, new_id) =
            self.samples.finish_with_ids(title, "HPCToolkit measurements")?;
        profile.set_labels(self.labels.unwrap_or_default());
        profile.sources.hosts = (0..).zip(self.hosts).collect();
        if self.has_gpu_data {
            profile
                .metrics
                .order_by_key(|metric| (metric_order(&metric.name), metric.name.clone()));
        }
        profile.taxonomy = self.formulas.into_taxonomy();
        if let Some((_, first)) = self.traces.first() {
            let node = |stack: u32| new_id[nodes[stack as usize].index()];
            let ids =
                self.traced.into_iter().map(|(id, stack)| (id, stack.map_or(IDLE, node))).collect();
            let (name, tree) = (format!("{}*.hpctrace", first.folder()), profile.tree.clone());
            profile.trace =
                Some(Traced::new(trace::Traces { name, tree, threads: self.traces, ids }));
        }
        Ok((profile, unresolved))
    }
}

async fn read(found: &Found) -> Result<Profile> {
    let (mut measurements, mut failures) = (Measurements::default(), Vec::<Error>::new());
    let is_part =
        |name: &str| [".hpctrace", ".hpcstruct"].iter().any(|ending| name.ends_with(ending));
    let threads: Vec<_> = found
        .files()
        .filter(|file| !found.inner_path(file).contains('/') && !is_part(file.name()))
        .collect();
    let traces: FxHashMap<_, _> = found
        .files()
        .filter_map(|file| Some((file.path().strip_suffix(".hpctrace")?, file)))
        .collect();
    for batch in threads.chunks(FILES_AHEAD) {
        fetch(batch.iter().map(|&file| (file, WHOLE))).await;
        for file in batch {
            let trace =
                file.path().strip_suffix(".hpcrun").and_then(|stem| traces.get(stem).copied());
            thread::read(file).map_or_else(
                |error| failures.push(error),
                |thread| measurements.add(thread, trace),
            );
        }
    }
    if failures.len() == threads.len() {
        return Err(failures.remove(0));
    }
    let mut address_table = measurements.address_table();
    let sampled = measurements.pc_samples.modules().map(|module| &measurements.modules[module]);
    let mut device_calls = sampled.map(|path| (path.clone(), DeviceCalls::default())).collect();
    for file in found.files() {
        let outcome = match found.inner_path(file) {
            path if path.ends_with(".hpcstruct") => {
                structure::resolve(
                    file,
                    &mut address_table,
                    &mut device_calls,
                    &mut measurements.samples,
                )
                .await
            }
            path if path.starts_with("kernel_symbols/") => {
                kernel::resolve(file, path, &mut address_table, &mut measurements.samples).await
            }
            path if path.starts_with("logical/") => {
                logical::resolve(file, path, &mut address_table, &mut measurements.samples).await
            }
            _ => Ok(()),
        };
        failures.extend(outcome.err());
    }
    let of_gpus = measurements.place_pc_samples(&mut address_table, device_calls);
    let (mut profile, unresolved) = measurements.into_profile(&address_table, found.name())?;
    profile.warn(DataWarning::MissingFiles, skipped(&failures));
    let (logical, unresolved): (Vec<_>, Vec<_>) =
        unresolved.iter().partition(|path| path.rsplit('/').nth(1) == Some("logical"));
    profile.notices.extend(logical.first().map(|path| {
        format!(
            "An interpreter's frames have no names, since logical/{} is missing or damaged.",
            base_name(path)
        )
    }));
    let unresolved = Vec::from_iter(unresolved.into_iter().map(|path| base_name(path)));
    if !unresolved.is_empty() {
        let more = if unresolved.len() > MOST_NAMED_MODULES {
            format!(" and {} more", unresolved.len() - MOST_NAMED_MODULES)
        } else {
            String::new()
        };
        profile.notices.push(format!(
            "Code in {}{more} shows as module and offset, since structs/ has no file for it. Run hpcstruct on the measurement folder to get functions, inlined code, loops and lines.",
            unresolved[..unresolved.len().min(MOST_NAMED_MODULES)].join(", ")
        ));
    }
    profile.notices.extend(of_gpus);
    Ok(profile)
}
