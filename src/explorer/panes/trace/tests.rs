use serde_json::{Value, from_value, json, to_value};

use crate::analysis::Setup;
use crate::api::{Fit, Session};
use crate::query::{Work, time_range_notice};
use crate::{Experiment, InputFile, ReportFormat, ReportOptions};

/// Its trace ids: 1 idle, 2 in `work`, 3 in `progress` below `MPI_Wait`, 4 a kernel, 5 a stream's wait.
const XML: &str = include_str!("../../../../tests/fixtures/seeds/traced/experiment.xml");

/// Rank, thread, and records of seconds and id.
type Line = (u32, u32, &'static [(u64, u32)]);

const LINES: [Line; 4] = [
    (1, 0, &[(7, 2), (9, 1), (11, 3), (14, 1)]),
    (0, 0, &[(5, 2), (11, 3), (15, 2)]),
    (0, 1, &[]),
    (0, 500, &[(6, 4), (8, 5), (10, 1), (12, 4), (13, 1)]),
];

fn hpctrace(records: &[(u64, u32)]) -> Vec<u8> {
    let record = |&(seconds, id): &(u64, u32)| {
        [&(1000 * seconds).to_be_bytes()[..], &id.to_be_bytes()].concat()
    };
    b"HPCRUN-trace______01.01b\0\0\0\0\0\0\0\0"
        .iter()
        .copied()
        .chain(records.iter().flat_map(record))
        .collect()
}

fn joined(lines: &[Line]) -> Vec<u8> {
    let (mut index, mut parts) =
        ([3, lines.len() as u32].map(u32::to_be_bytes).concat(), Vec::new());
    for &(rank, thread, records) in lines {
        index.extend(
            [rank, thread, 0, (8 + 16 * lines.len() + parts.len()) as u32]
                .map(u32::to_be_bytes)
                .concat(),
        );
        parts.extend(hpctrace(records));
    }
    [index, parts, b"\xff\xff\xff\xff\xde\xad\xf0\x0d".into()].concat()
}

fn session(files: Vec<(String, Vec<u8>)>) -> Session {
    let files = files.into_iter().map(|(path, bytes)| InputFile::from_bytes(&path, bytes));
    let mut session = Session::new(Experiment::open(files.collect()).unwrap().inputs).unwrap();
    session.settle().act(json!({ "type": "pane", "pane": "trace" }));
    session
}

fn database(folder: &str, xml: &str, trace: Vec<u8>) -> Vec<(String, Vec<u8>)> {
    vec![
        (format!("{folder}/experiment.xml"), xml.into()),
        (format!("{folder}/experiment.mt"), trace),
    ]
}

impl Session {
    fn settle(&mut self) -> &mut Self {
        while self.work().unwrap() != Work::Idle {}
        self
    }

    fn act(&mut self, action: Value) -> &mut Self {
        self.explorer.apply(from_value(action).unwrap());
        self
    }

    fn look(&mut self, settings: Value) -> &mut Self {
        self.act(json!({ "type": "trace", "settings": settings }))
    }

    fn set_up(&mut self, setup: Value) -> &mut Self {
        self.configure(from_value::<Setup>(setup).unwrap());
        self.settle()
    }

    /// The facts, and each raster as text: a function's initial, `#` where lit, `.` idle, `?` unknown.
    fn drawn(&mut self, height: u32) -> (Value, [Vec<String>; 4]) {
        let request =
            from_value(json!({ "width": 10, "height": height, "isPointing": false })).unwrap();
        self.explorer.panes.trace.picture(&mut self.explorer.view, &request);
        self.settle();
        let (facts, rasters) = self.explorer.panes.trace.picture(&mut self.explorer.view, &request);
        let mut facts = to_value(facts).unwrap();
        facts["captions"] = facts["captions"].as_str().unwrap().parse().unwrap_or_default();
        let letter = |&cell: &u32| match cell as usize / 2 {
            _ if cell % 2 == 1 => '#',
            number @ 0..3 => [' ', '.', '?'][number],
            number => {
                facts["captions"][number - 3]["name"].as_str().unwrap().chars().next().unwrap()
            }
        };
        let text = rasters.map(|raster| {
            raster
                .cells
                .chunks(raster.width.max(1))
                .map(|row| row.iter().map(letter).collect())
                .collect()
        });
        (facts, text)
    }

    fn lines(&mut self) -> Vec<String> {
        self.drawn(99).1[0].clone()
    }

    /// The functions with cost, each with its inclusive values.
    fn costs(&mut self, stats: bool) -> Vec<String> {
        let (mut own, mut out) = (self.fork(), Vec::new());
        own.prepare_report(ReportOptions {
            format: ReportFormat::Json,
            stats,
            depth: Some(9),
            ..Default::default()
        });
        own.settle().report(&mut out).unwrap();
        let report: Value = serde_json::from_slice(&out).unwrap();
        let text = |row: &Value| {
            let values = row["values"].as_object().unwrap().values();
            let values: Vec<_> = values
                .map(|value| {
                    if stats { &value["stats"]["max"] } else { &value["inclusive"] }.to_string()
                })
                .collect();
            (row["kind"] == "function" && values.iter().any(|value| value != "0"))
                .then(|| format!("{} {}", row["name"].as_str().unwrap(), values.join(" ")))
        };
        let mut costs: Vec<_> =
            report["rows"].as_array().unwrap().iter().filter_map(text).collect();
        costs.sort();
        costs
    }
}

const AT_DEPTH_2: [&str; 3] = ["wwwwwwMMMM", ".kk<<..k..", "  ww..MMM "];

#[test]
fn lines_are_sorted_and_coloured_at_the_depth() {
    let single = |&(rank, thread, records): &Line| {
        (format!("db/a-b-{rank:06}-{thread:03}-7f-1-0.hpctrace",), hpctrace(records))
    };
    let singles =
        LINES.iter().map(single).chain([("db/experiment.xml".into(), XML.into())]).collect();
    for mut session in [database("db", XML, joined(&LINES)), singles].map(session) {
        let (facts, [lines, stacks, shares, _]) = session.look(json!({ "depth": 2 })).drawn(99);
        assert_eq!(lines, AT_DEPTH_2);
        assert_eq!(stacks, ["mmmmmmmmmm", "wwwwwwMMMM", "      pppp"]);
        // From the bottom up: `work` has 8 pixels, `MPI_Wait` 7, the kernel 3.
        assert_eq!(
            [&shares[0], &shares[50], &shares[99]],
            ["  k<...k. ", ".kww<.MMM.", "wwwwwwMMMM"]
        );
        assert_eq!(
            facts["rows"][1],
            json!({ "lane": 1, "group": "rank 0", "name": "thread 500", "isGpu": true })
        );
        let counts = ["lineCount", "emptyCount", "recordCount", "duration"]
            .map(|key| facts[key].as_f64().unwrap());
        assert_eq!((counts, &facts["notices"]), ([4.0, 1.0, 12.0, 10.0], &json!([])));
        assert_eq!(
            session
                .look(json!({ "depth": 9, "range": [4, 9], "lanes": [3, 4], "withEmpty": true }))
                .lines(),
            ["....pppppp"]
        );
        assert_eq!(session.look(json!({ "depth": 1 })).drawn(1).1[0], ["mmmmmmmmmm"]);
    }
}

#[test]
fn the_crosshair_has_a_stack_and_other_selections_light_up() {
    let mut session = session(database("db", XML, joined(&LINES)));
    let facts =
        session.look(json!({ "depth": 2, "crosshair": ["rank 1 thread 0", 7.5] })).drawn(99).0;
    let (crosshair, link) = (&facts["crosshair"], session.state());
    let name =
        |frame: &Value| facts["captions"][frame[2].as_u64().unwrap() as usize - 3]["name"].clone();
    assert_eq!(
        Vec::from_iter(crosshair["frames"].as_array().unwrap().iter().map(name)),
        ["main", "MPI_Wait", "progress"]
    );
    assert_eq!(
        session.act(json!({ "type": "selectNode", "node": crosshair["node"] })).lines(),
        AT_DEPTH_2
    );
    let waiting = ["wwwwww####", ".kk<<..k..", "  ww..### "];
    assert_eq!(
        session.act(json!({ "type": "selectNode", "node": crosshair["frames"][1][1] })).lines(),
        waiting
    );
    assert_eq!(
        session.act(json!({ "type": "search", "text": "main > work" })).lines()[0],
        "######MMMM"
    );

    session.restore(None, Fit::Exact).unwrap();
    session.restore(Some(&link), Fit::Exact).unwrap();
    assert_eq!(session.drawn(99).0, facts);
}

#[test]
fn samples_follow_transforms_merges_and_the_chosen_sources() {
    let mut one = session(database("db", XML, joined(&LINES)));
    one.look(json!({ "depth": 9, "filter": "thread 0" }));
    for (operation, pattern, expected) in [
        ("hide", "progress", "wwwwwwMMMM"),
        ("hide-subtree", "MPI_*", "wwwwwwmmmm"),
        ("drop", "work", "      pppp"),
    ] {
        assert_eq!(
            one.set_up(json!({ "transforms": [{ "operation": operation, "pattern": pattern }] }))
                .lines()[0],
            expected
        );
    }

    // Its first function is new, so that no node has the same id in both.
    let other = XML.replace(r#"<C l="1">"#, r#"<C l="1"><PF n="added"><S it="6"/></PF>"#);
    let later = joined(&[(0, 0, &[(5, 6), (8, 2), (10, 1)])]);
    let mut two =
        session([database("a", XML, joined(&LINES)), database("b", &other, later)].concat());
    let (facts, [lines, ..]) = two.look(json!({ "depth": 2 })).drawn(99);
    assert_eq!((&lines[..3], &*lines[3]), (&AT_DEPTH_2.map(String::from)[..], "aaaww     "));
    assert_eq!(facts["ends"], json!(["a rank 0 thread 0", "b rank 0 thread 0"]));
    assert_eq!(two.act(json!({ "type": "search", "text": "work" })).lines()[3], "aaa##     ");
    assert_eq!(two.set_up(json!({ "mode": "pool", "sources": "b" })).lines(), ["aaa##     "]);
}

#[test]
fn an_excerpt_counts_each_record_for_as_long_as_it_holds() {
    let mut session = session(database("db", XML, joined(&LINES)));
    session.set_up(json!({ "excerpt": { "from": 2.5, "to": 7.25 } }));
    // GPU time, and then the CPUs'.
    let expected = [
        "<gpu sync> 2 0",
        "MPI_Wait 0 2.5",
        "kernel 0.75 0",
        "main 2.75 7.5",
        "progress 0 2.5",
        "work 0 5",
    ];
    assert_eq!(session.costs(false), expected);
    assert_eq!(session.costs(true).last().unwrap(), "work 0 3.5");
    assert_eq!(session.look(json!({ "depth": 2 })).lines(), AT_DEPTH_2);

    session.set_up(json!({ "excerpt": { "to": 99, "first": "rank 1 thread 0" } }));
    assert_eq!(session.costs(false), ["MPI_Wait 3", "main 5", "progress 3", "work 2"]);
    // Rank 1 has no GPU. That of rank 0 works from 1 to 3 and from 7 to 8, and waiting is no work.
    session.set_up(json!({ "excerpt": { "to": 99, "whileGpusIdle": true } }));
    assert_eq!(session.costs(false), ["MPI_Wait 3", "main 7", "progress 3", "work 4"]);
    let text = time_range_notice(session.explorer.view.query.merged()).unwrap();
    assert!(text.starts_with("Computed from the trace: 1 line for 99"), "{text}");
}

#[test]
fn what_is_sound_is_drawn_and_what_is_not_is_said() {
    let whole = joined(&LINES);
    let with = |records| joined(&[LINES[0], (0, 0, records)]);
    for (xml, trace, first_line, notice) in [
        (XML.replace("15000", "9000"), whole.clone(), "wwwwwwMMMM", "range in the header is wrong"),
        (
            XML.replace("15000", "9223372036854775807"),
            whole.clone(),
            "wwwwwwMMMM",
            "range in the header is wrong",
        ),
        (XML.into(), with(&[(5, 2), (8, 77), (11, 3), (15, 2)]), "www???MMMM", "such as 77"),
        (
            XML.into(),
            with(&[(5, 2), (14, 4), (11, 3), (12, 3), (15, 2)]),
            "wwwwwwMMMM",
            "out of order were left out, in rank 0 thread 0",
        ),
        (
            XML.into(),
            whole[..whole.len() - 30].into(),
            "wwwwwwMMMM",
            "cut short: records are missing from 1 of its 4 lines",
        ),
        (XML.into(), whole[..215].into(), "wwwwwww   ", "cut short: records are missing from 2 of"),
    ] {
        let (facts, [lines, ..]) =
            session(database("db", &xml, trace)).look(json!({ "depth": 2 })).drawn(99);
        assert_eq!(lines[0], first_line, "{notice}");
        assert!(facts["notices"].to_string().contains(notice), "{}", facts["notices"]);
    }
}

#[test]
fn a_trace_db_that_is_cut_anywhere_is_drawn_or_refused() {
    let fixture = |name: &str| {
        (
            format!("db/{name}"),
            std::fs::read(format!(
                "{}/tests/fixtures/synthetic-v4/{name}",
                env!("CARGO_MANIFEST_DIR")
            ))
            .unwrap(),
        )
    };
    let (path, trace) = fixture("trace.db");
    let drawn = |length: usize| {
        session(vec![
            fixture("meta.db"),
            fixture("profile.db"),
            (path.clone(), trace[..length].into()),
        ])
        .drawn(99)
    };
    let (facts, [lines, ..]) = drawn(trace.len());
    assert!(facts["notices"] == json!([]) && lines.iter().all(|line| !line.contains('?')));
    for length in (1..trace.len() - 20).step_by(trace.len() / 40).chain([20, 40, 70]) {
        assert!(drawn(length).0["notices"][0].as_str().unwrap().contains("cut short"), "{length}");
    }
}

#[test]
fn samples_with_times_make_a_trace() {
    let sample = |&(time, name): &(u32, &str)| {
        format!("app 7 {}.5: 1 cycles:\n\t1 {name} (/app)\n\n", 100 + time)
    };
    let perf =
        [(0, "a"), (1, "b"), (2, "b"), (8, "a"), (9, "b")].iter().map(sample).collect::<String>();
    let frames = json!({ "frames": [{ "name": "a" }, { "name": "b" }] });
    let events = [("O", 0, 10), ("C", 0, 13), ("O", 1, 15), ("C", 1, 18)]
        .map(|(kind, frame, at)| json!({ "type": kind, "frame": frame, "at": at }));
    let speedscope = json!({ "shared": frames, "profiles": [
        { "unit": "seconds", "events": events },
        { "unit": "seconds", "startValue": "12", "samples": [[1], [], [0]], "weights": [2, 1, 5] },
    ] });
    let node = |id: u32, name| json!({ "id": id, "callFrame": { "functionName": name } });
    let cpuprofile = json!({ "nodes": [node(1, "a"), node(2, "(idle)"), node(3, "b")], "samples": [1, 2, 3, 1], "timeDeltas": [50, 20, 30, 50] });
    for (text, expected) in [
        (perf, &["abb.....ab"][..]),
        (speedscope.to_string(), &["aaa..bbb  ", "  bb.aaaaa"]),
        (cpuprofile.to_string(), &["aa...bbbbb"]),
        ("a;b 1".to_owned(), &[]),
    ] {
        assert_eq!(session(vec![("file".into(), text.into())]).lines(), expected);
    }
}

#[test]
fn a_name_in_the_list_of_shares_has_its_shorter_spellings() {
    let xml = XML.replace(r#"n="work""#, r#"n="solver::work(int)""#);
    let facts =
        session(database("db", &xml, joined(&LINES))).look(json!({ "depth": 2 })).drawn(9).0;
    let mut captions = facts["captions"].as_array().unwrap().iter();
    let work = captions.find(|caption| caption["name"] == "solver::work(int)").unwrap();
    assert_eq!(work["spellings"], json!(["solver::work(…)", "solver::work", "work"]));
}
