"""The release's results files open whole, in report, diff and compare --resume."""

# ruff: noqa: SIM905

from __future__ import annotations

import csv
import shutil

from program import (
    FIELDS,
    STORED,
    ProgramTest,
    main,
    of_kind,
    read_records,
    result_line,
    write_records,
)

NAMES = (
    "compare_ranks distributed kernels preset resumed skipped soak soak_ranks sweep threads "
    "transfers wrong"
).split()

# What --resume requires to be the same as in the file.
SETTINGS = (
    "version compiler kokkos cpu cpus isa binding blas blas_version blas_core blas_threads gpu "
    "cuda cublas"
).split()


def stored(name: str) -> list[dict]:
    return read_records(STORED / f"{name}.jsonl")


def current(records: list[dict]) -> list[dict]:
    """Without the cases that a resumption replaced, which in these files are all before it."""
    last_run = max(at for at, record in enumerate(records) if record["record"] == "run")
    return of_kind("run", records[:last_run]) + records[last_run:]


def steady(name: str) -> list[dict]:
    """With no spread, so that what diff concludes does not depend on how it treats noise."""
    return [{**r, "spread": 0.0} if r.get("spread") else r for r in stored(name)]


def names_of(kind: str) -> list[str]:
    return " ".join(FIELDS[kind].values()).split()


def parse_cell(text: str, json_type: type) -> object:
    if json_type is float:
        return float(text) if text else None
    if json_type is bool:
        return {"true": True, "false": False}[text]
    return json_type(text)


def diff_line(verdict: str, **counts: int) -> str:
    names = "same faster slower wrong missing added lost still_wrong".split()
    return " ".join(["RESULT", verdict, *(f"{name}={counts.get(name, 0)}" for name in names)])


