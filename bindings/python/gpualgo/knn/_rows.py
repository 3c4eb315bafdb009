"""Rows and labels as the library takes them."""

import ctypes
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpualgo import _arrays, _c
from gpualgo._call import Gpu
from gpualgo._context import current_context
from gpualgo._errors import InvalidArgumentError

_TYPES: _arrays.Types = {
    **dict.fromkeys(("bool", "int16", "uint16", "float32"), "float32"),
    **dict.fromkeys(("int32", "uint32", "int64", "uint64", "float64"), "float64"),
    "float16": "float16",
    "bfloat16": "bfloat16",
    "int8": "int8",
    "uint8": "uint8",
}
_STRUCT_SIZE = ctypes.sizeof(_c.knn_rows_t)  # `create()` with keywords takes twice as long as setting the fields.


class Rows(NamedTuple):
    """A knn_rows_t, with the objects that own the memory it points to."""

    struct: _c.knn_rows_t
    gpu: Gpu | None
    owners: tuple[object, ...]


def read(values: Any, name: str, classes: NDArray[np.int32] | None = None, targets: Any = None) -> Rows:
    array = _arrays.read(values, name, _TYPES, (2,))
    count = array.shape[0]
    struct = _c.knn_rows_t(_STRUCT_SIZE)
    struct.values, struct.count, struct.width = array.address, count, array.shape[1]
    struct.type = _c.gpualgo_type_t.number(array.type, "type")
    struct.memory = _c.gpualgo_memory_t.number(array.memory, "memory")
    if classes is None and targets is None:
        return Rows(struct, array.gpu, (array,))
    if targets is not None:
        targets = _arrays.read(_arrays.to_numpy(targets, "targets"), "targets", _TYPES, (1,)).value.astype(np.float64)
    for field, labels in (("classes", classes), ("targets", targets)):
        if labels is not None:
            if len(labels) != count:
                raise InvalidArgumentError(f"{field} has {len(labels)} entries, but there are {count} rows")
            setattr(struct, field, labels.ctypes.data)
    return Rows(struct, array.gpu, (array, classes, targets))


def _distinct(classes: Any) -> tuple[NDArray[Any], NDArray[np.intp]]:
    labels = _arrays.to_numpy(classes, "classes")
    if labels.ndim != 1:
        raise InvalidArgumentError(f"classes has the shape {labels.shape}, but must be 1-dimensional")
    try:
        distinct, numbers = np.unique(labels, return_inverse=True)
    except TypeError as failure:
        raise InvalidArgumentError(f"classes mixes kinds of label, or has missing values ({failure})") from None
    if np.any(distinct != distinct):
        raise InvalidArgumentError("classes has missing values")
    return distinct, numbers


def number_classes(classes: Any) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """The distinct labels of all ranks in sorted order, and the position of each row's label among them."""
    distinct, numbers = _distinct(classes)
    if (communicator := current_context().communicator) is not None:
        own = distinct
        distinct = np.unique(np.concatenate([each for each in communicator.allgather(own) if len(each)] or [own]))
        numbers = np.searchsorted(distinct, own)[numbers]
    return distinct, numbers.astype(np.int32)


def match_classes(classes: Any, known: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """As number_classes(), for test rows: labels that the model lacks are numbered after its own."""
    distinct, numbers = _distinct(classes)
    positions = {label: position for position, label in enumerate(known.tolist())}
    matched = np.array([positions.setdefault(label, len(positions)) for label in distinct.tolist()], np.int32)
    return np.concatenate([known, distinct[matched >= len(known)]]), matched[numbers]
