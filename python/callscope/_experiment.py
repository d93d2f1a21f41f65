"""Profiles that have been read, and all that can be asked of them."""

from __future__ import annotations

import functools
import importlib.util
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from callscope import _native
from callscope._errors import RequestError, optional, warn
from callscope._findings import Finding, finding_of
from callscope._hatchet import graph_frame
from callscope._options import (
    ExportFormat,
    Operation,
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
from callscope._study import Study, Verdict
from callscope._summary import Summary
from callscope._table import Metric, Table

if TYPE_CHECKING:
    import pandas
    import polars
    from typing_extensions import Unpack

    from callscope._widget import Viewer


@dataclass(frozen=True)
class Run:
    """One execution of a program.

    Attributes:
        name: Where runs are compared, the names of its metrics start with it.
        ranks: The number of its ranks that count.
        labels: From its paths and its files.
        repeats: How many runs it is the mean of, if it is a configuration.
    """

    name: str
    ranks: int
    labels: Mapping[str, str]
    repeats: int = 1


class Experiment:
    """One or more runs over one tree, and a view of them. ``callscope.open`` makes one.

    It never changes: formulas and transforms give a new one, which shares the profiles. Every call
    releases the GIL, and ends on Ctrl+C. Several threads may use one experiment at once.
    """

    def __init__(self, native: _native.Experiment, rows: RowOptions) -> None:
        """``rows`` are the defaults for its tables."""
        self._native = native
        self._rows = rows

    def _next(self, native: _native.Experiment) -> Experiment:
        warn(native.notices(), known=self.notices)
        return Experiment(native, self._rows)

    def _with(self, **options: object) -> Experiment:
        return self._next(self._native.with_options(for_core(options)))

    def _row_options(self, rows: RowOptions, **more: object) -> str:
        check_rows(rows)
        return for_core({**self._rows, **rows, **more})

    @functools.cached_property
    def _summary(self) -> dict[str, Any]:
        report = self._native.report(for_core({"format": "json", "view": "top-down", "depth": 0}))
        return dict(json.loads(report))

    @property
    def title(self) -> str:
        """The program's name, or else that of its files."""
        return str(self._summary["title"])

    @property
    def runs(self) -> list[Run]:
        """The runs. There is one unless they are compared."""
        return [Run(**own) for own in self._summary["runs"]]

    @property
    def metrics(self) -> list[Metric]:
        """The metrics that have values."""
        return Table(self._native.table(for_core({"view": "top-down", "depth": 0}), False)).metrics

    @property
    def notices(self) -> list[str]:
        """What the readers skipped or doubted, and what a link or a transform has changed."""
        return self._native.notices()

    @property
    def state(self) -> str:
        """The view, as in a link's ``state=``. The command's ``--state`` takes it too."""
        return self._native.state()

    @property
    def link(self) -> str:
        """The link to this view.

        Unless the experiment was opened from a link, it is the part from the ``#`` on. Put it after
        the address of a Callscope page. That asks for local files, and then shows this view.
        """
        return self._native.link()

    def table(self, *, paths: bool = False, **rows: Unpack[RowOptions]) -> Table:
        """The rows of a view, with every metric that has values.

        Args:
            paths: Adds ``path``: the names from the top down to the row's, with ``;`` between.
            view: ``"top-down"``, ``"bottom-up"``, ``"flat"`` or ``"inlining"``.
            depth: Stops so many levels below the root. Without it there are all levels, but in
                the bottom-up view only one.
            metric: The metric that sorts the rows and leads the hot path.
            hot_path: Gives only the rows of the hot path.
            stats: Adds ``METRIC inclusive n``, ``mean``, ``min``, ``max`` and ``stddev``, over the
                ranks or threads that have any of that metric.
            per_source: Gives each row once for each rank or thread that has cost in it. Runs are
                then rows too, so a metric's name has no run in it.
            zeros: With ``per_source``, also gives the rows in which a source has no cost. A mean or
                a minimum of your own needs those. They include idle sources, unlike ``stats``.
        """
        table = Table(self._native.table(self._row_options(rows), paths))
        warn(table.notices, known=self.notices)
        return table

    def to_pandas(self, *, paths: bool = False, **rows: Unpack[RowOptions]) -> pandas.DataFrame:
        """``table``, as a pandas frame."""
        return self.table(paths=paths, **rows).to_pandas()

    def to_polars(self, *, paths: bool = False, **rows: Unpack[RowOptions]) -> polars.DataFrame:
        """``table``, as a Polars frame."""
        return self.table(paths=paths, **rows).to_polars()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """``table``, by Arrow's PyCapsule interface."""
        return self.table().__arrow_c_stream__(requested_schema)

    def to_hatchet(self, *, per_source: bool = False) -> Any:  # noqa: ANN401 (Hatchet has no types)
        """The top-down view as a ``hatchet.GraphFrame``.

        Its columns are ``METRIC (inc)`` and ``METRIC``. As Hatchet expects, the second is the first
        without the node's children, so a function's loops and lines are not in it. It is
        ``METRIC (exc)`` if another column has the metric's name.

        Args:
            per_source: Adds ``rank`` to the index, and ``thread`` if a rank has several sources.
                It numbers those from 0, and the column ``source`` has their labels.
        """
        if per_source and sum(run.repeats for run in self.runs) > 1:
            raise RequestError(
                "Hatchet's ranks are those of one run. Open each run or repeat on its own."
            )
        plain = Experiment(self._native, {"view": "top-down"})
        long = plain.table(per_source=True, zeros=True) if per_source else None
        return graph_frame(plain.table(), long, self._native.leading_metric())

    def selection(self) -> dict[str, Any]:
        """The row that is selected in this view, as in a table with ``paths``."""
        return list(Table(self._native.selection()))[-1]

    def matches(self, pattern: str) -> list[int]:
        """The ids of the top-down rows that match a pattern, such as ``"main >> MPI_*"``."""
        return self._native.matches(pattern)

    def derive(self, formulas: Pairs = (), /, **named: str) -> Experiment:
        """The experiment with derived metrics, as in ``derive(CPI="cycles / instructions")``."""
        return self._with(derive=pairs(formulas) + pairs(named))

    def with_metric(self, name: str) -> Experiment:
        """The experiment with another leading metric, which sorts, prunes and is examined."""
        return self._with(metric=name)

    def hide(self, *globs: Texts) -> Experiment:
        """The experiment without the functions of such names. Their cost moves to their callers."""
        return self._with(hide=[glob for given in globs for glob in texts(given)])

    def query(self, pattern: str) -> Experiment:
        """The experiment with only the matches of a pattern, their callers and their subtrees."""
        return self._with(query=pattern)

    def prune(self, below: float) -> Experiment:
        """The experiment without each subtree that is below this percent of the total."""
        return self._with(prune=percent("below", below))

    def transform(self, operation: Operation, pattern: str = "*") -> Experiment:
        """The experiment after one of the page's transforms, of the matches of a pattern.

        To collapse a category, use ``"collapse-module"`` with ``"* [category = mpi]"``.
        """
        return self._next(self._native.transform(json.dumps(operation), pattern))

    def restore(self, link: str) -> Experiment:
        """The same profiles as a link, a ``Finding.state`` or a ``Viewer.state`` shows them."""
        return self._next(self._native.restore(link))

    def _found(self, limit: tuple[float, str] | None) -> dict[str, Any]:
        found = dict(json.loads(self._native.findings(json.dumps(limit))))
        warn(found["notices"])
        return found

    def findings(self) -> list[Finding]:
        """Where to look: broken stacks, what changed between runs, all else, and then doubts."""
        return [finding_of(entry) for entry in self._found(None)["list"]]

    def verdict(self) -> Verdict:
        """Whether the worst run is slower than the baseline, by more than noise.

        Raises:
            RequestError: There is nothing to compare.
        """
        found = self._found(None)
        if found["verdict"] is None:
            if len(self.runs) > 1:
                # The gate's error names the cause.
                self.regression(0)
            raise RequestError(
                "A verdict needs two runs or configurations with a common metric. "
                "Open them with compare=True or repeats=True."
            )
        ends = found["growth_interval"]
        numbers = found["growth_percent"], ends and (ends[0], ends[1]), found["repeats_needed"]
        return Verdict(found["verdict"], found["conclusion"], *numbers)

    def study(self, function: str | None = None, *, exclusive: bool = False) -> Study:
        """A function's cost over all runs, or else the total, as ``callscope study`` gives it."""
        return Study(json.loads(self._native.study(function, exclusive)))

    def summary(self, function: str | None = None) -> Summary:
        """Where the time went, in a function with what it calls, or else in all."""
        return Summary(json.loads(self._native.summary(function, json.dumps("json"))))

    def summary_report(self, format: Literal["text", "markdown", "html"] = "markdown") -> str:
        """What ``callscope summary`` prints. The last two add findings and the view's notes."""
        return self._native.summary(None, json.dumps(format)).decode()

    def regression(self, above: float, gate: Literal["total", "any"] = "any") -> str | None:
        """Judges each run against the first, as ``callscope findings --fail-above`` does.

        As there, inputs that would be pooled are taken as runs.

        Args:
            above: The limit, in percent.
            gate: Whether only the totals count, or each finding too.

        Returns:
            A sentence on the worst regression above the limit, if there is one.

        Raises:
            RequestError: The runs can't be judged, as when one lacks a rank.
        """
        sentence: str | None = self._found((percent("above", above), gate))["regression"]
        return sentence

    def report(
        self, format: Literal["text", "json", "csv"] = "text", **rows: Unpack[RowOptions]
    ) -> str:
        """What ``callscope report`` prints."""
        return self._native.report(self._row_options(rows, format=format)).decode()

    def export(
        self,
        out: Path,
        to: ExportFormat,
        *,
        whole_counts: bool = False,
        no_source: bool = False,
        **rows: Unpack[RowOptions],
    ) -> None:
        """Writes a file, as ``callscope export`` does. A failure leaves an earlier one as it was.

        Args:
            out: The file's path, or for ``"hpctoolkit"`` that of a new folder.
            to: Its format. ``"html"`` is the viewer with the data and this view.
            whole_counts: Scales folded counts to whole numbers, for speedscope and inferno.
            no_source: Leaves a database's source files out of ``"html"``.
            rows: As for ``table``. All but ``metric`` go only with ``"csv"``.
        """
        check_rows(rows)
        metric = rows.pop("metric", None)
        if (
            (rows and to != "csv")
            or (whole_counts and to != "folded")
            or (no_source and to != "html")
        ):
            raise RequestError(
                'The keywords for rows go only with "csv", whole_counts with "folded", '
                'and no_source with "html".'
            )
        native = (self if metric is None else self.with_metric(metric))._native
        if to == "hpctoolkit":
            warn(native.write_database(path_text(out)))
            return
        if to == "html":
            warn(native.offline_copy(path_text(out), not no_source))
            return
        options = (
            self._row_options(rows) if to == "csv" else for_core({"whole_counts": whole_counts})
        )
        warn(native.export(path_text(out), json.dumps(to), options))

    def show(self, height: int = 640) -> Viewer:
        """The viewer, for a notebook. It needs anywidget, and is ``height`` CSS pixels high."""
        optional("anywidget", "anywidget")
        from callscope._widget import Viewer

        return Viewer(self, height)

    def __repr__(self) -> str:
        """Its title and its size."""
        counts = {
            "run": len(self.runs),
            "source": self._summary["sources"],
            "metric": len(self._summary["metrics"]),
        }
        sizes = ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items())
        return f"<callscope.Experiment {self.title!r}: {sizes}>"

    def _repr_mimebundle_(self, **_: object) -> object:
        """A notebook calls this for a cell's result."""
        if importlib.util.find_spec("anywidget") is None:
            return {"text/plain": f"{self!r}\nTo see the viewer here: pip install anywidget"}
        return self.show()._repr_mimebundle_()
