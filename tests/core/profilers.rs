//! What other profilers write. Each text is the same small program, with costs worked out by hand.

use std::io::Write;

use callscope::{Experiment, View};

use crate::formulas::sides;
use crate::support::*;

const PERF: &str = include_str!("../fixtures/seeds/perf/a.txt");
const CALLGRIND: &str = include_str!("../fixtures/seeds/callgrind/a.out");
const TAU: &str = include_str!("../fixtures/seeds/tau/profile.0.0.0");
const SPEEDSCOPE: &str = include_str!("../fixtures/seeds/speedscope/a.json");
const CPUPROFILE: &str = include_str!("../fixtures/seeds/cpuprofile/a.json");

const TEXTS: [&str; 5] = [PERF, CALLGRIND, TAU, SPEEDSCOPE, CPUPROFILE];

/// A field of a protocol buffer. All numbers here are below 128.
fn message(field: u8, content: &[u8]) -> Vec<u8> {
    [&[field << 3 | 2, content.len() as u8], content].concat()
}

fn pprof() -> Vec<u8> {
    let line = |function, line| message(4, &[8, function, 16, line]);
    let strings = ["", "samples", "count", "cpu", "nanoseconds", "main", "solve", "dot", "a.go"];
    let fields = [
        message(1, &[8, 1, 16, 2]),
        message(1, &[8, 3, 16, 4]),
        // One is packed, and the other is not.
        message(2, &[message(1, &[2, 1]), message(2, &[3, 90])].concat()),
        message(2, &[8, 1, 16, 1, 16, 10]),
        message(4, &[&[8, 1], &line(1, 5)[..]].concat()),
        message(4, &[&[8, 2], &line(3, 31)[..], &line(2, 21)[..]].concat()),
        message(5, &[8, 1, 16, 5, 32, 8]),
        message(5, &[8, 2, 16, 6, 32, 8]),
        message(5, &[8, 3, 16, 7, 32, 8]),
    ];
    fields.into_iter().chain(strings.map(|text| message(6, text.as_bytes()))).flatten().collect()
}

fn functions(experiment: &Experiment) -> serde_json::Value {
    json(experiment, |options| options.view = Some(View::BottomUp))
}

#[test]
fn perf_weighs_samples_by_period_and_keeps_events_and_threads_apart() {
    let experiment = open("a", PERF);
    assert_eq!(
        top_down(&experiment),
        "\n<total> 350 0\n main 350 0\n  solvé 350 50\n   dot(int, int) 300 300\n   solve.c:12 50 50"
    );
    let report = functions(&experiment);
    assert_eq!(sides(&report, "main", "cache-misses"), [7.0, 7.0]);
    assert_eq!(report["sources"], 2);
    let dot = rows(&report).iter().find(|row| row["name"] == "dot(int, int)").unwrap();
    assert_eq!([&dot["kind"], &dot["module"]], ["inlined", "/bin/app (deleted)"]);
}

#[test]
fn inlined_code_whose_host_perf_leaves_out_is_one_function() {
    let sample = |caller| format!("a 1 1.0: 5 cycles:\n\t10 dot (inlined)\n\t20 f ({caller})\n\n");
    let report = functions(&open("a", sample("one.so") + &sample("two.so")));
    assert_eq!(sides(&report, "dot", "cycles"), [10.0, 10.0]);
}

#[test]
fn the_example_has_the_imbalance_that_its_program_was_given() {
    let experiment = Experiment::open(files_at(&fixture("../../example/primes.perf.gz"))).unwrap();
    let report = json(&experiment, |o| (o.view, o.stats) = (Some(View::BottomUp), true));
    let counting = rows(&report).iter().find(|row| row["name"] == "count_primes").unwrap();
    let stats = &counting["values"]["cpu-clock:u"]["stats"];
    // Trial division grows with the root of a number: the last quarter costs about 2.5 times the first.
    assert_eq!(stats["n"], 4);
    assert!(stats["max"].as_f64().unwrap() > 2.0 * stats["min"].as_f64().unwrap(), "{stats}");
}

#[test]
fn pprof_leads_with_its_last_sample_type_and_expands_inlined_lines() {
    let experiment = open("a", pprof());
    assert_eq!(
        top_down(&experiment),
        "\n<total> 100 0\n main 100 10\n  solve @5 90 0\n   dot @21 90 90\n    a.go:31 90 90\n  a.go:5 10 10"
    );
    assert_eq!(sides(&functions(&experiment), "main", "samples"), [4.0, 1.0]);
}

