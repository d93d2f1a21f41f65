//! `anchor.xml`: the metrics, the regions, the call tree and the system tree of a Cube file.
//!
//! ```text
//! <metric id="1" type="INCLUSIVE"><uniq_name>time</uniq_name><dtype>DOUBLE</dtype><uom>sec</uom></metric>
//! <region id="17" mod="a.c" begin="10"><name>main</name><paradigm>compiler</paradigm></region>
//! <cnode id="1" calleeId="17"><cnode id="2" calleeId="165"></cnode></cnode>
//! <locationgroup Id="0"><rank>0</rank><location Id="0"><rank>0</rank><type>thread</type></location></locationgroup>
//! ```

use quick_xml::events::Event;
use rustc_hash::FxHashMap;

use crate::error::Defect;
use crate::formats::support::elements::{Element, defect_of, number, unescape};
use crate::profile::Labels;

#[derive(Default)]
pub struct MetricEntry {
    pub id: String,
    pub name: String,
    pub description: String,
    pub unit: String,
    pub value_type: String,
    /// `INCLUSIVE`, `EXCLUSIVE`, or a word with `DERIVED` in it.
    pub storage: String,
    pub parent: Option<usize>,
}

#[derive(Default)]
pub struct Region {
    pub name: String,
    pub paradigm: String,
    pub file: String,
    pub line: u32,
}

pub struct CallNode {
    /// A position among the call nodes, which are in preorder.
    pub parent: Option<usize>,
    pub region: usize,
    /// The file and line of the call, where the line is known.
    pub site: Option<(String, u32)>,
    /// Each is `KEY=VALUE`.
    pub parameters: Vec<String>,
}

/// A process or a GPU's context, or one of their threads or streams.
#[derive(Default)]
pub struct SystemEntry {
    pub name: String,
    pub rank: u64,
    pub is_gpu: bool,
    /// Of a location, the position of its group. Of a group, the number of its node.
    pub parent: usize,
    /// Of a location, its place in a row of values.
    pub id: usize,
    /// Of a GPU's context, the name of its process.
    pub creator: String,
}

#[derive(Default)]
pub struct Anchor {
    pub labels: Labels,
    pub metrics: Vec<MetricEntry>,
    pub regions: Vec<Region>,
    pub call_nodes: Vec<CallNode>,
    pub groups: Vec<SystemEntry>,
    pub locations: Vec<SystemEntry>,
    region_ids: FxHashMap<u64, usize>,
    node_count: usize,
}

/// An element that is still open, with the position of what it describes.
#[derive(Clone, Copy)]
enum Open {
    Cube,
    Metric(usize),
    Region(usize),
    CallNode(usize),
    SystemNode(usize),
    Group(usize),
    Location(usize),
    Other,
}

/// Adds `item`, and returns its position.
fn pushed<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

impl Anchor {
    pub fn parse(text: &str) -> Result<Self, Defect> {
        const WITH_TEXT: [&str; 8] =
            ["uniq_name", "dtype", "uom", "descr", "name", "paradigm", "rank", "type"];
        let (mut anchor, mut open) = (Self::default(), Vec::new());
        let mut reader = quick_xml::Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        loop {
            let outer = open.last().copied().unwrap_or(Open::Other);
            match reader.read_event().map_err(defect_of)? {
                Event::Start(start) if WITH_TEXT.contains(&start.name().0) => {
                    let span = reader.read_to_end(start.name()).map_err(defect_of)?;
                    let inner =
                        text.get(span.start as usize..span.end as usize).unwrap_or_default();
                    anchor.set(outer, start.name().0, unescape(inner.trim()).into_owned())?;
                }
                Event::Start(start) => open.push(anchor.open(outer, &Element::new(&start))?),
                Event::End(_) if matches!(open.pop(), Some(Open::Cube)) => return Ok(anchor),
                Event::Eof => return Err(Defect::Truncated),
                _ => {}
            }
        }
    }

