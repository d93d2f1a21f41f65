//! Google's `profile.proto`. It has lines and inlining but no loops, and only whole numbers.

use std::io::{self, Write};

use flate2::write::GzEncoder;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::whole_numbers::Scale;
use crate::profile::{Kind, Metric, NameId, NodeId, Profile, ScopeId, bytes_in};

/// The fields of one protobuf message. The numbers below are those of `profile.proto`.
#[derive(Default)]
struct Message(Vec<u8>);

impl Message {
    fn varint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }

    fn of(fields: &[(u64, u64)]) -> Self {
        let mut message = Self::default();
        fields
            .iter()
            .flat_map(|&(field, value)| [field << 3, value])
            .for_each(|number| message.varint(number));
        message
    }

    fn packed(numbers: impl Iterator<Item = u64>) -> Self {
        let mut message = Self::default();
        numbers.for_each(|number| message.varint(number));
        message
    }

    fn with(mut self, field: u64, inner: &[u8]) -> Self {
        self.varint(field << 3 | 2);
        self.varint(inner.len() as u64);
        self.0.extend(inner);
        self
    }
}

/// Adds `item` to `table`, and returns its id. Ids count from 1.
fn id_in<T: std::hash::Hash + Eq>(table: &mut IndexSet<T, FxBuildHasher>, item: T) -> u64 {
    table.insert_full(item).0 as u64 + 1
}

/// The name and unit to write, and the scale that turns a value into a whole number of that unit.
fn in_whole_numbers<'a>(
    profile: &Profile,
    metric: &'a Metric,
    notices: &mut Vec<String>,
) -> (String, String, Scale<'a>) {
    let (tree, name) = (&*profile.tree, &metric.name);
    let own = |node| Metric::beyond_children(&metric.inclusive, tree, node, profile.rounding);
    let values = Vec::from_iter(metric.inclusive.entries().map(|(node, _)| own(node)));
    let scale = Scale::of(values.iter().copied(), metric.unit.as_deref());
    notices.extend(scale.loss(name, values.into_iter()));
    let unit = metric.unit.as_deref().unwrap_or("count");
    let (name, unit) = match (scale.time_unit(), scale.exponent) {
        (Some(time), 0) => (name.clone(), time),
        (Some(time), _) => {
            let short = if time == "nanoseconds" { "ns" } else { time };
            (name.replace(&format!("({unit})"), &format!("({short})")), time)
        }
        (None, 0) => (name.clone(), if bytes_in(unit) == Some(1.0) { "bytes" } else { unit }),
        (None, _) => {
            let scaled = scale.name();
            notices.push(format!(
                "{name} is written in {scaled}, since pprof has only whole numbers."
            ));
            (format!("{name}, in {scaled}"), "count")
        }
    };
    (name, unit.to_owned(), scale)
}

pub fn pprof(
    profile: &Profile,
    metrics: &[&Metric],
    leading: &str,
    notices: &mut Vec<String>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (tree, scopes, mut out) =
        (&*profile.tree, profile.tree.scopes(), GzEncoder::new(out, flate2::Compression::fast()));
    let mut write =
        |field, message: Message| out.write_all(&Message::default().with(field, &message.0).0);
    let mut strings = IndexSet::<String, FxBuildHasher>::from_iter([String::new()]);
    let mut string = |text: &str| id_in(&mut strings, text.to_owned()) - 1;
    let (mut scales, mut default_type) = (Vec::new(), 0);
    for metric in metrics {
        let (name, unit, scale) = in_whole_numbers(profile, metric, notices);
        write(1, Message::of(&[(1, string(&name)), (2, string(&unit))]))?;
        default_type = if metric.name == leading { string(&name) } else { default_type };
        scales.push(scale);
    }
    // A location is a real function and those inlined into it, the innermost first, each with a
    // line.
    let mut locations = IndexSet::<Vec<(ScopeId, u32)>, FxBuildHasher>::default();
    let callers = tree.callers();
    for node in std::iter::once(NodeId::ROOT).chain(tree.counted()) {
        let values = metrics.iter().zip(&scales).map(|(metric, scale)| {
            scale.apply(Metric::beyond_children(&metric.inclusive, tree, node, profile.rounding))
                as i64
        });
        let values: Vec<_> = values.collect();
        if values.iter().all(|&value| value == 0) {
            continue;
        }
        let (mut frame, mut line) = if tree.kind(node).is_lexical() {
            (callers[node.index()], tree.scope(node).line)
        } else {
            (node, 0)
        };
        let (mut stack, mut lines) = (Vec::new(), Vec::new());
        while frame != NodeId::ROOT {
            lines.push((tree.scope_id(frame), line));
            if tree.kind(frame) != Kind::Inlined || callers[frame.index()] == NodeId::ROOT {
                stack.push(locations.get_index_of(&lines).map_or_else(
                    || id_in(&mut locations, lines.clone()),
                    |index| index as u64 + 1,
                ));
                lines.clear();
            }
            (frame, line) = (
                callers[frame.index()],
                tree.call_site(frame).map_or(0, |site| scopes.get(site).line),
            );
        }
        let [stack, values] = [
            Message::packed(stack.into_iter()),
            Message::packed(values.into_iter().map(|value| value as u64)),
        ];
        write(2, Message::default().with(1, &stack.0).with(2, &values.0))?;
    }
    let (mut functions, mut modules) = (IndexSet::default(), IndexSet::default());
    for (id, lines) in (1..).zip(locations) {
        let module = lines
            .last()
            .map(|last| scopes.get(last.0).module)
            .filter(|&module| module != NameId::NONE);
        let location =
            Message::of(&[(1, id), (2, module.map_or(0, |module| id_in(&mut modules, module)))]);
        let lines = lines.into_iter().map(|(function, line)| {
            Message::of(&[(1, id_in(&mut functions, function)), (2, line.into())])
        });
        write(4, lines.fold(location, |location, line| location.with(4, &line.0)))?;
    }
    for (id, scope) in (1..).zip(functions.into_iter().map(|function| scopes.get(function))) {
        write(
            5,
            Message::of(&[
                (1, id),
                (2, string(scopes.name(scope.name))),
                (4, string(scopes.name(scope.file))),
                (5, scope.line.into()),
            ]),
        )?;
    }
    for (id, module) in (1..).zip(modules) {
        // The flags say that names, files, lines and inlining are there, so pprof looks for no
        // binary.
        write(
            3,
            Message::of(&[
                (1, id),
                (5, string(scopes.name(module))),
                (7, 1),
                (8, 1),
                (9, 1),
                (10, 1),
            ]),
        )?;
    }
    strings.into_iter().try_for_each(|text| write(6, Message(text.into_bytes())))?;
    out.write_all(&Message::of(&[(14, default_type)]).0)?;
    out.finish().map(drop)
}
