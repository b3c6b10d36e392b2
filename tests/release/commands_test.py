"""The flags and exit codes of compare, soak and info, and of the program itself."""

# ruff: noqa: SIM905

from itertools import product

from program import ProgramTest, main, of_kind, read_records, values

KERNELS = {"naive", "tiled", "blocked", "tuned", "kokkosblas"}
ONE_KERNEL = "compare --op gemm --kernel tuned"
TINY = f"{ONE_KERNEL} --size 8 --repeat 1"


class Program(ProgramTest):
    def test_version(self) -> None:
        run, _ = self.measure(TINY)
        self.assertRegex(run["version"], r"^\d+\.\d+\.\d+")
        self.assertEqual(self.tilemul("--version").split()[:2], ["tilemul", run["version"]])

    def test_help(self) -> None:
        for flag in ("-h", "--help"):
            overview = self.tilemul(flag)
            for command in "compare report diff multiply aat soak distributed info".split():
                self.assertIn(command, overview)
                self.assertTrue(self.tilemul(f"{command} {flag}").strip())

    def test_info(self) -> None:
        output = self.tilemul("info")
        for backend in self.backends():
            self.assertIn(backend, output)

    def test_bad_usage_exits_2(self) -> None:
        for words in ("no-such-command", "--no-such-flag", "info --no-such-flag", "compare --size"):
            self.tilemul(words, 2)


class Compare(ProgramTest):
    def test_it_is_the_default_command(self) -> None:
        run, cases = self.measure("--size 8 --repeat 1")
        self.assert_has(run, mode="compare", seed=1, label="", preset="", resumed=False)
        self.assertLessEqual(
            set(product(("gemm", "aat"), run["backends"], KERNELS, ["ok"])),
            values(cases, "op", "backend", "kernel", "status"),
        )
        for case in cases:
            self.assert_has(case, type="f32", layout="row", trans="NN", init="random", rank=0)
            self.assert_has(case, tile=0, block="", transfers=False, device_memory=0)

    def test_the_default_size(self) -> None:
        backend = self.backends()[0]
        _, cases = self.measure(f"--op gemm --kernel kokkosblas --backend {backend} --repeat 1")
        self.assertEqual(values(cases, "m", "n", "k"), {(1024, 1024, 1024)})

    def test_lists_multiply(self) -> None:
        lists = {
            "op": "gemm,aat",
            "type": "f32,f64,i32",
            "layout": "row,col,mixed,strided",
            "trans": "NN,NT,TN,TT",
            "init": "random,constant",
        }
        flags = " ".join(f"--{name} {words}" for name, words in lists.items())
        backend = self.backends()[0]
        _, cases = self.measure(
            f"compare {flags} --backend {backend} --kernel tuned --size 5x5x7 --repeat 1"
        )
        expected = set(product(*(words.split(",") for words in lists.values())))
        self.assertEqual(values(cases, *lists), expected)
        self.assertEqual(values(cases, "backend", "status"), {(backend, "ok")})
        for case in cases:
            self.assertAlmostEqual(case["gflops"] * case["seconds"] * 1e9, 2 * 5 * 5 * 7, 3)
            self.assertLessEqual(case["seconds_min"], case["seconds"])
            self.assertLessEqual(case["error_ratio"], 1)

    def test_every_kernel_and_backend_by_name(self) -> None:
        kernels = KERNELS | {"split"}
        _, cases = self.measure(
            f"--kernel {','.join(kernels)} --backend {','.join(self.backends())} "
            "--op gemm --size 8 --repeat 1"
        )
        self.assertEqual(values(cases, "kernel", "backend"), set(product(kernels, self.backends())))
        for case in cases:
            allowed = ("ok", "skipped") if case["kernel"] == "split" else ("ok",)
            self.assertIn(case["status"], allowed)

    def test_any_letter_case_and_repeated_flags(self) -> None:
        _, cases = self.measure("--op GEMM --kernel Naive --kernel=TUNED --trans nt --size 2X3X4")
        self.assertEqual(
            values(cases, "op", "kernel", "trans", "k"),
            {("gemm", "naive", "NT", 4), ("gemm", "tuned", "NT", 4)},
        )

    def test_sizes(self) -> None:
        _, cases = self.measure(f"{ONE_KERNEL} --size 3,5x6x7,4:16:x2,20:30:+5 --repeat 1")
        squares = {(n, n, n) for n in (3, 4, 8, 16, 20, 25, 30)}
        self.assertEqual(values(cases, "m", "n", "k"), squares | {(5, 6, 7)})

    def test_tiles_and_blocks(self) -> None:
        _, cases = self.measure(
            "--op gemm --kernel tiled,blocked --tile 16 --block 2x2,4x4 --size 20 --repeat 1"
        )
        self.assertEqual(
            values(cases, "kernel", "tile", "block", "status"),
            {("tiled", 16, "", "ok"), ("blocked", 16, "2x2", "ok"), ("blocked", 16, "4x4", "ok")},
        )

    def test_threads(self) -> None:
        self.require("openmp")
        words = f"{TINY} --backend openmp"
        self.assertEqual(values(self.measure(f"{words} --threads 1,2")[1], "threads"), {1, 2})
        self.assertEqual(values(self.measure(words, OMP_NUM_THREADS="3")[1], "threads"), {3})
        for flag in ("--kokkos-threads=1", "--kokkos-num-threads=1"):
            self.assertEqual(values(self.measure(f"{words} {flag}")[1], "threads"), {1})

    def test_seed_label_repeat_and_rank_timeout(self) -> None:
        run, cases = self.measure(
            f"{ONE_KERNEL} --size 8 --repeat 7 --seed 18446744073709551615 --label night "
            "--rank-timeout 10m"
        )
        self.assert_has(run, seed=2**64 - 1, label="night")
        self.assertIn("--label night", run["command"])
        self.assertGreaterEqual(min(values(cases, "repeats")), 7)

    def test_min_time(self) -> None:
        _, cases = self.measure(f"{TINY} --min-time 0.1 --case-limit 0")
        self.assertGreater(max(values(cases, "repeats")), 1)

    def test_case_limit_skips_and_nothing_completed_exits_3(self) -> None:
        words = f"--op gemm --kernel naive --backend {self.backends()[-1]} --size 100"
        _, cases = self.measure(f"{words} --case-limit 1e-12", 3)
        self.assertEqual(values(cases, "status", "seconds"), {("skipped", None)})

    def test_transfers(self) -> None:
        words = f"{TINY} --backend {self.backends()[0]}"
        for flag, budget in (
            ("--transfers", 0),
            ("--device-memory 512M", 2**29),
            ("--device-memory 1GiB", 2**30),
            ("--graph tasks.dot", 0),
        ):
            _, (case,) = self.measure(f"{words} {flag}")
            self.assert_has(case, transfers=True, device_memory=budget, status="ok")
            self.assertGreaterEqual(case["kernel_seconds"], 0)
        self.assertIn("digraph", self.text("tasks.dot"))

    def test_presets(self) -> None:
        for name, op, scalar, init, kernels in (
            ("three-way", "gemm", "i32", "random", "naive tuned"),
            ("cpu-vs-gpu", "gemm", "f32", "random", "naive tiled tuned"),
            ("aat-tiling", "aat", "f32", "random", "naive tiled"),
            ("cache-blocks", "gemm", "f32", "random", "blocked"),
            ("doubling", "gemm", "i32", "constant", "naive tuned"),
        ):
            run, cases = self.measure(f"compare --preset {name} --size 12 --repeat 1")
            self.assert_has(run, preset=name)
            self.assertEqual(values(cases, "op", "type", "init", "n"), {(op, scalar, init, 12)})
            self.assertLessEqual(set(kernels.split()), values(cases, "kernel"))

    def test_outputs_and_their_backups(self) -> None:
        (self.folder / "r.csv").write_text("older")
        self.measure(f"{TINY} -o r.csv --output r.md --output=r.html")
        self.assert_pages("r")
        self.assertEqual(self.text("r.csv.~1~"), "older")

    def test_resume_runs_what_is_lacking(self) -> None:
        words = f"{ONE_KERNEL} --backend {self.backends()[0]} --repeat 1 --resume -o r.jsonl"
        self.tilemul(f"{words} --size 4")
        before = read_records(self.folder / "r.jsonl")
        output = self.tilemul(f"{words} --size 4,6")
        self.assertEqual(output.splitlines()[-1], "RESULT PASS ok=2 wrong=0 error=0 skipped=0")
        after = read_records(self.folder / "r.jsonl")
        self.assertEqual(after[: len(before)], before)
        self.assertEqual([run["resumed"] for run in of_kind("run", after)], [False, True])
        self.assertEqual(values(of_kind("case", after), "n"), {4, 6})
        self.tilemul(f"{words} --size 4,6 --seed 2", 2)

    def test_the_instruction_set_can_be_forced(self) -> None:
        self.assert_has(self.measure(TINY, TILEMUL_ISA="generic")[0], isa="generic")
        self.tilemul(TINY, 2, TILEMUL_ISA="no-such-isa")

    def test_bad_values_exit_2(self) -> None:
        for flag in (
            "op backend kernel type size layout trans init threads tile block seed repeat min-time "
            "case-limit device-memory preset rank-timeout"
        ).split():
            self.tilemul(f"compare --{flag} no-such-value", 2)
        for words in ("--size=-1", "--resume", "-o r.no-such-format", "--op aat --size 2x3x4"):
            self.tilemul(f"compare {words}", 2)

    def test_a_failing_environment_exits_3(self) -> None:
        self.tilemul(f"{TINY} -o no/such/folder/r.jsonl", 3)
        self.tilemul(f"{ONE_KERNEL} --size 10000000", 3)  # petabytes


