#!/usr/bin/env python3
"""Times libgpualgo, called by ctypes, beside faiss-cpu and PyTorch in one run. A missing peer is skipped."""

import argparse
import ctypes
import importlib
import importlib.util
import os
import statistics
import time
from collections.abc import Callable
from typing import Any

CPU, CUDA = 2, 3
HOST, DEVICE = 0, 1
FLOAT32 = 5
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


class Rows(ctypes.Structure):
    """The leading fields of knn_rows_t."""

    _fields_ = (
        ("struct_size", ctypes.c_int64),
        ("values", ctypes.c_void_p),
        ("count", ctypes.c_int64),
        ("width", ctypes.c_int64),
        ("type", ctypes.c_int32),
        ("memory", ctypes.c_int32),
    )


class QueryOptions(ctypes.Structure):
    """The leading fields of knn_query_options_t."""

    _fields_ = (
        ("struct_size", ctypes.c_int64),
        ("weights", ctypes.c_int32),
        ("ties", ctypes.c_int32),
        ("strategy", ctypes.c_int32),
        ("output_memory", ctypes.c_int32),
    )


class Model:
    """A fitted model of NumPy rows on the CPU, or of PyTorch rows on the GPU."""

    def __init__(self, library: ctypes.CDLL, rows: Any, backend: int, threads: int) -> None:
        self.library, self.memory = library, DEVICE if backend == CUDA else HOST
        self.context, self.handle = ctypes.c_void_p(), ctypes.c_void_p()
        self.check(library.gpualgo_context_create(ctypes.byref(self.context)))
        self.check(library.gpualgo_context_set_backend(self.context, backend))
        self.check(library.gpualgo_context_set_threads(self.context, threads))
        self.check(library.knn_model_fit(self.context, self.rows(rows), None, ctypes.byref(self.handle)))

    def check(self, status: int) -> None:
        if status:
            self.library.gpualgo_last_error.restype = ctypes.c_char_p
            raise RuntimeError(self.library.gpualgo_last_error().decode())

    def address(self, array: Any) -> ctypes.c_void_p:
        return ctypes.c_void_p(array.data_ptr() if self.memory == DEVICE else array.ctypes.data)

    def rows(self, array: Any) -> Any:
        return ctypes.byref(Rows(ctypes.sizeof(Rows), self.address(array), *array.shape, FLOAT32, self.memory))

    def search(self, queries: Any, found: Any, distances: Any) -> None:
        options = QueryOptions(ctypes.sizeof(QueryOptions), output_memory=self.memory)
        arguments = self.rows(queries), ctypes.c_int64(found.shape[1]), ctypes.byref(options)
        outputs = self.address(found), self.address(distances), None
        self.check(self.library.knn_model_search(self.context, self.handle, *arguments, *outputs))

    def close(self) -> None:
        self.library.knn_model_destroy(self.handle)
        self.library.gpualgo_context_destroy(self.context)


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


def beside_faiss(library: ctypes.CDLL, workload: Workload, threads: int) -> None:
    faiss, numpy = importlib.import_module("faiss"), importlib.import_module("numpy")
    count, width, query_count, k = workload
    random = numpy.random.default_rng(1)
    rows, queries = (random.random((n, width), dtype=numpy.float32) for n in (count, query_count))
    faiss.omp_set_num_threads(threads)
    index = faiss.IndexFlatL2(width)
    index.add(rows)
    model = Model(library, rows, CPU, threads)
    found, distances = (numpy.empty((query_count, k), dtype=kind) for kind in (numpy.int64, numpy.float64))
    ours, theirs = median_ms(lambda: model.search(queries, found, distances), lambda: index.search(queries, k))
    report(workload, ours, theirs, float((index.search(queries, k)[1] == found).mean()))
    model.close()


def beside_torch(library: ctypes.CDLL, workload: Workload) -> None:
    torch = importlib.import_module("torch")
    count, width, query_count, k = workload
    torch.manual_seed(1)
    rows, queries = (torch.rand(n, width, device="cuda") for n in (count, query_count))
    norms = rows.square().sum(1)
    kinds = torch.int64, torch.float64
    found, distances = (torch.empty(query_count, k, dtype=kind, device="cuda") for kind in kinds)
    torch.cuda.synchronize()

    def search_by_torch() -> Any:
        blocks = queries.split(2**30 // count)  # 4 GiB of distances at a time.
        nearest = [torch.addmm(norms, block, rows.T, alpha=-2).topk(k, largest=False).indices for block in blocks]
        torch.cuda.synchronize()
        return nearest

    model = Model(library, rows, CUDA, 0)
    ours, theirs = median_ms(lambda: model.search(queries, found, distances), search_by_torch)
    report(workload, ours, theirs, float((torch.cat(search_by_torch()) == found).double().mean()))
    model.close()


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
    parser.add_argument("library", help="the path of libgpualgo.so")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    library = ctypes.CDLL(arguments.library)
    if importlib.util.find_spec("faiss"):
        version = importlib.import_module("faiss").__version__
        print_titles(f"Beside faiss-cpu {version} IndexFlatL2, {arguments.threads} threads", "Faiss")
        for workload in CPU_WORKLOADS:
            beside_faiss(library, workload, arguments.threads)
    else:
        print("\nBeside faiss-cpu: skipped, it is not installed")
    if importlib.util.find_spec("torch") and library.gpualgo_device_count():
        print_tensor_ceiling()
        print_titles("Beside PyTorch addmm and topk, on the GPU", "PyTorch")
        for workload in GPU_WORKLOADS:
            beside_torch(library, workload)
    else:
        print("\nBeside PyTorch: skipped, it needs torch and a GPU")


if __name__ == "__main__":
    main()
