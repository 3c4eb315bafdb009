"""What the benchmarks beside other libraries share: rows of three kinds, timing, and the peers' whole jobs."""

import argparse
import functools
import os
import statistics
import time
from collections.abc import Callable
from typing import Any, TypeAlias

import faiss
import numpy as np
import threadpoolctl
from numpy.typing import NDArray
from sklearn.datasets import load_sample_images

import gpualgo
from gpualgo.types import KnnMetric

Rows: TypeAlias = NDArray[np.float32]
Run = Callable[[], object]

KINDS = ("uniform", "embedding", "patches")
FAISS_METRICS = {
    "euclidean": faiss.METRIC_L2,
    "manhattan": faiss.METRIC_L1,
    "chebyshev": faiss.METRIC_Linf,
    "cosine": faiss.METRIC_INNER_PRODUCT,
    "inner_product": faiss.METRIC_INNER_PRODUCT,
}


def embeddings(random: np.random.Generator, count: int, width: int) -> Rows:
    """100 clusters and a falling spectrum, turned by a random rotation."""
    values = random.standard_normal((count, width), np.float32)
    values += random.standard_normal((100, width), np.float32)[random.integers(100, size=count)]
    rotation = np.linalg.qr(random.standard_normal((width, width)))[0]
    return np.asarray(values @ (rotation / np.sqrt(np.arange(1, width + 1))[:, None]).astype(np.float32))


def patches(random: np.random.Generator, count: int, width: int) -> Rows:
    """Grey rectangles, as square as the width allows, from different places of scikit-learn's two photographs."""
    height = max(each for each in range(1, int(width**0.5) + 1) if width % each == 0)
    photographs = np.stack(load_sample_images().images).mean(axis=3).round().astype(np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(photographs, (1, height, width // height))
    places = np.unravel_index(random.permutation(np.prod(windows.shape[:3]))[:count], windows.shape[:3])
    return np.asarray(windows[places].reshape(count, width))


@functools.lru_cache(1)
def data(kind: str, rows: int, width: int, queries: int) -> tuple[Rows, Rows]:
    random, count = np.random.default_rng(1), rows + queries
    if kind == "uniform":
        values = random.random((count, width), np.float32)
    else:
        values = (embeddings if kind == "embedding" else patches)(random, count, width)
    return values[:rows], values[rows:]


def by_gpualgo(rows: Rows, queries: Rows, k: int, metric: KnnMetric = "euclidean") -> Any:
    return gpualgo.knn.Model(rows, metric=metric).search(queries, k)


def by_faiss(rows: Rows, queries: Rows, k: int, metric: KnnMetric = "euclidean") -> Any:
    if metric == "cosine":
        rows, queries = rows.copy(), queries.copy()
        faiss.normalize_L2(rows)
        faiss.normalize_L2(queries)
    index = faiss.IndexFlat(rows.shape[1], FAISS_METRICS[metric])
    index.add(rows)
    return index.search(queries, k)


class Timer:
    """Times as the options say. Making one limits every library to the same threads, and hides any GPU."""

    def __init__(self, description: str | None) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
        parser.add_argument("--turns", type=int, default=5, help="how many runs each median is taken from")
        parser.add_argument("--cpu-time", action="store_true", help="count processor time, for a busy machine")
        parser.add_argument("--only", default="", help="run the workloads whose titles match this regular expression")
        arguments = parser.parse_args()
        self.threads: int = arguments.threads
        self.turns: int = arguments.turns
        self.only: str = arguments.only
        self._clock = time.process_time if arguments.cpu_time else time.perf_counter
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
        os.environ["OMP_NUM_THREADS"] = str(self.threads)
        threadpoolctl.threadpool_limits(self.threads)
        self.context = gpualgo.Context(threads=self.threads)

    def describe(self) -> str:
        # An old OpenBLAS takes some processors for a Pentium 4. OPENBLAS_CORETYPE=SkylakeX corrects that.
        kernels = {each["architecture"] for each in threadpoolctl.threadpool_info() if "architecture" in each}
        return f"{self.threads} threads; OpenBLAS kernels: {' '.join(sorted(kernels))}"

    def milliseconds(self, run: Run) -> float:
        """A short job is repeated, or it would mostly pay for the caches that the job before it emptied."""
        start, runs = self._clock(), 0
        while runs == 0 or self._clock() - start < 0.004:
            run()
            runs += 1
        return 1e3 * (self._clock() - start) / runs

    def medians(self, *runs: Run) -> list[float]:
        """The runs take turns, so that other load on the machine meets them alike."""
        turns = [[self.milliseconds(run) for run in runs] for _ in range(self.turns)]
        return [statistics.median(times) for times in zip(*turns, strict=True)]
