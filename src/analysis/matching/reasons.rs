//! Says why a node is no match.

use std::collections::BTreeMap;

use super::Matcher;
use super::captures::Search;
use super::verdict::{CONDITION, FITS, KIND, MISSING, NAME, Verdict};
use crate::language::pattern::{Condition, Subject};
use crate::profile::{Kind, NodeId, Sorting};

impl Matcher {
    /// A step's title, such as `Step 2, solve`. Steps are counted as they are written.
    fn title(&self, step: usize) -> String {
        let steps = &self.shape.pattern.steps;
        let number =
            steps.iter().filter(|other| other.span.start <= steps[step].span.start).count();
        format!("Step {number}, {}", &self.shape.pattern.text[steps[step].span.clone()])
    }

    fn condition(&self, verdict: Verdict) -> Option<(&Condition, &str)> {
        let condition = self.shape.pattern.steps[verdict.step as usize]
            .conditions
            .get(verdict.reason.checked_sub(CONDITION)? as usize)?;
        Some((condition, self.shape.pattern.text[condition.span.clone()].trim_end()))
    }

    fn label(&self, node: NodeId) -> String {
        self.shape.tree.scopes().label(self.shape.tree.scope(node))
    }

    /// The verdict in words that fit every node that has it.
    fn summary(&self, verdict: Verdict) -> String {
        if verdict == FITS {
            return "The shape fits, but a capture stands for different functions".to_owned();
        }
        let step = verdict.step as usize;
        let reason = match (verdict.reason, self.condition(verdict)) {
            (_, Some((_, text))) => format!("{text} doesn't hold"),
            (MISSING, _) => {
                let link = self.shape.link(step);
                [["no such child", "no such descendant"], ["no such parent", "no such ancestor"]]
                    [usize::from(link.is_above)][usize::from(link.at_any_depth)]
                .to_owned()
            }
            (KIND, _) => "wrong kind".to_owned(),
            _ => "wrong name".to_owned(),
        };
        format!("{}: {reason}", self.title(step))
    }

    /// Why the tree's nodes fail, with a count for each reason. The nearest misses come first.
    pub fn reasons(&self) -> Vec<(String, usize)> {
        let mut counts = BTreeMap::<_, usize>::new();
        for run in self.shape.verdicts[0][1..].chunk_by(|a, b| a == b) {
            *counts.entry(run[0]).or_default() += run.len();
        }
        counts.into_iter().rev().map(|(verdict, count)| (self.summary(verdict), count)).collect()
    }

    /// Why `node` is no match, or `None` if it is one.
    pub fn why_not(&self, node: NodeId) -> Option<String> {
        let verdict =
            Some(self.shape.verdicts[0][node.index()]).filter(|_| !self.is_match[node.index()])?;
        if verdict == FITS {
            return Some(self.mismatch(node).unwrap_or_else(|| self.summary(FITS)));
        }
        let way = std::iter::successors(Some(verdict.step as usize), |&step| {
            self.shape.pattern.steps[step].link.map(|link| link.from)
        });
        let mut way: Vec<_> =
            way.skip(usize::from(verdict.reason == MISSING)).filter(|&step| step > 0).collect();
        way.order();
        let at = way.into_iter().fold(node, |from, step| {
            self.shape
                .neighbours(step, from)
                .find(|next| self.shape.verdicts[step][next.index()] == verdict)
                .unwrap_or(from)
        });
        let (name, scope, scopes) =
            (self.label(at), self.shape.tree.scope(at), self.shape.tree.scopes());
        let known =
            |path| Some(scopes.name(path)).filter(|path| !path.is_empty()).unwrap_or("unknown");
        let detail = match (verdict.reason, self.condition(verdict)) {
            (_, Some((condition, _))) => {
                let value = self.shape.conditions.values(condition, &[at])[0];
                let rounded = format!("{value:.3e}")
                    .parse()
                    .ok()
                    .filter(|_| value.fract() != 0.0)
                    .unwrap_or(value);
                match condition.subject {
                    Subject::File(_) => format!("the file of {name} is {}", known(scope.file)),
                    Subject::Module(_) => {
                        format!("the module of {name} is {}", known(scope.module))
                    }
                    Subject::Category(_) => {
                        let all = self.shape.conditions.categories.as_ref();
                        format!("{name} is {}", all.map_or("", |all| all.of(at).name()))
                    }
                    Subject::Callers(_) => {
                        format!("{name} has {value} caller{}", if value == 1.0 { "" } else { "s" })
                    }
                    _ if value.is_nan() => format!("it is undefined at {name}"),
                    Subject::Value { is_percent: true, .. } => {
                        format!("it is {rounded}% at {name}")
                    }
                    _ => format!("it is {rounded} at {name}"),
                }
            }
            (MISSING, _) => format!("{name} has none"),
            (NAME, _) => format!("it is {name}"),
            _ => format!("{name} is {}", described(scope.kind)),
        };
        Some(format!("{}; {detail}.", self.summary(verdict)))
    }

    fn mismatch(&self, node: NodeId) -> Option<String> {
        let nodes = Search::new(&self.shape).ok()?.assignment(node, false).ok()?;
        let steps = &self.shape.pattern.steps;
        let pairs = (0..steps.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let differ = |&(a, b): &(usize, usize)| {
            steps[a].capture.is_some()
                && steps[a].capture == steps[b].capture
                && self.shape.tree.scope_id(nodes[a]) != self.shape.tree.scope_id(nodes[b])
        };
        let (a, b) = pairs.into_iter().find(differ)?;
        let [one, other] = [a, b].map(|step| self.label(nodes[step]));
        Some(format!(
            "{}: the capture @{} would be both {one} and {other}.",
            self.title(a),
            steps[a].capture.as_ref()?
        ))
    }
}

fn described(kind: Kind) -> &'static str {
    match kind {
        Kind::Function => "a function",
        Kind::Inlined => "an inlined function",
        Kind::Loop => "a loop",
        Kind::Line => "a line",
        Kind::Entry => "an entry point",
        Kind::Root => "the root",
        Kind::Scope | Kind::File | Kind::Module => "code from another file",
    }
}
