"""The synapses, input and output of a spiking model."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpualgo import _arrays, _c, _convert
from gpualgo._context import call
from gpualgo._errors import InvalidArgumentError
from gpualgo._native import Handle
from gpualgo._object import MutableObject
from gpualgo.types import StrPath


def output_neurons(model: Handle) -> list[str]:
    labels: list[str] = []
    while (label := _c.ps_model_output_neuron(model, len(labels))) is not None:
        labels.append(label)
    return labels


def _whole_numbers(values: Any, name: str, dtype: str) -> NDArray[Any]:
    given = _arrays.to_numpy(values, name)
    if given.ndim != 1 or given.dtype.kind not in "biuf":
        raise _convert.wrong_type(values, name, "a sequence of whole numbers")
    with np.errstate(invalid="ignore"):
        whole = given.astype(dtype)
    if (changed := given[whole != given]).size:
        raise InvalidArgumentError(f"{name} holds {changed[0]}, which is not a whole number that fits {dtype}")
    return whole


def _neuron_numbers(model: Handle, neurons: Iterable[Any]) -> list[int]:
    numbers = {
        _c.ps_model_label_name(model, _c.ps_model_get_membrane(model, number).label): number
        for number in range(1, _c.ps_model_get_info(model).membranes)
    }
    try:
        return [numbers[each] if isinstance(each, str) else _convert.int32(each, "a neuron") for each in neurons]
    except KeyError as unknown:
        raise InvalidArgumentError(f"no neuron has the label {unknown}") from None


class Network(MutableObject):
    """The part of `Model` that only a spiking model has. Its membrane 0 is the environment, whose children are the
    neurons, and a spike is the object "a"."""

    def add_synapses(self, pairs: Any) -> None:
        """Adds a synapse for each (source, target) in a sequence, or each row of an array with two columns. A string is
        a neuron's label, and an integer is the number that `add_membrane` returned."""
        # NumPy would turn the numbers of a list that also holds labels into text.
        table = _arrays.to_numpy(pairs, "pairs") if hasattr(pairs, "shape") else np.array(list(pairs), object)
        if table.size and table.shape[1:] != (2,):
            raise InvalidArgumentError(f"pairs has the shape {table.shape}, but must have two columns")
        with self._using() as model:
            neurons = _neuron_numbers(model, table.flat) if table.dtype.kind in "OU" else table.ravel()
            sources, targets = _whole_numbers(neurons, "pairs", "int32").reshape(-1, 2).T.copy()
            _c.ps_model_add_synapses(model, sources, targets, len(sources))

    def set_input_neuron(self, label: str | None) -> None:
        """Chooses the neuron that gets the input train."""
        with self._using() as model:
            _c.ps_model_set_input_neuron(model, label)

    def set_input_train(self, train: Any) -> None:
        """Replaces the input train with a count of spikes for each step from 1 on, such as [0, 2, 1] or "011", or with
        a mapping of steps to counts, such as {2: 1, 1000: 3}."""
        if isinstance(train, str):
            if other := train.strip("01"):
                raise InvalidArgumentError(f"the train holds {other[0]!r}, but only 0 and 1 may be given as text")
            train = np.frombuffer(train.encode(), np.uint8) - ord("0")
        if isinstance(train, Mapping):
            steps = _whole_numbers(list(train), "the train", "int64")
            spikes = _whole_numbers(list(train.values()), "the train", "int64")
        else:
            counts = _whole_numbers(train, "the train", "int64")
            steps, spikes = np.flatnonzero(counts) + 1, counts[counts != 0]
        with self._using() as model:
            _c.ps_model_set_input_train(model, steps, spikes, len(steps))

    def load_input_train(self, path: StrPath) -> None:
        """Replaces the input train with that of a file."""
        with self._using() as model, call() as context:
            _c.ps_model_load_input_train(context, model, path)

    @property
    def output_neurons(self) -> list[str]:
        """The labels of the neurons whose trains a `System` records."""
        with self._using() as model:
            return output_neurons(model)

    def set_output_neurons(self, patterns: str | Iterable[str]) -> None:
        """Replaces the output neurons with those whose labels match. "out" and "out{*}" both match out{3}."""
        with self._using() as model:
            _c.ps_model_set_output_neurons(model, _convert.decoded(_convert.patterns(patterns, "patterns")))
