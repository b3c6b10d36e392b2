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


def result_of(*arguments: str) -> np.ndarray:
    subprocess.run([PROGRAM, *arguments, "--verify", "-o", "out.npy"], check=True)
    return np.load("out.npy")


def refusal_of(*arguments: str) -> str:
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, check=False)
    return done.stderr if done.returncode == 2 else ""


def whole_complex(*shape: int) -> np.ndarray:
    return RANDOM.integers(-9, 9, shape) + 1j * RANDOM.integers(-9, 9, shape)


class Exchange(unittest.TestCase):
    def test_they_load_every_format_exactly(self) -> None:
        np.save("identity.npy", np.eye(4, dtype=bool))
        reals = RANDOM.normal(size=(5, 4)) * 10.0 ** RANDOM.integers(-30, 30, (5, 4))
        counts = np.arange(20).reshape(5, 4)
        pairs = reals + 1j * reals[::-1]
        floats = [reals, reals.astype("f4"), pairs, pairs.astype("c8")]
        for matrix in [*floats, counts.astype("i4"), counts * (2**53 + 1)]:
            np.save("a.npy", matrix)
            for name in ["c.npy", "c.mtx", "c.csv", "c.tsv", "c.txt"]:
                multiply("a.npy", "identity.npy", "-o", name)
            wide = {"f": "f8", "c": "c16", "i": "i8"}[matrix.dtype.kind]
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

    def test_it_reads_complex_matrices_of_every_symmetry(self) -> None:
        x = whole_complex(6)
        np.save("x.npy", x)
        z = whole_complex(6, 6)
        for matrix in [z, z + z.T, z - z.T, z + z.conj().T]:
            np.save("a.npy", np.asfortranarray(matrix.astype(">c8")))
            scipy.io.mmwrite("dense.mtx", matrix)
            scipy.io.mmwrite("sparse.mtx", scipy.sparse.coo_matrix(matrix))
            for name in ["a.npy", "dense.mtx", "sparse.mtx"]:
                np.testing.assert_array_equal(result_of("multiply", name, "x.npy"), matrix @ x)

    def test_it_conjugates_only_when_asked(self) -> None:
        a = whole_complex(5, 3)
        np.save("a.npy", a)
        np.testing.assert_array_equal(result_of("aat", "a.npy"), a @ a.T)
        np.testing.assert_array_equal(result_of("aah", "a.npy"), a @ a.conj().T)
        np.testing.assert_array_equal(result_of("aah", "a.npy", "--transpose"), a.conj().T @ a)
        flags = ["--transpose-a", "--conjugate-a"]
        np.testing.assert_array_equal(
            result_of("multiply", "a.npy", "a.npy", *flags), a.conj().T @ a
        )
        np.save("v.npy", a[0])
        self.assertEqual(result_of("aah", "v.npy"), np.vdot(a[0], a[0]))

    def test_a_real_operand_is_promoted_as_in_numpy(self) -> None:
        a = whole_complex(5, 3).astype("c8")
        np.save("a.npy", a)
        for dtype in ["f4", "f8", "i2", "i4"]:
            b = RANDOM.integers(-9, 9, (3, 4)).astype(dtype)
            np.save("b.npy", b)
            product = result_of("multiply", "a.npy", "b.npy")
            np.testing.assert_array_equal(product, a @ b, strict=True)

    def test_no_imaginary_part_is_dropped(self) -> None:
        np.save("a.npy", np.array([[1, 2], [3, 4 + 5j]]))
        self.assertIn("holds complex numbers", refusal_of("aat", "a.npy", "--type", "f64"))
        self.assertIn("4+5j is not real", refusal_of("aah", "a.npy", "--add", "a.npy"))
        np.savetxt("a.txt", np.load("a.npy"))
        Path("a.csv").write_text("1+2j,3-1j\n1,2\n3,4\n")
        for name in ["a.txt", "a.csv"]:
            self.assertIn("line 1: has the complex number", refusal_of("aah", name))

    def test_aah_adds_a_matrix_that_is_hermitian_up_to_rounding(self) -> None:
        np.save("a.npy", np.array([[1j]]))
        np.save("c.npy", np.array([[2 + 1e-13j]]))
        self.assertEqual(result_of("aah", "a.npy", "--add", "c.npy").tolist(), [[3]])


