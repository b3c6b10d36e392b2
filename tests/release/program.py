"""What the tests of the program share: running it, and reading what it writes."""

from __future__ import annotations

import argparse
import ast
import json
import os
import struct
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("program", type=os.path.abspath, help="the path of tilemul")
parser.add_argument("--mpiexec", help="the launcher, if the build has MPI")
parser.add_argument("--distributed", action="store_true", help="the build has that command")
BUILD, UNITTEST_ARGUMENTS = parser.parse_known_args()

STORED = Path(__file__).resolve().parent / "results"

# The fields of each kind of record, and their JSON types. A float may be null.
FIELDS = {
    "run": {
        str: "version started host label command mode preset compiler kokkos cpu isa binding blas "
        "blas_version blas_core gpu gpu_uuid gpu_capability cuda cublas slurm_job",
        int: "format seed planned cpus blas_threads gpu_memory",
        bool: "resumed",
        list: "backends hosts warnings",
    },
    "case": {
        str: "op backend kernel type layout trans init block grid path plan status reason host "
        "gpu_uuid",
        int: "m n k threads tile device_memory ranks block_size repeats rank",
        bool: "transfers",
        float: "seconds seconds_min spread gflops max_abs_error error_ratio allocate_seconds "
        "upload_seconds kernel_seconds download_seconds communication_seconds memory_per_rank "
        "joules gflop_per_joule peak_gflops bandwidth reads writes work_items",
    },
    "sample": {
        str: "host gpu_uuid reason",
        list: "throttled",
        int: "rank products corrupt",
        float: "elapsed gflops clock_mhz watts celsius",
    },
}


def read_records(path: Path) -> list[dict]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines if line.strip()]


def write_records(path: Path, records: list[dict]) -> None:
    lines = [json.dumps(record, separators=(",", ":")) + "\n" for record in records]
    path.write_text("".join(lines), encoding="utf-8")


def of_kind(kind: str, records: list[dict]) -> list[dict]:
    return [record for record in records if record["record"] == kind]


def values(records: list[dict], *fields: str) -> set:
    """The distinct values of one field, or the distinct tuples of several."""
    if len(fields) == 1:
        return {record[fields[0]] for record in records}
    return {tuple(record[field] for field in fields) for record in records}


def result_line(cases: list[dict]) -> str:
    statuses = [case["status"] for case in cases]
    ok, wrong, error, skipped = map(statuses.count, ("ok", "wrong", "error", "skipped"))
    verdict = "PASS" if ok and not wrong and not error else "FAIL"
    return f"RESULT {verdict} ok={ok} wrong={wrong} error={error} skipped={skipped}"


NPY_CODES = {"<f4": "f", "<f8": "d", "<i4": "i", "<i8": "q"}


def write_npy(path: Path, rows: list[list], descr: str = "<f8") -> None:
    header = repr({"descr": descr, "fortran_order": False, "shape": (len(rows), len(rows[0]))})
    text = (header.ljust(117) + "\n").encode()
    data = b"".join(struct.pack(f"<{len(row)}{NPY_CODES[descr]}", *row) for row in rows)
    path.write_bytes(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(text)) + text + data)


def read_npy(path: Path) -> tuple[list[list], str]:
    """The rows of a matrix, and its type."""
    content = path.read_bytes()
    length_bytes = 2 if content[6] == 1 else 4
    start = 8 + length_bytes
    end = start + int.from_bytes(content[8:start], "little")
    header = ast.literal_eval(content[start:end].decode())
    m, n = header["shape"]
    data = struct.unpack(f"<{m * n}{NPY_CODES[header['descr']]}", content[end:])
    rows = [data[i::m] if header["fortran_order"] else data[i * n : i * n + n] for i in range(m)]
    return [list(row) for row in rows], header["descr"]


class ProgramTest(unittest.TestCase):
    """Each test runs the program in an empty folder of its own."""

    maxDiff = None
    known_backends: Sequence[str] = ()

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def tilemul(
        self,
        words: str,
        code: int = 0,
        stdin: str = "",
        launcher: Sequence[str] = (),
        **variables: str,
    ) -> str:
        """Runs the program, requires this exit code, and returns its standard output."""
        done = subprocess.run(
            [*launcher, BUILD.program, *words.split()],
            cwd=self.folder,
            env={**os.environ, "OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive", **variables},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        self.assertEqual(done.returncode, code, f"tilemul {words}\n{done.stdout}{done.stderr}")
        if code > 1:
            self.assertTrue(done.stderr.strip(), f"tilemul {words} does not say why it failed")
        return done.stdout

    def measure(self, words: str, code: int = 0, **how: object) -> tuple[dict, list[dict]]:
        """Runs a command that saves results, and checks their form and its RESULT line.

        Returns the run and its cases, and leaves all the records in self.records.
        """
        path = self.folder / "measured.jsonl"
        if path.exists():
            path.unlink()
        output = self.tilemul(f"{words} -o {path.name}", code, **how)
        self.records = read_records(path)
        for record in self.records:
            self.assert_has_fields(record)
        run, cases = self.records[0], of_kind("case", self.records)
        self.assertEqual((run["record"], run["format"], run["planned"]), ("run", 1, len(cases)))
        self.assertEqual(output.splitlines()[-1], result_line(cases))
        return run, cases

    def assert_has_fields(self, record: dict) -> None:
        for json_type, fields in FIELDS.get(record["record"], {}).items():
            allowed = (float, int, type(None)) if json_type is float else json_type
            for field in fields.split():
                self.assertIsInstance(record[field], allowed, field)

    def assert_has(self, record: dict, **expected: object) -> None:
        self.assertEqual({field: record[field] for field in expected}, expected)

    def assert_pages(self, stem: str) -> None:
        self.assertIn("gflops", self.text(f"{stem}.csv").splitlines()[0].split(","))
        self.assertIn("<html", self.text(f"{stem}.html"))
        self.assertTrue(self.text(f"{stem}.md").strip())

    def text(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def backends(self) -> Sequence[str]:
        if not ProgramTest.known_backends:
            run, _ = self.measure("--op gemm --kernel naive --size 2 --repeat 1")
            ProgramTest.known_backends = run["backends"]
        return ProgramTest.known_backends

    def require(self, backend: str) -> None:
        if backend not in self.backends():
            self.skipTest(f"the build has no {backend} backend")


def main() -> None:
    unittest.main(argv=[sys.argv[0], *UNITTEST_ARGUMENTS], verbosity=2)
