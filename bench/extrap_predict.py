#!/usr/bin/env python3
"""Model the runs of write_studies.py with Extra-P's defaults, and print predictions and seconds."""

import json
import sys
import time
from pathlib import Path

from extrap.entities.callpath import Callpath
from extrap.entities.coordinate import Coordinate
from extrap.entities.measurement import Measurement
from extrap.entities.metric import Metric
from extrap.modelers.single_parameter.basic import SingleParameterModeler


def main() -> None:
    costs: dict[str, dict[int, list[float]]] = {}
    for path in Path(sys.argv[1]).iterdir():
        x = int(path.name[1 : path.name.index("-")])
        for stack, cost in map(str.split, path.read_text().splitlines()):
            costs.setdefault(stack.split(";")[-1], {}).setdefault(x, []).append(float(cost))
    series = [
        [Measurement(Coordinate(x), Callpath(name), Metric("time"), own[x]) for x in sorted(own)]
        for name, own in costs.items()
    ]
    started = time.perf_counter()
    models = SingleParameterModeler().model(series)
    seconds = time.perf_counter() - started
    values = [float(model.hypothesis.function.evaluate(float(sys.argv[2]))) for model in models]
    print(json.dumps({"seconds": seconds, "costs": dict(zip(costs, values, strict=True))}))


if __name__ == "__main__":
    main()
