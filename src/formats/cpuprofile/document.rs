//! The layouts of V8's profiles: a list of nodes, or in heap profiles and before 2016 a nested tree.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::error::Defect;
use crate::formats::support::json::{Number, Text};

/// A nested tree is parsed level by level, so its depth multiplies the work. V8 keeps 255 frames.
const DEEPEST_TREE: usize = 1000;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    /// The debugger's protocol answers with the profile in this field.
    profile: Option<Box<Document>>,
    #[serde(default)]
    pub nodes: Vec<Node<Number>>,
    head: Option<Box<RawValue>>,
    samples: Option<Vec<Sample>>,
    /// For each sample, the microseconds since the one before.
    pub time_deltas: Option<Vec<Number>>,
    timestamps: Option<Vec<Number>>,
    /// In microseconds.
    pub start_time: Option<Number>,
}

/// A node's id. A heap profile lists allocations instead, which its nodes already add up.
#[derive(Deserialize)]
#[serde(untagged)]
enum Sample {
    Node(Number),
    Allocation {},
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "Child: Deserialize<'de>")]
pub struct Node<Child> {
    pub id: Option<Number>,
    pub call_frame: Option<CallFrame>,
    pub children: Option<Vec<Child>>,
    pub parent: Option<Number>,
    pub hit_count: Option<Number>,
    pub self_size: Option<Number>,
    pub position_ticks: Option<Vec<LineTicks>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CallFrame {
    pub function_name: Option<Text>,
    pub url: Option<Text>,
    /// Lines and columns count from 0, and -1 is unknown.
    pub line_number: Option<Number>,
    pub column_number: Option<Number>,
}

#[derive(Deserialize)]
pub struct LineTicks {
    /// This line counts from 1.
    pub line: Number,
    pub ticks: Number,
}

impl Document {
    /// The same profile as a list of nodes, with the times as differences.
    pub fn in_current_layout(self) -> Result<Self, Defect> {
        let mut own = match self.profile {
            Some(inner) => *inner,
            None => self,
        };
        if let Some(head) = own.head.take() {
            own.nodes = flattened(&head)?;
        }
        if let Some(times) = own.timestamps.take() {
            let before = times.first().into_iter().chain(&times);
            own.time_deltas =
                Some(times.iter().zip(before).map(|(now, last)| Number(now.0 - last.0)).collect());
        }
        if own.nodes.is_empty() {
            return Err(Defect::OtherJson("it has call frames, but no nodes".to_owned()));
        }
        Ok(own)
    }

    /// A trace has a profile in chunks.
    pub fn append(&mut self, chunk: Self) {
        self.nodes.extend(chunk.nodes);
        self.samples.get_or_insert_default().extend(chunk.samples.into_iter().flatten());
        self.time_deltas.get_or_insert_default().extend(chunk.time_deltas.into_iter().flatten());
        self.start_time = self.start_time.or(chunk.start_time);
    }

    pub fn sampled_ids(&self) -> Vec<Number> {
        let id = |sample: &Sample| if let Sample::Node(id) = *sample { Some(id) } else { None };
        self.samples.iter().flatten().filter_map(id).collect()
    }
}

fn flattened(head: &RawValue) -> Result<Vec<Node<Number>>, Defect> {
    let other = |error: serde_json::Error| Defect::OtherJson(error.to_string());
    let (mut nodes, mut pending) = (Vec::new(), vec![(head, None, 1)]);
    while let Some((text, parent, depth)) = pending.pop() {
        if depth > DEEPEST_TREE {
            return Err(Defect::TooMany {
                count: depth,
                limit: DEEPEST_TREE,
                what: "nested levels or more",
            });
        }
        let Node::<&RawValue> {
            id,
            call_frame,
            children,
            hit_count,
            self_size,
            position_ticks,
            ..
        } = serde_json::from_str(text.get()).map_err(other)?;
        let call_frame = match call_frame {
            Some(frame) => frame,
            // The old layout has the frame's fields in the node, and counts from 1.
            None => {
                let frame: CallFrame = serde_json::from_str(text.get()).map_err(other)?;
                let [line_number, column_number] =
                    [frame.line_number, frame.column_number].map(|own| Some(Number(own?.0 - 1.0)));
                CallFrame { line_number, column_number, ..frame }
            }
        };
        let id = id.or(Some(Number(-1.0 - nodes.len() as f64)));
        pending.extend(children.into_iter().flatten().rev().map(|child| (child, id, depth + 1)));
        nodes.push(Node {
            id,
            call_frame: Some(call_frame),
            children: None,
            parent,
            hit_count,
            self_size,
            position_ticks,
        });
    }
    Ok(nodes)
}
