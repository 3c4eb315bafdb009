"""What happens around the command: a disk that fills, and a kill during a save."""

import os
import resource
import signal
import subprocess
import unittest
from pathlib import Path

from command import GPUALGO, CommandTest

MODEL = Path(__file__).resolve().parents[1] / "ps/data/subset_sum_yes.pli"
OLD = b"the old file"


class ProcessTest(CommandTest):
    def test_a_full_disk_leaves_the_old_file_whole(self):
        table = self.write("table.csv", "".join(f"{i},{i % 7},{'ab'[i % 2]}\n" for i in range(500)))
        for name, words in {
            "model.knn": ["knn", "fit", table, "-o"],
            "run.checkpoint": ["ps", "run", MODEL, "--checkpoint"],
            "converted.xml": ["ps", "convert", MODEL],
        }.items():
            target = self.write(name, OLD)
            before = sorted(self.folder.iterdir())
            done = subprocess.run(
                [GPUALGO, *words, target],
                capture_output=True,
                text=True,
                check=False,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
            )
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertIn(name, done.stderr)
            self.assertEqual((target.read_bytes(), sorted(self.folder.iterdir())), (OLD, before))

    def test_a_kill_during_a_save_leaves_the_old_file_or_the_new(self):
        target = self.write("run.checkpoint", OLD)
        words = [GPUALGO, "ps", "queens", "5", "--backend", "cpu", "--steps", "25", "--checkpoint", target]
        with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and not self.is_writing(process.pid):
                pass
            process.send_signal(signal.SIGKILL)
        if target.stat().st_size != len(OLD):
            self.assertEqual(self.answer("ps", "run", "--resume", target, "--steps", 0)["steps"], 25)
        else:
            self.assertEqual(target.read_bytes(), OLD)

    def is_writing(self, pid):
        try:
            return any(os.readlink(link).startswith(str(self.folder)) for link in Path(f"/proc/{pid}/fd").iterdir())
        except OSError:
            return False


if __name__ == "__main__":
    unittest.main()
