use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use serde_json::{Value, from_value, json, to_value};

use super::{Fit, Session};
use crate::analysis::Operation;
use crate::explorer::{STALE_ROW, Target};
use crate::query::Work;
use crate::storage::Bytes;
use crate::{Experiment, ExportFormat, InputFile, ReportOptions, View};

const TIME: &str = "CPUTIME (usec)";
const FOUR_CALLS: &str = "main;first 40\nmain;second 30\nmain;third 20\nmain;fourth 10\n";

#[derive(Default)]
struct Disk {
    read_count: AtomicUsize,
    is_down: AtomicBool,
}

struct WatchedFile(Vec<u8>, Arc<Disk>);

impl Bytes for WatchedFile {
    fn size(&self) -> Option<u64> {
        self.0.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.read_count.fetch_add(1, Relaxed);
        match self.1.is_down.load(Relaxed) {
            true => Err(io::Error::other("the disk is down")),
            false => self.0.read_at(offset, buffer),
        }
    }
}

struct User(Session);

impl User {
    fn open(files: Vec<InputFile>) -> Self {
        let mut user = Self(Session::new(Experiment::open(files).unwrap().inputs).unwrap());
        user.lines();
        user
    }

    fn of_stacks(stacks: &str) -> Self {
        Self::open(vec![InputFile::from_bytes("run.folded", stacks.into())])
    }

    fn of_database() -> (Self, Arc<Disk>) {
        let disk = Arc::<Disk>::default();
        let files = ["meta.db", "profile.db", "cct.db"].map(|name| {
            let path = format!("{}/tests/fixtures/synthetic-v4/{name}", env!("CARGO_MANIFEST_DIR"));
            InputFile::new(name, true, WatchedFile(std::fs::read(path).unwrap(), disk.clone()))
        });
        (Self::open(files.into()), disk)
    }

    fn act(&mut self, action: Value) -> &mut Self {
        self.0.apply(from_value(action).unwrap());
        self
    }

    /// The table once all work for it is done.
    fn lines(&mut self) -> Vec<Value> {
        let mut lines = Vec::new();
        // Sorting can bring other rows on screen, which then need their own statistics.
        for _ in 0..3 {
            while self.0.work().unwrap() != Work::Idle {}
            let explorer = &mut self.0.explorer;
            lines = explorer.panes.table.lines(&mut explorer.view, 0, 50);
        }
        lines.iter().map(|line| to_value(line).unwrap()).collect()
    }

    fn line(&mut self, name: &str) -> Value {
        self.lines().into_iter().find(|line| line["name"] == name).unwrap()
    }

    fn screen(&mut self) -> Value {
        to_value(self.0.screen()).unwrap()
    }

    /// The line may have been drawn for an earlier tree.
    fn click(&mut self, shape: &str, line: &Value) -> Value {
        let (row, generation) = (&line["row"], &line["generation"]);
        self.act(json!({ "type": "select", "shape": shape, "row": row, "generation": generation }))
            .screen()
    }

    fn hide(&mut self, name: &str) {
        self.act(json!({ "type": "search", "text": name }));
        self.0.transform(Operation::Hide, Target::Search).unwrap();
        self.lines();
    }

    fn sort_by_count_of_sources(&mut self) -> &mut Self {
        let column = json!({ "metric": TIME, "side": "exclusive", "measure": { "of": "n" } });
        self.act(json!({ "type": "showColumns", "columns": [column], "shown": true }))
            .act(json!({ "type": "sort", "column": column }))
    }

    fn count_of_sources(&mut self) -> Value {
        self.lines()[0]["cells"][2]["exact"].take()
    }
}

#[test]
fn undo_reads_no_source_again() {
    let (mut user, disk) = User::of_database();
    let sorted = user.sort_by_count_of_sources().lines();
    let state = user.0.state();
    let changes: [fn(&mut User); 3] = [
        |user| _ = user.act(json!({ "type": "view", "view": "flat" })),
        |user| user.hide("main"),
        |user| user.0.configure(from_value(json!({ "sources": "0-1" })).unwrap()),
    ];
    for change in changes {
        let before = disk.read_count.load(Relaxed);
        change(&mut user);
        assert_ne!(user.lines(), sorted);
        assert!(disk.read_count.swap(0, Relaxed) > before);
        user.0.restore(Some(&state), Fit::Exact).unwrap();
        assert_eq!(user.lines(), sorted);
        assert_eq!(disk.read_count.load(Relaxed), 0);
    }
}

