"""reframe_test.py PROGRAM: matches the ReFrame example's patterns against real output."""

import ast
import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop(1)
EXAMPLE = Path(__file__).parents[3] / "examples/reframe/tilemul_check.py"
# Read without importing, so that ReFrame need not be installed.
PATTERNS = {
    node.targets[0].id: ast.literal_eval(node.value)
    for node in ast.parse(EXAMPLE.read_text()).body
    if isinstance(node, ast.Assign)
}


def compare(flags: str) -> str:
    line = f"compare --preset acceptance --quiet --backend serial --size 48 --repeat 2 {flags}"
    return subprocess.run(
        [PROGRAM, *line.split()], capture_output=True, text=True, check=False
    ).stdout


class Patterns(unittest.TestCase):
    def test_each_rate_is_that_of_the_fastest_case(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            output = compare(f"--require-peak 0 -o {folder}/r.jsonl")
            lines = Path(folder, "r.jsonl").read_text().splitlines()
        cases = [json.loads(line) for line in lines[1:]]
        self.assertRegex(output, re.compile(PATTERNS["PASSED"], re.MULTILINE))
        for op in ("gemm", "aat"):
            for scalar in ("f32", "f64"):
                pattern = PATTERNS["RATE"].format(op=op, type=scalar, backend="serial")
                (rate,) = re.findall(pattern, output, re.MULTILINE)
                best = max(c["gflops"] for c in cases if (c["op"], c["type"]) == (op, scalar))
                self.assertAlmostEqual(float(rate) / best, 1, places=4)

    def test_a_slow_node_is_not_sane(self) -> None:
        output = compare("--require-gflops 1e9")
        self.assertIn("RESULT FAIL", output)
        self.assertNotRegex(output, re.compile(PATTERNS["PASSED"], re.MULTILINE))


if __name__ == "__main__":
    unittest.main()
