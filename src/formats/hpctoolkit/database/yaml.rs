//! A YAML document as a list of nodes. An alias is one more edge to a node, never a copy of it.

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser};

enum Node {
    Scalar(String),
    Sequence(Vec<usize>),
    /// Keys and values in turn.
    Mapping(Vec<usize>),
}

pub struct Document(Vec<Node>);

#[derive(Clone, Copy)]
pub struct Value<'a> {
    document: &'a Document,
    index: usize,
}

/// Merge keys can form chains, and with aliases far more paths than there are nodes.
const MOST_MERGES: usize = 32;

/// Stands in for a lone `-` while the text is parsed. It is in Unicode's private use area.
const LONE_MINUS: char = '\u{e000}';

impl Document {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (mut nodes, mut anchors) = (vec![Node::Sequence(Vec::new())], FxHashMap::default());
        // The open nodes, each with its anchor. An anchor is registered only once its node is
        // closed, so nothing contains itself.
        let mut open = vec![(0, 0)];
        // The specification writes `[*a, -, *b]`, which YAML 1.2 forbids and most parsers accept.
        let text = [",", " ", "["].into_iter().fold(text.to_owned(), |text, before| {
            text.replace(&format!("{before}-,"), &format!("{before}{LONE_MINUS},"))
        });
        for event in Parser::new_from_str(&text) {
            let (event, span) = event
                .map_err(|error| format!("line {}: {}", error.marker().line(), error.info()))?;
            let next = nodes.len();
            let (closed, anchor) = match event {
                Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                    let is_sequence = matches!(event, Event::SequenceStart(..));
                    nodes.push(if is_sequence {
                        Node::Sequence(Vec::new())
                    } else {
                        Node::Mapping(Vec::new())
                    });
                    open.push((next, anchor));
                    continue;
                }
                Event::SequenceEnd | Event::MappingEnd => open.pop().unwrap_or_default(),
                Event::Scalar(text, _, anchor, _) => {
                    nodes.push(Node::Scalar(text.replace(LONE_MINUS, "-")));
                    (next, anchor)
                }
                Event::Alias(anchor) => {
                    let inside = || {
                        format!("line {}: an alias stands inside its own anchor", span.start.line())
                    };
                    (*anchors.get(&anchor).ok_or_else(inside)?, 0)
                }
                _ => continue,
            };
            anchors.insert(anchor, closed);
            if let Node::Sequence(items) | Node::Mapping(items) =
                &mut nodes[open.last().map_or(0, |node| node.0)]
            {
                items.push(closed);
            }
        }
        Ok(Self(nodes))
    }

    pub fn top(&self) -> Option<Value<'_>> {
        Value { document: self, index: 0 }.items().next()
    }
}

impl<'a> Value<'a> {
    fn node(self) -> &'a Node {
        &self.document.0[self.index]
    }

    pub fn text(self) -> Option<&'a str> {
        if let Node::Scalar(text) = self.node() { Some(text) } else { None }
    }

    pub fn is_sequence(self) -> bool {
        matches!(self.node(), Node::Sequence(_))
    }

    /// The items of a sequence. Any other node is its own only item.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let (items, own) = match self.node() {
            Node::Sequence(items) => (&items[..], None),
            _ => (&[][..], Some(self.index)),
        };
        items.iter().copied().chain(own).map(move |index| Self { index, ..self })
    }

    pub fn entries(self) -> impl DoubleEndedIterator<Item = (&'a str, Self)> {
        let items = if let Node::Mapping(items) = self.node() { &items[..] } else { &[] };
        items.as_chunks::<2>().0.iter().map(move |pair| {
            let [key, value] = pair.map(|index| Self { index, ..self });
            (key.text().unwrap_or_default(), value)
        })
    }

    /// The value at `key` in a mapping, or in those that its merge keys (`<<`) name.
    pub fn get(self, key: &str) -> Option<Self> {
        let (mut mappings, mut next) = (vec![self], 0);
        while let Some(&mapping) = mappings.get(next).filter(|_| next < MOST_MERGES) {
            let find =
                |key: &str| mapping.entries().rfind(|entry| entry.0 == key).map(|entry| entry.1);
            if let Some(value) = find(key) {
                return Some(value);
            }
            mappings.extend(find("<<").into_iter().flat_map(Self::items).take(MOST_MERGES));
            next += 1;
        }
        None
    }

    pub fn text_at(self, key: &str) -> Option<&'a str> {
        self.get(key)?.text()
    }
}
