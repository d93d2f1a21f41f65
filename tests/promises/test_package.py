"""A program that uses every public item of the Python package.

This file is never edited to fit a change: if it fails, the change has broken a promise. Its numbers
are those of the stacks that it writes.
"""

import json
from concurrent.futures import ThreadPoolExecutor

import callscope
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::callscope.ProfileWarning")

COST = "samples inclusive"


@pytest.fixture
def write(tmp_path):
    def write(name, stacks):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(stacks)
        return tmp_path / name

    return write


@pytest.fixture
def ranks(write):
    return [
        write(f"job/rank{rank}.folded", f"main;solve {work}\nmain;MPI_Barrier {4000 - work}\n")
        for rank, work in enumerate([1000, 1000, 1000, 3000])
    ]


def costs(rows):
    return {row["name"]: row[COST] for row in rows}


def test_tables(ranks):
    run = callscope.open(ranks)
    assert isinstance(run, callscope.Experiment)
    assert all(isinstance(own, str) for own in [callscope.__version__, run.title, *run.notices])
    ((only,), (metric,)) = run.runs, run.metrics
    assert isinstance(only, callscope.Run) and isinstance(metric, callscope.Metric)
    assert (only.name, only.ranks, only.labels, only.repeats) == ("job", 4, {}, 1)
    assert (metric.name, metric.formula, metric.is_additive) == ("samples", None, True)
    assert metric.unit in (None, "samples")

    table = run.table(view="top-down", depth=2, metric="samples", stats=True, paths=True)
    assert isinstance(table, callscope.Table)
    assert (len(table), table.metrics, table.notices) == (4, [metric], [])
    _, main, _, solve = table
    place = {"parent": main["id"], "depth": 2, "kind": "function", "path": "main;solve"}
    unknown = dict.fromkeys(["file", "line", "call_line", "module"])
    statistics = {f"{COST} n": 4, f"{COST} mean": 1500, f"{COST} min": 1000, f"{COST} max": 3000}
    rest = {"incomplete": False, "apart": False, "samples exclusive": 6000}
    assert solve.items() >= (place | unknown | statistics | rest).items()
    assert run.matches("main > solve") == [solve["id"]]
    assert list(costs(run.table(hot_path=True))) == ["<total>", "main", "MPI_Barrier"]

    long = [row for row in run.table(per_source=True, zeros=True) if row["name"] == "solve"]
    assert [(row["rank"], row[COST]) for row in long][2:] == [(2, 1000), (3, 3000)]
    assert long[0].keys() >= {"run", "thread", "source"}
    for frame in [run.to_pandas(), run.to_polars(), table.to_pandas(), table.to_polars()]:
        assert list(frame[COST]) == [16000, 16000, 10000, 6000]
    assert all("arrow_array_stream" in repr(own.__arrow_c_stream__()) for own in [run, table])
    assert run.to_hatchet(per_source=True).dataframe["samples"].sum() == 16000


def test_questions(ranks, write):
    run = callscope.open(ranks)
    only_solve = {"<total>": 6000, "main": 6000, "solve": 6000}
    assert costs(run.query("solve").table()) == only_solve
    assert costs(run.transform("drop", "MPI_*").table()) == only_solve
    assert "solve" not in costs(run.hide("solve").table())
    assert "solve" not in costs(run.prune(below=50).table())
    derived = run.derive({"half": "samples / 2"}, twice="samples * 2").with_metric("twice")
    for link in [derived.state, derived.link]:
        assert run.restore(link).selection()["half inclusive"] == 8000
    assert derived.show(height=300).experiment.selection()["twice inclusive"] == 32000
    viewer = derived.show()
    assert (viewer.state, viewer.link) == (derived.state, derived.link)
    assert (viewer.height, viewer.selection["name"]) == (640, "<total>")

    at_once = {"derive": "third=samples / 3", "hide": "main", "query": "solve", "prune": 1}
    opened = callscope.open(*ranks, state=derived.state, formulas=None, **at_once)
    assert next(iter(opened.table()))["third inclusive"] == 2000


