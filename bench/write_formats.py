#!/usr/bin/env python3
"""Write a large input of Cube, Caliper, trace events or OTF2, and its time in expected.json."""

import argparse
import io
import json
import random
import struct
import tarfile
from collections.abc import Callable, Iterator
from pathlib import Path

import _otf2
import numpy as np
import otf2

CALL_PATHS, LOCATIONS, THREADS, FAN_OUT = 10_000, 4096, 8, 6
RUNS, REGIONS = 1000, 75
TRACE_BYTES = 1_000_000_000
OTF2_EVENTS, OTF2_RANKS = 20_000_000, 16


def children(node: int, count: int) -> range:
    return range(min(FAN_OUT * node + 1, count), min(FAN_OUT * (node + 1) + 1, count))


def preorder(node: int, count: int) -> Iterator[int]:
    yield node
    for child in children(node, count):
        yield from preorder(child, count)


def cube_anchor(metrics: list[tuple[str, str, str, str]]) -> str:
    def element(tag: str, attributes: str = "", **fields: object) -> str:
        inner = "".join(f"<{key}>{value}</{key}>" for key, value in fields.items())
        return f"<{tag}{attributes}>{inner}"

    def call(node: int) -> str:
        below = "".join(map(call, children(node, CALL_PATHS)))
        return f'<cnode id="{node}" calleeId="{node % 2000}">\n{below}</cnode>\n'

    parts = ['<?xml version="1.0" encoding="UTF-8"?>\n<cube version="4.4"><metrics>']
    for number, (name, storage, dtype, unit) in enumerate(metrics):
        fields = dict(disp_name=name, uniq_name=name, dtype=dtype, uom=unit, url="", descr="")
        parts.append(element("metric", f' id="{number}" type="{storage}"', **fields) + "</metric>")
    parts.append("</metrics><program>")
    for number in range(2000):
        name, place = f"function_{number}", f' id="{number}" mod="a.c" begin="{number}" end="-1"'
        fields = dict(name=name, mangled_name=name, paradigm="compiler", role="function")
        parts.append(element("region", place, **fields, url="", descr="") + "</region>")
    parts += [call(0), "</program><system>"]
    parts.append(element("systemtreenode", ' Id="0"') + "<name>node</name><class>node</class>")
    for rank in range(LOCATIONS // THREADS):
        parts.append(f'<locationgroup Id="{rank}"><name>MPI Rank {rank}</name>')
        parts.append(f"<rank>{rank}</rank><type>process</type>")
        for thread in range(THREADS):
            parts.append(f'<location Id="{rank * THREADS + thread}"><name>thread {thread}</name>')
            parts.append(f"<rank>{thread}</rank><type>thread</type></location>")
        parts.append("</locationgroup>")
    return "\n".join([*parts, "</systemtreenode></system></cube>"])


def cube(folder: Path) -> float:
    """The four metrics that every Score-P profile has."""
    generator, order = np.random.default_rng(1), list(preorder(0, CALL_PATHS))
    time = generator.random((CALL_PATHS, LOCATIONS)) / 100
    for node in range(CALL_PATHS - 1, 0, -1):
        time[(node - 1) // FAN_OUT] += time[node]
    by_families = [0, *(child for node in order for child in children(node, CALL_PATHS))]
    metrics = [
        ("visits", "EXCLUSIVE", "UINT64", "occ"),
        ("time", "INCLUSIVE", "DOUBLE", "sec"),
        ("min_time", "EXCLUSIVE", "MINDOUBLE", "sec"),
        ("max_time", "EXCLUSIVE", "MAXDOUBLE", "sec"),
    ]
    values = [np.ones(time.shape, np.uint64), time[by_families], time[order], time[order]]
    index = b"CUBEX.INDEX" + struct.pack(
        f"<IHBI{CALL_PATHS}I", 1, 0, 1, CALL_PATHS, *range(CALL_PATHS)
    )
    with tarfile.open(folder / "profile.cubex", "w", format=tarfile.USTAR_FORMAT) as archive:

        def add(name: str, content: bytes) -> None:
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))

        for number, rows in enumerate(values):
            add(f"{number}.data", b"CUBEX.DATA" + rows.tobytes())
            add(f"{number}.index", index)
        add("anchor.xml", cube_anchor(metrics).encode())
    return float(time[0].sum())


