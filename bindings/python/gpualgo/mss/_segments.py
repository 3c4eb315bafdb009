"""Lists of segments."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpualgo import _c, _convert
from gpualgo._context import call
from gpualgo._errors import UnsupportedError
from gpualgo._native import Handle
from gpualgo.mss._store import Store
from gpualgo.mss._units import scaled
from gpualgo.types import MssList, StrPath

_MOST_SHOWN = 6


class Segment(NamedTuple):
    """The positions [start, end), and the sum of their values."""

    start: int
    end: int
    score: float

    @property
    def slice(self) -> slice:
        """`values[segment.slice]` is the segment's values."""
        return slice(self.start, self.end)


class _SegmentAcrossTheEnd(Segment):
    """No slice holds such a segment, and slice(start, end) would silently give only its first part."""

    @property
    def slice(self) -> slice:
        raise ValueError("the segment crosses the circle's end; use values.take(range(start, end), mode='wrap')")


def segment_in(length: int, start: int, end: int, score: float) -> Segment:
    """A segment of a record that has `length` values."""
    return (Segment if end <= length else _SegmentAcrossTheEnd)(start, end, score)


class Segments:
    """A sequence of `Segment`, by record and then by position.

    `starts`, `ends`, `scores`, `records` and `offsets` are NumPy arrays, or arrays on the GPU if the values were there.
    """

    def __init__(self, store: Store, name: MssList, record: int | None = None) -> None:
        self._store, self._name, self._record = store, name, record
        self._first: int
        if record is None or store.info.records == 1:
            self._first, last = 0, store.count(name)
        else:
            self._first, last = store.segments(name).offsets[record : record + 2].tolist()
        self._count: int = last - self._first

    @functools.cached_property
    def starts(self) -> Any:
        return self._store.output_column(self._name, 0, self._first, len(self))

    @functools.cached_property
    def ends(self) -> Any:
        return self._store.output_column(self._name, 1, self._first, len(self))

    @functools.cached_property
    def scores(self) -> Any:
        return self._store.output_column(self._name, 2, self._first, len(self))

    @property
    def records(self) -> Any:
        """The number of each segment's record."""
        return self._store.output(self._records)

    @property
    def offsets(self) -> Any:
        """The r-th record of this list has the segments from offsets[r] up to offsets[r + 1]."""
        if self._record is None:
            return self._store.output_offsets(self._name)
        return self._store.output(np.array([0, len(self)], np.int64))

    @functools.cached_property
    def _on_host(self) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[Any]]:
        """The starts, the ends and the scores."""
        whole, own = self._store.segments(self._name), slice(self._first, self._first + len(self))
        return whole.starts[own], whole.ends[own], scaled(whole.units[own], self._store.info.scale)

    @property
    def _records(self) -> NDArray[np.int64]:
        numbers = np.arange(self._first, self._first + len(self))
        return np.searchsorted(self._store.segments(self._name).offsets, numbers, side="right") - 1

    @functools.cached_property
    def _record_lengths(self) -> list[int]:
        lengths: list[int] = self._store.field("length")[self._records].tolist()
        return lengths

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> Segment:
        index = _convert.int64(index, "index")
        start, end, score = (column[index].item() for column in self._on_host)
        return segment_in(self._record_lengths[index], start, end, score)

    def __iter__(self) -> Iterator[Segment]:
        return map(segment_in, self._record_lengths, *(column.tolist() for column in self._on_host))

    def __repr__(self) -> str:
        shown = ["[{}, {}): {}".format(*self[index]) for index in range(min(len(self), _MOST_SHOWN))]
        more = [f"and {len(self) - _MOST_SHOWN} more"] if len(self) > _MOST_SHOWN else []
        return f"Segments({', '.join(shown + more)})"

    def to_frame(self) -> Any:
        """A pandas DataFrame of each segment's record, name, start, end and score."""
        import pandas

        records, (starts, ends, scores) = self._records, self._on_host
        names = np.array(self._store.names, object)[records]
        return pandas.DataFrame({"record": records, "name": names, "start": starts, "end": ends, "score": scores})

    @property
    def e_values(self) -> NDArray[np.float64]:
        """With `p_value=True`: for each maximal segment, how many as good are expected by chance."""
        if self._name != "segments":
            raise UnsupportedError("only maximal segments have E-values")
        values = np.empty(len(self))
        _c.mss_result_get_e_values(self._store.native("give E-values"), self._first, len(self), values)
        return values

    def _handle(self) -> Handle:
        return self._store.native("write BED or GFF3: use to_frame()")

    def _text(self, get_text: Callable[..., None]) -> str:
        which = (self._handle(), self._name, self._first, len(self))

        def write(*buffer: Any) -> None:
            with call() as context:
                get_text(context, *which, *buffer)

        return _convert.decoded(_convert.sized_bytes(write, terminated=True))

    def _save(self, save: Callable[..., None], path: StrPath) -> None:
        if len(self) != self._store.count(self._name):
            raise UnsupportedError("a file takes the segments of all records; for one record, use to_bed() or to_gff()")
        with call() as context:
            save(context, self._handle(), self._name, path)

    def to_bed(self) -> str:
        """The segments as lines of BED."""
        return self._text(_c.mss_result_get_bed_text)

    def to_gff(self) -> str:
        """The segments as lines of GFF3, with the format's header if no segment comes before them."""
        return self._text(_c.mss_result_get_gff_text)

    def save_bed(self, path: StrPath) -> None:
        """Writes the segments of all records as a BED file, which replaces an old file only once it is whole."""
        self._save(_c.mss_result_save_bed, path)

    def save_gff(self, path: StrPath) -> None:
        """As `save_bed`, but GFF3."""
        self._save(_c.mss_result_save_gff, path)
