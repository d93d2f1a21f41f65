//! The lines of a `.cali` stream, and the tree of attributes and values that its nodes build.
//!
//! ```text
//! __rec=node,id=29,attr=8,data=function,parent=28
//! __rec=node,id=30,attr=29,data=main
//! __rec=ctx,ref=30=79,attr=65=78,data=235.056114=15043.856074
//! ```

use std::borrow::Cow;

use super::meaning::Attribute;
use crate::formats::support::ids::IdMap;
use crate::formats::support::lines::number;

// Caliper never writes its first twelve nodes. Three are the attributes that describe attributes,
// and the others are the types.
const BUILT_IN: u64 = 12;
const NAME: usize = 8;
const PROPERTIES: usize = 10;
const NUMERIC_TYPES: [usize; 3] = [1, 2, 5];
const IS_HIDDEN: u32 = 128;
const IS_NESTED: u32 = 256;

/// A line's fields, each still with its escapes and its `=` between the items.
#[derive(Default)]
pub struct Record<'a> {
    pub kind: &'a [u8],
    id: &'a [u8],
    parent: &'a [u8],
    pub refs: &'a [u8],
    pub attributes: &'a [u8],
    pub data: &'a [u8],
}

/// The parts of `text` between those separators that no backslash escapes.
fn split(text: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let mut is_escaped = false;
    text.split(move |&byte| {
        let splits = byte == separator && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        splits
    })
}

pub fn items(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    split(list, b'=').filter(|_| !list.is_empty())
}

pub fn unescaped(text: &[u8]) -> Cow<'_, str> {
    if !text.contains(&b'\\') {
        return String::from_utf8_lossy(text);
    }
    let (mut bytes, mut plain) = (text.iter().copied(), Vec::new());
    while let Some(byte) = bytes.next() {
        plain.extend(match byte {
            b'\\' => bytes.next().map(|next| if next == b'n' { b'\n' } else { next }),
            _ => Some(byte),
        });
    }
    String::from_utf8_lossy(&plain).into_owned().into()
}

impl<'a> Record<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let mut record = Self::default();
        for field in split(line, b',') {
            let (key, value) = field.split_at(field.iter().position(|&byte| byte == b'=')? + 1);
            match key {
                b"__rec=" => record.kind = value,
                b"id=" => record.id = value,
                b"parent=" => record.parent = value,
                b"ref=" => record.refs = value,
                b"attr=" => record.attributes = value,
                b"data=" => record.data = value,
                _ => {}
            }
        }
        Some(record).filter(|record| !record.kind.is_empty())
    }
}

/// What the nodes above an attribute's name say about it.
pub struct Description {
    pub attribute: Attribute,
    pub is_numeric: bool,
    pub is_hidden: bool,
    /// Whether its values are regions.
    pub is_nested: bool,
}

#[derive(Default)]
pub struct Node {
    /// The position of the node that names its attribute.
    pub attribute: usize,
    pub data: Box<str>,
    /// It comes before its child, so nodes form no cycle.
    pub parent: Option<usize>,
    /// A node has one if it names an attribute.
    description: Option<Box<Description>>,
}

pub struct Nodes {
    pub list: Vec<Node>,
    positions: IdMap,
}

impl Default for Nodes {
    fn default() -> Self {
        let mut positions = IdMap::default();
        (0..BUILT_IN).for_each(|id| positions.insert(id, id as u32));
        Self { list: (0..BUILT_IN).map(|_| Node::default()).collect(), positions }
    }
}

impl Nodes {
    pub fn position(&self, id: &[u8]) -> Option<usize> {
        self.positions.get(number(id)?).map(|position| position as usize)
    }

    /// `None` for a built-in attribute, and for a node that names none.
    pub fn description(&self, attribute: usize) -> Option<&Description> {
        self.list[attribute].description.as_deref()
    }

    /// The position of a node, and those of its ancestors.
    pub fn upwards(&self, node: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(node, |&node| self.list[node].parent)
    }

    /// `None` if the record is malformed, or names a node that has not come yet.
    pub fn add(&mut self, record: &Record<'_>) -> Option<()> {
        let (id, attribute) = (number(record.id)?, self.position(record.attributes)?);
        let parent =
            if record.parent.is_empty() { None } else { Some(self.position(record.parent)?) };
        let data: Box<str> = unescaped(record.data).into();
        let description = (attribute == NAME).then(|| self.describe(&data, parent).into());
        self.positions.insert(id, self.list.len() as u32);
        self.list.push(Node { attribute, data, parent, description });
        Some(())
    }

    fn describe(&self, name: &str, parent: Option<usize>) -> Description {
        /// Caliper writes a handful. The bound keeps a long chain from costing its square.
        const MOST_METADATA: usize = 64;
        let above = || self.upwards(parent).take(MOST_METADATA);
        let nodes = || above().map(|own| &self.list[own]);
        let stated = |key: &str| {
            let node = nodes().find(|own| *self.list[own.attribute].data == *key)?;
            Some(node.data.to_string())
        };
        let properties = nodes().find(|own| own.attribute == PROPERTIES);
        let properties = properties.and_then(|own| own.data.parse().ok()).unwrap_or(0u32);
        let unit = stated("attribute.unit").or_else(|| stated("time.unit"));
        Description {
            attribute: Attribute { name: name.to_owned(), alias: stated("attribute.alias"), unit },
            is_numeric: above().any(|own| NUMERIC_TYPES.contains(&own)),
            is_hidden: properties & IS_HIDDEN != 0,
            is_nested: properties & IS_NESTED != 0,
        }
    }
}