class Report(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        for name in NAMES:
            shutil.copy(STORED / f"{name}.jsonl", self.folder)

    def assert_same_records(self, name: str, expected: list[dict]) -> None:
        found = read_records(self.folder / name)
        for kind in FIELDS:
            self.assertCountEqual(
                [[record[field] for field in names_of(kind)] for record in of_kind(kind, found)],
                [[record[field] for field in names_of(kind)] for record in of_kind(kind, expected)],
            )

    def assert_same_rows(self, name: str, expected: list[dict]) -> None:
        types = {f: json_type for json_type, names in FIELDS["case"].items() for f in names.split()}
        types.update(label=str, seed=int, started=str, mode=str)
        with open(self.folder / name, encoding="utf-8", newline="") as file:
            rows = [[parse_cell(row[f], types[f]) for f in types] for row in csv.DictReader(file)]
        cases = [{**expected[0], **case} for case in of_kind("case", expected)]
        self.assertCountEqual(rows, [[case[field] for field in types] for case in cases])

    def test_every_value_comes_through(self) -> None:
        for name in NAMES:
            with self.subTest(name):
                out = f"{name}_out"
                self.tilemul(
                    f"report {name}.jsonl -o {out}.jsonl -o {out}.csv --output {out}.md "
                    f"--output={out}.html"
                )
                records = current(stored(name))
                self.assert_same_records(f"{out}.jsonl", records)
                self.assert_same_rows(f"{out}.csv", records)
                self.assert_pages(out)
                for case in of_kind("case", records):
                    self.assertIn(case["kernel"], self.text(f"{out}.md"))
                    self.assertIn(case["kernel"], self.text(f"{out}.html"))

    def test_so_do_the_values_of_a_gpu_and_of_faults(self) -> None:
        gpu = {"gpu_uuid": "GPU-1"}
        run = {"gpu": "H100", "gpu_capability": "9.0", "gpu_memory": 2**36, "cuda": "13.0"}
        run.update(cublas="13.0.0", binding="OMP_PROC_BIND=true", slurm_job="7", warnings=["a"])
        case = {"backend": "cuda", "threads": 0, "joules": 0.5, "gflop_per_joule": 60.25}
        case.update(status="error", reason="the launch failed")
        sample = {"clock_mhz": 1700.5, "watts": 699.5, "celsius": 76, "throttled": ["thermal"]}
        sample.update(corrupt=1, reason="a bit differs")
        extra = {"run": run, "case": case, "sample": sample}
        records = [{**record, **gpu, **extra[record["record"]]} for record in stored("soak")]
        write_records(self.folder / "gpu.jsonl", records)
        self.tilemul("report gpu.jsonl -o out.jsonl -o out.csv -o out.html")
        self.assert_same_records("out.jsonl", records)
        self.assert_same_rows("out.csv", records)

    def test_several_files_apart_or_joined(self) -> None:
        files = [f"{name}.jsonl" for name in NAMES]
        (self.folder / "joined.jsonl").write_text("".join(map(self.text, files)), encoding="utf-8")
        self.tilemul(f"report {' '.join(files)} -o from_many.jsonl -o from_many.html")
        self.tilemul("report joined.jsonl -o from_one.jsonl")
        records = [record for name in NAMES for record in current(stored(name))]
        self.assert_same_records("from_many.jsonl", records)
        self.assert_same_records("from_one.jsonl", records)

    def test_with_no_output_it_prints_markdown(self) -> None:
        self.assertIn("tuned", self.tilemul("report soak.jsonl"))

    def test_unknown_fields_and_records_and_a_torn_line_are_passed_over(self) -> None:
        records = [{**record, "no_such_field": 1} for record in stored("sweep")]
        write_records(self.folder / "later.jsonl", [*records, {"record": "no_such_record"}])
        with open(self.folder / "later.jsonl", "a", encoding="utf-8") as file:
            file.write('{"record":"case","op":"ge')
        self.tilemul("report later.jsonl -o out.jsonl")
        self.assert_same_records("out.jsonl", records)

    def test_exit_codes(self) -> None:
        run, *cases = stored("sweep")
        write_records(self.folder / "future.jsonl", [{**run, "format": 1000000}, *cases])
        (self.folder / "words.jsonl").write_text("these are\nnot results\n")
        for words in (
            "",
            "no-such.jsonl",
            "words.jsonl",
            "future.jsonl",
            "soak.jsonl -o r.no-such",
        ):
            self.tilemul(f"report {words}", 2)
        self.tilemul("report soak.jsonl -o no/such/folder/r.html", 3)


class Diff(ProgramTest):
    def diff(self, old: list[dict], new: list[dict], code: int, flags: str = "") -> str:
        write_records(self.folder / "old.jsonl", old)
        write_records(self.folder / "new.jsonl", new)
        return self.tilemul(f"diff old.jsonl new.jsonl {flags}", code).rstrip().split("\n")[-1]

    def test_every_case_matches_itself(self) -> None:
        for name in NAMES:
            if name == "skipped":  # nothing ran in it
                continue
            records = steady(name)
            statuses = [case["status"] for case in of_kind("case", current(records))]
            wrong = statuses.count("wrong")
            expected = diff_line("PASS", same=len(statuses) - wrong, still_wrong=wrong)
            self.assertEqual(self.diff(records, records, 0), expected, name)

    def test_the_release_matches_a_new_run(self) -> None:
        self.require("serial")
        old = stored("sweep")
        self.measure(old[0]["command"].replace("tilemul", "", 1))
        # Only the release's fields and no spread, so that a busy machine changes nothing.
        new = [self.records[0]] + [
            {"record": "case", **{field: case[field] for field in names_of("case")}, "spread": 0.0}
            for case in of_kind("case", self.records)
        ]
        self.assertEqual(self.diff(old, new, 0, "--tolerance 1e12"), diff_line("PASS", same=12))

    def test_every_kind_of_change(self) -> None:
        old = stored("sweep")
        run, first, *rest = old

        def taking(factor: float) -> list[dict]:
            times = {field: first[field] * factor for field in ("seconds", "seconds_min")}
            return [run, {**first, **times, "gflops": first["gflops"] / factor}, *rest]

        shorter = [{**run, "planned": 11}, *rest]
        wrong = [run, {**first, "status": "wrong"}, *rest]
        self.assertEqual(self.diff(old, taking(1.04), 0), diff_line("PASS", same=12))
        self.assertEqual(self.diff(old, taking(1.06), 1), diff_line("FAIL", same=11, slower=1))
        self.assertEqual(self.diff(old, taking(0.5), 0), diff_line("PASS", same=11, faster=1))
        self.assertEqual(self.diff(old, wrong, 1), diff_line("FAIL", same=11, wrong=1))
        self.assertEqual(self.diff(old, shorter, 0), diff_line("PASS", same=11, missing=1))
        self.assertEqual(self.diff(shorter, old, 0), diff_line("PASS", same=11, added=1))
        self.assertEqual(self.diff(old, [run, *rest], 1), diff_line("FAIL", same=11, lost=1))
        for flags in ("--tolerance 60", "--tolerance 60%"):
            self.assertEqual(self.diff(old, taking(1.5), 0, flags), diff_line("PASS", same=12))

    def test_bad_input_exits_2(self) -> None:
        self.diff(stored("sweep"), stored("distributed"), 2)
        self.diff(stored("sweep"), stored("sweep"), 2, "--tolerance no-such-value")
        self.tilemul("diff old.jsonl no-such.jsonl", 2)
        self.tilemul("diff", 2)


class Resume(ProgramTest):
    def resume(self, name: str, code: int) -> None:
        """Repeats a file's command with --resume, as if this machine and build had written it."""
        self.require("serial")
        records = stored(name)
        words = of_kind("run", records)[-1]["command"].replace("tilemul", "", 1)
        here, _ = self.measure("--backend serial --op gemm --kernel naive --size 2 --repeat 1")
        for run in of_kind("run", records):
            run.update({f: value for f, value in here.items() if f in SETTINGS or f not in run})
        path = self.folder / f"{name}.jsonl"
        write_records(path, records)
        output = self.tilemul(words.replace(" --resume", "") + " --resume", code)
        self.assertEqual(output.splitlines()[-1], result_line(of_kind("case", current(records))))
        self.assertEqual(of_kind("case", read_records(path)), of_kind("case", records))

    def test_no_finished_case_runs_again(self) -> None:
        for name in ("sweep", "transfers", "resumed"):
            with self.subTest(name):
                self.resume(name, 0)

    def test_a_wrong_result_exits_1(self) -> None:
        self.resume("wrong", 1)


if __name__ == "__main__":
    main()
