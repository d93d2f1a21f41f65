//! HPCToolkit's `experiment.xml`, version 2.2, with the sums of all sources in full precision.

use std::io::{self, Write};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::formats::hpctoolkit::xml::{
    EXPORT_UNIT, EXPORT_VERSION, INCOMPLETE, SHOWN_APART, TOP_LEVEL,
};
use crate::profile::{Kind, Mark, Metric, NameId, NodeId, Profile, Side, Tree, unit_in};

pub struct DerivedColumn<'a> {
    pub name: &'a str,
    pub unit: Option<&'a str>,
    pub format: &'a str,
    /// The formula of each side, in hpcviewer's language.
    pub formulas: [String; 2],
}

/// The `i` of a side of the metric at this position.
pub fn column_id(position: usize, side: Side) -> usize {
    2 * position + side as usize
}

/// XML has no way to write most control characters.
fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '<' | '>' | '"' | '\t' | '\n' | '\r' => format!("&#{};", c as u32),
        '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER.into(),
        c => c.into(),
    };
    text.chars().map(escape).collect()
}

/// Ids are given in the order of first use, so they follow from the tree alone.
#[derive(Default)]
struct Tables {
    modules: IndexSet<NameId, FxBuildHasher>,
    files: IndexSet<NameId, FxBuildHasher>,
    /// Each procedure's name with its attribute `f`, or 0 for none.
    procedures: IndexSet<(NameId, u8), FxBuildHasher>,
}

impl Tables {
    /// The ids of a node's name, module and file, and of its call site's file.
    fn ids(&mut self, tree: &Tree, node: NodeId) -> [usize; 4] {
        let scope = tree.scope(node);
        let feature = if tree.has(node, Mark::Apart) {
            SHOWN_APART
        } else if scope.kind == Kind::Entry {
            TOP_LEVEL
        } else {
            0
        };
        let site = tree.call_site(node).map_or(scope.file, |site| tree.scopes().get(site).file);
        let (name, module) = (
            self.procedures.insert_full((scope.name, feature)).0,
            self.modules.insert_full(scope.module).0,
        );
        [name, module, self.files.insert_full(scope.file).0, self.files.insert_full(site).0]
            .map(|index| index + 1)
    }
}

/// Each metric comes with whether its sides are shown at first.
pub fn xml(
    profile: &Profile,
    metrics: &[(&Metric, [bool; 2])],
    derived: &[DerivedColumn<'_>],
    out: &mut dyn Write,
) -> io::Result<()> {
    let (tree, title, mut tables) = (&*profile.tree, escaped(&profile.title), Tables::default());
    // The call site of inlined code is a procedure with no name.
    tables.procedures.insert((NameId::NONE, 0));
    tree.descendants().for_each(|node| _ = tables.ids(tree, node));
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<HPCToolkitExperiment version=\"2.2\">"
    )?;
    writeln!(
        out,
        "<Header n=\"{title}\"><Info><NV n=\"{EXPORT_VERSION}\" v=\"1\"/></Info></Header>"
    )?;
    writeln!(out, "<SecCallPathProfile i=\"0\" n=\"{title}\">\n<SecHeader>\n<MetricTable>")?;
    for side_of in (0..metrics.len() + derived.len())
        .flat_map(|position| Side::BOTH.map(|side| (position, side)))
    {
        write_metric(metrics, derived, side_of, out)?;
    }
    writeln!(out, "</MetricTable>")?;
    let name = |name| escaped(tree.scopes().name(name));
    for (tag, names) in [("LoadModule", &tables.modules), ("File", &tables.files)] {
        writeln!(out, "<{tag}Table>")?;
        (1..)
            .zip(names)
            .try_for_each(|(id, &own)| writeln!(out, "<{tag} i=\"{id}\" n=\"{}\"/>", name(own)))?;
        writeln!(out, "</{tag}Table>")?;
    }
    writeln!(out, "<ProcedureTable>")?;
    for (id, &(own, feature)) in (1..).zip(&tables.procedures) {
        let feature = if feature > 0 { format!(" f=\"{feature}\"") } else { String::new() };
        writeln!(out, "<Procedure i=\"{id}\" n=\"{}\"{feature}/>", name(own))?;
    }
    writeln!(out, "</ProcedureTable>\n</SecHeader>")?;
    write_tree(tree, metrics, &mut tables, out)?;
    writeln!(out, "</SecCallPathProfile>\n</HPCToolkitExperiment>")
}

