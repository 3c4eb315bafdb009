"""P systems: load or build a model, run it, and read its configurations.

Every back end goes through the same configurations. `gpualgo.types.PsOptions`, `PsLoadOptions`, `PsTotalsOptions` and
`PsEnsembleOptions` describe the keyword options.
"""

from gpualgo.ps._ensemble import ensemble, sweep
from gpualgo.ps._formula import Formula, Solutions
from gpualgo.ps._model import Model
from gpualgo.ps._records import Membrane, Result, Rule, Step, Trace
from gpualgo.ps._system import System, run, tally
from gpualgo.ps._totals import Sweep, Totals
from gpualgo.ps._trains import Trains

__all__ = [
    "Formula",
    "Membrane",
    "Model",
    "Result",
    "Rule",
    "Solutions",
    "Step",
    "Sweep",
    "System",
    "Totals",
    "Trace",
    "Trains",
    "ensemble",
    "run",
    "sweep",
    "tally",
]
