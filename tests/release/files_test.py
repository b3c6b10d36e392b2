"""The flags and exit codes of multiply and aat."""

# ruff: noqa: SIM905

from __future__ import annotations

import gzip

from program import ProgramTest, main, read_npy, write_npy

A = [[3, -1, 4], [1, 5, -9]]
B = [[2, 6], [-5, 3], [5, 8]]
AB = [[31, 47], [-68, -51]]
AAT = [[26, -38], [-38, 107]]
ATA = [[10, 2, 3], [2, 26, -49], [3, -49, 97]]


def numbers(text: str, delimiter: str | None = None) -> list[list[float]]:
    return [[float(cell) for cell in line.split(delimiter)] for line in text.splitlines()]


class Files(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        write_npy(self.folder / "a.npy", A)
        write_npy(self.folder / "b.npy", B)
        write_npy(self.folder / "c.npy", [[1, 2], [2, 4]])

    def assert_prints(self, words: str, expected: list[list], stdin: str = "") -> None:
        self.assertEqual(numbers(self.tilemul(words, stdin=stdin)), expected, words)

    def test_products_and_transposes(self) -> None:
        self.assert_prints("multiply a.npy b.npy", AB)
        self.assert_prints("multiply a.npy a.npy --transpose-a", ATA)
        self.assert_prints("multiply a.npy a.npy --transpose-b", AAT)
        self.assert_prints("aat a.npy", AAT)
        self.assert_prints("aat a.npy --transpose", ATA)

    def test_factors(self) -> None:
        self.assert_prints("multiply a.npy b.npy --add c.npy", [[32, 49], [-66, -47]])
        self.assert_prints(
            "multiply a.npy b.npy --alpha 2 --add c.npy --beta -0.5", [[61.5, 93], [-137, -104]]
        )
        self.assert_prints("aat a.npy --alpha 0.5 --add c.npy --beta 3", [[16, -13], [-13, 65.5]])

    def test_types(self) -> None:
        for name, descr in (("f32", "<f4"), ("f64", "<f8"), ("i32", "<i4")):
            self.tilemul(f"multiply a.npy b.npy --type {name} -o {name}.npy")
            self.assertEqual(read_npy(self.folder / f"{name}.npy"), (AB, descr))
            write_npy(self.folder / "typed.npy", A, descr)
            self.tilemul("aat typed.npy -o typed.npy")
            self.assertEqual(read_npy(self.folder / "typed.npy"), (AAT, descr))

    def test_output_formats(self) -> None:
        for name, delimiter in (("p.csv", ","), ("p.tsv", "\t"), ("p.txt", " ")):
            self.tilemul(f"multiply a.npy b.npy --output {name}")
            self.assertEqual(numbers(self.text(name), delimiter), AB)
        self.tilemul("multiply a.npy b.npy -o p.mtx")
        banner, *lines = self.text("p.mtx").splitlines()
        self.assertEqual(banner, "%%MatrixMarket matrix array real general")
        body = "\n".join(line for line in lines if not line.startswith("%"))
        self.assertEqual(numbers(body), [[2, 2], [31], [-68], [47], [-51]])

    def test_input_formats(self) -> None:
        mtx = b"%%MatrixMarket matrix array real general\n3 2\n2\n-5\n5\n6\n3\n8\n"
        (self.folder / "b.mtx.gz").write_bytes(gzip.compress(mtx))
        self.assert_prints("multiply - b.mtx.gz", AB, "x,y,z\n3,-1,4\n1,5,-9\n")

    def test_backends_and_kernels(self) -> None:
        for backend in self.backends():
            self.assert_prints(f"multiply a.npy b.npy --backend {backend} --verify", AB)
        for kernel in ("naive", "tiled", "blocked", "tuned"):
            self.assert_prints(f"multiply a.npy b.npy --kernel {kernel}", AB)
        self.assert_prints("multiply a.npy b.npy --device-memory 256M", AB)

    def test_split(self) -> None:
        _, cases = self.measure("--op gemm --kernel tuned,split --size 2x2x3 --repeat 1")
        served = [c["backend"] for c in cases if (c["kernel"], c["status"]) == ("split", "ok")]
        if not served:
            self.skipTest("no backend here has split")
        words = f"multiply a.npy b.npy --backend {served[0]} --kernel split --type f32 --verify"
        self.assertEqual([[round(x) for x in row] for row in numbers(self.tilemul(words))], AB)

    def test_delimiters(self) -> None:
        symbols = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
        for name, symbol in symbols.items():
            text = "3 -1 4\n1 5 -9\n".replace(" ", symbol)
            self.assert_prints(f"multiply - b.npy --delimiter {name},auto", AB, text)

    def test_decimal_marks(self) -> None:
        text = "1,250\t-2\n"
        self.assert_prints("aat - --decimal comma", [[5.5625]], text)
        self.assert_prints("aat - --decimal point", [[1562504]], text)

    def test_headers_and_index_columns(self) -> None:
        text = "0,1,2\n1,3,4\n"
        self.assert_prints("aat - --header no --index-column no", [[5, 11], [11, 26]], text)
        self.assert_prints("aat - --header yes --index-column no", [[26]], text)
        self.assert_prints("aat - --header no --index-column yes", [[5, 11], [11, 25]], text)

    def test_both_commands_take_the_shared_flags(self) -> None:
        flags = (
            f"--type f64 --backend {self.backends()[0]} --kernel naive --device-memory 1G --verify "
            "--delimiter semicolon --decimal comma --header yes,auto --index-column yes,auto"
        )
        text = "row;x;y;z\nfirst;3,0;-1;4\nsecond;1;5;-9\n"
        self.assert_prints(f"multiply - b.npy {flags}", AB, text)
        self.tilemul(f"aat - {flags.replace(',auto', '')} --output p.npy", stdin=text)
        self.assertEqual(read_npy(self.folder / "p.npy"), (AAT, "<f8"))

    def test_bad_input_exits_2(self) -> None:
        for flag in (
            "alpha type backend kernel device-memory delimiter decimal header index-column"
        ).split():
            self.tilemul(f"aat a.npy --{flag} no-such-value", 2)
        self.tilemul("aat", 2)
        self.tilemul("aat no-such-file.npy", 2)
        self.tilemul("multiply a.npy a.npy", 2)
        self.tilemul("aat -", 2, "1.5,2.5\n3.5,4.5\n5.5,word\n6.5,7.5\n")

    def test_an_unwritable_output_exits_3(self) -> None:
        self.tilemul("multiply a.npy b.npy -o no/such/folder/p.npy", 3)
        self.tilemul("aat a.npy -o no/such/folder/p.npy", 3)


if __name__ == "__main__":
    main()
