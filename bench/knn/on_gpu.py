"""Times whole jobs on rows and queries that are on the GPU, beside FlashLib, PyTorch and CuPy in one run."""

import argparse
import dataclasses
import importlib
import importlib.util
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from peers import median_ms

import gpualgo
from gpualgo.types import KnnMetric

torch: Any = importlib.import_module("torch") if importlib.util.find_spec("torch") else None

MILLION = 1_000_000
CHECKED_QUERIES = 32
PHOTOGRAPHS = (
    "astronaut brick camera chelsea coffee coins grass gravel hubble_deep_field immunohistochemistry moon retina rocket"
)


def uniform(count: int, width: int) -> Any:
    return torch.rand(count, width, device="cuda")


def uniform_bytes(count: int, width: int) -> Any:
    return torch.randint(256, (count, width), dtype=torch.uint8, device="cuda")


def embeddings(count: int, width: int) -> Any:
    """100 clusters and a falling spectrum, turned by a random rotation."""
    values = torch.randn(count, width, device="cuda")
    values += torch.randn(100, width, device="cuda")[torch.randint(100, (count,), device="cuda")]
    rotation = torch.linalg.qr(torch.randn(width, width))[0] / torch.arange(1, width + 1).sqrt()[:, None]
    return values @ rotation.cuda()


def tight_clusters(count: int, width: int) -> Any:
    """20 clusters, each so tight that the fp16 filter leaves thousands of its rows."""
    centres = uniform(20, width)[torch.randint(20, (count,), device="cuda")]
    return centres + 0.0115 * torch.randn(count, width, device="cuda")


def normal(count: int, width: int) -> Any:
    """A dense centre and sparse tails."""
    return torch.randn(count, width, device="cuda")


def log_normal(count: int, width: int) -> Any:
    """Random directions and log-normal lengths. The density spans more than ten orders of magnitude."""
    directions = torch.nn.functional.normalize(torch.randn(count, width, device="cuda"))
    return directions * (2 * torch.randn(count, 1, device="cuda")).exp()


