#!/usr/bin/env python3
"""Write the folded stacks of a study: of known laws with noise, or of many runs."""

import argparse
import json
import math
import random
from pathlib import Path

LAWS, POINTS, REPEATS, NOISE, FURTHER = 2000, [4, 8, 16, 32, 64], 3, 0.02, 16
# The exponents of x and of log2(x). All are among Extra-P's.
TERMS = [(0, 0), (0, 1), (0, 2), (1 / 3, 0), (1 / 2, 0), (1 / 2, 1), (2 / 3, 0), (3 / 4, 0), (1, 0)]
TERMS += [(1, 1), (1, 2), (5 / 4, 0), (4 / 3, 0), (3 / 2, 0), (2, 0), (2, 1), (5 / 2, 0), (3, 0)]
RUNS, CONTEXTS, FUNCTIONS, FAN_OUT = 1000, 10_000, 2000, 6


def laws(folder: Path) -> object:
    """One function a law. Its term is a half to ten times its constant at the last point."""
    generator, truth = random.Random(1), {}
    lines: dict[tuple[int, int], list[str]] = {}
    for number in range(LAWS):
        power, logs = TERMS[number % len(TERMS)]
        term = {x: x**power * math.log2(x) ** logs for x in [*POINTS, POINTS[-1] * FURTHER]}
        slope = 0.5 * 20 ** generator.random() / term[POINTS[-1]]
        *measured, truth[f"f{number}"] = (1e6 * (1 + slope * value) for value in term.values())
        for x, cost in zip(POINTS, measured, strict=True):
            for repeat in range(REPEATS):
                noisy = round(cost * generator.gauss(1, NOISE))
                lines.setdefault((x, repeat), []).append(f"main;f{number} {noisy}\n")
    for (x, repeat), own in lines.items():
        (folder / f"runs/x{x}-r{repeat}.folded").write_text("".join(own))
    return {"x": POINTS[-1] * FURTHER, "costs": truth}


def many_runs(folder: Path) -> object:
    """Ten compilers by ten sizes by ten repeats."""
    generator, stacks = random.Random(1), ["main"]
    for node in range(1, CONTEXTS):
        stacks.append(f"{stacks[(node - 1) // FAN_OUT]};function_{node % FUNCTIONS}")
    for run in range(RUNS):
        name = f"runs/c{run // 100}-s{run // 10 % 10 + 1}-r{run % 10}.folded"
        lines = (f"{stack} {generator.randrange(900, 1100)}\n" for stack in stacks)
        (folder / name).write_text("".join(lines))
    return {"runs": RUNS}


def main() -> None:
    writers = {"laws": laws, "many-runs": many_runs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=writers)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    (options.folder / "runs").mkdir(parents=True, exist_ok=True)
    expected = writers[options.study](options.folder)
    (options.folder / "expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    main()
