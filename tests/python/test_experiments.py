import http.server
import json
import multiprocessing
import os
import shutil
import subprocess
import sys

import callscope
import pytest
from conftest import FIXTURES, TIME, serving

pytestmark = pytest.mark.filterwarnings("ignore::callscope.ProfileWarning")


def costs(experiment, metric="samples"):
    return {row["path"]: row[f"{metric} inclusive"] for row in experiment.table(paths=True)}


@pytest.fixture
def before_and_after(write):
    return [
        write("before.folded", "main;solve 400\nmain;print 600\n"),
        write("after.folded", "main;solve 700\nmain;print 600\n"),
    ]


def test_inputs_are_pooled_or_compared(before_and_after):
    assert costs(callscope.open(*before_and_after))["main;solve"] == 1100
    runs = callscope.open(before_and_after, compare=True)
    assert [run.name for run in runs.runs] == ["before.folded", "after.folded"]
    assert costs(runs.hide("main"), "after.folded: samples")["solve"] == 700


def test_labels_choose_runs(write, tmp_path):
    for ranks in [1, 2]:
        for rank in range(ranks):
            write(f"np{ranks}/rank{rank}.folded", "main 10\n")
    chosen = callscope.open(tmp_path, labels="np{ranks}/rank{rank}.folded", where={"ranks": [2, 4]})
    assert [(run.ranks, run.labels) for run in chosen.runs] == [(2, {"ranks": "2"})]


def test_transforms_chain_and_leave_the_original():
    run = callscope.open(FIXTURES / "solver.folded")
    waiting = run.hide("exchange").query("MPI_Wait").transform("drop", '"write output"')
    assert costs(waiting) == dict.fromkeys(
        ["<total>", "main", "main;solve", "main;solve;MPI_Wait"], 20
    )
    assert "main;write output" not in costs(run.prune(15))
    assert costs(run)["<total>"] == 100
    assert costs(callscope.open(FIXTURES / "solver.folded", state=waiting.link)) == costs(waiting)


def test_a_pattern_gives_ids(solver):
    frame = solver.to_pandas().set_index("id")
    assert frame.loc[solver.matches("loop > MPI_*"), f"{TIME} inclusive"].tolist() == [16]


def test_findings_are_objects_with_a_view(before_and_after):
    runs = callscope.open(before_and_after, compare=True)
    first = runs.findings()[0]
    assert (first.kind, first.function, first.gain.value, first.gain.percent) == (
        "regression",
        "solve",
        300,
        30,
    )
    assert runs.restore(first.state).selection()["name"] == "solve"


def test_a_gate_judges_even_what_was_pooled(before_and_after):
    runs = callscope.open(before_and_after)
    assert "30.0%" in runs.regression(29)
    assert runs.regression(30, "total") is None


def test_a_report_is_the_commands(solver):
    flags = ["--hide", "solve", "--derive", f"half={{{TIME}}} / 2", "--stats"]
    printed = subprocess.check_output(
        ["callscope", "report", FIXTURES / "solver.xml", *flags], text=True
    )
    assert solver.derive(half=f"{{{TIME}}} / 2").hide("solve").report(stats=True) == printed


def test_all_works_where_no_thread_can_be_started():
    script = """
import sys, callscope
run = callscope.open(sys.argv[1])
print(sum(row["CPUTIME (usec) inclusive"] for row in run.table(per_source=True, depth=0)))
"""
    # No thread gets a stack of this size. A limit on the number of threads would not bind root.
    settings = {**os.environ, "RUST_MIN_STACK": str(2**60)}
    command = [sys.executable, "-c", script, FIXTURES / "synthetic-v4"]
    assert float(subprocess.check_output(command, env=settings)) == 8248147


def test_an_export_opens_again_and_spares_the_inputs(write, tmp_path):
    run = callscope.open(write("a.folded", "main;f 2\n"))
    run.export(tmp_path / "out.pb.gz", "pprof")
    assert list(costs(callscope.open(tmp_path / "out.pb.gz")).values()) == [2, 2, 2]
    run.export(tmp_path / "out.html", "html")
    assert f'"state":"{run.state}"' in (tmp_path / "out.html").read_text()
    with pytest.raises(callscope.RequestError, match="one of the inputs"):
        run.export(tmp_path / "a.folded", "folded")


