//! What goes into an offline copy: the inputs that are shown, and a view that names no others.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::Session;
use crate::analysis::{Input, InputSetup, RunSetup, Setup};
use crate::explorer::{ViewState, state_of};
use crate::profile::{Sorting, make_unique};

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct CopyPlan {
    /// The paths of the files that hold the profiles, and of those that are source code.
    pub data: Vec<String>,
    pub sources: Vec<String>,
    /// The host's files that some of these are members of.
    archives: Vec<String>,
    /// Whether a file that was meant as a profile could not be read.
    pub has_lost_files: bool,
    /// Whether inputs are left out.
    is_partial: bool,
    pub state: String,
}

impl Session {
    pub fn copy_plan(&mut self) -> CopyPlan {
        let used = Vec::from_iter(self.used_inputs().cloned());
        let files = || used.iter().flat_map(|input| input.shared_paths.iter().zip(&*input.origins));
        let copies = used.iter().flat_map(|input| &*input.copies);
        let copies: FxHashSet<_> = copies.map(|copy| copy.1.shared_path()).collect();
        let [sources, data] = [true, false].map(|are_sources| {
            let paths = files().filter(|file| copies.contains(file.0) == are_sources);
            paths.map(|file| file.0.to_string()).collect()
        });
        let archives: FxHashSet<_> =
            files().filter(|(own, origin)| own != origin).map(|file| file.1).collect();
        let archives = archives.into_iter().map(|path| path.to_string()).collect();
        let is_partial = used.len() < self.inputs.list.len();
        let state = match is_partial {
            true => {
                let (setup, mut view) =
                    (self.setup_of_only(&used), state_of(&mut self.explorer.view));
                // The copy has no other runs, so a note keeps only what it has done to these.
                for note in &mut view.settings.notes {
                    let Setup { sources, grouping, excerpt, transforms, .. } =
                        note.view.setup.clone();
                    note.view.setup =
                        Setup { sources, grouping, excerpt, transforms, ..setup.clone() };
                }
                ViewState { setup, ..view }.encode()
            }
            false => self.state(),
        };
        let has_lost_files = !self.inputs.lost.is_empty();
        CopyPlan { data, sources, archives, has_lost_files, is_partial, state }
    }

    /// The setup that gives the same runs if nothing but `used` is opened. Names and groups are
    /// inferred from all inputs together, so it states them.
    fn setup_of_only(&self, used: &[Input]) -> Setup {
        let arrangement = &self.explorer.view.query.merged().arrangement;
        let mut in_order = Vec::from_iter(used);
        in_order.order_by_key(|input| input.position);
        let mut new_ids = Vec::from_iter(in_order.iter().map(|input| input.name.clone()));
        make_unique(&mut new_ids);
        let new_ids: FxHashMap<_, _> =
            in_order.iter().map(|input| &*input.id).zip(new_ids).collect();
        let parts = arrangement.used().flat_map(|run| &run.parts);
        let names: FxHashMap<_, _> =
            parts.map(|part| (&*part.naming.input_id, part.name())).collect();

        let mut setup = Setup {
            conditions: Vec::new(),
            transforms: self.setup.transforms.clone(),
            ..arrangement.setup.clone()
        };
        let inputs = setup.inputs.iter().filter_map(|own| {
            let (id, name) =
                (new_ids.get(&*own.id)?.clone(), names.get(&*own.id).map(|&name| name.to_owned()));
            Some(InputSetup { id, name, ..own.clone() })
        });
        setup.inputs = inputs.collect();
        let runs = arrangement.used().map(|run| RunSetup {
            id: run.id.clone(),
            name: Some(run.name.clone()),
            ranks: run.corrected,
        });
        setup.runs = runs.collect();
        setup.baseline.take_if(|id| setup.runs.iter().all(|run| run.id != *id));

        // The id of a source may start with that of its input.
        let renamed = |source: &String| {
            let starts = |id: &&str| {
                source.strip_prefix(id).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
            };
            let ids = self.inputs.list.iter().map(|input| &*input.id);
            match ids.filter(starts).max_by_key(|id| id.len()) {
                Some(id) => Some(format!("{}{}", new_ids.get(id)?, &source[id.len()..])),
                None => Some(source.clone()),
            }
        };
        setup.excluded = setup.excluded.iter().filter_map(renamed).collect();
        setup.singled_out = setup.singled_out.as_ref().and_then(renamed);
        setup
    }

    /// Each metric's name and total, by which a copy is checked against its original.
    pub fn totals(&self) -> Vec<(String, f64)> {
        let metrics = self.explorer.view.query.profile().metrics.iter();
        metrics.map(|metric| (metric.name.clone(), metric.total())).collect()
    }
}
