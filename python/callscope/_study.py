"""One row over all runs, and the verdict on a comparison."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from callscope._errors import optional

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Verdict:
    """How the worst run compares with the baseline.

    Attributes:
        kind: Whether its total differs by more than noise.
        message: That as a sentence, with its numbers.
        growth_percent: In percent of the baseline's total.
        growth_interval: The 95% interval of that. It takes repeats.
        repeats_needed: How many repeats of each would settle an unclear verdict.
    """

    kind: Literal["slower", "faster", "same", "unclear"]
    message: str
    growth_percent: float
    growth_interval: tuple[float, float] | None
    repeats_needed: int | None


@dataclass(frozen=True)
class Model:
    """The law that fits a row's cost per rank.

    Attributes:
        label: What it is a function of.
        formula: In the metric's unit.
        caveat: Why it should not be trusted, if it shouldn't.
        x: The label's value that ``predicted`` is for.
        predicted: The cost per rank there.
        low: The lower end of its 95% interval.
        high: The upper end.
    """

    label: str
    formula: str
    caveat: str | None
    x: float
    predicted: float
    low: float
    high: float


class Study:
    """A function's cost, or the total, over all runs. ``Experiment.study`` makes one.

    Its tables are lists of dictionaries, which pandas and Polars take as they are.

    Attributes:
        metric: The metric's name.
        unit: The unit of all values.
        runs: For each run: ``run``, ``configuration``, ``ranks``, ``value``, ``outlier``, and the
            labels in which the runs differ. One that is left out has no configuration.
        configurations: For each: ``name``, ``repeats``, ``ranks``, ``mean``, ``low``, ``high``,
            ``per_rank``, and in a scaling study ``speed_up``, ``efficiency`` and ``loss``.
        changes: For each change in a history: ``configuration``, ``before`` and ``after``.
        model: Present if the experiment has one.
    """

    def __init__(self, document: dict[str, Any]) -> None:
        """Reads the core's JSON."""
        names = dict(enumerate(own["name"] for own in document["configurations"]))
        self.metric: str = document["metric"]
        self.unit: str | None = document["unit"]
        self.runs: list[dict[str, Any]] = []
        for run in document["runs"]:
            own = {"run": run["name"], "configuration": names.get(run["configuration"])}
            own |= {key: run[key] for key in ("ranks", "value", "outlier")}
            labels = zip(document["labels"], run["labels"])
            self.runs.append(own | {name: value for name, value in labels if name not in own})
        self.configurations: list[dict[str, Any]] = [
            {key: value for key, value in own.items() if key != "id"}
            for own in document["configurations"]
        ]
        self.changes: list[dict[str, Any]] = [
            {**own, "configuration": names[own["configuration"]]} for own in document["changes"]
        ]
        self.model: Model | None = document["model"] and Model(**document["model"])

    def to_pandas(
        self, table: Literal["runs", "configurations", "changes"] = "runs"
    ) -> pandas.DataFrame:
        """One of the tables, as a pandas frame."""
        frame: pandas.DataFrame = optional("pandas", "pandas").DataFrame(getattr(self, table))
        return frame
