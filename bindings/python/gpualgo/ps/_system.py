"""Runs a model, and reads and changes its configurations."""

from __future__ import annotations

import ctypes
import dataclasses
import functools
import itertools
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gpualgo import _c, _convert
from gpualgo._callback import callback
from gpualgo._context import PLAIN, call
from gpualgo._errors import InvalidArgumentError, ResultOverflowError
from gpualgo._native import Handle
from gpualgo._object import MutableObject
from gpualgo.ps import _counts, _multiset
from gpualgo.ps._model import Model, Parameters, label_name, object_name
from gpualgo.ps._multiset import Multiset
from gpualgo.ps._network import output_neurons
from gpualgo.ps._records import Membrane, Result, Step, Trace
from gpualgo.ps._totals import Totals
from gpualgo.ps._trains import Trains
from gpualgo.types import PsOptions, PsSummary, PsTally, PsTotalsOptions, StrPath

if TYPE_CHECKING:
    from typing_extensions import Unpack

_PAGE_MEMBRANES = 4096


def step_limit(max_steps: int | None) -> int:
    if max_steps is not None and _convert.int64(max_steps, "max_steps") < 0:
        raise InvalidArgumentError(f"max_steps is {max_steps}, but must be at least 0, or None for no limit")
    return _c.PS_UNTIL_HALTED if max_steps is None else max_steps


def model_from(source: Model | StrPath, parameters: Parameters, seed: int | None) -> Model:
    """A file's `random(n)` is drawn from the seed of the run."""
    if not isinstance(source, Model):
        return Model.load(source, parameters, seed=seed)
    if parameters:
        raise InvalidArgumentError("parameters apply when a model is read: pass them to Model.load()")
    return source


def _read_step(address: int) -> Step:
    step = _c.ps_step_t.from_address(address)
    rules = ctypes.cast(step.rules, ctypes.POINTER(ctypes.c_int32))[: step.rule_count]
    counts = ctypes.cast(step.applications, ctypes.POINTER(ctypes.c_int64))[: step.rule_count]
    if step.exact_applications:
        counts = list(
            map(int, ctypes.cast(step.exact_applications, ctypes.POINTER(ctypes.c_char_p))[: step.rule_count])
        )
    membranes = int(step.exact_membranes or step.membranes)
    return Step(step.step, membranes, step.objects, dict(zip(rules, counts, strict=True)))


def _read_summary(system: Handle) -> PsSummary:
    try:
        return _c.ps_system_get_summary(system)
    except ResultOverflowError:
        now, peak = _counts.text_buffer(), _counts.text_buffer()
        summary = _c.ps_system_get_exact_summary(system, now, peak)
        return dataclasses.replace(summary, membranes=int(now.value), peak_membranes=int(peak.value))