#[test]
fn callgrind_has_exact_function_totals_and_says_that_paths_are_estimates() {
    let experiment = open("a", CALLGRIND);
    let report = functions(&experiment);
    for (name, cost) in [("main", [120.0, 10.0]), ("solvé", [90.0, 30.0]), ("dot", [80.0, 80.0])] {
        assert_eq!(sides(&report, name, "Ir"), cost);
    }
    assert_eq!(sides(&report, "main", "Dr"), [7.0, 1.0]);
    assert_mentions(&experiment.notices().concat(), &["deeper paths are estimates"]);
    let cut = open("a", CALLGRIND.replace("30 80", "30 70"));
    assert_mentions(&cut.notices().concat(), &["states a total of 120"]);
}

#[test]
fn tau_joins_threads_and_the_folders_of_its_metrics() {
    let misses = TAU.replace("TIME", "PAPI_L1_DCM");
    let experiment = Experiment::open(vec![
        file("run/MULTI__PAPI_L1_DCM/profile.0.0.0", &misses),
        file("run/MULTI__TIME/profile.0.0.0", TAU),
        file("run/MULTI__TIME/profile.1.0.0", TAU),
        file("run/MULTI__TIME/profile.2.0.0", &TAU[..150]),
        file("run/job.log", "done\n"),
    ])
    .unwrap();
    assert_eq!(
        top_down(&experiment),
        "\n<total> 200 0\n main 200 20\n  solvé 180 60\n   dot 120 120"
    );
    let report = functions(&experiment);
    assert_eq!(sides(&report, "dot", "PAPI_L1_DCM"), [60.0, 60.0]);
    assert_eq!(report["sources"], 2);
    assert_mentions(&experiment.notices().concat(), &["profile.2.0.0"]);
}

#[test]
fn taus_rows_of_call_sites_and_parameters_are_not_counted_again() {
    let rows = [
        r#""main" 1 2 40 100 0 GROUP="TAU_DEFAULT""#,
        r#""send()" 2 0 60 60 0 GROUP="MPI""#,
        r#""[CALLSITE] send() [@] [main] [{a.c} {12}]" 2 0 60 60 0 GROUP="TAU_CALLSITE | MPI""#,
        r#""send() [ <message size> = <8> ]" 2 0 60 60 0 GROUP="MPI""#,
        r#""main => send()" 2 0 60 60 0 GROUP="TAU_CALLPATH""#,
        r#""main => send() [ <message size> = <8> ]" 2 0 60 60 0 GROUP="TAU_CALLPATH|TAU_PARAM""#,
    ];
    for count in [4, 6] {
        let text = format!("{count} templated_functions\n{}\n", rows[..count].join("\n"));
        assert_eq!(
            top_down(&open("profile.0.0.0", text)),
            "\n<total> 100 0\n main 100 40\n  send() 60 60"
        );
    }
}

