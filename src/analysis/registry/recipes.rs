//! Common formulas, offered when the counters that they need were measured.

use serde::Serialize;

use super::{Definition, MetricRegistry};
use crate::language::formula::spelled;
use crate::profile::gpu_metrics::{GpuMetric, is_copied_bytes, sampled_noun, stall_reason};

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Recipe {
    title: &'static str,
    definitions: Vec<Definition>,
    /// The name of a constant that the definitions use, and whose value only the user knows.
    asks: Option<&'static str>,
}

const PEAK: &str = "peak FLOPs per cycle";

// A counter's names, in PAPI, perf and libpfm. They are in lower case, with no prefix or modifier.
const CYCLES: &str = "papi_tot_cyc cycles cpu-cycles perf_count_hw_cpu_cycles cpu_clk_unhalted";
const INSTRUCTIONS: &str =
    "papi_tot_ins instructions perf_count_hw_instructions instructions_retired";
const FLOPS: &str =
    "papi_fp_ops papi_dp_ops papi_sp_ops fp_ret_sse_avx_ops.all retired_sse_avx_flops";
const SHARE: &str = "100 * A / B";

/// A title, the counters A and B, a formula and a unit. Among recipes with one title, the first
/// whose counters were measured is offered.
const RECIPES: &[(&str, [&str; 2], &str, &str)] = &[
    ("Cycles per instruction", [CYCLES, INSTRUCTIONS], "A / B", ""),
    ("L1 miss rate", ["papi_l1_dcm", "papi_l1_dca papi_lst_ins"], SHARE, "%"),
    ("L1 miss rate", ["l1-dcache-load-misses", "l1-dcache-loads"], SHARE, "%"),
    ("L2 miss rate", ["papi_l2_dcm", "papi_l2_dca papi_l1_dcm"], SHARE, "%"),
    ("L2 miss rate", ["papi_l2_tcm", "papi_l2_tca papi_l1_tcm"], SHARE, "%"),
    ("Last-level miss rate", ["papi_l3_tcm", "papi_l3_tca papi_l2_tcm"], SHARE, "%"),
    ("Last-level miss rate", ["llc-load-misses", "llc-loads"], SHARE, "%"),
    (
        "Cache miss rate",
        [
            "cache-misses perf_count_hw_cache_misses",
            "cache-references perf_count_hw_cache_references",
        ],
        SHARE,
        "%",
    ),
    (
        "Branch miss rate",
        [
            "papi_br_msp branch-misses perf_count_hw_branch_misses",
            "papi_br_ins papi_br_cn branches branch-instructions perf_count_hw_branch_instructions",
        ],
        SHARE,
        "%",
    ),
    ("Floating-point waste", [FLOPS, CYCLES], "B * P - A", ""),
    ("Floating-point efficiency", [FLOPS, CYCLES], "100 * A / (B * P)", "%"),
    ("Stalled cycles", ["papi_res_stl", CYCLES], SHARE, "%"),
    (
        "Front-end stalls",
        ["stalled-cycles-frontend perf_count_hw_stalled_cycles_frontend", CYCLES],
        SHARE,
        "%",
    ),
    (
        "Back-end stalls",
        ["stalled-cycles-backend perf_count_hw_stalled_cycles_backend", CYCLES],
        SHARE,
        "%",
    ),
];

/// `perf::cycles`, `cycles:u` and `cycles@f200` all count cycles.
fn counts(name: &str, counter: &str) -> bool {
    let name = name.to_lowercase();
    let name = name.rsplit("::").next().unwrap_or(&name);
    let is_modifier = |rest: &str| {
        rest.starts_with('@')
            || rest
                .strip_prefix(':')
                .is_some_and(|flags| flags.bytes().all(|flag| b"ukhpg".contains(&flag)))
    };
    name.strip_prefix(counter).is_some_and(|rest| rest.is_empty() || is_modifier(rest))
}

