//! Folded stacks and speedscope's JSON. Both are lists of call paths, each with its own cost.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::whole_numbers::{Scale, time_unit};
use crate::profile::{Kind, Metric, NodeId, Profile, ScopeId, bytes_in};

/// Call paths without call sites: these formats would only repeat a path for each.
struct Stacks {
    /// Each path as the path that it extends and its last scope. The first path is the empty one.
    paths: Vec<(usize, ScopeId)>,
    /// The own cost of each path, for each metric.
    costs: Vec<Vec<f64>>,
}

impl Stacks {
    fn new(
        profile: &Profile,
        metrics: &[(&Metric, f64)],
        lexical: bool,
        notices: &mut Vec<String>,
    ) -> Self {
        let tree = &*profile.tree;
        let (mut paths, mut known, mut path_of) =
            (vec![(0, ScopeId::ROOT)], FxHashMap::default(), vec![0; tree.len()]);
        for node in tree.counted() {
            let step = (path_of[tree.parent(node).index()], tree.scope_id(node));
            path_of[node.index()] = match tree.kind(node).is_lexical() && !lexical {
                true => step.0,
                false => *known.entry(step).or_insert_with(|| {
                    paths.push(step);
                    paths.len() - 1
                }),
            };
        }
        let mut costs = vec![vec![0.0; paths.len()]; metrics.len()];
        for (&(metric, factor), costs) in metrics.iter().zip(&mut costs) {
            for node in std::iter::once(NodeId::ROOT).chain(tree.counted()) {
                costs[path_of[node.index()]] += factor
                    * Metric::beyond_children(&metric.inclusive, tree, node, profile.rounding);
            }
            if costs.iter().any(|&cost| cost < 0.0) {
                notices.push(format!(
                    "{} is negative in some stacks. Those are written as 0.",
                    metric.name
                ));
                costs.iter_mut().for_each(|cost| *cost = cost.max(0.0));
            }
        }
        Self { paths, costs }
    }

    fn make_whole(&mut self, metric: &Metric, notices: &mut Vec<String>) {
        let (name, costs) = (metric.bare_name(), self.costs.iter().flatten().copied());
        let scale = Scale::of(costs.clone(), metric.unit.as_deref());
        notices.push(format!("The counts are {name} in {}, as whole numbers.", scale.name()));
        notices.extend(scale.loss(name, costs));
        self.costs.iter_mut().flatten().for_each(|cost| *cost = scale.apply(*cost));
    }

    /// Each path that has cost, with its scopes from the root down.
    fn costly(&self) -> impl Iterator<Item = (usize, Vec<ScopeId>)> {
        (0..self.paths.len()).filter(|&path| self.costs.iter().any(|costs| costs[path] != 0.0)).map(
            |path| {
                let steps = std::iter::successors(Some(path), |&path| Some(self.paths[path].0))
                    .take_while(|&path| path > 0);
                let mut scopes: Vec<_> = steps.map(|path| self.paths[path].1).collect();
                scopes.reverse();
                (path, scopes)
            },
        )
    }
}

/// The format has no escapes, so what would end a frame or a line, or start a comment, is replaced.
fn folded_name(name: &str) -> String {
    let name = name.replace(';', ":").replace(char::is_control, " ");
    match name.trim() {
        "" => "?".to_owned(),
        rest if rest.starts_with('#') => format!("'{name}"),
        _ => name,
    }
}

#[derive(Clone, Copy)]
pub struct FoldedStyle {
    /// Whether loops and lines become frames.
    pub lexical: bool,
    pub whole_counts: bool,
}

/// Each metric comes with a factor to the unit of the last.
pub fn folded(
    profile: &Profile,
    metrics: &[(&Metric, f64)],
    style: FoldedStyle,
    notices: &mut Vec<String>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (mut stacks, scopes) =
        (Stacks::new(profile, metrics, style.lexical, notices), profile.tree.scopes());
    if stacks.costs.iter().flatten().any(|cost| cost.fract() != 0.0) {
        match metrics.last().filter(|_| style.whole_counts) {
            Some((metric, _)) => stacks.make_whole(metric, notices),
            None => notices.push(
                "Some counts are fractions, which speedscope refuses and inferno cuts off. \
                 --whole-counts scales them to whole numbers."
                    .to_owned(),
            ),
        }
    }
    let names: Vec<_> = scopes.iter().map(|scope| folded_name(&scopes.label(scope))).collect();
    let mut has_empty_frames = false;
    for (path, frames) in stacks.costly() {
        write!(
            out,
            "{}",
            Vec::from_iter(frames.iter().map(|scope| &*names[scope.index()])).join(";")
        )?;
        // A name that ends in a number would be taken for a first count.
        let ends_in_number = frames
            .last()
            .and_then(|scope| names[scope.index()].rsplit_once(' '))
            .is_some_and(|(_, last)| last.parse::<f64>().is_ok());
        write!(out, "{}", if ends_in_number { ";" } else { "" })?;
        has_empty_frames |= ends_in_number;
        stacks.costs.iter().try_for_each(|costs| write!(out, " {}", costs[path]))?;
        writeln!(out)?;
    }
    notices.extend(has_empty_frames.then(|| {
        "A name that ends in a number would be read as a count, so a ; follows it. speedscope and \
         inferno show its own cost in a frame with no name."
            .to_owned()
    }));
    Ok(())
}

pub fn speedscope(
    profile: &Profile,
    metric: &Metric,
    lexical: bool,
    notices: &mut Vec<String>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (stacks, scopes) =
        (Stacks::new(profile, &[(metric, 1.0)], lexical, notices), profile.tree.scopes());
    let text = |text: &str| serde_json::Value::from(text).to_string();
    let mut frames = indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::default();
    let (mut weights, mut total) = (Vec::new(), 0.0);
    let is_bytes = metric.unit.as_deref().and_then(bytes_in) == Some(1.0);
    let unit = time_unit(metric.unit.as_deref()).unwrap_or(if is_bytes { "bytes" } else { "none" });
    write!(
        out,
        r#"{{"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"Callscope","name":{},"#,
        text(&profile.title)
    )?;
    write!(
        out,
        r#""profiles":[{{"type":"sampled","name":{},"unit":"{unit}","samples":["#,
        text(&metric.name)
    )?;
    for (path, stack) in stacks.costly() {
        let indexes = stack.into_iter().map(|scope| frames.insert_full(scope).0.to_string());
        write!(
            out,
            "{}[{}]",
            if weights.is_empty() { "" } else { "," },
            Vec::from_iter(indexes).join(",")
        )?;
        weights.push(stacks.costs[0][path].to_string());
        total += stacks.costs[0][path];
    }
    write!(
        out,
        r#"],"weights":[{}],"startValue":0,"endValue":{total}}}],"shared":{{"frames":["#,
        weights.join(",")
    )?;
    for (index, scope) in frames.into_iter().map(|scope| scopes.get(scope)).enumerate() {
        write!(
            out,
            r#"{}{{"name":{}"#,
            if index > 0 { "," } else { "" },
            text(&scopes.label(scope))
        )?;
        if !scopes.name(scope.file).is_empty() && scope.kind != Kind::Entry {
            write!(out, r#","file":{},"line":{}"#, text(scopes.name(scope.file)), scope.line)?;
        }
        write!(out, "}}")?;
    }
    writeln!(out, "]}}}}")
}
