"""Times searches of a fitted model beside faiss-cpu and PyTorch in one run. A missing peer is skipped."""

import argparse
import importlib
import importlib.util
import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import gpualgo

# Rows, width, queries and k.
Workload = tuple[int, int, int, int]
CPU_WORKLOADS = [(200_000, 128, 2000, 10), (200_000, 11, 2000, 10)]
GPU_WORKLOADS = [
    (1_000_000, 128, 10_000, 10),
    (1_000_000, 128, 10_000, 100),
    (1_000_000, 768, 10_000, 10),
    (60_000, 784, 10_000, 5),
    (1_000_000, 11, 100_000, 5),
    (1_000_000, 128, 1, 10),
]


def median_ms(*runs: Callable[[], object]) -> list[float]:
    """The runs take turns, so that other load on the machine meets them alike. The first turn is a warm-up."""
    times: list[list[float]] = [[] for _ in runs]
    for _ in range(8):
        for run, spent in zip(runs, times, strict=True):
            start = time.perf_counter()
            run()
            spent.append(1e3 * (time.perf_counter() - start))
    return [statistics.median(spent[1:]) for spent in times]


def report(workload: Workload, ours: float, theirs: float, agreement: float) -> None:
    shape = "{} x {}, {} queries, k = {}".format(*workload)
    print(f"{shape:40} {ours:10.3f} {theirs:10.3f} {theirs / ours:8.1f} {agreement:12.3%}", flush=True)


def print_titles(title: str, peer: str) -> None:
    print(f"\n{title}\n{'':40} {'gpualgo ms':>10} {peer + ' ms':>10} {'speed-up':>8} {'same rows':>12}")


def beside_faiss(workload: Workload, threads: int) -> None:
    faiss = importlib.import_module("faiss")
    count, width, query_count, k = workload
    random = np.random.default_rng(1)
    rows, queries = (random.random((n, width), dtype=np.float32) for n in (count, query_count))
    faiss.omp_set_num_threads(threads)
    index = faiss.IndexFlatL2(width)
    index.add(rows)
    with gpualgo.Context("cpu", threads=threads):
        model = gpualgo.knn.Model(rows)
        ours, theirs = median_ms(lambda: model.search(queries, k), lambda: index.search(queries, k))
        report(workload, ours, theirs, float((index.search(queries, k)[1] == model.search(queries, k).rows).mean()))


def beside_torch(workload: Workload) -> None:
    torch = importlib.import_module("torch")
    count, width, query_count, k = workload
    torch.manual_seed(1)
    rows, queries = (torch.rand(n, width, device="cuda") for n in (count, query_count))
    norms = rows.square().sum(1)
    torch.cuda.synchronize()

    def search_by_torch() -> Any:
        blocks = queries.split(2**30 // count)  # 4 GiB of distances at a time.
        nearest = [torch.addmm(norms, block, rows.T, alpha=-2).topk(k, largest=False).indices for block in blocks]
        torch.cuda.synchronize()
        return nearest

    with gpualgo.Context("cuda"):
        model = gpualgo.knn.Model(rows)
        ours, theirs = median_ms(lambda: model.search(queries, k), search_by_torch)
        found = model.search(queries, k).rows
    report(workload, ours, theirs, float((torch.cat(search_by_torch()) == found).double().mean()))


def print_tensor_ceiling() -> None:
    torch = importlib.import_module("torch")
    side = 8192
    matrix = torch.randn(side, side, dtype=torch.float16, device="cuda")

    def multiply() -> None:
        torch.mm(matrix, matrix.T)
        torch.cuda.synchronize()

    print(f"\nThe ceiling in half precision: {2e-9 * side**3 / median_ms(multiply)[0]:.0f} TFLOP/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    if importlib.util.find_spec("faiss"):
        version = importlib.import_module("faiss").__version__
        print_titles(f"Beside faiss-cpu {version} IndexFlatL2, {arguments.threads} threads", "Faiss")
        for workload in CPU_WORKLOADS:
            beside_faiss(workload, arguments.threads)
    else:
        print("\nBeside faiss-cpu: skipped, it is not installed")
    if importlib.util.find_spec("torch") and gpualgo.devices():
        print_tensor_ceiling()
        print_titles("Beside PyTorch addmm and topk, on the GPU", "PyTorch")
        for workload in GPU_WORKLOADS:
            beside_torch(workload)
    else:
        print("\nBeside PyTorch: skipped, it needs torch and a GPU")


if __name__ == "__main__":
    main()
