"""The rows of a view, for any data frame."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from callscope import _native
from callscope._errors import optional

if TYPE_CHECKING:
    import pandas
    import polars

#: The other integer columns have gaps, and pandas needs another type for that.
_COMPLETE_INTEGERS = {"id", "depth"}


@dataclass(frozen=True)
class Metric:
    """What the values in two columns are of.

    Attributes:
        name: Where runs are compared it is ``RUN: METRIC``, except in a table for each source.
        unit: As the file spells it.
        formula: Present for a derived metric.
        is_additive: Whether the values of rows add up, as costs do and ratios don't.
    """

    name: str
    unit: str | None
    formula: str | None
    is_additive: bool


class Table:
    """The rows of a view, in preorder with the costliest child first.

    Any library that takes Arrow's C stream takes it: ``polars.DataFrame(table)``,
    ``pyarrow.table(table)``. Iterating over it needs no library, and gives a dict for each row.

    The columns are ``id``, ``parent``, ``depth``, ``kind``, ``name``, ``file``, ``line``,
    ``call_line``, ``module``, ``incomplete`` and ``apart``; for each source also ``run``, ``rank``,
    ``thread`` and ``source``; and then ``METRIC inclusive`` and ``METRIC exclusive``, unscaled.
    """

    def __init__(self, native: _native.Table) -> None:
        """``Experiment.table`` makes one."""
        self._native = native

    @property
    def metrics(self) -> list[Metric]:
        """The metrics that have values."""
        return [Metric(*fields) for fields in self._native.metrics()]

    @property
    def notices(self) -> list[str]:
        """What the table lacks, or why its totals differ from the file's."""
        return self._native.notices()

    def __len__(self) -> int:
        """The number of rows."""
        return len(self._native)

    def __repr__(self) -> str:
        """Its size."""
        return f"<callscope.Table of {len(self):,} rows and {len(self.metrics):,} metrics>"

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Each row. What is unknown or undefined is ``None``."""
        columns = {}

        def add(title: str, buffer: _native.Buffer, texts: list[str] | None) -> None:
            values = buffer.to_list()
            columns[title] = (
                [None if own is None else texts[own] for own in values] if texts else values
            )

        self._native.each_buffer(add)
        return (dict(zip(columns, row)) for row in zip(*columns.values()))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Arrow's PyCapsule interface. What is unknown or undefined is null."""
        return self._native.arrow_stream()

    def to_polars(self) -> polars.DataFrame:
        """The table as a Polars frame."""
        frame: polars.DataFrame = optional("polars", "polars").DataFrame(self)
        return frame

    def to_pandas(self) -> pandas.DataFrame:
        """The table as a pandas frame. It needs no pyarrow."""
        pd, np = optional("pandas", "pandas"), optional("numpy", "numpy")
        columns = {}

        def add(title: str, buffer: _native.Buffer, texts: list[str] | None) -> None:
            values = np.asarray(buffer)
            if texts is not None:
                values = pd.Index(texts or [""]).array.take(values, allow_fill=True)
            elif values.dtype == np.int64 and title not in _COMPLETE_INTEGERS:
                values = pd.arrays.IntegerArray(values, values == -1)
            columns[title] = values

        self._native.each_buffer(add)
        return pd.DataFrame(columns, copy=False)
