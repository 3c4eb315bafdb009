"""A base class for tests that run the gpualgo command, whose path CTest puts in $GPUALGO."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

GPUALGO = os.environ["GPUALGO"]


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, contents):
        path = self.folder / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def run_command(self, *words, stdin=b""):
        return subprocess.run([GPUALGO, *map(str, words)], input=stdin, capture_output=True, check=False)

    def text(self, *words, stdin=b""):
        """The standard output of a command that must succeed."""
        done = self.run_command(*words, stdin=stdin)
        self.assertEqual(done.returncode, 0, done.stderr.decode(errors="replace"))
        return done.stdout.decode()

    def answer(self, *words, stdin=b""):
        return json.loads(self.text(*words, "--json", stdin=stdin))

    def refusal(self, *words, status=1, stdin=b""):
        """The message of a command that must fail and leave standard output empty."""
        done = self.run_command(*words, stdin=stdin)
        self.assertEqual((done.returncode, done.stdout), (status, b""), done.stderr.decode(errors="replace"))
        return done.stderr.decode(errors="replace")
