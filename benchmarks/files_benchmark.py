#!/usr/bin/env python3
"""Times `tilemul multiply` on files beside NumPy, turn by turn, and measures its memory.

Usage: files_benchmark.py PROGRAM [parse] [process] [scaling] [--rounds N] [--folder DIR]
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

MIB = 2**20
UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
RANDOM = np.random.default_rng(1)
TABLES = ["spaces %.18e", "spaces %.7e", "csv %.17g", "csv %.4f", "csv %d"]
TEXT_FORMS = [*TABLES, "mtx array", "mtx coordinate"]

# Prints the time without the start of Python and the import, which favours NumPy.
NUMPY_PRODUCT = """
import time, numpy as np
start = time.perf_counter()
np.save("numpy.npy", np.load("a.npy") @ np.load("b.npy"))
print(time.perf_counter() - start)
"""


@dataclass
class Run:
    seconds: float
    read_seconds: float
    peak_bytes: int


def multiply(program: Path, *arguments: str, threads: int | None = None) -> Run:
    # GNU time, because a child of this process would inherit its peak memory.
    command = ["/usr/bin/time", "-f", "peak %M", str(program), "multiply", *arguments]
    environment = os.environ | ({"OMP_NUM_THREADS": str(threads)} if threads else {})
    start = time.perf_counter()
    log = subprocess.run(
        [*command, "--backend", "openmp"],
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    seconds = time.perf_counter() - start
    found = re.search(r": read ([\d.]+) (\w+),.*\npeak (\d+)", log.stderr)
    if log.returncode != 0 or not found:
        sys.exit(log.stderr)
    return Run(seconds, float(found[1]) * UNITS[found[2]], int(found[3]) * 1024)


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def save_text(form: str, matrix: np.ndarray) -> Callable[[], object]:
    """Writes the file `text`, and returns the call with which NumPy parses it."""
    rows, cols = matrix.shape
    if form == "mtx array":
        header = f"%%MatrixMarket matrix array real general\n{rows} {cols}"
        np.savetxt("text", matrix.T.ravel(), "%.17g", header=header, comments="")
        return partial(np.loadtxt, "text", skiprows=2, comments=None)
    if form == "mtx coordinate":
        header = f"%%MatrixMarket matrix coordinate real general\n{rows} {cols} {matrix.size}"
        j, i = np.indices((cols, rows)) + 1
        entries = np.column_stack([i.ravel(), j.ravel(), matrix.T.ravel()])
        np.savetxt("text", entries, "%d %d %.17g", header=header, comments="")
        return partial(np.loadtxt, "text", skiprows=2, comments=None)
    kind, number = form.split()
    np.savetxt("text", matrix, number, delimiter="," if kind == "csv" else " ")
    return partial(np.loadtxt, "text", delimiter="," if kind == "csv" else None)


def parse(program: Path, rounds: int) -> None:
    print("| 2000x2000 as | MiB | loadtxt, ms | tilemul, ms | ratio | ratio on one thread |")
    print("|---|---|---|---|---|---|")
    x = RANDOM.random(2000)
    np.save("x.npy", x)
    for form in TEXT_FORMS:
        matrix = RANDOM.uniform(-1000, 1000, (2000, 2000))
        if form in TABLES:
            matrix = np.char.mod(form.split()[1], matrix).astype(float)
        loadtxt = save_text(form, matrix)
        theirs, ours, alone = [], [], []
        for _ in range(rounds):
            theirs.append(seconds_of(loadtxt))
            ours.append(multiply(program, "text", "x.npy", "-o", "y.npy").read_seconds)
            alone.append(multiply(program, "text", "x.npy", "-o", "y.npy", threads=1).read_seconds)
        np.testing.assert_allclose(np.load("y.npy"), matrix @ x, rtol=0, atol=1e-6)
        numpy, threaded, single = map(statistics.median, (theirs, ours, alone))
        print(
            f"| {form} | {os.path.getsize('text') / MIB:.0f} | {numpy * 1e3:.0f} "
            f"| {threaded * 1e3:.0f} | {numpy / threaded:.1f} | {numpy / single:.1f} |",
            flush=True,
        )


def process(program: Path, rounds: int) -> None:
    print("| 4000x4000 f64 .npy | NumPy, s | tilemul, s | ratio | peak / three matrices |")
    print("|---|---|---|---|---|")
    for name in ["a.npy", "b.npy"]:
        np.save(name, RANDOM.uniform(-1, 1, (4000, 4000)))
    for output in ["new", "replaced"]:
        theirs, ours = [], []
        for _ in range(rounds):
            if output == "new":
                Path("numpy.npy").unlink(missing_ok=True)
                Path("c.npy").unlink(missing_ok=True)
            theirs.append(float(subprocess.check_output([sys.executable, "-c", NUMPY_PRODUCT])))
            ours.append(multiply(program, "a.npy", "b.npy", "-o", "c.npy"))
        np.testing.assert_allclose(np.load("c.npy"), np.load("numpy.npy"), rtol=0, atol=1e-10)
        numpy = statistics.median(theirs)
        seconds = statistics.median(run.seconds for run in ours)
        peak = max(run.peak_bytes for run in ours) / (3 * 8 * 4000**2)
        print(f"| output {output} | {numpy:.2f} | {seconds:.2f} | {seconds / numpy:.2f} ", end="")
        print(f"| {peak:.2f} |", flush=True)


def scaling(program: Path, rounds: int) -> None:
    print("| Mx200 times 200x200 | M | three matrices, MiB | peak, MiB | seconds |")
    print("|---|---|---|---|---|")
    np.save("b.npy", RANDOM.uniform(-1, 1, (200, 200)))
    np.save("one.npy", np.eye(200))
    for extension in ["npy", "csv", "mtx"]:
        for rows in [10_000, 100_000]:
            np.save("source.npy", RANDOM.uniform(-1, 1, (rows, 200)))
            multiply(program, "source.npy", "one.npy", "-o", f"a.{extension}")
            runs = []
            for _ in range(rounds):
                Path(f"c.{extension}").unlink(missing_ok=True)
                runs.append(multiply(program, f"a.{extension}", "b.npy", "-o", f"c.{extension}"))
            print(
                f"| .{extension} in and out | {rows} | {8 * 200 * (2 * rows + 200) / MIB:.0f} "
                f"| {max(run.peak_bytes for run in runs) / MIB:.0f} "
                f"| {statistics.median(run.seconds for run in runs):.3f} |",
                flush=True,
            )


def main() -> None:
    parts = {"parse": parse, "process": process, "scaling": scaling}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--folder", help="where the files go: about 2 GiB")
    arguments = parser.parse_args()
    program = arguments.program.resolve()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        os.chdir(folder)
        print(f"NumPy {np.__version__}, medians of {arguments.rounds} rounds")
        for name in arguments.parts:
            print()
            parts[name](program, arguments.rounds)


if __name__ == "__main__":
    main()
