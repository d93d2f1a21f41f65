//! The summaries of a query's runs and the map of its ranks, as work for a task.

use std::cell::Cell;

use super::{LeadingMetric, Query};
use crate::analysis::{RankMap, Summary, SummaryRequest};
use crate::error::Result;
use crate::profile::NodeId;
use crate::views::MapView;

/// It reads the sources however long that takes.
#[derive(Clone)]
pub struct SummaryQuery {
    query: Query,
    leading: Option<usize>,
    /// The position of the run that leads.
    pub run: usize,
}

impl SummaryQuery {
    /// While some ranks are compared with the rest, the summary stays that of their whole run.
    pub fn new(leading: LeadingMetric<'_>) -> Self {
        let (query, leading) = (leading.query.clone(), leading.measured_position());
        let run = leading.map_or(0, |own| query.profile().metrics[own].run);
        Self { run: run.min(query.merged().distinct_runs().len() - 1), query, leading }
    }

    fn request<'a>(
        &'a self,
        run: usize,
        tops: &'a [NodeId],
        done: &'a Cell<f64>,
    ) -> SummaryRequest<'a> {
        let (merged, categories) = (&**self.query.merged(), self.query.categories());
        SummaryRequest {
            merged,
            categories,
            run,
            leading: self.leading,
            tops,
            is_thorough: true,
            done,
        }
    }

    /// `tops` are the outermost contexts of a row, or the root.
    pub async fn of_run(&self, run: usize, tops: &[NodeId], done: &Cell<f64>) -> Result<Summary> {
        self.request(run, tops, done).summary().await
    }

    pub async fn of_all_runs(&self, tops: &[NodeId], done: &Cell<f64>) -> Result<Vec<Summary>> {
        let mut all = Vec::new();
        for run in 0..self.query.merged().distinct_runs().len() {
            all.push(self.of_run(run, tops, done).await?);
        }
        Ok(all)
    }

    /// Of the leading run's time, or else of the leading metric.
    pub async fn map(&self, done: &Cell<f64>) -> Result<Option<(RankMap, MapView)>> {
        let Some(metric) = self.request(self.run, &[], done).time_metric().or(self.leading) else {
            return Ok(None);
        };
        let map = RankMap::new(self.query.merged(), self.query.categories(), metric, done).await?;
        Ok(map.map(|map| {
            let view = MapView::new(&map, self.query.tree(), &self.query.profile().metrics[metric]);
            (map, view)
        }))
    }
}
