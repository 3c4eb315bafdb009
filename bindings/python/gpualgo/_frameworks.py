"""What DLPack leaves out: making and converting arrays in the library that the input came from.

None of these libraries is imported before one of its arrays has arrived. In the methods here, `stream` is the one that
the context names, if any.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpualgo import _dlpack


class Framework:
    """NumPy, and any library that has no class here: its results are NumPy arrays."""

    makes_device_arrays = False

    def cuda_device(self, array: Any) -> int | None:
        if not hasattr(array, "__dlpack_device__"):
            return None
        kind, device = array.__dlpack_device__()
        return int(device) if kind in _dlpack.CUDA_DEVICE_TYPES else None

    def default_stream(self, device: int) -> int:
        """The stream that the library works on if the context names none."""
        return 0

    def export(self, array: Any, stream: int | None) -> _dlpack.Export:
        """The array's memory, ready on the stream that the library works on."""
        return _dlpack.export(array, stream)

    def to_numpy(self, array: Any) -> NDArray[Any]:
        if hasattr(array, "__dlpack__") and not hasattr(array, "__array__"):
            return np.from_dlpack(array)
        return np.asarray(array)

    def bfloat16_bits(self, array: Any) -> NDArray[np.int16] | None:
        """A host array's bits in row-major order, if it holds a bfloat16 that `to_numpy` would widen."""
        return None

    def from_numpy(self, array: NDArray[Any], like: Any) -> Any:
        return array

    def dense(self, array: Any, dtype: str, divisor: float = 1) -> Any:
        """The array in row-major order and of that type, on its own device, and then divided."""
        raise TypeError(f"a {type(array).__name__} on a GPU must be row-major, without gaps, and of type {dtype}")

    def empty(self, shape: tuple[int, ...], dtype: str, like: Any, stream: int | None) -> tuple[Any, int]:
        """A new array on the GPU of `like`, and its address. An allocator may hand out memory that queued work still
        uses, so this too must be ready on the stream that the library works on."""
        raise NotImplementedError

    def finished(self, result: Any) -> Any:
        """A result as the program should get it."""
        return result


class Pandas(Framework):
    def to_numpy(self, array: Any) -> NDArray[Any]:
        # NumPy would make objects of a frame whose columns are nullable, or are booleans among numbers.
        types = set(array.dtypes) if array.ndim == 2 else set()
        if all(each.kind in "biuf" for each in types) and any(not isinstance(each, np.dtype) for each in types):
            return np.asarray(array.to_numpy(np.float64, na_value=np.nan))
        if len(types) > 1 and np.dtype(bool) in types:
            array = array.astype({name: np.int8 for name, each in array.dtypes.items() if each == np.dtype(bool)})
        return np.asarray(array)

    def from_numpy(self, array: NDArray[Any], like: Any) -> Any:
        import pandas

        return (pandas.Series if array.ndim == 1 else pandas.DataFrame)(array, index=like.index, copy=False)