#[test]
fn the_next_action_tries_a_failed_read_again() {
    let (mut user, disk) = User::of_database();
    disk.is_down.store(true, Relaxed);
    assert_eq!(user.sort_by_count_of_sources().count_of_sources(), "undefined");
    assert!(user.screen()["sourceNotices"][0].as_str().unwrap().contains("the disk is down"));
    disk.is_down.store(false, Relaxed);
    assert_eq!(user.act(json!({ "type": "move", "lines": 1 })).count_of_sources(), "4");
    assert_eq!(user.screen()["sourceNotices"], json!([]));
}

#[test]
fn an_export_and_the_view_do_not_share_a_failure() {
    let (mut user, disk) = User::of_database();
    user.sort_by_count_of_sources();
    let export = |user: &mut User| {
        let (mut job, mut csv) = (user.0.start_export(ExportFormat::Csv).unwrap(), Vec::new());
        while job.work() != Work::Idle {}
        job.write(&mut csv).map(|_| String::from_utf8(csv).unwrap())
    };
    disk.is_down.store(true, Relaxed);
    assert!(export(&mut user).unwrap_err().to_string().contains("the disk is down"));
    assert_eq!(user.screen()["sourceNotices"], json!([]));
    assert_eq!(user.count_of_sources(), "undefined");
    disk.is_down.store(false, Relaxed);
    let csv = export(&mut user).unwrap();
    let column = Vec::from_iter(csv.lines().take(2).map(|line| line.split(',').nth(9).unwrap()));
    assert_eq!(column, [&format!("{TIME} exclusive n"), "4"]);
}

#[test]
fn an_export_is_of_the_view_that_it_started_from() {
    let mut user = User::of_stacks(FOUR_CALLS);
    let (mut job, mut folded) = (user.0.start_export(ExportFormat::Folded).unwrap(), Vec::new());
    user.hide("first");
    job.write(&mut folded).unwrap();
    let mut stacks: Vec<_> = std::str::from_utf8(&folded).unwrap().lines().collect();
    stacks.sort_by_key(|stack| FOUR_CALLS.find(stack));
    assert_eq!(stacks, Vec::from_iter(FOUR_CALLS.lines()));
}

#[test]
fn a_report_leaves_the_view_as_it_is() {
    let mut user = User::of_stacks(FOUR_CALLS);
    let (state, lines) = (user.0.state(), user.lines());
    let (view, depth, mut text) = (Some(View::BottomUp), Some(2), Vec::new());
    user.0.prepare_report(ReportOptions { view, depth, ..ReportOptions::default() });
    assert_eq!(user.lines(), lines);
    user.0.report(&mut text).unwrap();
    assert_eq!(String::from_utf8(text).unwrap().matches(" main\n").count(), 5);
    assert_eq!(user.0.state(), state);
}

#[test]
fn a_click_during_a_transform_selects_the_row_that_was_clicked() {
    for view in ["top-down", "bottom-up"] {
        let mut user = User::of_stacks(FOUR_CALLS);
        user.act(json!({ "type": "view", "view": view }));
        let [first, second] = ["first", "second"].map(|name| user.line(name));
        user.hide("first");
        assert_ne!(user.line("second")["row"], second["row"]);
        assert_eq!(user.click(view, &second)["selection"]["name"], "second");
        let screen = user.click(view, &first);
        assert_eq!(screen["selection"]["name"], "second");
        assert_eq!(screen["remarks"], json!([STALE_ROW]));
    }
}

#[test]
fn a_row_of_another_session_is_refused() {
    let line = User::of_stacks(FOUR_CALLS).line("second");
    let screen = User::of_stacks(FOUR_CALLS).click("top-down", &line);
    assert_eq!((&screen["selectedLine"], &screen["remarks"]), (&json!(0), &json!([STALE_ROW])));
}

#[test]
fn changes_of_settings_add_up() {
    let mut user = User::of_stacks(FOUR_CALLS);
    let mut patch =
        |kind: &str, patch: Value| user.act(json!({ "type": kind, "patch": patch })).screen();
    patch("patchFlame", json!({ "inverted": "flip" }));
    let flame = patch("patchFlame", json!({ "lexical": "flip" }))["flame"].take();
    assert_eq!((&flame["inverted"], &flame["lexical"]), (&json!(true), &json!(true)));
    assert_eq!(patch("patchFlame", json!({ "inverted": "flip" }))["flame"]["inverted"], false);

    patch("patchTrace", json!({ "depth": 3, "filter": "flip" }));
    let trace = patch("patchTrace", json!({ "depth": null }))["trace"].take();
    assert_eq!((&trace["depth"], &trace["filter"]), (&Value::Null, &json!("flip")));

    for wrong in [json!({ "aroundSelection": true, "size": "ten" }), json!({ "sise": 10 })] {
        let screen = patch("patchGraph", wrong);
        assert_eq!(screen["graph"], json!({ "aroundSelection": false, "size": 30 }));
        assert_eq!(screen["remarks"].as_array().unwrap().len(), 1);
    }
}
