"""Keywords, on their way to the core."""

from __future__ import annotations

import json
import math
import operator
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict, Union

from callscope._errors import RequestError

Path = Union[str, "os.PathLike[str]"]
Texts = Union[str, Iterable[str]]
Pairs = Union[Texts, Mapping[str, Any]]

View = Literal["top-down", "bottom-up", "flat", "inlining"]
ExportFormat = Literal[
    "svg", "csv", "dot", "html", "hpctoolkit", "xml", "hatchet", "pprof", "speedscope", "folded"
]
Operation = Literal[
    "hide",
    "hide-subtree",
    "collapse",
    "collapse-recursion",
    "collapse-module",
    "fold-inlined",
    "focus",
    "filter",
    "drop",
]


class RowOptions(TypedDict, total=False):
    """The keywords that choose a table's rows and columns. ``Experiment.table`` explains them."""

    view: View | None
    depth: int | None
    metric: str | None
    hot_path: bool
    stats: bool
    per_source: bool
    zeros: bool


def check_rows(options: RowOptions) -> None:
    """Refuses a negative depth, and raises what Python does for an unknown keyword."""
    depth = options.get("depth")
    if depth is not None and operator.index(depth) < 0:
        raise RequestError(f"depth is {depth}, but must be a whole number from 0 on.")
    for name in options.keys() - RowOptions.__annotations__.keys():
        known = ", ".join(RowOptions.__annotations__)
        raise TypeError(f"unexpected keyword argument {name!r}. Those for rows are: {known}")


def texts(value: Texts) -> list[str]:
    """One text stands for a list of one."""
    return [value] if isinstance(value, str) else list(value)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def pairs(value: Pairs) -> list[str]:
    """``NAME=VALUE`` for each of a mapping's values, or lists of them. Texts have that form."""
    if isinstance(value, Mapping):
        if unfit := [name for name in value if "=" in name]:
            raise RequestError(f"A name can't hold a =, as {unfit[0]!r} does.")
        lists = {name: own if _is_list(own) else [own] for name, own in value.items()}
        return [f"{name}={own}" for name, values in lists.items() for own in values]
    return texts(value)


def percent(name: str, value: float) -> float:
    """Refuses what is no percent."""
    if not 0 <= value < math.inf:
        raise RequestError(f"{name} is {value}, but must be a percent, such as 0.5.")
    return float(value)


def path_text(path: Path) -> str:
    """The path as the command would be given it by a shell."""
    text = os.path.expanduser(os.fspath(path))  # noqa: PTH111 (pathlib would change an address)
    return os.fsencode(text).decode(errors="replace")


def _plain(value: object) -> object:
    """NumPy's numbers, as a data frame hands them out, are no numbers to ``json``."""
    if hasattr(value, "item"):
        return value.item()
    raise TypeError(f"An option can't be a {type(value).__name__}.")


def for_core(options: Mapping[str, object]) -> str:
    """JSON with the core's names. ``None`` leaves an option at its default."""
    names = {"hot_path": "hotPath", "per_source": "perSource", "whole_counts": "wholeCounts"}
    given = {names.get(name, name): value for name, value in options.items() if value is not None}
    return json.dumps(given, default=_plain)