    fn open(&mut self, outer: Open, element: &Element<'_>) -> Result<Open, Defect> {
        let owned = |text| unescape(text).into_owned();
        // Cube 4.0 and 4.1 have fixed levels: machine, node, process and thread.
        Ok(match (element.name(), outer) {
            ("cube", _) => Open::Cube,
            ("attr", _) => {
                let [key, value] = element.attributes(["key", "value"])?.map(owned);
                match outer {
                    Open::Cube | Open::SystemNode(0) => self.labels.push((key, value)),
                    Open::Group(own) if key == "Creating location group" => {
                        self.groups[own].creator = value
                    }
                    _ => {}
                }
                Open::Other
            }
            ("metric", _) => {
                let [id, storage] = element.attributes(["id", "type"])?.map(owned);
                let parent = if let Open::Metric(parent) = outer { Some(parent) } else { None };
                Open::Metric(pushed(
                    &mut self.metrics,
                    MetricEntry { id, storage, parent, ..Default::default() },
                ))
            }
            ("region", _) => {
                let [id, file, line] = element.attributes(["id", "mod", "begin"])?;
                self.region_ids.insert(number(id, "a region's id")?, self.regions.len());
                let (file, line) = (owned(file), line.parse().unwrap_or(0));
                Open::Region(pushed(&mut self.regions, Region { file, line, ..Region::default() }))
            }
            ("cnode", _) => {
                let [callee, file, line] = element.attributes(["calleeId", "mod", "line"])?;
                let region = self.region_ids.get(&number(callee, "a region's id")?);
                let region = *region
                    .ok_or_else(|| Defect::Damaged(format!("region {callee} is not described")))?;
                let parent = if let Open::CallNode(parent) = outer { Some(parent) } else { None };
                let site =
                    line.parse().ok().filter(|&line| line > 0).map(|line| (owned(file), line));
                Open::CallNode(pushed(
                    &mut self.call_nodes,
                    CallNode { parent, region, site, parameters: Vec::new() },
                ))
            }
            ("parameter", Open::CallNode(own)) => {
                let [key, value] = element.attributes(["parkey", "parvalue"])?.map(unescape);
                self.call_nodes[own].parameters.push(format!("{key}={value}"));
                Open::Other
            }
            ("systemtreenode" | "machine" | "node", _) => {
                self.node_count += 1;
                Open::SystemNode(self.node_count - 1)
            }
            ("locationgroup" | "process", Open::SystemNode(parent)) => {
                Open::Group(pushed(&mut self.groups, SystemEntry { parent, ..Default::default() }))
            }
            ("location" | "thread", Open::Group(parent)) => {
                let id = number(&element.attributes(["Id", "id"])?.concat(), "a location's id")?;
                Open::Location(pushed(
                    &mut self.locations,
                    SystemEntry { parent, id, ..Default::default() },
                ))
            }
            _ => Open::Other,
        })
    }

    fn set(&mut self, outer: Open, field: &str, text: String) -> Result<(), Defect> {
        match (outer, field) {
            (Open::Metric(own), "uniq_name") => self.metrics[own].name = text,
            (Open::Metric(own), "dtype") => self.metrics[own].value_type = text,
            (Open::Metric(own), "uom") => self.metrics[own].unit = text,
            (Open::Metric(own), "descr") => self.metrics[own].description = text,
            (Open::Region(own), "name") => self.regions[own].name = text,
            (Open::Region(own), "paradigm") => self.regions[own].paradigm = text,
            (Open::Group(own), _) => self.groups[own].set(field, text)?,
            (Open::Location(own), _) => self.locations[own].set(field, text)?,
            _ => {}
        }
        Ok(())
    }
}

impl SystemEntry {
    fn set(&mut self, field: &str, text: String) -> Result<(), Defect> {
        match field {
            "name" => self.name = text,
            "rank" => self.rank = number(&text, "a rank")?,
            "type" => {
                self.is_gpu = text.starts_with("accelerator") || text.eq_ignore_ascii_case("gpu")
            }
            _ => {}
        }
        Ok(())
    }
}
