"""A ReFrame test that validates and rates a node with tilemul.

    reframe -c tilemul_check.py -r --exec-policy=serial -S size=8192 -S least_percent=60

tilemul must be on PATH. Add your site's `valid_systems`, `modules` and `reference`.
"""

# mypy: allow-subclassing-any, allow-untyped-decorators

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import (
    parameter,
    performance_function,
    run_before,
    sanity_function,
    variable,
)

PASSED = r"^RESULT PASS ok=\d+ wrong=0 error=0 skipped=0$"
RATE = r"^BEST op={op} type={type} .* backend={backend} kernel=\S+ gflops=(?P<rate>\S+)"


@rfm.simple_test
class TilemulCheck(rfm.RunOnlyRegressionTest):
    backend = parameter(["openmp", "cuda"])
    scalar = parameter(["f32", "f64"])
    size = variable(int, value=4096)
    least_percent = variable(int, value=30)  # of the measured ceiling

    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    executable = "tilemul"
    exclusive_access = True
    time_limit = "10m"

    @run_before("run")
    def choose_resources(self) -> None:
        if self.backend == "cuda":
            self.skip_if(
                not self.current_partition.select_devices("gpu"), "the partition has no GPU"
            )
            self.num_gpus_per_node = 1
        # Without this, Slurm would give the task a single CPU.
        self.num_cpus_per_task = self.current_partition.processor.num_cpus

    @run_before("run")
    def choose_flags(self) -> None:
        self.executable_opts = [
            "compare --preset acceptance --quiet",
            f"--backend {self.backend} --type {self.scalar} --size {self.size}",
            f"--require-peak {self.least_percent}",
        ]

    @sanity_function
    def is_right_and_fast_enough(self) -> object:
        return sn.assert_found(PASSED, self.stdout)

    @performance_function("GFLOP/s")
    def gemm(self) -> object:
        return self.best_rate("gemm")

    @performance_function("GFLOP/s")
    def aat(self) -> object:
        return self.best_rate("aat")

    def best_rate(self, op: str) -> object:
        pattern = RATE.format(op=op, type=self.scalar, backend=self.backend)
        return sn.extractsingle(pattern, self.stdout, "rate", float)
