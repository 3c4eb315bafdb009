"""Solves series in memory and in files."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from gpualgo import _arrays, _c
from gpualgo._context import call
from gpualgo._errors import InvalidArgumentError
from gpualgo.mss import _input
from gpualgo.mss._input import FileOptions
from gpualgo.mss._result import Result, Results
from gpualgo.mss._scores import AnyScores, resolve
from gpualgo.mss._store import Store
from gpualgo.types import MssOptions, StrPath

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _settings(given: Mapping[str, Any], array: _arrays.Array) -> tuple[_c.mss_options_t, Any]:
    """The C options, and the `like` of a Store. Results stay on the values' GPU unless the options say otherwise."""
    destination = None if array.gpu is None else _arrays.Destination(array.value, array.gpu)
    if destination is None or destination.gpu is None or not given.get("keep_on_device", True):
        return _c.mss_options(given, array.memory), None
    return _c.mss_options({**given, "keep_on_device": True}, array.memory), destination.empty((1,), "int8")[0]


def solve(values: Any, scores: AnyScores = None, **options: Unpack[MssOptions]) -> Result:
    """The best segments of a series: numbers in any kind of array, or letters in a str or bytes.

    `scores` gives letters their values: "gc", "kd", "zl", a mapping such as {"GC": 1, "AT": -1}, or a `Scores`.
    """
    array = _input.series(values, _input.scores_letters(scores, options))
    units, given = resolve(scores, options)
    settings, like = _settings(given, array)
    with call(array.gpu) as context:
        handle = _c.mss_solve(context, array.address, array.shape[0], array.type, units, settings)
    return Result(Store(handle, like))


def _solve_rows(series: Any, scores: AnyScores, options: MssOptions) -> Results:
    matrix = _arrays.read(series, "series", _input.TYPES, (2,))
    rows, columns = matrix.shape
    units, given = resolve(scores, options)
    settings, like = _settings(given, matrix)
    with call(matrix.gpu) as context:
        handle = _c.mss_solve_rows(context, matrix.address, rows, columns, matrix.type, units, settings)
    return Results(Store(handle, like))


def _joined(series: Any, is_scored: bool) -> tuple[_arrays.Array, list[int] | np.ndarray[Any, Any]]:
    """Many series as one array, and the offsets of each."""
    if _input.is_letters(series):
        raise InvalidArgumentError("series is one sequence: pass a list of them, or offsets")
    each = list(series)
    if any(_arrays.cuda_device(one) is not None for one in each):
        raise InvalidArgumentError("series on a GPU must be the rows of one matrix, or one array with offsets")
    parts = [_input.series(one, is_scored).value for one in each]
    # An empty list has the type float64, which must not turn the other series into floats.
    values = np.concatenate([part for part in parts if len(part)] or [np.empty(0, np.uint8)])
    return _input.series(values, is_scored), np.cumsum([0, *map(len, parts)])


def solve_batch(
    series: Any, scores: AnyScores = None, *, offsets: Any = None, **options: Unpack[MssOptions]
) -> Results:
    """Solves many series at once: the rows of a matrix, or the items of a list.

    With `offsets`, `series` is one array, and record r is series[offsets[r]:offsets[r + 1]].
    """
    if offsets is None and len(getattr(series, "shape", ())) == 2:
        return _solve_rows(series, scores, options)
    is_scored = _input.scores_letters(scores, options)
    array, offsets = _joined(series, is_scored) if offsets is None else (_input.series(series, is_scored), offsets)
    bounds = _arrays.integers(offsets, "offsets", np.int64)
    if len(bounds) == 0:
        raise InvalidArgumentError("offsets is empty, but must have one entry more than there are records")
    units, given = resolve(scores, options)
    settings, like = _settings(given, array)
    with call(array.gpu) as context:
        handle = _c.mss_solve_batch(
            context, array.address, array.shape[0], array.type, units, bounds, len(bounds) - 1, settings
        )
    return Results(Store(handle, like))


def solve_file(path: StrPath, **options: Unpack[FileOptions]) -> Result:
    """Solves the series in a text, CSV, .npy or raw file, which may be gzipped. Decimals in text are summed exactly."""
    if options.get("every_column"):
        raise InvalidArgumentError("every column gives many results: call solve_columns()")
    settings = _input.file_options(options)
    with call() as context:
        handle = _c.mss_solve_file(context, path, *settings)
    return Result(Store(handle))


def solve_columns(path: StrPath, **options: Unpack[FileOptions]) -> Results:
    """Solves each column of numbers in a table, as a record that its title names."""
    settings = _input.file_options({**options, "every_column": True})
    with call() as context:
        handle = _c.mss_solve_file(context, path, *settings)
    return Results(Store(handle))


def solve_track(path: StrPath, **options: Unpack[FileOptions]) -> Results:
    """Solves each chromosome of a bedGraph, WIG or `samtools depth` file. `scan="maximal"` lists its segments."""
    settings = _input.file_options(options)
    with call() as context:
        handle = _c.mss_solve_track(context, path, *settings)
    return Results(Store(handle))


def solve_fasta(path: StrPath, scores: AnyScores = None, **options: Unpack[MssOptions]) -> Results:
    """Solves each record of a FASTA, GenBank or EMBL file, under `scores` or a scan such as "islands"."""
    units, given = resolve(scores, options)
    settings = _c.mss_options(given)
    with call() as context:
        handle = _c.mss_solve_fasta(context, path, units, settings)
    return Results(Store(handle))


def best_through(values: Any, scores: AnyScores = None, *, scale: float | None = None) -> Any:
    """For each position, the best sum of a segment through it, in the kind of array that `values` is."""
    array = _input.series(values, scores is not None)
    units, given = resolve(scores, {"scale": scale})
    settings = _c.mss_options(given, array.memory)
    destination = _arrays.Destination(values, array.gpu)
    if destination.gpu != array.gpu:
        raise TypeError(f"the sums cannot be put on the GPU as a {type(values).__name__}: use PyTorch, CuPy or JAX")
    (sums, address), used_scale = destination.empty(array.shape, "int64"), ctypes.c_double()
    with call(array.gpu) as context:
        _c.mss_best_through(context, array.address, array.shape[0], array.type, units, settings, address, used_scale)
    return (
        destination.result(sums) if used_scale.value == 1 else destination.converted(sums, "float64", used_scale.value)
    )
