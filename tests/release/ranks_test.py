"""distributed, and compare and soak on two ranks.

Open MPI listens on every address that it finds, even without a launcher, so each
command runs in a network of its own that has only loopback.
"""

from __future__ import annotations

import os
import subprocess
import sys
import unittest

from program import BUILD, ProgramTest, main, of_kind, read_npy, values, write_npy

ISOLATE = [
    *("unshare", "--net"),
    *(["--map-root-user"] if os.geteuid() != 0 else []),
    *("sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', "sh"),
]
TWO_RANKS = [*ISOLATE, BUILD.mpiexec, "-n", "2"]

os.environ.update(
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMPI_MCA_plm="isolated",
    OMPI_MCA_pml="ob1",
    OMPI_MCA_btl="self,vader",
    OMPI_MCA_btl_vader_single_copy_mechanism="none",  # user namespaces may forbid it
    OMPI_MCA_rmaps_base_oversubscribe="1",
    OMPI_MCA_odls_base_sigkill_timeout="0",
    PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe",
    HWLOC_COMPONENTS="-gl",
    ASAN_OPTIONS=os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0",  # Open MPI leaks
)


class Screening(ProgramTest):
    def test_compare(self) -> None:
        run, cases = self.measure(
            "compare --op gemm --kernel tuned --size 16 --repeat 1 --rank-timeout 5m",
            launcher=TWO_RANKS,
        )
        self.assertEqual(len(run["hosts"]), 2)
        self.assertEqual(values(cases, "rank", "status"), {(0, "ok"), (1, "ok")})

    def test_soak(self) -> None:
        _, cases = self.measure("soak --size 16 --duration 0.1", launcher=TWO_RANKS)
        self.assertEqual(values(cases, "rank", "status"), {(0, "ok"), (1, "ok")})
        self.assertEqual(values(of_kind("sample", self.records), "rank"), {0, 1})


@unittest.skipUnless(BUILD.distributed, "the build has no ScaLAPACK")
class Distributed(ProgramTest):
    def test_defaults(self) -> None:
        run, (case,) = self.measure("distributed --size 20", launcher=TWO_RANKS)
        self.assert_has(run, mode="distributed", seed=1)
        self.assert_has(case, op="gemm", type="f64", m=20, n=20, k=20, ranks=2, status="ok")
        self.assertGreaterEqual(case["communication_seconds"], 0)
        self.assertGreater(case["memory_per_rank"], 0)

    def test_every_flag(self) -> None:
        run, (case,) = self.measure(
            "distributed --op aat --type f32 --size 20x20x9 --grid 2x1 --block-size 3 --seed 5 "
            "--repeat 2 --label wide -o d.csv --output d.md -o d.html",
            launcher=TWO_RANKS,
        )
        self.assert_has(run, seed=5, label="wide")
        self.assert_has(case, op="aat", type="f32", n=20, k=9, grid="2x1", block_size=3)
        self.assertGreaterEqual(case["repeats"], 2)
        self.assert_pages("d")

    def test_files(self) -> None:
        write_npy(self.folder / "a.npy", [[3, -1, 4], [1, 5, -9]], "<f4")
        write_npy(self.folder / "b.npy", [[2, 6], [-5, 3], [5, 8]], "<f4")
        self.measure(
            "distributed --op gemm --type f64 -i a.npy --input b.npy -o c.npy", launcher=TWO_RANKS
        )
        self.assertEqual(read_npy(self.folder / "c.npy"), ([[31, 47], [-68, -51]], "<f8"))
        self.measure("distributed --op aat -i a.npy -o s.npy", launcher=TWO_RANKS)
        self.assertEqual(read_npy(self.folder / "s.npy"), ([[26, -38], [-38, 107]], "<f4"))

    def test_one_rank_needs_no_launcher(self) -> None:
        _, (case,) = self.measure("distributed --size 20", launcher=ISOLATE)
        self.assert_has(case, ranks=1, grid="1x1", status="ok")

    def test_exit_codes(self) -> None:
        for flags, code in (
            ("--size no-such-value", 2),
            ("--size 20 --grid 2x2", 2),
            ("--op aat -i no-such-file.npy", 2),
            ("--size 20 -o no/such/folder/c.npy", 3),
        ):
            self.tilemul(f"distributed {flags}", code, launcher=TWO_RANKS)


def obstacle() -> str | None:
    if not BUILD.mpiexec:
        return "the build has no MPI, or no launcher"
    if subprocess.run(["env", *ISOLATE, "true"]).returncode != 0:
        return "cannot make a private network, which takes unshare, ip and user namespaces"
    return None


if __name__ == "__main__":
    reason = obstacle()
    if reason:
        print(f"skipped: {reason}")
        sys.exit(77)
    main()