#[test]
fn speedscope_has_a_source_for_each_profile_in_the_unit_of_the_first() {
    let experiment = open("a", SPEEDSCOPE);
    assert_eq!(top_down(&experiment), "\n<total> 3007 0\n main 3007 1001\n  solvé 2006 2006");
    assert_eq!(functions(&experiment)["sources"], 2);
    let crossed = SPEEDSCOPE.replace(r#""C", "frame": 1"#, r#""C", "frame": 0"#);
    assert_mentions(&refusal(vec![file("a", crossed)]), &["event 3"]);
}

#[test]
fn a_cpuprofile_sample_lasts_until_the_next() {
    let experiment = open("a", CPUPROFILE);
    assert_eq!(top_down(&experiment), "\n<total> 70 0\n (anonymous) 70 10\n  solvé 60 60");
    let report = functions(&experiment);
    assert_eq!(sides(&report, "(anonymous)", "samples"), [4.0, 2.0]);
    assert!(rows(&report).iter().any(|row| row["line"] == 12 && row["file"] == "/a.js"));
}

#[test]
fn ordinary_variants_give_the_clean_files_result() {
    for text in TEXTS {
        let clean = open("a", text);
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        gzip.write_all(text.as_bytes()).unwrap();
        let remark = if text.starts_with('{') { "\n\n" } else { "\n# saved on Friday\n\n" };
        let texts = [
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            text.trim_end().to_owned(),
            format!("{remark}{text}{remark}"),
        ];
        for variant in texts.map(String::into_bytes).into_iter().chain([gzip.finish().unwrap()]) {
            let experiment = open("wrong.xml", variant);
            assert_eq!(top_down(&experiment), top_down(&clean));
            assert_eq!(experiment.notices(), clean.notices());
        }
        let latin1 = Vec::from_iter(text.chars().map(|letter| letter as u8));
        assert_eq!(top_down(&open("a", latin1)), top_down(&clean).replace('é', "\u{fffd}"));
    }
}

#[test]
fn a_damaged_line_is_named() {
    for (text, sound, damaged, number) in [
        (PERF, "\t    401190 solvé", "\t    4g1190 solvé", "2 lines (7, 8)"),
        (CALLGRIND, "3 10 1", "3 1o 1", "line 7"),
        (TAU, "\"dot\" 2 0 60", "\"dot\" 2 0 6o", "line 5"),
    ] {
        assert_mentions(&open("a", text.replace(sound, damaged)).notices().concat(), &[number]);
    }
    for text in [SPEEDSCOPE, CPUPROFILE] {
        assert_mentions(&refusal(vec![file("a", text.replace("solvé\"", "solvé"))]), &["line"]);
    }
}

#[test]
fn a_file_cut_anywhere_opens_or_is_refused_by_name() {
    let whole = TEXTS.map(|text| text.as_bytes().to_vec()).into_iter().chain([pprof()]);
    for (bytes, ends_with_its_data) in whole.zip([true, true, true, false, false, false]) {
        for length in 0..bytes.len() - 1 {
            match Experiment::open(vec![file("cut.dat", &bytes[..length])]) {
                Ok(cut) => assert!(ends_with_its_data || print(&cut, |_| {}).contains("folded")),
                Err(error) => assert_mentions(&error.to_string(), &["cut.dat"]),
            }
        }
    }
}

#[test]
fn files_that_need_converting_are_answered_with_the_way() {
    for (content, advice) in [
        (&b"PERFILE2\x68\0\0\0\0\0\0\0"[..], "perf script -i"),
        (b"{\"meta\": {\"preprocessedProfileVersion\": 49}, \"threads\": []}", "samply"),
        (b"NVIDIA Tegra Profiler Report 2024", "Nsight Systems"),
        (b"gmon\x01\0\0\0\0\0\0\0", "gprof"),
        (b"FLR\0\0\x02\0\x01", "jfrconv"),
        (&[0u64, 3, 0, 10_000, 0].map(u64::to_le_bytes).concat(), "pprof -proto"),
    ] {
        assert_mentions(&refusal(vec![file("a", content)]), &[advice]);
    }
    for (name, advice) in [("a.pftrace", "traceconv json"), ("r000hs.vtune", "VTune")] {
        assert_mentions(&refusal(vec![file(name, [0xf7, 0xf9, 0, 7])]), &[advice]);
    }
    let unknown = refusal(vec![file("a.bin", [0xf7, 0xf9, 0, 7])]);
    assert!(unknown.len() < 160, "{unknown}");
}

#[test]
fn calls_are_counted_and_do_not_lead() {
    for (text, leading, calls) in [(CALLGRIND, "Ir", 4.0), (TAU, "TIME", 2.0)] {
        let report = functions(&open("profile.0.0.0", text));
        assert_eq!(report["metrics"][0]["name"], leading);
        assert_eq!(sides(&report, "dot", "calls")[1], calls);
        assert_eq!(sides(&report, "solvé", "calls")[1], 1.0);
    }
}

#[test]
fn pstats_has_the_times_and_counts_that_pythons_module_prints() {
    let whole = std::fs::read(fixture("seeds/pstats/a.pstats")).unwrap();
    let report = functions(&open("a", &whole));
    for (name, time) in [("main", [16.0, 1.0]), ("solve", [12.0, 2.0]), ("fib", [4.0, 4.0])] {
        assert_eq!(sides(&report, name, "time"), time, "{name}");
    }
    assert_eq!(sides(&report, "fib", "calls")[1], 30.0);
    for length in 40..whole.len() {
        assert_mentions(&refusal(vec![file("a.pstats", &whole[..length])]), &["a.pstats", "cut"]);
    }
}

#[test]
fn pprofs_labels_make_sources() {
    let sample = |label: &[u8], cost| {
        message(2, &[&[8, 1, 16, 1, 16, cost][..], &message(3, label)].concat())
    };
    // The strings 9 to 11.
    let strings = ["handler", "login", "search"].map(|text| message(6, text.as_bytes())).concat();
    let labelled = [sample(&[8, 9, 16, 10], 20), sample(&[8, 9, 16, 11], 60)].concat();
    let experiment = open("a", [pprof(), strings, labelled].concat());
    let table = print(&experiment, |options| (options.per_source, options.depth) = (true, Some(0)));
    assert_mentions(&table, &["no labels,100,", "handler=login,20,", "handler=search,60,"]);
}

#[test]
fn mangled_names_are_made_readable() {
    // As c++filt prints them, less Rust's hashes.
    for (mangled, readable) in [
        (
            "_ZN4Grid5solveERKSt6vectorIdSaIdEE",
            "Grid::solve(std::vector<double, std::allocator<double> > const&)",
        ),
        ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
        ("_RNvCs15kBYyAo9fc_7mycrate7example", "mycrate::example"),
        ("_Zebra", "_Zebra"),
    ] {
        assert_eq!(rows(&json(&open("a", format!("{mangled} 1\n")), |_| {}))[1]["name"], readable);
    }
}
