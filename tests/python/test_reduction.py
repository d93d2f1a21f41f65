"""``callscope.reduce``, and databases as Hatchet reads them."""

import multiprocessing
import os
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import callscope
import pytest
from hatchet import GraphFrame

pytestmark = pytest.mark.filterwarnings("ignore::callscope.ProfileWarning")
RANKS = 20


@pytest.fixture
def ranks(write):
    """Rank r has r + 1 samples in ``solve``, 1 ms apart, and one in a function of its own."""
    for rank in range(RANKS):
        leaves = ["solve"] * (rank + 1) + [f"only{rank}"]
        samples = (
            f"app {100 + rank} {5 + tick / 1000:.6f}: 1000000 cpu-clock:\n"
            f"\t401000 {leaf}+0x1 (/bin/app)\n\t402000 main+0x1 (/bin/app)\n\n"
            for tick, leaf in enumerate(leaves)
        )
        path = write(f"run/rank{rank}.perf", "".join(samples))
    return path.parent


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.db")}


@pytest.mark.parametrize("share", [1, 3])
def test_the_result_is_that_of_one_process_in_any_order(ranks, tmp_path, share):
    callscope.reduce(ranks, tmp_path / "one")
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        paths = sorted(ranks.iterdir(), reverse=True)
        callscope.reduce(paths, tmp_path / "many", executor=pool, share=share)
    one, many = (callscope.open(tmp_path / name) for name in ("one", "many"))
    frame, other = (
        own.to_pandas(view="bottom-up", per_source=True).sort_values(["name", "rank"])
        for own in (one, many)
    )
    columns = ["name", "rank", "cpu-clock inclusive", "cpu-clock exclusive"]
    assert frame[columns].values.tolist() == other[columns].values.tolist()
    solve = other[other.name == "solve"]
    assert solve["cpu-clock inclusive"].tolist() == [1e6 * (rank + 1) for rank in range(RANKS)]
    assert one.summary_report("text") == many.summary_report("text")
    assert "21.0 ms elapsed" in many.summary_report("text")
    assert sorted(own.name for own in tmp_path.iterdir()) == ["many", "one", "run"]


@pytest.mark.parametrize("name", ["other/tau-cpi-mpi", "hpctoolkit/raw-loops-perf"])
def test_the_threads_of_one_folder_are_divided(corpus, tmp_path, name):
    callscope.reduce(corpus / name, tmp_path / "database", share=1)
    whole, reduced = (callscope.open(own) for own in (corpus / name, tmp_path / "database"))
    frame, other = (
        own.to_pandas(view="bottom-up", per_source=True).query("kind == 'function'")
        for own in (whole, reduced)
    )
    column = next(own for own in frame.columns if own.endswith(" exclusive"))
    sums = [own.groupby(["name", "source"])[column].sum().to_dict() for own in (frame, other)]
    assert sums[1] == pytest.approx(sums[0])


class Flaky(ThreadPoolExecutor):
    """Its first tasks fail, as those of a worker that has died do."""

    def __init__(self, failures):
        super().__init__(2)
        self.failures = failures

    def submit(self, function, /, *args):
        self.failures -= 1
        return super().submit(*((function, *args) if self.failures < 0 else (divmod, 1, 0)))


class Dying(ProcessPoolExecutor):
    def submit(self, function, /, *args):
        return super().submit(os._exit, 1)


def test_a_failure_costs_a_retry_or_an_error_and_leaves_nothing(ranks, tmp_path):
    callscope.reduce(ranks, tmp_path / "sound", share=5)
    callscope.reduce(ranks, tmp_path / "retried", executor=Flaky(3), share=5)
    assert files_of(tmp_path / "retried") == files_of(tmp_path / "sound")
    for executor in (Flaky(100), Dying(2, multiprocessing.get_context("spawn"))):
        with executor, pytest.raises(callscope.ReadError, match="no database was written"):
            callscope.reduce(ranks, tmp_path / "failed", executor=executor, share=5)
    assert sorted(own.name for own in tmp_path.iterdir()) == ["retried", "run", "sound"]
    with pytest.raises(callscope.RequestError, match="exists already"):
        callscope.reduce(ranks, tmp_path / "sound")


def test_a_damaged_file_is_named_and_the_database_remembers_it(ranks, tmp_path):
    (ranks / "rank4.perf").write_text("")
    with pytest.warns(callscope.ProfileWarning, match="rank4.perf"):
        callscope.reduce(ranks, tmp_path / "database", share=5)
    notices = " ".join(callscope.open(tmp_path / "database").notices)
    assert "had no file when the database was written: 4." in notices


def test_hatchet_reads_the_sums_and_every_rank(solver, ranks, tmp_path):
    solver.export(tmp_path / "solver", "hpctoolkit")
    callscope.reduce(ranks, tmp_path / "perf", share=5)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        sums = GraphFrame.from_hpctoolkit_latest(str(tmp_path / "solver")).dataframe
    solve = sums[sums.name == "function: solve"]
    assert (solve["time (inc)"].max(), solve["time"].sum()) == (97, 61)
    each = GraphFrame.from_hpctoolkit_latest(
        str(tmp_path / "perf"), parallel_profiles_mode=True, metric_names=["cpu-clock"]
    )
    solve = each.dataframe[each.dataframe.name == "function: solve"].droplevel("node")
    by_rank = solve["cpu-clock"].rename(each.metadata["rank"]).to_dict()
    assert by_rank == {rank: 1e6 * (rank + 1) for rank in range(RANKS)}
