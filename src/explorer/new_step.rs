//! Makes a transform out of the selection or the search.

use serde::Deserialize;

use super::view_model::ViewModel;
use crate::analysis::{Category, Operation, Transform};
use crate::error::{Error, Result};
use crate::language::pattern::{KINDS, Name, quoted};
use crate::profile::{Kind, NameId, Scope, Scopes, Side, base_name};
use crate::views::{RowId, Shape};

/// A longer name would not fit in a regular expression, whose size is limited.
const LONGEST_EXACT_NAME: usize = 500;

/// What a new step applies to.
#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Target {
    /// Every context of the selected row's function, loop, file or module.
    Selection,
    /// As `Selection`, for the row that the top-down view is zoomed to.
    Zoom,
    /// The matches of the search.
    Search,
    Everything,
    Category(Category),
    /// The category of the selected row.
    #[serde(rename = "its-category")]
    ItsCategory,
    /// For pruning: what is below this percent.
    Below(f64),
}

pub fn new_step(view: &mut ViewModel, operation: Operation, target: Target) -> Result<Transform> {
    let mut step = Transform {
        operation,
        metrics: vec![view.settings.metric.clone()],
        ..Transform::default()
    };
    match target {
        Target::Selection => step.pattern = row_as_pattern(view, view.selection, operation)?,
        Target::Search => step.pattern = search_as_pattern(view, operation)?,
        Target::Zoom => {
            let zoom = view.outline(Shape::TopDown).zoom();
            step.pattern = row_as_pattern(view, (Shape::TopDown, zoom), operation)?;
        }
        Target::Category(category) => step.pattern = category.pattern(),
        Target::ItsCategory => {
            step.pattern = match view.query.categories().of(view.selected_context()) {
                Category::Compute => {
                    return Err(Error::request(
                        "This row is compute. Select one of MPI, I/O or the like.",
                    ));
                }
                category => category.pattern(),
            }
        }
        Target::Everything if operation == Operation::FoldInlined => {
            step.pattern = "inlined".into()
        }
        Target::Everything => step.pattern = "*".into(),
        Target::Below(percent) => {
            for key in view.columns().filter(|key| key.side == Side::Inclusive) {
                if !step.metrics.contains(&key.metric) {
                    step.metrics.push(key.metric.clone());
                }
            }
            step.percent = percent;
        }
    }
    let is_derived = |name: &String| {
        view.query.registry().get(name).is_some_and(|metric| metric.formula.is_some())
    };
    let has_conditions = matches!(target, Target::Search) && step.pattern.contains('[');
    if has_conditions || step.metrics.iter().any(is_derived) {
        step.formulas = view.query.formulas().to_vec();
    }
    Ok(step)
}

/// A pattern with the same matches as the search.
fn search_as_pattern(view: &mut ViewModel, operation: Operation) -> Result<String> {
    let search = view
        .search_result()
        .map_err(|fault| Error::request(format!("The search has a fault, at {fault}")))?;
    let search = search
        .ok_or_else(|| Error::request("Type a name or a pattern in the search box first."))?;
    let text = view.settings.search.trim();
    if search.pattern().is_some() {
        return Ok(text.to_owned());
    }
    let containers = search.containers(&mut view.table_rows().get_mut());
    match containers[..] {
        [only] if !search.is_match().contains(&true) => {
            row_as_pattern(view, (Shape::Flat, only), operation)
        }
        [_, ..] if !search.is_match().contains(&true) => Err(Error::request(
            "The search finds several files or modules. Select one, and transform that.",
        )),
        _ => Ok(format!("~{}", quoted(text))),
    }
}

fn row_as_pattern(
    view: &ViewModel,
    (shape, row): (Shape, RowId),
    operation: Operation,
) -> Result<String> {
    let (scopes, scope) =
        (view.query.tree().scopes(), view.query.rows(shape).get().label(row).scope);
    let condition = |subject: &str, path: NameId| {
        let (path, is_shared) = (scopes.name(path), |other: NameId| {
            other != path && base_name(scopes.name(other)) == base_name(scopes.name(path))
        });
        let is_ambiguous = scopes
            .iter()
            .any(|other| is_shared(if subject == "file" { other.file } else { other.module }));
        format!("{subject} = {}", quoted(if is_ambiguous { path } else { base_name(path) }))
    };
    Ok(match scope.kind {
        Kind::Root => return Err(Error::request("Select a row other than the total first.")),
        _ if operation == Operation::CollapseModule && scope.module == NameId::NONE => {
            return Err(Error::request("The profile doesn't say which module this row is in."));
        }
        Kind::Scope => {
            return Err(Error::request("Select a function, a loop or a line first."));
        }
        kind if kind == Kind::Module || operation == Operation::CollapseModule => {
            format!("* [{}]", condition("module", scope.module))
        }
        Kind::File => {
            format!("* [{}, {}]", condition("file", scope.file), condition("module", scope.module))
        }
        Kind::Loop | Kind::Line => format!(
            "{} [{}, line = {}]",
            kind_word(scope),
            condition("file", scope.file),
            scope.line
        ),
        _ if is_told_by_name(scopes, scope) => quoted(scopes.name(scope.name)),
        _ => {
            // A name would also stand for the same with arguments.
            let name = match scopes.name(scope.name) {
                name if name.len() <= LONGEST_EXACT_NAME => {
                    format!("/^{}$/", regex_lite::escape(name).replace('/', "\\/"))
                }
                name => quoted(name),
            };
            let (file, module) = (condition("file", scope.file), condition("module", scope.module));
            format!("{} {name} [{file}, line = {}, {module}]", kind_word(scope), scope.line)
        }
    })
}

fn kind_word(scope: Scope) -> &'static str {
    let kinds = [Kind::Function, Kind::Inlined, Kind::Loop, Kind::Line];
    kinds.iter().position(|&kind| kind == scope.kind).map_or("", |position| KINDS[position].0)
}

fn is_told_by_name(scopes: &Scopes, scope: Scope) -> bool {
    let spelled = quoted(scopes.name(scope.name));
    let name = Name::glob(&spelled[1..spelled.len() - 1]);
    scopes.iter().all(|other| {
        other == scope || other.kind.is_lexical() || !name.matches_function(scopes.name(other.name))
    })
}
