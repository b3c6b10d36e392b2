#!/usr/bin/env python3
"""Times `tilemul multiply` on files beside NumPy, turn by turn, and measures its memory.

Usage: files_benchmark.py PROGRAM [parse] [process] [scaling] [--rounds N] [--folder DIR]
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

MIB = 2**20
UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
RANDOM = np.random.default_rng(1)
TABLES = ["spaces %.18e", "spaces %.7e", "csv %.17g", "csv %.4f", "csv %d"]
TEXT_FORMS = [*TABLES, "mtx array", "mtx coordinate"]

# Prints wall and CPU time without the start of Python and the import, which favours NumPy.
NUMPY_PRODUCT = """
import time, numpy as np
start, cpu = time.perf_counter(), time.process_time()
np.save("numpy.npy", np.load("a.npy") @ np.load("b.npy"))
print(time.perf_counter() - start, time.process_time() - cpu)
"""


@dataclass
class Run:
    seconds: float
    cpu_seconds: float  # which other work on the machine hardly changes
    read_seconds: float = 0
    peak_bytes: int = 0


def medians(runs: list[Run]) -> Run:
    times = ((run.seconds, run.cpu_seconds, run.read_seconds) for run in runs)
    seconds, cpu_seconds, read_seconds = (float(np.median(t)) for t in zip(*times, strict=True))
    return Run(seconds, cpu_seconds, read_seconds, max(run.peak_bytes for run in runs))


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def multiply(program: Path, *arguments: str) -> Run:
    # GNU time, because a child of this process would inherit its peak memory.
    command = ["/usr/bin/time", "-f", "peak %M", str(program), "multiply", *arguments]
    start, cpu = time.perf_counter(), cpu_seconds_of_children()
    log = subprocess.run(
        [*command, "--backend", "openmp"],
        capture_output=True,
        text=True,
        check=False,
    )
    seconds, cpu = time.perf_counter() - start, cpu_seconds_of_children() - cpu
    found = re.search(r": read ([\d.]+) (\w+),.*\npeak (\d+)", log.stderr)
    if log.returncode != 0 or not found:
        sys.exit(log.stderr)
    return Run(seconds, cpu, float(found[1]) * UNITS[found[2]], int(found[3]) * 1024)


def timed(call: Callable[[], object]) -> Run:
    start, cpu = time.perf_counter(), time.process_time()
    call()
    return Run(time.perf_counter() - start, time.process_time() - cpu)


def save_text(form: str, matrix: NDArray[np.float64]) -> Callable[[], NDArray[np.float64]]:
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
    """Wall time is that of reading; tilemul's CPU time is that of its whole process."""
    print("| 2000x2000 as | MiB | loadtxt, ms | tilemul, ms | speed-up | in CPU time |")
    print("|---|---|---|---|---|---|")
    x = RANDOM.random(2000)
    np.save("x.npy", x)
    for form in TEXT_FORMS:
        matrix = RANDOM.uniform(-1000, 1000, (2000, 2000))
        loadtxt = save_text(form, matrix)
        their_runs, our_runs = [], []
        for _ in range(rounds):
            their_runs.append(timed(loadtxt))
            our_runs.append(multiply(program, "text", "x.npy", "-o", "y.npy"))
        expected = (loadtxt() if form in TABLES else matrix) @ x
        np.testing.assert_allclose(np.load("y.npy"), expected, rtol=0, atol=1e-6)
        theirs, ours = medians(their_runs), medians(our_runs)
        print(
            f"| {form} | {os.path.getsize('text') / MIB:.0f} | {theirs.seconds * 1e3:.0f} "
            f"| {ours.read_seconds * 1e3:.0f} | {theirs.seconds / ours.read_seconds:.1f} "
            f"| {theirs.cpu_seconds / ours.cpu_seconds:.1f} |",
            flush=True,
        )


def process(program: Path, rounds: int) -> None:
    print("| 4000x4000 f64 .npy | NumPy, s | tilemul, s | ratio | in CPU time | peak / matrices |")
    print("|---|---|---|---|---|---|")
    for name in ["a.npy", "b.npy"]:
        np.save(name, RANDOM.uniform(-1, 1, (4000, 4000)))
    for output in ["new", "replaced"]:
        their_runs, our_runs = [], []
        for _ in range(rounds):
            if output == "new":
                Path("numpy.npy").unlink(missing_ok=True)
                Path("c.npy").unlink(missing_ok=True)
            wall, cpu = subprocess.check_output([sys.executable, "-c", NUMPY_PRODUCT]).split()
            their_runs.append(Run(float(wall), float(cpu)))
            our_runs.append(multiply(program, "a.npy", "b.npy", "-o", "c.npy"))
        np.testing.assert_allclose(np.load("c.npy"), np.load("numpy.npy"), rtol=0, atol=1e-10)
        theirs, ours = medians(their_runs), medians(our_runs)
        print(
            f"| output {output} | {theirs.seconds:.2f} | {ours.seconds:.2f} "
            f"| {ours.seconds / theirs.seconds:.2f} | {ours.cpu_seconds / theirs.cpu_seconds:.2f} "
            f"| {ours.peak_bytes / (3 * 8 * 4000**2):.2f} |",
            flush=True,
        )


def scaling(program: Path, rounds: int) -> None:
    print("| Mx200 times 200x200 | M | three matrices, MiB | peak, MiB | wall, s | CPU, s |")
    print("|---|---|---|---|---|---|")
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
            ours = medians(runs)
            print(
                f"| .{extension} in and out | {rows} | {8 * 200 * (2 * rows + 200) / MIB:.0f} "
                f"| {ours.peak_bytes / MIB:.0f} | {ours.seconds:.2f} | {ours.cpu_seconds:.2f} |",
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
