"""The ARM64 command prints exactly what this machine's command, $NATIVE_GPUALGO, prints."""

import json
import os
import random
import subprocess
import unittest
from pathlib import Path

from command import CommandTest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def without_times(value):
    if isinstance(value, dict):
        return {key: without_times(item) for key, item in value.items() if "seconds" not in key}
    return [without_times(item) for item in value] if isinstance(value, list) else value


class EqualBitsTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.random = random.Random(64)

    def compare(self, *words, backends=("reference", "cpu")):
        for backend in backends:
            line = [*map(str, words), "--backend", backend, "--json"]
            with self.subTest(" ".join(line)):
                native = subprocess.run([os.environ["NATIVE_GPUALGO"], *line], capture_output=True, check=True).stdout
                # Numbers stay text, so that the last digit counts.
                answers = [without_times(json.loads(text, parse_float=str)) for text in (self.text(*line), native)]
                self.assertEqual(*answers)

    def table(self, name, rows, columns, last=lambda: ""):
        lines = (",".join(repr(self.random.gauss(0, 3)) for _ in range(columns)) + last() for _ in range(rows))
        return self.write(name, "\n".join(lines))

    def test_neighbours(self):
        for rows, columns in (3000, 3), (2000, 70):
            points, queries = self.table("points.csv", rows, columns), self.table("queries.csv", 300, columns)
            for metric in "euclidean", "manhattan", "chebyshev", "cosine":
                self.compare("knn", "neighbors", points, "--query", queries, "-k", 7, "--metric", metric)

    def test_regression(self):
        data = self.table("data.csv", 1500, 9, lambda: f",{self.random.random()}")
        self.compare("knn", "eval", data, "-k", "1,5", "--weights", "distance", "--scale", "standard")

    def test_series(self):
        integers = self.write("integers.txt", "\n".join(str(self.random.randint(-99, 97)) for _ in range(200_000)))
        for series in integers, self.table("floats.txt", 100_000, 1):
            self.compare("mss", "series", series, "--maximal")
        self.compare("mss", "matrix", self.table("matrix.csv", 90, 130))

    def test_sequences(self):
        self.compare("mss", "islands", EXAMPLES / "data/planted.fa", "--gc-rich")
        protein = "".join(self.random.choices("ACDEFGHIKLMNPQRSTVWYILVILVA", k=20_000))
        self.compare("mss", "helices", self.write("protein.fa", f">protein\n{protein}\n"))

    def test_p_systems(self):
        model = EXAMPLES / "models/subset_sum.pli"
        self.compare("ps", "run", model, "--dump", backends=("reference", "cpu", "symbolic"))
        self.compare("ps", "run", model, "--policy", "random", "--seed", 5, "--runs", 20)
        self.compare("ps", "queens", 5, backends=("cpu", "symbolic"))

    def test_ensembles(self):
        self.compare("ps", "run", EXAMPLES / "models/deer.pli", "--steps", 40, "--every", 4, "--seed", 5, "--runs", 50)


if __name__ == "__main__":
    unittest.main()
