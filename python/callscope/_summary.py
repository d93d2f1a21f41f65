"""Where the time of each run went."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from callscope._errors import optional

if TYPE_CHECKING:
    import pandas


class Summary:
    """The categories of time and POP's efficiencies. ``Experiment.summary`` makes one.

    Attributes:
        runs: One dictionary for each run, as ``callscope summary --format json`` has it.
        groups: The ranks of the leading run that behave alike, or its threads if it has one rank.
    """

    def __init__(self, document: dict[str, Any]) -> None:
        """Reads the core's JSON."""
        self.runs: list[dict[str, Any]] = document["runs"]
        of_ranks = document["map"] or {"groups": []}
        self.groups: list[Group] = [
            Group(
                tuple(range(first, last + 1) for first, last in own["ranges"]),
                tuple(zip(of_ranks["functions"], own["costs"])),
            )
            for own in of_ranks["groups"]
        ]

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each run, with columns such as ``shares.mpi`` and ``efficiency.parallel``.

        A category that a run lacks is 0, and what can't be known is NaN.
        """
        names = {name: 0.0 for run in self.runs for name in run["shares"] or {}}
        runs = [{**run, "shares": run["shares"] and names | run["shares"]} for run in self.runs]
        frame: pandas.DataFrame = optional("pandas", "pandas").json_normalize(runs)
        return frame


@dataclass(frozen=True)
class Group:
    """Ranks that behave alike.

    Attributes:
        ranks: Their numbers.
        costs: Each of the costliest functions, with its mean cost on them in the metric's unit.
    """

    ranks: tuple[range, ...]
    costs: tuple[tuple[str, float], ...]
