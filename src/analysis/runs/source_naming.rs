//! The rank, the label and the ids that a source has within its run.

use std::borrow::Cow;
use std::sync::Arc;

use crate::analysis::setup::Grouping;
use crate::profile::Source;

/// Where an input's ranks come from.
#[derive(Clone)]
pub enum Ranks {
    /// Its sources state them, or else all of them are one rank.
    Own,
    /// Its path names the rank, and perhaps the thread.
    Named(u64, Option<u64>),
    /// Each of these processes, which ascend, is a rank. They count from the number.
    Processes(Arc<[u64]>, u64),
    /// The file is taken for a rank. The number is only its position, so labels don't show it.
    File(u64),
}

/// Sets the ranks of some inputs apart from others that have the same numbers.
#[derive(Clone)]
pub struct Namespace {
    pub number: usize,
    pub id: String,
    pub name: String,
}

/// Labels are for people, and change with the names of inputs. Ids are for links, and don't.
#[derive(Clone)]
pub struct SourceNaming {
    pub input_id: String,
    pub input_name: String,
    pub ranks: Ranks,
    pub namespace: Option<Namespace>,
    pub is_one_of_several: bool,
}

fn joined(start: Option<&str>, rest: String) -> String {
    match start {
        Some(start) if rest.is_empty() => start.to_owned(),
        Some(start) => format!("{start} {rest}"),
        None => rest,
    }
}

impl SourceNaming {
    pub fn rank(&self, source: &Source) -> Option<u64> {
        match &self.ranks {
            Ranks::Own => source.id("rank"),
            &Ranks::Named(rank, _) | &Ranks::File(rank) => Some(rank),
            Ranks::Processes(all, first) => {
                Some(first + all.binary_search(&source.id("process")?).ok()? as u64)
            }
        }
    }

    /// The same for all sources of one rank, in whichever input of the run.
    pub fn rank_key(&self, source: &Source) -> Option<(usize, u64)> {
        Some((self.namespace_number(), self.rank(source)?))
    }

    pub fn namespace_number(&self) -> usize {
        self.namespace.as_ref().map_or(0, |namespace| namespace.number)
    }

    pub fn is_inferred(&self) -> bool {
        !matches!(self.ranks, Ranks::Own)
    }

    /// Whether the source is of a process that is no rank, such as `mpirun`.
    pub fn is_helper(&self, source: &Source) -> bool {
        matches!(self.ranks, Ranks::Processes(..)) && self.rank(source).is_none()
    }

    /// The source's ids, with the rank that was inferred for it.
    pub fn ranked<'a>(&self, source: &'a Source) -> Cow<'a, Source> {
        let Some(rank) = self.rank(source).filter(|_| self.is_inferred()) else {
            return Cow::Borrowed(source);
        };
        let thread = match self.ranks {
            Ranks::Named(_, thread) if source.0.is_empty() => thread,
            _ => None,
        };
        let own = source.0.iter().filter(|id| &*id.0 != "rank").cloned();
        let ids = [("rank".into(), rank)].into_iter().chain(own);
        Cow::Owned(Source(ids.chain(thread.map(|thread| ("thread".into(), thread))).collect()))
    }

    /// The ids that the source's label shows.
    pub fn shown<'a>(&self, source: &'a Source) -> Cow<'a, Source> {
        if let Ranks::File(_) = self.ranks { Cow::Borrowed(source) } else { self.ranked(source) }
    }

    pub fn label(&self, source: &Source) -> String {
        match self.shown(source).label() {
            own if own.is_empty() => self.input_name.clone(),
            own => joined(self.namespace.as_ref().map(|namespace| &*namespace.name), own),
        }
    }

    /// Where the input is alone in its run, the id is that of the like sources of other runs too.
    pub fn id(&self, source: &Source) -> String {
        let is_qualified = self.is_one_of_several || source.0.is_empty();
        joined(is_qualified.then_some(&self.input_id), source.label())
    }

    /// The id that means this source alone, however the inputs are grouped.
    pub fn lasting_id(&self, source: &Source) -> String {
        joined(Some(&self.input_id), source.label())
    }

    /// Every id that means the source, however the inputs were grouped when it was stored.
    pub fn ids(&self, source: &Source) -> Vec<String> {
        let rank = self.group(source, Grouping::Rank).map(|group| group.id);
        let own = [self.lasting_id(source), source.label()];
        own.into_iter().chain(rank).filter(|id| !id.is_empty()).collect()
    }

    /// The rank or the node that `source` belongs to, if that is known.
    pub fn group(&self, source: &Source, grouping: Grouping) -> Option<Group> {
        let own = match (grouping, &self.ranks) {
            (Grouping::Thread, _) => return None,
            (Grouping::Rank, Ranks::File(_)) => {
                return Some(Group { id: self.input_id.clone(), label: self.input_name.clone() });
            }
            (Grouping::Rank, _) => format!("rank {}", self.rank(source)?),
            (Grouping::Node, _) => format!("node {}", source.id("node")?),
        };
        let namespace = self.namespace.as_ref();
        Some(Group {
            id: joined(namespace.map(|namespace| &*namespace.id), own.clone()),
            label: joined(namespace.map(|namespace| &*namespace.name), own),
        })
    }
}

pub struct Group {
    pub id: String,
    pub label: String,
}
