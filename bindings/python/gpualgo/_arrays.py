"""Arrays as the library takes them, and results in the form that the input had."""

import ctypes
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpualgo._call import Gpu
from gpualgo._context import current_context
from gpualgo._errors import InvalidArgumentError
from gpualgo._frameworks import Framework, framework_of
from gpualgo.types import Memory, Type

# For each type that an engine accepts, the type that the library is given. It holds every value of the accepted one,
# except that KNN computes with 64-bit integers as float64.
Types = Mapping[str, Type]

_NAMES = {np.dtype(code): np.dtype(code).name for code in "?bhilBHILefd"}  # `dtype.name` takes microseconds.


class Array(NamedTuple):
    """Row-major memory on the host or on a GPU, which `value` and `export` keep alive."""

    value: Any
    address: int
    shape: tuple[int, ...]
    type: Type
    gpu: Gpu | None = None
    export: object = None

    @property
    def memory(self) -> Memory:
        return "host" if self.gpu is None else "device"


def _address_of(array: NDArray[Any]) -> int:
    """Of a row-major array. `array.ctypes` takes twice as long, but also serves read-only and empty arrays."""
    try:
        return ctypes.addressof(ctypes.c_char.from_buffer(array.data))
    except (TypeError, ValueError):
        return int(array.ctypes.data)


def cuda_device(value: Any) -> int | None:
    """The GPU that holds the value, if one does."""
    return framework_of(value).cuda_device(value)


def to_numpy(value: Any, name: str) -> NDArray[Any]:
    if type(value) is np.ndarray:
        return value
    if hasattr(value, "toarray"):
        raise TypeError(f"{name} is sparse, but must be dense: call its toarray()")
    if isinstance(value, np.ndarray) and np.any(getattr(value, "mask", False)):
        raise InvalidArgumentError(f"{name} has masked values: fill them or remove them")
    return framework_of(value).to_numpy(value)


def _type_for(dtype: str, types: Types, name: str) -> Type:
    if dtype not in types:
        raise TypeError(f"{name} must hold real numbers, not {dtype}")
    return types[dtype]


def _from_objects(array: NDArray[Any], name: str) -> NDArray[Any]:
    items = array.ravel().tolist()
    for item in items:
        if not hasattr(item, "__float__") or isinstance(item, str):
            raise TypeError(f"{name} must hold numbers, but holds {item!r}")
    try:
        return np.array(items, np.int64 if all(hasattr(item, "__index__") for item in items) else np.float64).reshape(
            array.shape
        )
    except OverflowError:
        raise InvalidArgumentError(f"{name} holds an integer that does not fit 64 bits") from None


def _read_host(value: Any, name: str, types: Types) -> Array:
    if types.get("bfloat16") == "bfloat16" and (bits := framework_of(value).bfloat16_bits(value)) is not None:
        return Array(bits, bits.ctypes.data, bits.shape, "bfloat16")
    array = to_numpy(value, name)
    if array.dtype.hasobject:
        array = _from_objects(array, name)
    dtype = _NAMES.get(array.dtype) or array.dtype.name
    wanted = _type_for(dtype, types, name)
    if dtype == "uint64" and wanted == "int64" and array.size and array.max() >= 2**63:
        raise InvalidArgumentError(f"{name} holds {array.max()}, which does not fit int64")
    array = np.asarray(array, wanted, order="C")
    if not array.flags.aligned:
        array = array.copy()
    return Array(array, _address_of(array), array.shape, wanted)


def _read_device(value: Any, name: str, types: Types, framework: Framework, device: int) -> Array:
    stream = current_context().stream
    export = framework.export(value, stream)
    wanted = _type_for(export.dtype, types, name)
    if export.dtype == "uint64" and wanted == "int64":
        raise TypeError(f"{name} is uint64 on a GPU: convert it to int64")
    if not export.is_dense or export.dtype != wanted:
        value = framework.dense(value, wanted)
        export = framework.export(value, stream)
    if not export.is_dense:
        raise InvalidArgumentError(f"{name} is not row-major and aligned in GPU memory: pass a copy")
    gpu = Gpu(device, framework.default_stream(device) if stream is None else stream)
    return Array(value, export.address, export.shape, wanted, gpu, export)


def read(value: Any, name: str, types: Types, dimensions: tuple[int, ...]) -> Array:
    """The value's own memory if the library can read that, and otherwise a copy on the same device."""
    if type(value) is np.ndarray and value.ndim in dimensions and value.flags.carray:
        dtype = _NAMES.get(value.dtype, "")
        if types.get(dtype) == dtype:
            return Array(value, _address_of(value), value.shape, types[dtype])
    framework = framework_of(value)
    device = framework.cuda_device(value)
    array = _read_host(value, name, types) if device is None else _read_device(value, name, types, framework, device)
    if len(array.shape) not in dimensions:
        wanted = " or ".join(map(str, dimensions))
        raise InvalidArgumentError(f"{name} has the shape {array.shape}, but must be {wanted}-dimensional")
    return array


def integers(value: Any, name: str, dtype: type[np.int32] | type[np.int64]) -> NDArray[Any]:
    """A host vector of whole numbers."""
    array = to_numpy(value, name)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise TypeError(f"{name} must be a sequence of integers")
    converted = np.array(array, dtype)
    if not np.array_equal(converted, array):
        raise InvalidArgumentError(f"{name} holds a number that does not fit {np.dtype(dtype).name}")
    return converted


class Destination:
    """Makes the outputs of a call where its input was: on the same device, and in the same library."""

    def __init__(self, like: Any, gpu: Gpu | None) -> None:
        self._like, self._framework = like, framework_of(like)
        self.gpu = gpu if self._framework.makes_device_arrays else None
        self.memory: Memory = "host" if self.gpu is None else "device"
        self._stream = current_context().stream

    def empty(self, shape: tuple[int, ...], dtype: Type) -> tuple[Any, int]:
        """An array for the library to fill, and its address."""
        if self.gpu is not None:
            return self._framework.empty(shape, dtype, self._like, self._stream)
        array = np.empty(shape, dtype)
        return array, _address_of(array)

    def from_numpy(self, array: NDArray[Any]) -> Any:
        """Text and other objects stay in NumPy, where the input's library cannot hold them."""
        if self._framework.makes_device_arrays and array.dtype.kind in "OSUTMm":
            return array
        return self._framework.finished(self._framework.from_numpy(array, self._like))

    def result(self, filled: Any) -> Any:
        return self.from_numpy(filled) if self.gpu is None else self._framework.finished(filled)

    def converted(self, filled: Any, dtype: str, divisor: float = 1) -> Any:
        """The result as another type, and then divided."""
        if self.gpu is not None:
            return self.result(self._framework.dense(filled, dtype, divisor))
        return self.result(filled.astype(dtype) if divisor == 1 else filled / divisor)