def patches(count: int, width: int) -> Any:
    """Grey patches, 8 pixels high, from random places of scikit-image's photographs. A tenth are almost black."""
    data, color = (importlib.import_module(f"skimage.{name}") for name in ("data", "color"))
    images = [getattr(data, name)() for name in PHOTOGRAPHS.split()]
    greys = [torch.tensor(color.rgb2gray(each) if each.ndim == 3 else each / 255).float().cuda() for each in images]
    shares = np.array([grey.numel() for grey in greys])
    parts = []
    for grey, taken in zip(greys, np.random.default_rng(1).multinomial(count, shares / shares.sum()), strict=True):
        windows = grey.unfold(0, 8, 1).unfold(1, width // 8, 1)
        places = tuple(torch.randint(side, (taken,), device="cuda") for side in windows.shape[:2])
        parts.append(windows[places].reshape(taken, width))
    return torch.cat(parts)[torch.randperm(count, device="cuda")]


def by_flashlib(rows: Any, queries: Any, k: int) -> Any:
    return importlib.import_module("flashlib").flash_knn(queries, rows, k)[1]


def by_torch(rows: Any, queries: Any, k: int) -> Any:
    norms = rows.square().sum(1)
    blocks = queries.split(2**30 // len(rows))  # 4 GiB of distances at a time.
    return torch.cat([torch.addmm(norms, block, rows.T, alpha=-2).topk(k, largest=False).indices for block in blocks])


def by_cupy(rows: Any, queries: Any, k: int) -> Any:
    cupy, spatial = importlib.import_module("cupy"), importlib.import_module("cupyx.scipy.spatial")
    return torch.from_dlpack(spatial.KDTree(cupy.asarray(rows)).query(cupy.asarray(queries), k)[1])


PEERS = {"flashlib": by_flashlib, "torch": by_torch, "cupy": by_cupy}


@dataclasses.dataclass
class Workload:
    make: Callable[[int, int], Any]
    rows: int
    width: int
    queries: int
    k: int
    fits: bool  # Whether the time includes fitting, and freeing the model.
    peers: tuple[str, ...] = ()
    metric: KnnMetric = "euclidean"

    def __str__(self) -> str:
        size = f"{self.rows} x {self.width} {self.make.__name__}, {self.queries} queries, k = {self.k}"
        return f"{'Fit and search' if self.fits else 'Search'}, {size}, {self.metric}"

    def data(self) -> tuple[Any, Any]:
        torch.manual_seed(1)
        values = self.make(self.rows + self.queries, self.width)
        return values[: self.rows], values[self.rows :]


WORKLOADS = [
    # This one is first, so that its memory includes the working memory that the library keeps between calls.
    Workload(uniform_bytes, 100 * MILLION, 128, 10_000, 10, False),
    Workload(uniform, MILLION, 128, 10_000, 10, True, ("flashlib", "torch")),
    Workload(embeddings, MILLION, 768, 10_000, 10, True, ("flashlib", "torch")),
    Workload(patches, MILLION, 128, 10_000, 10, False, ("flashlib", "torch")),
    Workload(tight_clusters, MILLION, 128, 10_000, 10, False, ("torch",)),
    Workload(uniform, MILLION, 128, 1000, 10_000, False, ("torch",)),
    Workload(uniform, MILLION, 128, 10_000, 10, False, metric="manhattan"),
    Workload(uniform, MILLION, 2, MILLION, 8, True, ("cupy",)),
    Workload(uniform, MILLION, 3, MILLION, 30, True, ("cupy",)),
    Workload(normal, MILLION, 3, MILLION, 8, True, ("cupy",)),
    Workload(log_normal, MILLION, 3, MILLION, 8, True),  # CuPy takes too long on these.
]


def require_right(workload: Workload, rows: Any, queries: Any, distances: Any) -> None:
    """Compares the first queries' distances with PyTorch's in float64."""
    some, norm = queries[:CHECKED_QUERIES].double(), 1 if workload.metric == "manhattan" else 2
    parts = []
    for chunk in rows.split(MILLION):
        # Expanding the squares is exact for bytes, and far faster.
        mode = "use_mm_for_euclid_dist" if rows.dtype == torch.uint8 else "donot_use_mm_for_euclid_dist"
        parts.append(torch.cdist(some, chunk.double(), norm, mode).topk(workload.k, largest=False).values)
    wanted = torch.cat(parts, 1).topk(workload.k, largest=False).values
    if not torch.allclose(distances[:CHECKED_QUERIES], wanted, rtol=1e-12, atol=0):
        raise RuntimeError(f"{workload}: the distances are wrong")


def synchronized_ms(run: Callable[[], object]) -> float:
    return float(median_ms(lambda: (run(), torch.cuda.synchronize()))[0])


def measure(workload: Workload) -> None:
    rows, queries = workload.data()
    free_before = torch.cuda.mem_get_info()[0]
    model = gpualgo.knn.Model(rows, metric=workload.metric)
    found = model.search(queries, workload.k)
    memory = (free_before - torch.cuda.mem_get_info()[0]) / rows.nbytes
    require_right(workload, rows, queries, found.distances)

    def ours() -> object:
        return (gpualgo.knn.Model(rows, metric=workload.metric) if workload.fits else model).search(queries, workload.k)

    milliseconds = synchronized_ms(ours)
    print(f"{workload}\n  gpualgo  {milliseconds:9.2f} ms on {found.report.backend}", end="")
    print(f", in {memory:.2f} times the rows' memory" if workload is WORKLOADS[0] else "", flush=True)
    for name in workload.peers:
        if not importlib.util.find_spec(name):
            print(f"  {name:8} is not installed")
            continue

        def theirs(name: str = name) -> Any:
            return PEERS[name](rows, queries, workload.k)

        same = float((theirs().reshape(found.rows.shape) == found.rows).double().mean())
        spent = synchronized_ms(theirs)
        print(f"  {name:8} {spent:9.2f} ms, {spent / milliseconds:.1f} times as long; same rows {same:.2%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the workloads whose titles match this regular expression")
    only = parser.parse_args().only
    if torch is None or not gpualgo.devices():
        print("\nWhole jobs on a GPU: skipped, for want of a GPU or of PyTorch")
        return
    print(f"\nWhole jobs on {gpualgo.devices()[0].name}, with the back end `auto`")
    for workload in WORKLOADS:
        if workload.make is patches and not importlib.util.find_spec("skimage"):
            print(f"{workload}: skipped, for want of scikit-image")
        elif re.search(only, str(workload)):
            measure(workload)
            torch.cuda.empty_cache()


if __name__ == "__main__":
    main()
