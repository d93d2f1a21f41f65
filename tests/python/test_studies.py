import callscope
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::callscope.ProfileWarning")


def test_repeats_give_a_verdict_and_frames(write, tmp_path):
    for side, costs in {"base": [90, 100, 110], "slow": [195, 205]}.items():
        for repeat, cost in enumerate(costs):
            write(f"{side}/run{repeat}.folded", f"main;solve {cost}\n")
    sides = callscope.open(tmp_path / "base", tmp_path / "slow", repeats=True)
    verdict = sides.verdict()
    assert (verdict.kind, verdict.growth_percent) == ("slower", 100)
    study = sides.study("solve")
    assert list(study.to_pandas()["value"]) == [90, 100, 110, 195, 205]
    assert list(study.to_pandas("configurations")["repeats"]) == [3, 2]
    # scipy.stats.t.interval(0.95, 2, 100, 10 / 3**0.5)
    assert sides.to_pandas()["base: samples inclusive low"][0] == pytest.approx(75.158623)


def test_a_verdict_on_pooled_inputs_names_the_option_that_it_lacks(write, tmp_path):
    for name, cost in [("before", 100), ("after", 200)]:
        write(f"{name}.folded", f"main;solve {cost}\n")
    with pytest.raises(callscope.RequestError, match="compare=True"):
        callscope.open(tmp_path / "before.folded", tmp_path / "after.folded").verdict()


def test_a_verdict_names_the_run_that_a_query_has_emptied(write):
    runs = [write("before.folded", "main;old 5\n"), write("after.folded", "main;new 5\n")]
    with pytest.raises(callscope.RequestError, match=r"after\.folded has no total"):
        callscope.open(runs, compare=True).query("old").verdict()


def test_a_model_predicts(write, tmp_path):
    for size in [1, 2, 4, 8, 16]:
        write(f"n{size}.folded", f"main {7 + 3 * size * size}\n")
    runs = callscope.open(tmp_path, labels="n{size}.folded", model="size", predict=100)
    model = runs.study().model
    assert (model.formula, model.predicted) == ("7 + 3 * size^2", pytest.approx(30007))


def test_the_summary_comes_as_a_frame_and_waiting_has_a_cause(write, tmp_path):
    for rank, work in enumerate([1000, 1000, 1000, 3000]):
        write(f"rank{rank}.folded", f"main;solve {work}\nmain;MPI_Barrier {3000 - work}\n")
    run = callscope.open(tmp_path)
    summary = run.summary()
    assert list(summary.to_pandas().loc[0, ["shares.mpi", "efficiency.parallel"]]) == [0.5, 0.5]
    assert [group.ranks for group in summary.groups] == [(range(3),), (range(3, 4),)]
    assert run.findings()[0].cause == "solve"
    assert "I/O 50.0%" in callscope.open(tmp_path, category={"io": "solve"}).summary_report()