class Torch(Framework):
    """Unless the context names a stream, the library works on PyTorch's current one. A tensor is then read from its own
    attributes, because PyTorch's `__dlpack__` takes about as long as a search for one query."""

    makes_device_arrays = True

    def __init__(self) -> None:
        import torch

        self._torch: Any = torch
        self._types = {name: each for name, each in vars(torch).items() if isinstance(each, torch.dtype)}
        self._names = {each: str(each).removeprefix("torch.") for each in self._types.values()}

    def cuda_device(self, array: Any) -> int | None:
        return array.get_device() if array.is_cuda else None

    def default_stream(self, device: int) -> int:
        # Triton uses this function too. The public torch.cuda.current_stream() takes many times as long.
        stream: int = self._torch._C._cuda_getCurrentRawStream(device)
        return stream

    def export(self, array: Any, stream: int | None) -> _dlpack.Export:
        is_dense = array.is_contiguous() and not array.is_neg()
        if stream is None or not is_dense:
            return _dlpack.Export(array, array.data_ptr(), tuple(array.shape), self._names[array.dtype], is_dense)
        with self._torch.cuda.device_of(array):
            return _dlpack.export(array.detach(), stream)

    def to_numpy(self, array: Any) -> NDArray[Any]:
        return np.asarray((array.float() if array.dtype == self._torch.bfloat16 else array).numpy(force=True))

    def bfloat16_bits(self, array: Any) -> NDArray[np.int16] | None:
        if array.dtype != self._torch.bfloat16:
            return None
        return self.to_numpy(self.dense(array, "bfloat16").view(self._torch.int16))

    def from_numpy(self, array: NDArray[Any], like: Any) -> Any:
        return self._torch.from_numpy(array).to(like.device)

    def dense(self, array: Any, dtype: str, divisor: float = 1) -> Any:
        array = array.detach().resolve_neg().to(self._types[dtype]).contiguous()
        return array if divisor == 1 else array / divisor

    def empty(self, shape: tuple[int, ...], dtype: str, like: Any, stream: int | None) -> tuple[Any, int]:
        array = like.new_empty(shape, dtype=self._types[dtype])
        return array, array.data_ptr() if stream is None else self.export(array, stream).address


class CuPy(Framework):
    makes_device_arrays = True

    def __init__(self) -> None:
        import cupy

        self._cupy: Any = cupy

    def export(self, array: Any, stream: int | None) -> _dlpack.Export:
        with array.device:
            return _dlpack.export(array, stream)

    def to_numpy(self, array: Any) -> NDArray[Any]:
        return np.asarray(array.get())

    def from_numpy(self, array: NDArray[Any], like: Any) -> Any:
        with like.device:
            return self._cupy.asarray(array)

    def dense(self, array: Any, dtype: str, divisor: float = 1) -> Any:
        with array.device:
            array = self._cupy.ascontiguousarray(array, dtype)
            return array if divisor == 1 else array / divisor

    def empty(self, shape: tuple[int, ...], dtype: str, like: Any, stream: int | None) -> tuple[Any, int]:
        with like.device:
            array = self._cupy.empty(shape, dtype)
        return array, self.export(array, stream).address


class Jax(Framework):
    makes_device_arrays = True

    def __init__(self) -> None:
        import jax

        self._jax: Any = jax

    def from_numpy(self, array: NDArray[Any], like: Any) -> Any:
        with self._jax.enable_x64(True):
            return self._jax.device_put(array, next(iter(like.devices())))

    def dense(self, array: Any, dtype: str, divisor: float = 1) -> Any:
        with self._jax.enable_x64(True):
            return array.astype(dtype) if divisor == 1 else array.astype(dtype) / divisor

    def empty(self, shape: tuple[int, ...], dtype: str, like: Any, stream: int | None) -> tuple[Any, int]:
        # The library fills this new array before anything else can see it, so it is still immutable to its users.
        with self._jax.enable_x64(True):
            array = self._jax.numpy.zeros(shape, dtype, device=like.device)
            return array, self.export(array, stream).address

    def finished(self, result: Any) -> Any:
        """JAX warns of 64-bit arrays unless the program has enabled them. Integers keep the bits they need."""
        usual = self._jax.dtypes.canonicalize_dtype(result.dtype)
        if usual == result.dtype:
            return result
        with self._jax.enable_x64(True):
            narrowed = result.astype(usual)
            return narrowed if usual.kind == "f" or (narrowed == result).all() else result


_BY_PACKAGE = {"pandas": Pandas, "torch": Torch, "cupy": CuPy, "jax": Jax, "jaxlib": Jax}


@functools.cache
def _framework_for(kind: type) -> Framework:
    """Subclasses, such as torch.nn.Parameter or a GeoDataFrame, count as their base."""
    for base in kind.__mro__:
        package = base.__module__.partition(".")[0]
        if package in _BY_PACKAGE and (package != "pandas" or hasattr(kind, "iloc")):
            return _BY_PACKAGE[package]()
    return Framework()


def framework_of(value: object) -> Framework:
    kind: type = type(value)
    return _framework_for(kind)
