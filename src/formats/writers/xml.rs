//! HPCToolkit's `experiment.xml`, version 2.2, with the sums of all sources in full precision.

use std::io::{self, Write};

use super::static_ids::{NodeIds, SiteIds, Static, StaticIds};
use crate::formats::hpctoolkit::xml::{EXPORT_UNIT, EXPORT_VERSION, INCOMPLETE};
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

/// The `i` of a node. The root is 1. Each node has an odd id, and its call site the even one before.
pub fn element_id(node: NodeId) -> usize {
    2 * node.index() + 1
}

pub struct XmlContent<'a> {
    pub profile: &'a Profile,
    /// Each metric comes with whether its sides are shown at first.
    pub metrics: &'a [(&'a Metric, [bool; 2])],
    pub derived: &'a [DerivedColumn<'a>],
}

pub fn xml(content: &XmlContent<'_>, out: &mut dyn Write) -> io::Result<()> {
    write_xml(content, false, out)
}

/// With `has_metric_db`, it declares the columns of the `.metric-db` files beside it.
pub fn write_xml(
    &XmlContent { profile, metrics, derived }: &XmlContent<'_>,
    has_metric_db: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (tree, title) = (&*profile.tree, escaped(&profile.title));
    let mut ids = StaticIds::new(tree);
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
    if has_metric_db {
        write_metric_db_table(metrics, out)?;
    }
    write_tables(tree, &ids, out)?;
    writeln!(out, "</SecHeader>")?;
    write_tree(tree, metrics, &mut ids, out)?;
    writeln!(out, "</SecCallPathProfile>\n</HPCToolkitExperiment>")
}

fn write_metric_db_table(metrics: &[(&Metric, [bool; 2])], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<MetricDBTable>")?;
    for (position, (metric, _)) in metrics.iter().enumerate() {
        for side in Side::BOTH {
            let (id, name) = (column_id(position, side), escaped(&metric.name));
            writeln!(
                out,
                "<MetricDB i=\"{id}\" n=\"{name} ({})\" t=\"{}\" partner=\"{}\" \
                 db-glob=\"*.metric-db\" db-id=\"{id}\" db-num-metrics=\"{}\" db-header-sz=\"24\"/>",
                letter(side),
                side.name(),
                id ^ 1,
                2 * metrics.len()
            )?;
        }
    }
    writeln!(out, "</MetricDBTable>")
}

fn letter(side: Side) -> char {
    if side == Side::Inclusive { 'I' } else { 'E' }
}

fn write_tables(tree: &Tree, ids: &StaticIds<'_>, out: &mut dyn Write) -> io::Result<()> {
    for table in ["LoadModule", "File", "Procedure"] {
        writeln!(out, "<{table}Table>")?;
        for (id, thing) in ids.iter() {
            let (tag, name, feature) = match thing {
                Static::Module(name) => ("LoadModule", name, 0),
                Static::File { name, .. } => ("File", name, 0),
                Static::Procedure { scope, feature } => {
                    ("Procedure", tree.scopes().get(scope).name, feature)
                }
                Static::InlinedCall(_) => ("Procedure", NameId::NONE, 0),
                Static::Call(_) | Static::Loop(_) | Static::Line(_) => continue,
            };
            if tag == table {
                let name = escaped(tree.scopes().name(name));
                let feature = if feature > 0 { format!(" f=\"{feature}\"") } else { String::new() };
                writeln!(out, "<{tag} i=\"{id}\" n=\"{name}\"{feature}/>")?;
            }
        }
        writeln!(out, "</{table}Table>")?;
    }
    Ok(())
}

/// The tags that open a node, and those that close it. Inlined code and its call site are each a
/// `Pr`, which hpcviewer tells from a function by `a`, for "alien".
fn tags(tree: &Tree, node: NodeId, ids: &mut StaticIds<'_>) -> (String, &'static str) {
    if node == NodeId::ROOT {
        return ("<SecCallPathProfileData>".to_owned(), "</SecCallPathProfileData>");
    }
    let (scope, own) = (tree.scope(node), ids.of(node));
    let NodeIds { scope: s, module, file, site } = own;
    let id = element_id(node);
    let mark = match tree.has(node, Mark::Incomplete) {
        true => format!(" str=\"{INCOMPLETE}\""),
        false => String::new(),
    };
    let place = format!("i=\"{id}\" s=\"{s}\" f=\"{file}\" l=\"{}\"{mark}", scope.line);
    let frame = || format!("{place} n=\"{s}\" lm=\"{module}\"");
    let Some(SiteIds { scope: s, file, line }) = site else {
        return match scope.kind {
            Kind::Loop => (format!("<L {place}>"), "</L>"),
            Kind::Line => (format!("<S {place}>"), "</S>"),
            _ if tree.parent(node) == NodeId::ROOT => (format!("<PF {}>", frame()), "</PF>"),
            _ => (format!("<Pr {} a=\"1\">", frame()), "</Pr>"),
        };
    };
    let site = format!("i=\"{}\" s=\"{s}\" f=\"{file}\" l=\"{line}\"", id - 1);
    match scope.kind {
        Kind::Inlined => (
            format!("<Pr {site} n=\"{s}\" lm=\"{module}\" a=\"1\"><Pr {} a=\"1\">", frame()),
            "</Pr></Pr>",
        ),
        _ => (format!("<C {site}><PF {}>", frame()), "</PF></C>"),
    }
}

fn write_metric(
    metrics: &[(&Metric, [bool; 2])],
    derived: &[DerivedColumn<'_>],
    (position, side): (usize, Side),
    out: &mut dyn Write,
) -> io::Result<()> {
    let (id, letter) = (column_id(position, side), letter(side));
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
    ids: &mut StaticIds<'_>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut open: Vec<(NodeId, &str)> = Vec::new();
    for node in (0..tree.len() as u32).map(NodeId) {
        while let Some((_, closers)) = open.pop_if(|open| open.0 <= node) {
            writeln!(out, "{closers}")?;
        }
        let (openers, closers) = tags(tree, node, ids);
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
