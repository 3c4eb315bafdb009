"""The command under mpirun gives the answers of one process, and fails on all ranks or none."""

import json
import os
import random
import struct
import subprocess
import unittest
from pathlib import Path

from command import GPUALGO, CommandTest
from launcher import mpirun

MODELS = Path(__file__).resolve().parents[1] / "ps/data"


def npy(rows):
    header = repr({"descr": "<f4", "fortran_order": False, "shape": (len(rows), len(rows[0]))}).encode()
    values = [value for row in rows for value in row]
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + struct.pack(f"<{len(values)}f", *values)


def command(*words):
    return [GPUALGO, *map(str, words), "--json", "--mpi"]


def launch(*words, **variables):
    environment = os.environ | variables
    return subprocess.run(words, capture_output=True, text=True, stdin=subprocess.DEVNULL, env=environment, check=False)


class ClusterTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.random = random.Random(7)

    def check(self, *words, ranks=(1, 2, 3, 5)):
        expected = self.answer(*words)
        for count in ranks:
            with self.subTest(words=words[:2], ranks=count):
                done = launch(*mpirun(count), *command(*words))
                self.assertEqual(done.returncode, 0, done.stderr)
                ignored = {"seconds": 0, "backend": ""}
                self.assertEqual(json.loads(done.stdout) | ignored, expected | ignored)

    def failure(self, healthy, faulty):
        """The message when the last of three ranks is given other words."""
        done = launch(*mpirun(2), *command(*healthy), ":", "-n", "1", *command(*faulty))
        self.assertEqual((done.returncode, done.stdout), (1, ""), done.stderr)
        self.assertNotIn("MPI_ABORT", done.stderr)
        self.assertEqual(done.stderr.count("(on rank 2)"), 1, done.stderr)
        return done.stderr

    def test_p_systems(self):
        self.check("ps", "run", MODELS / "send_in_competition.pli", "--dump", "--trace", "--spread-from", 1)
        self.check("ps", "queens", 4, "--spread-from", 100, ranks=(2, 5))
        self.check("ps", "sat", self.write("f.cnf", "p cnf 1 1\n1 0\n"), "--spread-from", 1, ranks=(3,))

    def test_studies(self):
        examples = MODELS.parents[2] / "examples/models"
        self.check("ps", "run", examples / "deer.pli", "--steps", 12, "--every", 4, "--runs", 200, ranks=(3,))
        self.check("ps", "run", examples / "spiking_counter.pli", ranks=(3,))

    def test_neighbours(self):
        rows = [[self.random.randrange(4) for _ in range(3)] for _ in range(200)]
        table = self.write("t.csv", "".join(f"{a},{b},{c},{'xyz'[(a + b) % 3]}\n" for a, b, c in rows))
        self.check("knn", "eval", table, "--k", "1,4,9", "--predictions")
        self.check("knn", "neighbors", self.write("few.npy", npy(rows[:3])), "--k", 2, ranks=(2, 5))
        self.answer("knn", "fit", table, "-o", self.folder / "model")
        self.check("knn", "predict", self.folder / "model", table, "--k", 5, "--probabilities", ranks=(3,))

    def test_sums(self):
        values = [self.random.randrange(-2, 3) for _ in range(5000)]
        raw = self.write("series", struct.pack("<5000i", *values))
        self.check("mss", "series", raw, "--type", "int32", "--regions", "--maximal")
        self.check("mss", "series", self.write("two.txt", "3 -1\n"), ranks=(5,))
        genome = self.write("g.fa", "".join(f">r{i}\n{''.join(self.random.choices('ACGT', k=3000))}\n" for i in (1, 2)))
        self.check("mss", "fasta", genome, "--scores", "gc", "--maximal", ranks=(3,))
        for words in (["islands", "--gc-rich"], ["islands"], ["cpg"], ["fasta", "--scores", "gc", "--worst"]):
            self.check("mss", *words, genome, ranks=(3,))

    def test_a_file_that_one_rank_cannot_read(self):
        series = self.write("series.txt", "1 2 3\n")
        for words, path in ((["ps", "run"], MODELS / "division.pli"), (["mss", "series"], series)):
            self.assertIn("absent", self.failure([*words, path], [*words, self.folder / "absent"]))

    def test_one_rank_out_of_memory(self):
        words = ["ps", "queens", 5, "--spread-from", 1000]
        self.assertIn("memory limit", self.failure(words, [*words, "--memory-limit", "4M"]))

    def test_standard_input_is_refused(self):
        done = launch(*mpirun(2), *command("ps", "sat", "-"))
        self.assertEqual((done.returncode, done.stderr.count("cannot be standard input")), (2, 1))

    def test_copies_that_mpi_did_not_join_are_refused(self):
        words = command("mss", "series", self.write("series.txt", "1 2 3\n"))
        alone = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self"}
        for variable in ("SLURM_STEP_NUM_TASKS", "PMI_SIZE"):
            done = launch(*words, **alone, **{variable: "4"})
            self.assertEqual((done.returncode, done.stdout), (1, ""), done.stderr)
            self.assertIn("--mpi=pmix", done.stderr)
        in_batch_script = launch(*words, **alone, SLURM_NTASKS="4")
        under_mpirun_in_a_step = launch(*mpirun(1), *words, SLURM_STEP_NUM_TASKS="4")
        for done in (in_batch_script, under_mpirun_in_a_step):
            self.assertEqual(json.loads(done.stdout)["sum"], 6, done.stderr)

    def test_the_command_itself_does_not_need_mpi(self):
        self.assertNotIn("mpi", launch("ldd", GPUALGO).stdout.replace(str(Path(GPUALGO).parents[1]), ""))


if __name__ == "__main__":
    unittest.main()