def caliper(folder: Path) -> float:
    """Runs like those of a suite of kernels: regions, a dozen columns, and two dozen globals."""
    generator, total = random.Random(1), 0.0
    columns = ["sum#sum#time.duration", "inclusive#sum#time.duration"]
    columns += [f"any#counter{number}" for number in range(10)]
    names = ["launchdate", "compiler", *(f"setting{number}" for number in range(22))]
    head = [
        "node,id=12,attr=10,data=64,parent=3",
        "node,id=13,attr=8,data=attribute.unit,parent=12",
    ]
    head += ["node,id=14,attr=13,data=sec,parent=5", "node,id=15,attr=10,data=2113,parent=14"]
    head += ["node,id=16,attr=10,data=2113,parent=5", "node,id=17,attr=10,data=276,parent=3"]
    head += ["node,id=18,attr=8,data=region,parent=17", "node,id=19,attr=10,data=1612,parent=3"]
    head += [
        f"node,id={20 + i},attr=8,data={own},parent={15 + (i > 1)}" for i, own in enumerate(columns)
    ]
    head += [f"node,id={40 + i},attr=8,data={own},parent=19" for i, own in enumerate(names)]
    attributes = "=".join(str(20 + number) for number in range(len(columns)))
    (folder / "runs").mkdir(exist_ok=True)
    for run in range(RUNS):
        lines, own = list(head), [round(generator.random(), 6) for _ in range(REGIONS)]
        for node in preorder(0, REGIONS):
            parent = f",parent={100 + (node - 1) // FAN_OUT}" if node else ""
            values = [own[node], sum(own[below] for below in preorder(node, REGIONS))]
            values += [generator.random() for _ in columns[2:]]
            data = "=".join(f"{value:.6f}" for value in values)
            lines.append(f"node,id={100 + node},attr=18,data=kernel_{node}{parent}")
            lines.append(f"ctx,ref={100 + node},attr={attributes},data={data}")
        for number, value in enumerate([1_700_000_000 + run, f"gcc-{run % 5}", *names[2:]]):
            parent = f",parent={299 + number}" if number else ""
            lines.append(f"node,id={300 + number},attr={40 + number},data={value}{parent}")
        lines.append(f"globals,ref={299 + len(names)}")
        (folder / f"runs/run-{run}.cali").write_text("".join(f"__rec={line}\n" for line in lines))
        total += sum(own)
    return total


def trace_events(folder: Path) -> float:
    """Operators, launches, kernels and their arrows, laid out as PyTorch's profiler writes them."""
    generator, now, number, total = random.Random(1), 1_712_195_495_000_000_000, 0, 0

    def event(category: str, name: str, place: str, start: int, length: int, args: str) -> str:
        return (
            f'  {{\n    "ph": "X", "cat": "{category}", "name": "{name}", {place},\n'
            f'    "ts": {start // 1000}.{start % 1000:03}, "dur": {length / 1000},\n'
            f'    "args": {{\n      "External id": {number}, {args}\n    }}\n  }},\n'
        )

    host, stream = '"pid": 1102, "tid": 1102', '"pid": 0, "tid": 7'
    with (folder / "trace.json").open("w") as out:
        size = out.write('{\n"schemaVersion": 1,\n"traceEvents": [\n')
        while size < TRACE_BYTES:
            number, kind, length = (
                number + 1,
                generator.randrange(300),
                generator.randrange(40_000, 90_000),
            )
            tie, sequence = (
                f'"correlation": {number}',
                f'"Sequence number": {number}, "Ev Idx": {number}',
            )
            kernel = f"void at::native::vectorized_elementwise_kernel<4, Op{kind}<float> >(int)"
            shape = '"registers per thread": 32, "grid": [2400, 1, 1], "block": [256, 1, 1]'
            size += out.write(
                event("cpu_op", f"Layer{kind % 40}.forward", host, now, length, sequence)
                + event("cpu_op", f"aten::op{kind}", host, now + 5001, 30_000, sequence)
                + event(
                    "cuda_runtime",
                    "cudaLaunchKernel",
                    host,
                    now + 10_002,
                    9000,
                    f'"cbid": 211, {tie}',
                )
                + event(
                    "kernel", kernel, stream, now + 15_003, 20_000, f'"stream": 7, {tie}, {shape}'
                )
                + "".join(
                    f'  {{\n    "ph": "{phase}", "id": {number}, {place}, "ts": {now // 1000},\n'
                    '    "cat": "ac2g", "name": "ac2g"\n  },\n'
                    for phase, place in [("s", host), ("f", stream)]
                )
            )
            now, total = now + length + 1000, total + length + 20_000
        out.write(
            '{"ph": "M", "name": "process_labels", "pid": 0, "args": {"labels": "GPU 0"}}\n]}\n'
        )
    return total / 1e9


