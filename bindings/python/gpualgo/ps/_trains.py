"""The output of a spiking system."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpualgo import _plot

_MOST_NAMED_NEURONS = 20


class Trains(dict[str, str]):
    """The train of each output neuron, by its label: for each step, "1" if the neuron fired and "0" if not."""

    def to_numpy(self) -> NDArray[np.bool_]:
        """A row for each neuron, and a column for each step. Step 1 is column 0."""
        digits = np.frombuffer("".join(self.values()).encode(), np.uint8)
        fired: NDArray[np.bool_] = digits == ord("1")
        return fired.reshape(len(self), len(next(iter(self.values()), "")))

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each step, and a column for each neuron."""
        import pandas

        fired = self.to_numpy().T
        return pandas.DataFrame(fired, pandas.RangeIndex(1, len(fired) + 1, name="step"), list(self))

    def plot(self, ax: Any = None) -> Any:
        """Draws a raster plot, with a mark for each firing, on matplotlib Axes."""
        ax = _plot.axes(ax, "step", "neuron")
        fired = self.to_numpy()
        neurons, steps = np.nonzero(fired)
        ax.vlines(steps + 1, neurons - 0.4, neurons + 0.4)
        named = slice(None, None, max(1, -(-len(self) // _MOST_NAMED_NEURONS)))
        ax.set_yticks(range(len(self))[named], list(self)[named], parse_math=False)
        ax.set(xlim=(0, fired.shape[1] + 1), ylim=(max(len(self), 1) - 0.5, -0.5))
        return ax
