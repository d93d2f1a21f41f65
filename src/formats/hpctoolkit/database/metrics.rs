//! The Performance Metrics section of `meta.db`.

use super::section::Section;
use crate::error::Result;
use crate::profile::Sorting;
use crate::profile::gpu_metrics::metric_order;

/// The ids of a metric's two propagation scopes that we use. `point` is of no use: most of its
/// values belong to instructions that are not in the tree.
#[derive(Clone, Copy)]
pub struct ScopeIds {
    pub execution: u16,
    pub function: u16,
}

pub struct MetricDescription {
    pub name: String,
    /// `statMetricId`s of the plain sums over all sources.
    pub sums: Option<ScopeIds>,
    /// `propMetricId`s, which the values of single sources have.
    pub by_source: Option<ScopeIds>,
}

const COMBINE_BY_SUM: u8 = 0;
const IDENTITY_FORMULA: &str = "$$";

pub fn read(section: &Section<'_>) -> Result<Vec<MetricDescription>> {
    let at = section.start();
    let (count, stride) = (section.u32(at + 8)?.into(), section.u8(at + 0x0c)?.into());
    let summary_stride = section.u8(at + 0x0e)?.into();
    let instance_stride = section.u8(at + 0x0d)?.into();
    // Each record starts with a pointer to its scope, and has the id at `id_offset`.
    let ids_in = |records: &[u64], id_offset: u64| {
        let (mut execution, mut function) = (None, None);
        for &record in records {
            let id = Some(section.u16(record + id_offset)?);
            match &*section.string(section.u64(section.u64(record)?)?)? {
                "execution" => execution = id,
                "function" => function = id,
                _ => {}
            }
        }
        Ok(execution.zip(function).map(|(execution, function)| ScopeIds { execution, function }))
            as Result<_>
    };
    let describe = |at: u64| {
        let mut sums = Vec::new();
        for summary in section
            .array(at + 0x10, section.u16(at + 0x1a)?.into(), summary_stride, 0x14)?
            .offsets()
        {
            let formula = section.string(section.u64(summary + 8)?)?;
            if formula == IDENTITY_FORMULA && section.u8(summary + 0x10)? == COMBINE_BY_SUM {
                sums.push(summary);
            }
        }
        let instances =
            section.array(at + 8, section.u16(at + 0x18)?.into(), instance_stride, 0x0a)?;
        Ok(MetricDescription {
            name: section.string(section.u64(at)?)?.into_owned(),
            sums: ids_in(&sums, 0x12)?,
            by_source: ids_in(&Vec::from_iter(instances.offsets()), 8)?,
        })
    };
    let metrics = section.array(at, count, stride, 0x1c)?.offsets().map(describe);
    let mut metrics = metrics.collect::<Result<Vec<_>>>()?;
    // The file's order is arbitrary.
    metrics.order_by_key(|metric| (metric_order(&metric.name), metric.name.clone()));
    Ok(metrics)
}