def otf2_archive(folder: Path) -> float:
    """Ranks in a ring, which compute, send and receive. OTF2's own library writes it."""
    steps, tick = OTF2_EVENTS // OTF2_RANKS // 10, 100
    with otf2.writer.open(str(folder / "archive"), timer_resolution=10**9) as archive:
        known, mpi = archive.definitions, otf2.Paradigm.MPI
        node = known.system_tree_node("node")
        groups = [
            known.location_group(f"MPI Rank {rank}", system_tree_parent=node)
            for rank in range(OTF2_RANKS)
        ]
        locations = [known.location("Master thread", group=group) for group in groups]
        known.group("", group_type=otf2.GroupType.COMM_LOCATIONS, paradigm=mpi, members=locations)
        world = known.group(
            "", group_type=otf2.GroupType.COMM_GROUP, paradigm=mpi, members=range(OTF2_RANKS)
        )
        known.comm("MPI_COMM_WORLD", world)
        names = ["step", "MPI_Send", "MPI_Recv", *(f"kernel_{number}" for number in range(100))]
        regions = [known.region(name) for name in names]
        for rank, location in enumerate(locations):
            # The class that wraps a writer takes ten times as long for each event.
            archive.event_writer_from_location(location).enter(0, regions[0])
            writer = _otf2.Archive_GetEvtWriter(archive.handle, rank)
            enter, leave = _otf2.EvtWriter_Enter, _otf2.EvtWriter_Leave
            for step in range(steps):
                now, kernel = step * 10 * tick, 3 + step % 50
                enter(writer, None, now + tick, kernel)
                enter(writer, None, now + 2 * tick, kernel + 50)
                leave(writer, None, now + 3 * tick, kernel + 50)
                leave(writer, None, now + 4 * tick, kernel)
                enter(writer, None, now + 5 * tick, 1)
                _otf2.EvtWriter_MpiSend(
                    writer, None, now + 5 * tick, (rank + 1) % OTF2_RANKS, 0, 1, 4096
                )
                leave(writer, None, now + 6 * tick, 1)
                enter(writer, None, now + 7 * tick, 2)
                _otf2.EvtWriter_MpiRecv(
                    writer, None, now + 9 * tick, (rank - 1) % OTF2_RANKS, 0, 1, 4096
                )
                leave(writer, None, now + 9 * tick, 2)
            archive.event_writer_from_location(location).leave(steps * 10 * tick, regions[0])
    return OTF2_RANKS * steps * 10 * tick / 1e9


WRITERS: dict[str, Callable[[Path], float]] = {
    "cube": cube,
    "cali": caliper,
    "events": trace_events,
    "otf2": otf2_archive,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("format", choices=WRITERS)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    seconds = WRITERS[options.format](options.folder)
    (options.folder / "expected.json").write_text(json.dumps({"seconds": seconds}))


if __name__ == "__main__":
    main()
