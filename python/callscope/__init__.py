"""Opens, merges and explains the calling-context profiles of parallel programs.

::

    run = callscope.open("hpctoolkit-app-database")
    run.to_pandas(view="bottom-up", per_source=True)
    run.findings()
    run  # In a notebook, this shows the viewer.
"""

from callscope import _native
from callscope._errors import (
    Error,
    FormatError,
    LimitError,
    NotFoundError,
    ProfileWarning,
    ReadError,
    RequestError,
)
from callscope._experiment import Experiment, Run
from callscope._findings import Finding, Gain
from callscope._opening import open
from callscope._reduction import reduce
from callscope._study import Model, Study, Verdict
from callscope._summary import Group, Summary
from callscope._table import Metric, Table

__version__ = _native.VERSION

__all__ = [
    "Error",
    "Experiment",
    "Finding",
    "FormatError",
    "Gain",
    "Group",
    "LimitError",
    "Metric",
    "Model",
    "NotFoundError",
    "ProfileWarning",
    "ReadError",
    "RequestError",
    "Run",
    "Study",
    "Summary",
    "Table",
    "Verdict",
    "open",
    "reduce",
]
