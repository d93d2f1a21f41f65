//! Files, lines and totals that the readers found missing or wrong.

use crate::findings::finding::{Finding, FindingColumns, FindingKind, FindingTarget};
use crate::findings::input::FindingsInput;
use crate::profile::{DataWarning, NodeId, Side};

/// This many warnings of each kind are quoted. The others are only counted.
const MOST_NAMED: usize = 5;

/// One finding for each kind of warning that the readers gave.
pub fn find(input: &FindingsInput) -> Vec<Finding> {
    let of_kind = |(kind, wanted, message): (FindingKind, &[DataWarning], &str)| {
        let warnings = input.merged.parts().flat_map(|part| &part.profile.warnings);
        let skipped = input.skipped.iter().filter(|_| kind == FindingKind::MissingFiles);
        let mut evidence: Vec<_> = skipped
            .chain(warnings.filter(|own| wanted.contains(&own.0)).map(|own| &own.1))
            .cloned()
            .collect();
        let runs = input
            .merged
            .distinct_runs()
            .iter()
            .flat_map(|run| run.executions())
            .filter(|run| run.parts.len() > 1);
        let gaps = runs.filter_map(|run| run.plan.missing_notice());
        evidence.extend(gaps.filter(|_| kind == FindingKind::MissingFiles));
        let others = evidence.drain(evidence.len().min(MOST_NAMED)..).count();
        evidence.extend((others > 0).then(|| format!("And {others} more.")));
        let (merged, setup) = (input.merged.clone(), input.setup.clone());
        let (node, metric) = (NodeId::ROOT, String::new());
        let target = FindingTarget {
            merged,
            setup,
            node,
            is_function: false,
            metric,
            side: Side::Inclusive,
            columns: FindingColumns::Cost,
        };
        (!evidence.is_empty())
            .then(|| Finding { evidence, ..Finding::new(kind, message.to_owned(), target) })
    };
    let kinds = [
        (
            FindingKind::MissingFiles,
            &[DataWarning::MissingFiles, DataWarning::MissingValues][..],
            "Some files are missing, or could not be read.",
        ),
        (
            FindingKind::SkippedLines,
            &[DataWarning::SkippedLines],
            "Damaged lines were skipped, and their cost is missing.",
        ),
        (
            FindingKind::Totals,
            &[DataWarning::Totals],
            "The costs don't add up to the total that the file states.",
        ),
    ];
    kinds.into_iter().filter_map(of_kind).collect()
}
