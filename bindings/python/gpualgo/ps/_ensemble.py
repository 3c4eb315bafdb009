"""Many runs of one model, and of each setting of its parameters."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from gpualgo import _c, _convert
from gpualgo._call import warn
from gpualgo._context import call
from gpualgo._errors import Error, InvalidArgumentError
from gpualgo.ps._model import Model, Parameters
from gpualgo.ps._system import System, model_from, step_limit
from gpualgo.ps._totals import Sweep, Totals, add_zeros, describe_setting
from gpualgo.types import PsEnsembleOptions, PsTotalsOptions, StrPath

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Options(PsEnsembleOptions, PsTotalsOptions, total=False):
    """The keyword options of an ensemble. `seed` is short for `first_seed`."""

    seed: int | None


def _settings(options: Options) -> tuple[_c.ps_ensemble_options_t, _c.ps_totals_options_t]:
    given: dict[str, object] = {name: value for name, value in options.items() if value is not None}
    if unknown := options.keys() - Options.__annotations__.keys():
        known = ", ".join(Options.__annotations__)
        raise TypeError(f"unexpected option {min(unknown)!r}; the options here include {known}")
    if "seed" in given:
        if "first_seed" in given:
            raise TypeError("seed is short for first_seed; give only one")
        given["first_seed"] = given.pop("seed")
    of_totals = {name: given.pop(name) for name in PsTotalsOptions.__annotations__ if name in given}
    return _c.ps_ensemble_options(given), _c.ps_totals_options(of_totals)


def ensemble(
    model: Model | StrPath,
    parameters: Parameters = None,
    *,
    runs: int,
    max_steps: int | None = None,
    **options: Unpack[Options],
) -> Totals:
    """Runs a model, or a model's file, many times, and returns the mean and deviation of its totals.

    Run r has the seed `seed + r`, and `System(model, seed=seed + r)` repeats it. A file's `random(n)` is drawn once,
    from `seed`. `every`, `watch`, `sums` and `labels` choose the totals. With `checkpoint_path`, the finished runs
    outlast Ctrl-C, and `resume_path` goes on from them.
    """
    how, which = _settings(options)
    # The copy leaves the model free for other threads.
    own = model_from(model, parameters, how.first_seed).copy()
    if max_steps is None and own.kind == "probabilistic":
        warn("without max_steps, a run goes on until no rule applies, which in most probabilistic models is never")
    with own._using() as source, call() as context:
        totals = _c.ps_model_run_ensemble(context, source, runs, step_limit(max_steps), how, which)
    return Totals(totals)


def _combinations(values: Mapping[str, Iterable[float]]) -> list[dict[str, float]]:
    lists = []
    for name, each in values.items():
        if isinstance(each, str) or not isinstance(each, Iterable):
            raise _convert.wrong_type(each, f"the values of {name}", "a sequence of numbers")
        lists.append(list(each))
        if not lists[-1]:
            raise InvalidArgumentError(f"the swept parameter {name} has no values")
    return [dict(zip(values, combination, strict=True)) for combination in itertools.product(*lists)]


@contextlib.contextmanager
def _naming(setting: Mapping[str, float]) -> Iterator[None]:
    try:
        yield
    except Error as error:
        error.args = (f"with {describe_setting(setting)}: {error}",)
        raise


def sweep(
    model: StrPath | Callable[[dict[str, float]], Model],
    values: Mapping[str, Iterable[float]],
    parameters: Parameters = None,
    *,
    runs: int,
    max_steps: int | None = None,
    **options: Unpack[Options],
) -> Sweep:
    """Runs an `ensemble`, with the same seeds, for each combination of `values`, such as {"harvest": [0, 0.1, 0.2]}.

    `model` is a P-Lingua file, whose other `parameters` stay fixed, or a function that makes a `Model` from a setting
    such as {"harvest": 0.1}. Each model is made twice, since all are checked before any is run. One checkpoint holds
    all the settings.
    """
    if isinstance(model, Model):
        raise _convert.wrong_type(model, "model", "a path or a function, since parameters apply when a model is read")
    if callable(model) and parameters:
        raise InvalidArgumentError("parameters apply when a model is read: pass them to Model.load()")
    if options.get("sweep_position") is not None:
        raise TypeError("a sweep sets sweep_position itself")
    how, which = _settings(options)
    seed = how.first_seed
    # Patterns may come from an iterator, which can be read only once.
    for name in ("watch", "sums", "labels"):
        options[name] = _convert.decoded(getattr(which, name) or b"")

    def load(setting: dict[str, float]) -> Model:
        if callable(model):
            return model(dict(setting))
        if isinstance(parameters, Mapping):
            return Model.load(model, {**parameters, **setting}, seed=seed)
        return Model.load(model, setting, parameters_path=parameters, seed=seed)

    settings = _combinations(values)
    # A setting that the model refuses should not cost the ensembles before it.
    for setting in settings:
        with _naming(setting):
            System(load(setting)).close()
    ensembles = []
    for position, setting in enumerate(settings):
        options["sweep_position"] = position
        with _naming(setting):
            ensembles.append(ensemble(load(setting), runs=runs, max_steps=max_steps, **options))
        # The checkpoint now holds this setting, and all that was resumed.
        options["resume_path"] = options.get("checkpoint_path") or options.get("resume_path")
    if which.watch:
        add_zeros(ensembles, which.every)
    return Sweep(settings, ensembles)
