"""Training rows, ready to be searched."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable, Set
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gpualgo import _arrays, _c, _convert
from gpualgo._call import Gpu, warn
from gpualgo._context import PLAIN, call
from gpualgo._errors import InvalidArgumentError
from gpualgo._native import Handle
from gpualgo._object import NativeObject
from gpualgo.knn import _rows
from gpualgo.knn._evaluation import Evaluation
from gpualgo.knn._neighbors import Lists, Neighbors, read_lists
from gpualgo.knn._rows import Rows
from gpualgo.knn._table import Table
from gpualgo.types import KnnFitOptions, KnnLabels, KnnModelInfo, KnnQueryOptions, StrPath

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _is_frame(value: object) -> bool:
    return hasattr(value, "columns") and hasattr(value, "iloc")


def _k_values(k: int | Iterable[int]) -> NDArray[np.int64]:
    return _arrays.integers(list(k) if isinstance(k, Iterable) else [k], "k", np.int64)


class Model(NativeObject):
    """A copy of the training rows, which any number of threads may query at once.

    `rows` is a matrix of numbers in any kind of array or frame, or a `Table`. To predict, give a matrix `classes`,
    which are any labels that can be sorted, or `targets` for regression.

    Queries are a matrix or a `Table`, and results come back in their kind of array and on their device. A frame's
    columns are matched by name. Without queries, each training row is searched among the others.

    Results name a row by its id, which is its row number when fitted. A model never changes: `add`, `remove` and
    `select` return a new one, which shares this one's rows and indexes, and keeps its ids and scaling.
    """

    def __init__(
        self, rows: Any, *, classes: Any = None, targets: Any = None, **options: Unpack[KnnFitOptions]
    ) -> None:
        settings, labels = _c.knn_fit_options(options), None
        if isinstance(rows, Table):
            if classes is not None or targets is not None:
                raise InvalidArgumentError("a Table has its own labels, so it takes no classes or targets")
            with call() as context:
                handle = _c.knn_model_fit_table(context, rows._handle, settings)
        else:
            labels, numbers = (None, None) if classes is None else _rows.number_classes(classes)
            given = _rows.read(rows, "rows", numbers, targets)
            with call(given.gpu) as context:
                handle = _c.knn_model_fit(context, given.struct, settings)
        self._own(handle, labels, list(rows.columns) if _is_frame(rows) else None)

    def _own(self, handle: Handle, labels: NDArray[Any] | None = None, columns: list[Any] | None = None) -> Model:
        """`labels` and `columns` are those of a matrix. The library itself knows the names of a Table."""
        self._owned, self._labels, self._columns = handle, labels, columns
        self._numbering = object()  # Shared by the models and Tables that number their names alike.
        self.info: KnnModelInfo = _c.knn_model_get_info(handle)
        return self

    @property
    def classes(self) -> NDArray[Any]:
        """The labels, in the order of the columns of `predict_proba`."""
        if self._labels is None:
            names = [_c.knn_model_class_name(self._handle, index) for index in range(self.info.classes)]
            self._labels = np.arange(len(names)) if None in names else np.array(names, object)
        return self._labels

    @property
    def feature_names(self) -> list[Any]:
        """The name of each feature, or None where it has none."""
        if self._columns is not None:
            return list(self._columns)
        return [_c.knn_model_feature_name(self._handle, index) for index in range(self.info.features)]

    @property
    def ids(self) -> NDArray[np.int64]:
        """The id of each row, in rising order."""
        ids = np.empty(self.info.rows, np.int64)
        _c.knn_model_get_ids(self._handle, ids)
        return ids

    def row_name(self, id: int) -> str | None:
        """The name that a Table's `id_column` gave the row with this id."""
        return _c.knn_model_row_name(self._handle, id)

    def _changed(self, function: Callable[..., Handle], *arguments: Any, gpu: Gpu | None = None) -> Model:
        with call(gpu) as context:
            handle = function(context, self._handle, *arguments)
        model = type(self).__new__(type(self))._own(handle, self._labels, self._columns)
        model._numbering = self._numbering
        return model

    def add(self, rows: Any, *, classes: Any = None, targets: Any = None) -> Model:
        """A model with these rows too, which get the ids from `info.next_id` on.

        A Table that was read with `labels="detect"` brings its own labels. So does a frame, for the model of a Table.
        """
        is_whole_frame = _is_frame(rows) and classes is None and targets is None
        if is_whole_frame and self._columns is None and any(self.feature_names):
            rows = Table.from_frame(rows, model=self, labels="detect")
        if not isinstance(rows, Table):
            labels, numbers = (None, None) if classes is None else _rows.match_classes(classes, self.classes)
            given = self._read(rows, "rows", numbers, targets)
            model = self._changed(_c.knn_model_add, given.struct, gpu=given.gpu)
            model._labels = labels
            return model
        is_named = self.info.labels != "classes" or _c.knn_model_class_name(self._handle, 0) is not None
        if classes is not None or targets is not None or not (is_named or self._classes_are_numbers()):
            raise InvalidArgumentError("the labels of a Table cannot be mixed with those of a matrix")
        if self.info.labels != "none" and rows.info.labels == "none":
            raise InvalidArgumentError('the model has labels, but the Table has none: read it with labels="detect"')
        model = self._changed(_c.knn_model_add_table, rows._handle)
        model._labels, model._numbering = None, object()
        return model

    def remove(self, rows: Any) -> Model:
        """A model without the rows that have these ids or, for strings, these names."""
        if isinstance(rows, Set):
            rows = list(rows)
        listed = _arrays.to_numpy(np.atleast_1d(rows) if np.isscalar(rows) else rows, "rows")
        if listed.dtype.kind in "OUT":
            names = (ctypes.c_char_p * len(listed))(*(_convert.text(name, "a name") for name in listed.tolist()))
            return self._changed(_c.knn_model_remove_named, names, len(names))
        return self._changed(_c.knn_model_remove, _arrays.integers(listed, "rows", np.int64), len(listed))

    def remove_listed(self, path: StrPath) -> Model:
        """A model without the rows that a text file lists, by name or else by id."""
        return self._changed(_c.knn_model_remove_listed, path)

    def select(self, allowed: Any) -> Model:
        """A model of only some rows. `allowed` has a bool for each id below `info.next_id`."""
        flags = _arrays.to_numpy(allowed, "allowed")
        if flags.dtype != bool or flags.ndim != 1:
            raise TypeError("allowed must be a vector of bools")
        return self._changed(_c.knn_model_select, np.packbits(flags, bitorder="little"), len(flags))

    def select_where(self, column: str, value: str) -> Model:
        """A model of only the rows with this text in one of a Table's `attribute_columns`, its ids or its classes."""
        return self._changed(_c.knn_model_select_where, column, value)

    def _classes_are_numbers(self) -> bool:
        return self.classes.dtype.kind in "iu" and np.array_equal(self.classes, np.arange(len(self.classes)))

    def _describe(self) -> str:
        labels = {"classes": f", {self.info.classes} classes", "targets": ", targets"}.get(self.info.labels, "")
        return f"{self.info.rows} rows, {self.info.features} features{labels}, {self.info.metric}"

    def _matched_by_name(self, frame: Any, name: str) -> Any:
        if self._columns is None:
            return Table.from_frame(frame, model=self).values if any(self.feature_names) else frame
        if missing := [column for column in self._columns if column not in frame.columns]:
            raise InvalidArgumentError(f"{name} lacks the model's columns {missing}")
        return frame if list(frame.columns) == self._columns else frame[self._columns]

    def _read(self, rows: Any, name: str, classes: NDArray[np.int32] | None = None, targets: Any = None) -> Rows:
        if _is_frame(rows):
            rows = self._matched_by_name(rows, name)
        elif isinstance(rows, Table):
            handle = rows._handle
            if rows._numbering is not self._numbering:
                raise InvalidArgumentError(f"{name} is a Table that was not read for this model: pass it model=")
            return Rows(_c.knn_table_get_rows(handle), None, (handle,))
        return _rows.read(rows, name, classes, targets)

    def _queries(self, queries: Any) -> tuple[Rows | None, int, _arrays.Destination]:
        """The rows, their number, and where their results go."""
        if queries is None:
            return None, self.info.rows, _arrays.Destination(None, None)
        rows = self._read(queries, "queries")
        return rows, rows.struct.count, _arrays.Destination(queries, rows.gpu)

    def _require(self, *kinds: KnnLabels) -> None:
        if self.info.labels not in kinds:
            raise InvalidArgumentError(f"the model was made without {' or '.join(kinds)}")

    def search(self, queries: Any = None, k: int = 5, **options: Unpack[KnnQueryOptions]) -> Neighbors:
        """The k nearest rows of each query."""
        rows, count, destination = self._queries(queries)
        if destination.gpu is None and _is_frame(queries):
            destination = _arrays.Destination(None, None)
        # A k out of range gets no room, and then the library's message.
        shape = (count, k if 0 < _convert.int64(k, "k") <= self.info.rows else 0)
        found, found_at = destination.empty(shape, "int64")
        distances, distances_at = destination.empty(shape, "float64")
        settings = _c.knn_query_options(options, destination.memory)
        with call(rows and rows.gpu) as context:
            report = _c.knn_model_search(
                context, self._handle, rows and rows.struct, k, settings, found_at, distances_at
            )
        return Neighbors(destination.result(found), destination.result(distances), report)

    def search_radius(self, queries: Any = None, *, radius: float, **options: Unpack[KnnQueryOptions]) -> Lists:
        """Every row at the distance `radius` or less from each query, nearest first, in NumPy arrays."""
        rows, count, _ = self._queries(queries)
        settings = _c.knn_query_options(options)
        with call(rows and rows.gpu) as context:
            made = _c.knn_model_search_radius(context, self._handle, rows and rows.struct, radius, settings)
        return read_lists(*made, count)

    def count_radius(self, queries: Any = None, *, radius: float, **options: Unpack[KnnQueryOptions]) -> Any:
        """How many rows `search_radius` would find for each query."""
        rows, count, destination = self._queries(queries)
        counts, counts_at = destination.empty((count,), "int64")
        settings = _c.knn_query_options(options, destination.memory)
        with call(rows and rows.gpu) as context:
            _c.knn_model_count_radius(context, self._handle, rows and rows.struct, radius, settings, counts_at)
        return destination.result(counts)

    def predict(self, queries: Any = None, k: int = 5, **options: Unpack[KnnQueryOptions]) -> Any:
        """The class that wins each query's vote, or the mean of its neighbours' targets."""
        self._require("classes", "targets")
        rows, count, destination = self._queries(queries)
        if self.info.labels == "targets":
            values, address = destination.empty((count,), "float64")
            settings = _c.knn_query_options(options, destination.memory)
            with call(rows and rows.gpu) as context:
                _c.knn_model_regress(context, self._handle, rows and rows.struct, k, settings, address)
            return destination.result(values)

        # Class numbers become labels on the host, unless they are the labels already.
        stays = destination.gpu is not None and self._classes_are_numbers()
        place = destination if stays else _arrays.Destination(None, None)
        numbers, address = place.empty((count,), "int32")
        settings = _c.knn_query_options(options, place.memory)
        with call(rows and rows.gpu) as context:
            _c.knn_model_classify(context, self._handle, rows and rows.struct, k, settings, address, None)
        if stays:
            return destination.converted(numbers, self.classes.dtype.name)
        return destination.from_numpy(self.classes[numbers])

    def predict_proba(self, queries: Any = None, k: int = 5, **options: Unpack[KnnQueryOptions]) -> Any:
        """Each query's share of the vote for each of `classes`."""
        self._require("classes")
        rows, count, destination = self._queries(queries)
        shares, address = destination.empty((count, self.info.classes), "float64")
        settings = _c.knn_query_options(options, destination.memory)
        with call(rows and rows.gpu) as context:
            _c.knn_model_classify(context, self._handle, rows and rows.struct, k, settings, None, address)
        result = destination.result(shares)
        return result.set_axis(self.classes, axis=1) if _is_frame(result) else result

    def evaluate(
        self,
        rows: Any = None,
        labels: Any = None,
        *,
        k: int | Iterable[int] = 5,
        **options: Unpack[KnnQueryOptions],
    ) -> Evaluation:
        """Scores each k on test rows and their labels or, without those, by leaving each training row out in turn.

        A Table of test rows is read with `labels="detect"`, and brings its own.
        """
        self._require("classes", "targets")
        if (labels is None) != (rows is None or isinstance(rows, Table)):
            raise InvalidArgumentError("labels go with a matrix of test rows, and with nothing else")
        classes = self.classes if self.info.labels == "classes" else None
        if labels is None:
            test = None if rows is None else self._read(rows, "rows")
            classes = classes if rows is None or classes is None else rows.classes
        elif classes is None:
            test = self._read(rows, "rows", targets=labels)
        else:
            classes, numbers = _rows.match_classes(labels, classes)
            test = self._read(rows, "rows", numbers)
        k_values, settings = _k_values(k), _c.knn_query_options(options)
        with call(test and test.gpu) as context:
            made = _c.knn_model_evaluate(context, self._handle, test and test.struct, k_values, len(k_values), settings)
        return Evaluation(*made, len(k_values), classes)

    def cross_validate(
        self, folds: int = 5, *, k: int | Iterable[int] = 5, seed: int = 0, **options: Unpack[KnnQueryOptions]
    ) -> Evaluation:
        """Scores each k on stratified folds of the training rows. Scaling is learnt again without each fold."""
        self._require("classes", "targets")
        k_values, settings = _k_values(k), _c.knn_query_options(options)
        with call() as context:
            made = _c.knn_model_cross_validate(context, self._handle, folds, seed, k_values, len(k_values), settings)
        return Evaluation(*made, len(k_values), self.classes if self.info.labels == "classes" else None)

    def save(self, path: StrPath) -> None:
        """Writes the file that the command and the other languages read. It has the names of a Table only."""
        is_named = _c.knn_model_class_name(self._handle, 0) is not None
        if self.info.labels == "classes" and not is_named and not self._classes_are_numbers():
            warn("the file holds each class as its position in `classes`; pickle the model to keep the labels")
        with call() as context:
            _c.knn_model_save(context, self._handle, path)

    @classmethod
    def load(cls, path: StrPath) -> Model:
        with call() as context:
            return cls.__new__(cls)._own(_c.knn_model_load(context, path))

    def to_bytes(self) -> bytes:
        """What `save` writes."""

        def write(*buffer: Any) -> None:
            with call() as context:
                _c.knn_model_serialize(context, self._handle, *buffer)

        return _convert.sized_bytes(write)

    @classmethod
    def parse(cls, contents: Any) -> Model:
        """Reads what `save` writes, from bytes or an open file."""
        data = _convert.contents(contents, "contents")
        with call() as context:
            return cls.__new__(cls)._own(_c.knn_model_parse(context, data, len(data)))

    def __getstate__(self) -> tuple[bytes, NDArray[Any] | None, list[Any] | None]:
        with PLAIN:
            return self.to_bytes(), self._labels, self._columns

    def __setstate__(self, state: tuple[bytes, NDArray[Any] | None, list[Any] | None]) -> None:
        with PLAIN:
            self._own(Model.parse(state[0])._handle, *state[1:])
