"""Learn when today's decision changes tomorrow's loss, and the only feedback is one number.

`Tuner` tunes the knobs of a live system. `learner` gives any bandit algorithm by name, and `run` plays a whole
experiment, in which your own learners and losses can take part.
"""

from bco._bco import VERSION, Learner
from bco._catalogue import Component, Parameter, components, describe, learner
from bco._experiment import check, run
from bco._knobs import Choice, Float, Int
from bco._own import Problem, loss
from bco._results import Figure, Results
from bco._status import Interval, Report, Status, StatusWarning
from bco._table import Table
from bco._tuner import Trial, Tuner

__version__ = VERSION

__all__ = [
    "Choice",
    "Component",
    "Figure",
    "Float",
    "Int",
    "Interval",
    "Learner",
    "Parameter",
    "Problem",
    "Report",
    "Results",
    "Status",
    "StatusWarning",
    "Table",
    "Trial",
    "Tuner",
    "check",
    "components",
    "describe",
    "learner",
    "loss",
    "run",
]
