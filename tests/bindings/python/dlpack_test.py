"""The DLPack protocol without a GPU: NumPy is the producer, and a stand-in says that its memory is on a GPU."""

import weakref

import numpy as np
import pytest

import gpualgo
from gpualgo import _arrays, _dlpack, knn, mss

TYPES = {"float32": "float32", "float16": "float32"}


class Producer:
    def __init__(self, array, device=(2, 3)):
        self.array, self.dtype, self.device, self.streams = array, array.dtype, device, []

    def __bytes__(self):
        """CuPy's arrays have this, and are not letters for all that."""
        return self.array.tobytes()

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream=None, **options):
        self.streams.append(stream)
        return self.array.__dlpack__(**options)


class OldProducer(Producer):
    def __dlpack__(self, stream=None):
        return super().__dlpack__(stream=stream)


@pytest.mark.parametrize("kind", [Producer, OldProducer])
def test_gpu_memory_is_read_in_place_and_in_stream_order(kind):
    producer = kind(np.zeros((5, 3), np.float32)[1:])
    array = _arrays.read(producer, "rows", TYPES, (2,))
    assert (array.address, array.shape, array.gpu) == (producer.array.ctypes.data, (4, 3), (3, 0))
    with gpualgo.Context(stream=0x1234):
        _arrays.read(producer, "rows", TYPES, (2,))
    assert producer.streams == [1, 0x1234]


@pytest.mark.parametrize("kind", [Producer, OldProducer])
def test_the_export_keeps_the_memory_and_then_lets_go(kind):
    array = np.zeros(3)
    alive, export = weakref.ref(array), _dlpack.export(kind(array), None)
    del array
    assert alive() is not None
    del export
    assert alive() is None


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int64", "float16", "float64", "complex64"])
def test_types(dtype):
    assert _dlpack.export(Producer(np.zeros(2, dtype)), None).dtype == dtype


def test_layouts():
    matrix = np.zeros((4, 6))
    for view in (matrix, matrix.T, matrix[::2], matrix[:, :3], matrix[:1, :3], matrix[:, :1], matrix[::-1], matrix[:0]):
        assert _dlpack.export(Producer(view), None).is_dense == view.flags.c_contiguous


def test_an_unknown_library_must_give_dense_gpu_arrays():
    for array in (np.zeros((3, 2), np.float32).T, np.zeros((3, 2), np.int16)):
        with pytest.raises(TypeError, match="row-major.*float32"):
            knn.Model(Producer(array))


@pytest.mark.skipif(bool(gpualgo.devices()), reason="there is a GPU")
def test_the_library_is_told_that_the_memory_is_a_gpus():
    with gpualgo.Context("cpu"), pytest.raises(gpualgo.BackendUnavailableError):
        mss.solve(Producer(np.ones(3), (2, 0)))


def test_host_memory_from_any_producer():
    assert mss.solve(Producer(np.array([1, -5, 2, 9, 3])[::2], (1, 0))).sum == 6
