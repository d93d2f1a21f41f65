//! The `.hpctrace` beside each `.hpcrun`. A record's id is a node of that very thread.

use std::sync::Arc;

use crate::formats::hpctoolkit::trace::{LineRecords, id_map, open_threads};
use crate::profile::{NodeId, Pending, Source, Trace, TraceFile, Tree};
use crate::storage::{InputFile, WHOLE};

pub struct Traces {
    pub name: String,
    pub tree: Arc<Tree>,
    pub threads: Vec<(Source, InputFile)>,
    /// Each id with its node. The upper 32 bits of an id are its thread's position.
    pub ids: Vec<(u64, NodeId)>,
}

impl TraceFile for Traces {
    fn open(&self) -> Pending<'_, Option<Trace>> {
        Box::pin(async {
            let thread = |(position, (source, file)): (u64, &(Source, InputFile))| LineRecords {
                source: source.clone(),
                is_gpu: source.is_gpu(),
                file: file.clone(),
                bytes: WHOLE,
                id_offset: position << 32,
            };
            let (threads, ids) = (
                (0..).zip(&self.threads).map(thread).collect(),
                id_map(&self.tree, self.ids.iter().copied()),
            );
            Ok(Some(open_threads(&self.name, threads, ids, 1e9, false).await?.0))
        })
    }
}
