"""NumPy with libtilemul_blas preloaded and TILEMUL_VERBOSE=1."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

STDERR = 2
PREFIXES = {
    "float32": "cblas_s",
    "float64": "cblas_d",
    "complex64": "cblas_c",
    "complex128": "cblas_z",
}


@contextmanager
def logged_routines() -> Iterator[list[str]]:
    """Gives a list that afterwards holds the routine of each call in the library's log."""
    routines: list[str] = []
    with tempfile.TemporaryFile("w+") as log:
        saved = os.dup(STDERR)
        os.dup2(log.fileno(), STDERR)
        try:
            yield routines
        finally:
            os.dup2(saved, STDERR)
            os.close(saved)
        log.seek(0)
        routines.extend(line.split()[1] for line in log if line.startswith("tilemul: "))


def products_are_exact(seed: int, dtype: str = "float64", order: str = "C") -> bool:
    """Sums of small whole numbers are exact, and NumPy multiplies integers without a BLAS."""
    random = np.random.default_rng(seed)
    whole_a = random.integers(-9, 10, (403, 131))
    whole_b = random.integers(-9, 10, (131, 389))
    unit = 1 + 2j if dtype.startswith("complex") else 1
    a, b = ((unit * x).astype(dtype) for x in (whole_a, whole_b))
    if order == "F":
        a = np.asfortranarray(a)
    return bool(
        np.array_equal(a @ b, unit**2 * (whole_a @ whole_b))
        and np.array_equal(a @ a.T, unit**2 * (whole_a @ whole_a.T))
    )


class Preloaded(unittest.TestCase):
    def test_each_type_and_order(self) -> None:
        for dtype, prefix in PREFIXES.items():
            for order in "CF":
                with self.subTest(dtype=dtype, order=order):
                    with logged_routines() as routines:
                        self.assertTrue(products_are_exact(1, dtype, order))
                    self.assertEqual(routines, [prefix + "gemm", prefix + "syrk"])

    def test_several_threads(self) -> None:
        with logged_routines() as routines, ThreadPoolExecutor(4) as pool:
            self.assertTrue(all(pool.map(products_are_exact, range(8))))
        self.assertEqual(sorted(routines), 8 * ["cblas_dgemm"] + 8 * ["cblas_dsyrk"])

    def test_forked_workers(self) -> None:
        with logged_routines() as routines:
            self.assertTrue(products_are_exact(1))  # starts the parent's threads
            with multiprocessing.get_context("fork").Pool(2) as pool:
                results = pool.map_async(products_are_exact, range(4))
                self.assertTrue(all(results.get(timeout=120)))
        self.assertEqual(sorted(routines), 5 * ["cblas_dgemm"] + 5 * ["cblas_dsyrk"])

    def test_an_inf_raises_no_invalid_operation(self) -> None:
        a = np.array([[-np.inf, 2.0, 1.0], [1.0, 3.0, 1.0]])
        with logged_routines() as routines, np.errstate(all="raise"):
            product = a @ np.ones((3, 3))
        self.assertEqual(routines, ["cblas_dgemm"])
        self.assertEqual(product.tolist(), [3 * [-np.inf], 3 * [5.0]])

    def test_the_limits_of_other_blas_libraries(self) -> None:
        def threads(**settings: str) -> str:
            others = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
            script = "import numpy; numpy.ones((600, 90)) @ numpy.ones((90, 600))"
            log = subprocess.run(
                [sys.executable, "-c", script],
                env=others | settings,
                capture_output=True,
                text=True,
                check=True,
            ).stderr
            return log.split()[-1]

        if threads() == "threads=1":
            self.skipTest("there is one CPU")
        self.assertEqual(threads(OPENBLAS_NUM_THREADS="1"), "threads=1")
        self.assertEqual(threads(MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="8"), "threads=1")
        self.assertEqual(threads(MKL_NUM_THREADS="1", OMP_NUM_THREADS="3"), "threads=3")
        self.assertEqual(threads(MKL_NUM_THREADS="none"), threads())


if __name__ == "__main__":
    unittest.main()
