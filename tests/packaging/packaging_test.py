"""Uses gpualgo as a newcomer would: outside the checkout, with nothing but an install or a package."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

from launcher import mpirun

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["GPUALGO_BUILD"])
PACKAGES = BUILD / "packages"

# Every language's examples print the same: their names in C, in Java and C#, their arguments and their output.
EXAMPLES = [
    ("p_system", "PSystem", ["models/queens.pli"], "108 steps, 65537 membranes at the peak, 3 left\nyes: 1\n"),
    ("neighbors", "Neighbors", [], "row 1 at 1.000\nrow 0 at 1.414\nrow 2 at 5.000\nclass 0\n"),
    ("best_segment", "BestSegment", [], "sum 15 from 5 to 9\n"),
]
SYSTEM_LIBRARIES = r"lib(gomp|z|stdc\+\+|gcc_s|m|c)\.so\.\d|ld-linux.*"


def snippets(language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs/java-and-csharp.md").read_text(), flags=re.S)


class Newcomer(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.home = Path(folder.name)
        shutil.copytree(ROOT / "examples", self.home, dirs_exist_ok=True)
        (self.home / "examples").symlink_to(ROOT / "examples")  # The manual's programs name models by that path.

    def output(self, *words, **variables):
        environment = {**os.environ, "LC_ALL": "C.UTF-8", "LD_LIBRARY_PATH": "", **variables}
        words = [str(word) for word in words]
        done = subprocess.run(words, cwd=self.home, env=environment, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, f"{words}\n{done.stdout}{done.stderr}")
        return done.stdout

    def take_package(self, pattern):
        found = list(PACKAGES.glob(pattern))
        if not found:
            print(f"{pattern} was not built", flush=True)
            self.doCleanups()
            os._exit(77)
        return shutil.copy(found[0], self.home)

    def herd(self, harvest):
        """The command's mean and deviation for the ensemble of deer that the manual runs."""
        options = ["-D", f"harvest={harvest}", "--steps", 40, "--runs", 1000, "--sum", "deer", "--json"]
        report = self.output(BUILD / "bin/gpualgo", "ps", "run", "models/deer.pli", *options)
        total = json.loads(report)["totals"][0]
        return f"{total['mean']} {total['deviation']}"

    def check_notices(self, text):
        for library in "fmt", "Highway", "fast_float", "pugixml", "utf8proc":
            self.assertIn(f"\n{library}\n", text)
        self.assertIn("Permission is hereby granted", text)

    def check_prefix(self, prefix):
        """The command runs, and the C examples build through pkg-config as strict C99."""
        self.assertIn("back ends", self.output(prefix / "bin/gpualgo", "info"))
        self.check_notices(next(prefix.rglob("NOTICES.txt")).read_text())
        folder = next(prefix.rglob("gpualgo.pc")).parent
        flags = self.output("pkg-config", "--cflags", "--libs", "gpualgo", PKG_CONFIG_PATH=str(folder)).split()
        strict = ["-std=c99", "-pedantic-errors", "-Wall", "-Wextra", "-Werror"]
        for name, _, arguments, expected in EXAMPLES:
            self.output("cc", *strict, f"c/{name}.c", *flags, "-o", name)
            self.assertEqual(self.output(f"./{name}", *arguments, LD_LIBRARY_PATH=str(folder.parent)), expected)


