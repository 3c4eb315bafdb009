"""Fitting and searching on `auto`, beside the faster of faiss-cpu and scikit-learn, over a grid of shapes."""

import functools
import itertools
import random
import re
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from sklearn.neighbors import NearestNeighbors
from support import KINDS, Rows, Run, Timer, by_faiss, by_gpualgo, data

from gpualgo.types import KnnMetric

ROWS = (1000, 20_000, 300_000)
WIDTHS = (2, 8, 32, 128, 768)
QUERIES = (1, 8, 30, 200, 2000)
K_VALUES = (1, 10, 100, 1000)
METRICS: tuple[KnnMetric, ...] = ("euclidean", "cosine", "inner_product", "manhattan", "chebyshev")
# Shapes that would take the peers seconds are left out. They have no matrix product for Manhattan and Chebyshev.
MOST_VALUES = 40_000_000
MOST_PRODUCTS = 2e10
MOST_DIFFERENCES = 1e9


class Shape(NamedTuple):
    rows: int
    width: int
    kind: str
    queries: int
    k: int
    metric: KnnMetric

    def __str__(self) -> str:
        return f"{self.kind}, {self.rows} x {self.width}, {self.queries} queries, k = {self.k}, {self.metric}"


def shapes() -> Iterator[Shape]:
    """Every size of rows, width and queries with every metric. The kind of rows and k are dealt at random."""
    dealer = random.Random(1)
    for rows, width, queries, metric in itertools.product(ROWS, WIDTHS, QUERIES, METRICS):
        most = MOST_DIFFERENCES if metric in ("manhattan", "chebyshev") else MOST_PRODUCTS
        if rows * width <= MOST_VALUES and rows * queries * (width + 32) <= most:
            k = dealer.choice([each for each in K_VALUES if each < rows])
            yield Shape(rows, width, dealer.choice(KINDS), queries, k, metric)


def peers(shape: Shape, rows: Rows, queries: Rows, threads: int) -> dict[str, Run]:
    def by_scikit_learn(algorithm: str) -> None:
        estimator = NearestNeighbors(algorithm=algorithm, metric=shape.metric, n_jobs=threads)
        estimator.fit(rows).kneighbors(queries, shape.k)

    found: dict[str, Run] = {"faiss-cpu": functools.partial(by_faiss, rows, queries, shape.k, shape.metric)}
    if shape.metric != "inner_product":
        found["scikit-learn brute"] = functools.partial(by_scikit_learn, "brute")
    if shape.metric not in ("inner_product", "cosine") and shape.width <= 15:  # Where scikit-learn chooses its tree.
        found["scikit-learn tree"] = functools.partial(by_scikit_learn, "kd_tree")
    return found


def measure(timer: Timer, shape: Shape) -> tuple[float, float]:
    """Our milliseconds, and the fastest peer's."""
    rows, queries = data(shape.kind, shape.rows, shape.width, max(QUERIES))
    queries = queries[: shape.queries]
    ours = functools.partial(by_gpualgo, rows, queries, shape.k, shape.metric)
    others = peers(shape, rows, queries, timer.threads)
    first = {name: timer.milliseconds(run) for name, run in others.items()}
    times = {name: spent for name, spent in first.items() if spent < 2 * min(first.values()) + 5}
    own = timer.milliseconds(ours)
    # One run settles a long job that is far ahead.
    if not 100 < min(times.values()) > 3 * own:
        own, *medians = timer.medians(ours, *(others[name] for name in times))
        times = dict(zip(times, medians, strict=True))
    name = min(times, key=times.__getitem__)
    print(f"{shape!s:64} {own:10.2f} {times[name]:10.2f} {times[name] / own:8.2f}  {name}", flush=True)
    return own, times[name]


def main() -> None:
    timer = Timer(__doc__)
    print(f"\nA sweep of fitting and searching, {timer.describe()}")
    print(f"{'':64} {'gpualgo ms':>10} {'best ms':>10} {'speed-up':>8}")
    with timer.context:
        times = [measure(timer, each) for each in sorted(shapes()) if re.search(timer.only, str(each))]
    median = statistics.median(best / own for own, best in times)
    behind = [own - best for own, best in times if best / own < 0.9]
    print(f"The median speed-up of {len(times)} shapes is {median:.1f}.")
    print(f"{len(behind)} are below 0.9, and {sum(gap > 0.1 for gap in behind)} of those lose more than 0.1 ms.")


if __name__ == "__main__":
    main()
