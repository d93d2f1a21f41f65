//! `trace.db`: a header for each line, and its records.

use std::sync::Arc;

use super::section::{Header, Section};
use crate::error::Result;
use crate::formats::hpctoolkit::trace::{
    Encoding, LineRecords, PackedRecords, id_map, load_if_small,
};
use crate::formats::index::{COARSE_TRACE, Index, read_coarse_trace};
use crate::formats::support::head::HEAD;
use crate::profile::{IDLE, NodeId, Pending, Source, Trace, TraceFile, Traced, Tree};
use crate::storage::InputFile;

const ENCODING: Encoding =
    Encoding { is_big_endian: false, record_size: 12, nanoseconds_a_tick: 1.0 };

pub struct TraceDb {
    pub file: InputFile,
    pub index: Option<Arc<Index>>,
    pub tree: Arc<Tree>,
    /// The `ctxId`s that are nodes, and those that are not, each with the node around it.
    pub ids: [Arc<Vec<(u32, NodeId)>>; 2],
    /// Each source with its profile index, by ascending index.
    pub sources: Vec<(u32, Source)>,
    /// Whether Callscope wrote it. The header's range then includes idle time after the last record.
    pub is_range_exact: bool,
}

impl TraceFile for TraceDb {
    fn open(&self) -> Pending<'_, Option<Trace>> {
        Box::pin(self.read())
    }
}

impl TraceDb {
    async fn read(&self) -> Result<Option<Trace>> {
        self.file.fetch(0..HEAD).await;
        let (file, are_held) = load_if_small(&self.file).await?;
        if file.size() == Some(0) {
            return Ok(None);
        }
        file.fetch(0..HEAD).await;
        let [range] = Header::<1>::read(&file, b"trce")?.sections;
        file.fetch(range.clone()).await;
        let (at, section) = (range.start, Section::read(&file, range)?);
        let (count, stride) = (section.u32(at + 8)?.into(), section.u8(at + 0x0c)?.into());
        let line = |at| {
            let index = section.u32(at)?;
            let source = match self.sources.binary_search_by_key(&index, |known| known.0) {
                Ok(position) => self.sources[position].1.clone(),
                Err(_) => Source(vec![("unknown profile".into(), index.into())]),
            };
            let is_gpu = source.is_gpu();
            let bytes = section.u64(at + 8)?..section.u64(at + 0x10)?;
            Ok(LineRecords { source, is_gpu, file: file.clone(), bytes, id_offset: 0 })
        };
        let lines =
            section.array(at, count, stride, 0x18)?.offsets().map(line).collect::<Result<_>>()?;
        let ids = self.ids.iter().flat_map(|ids| ids.iter());
        let nodes = id_map(
            &self.tree,
            ids.map(|&(id, node)| (id.into(), if id == 0 { IDLE } else { node })),
        );
        let stated = [section.u64(at + 0x10)?, section.u64(at + 0x18)?]
            .map(|ticks| ENCODING.nanoseconds(ticks));
        let trace =
            PackedRecords { lines, encoding: ENCODING, nodes, are_held }.into_trace(file.path());
        if self.is_range_exact && stated[0] < stated[1] {
            trace.extent.get_or_init(|| stated);
        }
        let index = self.index.clone().filter(|index| index.has(COARSE_TRACE));
        let coarse = index.map(|index| Traced::new(Coarse { index, node_count: self.tree.len() }));
        Ok(Some(Trace { stated: Some(stated), coarse, ..trace }))
    }
}

struct Coarse {
    index: Arc<Index>,
    node_count: usize,
}

impl TraceFile for Coarse {
    fn open(&self) -> Pending<'_, Option<Trace>> {
        Box::pin(async {
            Ok(self
                .index
                .decode(COARSE_TRACE, |section| read_coarse_trace(section, self.node_count))
                .await
                .ok())
        })
    }
}
