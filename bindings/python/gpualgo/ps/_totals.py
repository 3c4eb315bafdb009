"""Tables of totals, as columns of NumPy arrays."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpualgo import _c, _plot
from gpualgo._call import warn
from gpualgo._native import Handle

_MOST_LINES = 20


def describe_setting(setting: Mapping[str, float]) -> str:
    return ", ".join(f"{name}={value}" for name, value in setting.items())


def _total_name(environment: str, label: str, name: str) -> str:
    place = ",".join(dict.fromkeys(filter(None, (label, environment))))
    return f"{name} in {place}" if place else name


class _Table(dict[str, NDArray[Any]]):
    """A dict of columns, which is what pandas, Polars and Arrow make a table from."""

    def to_frame(self) -> Any:
        """The same as `pandas.DataFrame(self)`."""
        import pandas

        return pandas.DataFrame(self)

    def _parts(self) -> Iterator[tuple[str, "Totals"]]:
        """Each ensemble, and what its lines have after their names."""
        raise NotImplementedError

    def plot(
        self, ax: Any = None, *, object: str | None = None, environment: str | None = None, label: str | None = None
    ) -> Any:
        """Draws each total's mean over time, in a band of one deviation, on matplotlib Axes.

        `object`, `environment` and `label` keep only the rows with that value. `environment=""` keeps the sums over
        all environments.
        """
        wanted = {"environment": environment, "label": label, "object": object}
        lines = [
            (name + suffix, totals, rows) for suffix, totals in self._parts() for name, rows in totals._series(wanted)
        ]
        if not lines:
            warn("there is nothing to draw: no row matches, or every total is 0")
        if len(lines) > _MOST_LINES:
            warn(f"only the first {_MOST_LINES} of {len(lines)} totals are drawn; choose fewer, or add them up in sums")
        runs = lines[0][1].runs if lines else 1
        ax = _plot.axes(ax, "step", f"mean and deviation of {runs} runs" if runs > 1 else "count")
        for name, totals, rows in lines[:_MOST_LINES]:
            totals._draw(ax, name, rows)
        if lines:
            for text in ax.legend().get_texts():
                text.set_parse_math(False)
        ax.update_datalim([(0, 0)], updatex=False)
        ax.autoscale_view()
        return ax


class Totals(_Table):
    """A row for each total, in the columns "step", "environment", "label", "object", "mean" and "deviation".

    A total is the count of an object, summed over the membranes that share a label and an environment. The environment
    or the label is "" where a total has none. A total that is 0 in every run has no row, except that under `watch` or
    `sums` a total with a row at any step has one at every step.

    `runs` is the number of runs, `tally` counts their outcomes, and `last_step` is the step of the last totals.
    """

    def __init__(self, totals: Handle) -> None:
        info = _c.ps_totals_get_info(totals)
        self.runs, self.last_step, self.tally = info.runs, info.last_step, _c.ps_totals_get_tally(totals)
        steps = np.empty(info.rows, np.int64)
        labels, environments, objects = np.empty((3, info.rows), np.int32)
        means, deviations = np.empty((2, info.rows))
        _c.ps_totals_get_rows(totals, steps, labels, environments, objects, means, deviations, info.rows)
        known: list[str] = []
        while (name := _c.ps_totals_name(totals, len(known))) is not None:
            known.append(name)
        names = np.array([*known, ""], object)  # PS_NONE is -1, and so takes the last.
        super().__init__(
            step=steps,
            environment=names[environments],
            label=names[labels],
            object=names[objects],
            mean=means,
            deviation=deviations,
        )

    def _parts(self) -> Iterator[tuple[str, "Totals"]]:
        yield "", self

    def _series(self, wanted: Mapping[str, str | None]) -> Iterator[tuple[str, list[int]]]:
        """The name and the rows of each total that has the wanted values."""
        chosen = np.arange(len(self["step"]))
        for column, value in wanted.items():
            if value is not None:
                chosen = chosen[self[column][chosen] == str(value)]
        series: dict[tuple[str, str, str], list[int]] = {}
        for row in chosen.tolist():
            series.setdefault((self["environment"][row], self["label"][row], self["object"][row]), []).append(row)
        return ((_total_name(*key), rows) for key, rows in series.items())

    def _draw(self, ax: Any, name: str, rows: list[int]) -> None:
        # A step at which the total has no row is drawn as 0, and not passed over.
        steps = np.unique(self["step"])
        mean, deviation = np.zeros((2, len(steps)))
        places = np.searchsorted(steps, self["step"][rows])
        mean[places], deviation[places] = self["mean"][rows], self["deviation"][rows]
        if len(steps) == 1:
            ax.errorbar(steps, mean, deviation, marker="o", capsize=3, label=name)
            return
        (line,) = ax.plot(steps, mean, label=name)
        if self.runs > 1:
            low = np.maximum(mean - deviation, 0)
            ax.fill_between(steps, low, mean + deviation, color=line.get_color(), alpha=0.2, linewidth=0)

    def __repr__(self) -> str:
        return f"<Totals of {self.runs} runs: {len(self['step'])} rows of {', '.join(self)}>"


def add_zeros(ensembles: Sequence[Totals], every: int) -> None:
    """Gives each table of a sweep, as zeros, the watched totals that only others have."""
    columns = ("environment", "label", "object")
    series = [list(zip(*(totals[column] for column in columns), strict=True)) for totals in ensembles]
    numbers = {key: number for number, key in enumerate(dict.fromkeys(itertools.chain(*series)))}
    for totals, keys in zip(ensembles, series, strict=True):
        if len(set(keys)) == len(numbers):
            continue
        steps = np.array([*(range(0, totals.last_step, every) if every else ()), totals.last_step], np.int64)
        rows = np.searchsorted(steps, totals["step"]) * len(numbers) + np.array([numbers[key] for key in keys], int)
        totals["step"] = np.repeat(steps, len(numbers))
        for column, names in zip(columns, zip(*numbers, strict=True), strict=True):
            totals[column] = np.tile(np.array(names, object), len(steps))
        for column in ("mean", "deviation"):
            values = np.zeros(len(totals["step"]))
            values[rows] = totals[column]
            totals[column] = values


class Sweep(_Table):
    """The `Totals` of several settings in one table, which begins with a column for each swept parameter.

    A parameter that is named like one of the other columns, such as `step`, has the column "parameter step".
    `settings` lists the parameters' values for each ensemble, and `ensembles` lists the `Totals` of each. A watched
    total that has a row in any setting has one in every setting.
    """

    def __init__(self, settings: Sequence[dict[str, float]], ensembles: Sequence[Totals]) -> None:
        self.settings, self.ensembles = list(settings), list(ensembles)
        sizes = [len(totals["step"]) for totals in ensembles]
        for name in settings[0]:
            column = f"parameter {name}" if name in ensembles[0] else name
            self[column] = np.repeat([setting[name] for setting in settings], sizes)
        for column in ensembles[0]:
            self[column] = np.concatenate([totals[column] for totals in ensembles])

    def _parts(self) -> Iterator[tuple[str, Totals]]:
        for setting, totals in zip(self.settings, self.ensembles, strict=True):
            yield f" with {describe_setting(setting)}", totals

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.settings)} settings: {len(self['step'])} rows of {', '.join(self)}>"