class Soak(ProgramTest):
    def test_defaults(self) -> None:
        run, (case,) = self.measure("soak --size 16 --duration 0.05")
        self.assert_has(run, mode="soak", seed=1)
        self.assert_has(case, op="gemm", kernel="tuned", type="f64", status="ok", n=16)

    def test_every_flag(self) -> None:
        backend = self.backends()[-1]
        run, (case,) = self.measure(
            f"soak --duration 0.005m --interval 0.05s --backend {backend} --type f32 --size 5x6x7 "
            "--seed 9 --label burn --rank-timeout 1.5h -o s.csv --output s.md -o s.html"
        )
        self.assert_has(run, seed=9, label="burn")
        self.assert_has(case, backend=backend, type="f32", m=5, n=6, k=7, status="ok")
        samples = of_kind("sample", self.records)
        self.assertEqual(values(samples, "corrupt"), {0})
        self.assertGreaterEqual(max(values(samples, "elapsed")), 0.25)
        self.assert_pages("s")

    def test_integers(self) -> None:
        _, (case,) = self.measure("soak --type i32 --size 16 --duration 0.05s")
        self.assert_has(case, type="i32", status="ok")

    def test_exit_codes(self) -> None:
        for flag in "duration interval backend type size seed rank-timeout".split():
            self.tilemul(f"soak --{flag} no-such-value", 2)
        self.tilemul("soak --size 16 --duration 0.05 -o no/such/folder/s.jsonl", 3)


if __name__ == "__main__":
    main()
