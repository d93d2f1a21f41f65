//! The stack of transforms: making a step from the view, and describing those that were made.

use serde::{Deserialize, Serialize};

use super::Explorer;
use crate::analysis::{Operation, Transform};
use crate::error::{Error, Result};
use crate::language::pattern::{KINDS, Name, quoted};
use crate::profile::{Kind, NameId, NodeId, Scope, Scopes, Side, base_name};
use crate::views::{RowId, Shape, percent, readable};

/// So many open rows are opened again after a transform.
const MOST_FOLLOWED: usize = 500;
/// A regular expression has a limited size.
const LONGEST_EXACT_NAME: usize = 500;

/// What a new step applies to.
#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Target {
    /// Every context of the selected row's function, loop, file or module.
    Selection,
    /// The matches of the search.
    Search,
    Everything,
    /// For pruning: what is below this percent.
    Below(f64),
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct StepSummary {
    title: String,
    /// How many contexts it applied to, or why it does nothing.
    detail: String,
    /// How it has changed the total, if it has.
    change: Option<String>,
    idle: bool,
}

impl Explorer {
    pub fn new_step(&mut self, operation: Operation, target: Target) -> Result<Transform> {
        let mut step = Transform {
            operation,
            metrics: vec![self.settings.metric.clone()],
            ..Transform::default()
        };
        match target {
            Target::Selection => step.pattern = self.selection_as_pattern(operation)?,
            Target::Search => {
                step.pattern = self.search_as_pattern().ok_or_else(|| {
                    Error::request("Type a name or a pattern in the search box first.")
                })?
            }
            Target::Everything => {
                step.pattern =
                    if operation == Operation::FoldInlined { "inlined" } else { "*" }.to_owned()
            }
            Target::Below(percent) => {
                let shown = self
                    .settings
                    .columns
                    .iter()
                    .map(|column| &column.key)
                    .filter(|key| key.side == Side::Inclusive);
                let others: indexmap::IndexSet<_, rustc_hash::FxBuildHasher> = shown
                    .map(|key| key.metric.clone())
                    .filter(|name| *name != self.settings.metric)
                    .collect();
                step.metrics.extend(others);
                step.percent = percent;
            }
        }
        let is_derived = |name: &String| {
            self.registry.get(name).is_some_and(|quantity| quantity.formula.is_some())
        };
        if step.metrics.iter().any(is_derived)
            || (matches!(target, Target::Search) && step.pattern.contains('['))
        {
            step.formulas = self.formulas().to_vec();
        }
        Ok(step)
    }

