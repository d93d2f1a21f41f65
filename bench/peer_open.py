#!/usr/bin/env python3
"""Time pycubexr, Thicket or json.load. The last line printed is the seconds, without imports."""

import argparse
import json
import resource
import time
from pathlib import Path

import pycubexr
import thicket


def cube(path: Path) -> None:
    with pycubexr.CubexParser(path) as parser:
        parser.get_metric_values(parser.get_metric_by_name("time"))


def caliper(folder: Path) -> None:
    thicket.Thicket.from_caliperreader([str(path) for path in folder.iterdir()], disable_tqdm=True)


def trace_events(path: Path) -> None:
    with path.open() as file:
        json.load(file)


def main() -> None:
    readers = {"cube": cube, "cali": caliper, "events": trace_events}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("format", choices=readers)
    parser.add_argument("input", type=Path)
    options = parser.parse_args()
    started = time.perf_counter()
    readers[options.format](options.input)
    seconds = time.perf_counter() - started
    print(f"peak MiB: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024}")  # Linux units
    print(f"{seconds:.3f}")


if __name__ == "__main__":
    main()
