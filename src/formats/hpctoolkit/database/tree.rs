//! Reads the tree together with its sums: all of it, or only its costly top.

use std::ops::Range;

use super::contexts::{Contexts, Loaded};
use super::descent::descend;
use super::metrics::MetricDescription;
use super::profiles::ValueBlock;
use super::section::Section;
use super::summary_search::SummarySearch;
use super::sums::Sums;
use crate::error::Result;
use crate::storage::{InputFile, read_side_by_side};

pub struct TreeReader<'a> {
    pub meta_db: &'a InputFile,
    pub profile_db: &'a InputFile,
    /// The Context Tree section.
    pub contexts: Range<u64>,
    pub strings: Section<'a>,
    /// The load modules, the source files and the functions.
    pub tables: [Section<'a>; 3],
    pub summary: &'a ValueBlock,
    pub metrics: &'a [MetricDescription],
}

impl TreeReader<'_> {
    pub async fn whole(&self) -> Result<(Contexts, Sums)> {
        let read_tree = async {
            let whole = Section::read_in_steps(self.meta_db, self.contexts.clone()).await?;
            // The summary's bytes arrive while the tree is read.
            for (file, range) in self.summary.ranges(self.profile_db) {
                file.announce(range);
            }
            self.contexts(Loaded::Whole(whole)).await
        };
        let read_sums = || Sums::read(self.profile_db, self.summary, self.metrics);
        read_side_by_side(&[self.meta_db, self.profile_db], read_tree, read_sums).await
    }

    /// The contexts that are costly in one of the metrics with these names.
    pub async fn top(&self, leading: &[&str]) -> Result<(Contexts, Sums)> {
        let leading = self.metrics.iter().filter(|metric| leading.contains(&&*metric.name));
        let leading = Vec::from_iter(leading.filter_map(|metric| Some(metric.sums?.execution)));
        let search = SummarySearch::new(self.profile_db, self.summary);
        let (loaded, values) =
            descend(self.meta_db, self.contexts.clone(), search, &leading).await?;
        Ok((self.contexts(loaded).await?, Sums::listed(&values, self.metrics)))
    }

    async fn contexts(&self, loaded: Loaded<'_>) -> Result<Contexts> {
        Contexts::read(self.contexts.clone(), &loaded, &self.strings, &self.tables).await
    }
}
