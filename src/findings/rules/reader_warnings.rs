//! Files, lines and totals that the readers found missing or wrong.

use crate::findings::case::Case;
use crate::findings::finding::{Aspect, Finding, FindingKind, FindingTarget};
use crate::profile::{DataWarning, NodeId, Side};

/// This many warnings of each kind are quoted. The others are only counted.
const MOST_NAMED: usize = 5;

/// One finding for each kind of warning that the readers gave.
pub fn find(case: &Case) -> Vec<Finding> {
    let of_kind = |(kind, warning, message): (FindingKind, DataWarning, &str)| {
        let warnings = case.merged.parts().flat_map(|part| &part.profile.warnings);
        let skipped = case.skipped.iter().filter(|_| warning == DataWarning::MissingFiles);
        let mut evidence: Vec<_> = skipped
            .chain(warnings.filter(|own| own.0 == warning).map(|own| &own.1))
            .cloned()
            .collect();
        let others = evidence.drain(evidence.len().min(MOST_NAMED)..).count();
        evidence.extend((others > 0).then(|| format!("And {others} more.")));
        let (merged, setup) = (case.merged.clone(), case.setup.clone());
        let (node, metric) = (NodeId::ROOT, String::new());
        let target = FindingTarget {
            merged,
            setup,
            node,
            is_function: false,
            metric,
            side: Side::Inclusive,
            aspect: Aspect::Cost,
        };
        (!evidence.is_empty()).then(|| Finding {
            kind,
            function: None,
            message: message.to_owned(),
            evidence,
            gain: None,
            lead: target,
        })
    };
    let kinds = [
        (
            FindingKind::MissingFiles,
            DataWarning::MissingFiles,
            "Some files are missing, or could not be read.",
        ),
        (
            FindingKind::SkippedLines,
            DataWarning::SkippedLines,
            "Damaged lines were skipped, and their cost is missing.",
        ),
        (
            FindingKind::Totals,
            DataWarning::Totals,
            "The costs don't add up to the total that the file states.",
        ),
    ];
    kinds.into_iter().filter_map(of_kind).collect()
}
