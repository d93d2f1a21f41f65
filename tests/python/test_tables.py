import gc
import io
import json
import subprocess

import callscope
import pandas as pd
import polars as pl
import pytest
from conftest import FIXTURES, TIME

INCLUSIVE, EXCLUSIVE = f"{TIME} inclusive", f"{TIME} exclusive"


def by_rank(frame, name, column=INCLUSIVE):
    rows = frame[frame["name"] == name]
    return dict(zip(rows["rank"], rows[column]))


def test_rows_have_ids_parents_and_paths(solver):
    frame = solver.to_pandas(paths=True).set_index("id")
    assert frame["parent"].isna().tolist() == [True] + [False] * (len(frame) - 1)
    solve = frame[frame["name"] == "solve"].iloc[0]
    assert solve[["kind", "file", "line", "call_line", "depth", "path"]].tolist() == [
        *("function", "./src/main.c", 20, 8, 3),
        "<program root>;main;solve",
    ]
    assert (solve[INCLUSIVE], solve[EXCLUSIVE]) == (97, 61)
    assert frame.loc[solve["parent"], "name"] == "main"


@pytest.mark.parametrize("view", ["top-down", "bottom-up", "flat", "inlining"])
def test_an_id_outlasts_sorting_and_cutting(solver, view):
    whole = {row["id"]: row["path"] for row in solver.table(view=view, depth=9, paths=True)}
    for keywords in [
        {"depth": 2},
        {"hot_path": True},
        {"metric": "GXCOPY:H2D (B)"},
        {"per_source": True},
    ]:
        for row in solver.table(view=view, paths=True, **keywords):
            assert whole[row["id"]] == row["path"]


def test_pandas_polars_and_plain_rows_agree(solver):
    table = solver.derive(none=f"{{{TIME}}} / 0").table(per_source=True, paths=True)
    frame = table.to_pandas()
    assert frame.astype(object).where(frame.notna(), None).to_dict("records") == list(table)
    assert pl.DataFrame(table).to_dicts() == list(table)
    assert pl.DataFrame(solver).equals(solver.to_polars())
    frame.loc[0, INCLUSIVE] = 7
    assert table.to_pandas().loc[0, INCLUSIVE] == 50


def test_a_frame_owns_its_values(solver):
    table = solver.table()
    first, second = table.to_pandas(), table.to_pandas()
    expected = second.copy(deep=True)
    first.loc[0, ["id", "line", "incomplete", first.columns[-1]]] = [7, 8, True, 9.5]
    assert list(first.loc[0, ["id", "line", "incomplete", first.columns[-1]]]) == [7, 8, True, 9.5]
    assert table.to_pandas().equals(expected)
    del table, first
    gc.collect()
    assert second.equals(expected)


def test_a_table_without_rows_makes_a_frame(solver):
    table = solver.query("absent").table(per_source=True)
    assert (len(table.to_pandas()), len(table.to_polars()), list(table)) == (0, 0, [])
    assert list(table.to_pandas().columns) == table.to_polars().columns


def test_statistics_are_over_the_ranks(solver):
    frame = solver.to_pandas(view="bottom-up", stats=True).set_index("name")
    statistics = [f"{INCLUSIVE} {name}" for name in ["n", "mean", "min", "max", "stddev"]]
    assert frame.loc["MPI_Wait", statistics].tolist() == [2, 14, 2, 26, 12]


def test_each_rank_has_its_values_and_zeros_on_request(solver):
    frame = solver.to_pandas(view="bottom-up", per_source=True)
    assert by_rank(frame, "MPI_Wait") == {0: 2, 1: 26}
    assert by_rank(frame, "solve", EXCLUSIVE) == {0: 39, 1: 22}
    assert by_rank(frame, "dot") == {0: 8}
    dense = solver.to_pandas(view="bottom-up", per_source=True, zeros=True)
    assert by_rank(dense, "dot") == {0: 8, 1: 0}


def test_a_formula_is_applied_to_each_source(solver):
    shares = solver.derive(share=f"{{{TIME}}} / total({{{TIME}}})", top=f"max({{{TIME}}})")
    with pytest.warns(callscope.ProfileWarning, match="Left out.*top"):
        frame = shares.to_pandas(view="bottom-up", per_source=True)
    assert by_rank(frame, "MPI_Wait", "share inclusive") == {0: 2 / 50, 1: 26 / 50}


def test_recursion_counts_once_for_each_source(write):
    files = [write("rank0.folded", "f;f;g 3\nf 1\n"), write("rank1.folded", "f;g;f 5\n")]
    frame = callscope.open(files).to_pandas(view="bottom-up", per_source=True)
    assert by_rank(frame, "f", "samples inclusive") == {0: 4, 1: 5}


@pytest.mark.filterwarnings("ignore::callscope.ProfileWarning")
def test_runs_are_rows_of_the_long_table_in_one_unit():
    runs = callscope.open(FIXTURES / "solver.xml", FIXTURES / "synthetic-v4", compare=True)
    totals = runs.to_pandas(per_source=True, depth=0).groupby("run")[INCLUSIVE].sum()
    assert totals.to_dict() == pytest.approx({"solver.xml": 100, "synthetic-v4": 8.248147})