class InstallTest(Newcomer):
    def setUp(self):
        super().setUp()
        self.output("cmake", "--install", BUILD, "--prefix", self.home / "first")
        self.prefix = (self.home / "first").rename(self.home / "moved")

    def test_pkg_config(self):
        self.check_prefix(self.prefix)

    def test_find_package(self):
        self.output("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.output("cmake", "--build", "build")
        for name, _, arguments, expected in EXAMPLES:
            self.assertEqual(self.output(f"build/{name}", *arguments), expected)
        has_gpu = '"devices":[]' not in self.output(self.prefix / "bin/gpualgo", "info", "--json")
        if has_gpu:
            self.assertEqual(self.output("build/device_memory"), EXAMPLES[-1][-1])

    def test_mpi_through_pkg_config(self):
        folder = next(self.prefix.rglob("gpualgo.pc")).parent
        if not (folder / "gpualgo-mpi.pc").exists():
            self.skipTest("built without MPI")
        flags = self.output("pkg-config", "--cflags", "--libs", "gpualgo-mpi", PKG_CONFIG_PATH=str(folder)).split()
        self.output("mpicc", "-std=c99", "-Wall", "-Wextra", "-Werror", "mpi/slices.c", *flags, "-o", "slices")
        printed = self.output(*mpirun(3), "./slices", LD_LIBRARY_PATH=str(folder.parent))
        self.assertEqual(printed, EXAMPLES[-1][-1])
        self.assertIn("solutions", self.output(*mpirun(2), self.prefix / "bin/gpualgo", "ps", "queens", 4, "--mpi"))

    def test_nothing_leads_back_to_the_checkout(self):
        library = next(self.prefix.rglob("libgpualgo.so"))
        texts = [path.read_text() for pattern in ("*.pc", "*.cmake") for path in self.prefix.rglob(pattern)]
        texts += [self.output("readelf", "--dynamic", path) for path in (self.prefix / "bin/gpualgo", library)]
        for text in texts:
            self.assertNotIn(str(ROOT), text)
            self.assertNotIn(str(BUILD), text)
        for needed in re.findall(r"NEEDED.*\[(.*)\]", texts[-1]):
            self.assertRegex(needed, f"^({SYSTEM_LIBRARIES})$")


class JarTest(Newcomer):
    def test_examples(self):
        self.check_notices(zipfile.Path(self.take_package("gpualgo.jar"), "META-INF/NOTICES.txt").read_text())
        self.output("javac", "-Xlint:all", "-Werror", "-cp", "gpualgo.jar", "-d", ".", *self.home.glob("java/*.java"))
        for _, name, arguments, expected in EXAMPLES:
            self.assertEqual(self.output("java", "-cp", "gpualgo.jar:.", name, *arguments), expected)

    def test_the_manual(self):
        self.take_package("gpualgo.jar")
        outputs = []
        for program in snippets("java"):
            (self.home / "Main.java").write_text(program)
            outputs.append(self.output("java", "-cp", "gpualgo.jar", "Main.java"))
        best, steps, study = outputs
        self.assertEqual(best, "15\n")
        self.assertEqual(steps, "1 NEUTRAL {}\n2 PLUS {b=1}\n2 MINUS {c=1}\n")
        self.assertIn(f"\n40 {self.herd(0.1)}\n{{slow=00001001, bit{{0}}=00001000,", study)


class NuGetTest(Newcomer):
    def test_examples(self):
        self.check_notices(zipfile.Path(self.take_package("*.nupkg"), "NOTICES.txt").read_text())
        dotnet = ROOT / "scripts/dotnet"
        for name, program in zip(["Best", "Sweep"], snippets("csharp"), strict=True):
            (self.home / f"csharp/{name}.cs").write_text(program)
        herds = "".join(f"{harvest} {self.herd(harvest)}\n" for harvest in (0.1, 0.25, 0.4))
        for _, name, arguments, expected in [*EXAMPLES, ("", "Best", [], "15\n"), ("", "Sweep", [], herds)]:
            options = ["--source", self.home, f"-p:Example={name}", "--output", name, "-warnaserror"]
            self.output(dotnet, "build", "csharp", *options, NUGET_PACKAGES=str(self.home / "nuget"))
            self.assertEqual(self.output(dotnet, f"{name}/Examples.dll", *arguments), expected)


class ArchivesTest(Newcomer):
    def test_deb_and_tar(self):
        self.output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.home)
        deb = next(self.home.glob("gpualgo_*.deb"))
        self.assertIn("libgomp1", self.output("dpkg-deb", "--field", deb, "Depends"))
        self.output("apt-get", "install", "--simulate", deb)
        self.output("dpkg-deb", "--extract", deb, "root")
        self.check_prefix(self.home / "root/usr")
        archive = next(self.home.glob("gpualgo-*.tar.gz"))
        self.output("tar", "xf", archive)
        self.check_prefix(self.home / archive.name.removesuffix(".tar.gz"))


class OldNvccTest(Newcomer):
    def configure(self, *options):
        nvcc = self.home / "nvcc"
        nvcc.write_text("#!/bin/sh\necho 'Cuda compilation tools, release 11.8, V11.8.89'\n")
        nvcc.chmod(0o755)
        environment = {**os.environ, "PATH": f"{self.home}:{os.environ['PATH']}", "CUDACXX": ""}
        line = ["cmake", "-S", ROOT, "-B", self.home / "build", "-G", "Ninja", "-DGPUALGO_MPI=OFF", *options]
        done = subprocess.run(line, env=environment, capture_output=True, text=True, check=False)
        self.assertIn("is of CUDA 11.8", " ".join(done.stderr.split()))
        return done.returncode

    def test_the_build_goes_on_without_cuda(self):
        self.assertEqual(self.configure(), 0)
        self.assertNotIn(".cu.o", (self.home / "build/build.ninja").read_text())

    def test_asking_for_cuda_is_an_error(self):
        self.assertNotEqual(self.configure("-DGPUALGO_CUDA=ON"), 0)


class FetchContentTest(Newcomer):
    def test_from_a_git_url(self):
        (self.home / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.25)
            project(host C)
            include(FetchContent)
            FetchContent_Declare(gpualgo GIT_REPOSITORY file://{ROOT} GIT_TAG {self.head()})
            FetchContent_MakeAvailable(gpualgo)
            add_executable(best_segment c/best_segment.c)
            target_link_libraries(best_segment PRIVATE gpualgo::gpualgo)""")
        # Nothing of this build is cached, so it leaves out the slowest parts: CUDA and optimization.
        self.output("cmake", "-B", "build", "-G", "Ninja", "-DGPUALGO_CUDA=OFF", "-DCMAKE_BUILD_TYPE=None")
        self.assertNotRegex(self.output("ninja", "-C", "build", "-t", "targets", "all"), "test_|bench_|java|csharp")
        self.output("cmake", "--build", "build", "--parallel", len(os.sched_getaffinity(0)))
        self.assertEqual(self.output("build/best_segment"), EXAMPLES[-1][-1])

    def head(self):
        return self.output("git", "-C", ROOT, "rev-parse", "HEAD").strip()


if __name__ == "__main__":
    unittest.main()
