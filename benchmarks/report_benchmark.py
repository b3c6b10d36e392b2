#!/usr/bin/env python3
"""Measures the CPU time of `tilemul report` and `diff` on made-up results that grow in one way.

Usage: report_benchmark.py PROGRAM [SHAPE...] [--counts N...] [--rounds N] [--folder DIR]
"""

import argparse
import json
import resource
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

Record = dict[str, object]
Records = Iterator[Record]

# The release's default comparison: a run and its 20 cases.
SAVED = Path(__file__).parent.parent / "tests/release/results/kernels.jsonl"
RUN, *CASES = map(json.loads, SAVED.read_text(encoding="utf-8").splitlines())


def cases(**fields: object) -> Records:
    return (case | fields for case in CASES)


def of_size(size: int) -> Records:
    return cases(m=size, n=size, k=size)


def repeats(count: int) -> Records:
    for number in range(count):
        yield RUN | {"started": str(number)}
        yield from CASES


def hosts(count: int) -> Records:
    for number in range(count):
        yield RUN | {"host": f"node{number}", "warnings": [f"node{number} is hot"]}
        yield from CASES


def jobs(count: int, resumed: bool = False) -> Records:
    for size in range(1, count + 1):
        yield RUN | {"resumed": resumed and size > 1}
        yield from of_size(size)


def sizes(count: int) -> Records:
    yield RUN | {"preset": "three-way"}
    for size in range(count, 0, -1):
        yield from of_size(size)


def tiles(count: int) -> Records:
    yield RUN | {"preset": "three-way"}
    for tile, threads in product(range(1, count // 2 + 1), (1, 2)):
        yield from cases(tile=tile, threads=threads)


def ranks(count: int) -> Records:
    yield RUN | {"hosts": [f"node{rank}" for rank in range(count)]}
    for rank in range(count):
        yield from cases(rank=rank, host=f"node{rank}", status="ok" if rank % 10 else "wrong")


def samples(count: int) -> Records:
    yield RUN | {"mode": "soak", "hosts": [f"node{rank}" for rank in range(count)]}
    for elapsed, rank in product(range(1, 21), range(count)):
        yield {"record": "sample", "rank": rank, "elapsed": elapsed, "gflops": 100 + rank % 7}
    for rank in range(count):
        yield CASES[0] | {"rank": rank}


# Each makes about 20 records for each unit of its count.
SHAPES: dict[str, Callable[[int], Records]] = {
    "repeats": repeats,
    "hosts": hosts,
    "jobs": jobs,
    "resumptions": lambda count: jobs(count, resumed=True),
    "sizes": sizes,
    "tiles": tiles,
    "ranks": ranks,
    "samples": samples,
}


def cpu_seconds(rounds: int, *command: str | Path) -> float:
    times = []
    for _ in range(rounds):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), help=", ".join(SHAPES))
    parser.add_argument("--counts", nargs="+", type=int, default=[50, 500, 5000])
    parser.add_argument("--rounds", type=int, default=3, help="of which the least time counts")
    parser.add_argument("--folder", type=Path)
    flags = parser.parse_args()

    print(f"{'shape':12}{'count':>6}{'MB':>7}{'report':>9}{'diff':>9}  (CPU seconds)")
    for shape, count in product(flags.shapes, flags.counts):
        with tempfile.TemporaryDirectory(dir=flags.folder) as folder:
            results = Path(folder, "results.jsonl")
            lines = (json.dumps(record, separators=(",", ":")) for record in SHAPES[shape](count))
            results.write_text("\n".join(lines) + "\n")
            page = Path(folder, "report.html")
            report = cpu_seconds(flags.rounds, flags.program, "report", results, "-o", page)
            diff = cpu_seconds(flags.rounds, flags.program, "diff", results, results)
            megabytes = results.stat().st_size / 1e6
            print(f"{shape:12}{count:6}{megabytes:7.1f}{report:9.3f}{diff:9.3f}", flush=True)


if __name__ == "__main__":
    main()