    fn selection_as_pattern(&mut self, operation: Operation) -> Result<String> {
        let (shape, row) = self.selection;
        let scope = self.outline(shape).rows.label(row).scope;
        let scopes = self.profile.tree.scopes();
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
            Kind::File => format!(
                "* [{}, {}]",
                condition("file", scope.file),
                condition("module", scope.module)
            ),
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
                let (file, module) =
                    (condition("file", scope.file), condition("module", scope.module));
                format!("{} {name} [{file}, line = {}, {module}]", kind_word(scope), scope.line)
            }
        })
    }

    pub fn steps(&self) -> Vec<StepSummary> {
        let (steps, outcomes) = (&self.merged.setup.transforms, &self.merged.outcomes);
        let metric = self
            .cost_quantity()
            .and_then(|cost| cost.on(Side::Inclusive).metrics().first().copied());
        let summary =
            |(index, (step, outcome)): (usize, (&Transform, &crate::analysis::Outcome))| {
                let change = metric.and_then(|metric| {
                    let own = &self.profile.metrics[metric];
                    let (before, after) = (
                        *outcome.totals.get(metric)?,
                        outcomes
                            .get(index + 1)
                            .and_then(|next| next.totals.get(metric).copied())
                            .unwrap_or(own.total()),
                    );
                    let [lost, from, to] = [after - before, before, after]
                        .map(|value| readable(value, own.unit.as_deref()));
                    let changes_totals = matches!(
                        step.operation,
                        Operation::Drop | Operation::Focus | Operation::Filter
                    );
                    changes_totals.then(|| match percent((after - before) / before) {
                        share if share.is_empty() => format!("{} stays {to}", own.name),
                        share => format!("{} {lost} ({share}), from {from} to {to}", own.name),
                    })
                });
                let detail = match (&outcome.fault, outcome.match_count) {
                    (Some(fault), _) => format!("It does nothing here: {fault}"),
                    (None, 0) => outcome
                        .reasons
                        .iter()
                        .take(5)
                        .fold("Nothing matches.".to_owned(), |text, (reason, count)| {
                            format!("{text}\n{count} × {reason}")
                        }),
                    (None, 1) => "1 context".to_owned(),
                    (None, count) => format!("{count} contexts"),
                };
                StepSummary { title: title(step), detail, change, idle: outcome.match_count == 0 }
            };
        steps.iter().zip(outcomes).enumerate().map(summary).collect()
    }

    /// For a report, which has no bars above the table to look at.
    pub fn step_notices(&self) -> Vec<String> {
        let notices =
            self.steps().into_iter().filter_map(|StepSummary { title, detail, change, idle }| {
                Some(format!("{title}: {}", if idle { detail } else { change? }))
            });
        self.excerpt_text().into_iter().chain(notices).collect()
    }

    /// Opens, zooms to and selects what `earlier` does, wherever other transforms have moved it.
    pub fn follow(&mut self, earlier: &Self) {
        let merged = self.merged.clone();
        let (before, after) = (earlier.merged.node_map(), merged.node_map());
        let mut origins: Vec<_> = (0..earlier.profile.tree.len() as u32)
            .map(|node| before.is_none().then_some(NodeId(node)))
            .collect();
        for (origin, target) in
            before.iter().flat_map(|before| before.targets.iter().enumerate().rev())
        {
            origins
                .get_mut(target.index())
                .into_iter()
                .for_each(|slot| *slot = Some(NodeId(origin as u32)));
        }
        let moved = |row: RowId| {
            let origin = origins[row.index()]?;
            Some(RowId(self_or_target(after, origin)?.0))
        };
        let (Some(old), tree) = (earlier.outlines.get(&Shape::TopDown), self.profile.tree.clone())
        else {
            return;
        };
        let new = self.outline(Shape::TopDown);
        let zoom = moved(old.zoom()).map_or(RowId::ROOT, |row| RowId(tree.frame(NodeId(row.0)).0));
        if new.rows.label(new.zoom()) != old.rows.label(old.zoom()) {
            new.set_zoom(zoom, 0);
        }
        let is_seen = |&row: &RowId| {
            old.rows.ancestry(row).take(MOST_FOLLOWED).all(|above| old.is_open(above))
        };
        for row in old
            .toggles()
            .map(|toggle| toggle.0)
            .take(MOST_FOLLOWED)
            .filter(is_seen)
            .filter_map(moved)
        {
            if new.rows.is_within(row, new.zoom()) {
                new.reveal(row);
                new.set_open(row, true);
            }
        }
        if let (Shape::TopDown, selected) = earlier.selection {
            let row = old.rows.ancestry(selected).find_map(moved).unwrap_or(RowId::ROOT);
            new.reveal(row);
            self.selection = (Shape::TopDown, row);
        }
    }
}

fn self_or_target(node_map: Option<&crate::analysis::NodeMap>, node: NodeId) -> Option<NodeId> {
    node_map.map_or(Some(node), |node_map| node_map.target(node))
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

fn title(Transform { operation, pattern, percent, .. }: &Transform) -> String {
    let verb = match operation {
        Operation::Prune => return format!("Prune below {percent}%"),
        Operation::Hide => "Hide",
        Operation::Collapse => "Collapse",
        Operation::HideSubtree => "Hide with subtree",
        Operation::Drop => "Drop",
        Operation::Focus => "Focus on",
        Operation::Filter => "Filter by",
        Operation::CollapseRecursion if pattern == "*" => return "Collapse recursion".to_owned(),
        Operation::CollapseRecursion => "Collapse recursion of",
        Operation::CollapseModule => "Collapse module",
        Operation::FoldInlined if pattern == "inlined" => return "Fold inlined code".to_owned(),
        Operation::FoldInlined => "Fold inlined",
    };
    format!("{verb} {pattern}")
}
