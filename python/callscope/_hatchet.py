"""A top-down table as Hatchet's ``GraphFrame``."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from callscope._errors import optional

if TYPE_CHECKING:
    import pandas

    from callscope._table import Metric, Table


def graph_frame(summed: Table, per_source: Table | None, leading: str) -> Any:  # noqa: ANN401
    """``per_source`` must have every row for every source. Hatchet has no types to name."""
    hatchet = optional("hatchet", "llnl-hatchet")
    rows = summed.to_pandas()
    table, frame = (summed, rows) if per_source is None else (per_source, per_source.to_pandas())
    nodes = _nodes(hatchet, rows)
    graph = hatchet.graph.Graph([nodes[rows["id"].iloc[0]]])
    graph.enumerate_traverse()

    frame["node"] = frame["id"].map(nodes)
    index = ["node"] if per_source is None else _source_index(frame)
    # Each source's rows start with the top one.
    frame["source number"] = frame["parent"].isna().cumsum()
    inclusive = {f"{own.name} (inc)": frame[f"{own.name} inclusive"] for own in table.metrics}
    labels = [] if per_source is None else ["source"]
    kept = frame[[*index, *labels, "name", "kind", "file", "line", "module", "id"]]
    # Hatchet's tree prints each row's file, even if it is nan.
    kept = kept.fillna({"file": ""})
    titles = {
        own.name: f"{own.name} (exc)" if own.name in kept else own.name for own in table.metrics
    }
    exclusive = {titles[own.name]: _own_cost(frame, own) for own in table.metrics}
    data = optional("pandas", "pandas").concat(
        [kept, kept[[]].assign(**inclusive, **exclusive)], axis=1
    )
    default = titles.get(leading, next(iter(exclusive), "time"))
    data = data.set_index(index).sort_index()
    return hatchet.GraphFrame(graph, data, list(exclusive), list(inclusive), default)


def _nodes(hatchet: Any, rows: pandas.DataFrame) -> dict[int, Any]:  # noqa: ANN401
    """Hatchet merges siblings with equal frames, so a frame has all that tells them apart."""
    places = rows.fillna({"parent": -1, "file": "", "module": "", "line": 0, "call_line": 0})
    fields = ["kind", "name", "file", "module", "line", "call_line"]
    nodes: dict[int, Any] = {}
    for own, above, *values in zip(*(places[name].tolist() for name in ["id", "parent", *fields])):
        parent = nodes.get(above)
        frame = hatchet.frame.Frame(dict(zip(["type", *fields[1:]], values)))
        nodes[own] = hatchet.node.Node(frame, parent)
        if parent is not None:
            parent.add_child(nodes[own])
    return nodes


def _source_index(frame: pandas.DataFrame) -> list[str]:
    """Hatchet works only with ``rank`` and ``thread``, and looks for thread 0 of each rank."""
    is_top = frame["parent"].isna()
    # A source that is of no rank, as mpirun is, comes under -1.
    frame["rank"] = frame["rank"].fillna(-1).astype("int64")
    frame["thread"] = is_top.groupby(frame["rank"]).cumsum() - 1
    return ["node", "rank", "thread"] if frame["thread"].any() else ["node", "rank"]


def _own_cost(frame: pandas.DataFrame, metric: Metric) -> pandas.Series:
    """Hatchet's exclusive cost, which it adds up over the children to get the inclusive one.

    Callscope's exclusive cost of a function includes its loops and lines, which are children too.
    """
    if not metric.is_additive:
        return frame[f"{metric.name} exclusive"]
    title = f"{metric.name} inclusive"
    below = frame[~frame["apart"]].groupby(["source number", "parent"])[title].sum().rename("below")
    own = frame[title] - frame[["source number", "id"]].join(below, on=["source number", "id"])[
        "below"
    ].fillna(0.0)
    # What rounding leaves of equal sums is no cost.
    return own.mask(own.abs() <= frame[title].abs() * 1e-12, 0.0)
