//! Everything before the tree: the version, the title, and the tables that ids point into.

use rustc_hash::FxHashMap;

use super::extensions::{EXPORT_UNIT, EXPORT_VERSION};
use super::metrics::MetricTable;
use super::sources::Columns;
use super::trace::TraceDeclaration;
use crate::error::Defect;
use crate::formats::support::elements::{Element, number, unescape};
use crate::profile::{NameId, Scopes, Side, TreeBuilder};

#[derive(Default)]
pub struct Header {
    pub title: String,
    pub is_exact: bool,
    pub tree: TreeBuilder,
    pub metrics: MetricTable,
    pub thread_columns: Columns,
    pub trace: TraceDeclaration,
    pub modules: NameTable,
    pub files: NameTable,
    pub procedures: NameTable,
    /// The `f` of those procedures that have one, by name.
    pub features: FxHashMap<NameId, u8>,
}

impl Header {
    pub fn add(&mut self, element: &Element<'_>) -> Result<(), Defect> {
        let scopes = &mut self.tree.scopes;
        match element.name() {
            "HPCToolkitExperiment" => check_version(element.attributes(["version"])?[0])?,
            "Header" => self.title = unescape(element.attributes(["n"])?[0]).into_owned(),
            "Metric" => self.metrics.declare(element)?,
            "MetricFormula" => self.metrics.add_formula(element)?,
            "NV" => match (element.attributes(["n", "v"])?, self.metrics.0.last_mut()) {
                ([EXPORT_VERSION, _], _) => self.is_exact = true,
                ([EXPORT_UNIT, unit], Some(metric)) => {
                    metric.unit = Some(unescape(unit).into_owned())
                }
                _ => {}
            },
            "MetricDB" => {
                let [name, column] = element.attributes(["n", "db-id"])?;
                let name = unescape(name);
                for (suffix, side) in [(" (I)", Side::Inclusive), (" (E)", Side::Exclusive)] {
                    let key = name.strip_suffix(suffix).map(|name| (name.to_owned(), side));
                    self.thread_columns.extend(key.zip(column.parse().ok()));
                }
            }
            "TraceDB" => {
                let [unit, range @ ..] = element
                    .attributes(["u", "db-min-time", "db-max-time"])?
                    .map(|text| text.parse().ok());
                (self.trace.ticks_a_second, self.trace.range) = (unit, range);
            }
            "LoadModule" => drop(self.modules.declare(element, scopes)?),
            "File" => drop(self.files.declare(element, scopes)?),
            "Procedure" => {
                let name = self.procedures.declare(element, scopes)?;
                if let Ok(feature) = element.attributes(["f"])?[0].parse() {
                    self.features.insert(name, feature);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn check_version(version: &str) -> Result<(), Defect> {
    match version {
        "2.0" | "2.1" | "2.2" => Ok(()),
        "4.0" => Err(Defect::Unsupported(
            "version 4.0 of experiment.xml comes from an HPCToolkit that was never released. Run \
             a current hpcprof on the measurements.",
        )),
        _ => Err(Defect::Version { found: version.to_owned(), known: "2.0 to 2.2" }),
    }
}

#[derive(Default)]
pub struct NameTable(FxHashMap<u32, NameId>);

impl NameTable {
    fn declare(&mut self, element: &Element<'_>, scopes: &mut Scopes) -> Result<NameId, Defect> {
        let [id, name] = element.attributes(["i", "n"])?;
        let name = scopes.intern_name(&unescape(name));
        self.0.insert(number(id, "an id")?, name);
        Ok(name)
    }

    /// The DTD lets an attribute hold either an id or the name itself.
    pub fn resolve(&self, value: &str, scopes: &mut Scopes, what: &str) -> Result<NameId, Defect> {
        match value.parse() {
            Ok(id) if !self.0.is_empty() => self.0.get(&id).copied().ok_or_else(|| {
                Defect::Damaged(format!("{what} {id} is not declared in the header"))
            }),
            _ => Ok(scopes.intern_name(&unescape(value))),
        }
    }
}
