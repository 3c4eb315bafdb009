"""Plain data that describes models and runs. Objects and labels go by their names."""

import dataclasses
from typing import Any

from gpualgo import _plot
from gpualgo.types import PsCharge, PsRuleKind, PsSummary


@dataclasses.dataclass(frozen=True)
class Membrane:
    """`parent` is the number of an earlier membrane, or None for the skin."""

    label: str
    charge: PsCharge
    parent: int | None
    objects: dict[str, int]


@dataclasses.dataclass(frozen=True)
class Rule:
    """`products` is the right side or, for division, what the first daughter gets. `str(rule)` is P-Lingua.

    Only the kinds of active membranes, and separation, have a `trigger` and `products`. Others' objects are in `text`.
    """

    kind: PsRuleKind
    label: str
    charge: PsCharge
    trigger: str
    new_charge: PsCharge
    products: dict[str, int]
    second_charge: PsCharge
    second_product: str | None
    text: str
    file: str | None = dataclasses.field(compare=False)
    line: int = dataclasses.field(compare=False)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Rule {self.text}>"


@dataclasses.dataclass(frozen=True, repr=False)
class Result(PsSummary):
    """A computation as far as it has gone: the fields of `gpualgo.types.PsSummary`, and the environment's objects."""

    environment: dict[str, int]

    @property
    def halted(self) -> bool:
        return self.stop == "halted"

    def __repr__(self) -> str:
        shown = ("answer", "stop", "steps", "membranes", "peak_membranes", "backend")
        return f"Result({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"


@dataclasses.dataclass(frozen=True)
class Step:
    """What one step did. `number` counts from 1. `applications` says how often each rule was applied, by its position
    in `Model.rules`. `objects`, the copies inside the skin, is rounded because it can pass 64 bits."""

    number: int
    membranes: int
    objects: float
    applications: dict[int, int]


class Trace(list[Step]):
    """The steps of a run."""

    def to_frame(self) -> Any:
        """A pandas DataFrame of the membranes and objects after each step."""
        import pandas

        sizes = [(step.number, step.membranes, step.objects) for step in self]
        return pandas.DataFrame(sizes, columns=["step", "membranes", "objects"]).set_index("step")

    def plot(self, ax: Any = None) -> Any:
        """Draws the membranes and objects after each step, on matplotlib Axes."""
        ax = _plot.axes(ax, "step", "count")
        for size in ("membranes", "objects"):
            ax.plot([step.number for step in self], [float(getattr(step, size)) for step in self], label=size)
        ax.set_yscale("log", nonpositive="mask")
        ax.legend()
        return ax

    def __repr__(self) -> str:
        return (
            f"<Trace of {len(self)} steps, with at most {max((each.membranes for each in self), default=0)} membranes>"
        )
