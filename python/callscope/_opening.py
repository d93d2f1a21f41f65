"""``callscope.open``."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

from callscope import _native
from callscope._errors import RequestError, warn
from callscope._experiment import Experiment
from callscope._options import (
    Pairs,
    Path,
    RowOptions,
    Texts,
    check_rows,
    for_core,
    pairs,
    path_text,
    percent,
    texts,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack


def open(
    *inputs: Path | Iterable[Path],
    compare: bool = False,
    labels: str | None = None,
    where: Pairs = (),
    repeats: bool = False,
    group_by: Texts = (),
    history: bool = False,
    model: str | None = None,
    predict: float | None = None,
    leave_out: Texts = (),
    scaling: Literal["strong", "weak"] | None = None,
    derive: Pairs = (),
    formulas: Path | None = None,
    hide: Texts = (),
    category: Pairs = (),
    query: str | None = None,
    prune: float | None = None,
    state: str | None = None,
    **rows: Unpack[RowOptions],
) -> Experiment:
    """Reads profiles. The keywords are the flags of ``callscope report``.

    What the readers skip or doubt comes as a ``ProfileWarning``, and is in ``Experiment.notices``.

    Args:
        inputs: Files, folders, archives, and ``http`` or ``https`` addresses, or lists of these. A
            link to a view of hosted data must be the only one.
        compare: Makes each input a run with its own columns. Otherwise they are pooled.
        labels: Takes labels from paths, as ``"np{ranks}/rank{rank}.perf"`` does.
        where: Keeps only the runs with these labels, as ``{"ranks": 4}`` or ``"ranks=4"``.
        repeats: Makes each input a configuration, whose values are the means of the runs in it.
        group_by: Makes runs that agree on these labels one configuration.
        history: Takes the runs or configurations for steps in time.
        model: Groups by this label, fits cost per rank over it, and adds the metric ``predicted``.
        predict: The value of that label to predict for.
        leave_out: The names of repeats that are not counted.
        scaling: Compares, and adds the metric ``scaling loss``.
        derive: Derived metrics, as ``{"CPI": "cycles / instructions"}`` or ``"CPI=..."``.
        formulas: A file of formulas that the page has saved.
        hide: Globs of functions whose cost moves to their callers.
        category: Rules for the categories of time, as ``{"io": "save_*"}`` or ``"io=save_*"``.
        query: A pattern. Only its matches stay, with their callers and their subtrees.
        prune: Removes each subtree below this percent of the total.
        state: A link from the page, whose view comes before all of the above. Without inputs, its
            hosted data is read.
        rows: ``metric`` is the one that leads. The others are defaults for ``Experiment.table``.

    Raises:
        NotFoundError: There is no such file, folder or address.
        FormatError: No input is a sound profile.
        RequestError: A keyword has a fault, or doesn't suit the profile.
    """
    check_rows(rows)
    options = {
        "compare": compare,
        "labels": labels,
        "where": pairs(where),
        "repeats": repeats,
        "groupBy": texts(group_by),
        "history": history,
        "model": model,
        "predict": predict,
        "leaveOut": texts(leave_out),
        "scaling": scaling,
        "metric": rows.pop("metric", None),
        "derive": pairs(derive),
        "formulas": formulas and pathlib.Path(path_text(formulas)).read_text(encoding="utf-8"),
        "hide": texts(hide),
        "categories": pairs(category),
        "query": query,
        "prune": None if prune is None else percent("prune", prune),
    }
    places = [
        path_text(place)
        for given in inputs
        for place in ([given] if isinstance(given, (str, os.PathLike)) else given)
    ]
    if state and not places and "#url=" in state:
        places, state = [state], None
    if not places:
        raise RequestError("Name a profile: a path, an address, or a link to hosted data.")
    native = _native.open(places)
    restored = native if state is None else native.restore(state)
    experiment = Experiment(restored.with_options(for_core(options)), rows)
    warn(experiment.notices)
    return experiment
