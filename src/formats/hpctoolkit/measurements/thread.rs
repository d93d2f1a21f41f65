//! One `.hpcrun` file, version 4. Its layout is that of HPCToolkit's `hpcrun-fmt.c`, in big-endian.

use rustc_hash::FxHashMap;

use super::section::{Section, damaged};
use crate::error::{Defect, Result};
use crate::profile::{Labels, make_unique};
use crate::storage::InputFile;

pub const MAGIC: &[u8] = b"HPCRUN-profile____";
const FOOTER_SIZE: usize = 112;
const LARGEST_FILE: u64 = 1 << 30;
const IS_REAL: u8 = 2;
/// The values of a metric's flag `show` that keep it out of a first view.
const HIDDEN: [u8; 2] = [0, 4];
/// The modules of the nodes that stand for ranges of GPU kernels.
const RANGE_MODULES: std::ops::RangeInclusive<u64> = 65531..=65533;

pub struct Node {
    pub id: u32,
    /// The parent's position, which is before this node's.
    pub parent: Option<usize>,
    pub module: u64,
    pub address: u64,
    /// A GPU's PC sample is not: its callers are unknown.
    pub is_unwound: bool,
}

#[derive(Clone, Copy)]
pub struct MetricFlags {
    pub is_shown: bool,
    /// Whether a value is of the whole function at its address, as a kernel's time is.
    pub is_of_function: bool,
}

pub struct Formula {
    /// `#2` in it stands for the metric at that position.
    pub text: String,
    pub format: String,
    pub description: String,
}

#[derive(Default)]
pub struct Thread {
    pub program: String,
    pub labels: Labels,
    pub host: Option<u64>,
    pub rank: Option<u64>,
    pub thread: Option<u64>,
    /// The ids of its device, context and stream, if it is a GPU's stream.
    pub gpu_ids: Vec<(&'static str, u64)>,
    /// The modules' paths by id. Module 0 has the placeholders, and no path.
    pub modules: FxHashMap<u64, String>,
    pub nodes: Vec<Node>,
    pub metrics: Vec<String>,
    /// One for each of `metrics`.
    pub flags: Vec<MetricFlags>,
    /// The metrics that are computed from others, each by its position among `metrics`.
    pub formulas: FxHashMap<usize, Formula>,
    /// A node, a metric, and the node's own cost.
    pub values: Vec<(usize, usize, f64)>,
}

pub fn read(file: &InputFile) -> Result<Thread> {
    parse(&file.whole(LARGEST_FILE)?).map_err(|defect| file.error(defect))
}

fn parse(bytes: &[u8]) -> Result<Thread, Defect> {
    match bytes.strip_prefix(MAGIC).and_then(|rest| rest.get(..5)) {
        Some([b'0', b'4', ..]) => {}
        Some(version) => {
            return Err(Defect::Version {
                found: String::from_utf8_lossy(version).into_owned(),
                known: "04.00",
            });
        }
        None if bytes.is_empty() => return Err(Defect::Empty),
        None => return Err(damaged("it doesn't start as hpcrun's files do")),
    }
    let footer = bytes.len().checked_sub(FOOTER_SIZE).filter(|_| bytes.ends_with(b"HPCRUNsm"));
    let mut footer = Section(&bytes[footer.ok_or(Defect::Truncated)?..]);
    let mut section = || {
        let [start, end] = [footer.number(8)?, footer.number(8)?]
            .map(|offset| usize::try_from(offset).unwrap_or(usize::MAX));
        bytes.get(start..end).map(Section).ok_or_else(|| damaged("a section lies outside the file"))
    };
    let [mut header, mut modules, tree, metrics, _, mut values] =
        [section()?, section()?, section()?, section()?, section()?, section()?];
    let mut thread = Thread::default();
    header.bytes(MAGIC.len() as u64 + 6)?;
    for _ in 0..header.number(4)? {
        let (name, value) = (header.text()?, header.text()?);
        if name == "program-name" {
            thread.program.clone_from(&value);
        }
        thread.labels.push((name, value));
    }
    thread.modules.insert(0, String::new());
    for _ in 0..modules.number(4)? {
        thread.modules.insert(modules.number(2)?, modules.text()?);
        modules.number(8)?;
    }
    let (positions, scales) = (thread.read_tree(tree)?, thread.read_metrics(metrics)?);
    thread.read_ids(&mut values)?;
    thread.read_values(values, &positions, &scales)?;
    Ok(thread)
}

impl Thread {
    /// Reads the nodes, and returns the position of each node id.
    fn read_tree(&mut self, mut tree: Section<'_>) -> Result<FxHashMap<u64, usize>, Defect> {
        let mut positions = FxHashMap::default();
        for _ in 0..tree.number(8)? {
            let [id, parent, module, address, flags] = [
                tree.number(4)?,
                tree.number(4)?,
                tree.number(2)?,
                tree.number(8)?,
                tree.number(1)?,
            ];
            if RANGE_MODULES.contains(&module) && !self.modules.contains_key(&module) {
                return Err(Defect::Unsupported(
                    "its GPU samples are of ranges of kernels. Run hpcprof on the measurements, and open its database.",
                ));
            }
            let position = positions.get(&parent).copied();
            if (position.is_none() && parent != 0) || !self.modules.contains_key(&module) {
                return Err(damaged("a node has an unknown parent or module"));
            }
            positions.insert(id, self.nodes.len());
            self.nodes.push(Node {
                id: id as u32,
                parent: position,
                module,
                address,
                is_unwound: flags & 1 == 1,
            });
        }
        Ok(positions)
    }