fn write_metric(
    metrics: &[(&Metric, [bool; 2])],
    derived: &[DerivedColumn<'_>],
    (position, side): (usize, Side),
    out: &mut dyn Write,
) -> io::Result<()> {
    let (id, letter) = (column_id(position, side), if side == Side::Inclusive { 'I' } else { 'E' });
    let (name, unit, attributes, formulas) = match metrics.get(position) {
        Some((metric, shown)) => (
            &*metric.name,
            metric.unit.as_deref(),
            format!(
                "v=\"derived-incr\" show=\"{}\" show-percent=\"1\"",
                u8::from(shown[side as usize])
            ),
            format!(
                "<MetricFormula t=\"combine\" frm=\"sum(${id}, ${id})\"/><MetricFormula t=\"finalize\" frm=\"${id}\"/>"
            ),
        ),
        None => {
            let DerivedColumn { name, unit, format, formulas } = &derived[position - metrics.len()];
            let format = if format.is_empty() {
                String::new()
            } else {
                format!(" fmt=\"{}\"", escaped(format))
            };
            let attributes = format!("v=\"derived-incr\"{format} show=\"1\" show-percent=\"0\"");
            (
                *name,
                *unit,
                attributes,
                format!(
                    "<MetricFormula t=\"view\" frm=\"{}\"/>",
                    escaped(&formulas[side as usize])
                ),
            )
        }
    };
    write!(
        out,
        "<Metric i=\"{id}\" n=\"{}:Sum ({letter})\" t=\"{}\" partner=\"{}\" {attributes}>{formulas}",
        escaped(name),
        side.name(),
        id ^ 1
    )?;
    if let Some(unit) = unit.filter(|&unit| unit_in(name) != Some(unit)) {
        write!(out, "<Info><NV n=\"{EXPORT_UNIT}\" v=\"{}\"/></Info>", escaped(unit))?;
    }
    writeln!(out, "</Metric>")
}

fn write_tree(
    tree: &Tree,
    metrics: &[(&Metric, [bool; 2])],
    tables: &mut Tables,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut open: Vec<(NodeId, &str)> = Vec::new();
    for node in (0..tree.len() as u32).map(NodeId) {
        while let Some((_, closers)) = open.pop_if(|open| open.0 <= node) {
            writeln!(out, "{closers}")?;
        }
        let (scope, is_top) = (tree.scope(node), tree.parent(node) == NodeId::ROOT);
        let [name, module, file, site_file] =
            if node == NodeId::ROOT { [0; 4] } else { tables.ids(tree, node) };
        // The root is 1. Each node has an odd id, and its call site the even one before.
        let (id, site_line) = (
            2 * node.index() + 1,
            tree.call_site(node).map_or(0, |site| tree.scopes().get(site).line),
        );
        let mark = if tree.has(node, Mark::Incomplete) {
            format!(" str=\"{INCOMPLETE}\"")
        } else {
            String::new()
        };
        let place = format!("i=\"{id}\" s=\"{id}\" f=\"{file}\" l=\"{}\"{mark}", scope.line);
        let (frame, site) = (
            format!("{place} n=\"{name}\" lm=\"{module}\""),
            format!("i=\"{0}\" s=\"{0}\" f=\"{site_file}\" l=\"{site_line}\"", id - 1),
        );
        let (openers, closers) = match scope.kind {
            Kind::Root => ("<SecCallPathProfileData>".to_owned(), "</SecCallPathProfileData>"),
            Kind::Loop => (format!("<L {place}>"), "</L>"),
            Kind::Line => (format!("<S {place}>"), "</S>"),
            _ if is_top => (format!("<PF {frame}>"), "</PF>"),
            Kind::Scope => (format!("<Pr {frame}>"), "</Pr>"),
            Kind::Inlined => (format!("<Pr {site} n=\"1\"><Pr {frame} a=\"1\">"), "</Pr></Pr>"),
            _ => (format!("<C {site}><PF {frame}>"), "</PF></C>"),
        };
        write!(out, "{openers}")?;
        for (position, side) in
            (0..metrics.len()).flat_map(|position| Side::BOTH.map(|side| (position, side)))
        {
            let value = metrics[position].0.column(side).get(node);
            if value != 0.0 {
                write!(out, "<M n=\"{}\" v=\"{value:?}\"/>", column_id(position, side))?;
            }
        }
        if tree.subtree_end(node).0 > node.0 + 1 {
            writeln!(out)?;
        }
        open.push((tree.subtree_end(node), closers));
    }
    open.into_iter().rev().try_for_each(|(_, closers)| writeln!(out, "{closers}"))
}
