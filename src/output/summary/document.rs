//! What a summary or a report holds, in whichever format it is written.

use std::collections::BTreeMap;

use base64::Engine;

use crate::analysis::{RankMap, Summary};
use crate::query::Query;
use crate::views::MapView;
use crate::views::summary::{FactorView, SummaryView};

/// A finding or a note in a report.
#[derive(Default)]
pub struct Entry {
    pub heading: String,
    /// The user's own words.
    pub note: String,
    pub details: Vec<String>,
    /// An SVG file.
    pub figure: Option<Vec<u8>>,
    pub link: Option<String>,
}

impl Entry {
    /// The text and the address of its link.
    pub(super) fn link(&self) -> Option<(&'static str, &str)> {
        let address = self.link.as_deref()?;
        let host = address.split('/').nth(2).and_then(|own| own.split(':').next());
        Some(match host {
            Some("127.0.0.1" | "localhost") => {
                ("Open it in Callscope, on this computer only", address)
            }
            _ => ("Open it in Callscope", address),
        })
    }
}

pub struct Document {
    pub query: Query,
    pub title: String,
    /// Sentences on the verdict, the chosen ranks and the transforms.
    pub circumstances: Vec<String>,
    pub runs: Vec<Summary>,
    /// The position of the run that the map is of.
    pub leading: usize,
    pub map: Option<(RankMap, MapView)>,
    pub entries: Vec<Entry>,
}

impl Document {
    pub(super) fn views(&self) -> Vec<SummaryView> {
        self.runs.iter().map(|own| SummaryView::new(own, self.query.merged())).collect()
    }

    /// A sentence on the groups of ranks, if there are several.
    pub(super) fn groups(&self) -> Option<String> {
        let view = &self.map.as_ref().filter(|own| own.1.groups.len() > 1)?.1;
        let titles = Vec::from_iter(view.groups.iter().map(|own| &*own.title)).join("; ");
        let place = (self.runs.len() > 1).then(|| format!(" in {}", self.runs[self.leading].name));
        let slow = view.slow.as_ref().map(|own| format!(" {own}")).unwrap_or_default();
        Some(format!(
            "There are {} groups{}: {titles}.{slow}",
            view.groups.len(),
            place.unwrap_or_default()
        ))
    }
}

/// The efficiencies of the runs side by side: for each that any has, whether it is a factor of the one
/// before, its title, and its text in each run.
pub(super) fn factor_table(views: &[SummaryView]) -> Vec<(bool, &'static str, Vec<&str>)> {
    let all = views.iter().flat_map(|view| &view.factors).map(|own| (own.id, own));
    let row = |(id, first): (usize, &FactorView)| {
        let texts = views.iter().map(|view| view.factors.iter().find(|own| own.id == id));
        (first.nested, first.title, texts.map(|own| own.map_or("", |own| &*own.text)).collect())
    };
    BTreeMap::from_iter(all).into_iter().map(row).collect()
}

/// A figure as an address, from which neither a browser nor Markdown runs or loads anything.
pub(super) fn embedded(svg: &[u8]) -> String {
    format!("data:image/svg+xml;base64,{}", base64::engine::general_purpose::STANDARD.encode(svg))
}
