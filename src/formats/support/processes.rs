//! Tells the processes that are ranks from those that only start and serve them.

use std::collections::BTreeMap;

/// Linux keeps only 15 letters of a command's name.
const LAUNCHERS: [&str; 12] = [
    "mpirun",
    "mpiexec",
    "mpiexec.hydra",
    "hydra_pmi_proxy",
    "orterun",
    "orted",
    "prterun",
    "prted",
    "srun",
    "perf",
    "sh",
    "bash",
];
/// A process of another program than the busiest is a helper, below this share of its samples.
const HELPER_BELOW: f64 = 0.02;

/// The ids of the ranks' processes, ascending, from each thread's process, command and number of
/// samples. It is empty where there is only one process.
pub fn working_processes<'a>(threads: impl Iterator<Item = (u64, &'a [u8], u64)>) -> Vec<u64> {
    let mut processes = BTreeMap::<u64, (&[u8], u64)>::new();
    // The idle task has the id 0, and a process that has ended -1.
    for (id, command, count) in threads.filter(|own| !matches!(own.0, 0 | 0xffff_ffff)) {
        processes.entry(id).or_insert((command, 0)).1 += count;
    }
    if processes.len() < 2 {
        return Vec::new();
    }
    processes.retain(|_, own| !LAUNCHERS.iter().any(|launcher| launcher.as_bytes() == own.0));
    let (program, most) = processes.values().copied().max_by_key(|own| own.1).unwrap_or_default();
    processes.retain(|_, own| own.0 == program || own.1 as f64 >= HELPER_BELOW * most as f64);
    processes.into_keys().collect()
}
