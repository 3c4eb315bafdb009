"""PyTorch and JAX arrays on the CPU."""

import numpy as np
import pytest

from gpualgo import Context, _c, _dlpack, _frameworks, knn, mss

torch, jax = pytest.importorskip("torch"), pytest.importorskip("jax")

ROWS = np.random.default_rng(0).integers(-9, 9, size=(50, 4)).astype(np.float32)


@pytest.fixture(autouse=True, params=["host", "posing as a GPU"])
def memory(request, monkeypatch):
    """While posing, the package takes its paths for GPU arrays, and the library is still given host memory."""
    if request.param != "host":
        for framework in (_frameworks.Torch, _frameworks.Jax):
            monkeypatch.setattr(framework, "cuda_device", lambda self, array: 0)
            monkeypatch.setattr(framework, "default_stream", lambda self, device: 0)
        monkeypatch.setattr(_dlpack, "_LEGACY_STREAM", None)
        monkeypatch.setitem(_c.gpualgo_memory_t._numbers, "device", 0)
    with Context("cpu"):
        yield


@pytest.mark.parametrize(
    ("convert", "kind"),
    [
        (torch.tensor, torch.Tensor),
        (lambda array: torch.nn.Parameter(torch.tensor(array)), torch.Tensor),
        (lambda array: torch.tensor(array, dtype=torch.bfloat16), torch.Tensor),
        (lambda array: jax.device_put(array, jax.devices("cpu")[0]), jax.Array),
        (lambda array: jax.device_put(array, jax.devices("cpu")[0]).astype("bfloat16"), jax.Array),
    ],
)
def test_results_come_back_in_the_inputs_library(convert, kind):
    labels = (ROWS[:, 0] > 0) * 7
    model, plain = knn.Model(convert(ROWS), classes=convert(labels.astype(np.float32))), knn.Model(ROWS, classes=labels)
    results = [*model.search(convert(ROWS)), model.predict(convert(ROWS)), mss.best_through(convert(ROWS)[:, 0])]
    results.append(knn.Model(ROWS, classes=labels // 7).predict(convert(ROWS.T.copy()).T))
    expected = [*plain.search(ROWS), plain.predict(ROWS), mss.best_through(ROWS[:, 0]), plain.predict(ROWS) // 7]
    for result, wanted in zip(results, expected, strict=True):
        assert isinstance(result, kind)
        assert np.array_equal(np.asarray(result), wanted.astype(np.asarray(result).dtype))


def test_bfloat16_is_stored_as_it_is():
    on_cpu = jax.device_put(ROWS, jax.devices("cpu")[0])
    for rows in (torch.tensor(ROWS.T.copy(), dtype=torch.bfloat16, requires_grad=True).T, on_cpu.astype("bfloat16")):
        model = knn.Model(rows)
        assert model.info.type == "bfloat16"
        assert all(map(np.array_equal, model.search(ROWS), knn.Model(ROWS).search(ROWS)))


def test_jax_results_are_as_wide_as_the_program_allows():
    small, large = (jax.device_put(np.array([2**30, each], np.int32), jax.devices("cpu")[0]) for each in (1, 2**30))
    assert (mss.best_through(small).dtype, mss.best_through(small.astype("float32")).dtype) == ("int32", "float32")
    assert np.asarray(mss.best_through(large)).tolist() == [2**31] * 2
    with jax.enable_x64(True):
        assert mss.best_through(small).dtype == "int64"
