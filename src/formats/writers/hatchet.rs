//! A database for Hatchet, as a tar file. Hatchet takes the tree from `experiment.xml`, but values
//! only from the threads' `.metric-db` files. So the sums are written as those of one rank.

use std::io::{self, Write};

use super::tar_file::{add_member, end_archive};
use super::xml::{XmlContent, element_id, write_xml};
use crate::profile::{NodeId, Side};

/// The numbers are the rank, the thread, the host, the process and a count.
const SUMS: &str = "1.sums-000000-000-0-0-0.metric-db";
/// The tag, the version, and `b` for big-endian.
const HEADER: &[u8] = b"HPCPROF-metricdb__00.10b";

pub fn hatchet(content: &XmlContent<'_>, out: &mut dyn Write) -> io::Result<()> {
    add_member("experiment.xml", &|out| write_xml(content, true, out), out)?;
    add_member(SUMS, &|out| write_sums(content, out), out)?;
    end_archive(out)
}

/// A row for each id from 1 on, and a column for each side of each metric.
fn write_sums(content: &XmlContent<'_>, out: &mut dyn Write) -> io::Result<()> {
    let (tree, metrics) = (&content.profile.tree, content.metrics);
    let last = NodeId(tree.len() as u32 - 1);
    out.write_all(HEADER)?;
    for count in [element_id(last), 2 * metrics.len()] {
        out.write_all(&(count as u32).to_be_bytes())?;
    }
    for node in (0..=last.0).map(NodeId) {
        // A call site's row comes first. It has no cost of its own.
        let rows: &[bool] = if node == NodeId::ROOT { &[false] } else { &[true, false] };
        for &is_site in rows {
            for ((metric, _), side) in metrics.iter().flat_map(|own| Side::BOTH.map(|s| (own, s))) {
                let is_zero = is_site && side == Side::Exclusive;
                let value = if is_zero { 0.0 } else { metric.column(side).get(node) };
                out.write_all(&value.to_be_bytes())?;
            }
        }
    }
    Ok(())
}
