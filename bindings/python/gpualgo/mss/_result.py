"""The answers for one series, and for many."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpualgo import _c, _convert, _plot
from gpualgo._errors import InvalidArgumentError
from gpualgo.mss._segments import Segment, Segments, segment_in
from gpualgo.mss._store import Store
from gpualgo.mss._units import exact, scaled
from gpualgo.types import Backend, MssAnswer, MssField, MssResultInfo


class _Lists:
    """A list that the options did not ask for is empty."""

    _store: Store
    _record: int | None = None

    @property
    def info(self) -> MssResultInfo:
        """The scale, the time and the back end."""
        return self._store.info

    @property
    def backend(self) -> Backend:
        return self._store.info.backend

    @property
    def segments(self) -> Segments:
        """What the option `scan` found: maximal segments, islands or helices."""
        return Segments(self._store, "segments", self._record)

    @property
    def winners(self) -> Segments:
        """With `winners=True`: a largest set of disjoint winners."""
        return Segments(self._store, "winners", self._record)

    @property
    def regions(self) -> Segments:
        """With `regions=True`: the maximal runs of positions that lie in a winner."""
        return Segments(self._store, "regions", self._record)

    @property
    def windows(self) -> Segments:
        """With `windows=N`: the sums of N equal windows that cover each record."""
        return Segments(self._store, "windows", self._record)


class Result(_Lists):
    """The answers for one series. `answer` has every field that the library reports, with sums in whole units."""

    _record: int

    def __init__(self, store: Store, record: int = 0) -> None:
        self._store, self._record = store, record
        self.answer: MssAnswer = store.answer(record)

    @property
    def sum(self) -> float:
        """The greatest sum of a segment. It is an exact `int` if the values are integers."""
        total: float = scaled(self.answer.sum, self._store.info.scale)
        return total

    @property
    def decimal_sum(self) -> Decimal:
        """The same with every digit, for decimals that were read from text."""
        return exact(self.answer.sum, self.info.scale)

    @property
    def longest(self) -> Segment:
        """The longest winner; of equals, the leftmost."""
        return segment_in(self.answer.length, self.answer.longest_start, self.answer.longest_end, self.sum)

    @property
    def shortest(self) -> Segment:
        """The shortest winner; of equals, the leftmost."""
        return segment_in(self.answer.length, self.answer.shortest_start, self.answer.shortest_end, self.sum)

    @property
    def disjoint(self) -> int:
        """The greatest number of winners that do not overlap; 0 for a record with no answer, such as an empty one."""
        return self.answer.disjoint

    @property
    def length(self) -> int:
        return self.answer.length

    @property
    def name(self) -> str:
        """The name of a sequence, chromosome or column, or "" for other input."""
        return self._store.names[self._record]

    @property
    def p_value(self) -> float:
        """With `p_value=True`: the chance of so extreme a sum among random values, or NaN if no method applies."""
        return self.answer.p_value

    def names_of(self, segment: Segment) -> tuple[str, str]:
        """With `names_column`: the names of the rows at which a segment begins and ends."""
        handle = self._store.native("name positions")
        first, last = _c.mss_result_get_segment_names(handle, self._record, segment.start, segment.end)
        return first or "", last or ""

    def __repr__(self) -> str:
        name = f"name={self.name!r}, " if self.name else ""
        spans = "longest=[{}, {}), shortest=[{}, {})".format(*self.longest[:2], *self.shortest[:2])
        segments = f", segments={count}" if (count := len(self.segments)) else ""
        return f"Result({name}sum={self.sum}, {spans}, disjoint={self.disjoint}, length={self.length}{segments})"

    def plot(self, ax: Any = None) -> Any:
        """Draws the running score on matplotlib Axes, and shades the scan's segments or else the longest winner."""
        windows = self.windows
        if not windows:
            raise InvalidArgumentError("a plot needs the sums of windows: solve with an option such as windows=1000")
        ax = _plot.axes(ax, "position", "running score", self.name)
        window_starts, window_ends, sums = windows._on_host
        ax.plot(np.append(window_starts[0], window_ends), np.append(0, np.cumsum(sums, dtype=float)))

        found = self.segments
        starts, ends = found._on_host[:2] if found else np.array([self.longest[:2]]).T
        # Millions of segments would take minutes to draw, so gaps too narrow to see are shaded too.
        is_gap = starts[1:] - ends[:-1] > (window_ends[-1] - window_starts[0]) / 2000
        starts, ends = starts[np.append(True, is_gap)], ends[np.append(is_gap, True)]
        bands = np.column_stack([starts, ends - starts])
        ax.broken_barh(bands, (0, 1), transform=ax.get_xaxis_transform(), color="#f9dfa5", zorder=0)
        return ax


class Results(_Lists):
    """A `Result` for each record, by number or by name. The lists of segments here cover all records."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def __len__(self) -> int:
        return self._store.info.records

    def __getitem__(self, record: int | str) -> Result:
        if not isinstance(record, str):
            return Result(self._store, range(len(self))[_convert.int64(record, "record")])
        if record not in self.names:
            raise KeyError(record)
        return Result(self._store, self.names.index(record))

    def __iter__(self) -> Iterator[Result]:
        return (Result(self._store, record) for record in range(len(self)))

    @property
    def names(self) -> tuple[str, ...]:
        return self._store.names

    @property
    def sums(self) -> Any:
        return self.field("sum")

    def field(self, name: MssField) -> Any:
        """One answer of every record, such as "longest_start". Sums are in the input's own terms.

        The array is NumPy's, or is on the GPU if the values were there.
        """
        return self._store.output_field(name)

    def _on_host(self, name: MssField) -> NDArray[Any]:
        values: NDArray[Any] = scaled(self._store.field(name), self.info.scale if name == "sum" else 1)
        return values

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each record, indexed by name if the records have names."""
        import pandas

        columns = {name: self._on_host(name) for name in _c.mss_field_t.names.values()}
        return pandas.DataFrame(columns, index=list(self.names) if any(self.names) else None)

    def __repr__(self) -> str:
        segments = f", segments={count}" if (count := len(self.segments)) else ""
        sums = np.array2string(self._on_host("sum"), separator=", ", threshold=6)
        return f"Results(records={len(self)}, sums={sums}{segments})"
