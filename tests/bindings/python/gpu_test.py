"""PyTorch, CuPy and JAX arrays on a GPU."""

import os
import pickle

import numpy as np
import pytest

import gpualgo
from gpualgo import _arrays, knn, mss
from gpualgo.sklearn import KNeighborsClassifier

if not gpualgo.devices():
    pytest.skip("there is no GPU", allow_module_level=True)
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

RANDOM = np.random.default_rng(0)
ROWS = RANDOM.integers(-99, 99, size=(20000, 16)).astype(np.float32)  # Exact in every floating-point type.
QUERIES, CLASSES = ROWS[:300] + 1, (ROWS[:, 0] > 0).astype(np.int64)


@pytest.fixture(params=["torch", "cupy", "jax"])
def to_gpu(request):
    library = pytest.importorskip(request.param)
    if request.param == "torch":
        return lambda array: library.as_tensor(array, device="cuda")
    return library.asarray if request.param == "cupy" else library.numpy.asarray


def assert_same_on_gpu(result, like, expected):
    assert (type(result), result.__dlpack_device__()) == (type(like), like.__dlpack_device__())
    found = _arrays.to_numpy(result, "result")
    assert found.dtype == expected.dtype or "jax" in type(result).__module__
    assert np.array_equal(found, expected.astype(found.dtype))


@pytest.mark.parametrize("backend", ["auto", "cuda", "cpu"])
def test_knn(to_gpu, backend):
    queries = to_gpu(QUERIES)
    for labels in ({"classes": CLASSES}, {"classes": CLASSES * 5 - 1}, {"targets": ROWS[:, 1]}):
        with gpualgo.Context("cpu"):
            plain = knn.Model(ROWS, **labels)
            expected = [*plain.search(QUERIES), plain.predict(QUERIES)]
        with gpualgo.Context(backend):
            model = knn.Model(to_gpu(ROWS), **{name: to_gpu(each) for name, each in labels.items()})
            for result, wanted in zip([*model.search(queries), model.predict(queries)], expected, strict=True):
                assert_same_on_gpu(result, queries, wanted)
    assert model.search(queries[:0]).rows.shape == (0, 5)


def test_an_estimator(to_gpu):
    mine, plain = KNeighborsClassifier().fit(to_gpu(ROWS), to_gpu(CLASSES)), KNeighborsClassifier().fit(ROWS, CLASSES)
    queries = to_gpu(QUERIES)
    assert_same_on_gpu(mine.predict_proba(queries), queries, plain.predict_proba(QUERIES))
    assert (mine.kneighbors_graph(queries) != plain.kneighbors_graph(QUERIES)).nnz == 0
    assert KNeighborsClassifier().fit(ROWS, CLASSES.astype(str)).predict(queries).dtype.kind == "U"


@pytest.mark.parametrize("dtype", ["int8", "int32", "float16", "float32", "bool"])
def test_mss_in_any_type_and_layout(to_gpu, dtype):
    matrix = ROWS.astype(dtype)
    on_gpu = to_gpu(matrix)
    result = mss.solve(on_gpu[:, 3])
    assert (result.longest, result.backend) == (mss.solve(matrix[:, 3]).longest, "cuda")
    assert_same_on_gpu(mss.best_through(on_gpu[1:, 3]), on_gpu, mss.best_through(matrix[1:, 3]))
    assert_same_on_gpu(mss.solve_batch(on_gpu[:900].T).sums, on_gpu, mss.solve_batch(matrix[:900].T).sums)
    assert mss.solve_block(on_gpu[:50]).slices == mss.solve_block(matrix[:50]).slices


@pytest.mark.parametrize("backend", ["auto", "cpu"])
def test_mss_results_stay_on_the_gpu(to_gpu, backend):
    options = {"scan": "maximal", "min_score": 150}
    series, on_gpu = ROWS.ravel(), to_gpu(ROWS.ravel())
    with gpualgo.Context(backend):
        one, rows = mss.solve(on_gpu, **options), mss.solve_batch(to_gpu(ROWS), **options)
        uneven = mss.solve_batch(on_gpu, offsets=[0, 0, 7, 900], **options)
    plain_rows = mss.solve_batch(ROWS, **options)
    assert_same_on_gpu(rows.field("longest_end"), on_gpu, plain_rows.field("longest_end"))
    for result, plain in [
        (one, mss.solve(series, **options)),
        (rows, plain_rows),
        (rows[0], plain_rows[0]),
        (uneven, mss.solve_batch(series, offsets=[0, 0, 7, 900], **options)),
    ]:
        for name in ("starts", "ends", "scores", "records", "offsets"):
            assert_same_on_gpu(getattr(result.segments, name), on_gpu, getattr(plain.segments, name))
        assert (list(result.segments), repr(result)) == (list(plain.segments), repr(plain))
    for on_host in (pickle.loads(pickle.dumps(one)), mss.solve(on_gpu, keep_on_device=False, **options)):
        assert type(on_host.segments.starts) is np.ndarray
        assert_same_on_gpu(one.segments.starts, on_gpu, on_host.segments.starts)


def test_a_stream_of_chunks(to_gpu):
    stream = mss.Stream(np.int32, gpu=True)
    for column in ROWS.T.astype(np.int32):
        stream.feed(to_gpu(column))
    assert stream.result().longest == mss.solve(ROWS.T.ravel().astype(np.int32)).longest


def test_nothing_is_copied():
    torch = pytest.importorskip("torch")
    tensor = torch.ones(100, 8, device="cuda", requires_grad=True)[10:]
    assert _arrays.read(tensor, "rows", {"float32": "float32"}, (2,)).address == tensor.data_ptr()


@pytest.mark.parametrize("backend", ["cuda", "cpu"])
@pytest.mark.parametrize("names_the_stream", [False, True])
def test_work_that_is_queued_on_pytorchs_side_stream_comes_first(names_the_stream, backend):
    torch = pytest.importorskip("torch")
    side, other, ready = torch.cuda.Stream(), torch.cuda.Stream(), torch.as_tensor(QUERIES, device="cuda")
    with gpualgo.Context(backend, stream=other.cuda_stream if names_the_stream else None):
        model = knn.Model(ROWS)
        expected, total = model.search(ready).rows, mss.solve(ready.ravel()).sum
        for check in (lambda q: model.search(q).rows.equal(expected), lambda q: mss.solve(q.ravel()).sum == total):
            late = torch.zeros_like(ready)
            torch.cuda.synchronize()
            with torch.cuda.stream(side):
                torch.cuda._sleep(400_000_000)
                late.copy_(ready)
                assert not side.query()
                assert check(late)


def test_work_that_is_queued_on_cupys_side_stream_comes_first():
    cupy = pytest.importorskip("cupy")
    source = 'extern "C" __global__ void late(int* x) { for (auto t = clock64(); clock64() < t + 400000000;); *x = 7; }'
    values = cupy.zeros(1000, cupy.int32)
    assert mss.solve(values).sum == 0
    with cupy.cuda.Stream(non_blocking=True) as side:
        cupy.RawKernel(source, "late")((1,), (1,), (values,))
        assert not side.done
        assert mss.solve(values).sum == 7


def test_work_that_jax_has_queued_comes_first():
    jax = pytest.importorskip("jax")

    @jax.jit
    def slow(matrix):
        for _ in range(30):
            matrix = matrix @ matrix / 4096
        return matrix[0]

    assert [mss.solve(slow(jax.numpy.ones((4096, 4096)))).sum for _ in range(2)] == [4096] * 2
