"""NumPy with libtilemul_blas preloaded and TILEMUL_VERBOSE=1."""

import multiprocessing
import os
import tempfile
import unittest
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

STDERR = 2
PREFIXES = {"float32": "cblas_s", "float64": "cblas_d"}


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
    a, b = (x.astype(dtype) for x in (whole_a, whole_b))
    if order == "F":
        a = np.asfortranarray(a)
    return bool(
        np.array_equal(a @ b, whole_a @ whole_b) and np.array_equal(a @ a.T, whole_a @ whole_a.T)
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


if __name__ == "__main__":
    unittest.main()