    /// Reads the metrics' names. Returns for each metric whether its values are real numbers, and
    /// its period.
    fn read_metrics(&mut self, mut table: Section<'_>) -> Result<Vec<(bool, f64)>, Defect> {
        let mut scales = Vec::new();
        for _ in 0..table.number(4)? {
            self.metrics.push(table.text()?);
            let (description, flags, period) = (table.text()?, table.bytes(16)?, table.number(8)?);
            let (text, format, _sampling) = (table.text()?, table.text()?, table.bytes(20)?);
            if !text.is_empty() {
                self.formulas.insert(scales.len(), Formula { text, format, description });
            }
            self.flags.push(MetricFlags {
                is_shown: !HIDDEN.contains(&flags[6]),
                is_of_function: flags[3] != 0,
            });
            scales.push((flags[2] == IS_REAL, period as f64));
        }
        make_unique(&mut self.metrics);
        Ok(scales)
    }

    fn read_ids(&mut self, values: &mut Section<'_>) -> Result<(), Defect> {
        for _ in 0..values.number(2)? {
            // The two highest bits of the kind say whether the physical or the logical id is meant.
            match [values.number(2)? & 0x3fff, values.number(8)?, values.number(8)?] {
                [1, physical, _] => self.host = Some(physical),
                [2, _, logical] => self.rank = Some(logical),
                [3, _, logical] => self.thread = Some(logical),
                [4, _, logical] => self.gpu_ids.push(("GPU device", logical)),
                [5, _, logical] => self.gpu_ids.push(("GPU context", logical)),
                [6, _, logical] => self.gpu_ids.push(("GPU stream", logical)),
                _ => {}
            }
        }
        Ok(())
    }

    fn read_values(
        &mut self,
        mut section: Section<'_>,
        positions: &FxHashMap<u64, usize>,
        scales: &[(bool, f64)],
    ) -> Result<(), Defect> {
        let (value_count, node_count) = (section.number(8)?, section.number(4)?);
        if value_count == 0 {
            return Ok(());
        }
        let mut records = Section(section.bytes(value_count.saturating_mul(10))?);
        let (mut id, mut first) = (section.number(4)?, section.number(8)?);
        for _ in 0..node_count {
            let (next_id, end) = (section.number(4)?, section.number(8)?);
            for _ in first..end {
                let (bits, metric) = (records.number(8)?, records.number(2)? as usize);
                let (&node, &(is_real, period)) = positions
                    .get(&id)
                    .zip(scales.get(metric))
                    .ok_or_else(|| damaged("a value has an unknown node or metric"))?;
                let value = period * if is_real { f64::from_bits(bits) } else { bits as f64 };
                self.values.push((
                    node,
                    metric,
                    Some(value)
                        .filter(|value| value.is_finite())
                        .ok_or_else(|| damaged("a value is no number"))?,
                ));
            }
            (id, first) = (next_id, end);
        }
        if records.0.is_empty() { Ok(()) } else { Err(damaged("some values belong to no node")) }
    }
}