class Batches(unittest.TestCase):
    def check(self, expected: np.ndarray, *arguments: str) -> None:
        """On the default backend, and then in slices, as a batch beyond a GPU's memory runs."""
        for flags in [[], ["--device-memory", "8K"]]:
            np.testing.assert_array_equal(result_of(*arguments, *flags), expected, strict=True)

    def test_shapes_broadcast_as_in_matmul(self) -> None:
        for left, right in [
            ((50, 3, 4), (50, 4, 2)),
            ((50, 3, 4), (4, 2)),
            ((3, 4), (50, 4, 2)),
            ((1, 3, 4), (50, 4, 2)),
            ((1, 3, 4), (1, 4, 2)),
            ((50, 3, 4), (4,)),
            ((4,), (50, 4, 2)),
            ((0, 3, 4), (1, 4, 2)),
            ((5, 3, 0), (5, 0, 2)),
        ]:
            for order in [np.ascontiguousarray, np.asfortranarray]:
                with self.subTest(left=left, right=right, order=order.__name__):
                    a, b = RANDOM.integers(-9, 9, left) / 2, RANDOM.integers(-9, 9, right) / 2
                    c = RANDOM.integers(-9, 9, (a @ b).shape) / 2
                    for name, array in [("a", a), ("b", b), ("c", c)]:
                        np.save(name, order(array))
                    self.check(a @ b - c, "multiply", "a.npy", "b.npy", "--add=c.npy", "--beta=-1")

    def test_transposes_apply_to_each_matrix(self) -> None:
        a = whole_complex(30, 4, 3)
        t = a.swapaxes(1, 2)
        np.save("a.npy", np.asfortranarray(a))
        self.check(a @ t, "aat", "a.npy")
        self.check(a @ t.conj(), "aah", "a.npy")
        self.check(t.conj() @ a, "aah", "a.npy", "--transpose")
        self.check(t.conj() @ a, "multiply", "a.npy", "a.npy", "--transpose-a", "--conjugate-a")
        self.check(a @ t, "multiply", "a.npy", "a.npy", "--transpose-b")

    def test_large_integers_stay_exact(self) -> None:
        a = RANDOM.integers(-(2**29), 2**29, (7, 3, 3))
        np.save("a.npy", a)
        self.check(a @ a, "multiply", "a.npy", "a.npy")

    def test_matrices_beyond_the_device_memory_are_tiled(self) -> None:
        a = RANDOM.integers(-9, 9, (2, 400, 400)).astype("f4")
        np.save("a.npy", np.asfortranarray(a))
        product = result_of("multiply", "a.npy", "a.npy", "--device-memory", "2M")
        np.testing.assert_array_equal(product, a @ a)

    def test_equal_matrices_give_equal_bits_in_every_slice(self) -> None:
        np.save("a.npy", np.tile(RANDOM.random((8, 200)), (5, 1, 1)))
        np.save("b.npy", np.tile(RANDOM.random((200, 1)), (5, 1, 1)))
        product = result_of("multiply", "a.npy", "b.npy", "--device-memory", "58112")
        np.testing.assert_array_equal(product, np.tile(product[0], (5, 1, 1)))

    def test_a_batch_of_vectors_can_be_text(self) -> None:
        a = np.arange(24.0).reshape(2, 3, 4)
        np.save("a.npy", a)
        np.save("x.npy", a[0, 0])
        multiply("a.npy", "x.npy", "-o", "y.txt")
        np.testing.assert_array_equal(np.loadtxt("y.txt"), a @ a[0, 0])

    def test_refusals_name_the_cause(self) -> None:
        np.save("a.npy", np.ones((5, 2, 2)))
        np.save("b.npy", np.ones((7, 2, 2)))
        np.save("c.npy", np.ones((2, 2)))
        np.save("z.npy", np.array([[[1]], [[2j]]]))
        for line, cause in [
            ("multiply a.npy b.npy -o d.npy", "a.npy holds 5 matrices and b.npy holds 7"),
            ("aat a.npy", "the result is 5x2x2, and only a .npy file holds"),
            ("aat a.npy -o d.csv", "give -o FILE.npy"),
            ("aat a.npy --add b.npy -o d.npy", "b.npy is 7x2x2, but the product is 5x2x2"),
            ("aat a.npy --add c.npy -o d.npy", "c.npy is 2x2, but the product is 5x2x2"),
            ("aah z.npy --add z.npy -o d.npy", "matrix 2, row 1, column 1: 0+2j is not real"),
        ]:
            self.assertIn(cause, refusal_of(*line.split()))
        self.assertEqual(list(Path().glob("d.*")), [])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        unittest.main(argv=sys.argv[:1])
