#!/usr/bin/env python3
"""Time ``callscope.reduce`` on links to a recording's ranks, and check the database's total.

The last line printed is the seconds that it takes.
"""

import argparse
import math
import resource
import shutil
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import callscope

WORKERS = 2


def total(paths: list[Path]) -> float:
    experiment = callscope.open(paths)
    root = next(iter(experiment.table(depth=0)))
    return float(root[f"{experiment.metrics[0].name} inclusive"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("ranks", type=int)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        originals = sorted(shutil.copytree(options.recording, Path(scratch, "originals")).iterdir())
        run, out = Path(scratch, "run"), Path(scratch, "database")
        run.mkdir()
        for rank in range(options.ranks):
            (run / f"rank{rank}.perf").hardlink_to(originals[rank % len(originals)])

        started = time.perf_counter()
        with ProcessPoolExecutor(WORKERS) as executor:
            callscope.reduce(run, out, executor=executor)
        seconds = time.perf_counter() - started

        expected = total(originals) * options.ranks / len(originals)
        if not math.isclose(total([out]), expected):
            raise SystemExit("The database's total is wrong.")
        print(f"database MB: {sum(file.stat().st_size for file in out.iterdir()) // 10**6}")
    print(f"peak MiB: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024}")
    print(f"{seconds:.3f}")


if __name__ == "__main__":
    main()
