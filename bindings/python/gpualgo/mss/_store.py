"""Reads a native result, copying each part once."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpualgo import _arrays, _c
from gpualgo._context import call
from gpualgo._errors import UnsupportedError
from gpualgo._native import Handle
from gpualgo.mss._units import scaled
from gpualgo.types import MssAnswer, MssField, MssList


class SegmentList(NamedTuple):
    offsets: NDArray[np.int64]  # Record r has the segments from offsets[r] up to offsets[r + 1].
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    units: NDArray[np.int64]


class Store:
    """A pickled Store holds the answers and lists, and no handle.

    `like` is a tiny array on a GPU, if the program should get arrays of that kind and on that device.
    """

    def __init__(self, handle: Handle, like: Any = None) -> None:
        self.handle: Handle | None = handle
        self.like = like
        self.info = _c.mss_result_get_info(handle)
        self._answers: list[MssAnswer] | None = None
        self._fields: dict[MssField, NDArray[np.int64]] = {}
        self._lists: dict[MssList, SegmentList] = {}

    def native(self, purpose: str) -> Handle:
        if self.handle is None:
            raise UnsupportedError(f"a result that was pickled or copied cannot {purpose}")
        return self.handle

    def answer(self, record: int) -> MssAnswer:
        return self._answers[record] if self._answers else _c.mss_result_get_answer(self.handle, record)

    @functools.cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(_c.mss_result_get_name(self.handle, record) or "" for record in range(self.info.records))

    def field(self, name: MssField) -> NDArray[np.int64]:
        if name not in self._fields:
            values = np.empty(self.info.records, np.int64)
            _c.mss_result_get_field(self.handle, name, 0, len(values), values)
            values.flags.writeable = False
            self._fields[name] = values
        return self._fields[name]

    def count(self, name: MssList) -> int:
        if name in self._lists:
            return len(self._lists[name].starts)
        count = ctypes.c_int64()
        _c.mss_result_count_segments(self.handle, name, count)
        return count.value

    def segments(self, name: MssList) -> SegmentList:
        if name not in self._lists:
            count = self.count(name)
            offsets, columns = np.empty(self.info.records + 1, np.int64), np.empty((3, count), np.int64)
            _c.mss_result_get_offsets(self.handle, name, 0, len(offsets), offsets)
            _c.mss_result_get_segments(self.handle, name, 0, count, *columns)
            columns.flags.writeable = False
            self._lists[name] = SegmentList(offsets, *columns)
        return self._lists[name]

    def _destination(self) -> _arrays.Destination:
        """Made for each array, since the library's current stream may have changed."""
        return _arrays.Destination(self.like, _arrays.read(self.like, "like", {"int8": "int8"}, (1,)).gpu)

    def _filled_on_device(self, count: int, scale: float, fill: Callable[[Any, int], None]) -> Any:
        destination = self._destination()
        array, address = destination.empty((count,), "int64")
        with call(destination.gpu) as context:
            fill(context, address)
        return destination.result(array) if scale == 1 else destination.converted(array, "float64", scale)

    def output(self, array: NDArray[Any]) -> Any:
        """This method and the next three give the kind of array that the program should get."""
        return array if self.like is None else self._destination().from_numpy(array)

    def output_field(self, name: MssField) -> Any:
        count, scale = self.info.records, self.info.scale if name == "sum" else 1
        if self.like is None:
            return scaled(self.field(name), scale)
        return self._filled_on_device(
            count,
            scale,
            lambda context, out: _c.mss_result_get_field_on_device(context, self.handle, name, 0, count, out),
        )

    def output_offsets(self, name: MssList) -> Any:
        if self.like is None:
            return self.segments(name).offsets
        count = self.info.records + 1
        return self._filled_on_device(
            count,
            1,
            lambda context, out: _c.mss_result_get_offsets_on_device(context, self.handle, name, 0, count, out),
        )

    def output_column(self, name: MssList, column: int, first: int, count: int) -> Any:
        """Columns 0, 1 and 2 are the starts, the ends and the scores."""
        scale = self.info.scale if column == 2 else 1
        if self.like is None:
            return scaled(self.segments(name)[1 + column][first : first + count], scale)

        def fill(context: Any, out: int) -> None:
            outputs = (out if each == column else None for each in range(3))
            _c.mss_result_get_segments_on_device(context, self.handle, name, first, count, *outputs)

        return self._filled_on_device(count, scale, fill)

    def __getstate__(self) -> dict[str, Any]:
        return {
            "handle": None,
            "like": None,
            "info": self.info,
            "names": self.names,
            "_answers": [self.answer(record) for record in range(self.info.records)],
            "_fields": {name: self.field(name) for name in _c.mss_field_t.names.values()},
            "_lists": {name: self.segments(name) for name in _c.mss_list_t.names.values()},
        }
