#!/usr/bin/env python3
"""Redraws the charts in docs/charts from the tables of docs/performance.md. Needs matplotlib.

Each chart shows the table above it: a line for each row, and a mark for each column that holds times.
"""

import importlib
import re
from collections.abc import Iterator
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
Table = list[list[str]]


def charted_tables(page: str) -> Iterator[tuple[Table, str]]:
    for lines, path in re.findall(r"(?m)((?:^\|.*\n)+)\n!\[.*\]\((.*)\)", page):
        titles, _, *rows = (line.replace("`", "").strip("|").split("|") for line in lines.splitlines())
        yield [[cell.strip() for cell in row] for row in (titles, *rows)], path


def seconds_in(cell: str) -> float | None:
    time = re.search(r"([\d,.]+) (m?)s\b", cell)
    return float(time[1].replace(",", "")) / (1000 if time[2] else 1) if time else None


def draw(table: Table, path: Path) -> None:
    plots = importlib.import_module("matplotlib.pyplot")
    plots.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "gpualgo", "font.family": "DejaVu Sans"})
    titles, *rows = table
    figure, axes = plots.subplots(figsize=(9, 1.1 + 0.3 * len(rows)), layout="constrained")
    markers = iter("osD^v")
    for column, title in enumerate(titles[1:], 1):
        points = [(seconds, line) for line, row in enumerate(rows) if (seconds := seconds_in(row[column]))]
        if points:
            marker = "|" if title == "Floor" else next(markers)
            axes.scatter(*zip(*points, strict=True), s=120 if marker == "|" else 36, marker=marker, label=title)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(lambda seconds, _: f"{seconds:g} s" if seconds >= 1 else f"{1000 * seconds:g} ms")
    axes.minorticks_off()
    axes.set_yticks(range(len(rows)), [row[0] for row in rows])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.set_axisbelow(True)
    axes.grid(color="#dddddd")
    figure.legend(loc="outside upper right", ncols=len(titles), frameon=False)
    figure.savefig(path, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))


def main() -> None:
    for table, path in charted_tables((DOCS / "performance.md").read_text()):
        draw(table, DOCS / path)


if __name__ == "__main__":
    main()
