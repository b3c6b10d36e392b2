#!/usr/bin/env python3
"""numpy_test.py PROGRAM: tilemul reads what NumPy and SciPy save, and they load what it writes."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SKIPPED = 77  # for CTest

try:
    import numpy as np
    import scipy.io
    import scipy.sparse
except ImportError as error:
    print(f"skipped: {error}")
    sys.exit(SKIPPED)

PROGRAM = Path(sys.argv[1]).resolve()
RANDOM = np.random.default_rng(1)


def multiply(*arguments: str) -> None:
    subprocess.run([PROGRAM, "multiply", *arguments], check=True)


class Exchange(unittest.TestCase):
    def test_they_load_every_format_exactly(self) -> None:
        np.save("identity.npy", np.eye(4, dtype=bool))
        reals = RANDOM.normal(size=(5, 4)) * 10.0 ** RANDOM.integers(-30, 30, (5, 4))
        counts = np.arange(20).reshape(5, 4)
        for matrix in [reals, reals.astype("f4"), counts.astype("i4"), counts * (2**53 + 1)]:
            np.save("a.npy", matrix)
            for name in ["c.npy", "c.mtx", "c.csv", "c.tsv", "c.txt"]:
                multiply("a.npy", "identity.npy", "-o", name)
            wide = "f8" if matrix.dtype.kind == "f" else "i8"
            self.assertEqual(np.load("c.npy").dtype, matrix.dtype)
            for loaded in [
                np.load("c.npy"),
                scipy.io.mmread("c.mtx"),
                np.loadtxt("c.csv", wide, delimiter=","),
                np.loadtxt("c.tsv", wide, delimiter="\t"),
                np.loadtxt("c.txt", wide),
            ]:
                np.testing.assert_array_equal(loaded, matrix)

    def test_it_reads_what_they_save(self) -> None:
        x = RANDOM.integers(-9, 9, 6)
        np.save("x.npy", x)
        general = RANDOM.integers(-99, 99, (6, 6))
        for matrix in [general, general / 8, general + general.T, (general - general.T) / 8]:
            np.save("a.npy", np.asfortranarray(matrix.astype(">f2")))
            np.savetxt("a.txt.gz", matrix, header="from NumPy")
            scipy.io.mmwrite("dense.mtx", matrix)
            scipy.io.mmwrite("sparse.mtx", scipy.sparse.coo_matrix(matrix))
            for name in ["a.npy", "a.txt.gz", "dense.mtx", "sparse.mtx"]:
                multiply(name, "x.npy", "-o", "y.npy")
                self.assertEqual(np.load("y.npy").tolist(), (matrix @ x).tolist(), name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        unittest.main(argv=sys.argv[:1])