def test_the_command_gives_the_same_long_table(solver):
    printed = subprocess.check_output(
        ["callscope", "report", FIXTURES / "solver.xml", "--per-source"]
    )
    frame = solver.to_pandas(per_source=True)
    pd.testing.assert_frame_equal(
        pd.read_csv(io.BytesIO(printed), dtype=frame.dtypes.to_dict()), frame
    )


@pytest.mark.filterwarnings("ignore::callscope.ProfileWarning")
@pytest.mark.parametrize("name", ["v4-gpu-mpi-derived", "v4-lulesh-mpi", "v4-kernel-recursion"])
def test_the_sources_of_a_real_database_add_up_to_hpcviewers_values(corpus, name):
    expected = json.loads((corpus / f"hpctoolkit/{name}.expected.json").read_text())
    run = callscope.open(corpus / "hpctoolkit" / name)
    long = run.to_pandas(view="bottom-up", per_source=True)
    sums = long.groupby(["id", "name"]).sum(numeric_only=True)
    for metric in expected["metrics"]:
        for function in metric["functions"]:
            found = sums.xs(function["name"], level="name")
            for side in ["inclusive", "exclusive"]:
                near = pytest.approx(function[side], abs=1e-9 * metric["total"])
                assert near in found[f"{metric['name']} {side}"].tolist()


def test_hatchet_adds_up_to_the_same_totals(solver):
    frame = solver.to_hatchet()
    before = frame.dataframe[f"{TIME} (inc)"].copy()
    assert frame.dataframe[TIME].sum() == 100
    frame.update_inclusive_columns()
    pd.testing.assert_series_equal(frame.dataframe[f"{TIME} (inc)"], before)
    waiting = frame.filter(lambda row: row["name"] == "wait.c:41", num_procs=1)
    assert waiting.dataframe[TIME].sum() == 28
    assert "MPI_Wait" in frame.tree()


def test_hatchet_leads_with_the_same_metric(solver):
    assert solver.to_hatchet().default_metric == TIME
    twice = solver.derive(twice=f"2 * {{{TIME}}}").with_metric("twice")
    assert twice.to_hatchet().default_metric == "twice"


@pytest.mark.parametrize("name", ["rank", "name", "id"])
def test_a_metric_takes_no_column_of_hatchet(name):
    run = callscope.open(FIXTURES / "solver.folded").derive({name: "2 * samples"})
    frame = run.to_hatchet(per_source=True)
    assert frame.dataframe.columns.is_unique
    assert frame.dataframe[f"{name} (exc)"].sum() == 200
    assert "nan" not in frame.tree()


@pytest.mark.filterwarnings("ignore::callscope.ProfileWarning")
def test_repeats_are_not_given_to_hatchet_as_threads(tmp_path):
    for name, cost in [("first", 10), ("second", 20)]:
        (tmp_path / f"{name}.folded").write_text(f"main {cost}\n")
    repeats = callscope.open(tmp_path, repeats=True)
    assert repeats.to_hatchet().dataframe[f"{tmp_path.name}: samples"].sum() == 15
    with pytest.raises(callscope.RequestError, match="repeat"):
        repeats.to_hatchet(per_source=True)


def test_a_category_is_collapsed(tmp_path):
    (tmp_path / "a.folded").write_text("main;MPI_Wait;PMPI_Wait 3\nmain;solve;kernel 4\n")
    run = callscope.open(tmp_path / "a.folded").transform("collapse-module", "* [category = mpi]")
    own = {row["name"]: row["samples exclusive"] for row in run.table()}
    assert own == {"<total>": 0, "main": 0, "solve": 0, "kernel": 4, "MPI_Wait": 3}


def test_hatchet_gets_each_rank(solver):
    frame = solver.to_hatchet(per_source=True)
    assert frame.dataframe.index.names == ["node", "rank"]
    assert frame.dataframe[TIME].groupby("rank").sum().to_dict() == {0: 50, 1: 50}
    frame.drop_index_levels("max")
    assert frame.dataframe.set_index("name").loc["solve", f"{TIME} (inc)"] == 49


@pytest.mark.filterwarnings("ignore::callscope.ProfileWarning")
@pytest.mark.parametrize("view", ["bottom-up", "flat", "inlining"])
def test_ids_of_a_real_database_are_unique_and_join(corpus, view):
    for name in ["v4-lulesh-mpi", "v4-kernel-recursion"]:
        run = callscope.open(corpus / "hpctoolkit" / name)
        whole = run.to_pandas(view=view, depth=40, paths=True).set_index("id")["path"]
        assert whole.index.is_unique
        hot = run.to_pandas(view=view, hot_path=True, depth=40, paths=True)
        assert whole[hot["id"]].tolist() == hot["path"].tolist()


@pytest.mark.filterwarnings("ignore::callscope.ProfileWarning")
def test_hatchet_works_on_threads_and_streams(corpus):
    frame = callscope.open(corpus / "hpctoolkit/v4-gpu-openacc").to_hatchet(per_source=True)
    assert frame.dataframe.index.names == ["node", "rank", "thread"]
    assert "<total>" in frame.tree()
    with pytest.raises(callscope.RequestError, match="one run"):
        callscope.open([FIXTURES / "solver.xml"] * 2, compare=True).to_hatchet(per_source=True)


def test_a_cube_file_gives_each_ranks_values():
    frame = callscope.open(FIXTURES / "seeds/cube/a.cubex").to_pandas(per_source=True)
    assert by_rank(frame, "main", "time inclusive") == {0: 10, 1: 10}
