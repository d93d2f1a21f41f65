#!/usr/bin/env python3
"""Time Callscope's Python package making a pandas frame of a workload, and check its totals.

The last line printed is the seconds until the frame exists, not counting imports.
"""

import argparse
import json
import resource
import time
from pathlib import Path

import callscope
import pandas  # noqa: F401 (Hatchet's time doesn't include this import either)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", type=Path)
    parser.add_argument("--per-source", action="store_true")
    options = parser.parse_args()

    started = time.perf_counter()
    frame = callscope.open(options.workload).to_pandas(per_source=options.per_source)
    seconds = time.perf_counter() - started

    roots = frame[frame["depth"] == 0]
    for metric in json.loads((options.workload / "expected.json").read_text())["metrics"]:
        if roots[f"{metric['name']} inclusive"].sum() != metric["total"]:
            raise SystemExit(f"The total of {metric['name']} is wrong.")
    print(f"rows: {len(frame)}")
    print(f"peak MiB: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024}")  # Linux units
    print(f"{seconds:.3f}")


if __name__ == "__main__":
    main()
