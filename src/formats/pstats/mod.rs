//! Python's pstats, as cProfile writes it. It is a call graph, in one dictionary:
//!
//! ```text
//! (file, line, name): (primitive calls, calls, own, cumulative, {caller: (calls, primitive calls, own, cumulative)})
//! ```

mod cycles;
mod marshal;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::format::{Format, Found, Layout};
use super::support::samples::Samples;
use crate::error::{Defect, Result};
use crate::profile::corrections::{Subject, contexts_of};
use crate::profile::{Kind, NameId, Profile, ScopeId};
use crate::storage::WHOLE;
use cycles::{Call, Function};
use marshal::Object::{self, Dictionary, Number, Text, Tuple};

pub const FORMAT: Format = Format {
    description: "cProfile's pstats",
    layout: Layout::File,
    recognises,
    read: |found| Box::pin(read(found)),
};

const LARGEST_FILE: u64 = 256 << 20;
/// A graph is shared out in whole numbers, so times are counted in these. A power of two is exact.
const TICKS_A_SECOND: f64 = (1u64 << 30) as f64;

const ESTIMATES: &str = "A pstats file holds a call graph. The totals of functions and calls are its own; deeper paths are estimates, and so are the top-down rows of a recursion or an import, and all inclusive cost after a transform.";
const ONLY_COUNTS: &str = " It is from the module profile, which times no single caller, so the time of a call is an estimate too.";
const UNSHARED: &str = " It has negative times or too many paths, so all that a function calls stands below only one of its callers.";

/// A dictionary whose first key is a tuple of three.
fn recognises(head: &[u8]) -> bool {
    let [first, second, rest @ ..] = head else { return false };
    let kinds = [first, second].map(|byte| byte & !marshal::IS_REFERRED);
    (kinds == *b"{)" && rest.starts_with(&[3]))
        || (kinds == *b"{(" && rest.starts_with(&[3, 0, 0, 0]))
}

#[derive(Default)]
struct Reader {
    samples: Samples,
    functions: IndexMap<ScopeId, Function, FxBuildHasher>,
    /// The cumulative times of functions and calls, in seconds.
    stated: Vec<(Subject, f64)>,
    has_only_counts: bool,
}

impl Reader {
    fn function(&mut self, key: &Object<'_>) -> Option<(usize, ScopeId)> {
        let Tuple(key) = key else { return None };
        let [Text(file), Number(line), Text(name)] = key[..] else { return None };
        let file = if file == b"~" { NameId::NONE } else { self.samples.name(file) };
        let names = [self.samples.name(name), file, NameId::NONE];
        let scope = self.samples.scope(Kind::Function, names, line as u32);
        let entry = self.functions.entry(scope);
        let position = entry.index();
        entry.or_insert_with(|| Function::new(scope));
        Some((position, scope))
    }

    /// `None` if the entry is not laid out as a function's.
    fn add(&mut self, [key, value]: &[Object<'_>; 2]) -> Option<()> {
        let ((function, callee), Tuple(value)) = (self.function(key)?, value) else { return None };
        let [_, Number(calls), Number(own), Number(whole), Dictionary(ref callers)] = value[..]
        else {
            return None;
        };
        self.functions[function].own += own;
        self.functions[function].whole += whole;
        self.stated.push((Subject::Function(callee), whole));
        let (mut uncalled, mut sum) = (calls, calls + own + whole);
        for [key, value] in callers.iter() {
            let (from, caller) = self.function(key)?;
            let (count, time) = match value {
                &Number(count) => (count, whole * count / calls.max(1.0)),
                Tuple(value) if value.len() == 4 => {
                    let [Number(count), .., Number(time)] = value[..] else { return None };
                    (count, time)
                }
                _ => return None,
            };
            self.has_only_counts |= matches!(value, Number(_));
            self.functions[from].calls.push(Call { callee: function, time, count });
            self.stated.push((Subject::Call { caller, site: None, callee }, time));
            (uncalled, sum) = (uncalled - count, sum + count + time);
        }
        self.functions[function].uncalled += uncalled;
        (sum * TICKS_A_SECOND).is_finite().then_some(())
    }

    fn into_profile(mut self, title: &str) -> Result<Profile, Defect> {
        let graph = cycles::acyclic(self.functions.into_values().collect(), TICKS_A_SECOND);
        let metric = self.samples.metric("time", Some("sec"));
        let is_unshared = graph.unfold(&mut self.samples, &[metric], 0);
        let mut profile = self.samples.finish(title, "pstats")?;
        let time = &mut profile.metrics[0];
        time.inclusive.update(|ticks| ticks / TICKS_A_SECOND);
        time.exclusive.update(|ticks| ticks / TICKS_A_SECOND);
        // The outermost function's time can exceed the sum of the own times, but no row passes 100%.
        let total = time.total();
        let stated = self.stated.into_iter().map(|(subject, value)| (subject, value.min(total)));
        time.correct_to(stated, &profile.tree, &contexts_of(&profile.tree));
        let caveats =
            [(true, ESTIMATES), (self.has_only_counts, ONLY_COUNTS), (is_unshared, UNSHARED)];
        profile.notices.push(caveats.into_iter().filter(|own| own.0).map(|own| own.1).collect());
        Ok(profile)
    }
}

fn parse(bytes: &[u8], title: &str) -> Result<Profile, Defect> {
    let other = || Defect::Damaged("an entry is not a function with its times and callers".into());
    let (Dictionary(entries), mut reader) = (marshal::parse(bytes)?, Reader::default()) else {
        return Err(other());
    };
    entries.iter().try_for_each(|entry| reader.add(entry)).ok_or_else(other)?;
    reader.into_profile(title)
}

async fn read(found: &Found) -> Result<Profile> {
    found.main.fetch(WHOLE).await;
    parse(&found.main.whole(LARGEST_FILE)?, found.name()).map_err(|defect| found.main.error(defect))
}