def test_an_address_and_a_link_open(host, tmp_path):
    shutil.copytree(FIXTURES / "synthetic-v4", tmp_path / "db")
    run = callscope.open(f"{host}db/")
    assert run.to_pandas(per_source=True, depth=0)["CPUTIME (usec) inclusive"].sum() == 8248147
    assert callscope.open(state=run.link).title == callscope.open(run.link).title == run.title
    link = host + run.hide("main").link
    again = callscope.open(link)
    assert "main" not in set(again.to_pandas()["name"])
    assert again.link.startswith(f"{host}#url={host}db/&state=")


def test_errors_have_kinds_and_our_messages(solver, write, host):
    for kind, message, call in [
        (FileNotFoundError, "no such file", lambda: callscope.open("nowhere")),
        (callscope.NotFoundError, "404", lambda: callscope.open(f"{host}nowhere")),
        (callscope.FormatError, "not a profile", lambda: callscope.open(write("a", "\0"))),
        (ValueError, 'no metric "joules"', lambda: solver.to_pandas(metric="joules")),
        (callscope.RequestError, "sideways.*top-down", lambda: solver.table(view="sideways")),
        (callscope.RequestError, "--derive x", lambda: solver.derive(x="1 +")),
        (callscope.RequestError, "percent", lambda: solver.prune(-1)),
        (callscope.RequestError, "damaged", lambda: solver.restore("2.abc")),
        (TypeError, "per_rank", lambda: solver.to_pandas(per_rank=True)),
    ]:
        with pytest.raises(kind, match=message):
            call()


def test_what_is_skipped_is_a_warning_at_the_users_line(write, tmp_path):
    write("rank0.folded", "main 1\n"), write("rank1.folded", "")
    with pytest.warns(callscope.ProfileWarning, match="rank1.folded") as caught:
        run = callscope.open(tmp_path)
    assert caught[0].filename == __file__
    assert str(caught[0].message) in run.notices


def test_a_database_that_is_written_anew_is_not_misread(tmp_path):
    database = shutil.copytree(FIXTURES / "synthetic-v4", tmp_path / "db")
    run = callscope.open(database)
    with (database / "profile.db").open("ab") as file:
        file.write(b"\0")
    with pytest.raises(callscope.ReadError, match="overwritten after it was opened"):
        run.to_pandas(per_source=True)
    assert json.loads(run.report("json"))["metrics"][0]["total"] == 8248147


def test_a_restored_view_has_all_rows_in_every_form(solver, tmp_path):
    restored = solver.restore(solver.state)
    assert restored.report("csv") == solver.report("csv")
    restored.export(tmp_path / "long.csv", "csv", per_source=True)
    assert (tmp_path / "long.csv").read_text() == solver.report("csv", per_source=True)


def test_warnings_are_of_the_final_view_and_of_the_link(before_and_after, solver):
    pooled = callscope.open(before_and_after).state
    assert callscope.open(before_and_after, state=pooled, compare=True).notices == []
    with pytest.warns(callscope.ProfileWarning, match="CPUTIME"):
        callscope.open(FIXTURES / "solver.folded", state=solver.state, hide="kernel")


def test_a_viewer_never_shows_other_data_than_python_has(write, tmp_path):
    write("run/rank0.folded", "main;f 1\n")
    (tmp_path / "run/rank1.folded").symlink_to(write("elsewhere.folded", "main;f 2\n"))
    run = callscope.open(tmp_path / "run")
    assert run.show()._files.size("run/rank1.folded") == len("main;f 2\n")
    write("run/rank0.folded", "main;f 100\n")
    for call in [run.show, lambda: run.export(tmp_path / "copy.html", "html")]:
        with pytest.raises(callscope.ReadError, match=r"rank0\.folded: it was overwritten"):
            call()


def test_a_viewer_takes_a_link_as_its_state(solver):
    viewer, hidden = solver.show(), solver.hide("solve")
    viewer.state = hidden.link
    assert viewer.state == hidden.state


def test_a_forked_process_has_connections_of_its_own():
    clients = []

    class Ranges(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            clients.append(self.client_address)
            path = FIXTURES / self.path[1:]
            start, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            whole = path.read_bytes() if path.is_file() else b""
            part = whole[start : last + 1]
            self.send_response(206 if whole else 404)
            self.send_header("Content-Range", f"bytes {start}-{start + len(part) - 1}/{len(whole)}")
            self.send_header("Content-Length", str(len(part)))
            self.end_headers()
            self.wfile.write(part)

    with serving(Ranges) as address:
        run = callscope.open(f"{address}synthetic-v4/")
        of_parent, clients = set(clients), []
        child = multiprocessing.get_context("fork").Process(
            target=run.table, kwargs={"per_source": True}
        )
        child.start()
        child.join()
    assert child.exitcode == 0
    assert clients and of_parent.isdisjoint(clients)