class System(MutableObject):
    """A computation, from the initial configuration of a model or of a model's file.

    A `seed` chooses the policy "random", and also seeds a file's `random(n)`. The system keeps the back end, devices
    and ranks of the context that it was made in. A step happens whole or not at all, so after an error or Ctrl-C the
    system can be read, saved and run on.
    """

    def __init__(self, model: Model | StrPath, parameters: Parameters = None, **options: Unpack[PsOptions]) -> None:
        if options.get("seed") is not None and options.get("policy") is None:
            options["policy"] = "random"
        settings = _c.ps_options(options)
        with model_from(model, parameters, options.get("seed"))._using() as source, call() as context:
            self._start(_c.ps_system_create(context, source, settings))

    def _start(self, handle: Handle) -> System:
        self._model = model = _c.ps_system_get_model(handle)
        self._object_name = functools.cache(functools.partial(object_name, model))
        self._label_name = functools.cache(functools.partial(label_name, model))
        return self._own(handle)

    @property
    def model(self) -> Model:
        """A copy of the system's model."""
        return Model._of(_c.ps_model_copy(self._model))

    @property
    def result(self) -> Result:
        """The computation so far."""
        with self._using() as system:
            summary = _read_summary(system)
            objects, counts = _counts.read_terms(
                system, summary.environment_size, _c.ps_system_get_environment, _c.ps_system_get_exact_environment
            )
        environment = dict(zip(map(self._object_name, objects), counts, strict=True))
        return Result(**vars(summary), environment=environment)

    def run(self, max_steps: int | None = None, on_step: Callable[[Step], object] | None = None) -> Result:
        """Goes on to the halt, or for at most `max_steps` more steps.

        `on_step` is called after each step, which takes longer. An exception from it ends the run.
        """
        limit = step_limit(max_steps)
        with self._using() as system:
            running = call()
            with running as context:
                if on_step is None:
                    _c.ps_system_run(context, system, limit)
                else:
                    listener = callback(_c.ps_trace_fn, lambda address: on_step(_read_step(address)), running.errors)
                    _c.ps_system_trace(context, system, limit, listener, None)
        return self.result

    def step(self) -> bool:
        """Takes one step. Returns False if no rule was applicable."""
        return self.result.steps < self.run(1).steps

    def trace(self, max_steps: int | None = None) -> Trace:
        """Runs, and returns what each step did."""
        steps = Trace()
        self.run(max_steps, steps.append)
        return steps

    def run_totals(self, max_steps: int | None = None, **options: Unpack[PsTotalsOptions]) -> Totals:
        """Runs, and returns the totals of this one run. With 0 steps they are those of the present configuration."""
        settings = _c.ps_totals_options(options)
        with self._using() as system, call() as context:
            totals = _c.ps_system_run_totals(context, system, step_limit(max_steps), settings)
        return Totals(totals)

    @property
    def trains(self) -> Trains:
        """What the output neurons of a spiking system have done so far."""
        trains = Trains()
        with self._using() as system:
            for output, label in enumerate(output_neurons(self._model)):
                read = functools.partial(_c.ps_system_get_train, system, output)
                trains[label] = _convert.sized_bytes(read, terminated=True).decode()
        return trains

    def membranes(self, first: int = 0, count: int | None = None) -> Iterator[Membrane]:
        """The membranes from number `first` on, breadth first. They are read a page at a time as the iterator advances,
        so the system must not run meanwhile."""
        if count is not None and _convert.int64(count, "count") < 0:
            raise InvalidArgumentError(f"count is {count}, but must be at least 0")
        end, steps = None if count is None else first + count, self.result.steps
        while page := self._read_page(first, _PAGE_MEMBRANES if end is None else min(end - first, _PAGE_MEMBRANES)):
            yield from page
            first += len(page)
            if self.result.steps != steps:
                raise RuntimeError("the system ran while its membranes were being read")

    def _read_page(self, first: int, count: int) -> list[Membrane]:
        with self._using() as system, call() as context:
            page = _c.ps_system_read(context, system, first, count)
        size, entry_count = ctypes.c_int64(), ctypes.c_int64()
        _c.ps_page_get_size(page, size, entry_count)
        labels, charges = (ctypes.c_int32 * size.value)(), (ctypes.c_int32 * size.value)()
        parents, ends = (ctypes.c_int64 * size.value)(), (ctypes.c_int64 * size.value)()
        _c.ps_page_get_membranes(page, labels, charges, parents, ends, size.value)
        objects, counts = _counts.read_terms(
            page, entry_count.value, _c.ps_page_get_entries, _c.ps_page_get_exact_entries
        )
        return [
            Membrane(
                self._label_name(label),
                _c.ps_charge_t.names[charge],
                None if parent < 0 else parent,
                dict(zip(map(self._object_name, objects[start:end]), counts[start:end], strict=True)),
            )
            for label, charge, parent, (start, end) in zip(
                labels, charges, parents, itertools.pairwise([0, *ends]), strict=True
            )
        ]

    def add_objects(self, membrane: int, objects: Multiset) -> None:
        """Puts objects of the model's alphabet into the membrane with that number. A halted system may then run on."""
        with self._using() as system, call() as context:
            _c.ps_system_add_objects(context, system, membrane, *_multiset.to_arrays(objects))

    def add_input(self, label: str, multiset: str) -> None:
        """Adds a multiset in P-Lingua's notation, such as "x{1,2}, fuel*30", to every membrane that has `label`."""
        with self._using() as system, call() as context:
            _c.ps_system_add_input(context, system, label, multiset)

    def set_configuration(self, configuration: Model) -> None:
        """Replaces all membranes with those of a model. The rules, the environment and the count of steps stay."""
        with self._using() as system, configuration._using() as model, call() as context:
            _c.ps_system_set_configuration(context, system, model)

    def save(self, path: StrPath) -> None:
        """Writes a checkpoint, which replaces an old file only once it is whole."""
        with self._using() as system, call() as context:
            _c.ps_system_save(context, system, path)

    def autosave(self, path: StrPath | None, seconds: float = 600) -> None:
        """Makes later runs write a checkpoint that often, between two steps. None turns this off."""
        with self._using() as system, call() as context:
            _c.ps_system_set_autosave(context, system, path, seconds)

    @classmethod
    def load(cls, path: StrPath) -> System:
        """Resumes a checkpoint on the current context's back end, whichever back end wrote it."""
        with call() as context:
            return cls.__new__(cls)._start(_c.ps_system_load(context, path))

    def __getstate__(self) -> bytes:
        with PLAIN, tempfile.TemporaryDirectory() as folder:
            self.save(path := Path(folder, "checkpoint"))
            return path.read_bytes()

    def __setstate__(self, state: bytes) -> None:
        with PLAIN, tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "checkpoint")).write_bytes(state)
            self._start(System.load(path)._handle)

    def _describe(self) -> str:
        result = self.result
        return f"{result.steps} steps, {result.membranes} membranes, {result.stop.replace('_', ' ')}"


def run(
    model: Model | StrPath, parameters: Parameters = None, *, max_steps: int | None = None, **options: Unpack[PsOptions]
) -> Result:
    """Runs a model, or a model's file, to the halt or for `max_steps`. To read its membranes, use a `System`."""
    with System(model, parameters, **options) as system:
        return system.run(max_steps)


def tally(
    model: Model | StrPath, parameters: Parameters = None, *, runs: int, seed: int = 0, max_steps: int | None = None
) -> PsTally:
    """Runs a model many times under the policy "random", with seeds from `seed` up, and counts the answers."""
    # The copy leaves the model free for other threads.
    with model_from(model, parameters, seed).copy()._using() as source, call() as context:
        return _c.ps_model_tally(context, source, seed, runs, step_limit(max_steps))
