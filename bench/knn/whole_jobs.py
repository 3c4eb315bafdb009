"""Times fitting and searching together on the CPU, beside faiss-cpu and scikit-learn in one run."""

import functools
import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors
from support import KINDS, Rows, Run, Timer, by_faiss, by_gpualgo, data

from gpualgo import knn

ROWS = 50_000
Comparison = tuple[str, Run, Run]


def beside_faiss() -> Iterator[Comparison]:
    for kind in KINDS:
        for width, count, k in ((768, 1000, 100), (768, 1000, 1000), (128, 1000, 1000), (128, 1, 10)):
            rows, queries = data(kind, ROWS, width, 1000)
            ours, theirs = (functools.partial(each, rows, queries[:count], k) for each in (by_gpualgo, by_faiss))
            yield f"faiss-cpu: {kind}, {width} columns, {count} queries, k = {k}", ours, theirs


def beside_scikit_learn(threads: int) -> Iterator[Comparison]:
    def manhattan(queries: Rows) -> None:
        NearestNeighbors(metric="manhattan", n_jobs=threads).fit(rows).kneighbors(queries, 10)

    def our_radius(radius: float) -> None:
        knn.Model(rows).search_radius(queries, radius=radius)

    def their_radius(radius: float) -> None:
        NearestNeighbors(n_jobs=threads).fit(rows).radius_neighbors(queries, radius)

    rows, queries = data("uniform", ROWS, 128, 2000)
    for count in (1, 2000):
        ours = functools.partial(by_gpualgo, rows, queries[:count], 10, "manhattan")
        theirs = functools.partial(manhattan, queries[:count])
        yield f"scikit-learn: Manhattan, 128 columns, {count} queries, k = 10", ours, theirs
    for width, count in ((3, ROWS), (128, 2000)):
        rows, queries = data("uniform", ROWS, width, count)
        radius = float(np.median(by_gpualgo(rows, queries[:9], 31).distances[:, 30]))
        title = f"scikit-learn: radius of about 30 rows, {width} columns, {count} queries"
        yield title, functools.partial(our_radius, radius), functools.partial(their_radius, radius)


def with_nominal_columns() -> Iterator[Comparison]:
    def table(rows: Rows, prefix: str) -> knn.Table:
        lines = (
            ",".join([*(f"{prefix}{value:.3g}" for value in row[:4]), *(f"{value:.4f}" for value in row[4:])])
            for row in rows.tolist()
        )
        return knn.Table.parse("\n".join([",".join(f"c{j}" for j in range(32)), *lines]), labels="none")

    def search(rows: knn.Table, queries: Rows) -> None:
        knn.Model(rows).search(queries, 10)

    rows, queries = data("uniform", ROWS, 32, 2000)
    coded_rows, coded_queries = (np.hstack([each[:, :4] * 5 // 1, each[:, 4:]]) for each in (rows, queries))
    nominal = functools.partial(search, table(coded_rows, "v"), coded_queries)
    numeric = functools.partial(search, table(rows, ""), queries)
    yield "all numeric: 4 of 32 columns nominal, 2000 queries, k = 10", nominal, numeric


def with_allowed_rows() -> Iterator[Comparison]:
    def search(allowed: NDArray[np.bool_]) -> None:
        model.select(allowed).search(queries, 10)

    rows, queries = data("uniform", ROWS, 128, 2000)
    model = knn.Model(rows)
    for share in (0.001, 0.1, 0.5, 0.99):
        some = functools.partial(search, np.random.default_rng(2).random(ROWS) < share)
        title = f"all rows, fitted: {share:.1%} allowed, 128 columns, 2000 queries"
        yield title, some, functools.partial(model.search, queries, 10)


def main() -> None:
    timer = Timer(__doc__)
    print(f"\nFitting {ROWS} rows and searching, {timer.describe()}")
    print(f"{'Beside':72} {'gpualgo ms':>10} {'other ms':>10} {'speed-up':>8}")
    with timer.context:
        for group in (
            beside_faiss(),
            beside_scikit_learn(timer.threads),
            with_nominal_columns(),
            with_allowed_rows(),
        ):
            for title, *runs in group:
                if re.search(timer.only, title):
                    ours, theirs = timer.medians(*runs)
                    print(f"{title:72} {ours:10.1f} {theirs:10.1f} {theirs / ours:8.2f}", flush=True)


if __name__ == "__main__":
    main()