def test_findings_and_the_summary(ranks):
    run = callscope.open(ranks, category={"io": "save_*"})
    finding = run.findings()[0]
    assert isinstance(finding, callscope.Finding) and isinstance(finding.gain, callscope.Gain)
    assert (finding.function, finding.cause) == ("MPI_Barrier", "solve")
    assert (finding.run, finding.part_of, finding.gain.seconds) == (None, None, None)
    assert finding.gain.metric == "samples"
    assert finding.gain.value == pytest.approx(finding.gain.percent * 160)
    assert all([finding.kind, finding.message, finding.evidence, finding.advice, finding.numbers])
    assert run.restore(finding.state).selection()["name"] == "MPI_Barrier"

    summary = run.summary(function=None)
    assert isinstance(summary, callscope.Summary)
    assert summary.runs[0]["shares"]["mpi"] == summary.to_pandas()["shares.mpi"][0] == 0.625
    group = summary.groups[0]
    assert isinstance(group, callscope.Group)
    assert (group.ranks, dict(group.costs)["solve"]) == ((range(3),), 1000)
    assert "62.5%" in run.summary_report(format="text")


def test_repeats(write, tmp_path):
    for side, all_costs in {"base": [90, 100, 110], "slow": [195, 205]}.items():
        for repeat, cost in enumerate(all_costs):
            write(f"{side}/run{repeat}.folded", f"main;solve {cost}\n")
    folders = [tmp_path / "base", tmp_path / "slow"]
    sides = callscope.open(folders, repeats=True, leave_out=[], history=False)
    verdict = sides.verdict()
    assert isinstance(verdict, callscope.Verdict)
    assert (verdict.kind, verdict.growth_percent, verdict.repeats_needed) == ("slower", 100, None)
    assert verdict.growth_interval[0] < 100 < verdict.growth_interval[1] and verdict.message
    assert sides.regression(above=10, gate="total") and sides.regression(above=200) is None
    study = sides.study("solve", exclusive=True)
    assert isinstance(study, callscope.Study)
    assert (study.metric, study.unit) == ("samples", sides.metrics[0].unit)
    assert (study.changes, study.model) == ([], None)
    assert [own["value"] for own in study.runs] == [90, 100, 110, 195, 205]
    assert [own["mean"] for own in study.configurations] == [100, 200]
    assert len(study.to_pandas(table="configurations")) == 2

    chosen = {"labels": "{side}/run{n}.folded", "where": {"n": [0, 1]}, "group_by": "side"}
    assert [run.repeats for run in callscope.open(tmp_path, **chosen).runs] == [2, 2]
    assert len(callscope.open(folders, compare=True, scaling=None).runs) == 2


def test_models(write, tmp_path):
    for size in [1, 2, 4, 8, 16]:
        write(f"n{size}.folded", f"main {7 + 3 * size * size}\n")
    runs = callscope.open(tmp_path, labels="n{size}.folded", model="size", predict=100)
    model = runs.study().model
    assert isinstance(model, callscope.Model)
    assert (model.label, model.formula, model.x) == ("size", "7 + 3 * size^2", 100)
    assert [model.low, model.predicted, model.high] == pytest.approx([30007] * 3, rel=0.01)
    assert model.caveat is None or isinstance(model.caveat, str)


def test_files(ranks, tmp_path):
    run = callscope.open(ranks)
    assert json.loads(run.report(format="json", depth=0))["metrics"][0]["total"] == 16000
    run.export(out=tmp_path / "out.folded", to="folded", whole_counts=True)
    assert "main;solve 6000\n" in (tmp_path / "out.folded").read_text()
    run.export(tmp_path / "out.html", "html", no_source=True)
    assert (tmp_path / "out.html").read_text().lower().startswith("<!doctype html>")
    with ThreadPoolExecutor() as executor:
        callscope.reduce(paths=ranks, out=tmp_path / "db", executor=executor, share=2, retries=0)
    assert costs(callscope.open(tmp_path / "db").table())["solve"] == 6000


def test_errors(ranks, write, tmp_path):
    with pytest.raises(callscope.NotFoundError):
        callscope.open(tmp_path / "nowhere")
    with pytest.raises(callscope.FormatError):
        callscope.open(write("zeros.bin", "\0" * 9))
    with pytest.raises(callscope.RequestError):
        callscope.open(ranks, metric="none")
    for kind, usual in {
        callscope.NotFoundError: FileNotFoundError,
        callscope.ReadError: OSError,
        callscope.RequestError: ValueError,
        callscope.FormatError: Exception,
        callscope.LimitError: Exception,
    }.items():
        assert issubclass(kind, callscope.Error) and issubclass(kind, usual)
    assert issubclass(callscope.ProfileWarning, UserWarning)