fn definition(name: &str, formula: String, unit: &str) -> Definition {
    Definition { name: name.to_owned(), formula, unit: unit.to_owned(), format: String::new() }
}

impl MetricRegistry {
    pub fn recipes(&self) -> Vec<Recipe> {
        let measured = self.all[..self.metrics().len()].iter().filter(|metric| metric.has_values);
        let names: indexmap::IndexSet<_, rustc_hash::FxBuildHasher> =
            measured.map(|metric| metric.bare_name()).collect();
        let find = |counters: &str| {
            counters
                .split(' ')
                .find_map(|counter| names.iter().find(|name| counts(name, counter)))
                .map(|name| spelled(name))
        };
        let mut recipes = Vec::<Recipe>::new();
        for &(title, counters, template, unit) in RECIPES {
            if let [Some(a), Some(b)] = counters.map(find)
                && recipes.iter().all(|recipe| recipe.title != title)
            {
                let filled = template.chars().map(|c| match c {
                    'A' => a.clone(),
                    'B' => b.clone(),
                    'P' => spelled(PEAK),
                    c => c.into(),
                });
                let definitions = vec![definition(title, filled.collect(), unit)];
                recipes.push(Recipe {
                    title,
                    definitions,
                    asks: template.contains('P').then_some(PEAK),
                });
            }
        }
        recipes.extend(self.cost_per_call(find("calls visits")));
        recipes.extend(gpu_recipes(&Vec::from_iter(names)));
        recipes
    }

    /// The inclusive count has the calls below a row too, so both sides divide by the exclusive one.
    fn cost_per_call(&self, calls: Option<String>) -> Option<Recipe> {
        let (title, calls) = ("Cost per call", calls?);
        let cost = self.metrics().iter().find(|own| own.total() != 0.0)?;
        let name = Some(spelled(cost.bare_name())).filter(|name| *name != calls)?;
        let (formula, unit) = (format!("{name} / exclusive({calls})"), cost.unit.as_deref());
        let definitions = vec![definition(title, formula, unit.unwrap_or_default())];
        Some(Recipe { title, definitions, asks: None })
    }
}

fn gpu_recipes(names: &[&str]) -> impl Iterator<Item = Recipe> {
    let find = |metric: GpuMetric| metric.find(names, |name| name).map(spelled);
    let single = |title, above: Option<String>, below, unit: &str| {
        let factor = if unit == "%" { "100 * " } else { "" };
        let formula = format!("{factor}{} / {}", above?, find(below)?);
        Some((title, vec![definition(title, formula, unit)]))
    };
    let stalled = find(GpuMetric::Stalled).map(|all| match find(GpuMetric::Hidden) {
        Some(hidden) => format!("({all} - {hidden})"),
        None => all,
    });
    let copied =
        Vec::from_iter(names.iter().filter(|name| is_copied_bytes(name)).map(|name| spelled(name)));
    let copied = (!copied.is_empty()).then(|| format!("({})", copied.join(" + ")));
    let shares = names.iter().filter_map(|name| {
        let formula = format!("100 * {} / {}", spelled(name), stalled.as_ref()?);
        Some(definition(&format!("{} stalls", stall_reason(name)?.0), formula, "%"))
    });
    let shares = Some(Vec::from_iter(shares)).filter(|shares| !shares.is_empty());
    let stalls_title = match find(GpuMetric::Sampled).as_deref().map(sampled_noun) {
        Some("cycles") => "GPU stalled cycles",
        _ => "GPU stalled instructions",
    };
    let recipes = [
        single("GPU occupancy", find(GpuMetric::ActiveWarps), GpuMetric::AvailableWarps, "%"),
        single(stalls_title, stalled, GpuMetric::Sampled, "%"),
        single("GPU copy bandwidth", copied, GpuMetric::ExplicitCopies, "B/s"),
        shares.map(|shares| ("GPU stall shares, by reason", shares)),
    ];
    recipes.into_iter().flatten().map(|(title, definitions)| Recipe {
        title,
        definitions,
        asks: None,
    })
}
