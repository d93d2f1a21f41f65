"""What stands out in an experiment."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Gain:
    """The most that fixing a finding could save.

    Attributes:
        metric: The metric's name.
        value: Unscaled, in the metric's unit.
        percent: In percent of the total.
        seconds: By how much the run would be shorter, where that is known.
    """

    metric: str
    value: float
    percent: float
    seconds: float | None = None


@dataclass(frozen=True)
class Finding:
    """One thing that stands out.

    Attributes:
        kind: The rule that has found it, such as ``"imbalance"`` or ``"regression"``.
        function: In the profile's own spelling. For a loop, it is the function around it.
        message: One sentence.
        evidence: Sentences with the numbers behind it.
        gain: Improvements, and warnings about the data, have none.
        state: The view that shows it. Give it to ``Experiment.restore``.
        run: The run that is held against the baseline, the step of a change, or the outlier.
        cause: The function that is waited for.
        advice: What people usually do about it.
        numbers: Those of the message, as ``callscope findings --format json`` has them.
        part_of: The position in the list of the finding that this one is another side of.
    """

    kind: str
    function: str | None
    message: str
    evidence: tuple[str, ...]
    gain: Gain | None
    state: str = field(repr=False)
    run: str | None = None
    cause: str | None = None
    advice: str = ""
    numbers: tuple[dict[str, Any], ...] = field(default=(), compare=False)
    part_of: int | None = None

    def __str__(self) -> str:
        """The kind, the message and the evidence, as the command prints them."""
        return "\n   ".join([f"[{self.kind}] {self.message}", *self.evidence])


def finding_of(entry: dict[str, Any]) -> Finding:
    """Reads the core's JSON."""
    gain = entry["gain"] and Gain(**entry["gain"])
    lists = {key: tuple(entry[key]) for key in ("evidence", "numbers")}
    return Finding(**{**entry, **lists, "gain": gain})
