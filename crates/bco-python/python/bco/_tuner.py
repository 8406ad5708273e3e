"""The tuner of a live system."""

import csv
import io
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from bco import _bco
from bco._knobs import Knob
from bco._status import Report, Status
from bco._table import Table

FilePath = str | os.PathLike[str]
Values = Mapping[str, Any]


@dataclass(frozen=True)
class Trial:
    """The setting to apply in a round: each knob's value by its name."""

    round: int
    decision: dict[str, Any]


class Tuner:
    """Tunes the knobs of a live system from one noisy number a round. A refused call changes nothing.

    With a `path` it lives in that state file, which `bco tune` shares, and every call is saved at once. A file that
    exists is resumed if it was made with the same arguments. Without one it lives in memory.

    A pickle of a tuner in memory holds its rounds, and opens in every later version. That of a tuner in a file
    holds the path.

    Args:
        knobs: A `Float`, `Int` or `Choice` for each name.
        require: Linear relations that every setting keeps, such as "low <= high" or "a + b + c = 1".
        limits: Limits on metrics that each `tell` reports, such as "p99 <= 200".
        context: The names of numbers that are known before each round. As a dict, it maps each name to the
            strings that it can be, or to None for a number.
        freeze: Knobs to hold at a value.
        memory: How long effects last, if known: "discounted:0.8" if each round keeps 80% of the past, or
            "window:3" if only the last three settings count.
        horizon: How many rounds you expect. Tuning carries on past them.
        period: The length in rounds of a cycle in the loss, if known.
        maximize: Whether to make the number told large rather than small.
        log: With a `path`, a new CSV file to which every report is written too.
    """

    def __init__(
        self,
        knobs: Mapping[str, Knob],
        *,
        require: Sequence[str] = (),
        limits: Sequence[str] = (),
        context: Sequence[str] | Mapping[str, Sequence[str] | None] = (),
        freeze: Values | None = None,
        memory: str | None = None,
        horizon: int | None = None,
        period: float | None = None,
        maximize: bool = False,
        seed: int = 0,
        path: FilePath | None = None,
        log: FilePath | None = None,
    ) -> None:
        if log is not None and path is None:
            raise ValueError("a log needs a `path` for the state")
        changes = _changes(knobs, freeze, require, limits, memory, horizon, period)
        if isinstance(context, Mapping):
            named: list[tuple[str, Any]] = [(name, options or []) for name, options in context.items()]
        else:
            named = [(name, None) for name in _texts(context)]
        self._native = _bco.Tuner(
            {"changes": changes, "context": named, "seed": _whole("seed", seed), "maximize": maximize}, path, log
        )

    @classmethod
    def open(cls, path: FilePath) -> "Tuner":
        """The tuner in a state file, whether Python or the command made it."""
        tuner = cls.__new__(cls)
        tuner._native = _bco.Tuner.open(path)
        return tuner

    @property
    def path(self) -> Path | None:
        """Its state file, unless it lives in memory."""
        return self._native.path()

    def save(self, path: FilePath) -> None:
        """Copy it into a new state file. An existing file is never overwritten."""
        self._native.save(path)

    def ask(self, context: Values | None = None, *, replica: str | None = None, advance: bool = False) -> Trial:
        """The setting to apply in this round. Asking again repeats it, until the round ends.

        Args:
            context: The value of each context.
            replica: Which copy of the system this is, if there are several.
            advance: Whether to open the next round, and leave earlier ones waiting for their reports.
        """
        return Trial(*self._native.ask(_dict(context), replica, advance))

    def tell(
        self,
        loss: float,
        metrics: Mapping[str, float] | None = None,
        *,
        applied: Values | None = None,
        round: int | None = None,
        replica: str | None = None,
    ) -> bool:
        """End a round with its loss. Returns False if it had ended already, and its first report stands.

        Args:
            metrics: Other numbers that were measured. Each one that has a limit must be here.
            applied: The values that knobs really had, if they were not set as asked.
            round: The round of `ask`. With it, a retry is harmless, and waiting rounds may be told in any order.
            replica: Which copy of the system this is about.
        """
        if loss is None:
            raise TypeError("the loss must be a number; use `skip` for a round with no measurement")
        return self._native.tell(loss, _dict(metrics), _dict(applied), round, replica)

    def skip(self, *, applied: Values | None = None, round: int | None = None, replica: str | None = None) -> bool:
        """End a round in which nothing was measured. The arguments are those of `tell`."""
        return self._native.tell_no_loss(False, _dict(applied), round, replica)

    def fail(self, *, applied: Values | None = None, round: int | None = None, replica: str | None = None) -> bool:
        """End a round whose setting broke the system. The arguments are those of `tell`."""
        return self._native.tell_no_loss(True, _dict(applied), round, replica)

    def run(self, measure: Callable[[dict[str, Any]], float], rounds: int) -> Status:
        """Play `rounds` more rounds, each with the loss that `measure` gives for its setting.

        If `measure` raises, the round stays open and the exception is yours: call `fail`, `skip` or `run` again.
        """
        for _ in range(rounds):
            trial = self.ask()
            self.tell(measure(trial.decision), round=trial.round)
        return self.status()

    def undo(self, round: int) -> bool:
        """Strike out a wrong report, so that the round may be told again. Returns False if it was undone already."""
        return self._native.undo(round)

    def edit(
        self,
        knobs: Mapping[str, Knob] | None = None,
        *,
        freeze: Values | None = None,
        thaw: Sequence[str] = (),
        require: Sequence[str] = (),
        drop_require: Sequence[str] = (),
        limits: Sequence[str] = (),
        drop_limits: Sequence[str] = (),
        memory: str | None = None,
        horizon: int | None = None,
        period: float | None = None,
    ) -> None:
        """Change ranges, add knobs, or change relations or limits, and keep what was learnt.

        Earlier rounds count as played at a new knob's `start`. `drop_limits` names metrics.
        """
        changes = _changes(knobs or {}, freeze, require, limits, memory, horizon, period)
        dropped = {"thaw": _texts(thaw), "drop_require": _texts(drop_require), "drop_limits": _texts(drop_limits)}
        self._native.edit(changes | dropped)

    def import_(self, rounds: FilePath | Table | Iterable[Values]) -> int:
        """Learn from earlier rounds, all or none, and return how many were new.

        `rounds` is a CSV file, another tuner's `history()`, or a dict for each round, such as pandas'
        `frame.to_dict("records")`. They have `loss` and each knob, and may have metrics and context.
        """
        table = Path(rounds).read_bytes() if isinstance(rounds, str | os.PathLike) else _csv(rounds)
        count, ignored, absent = self._native.import_csv(table)
        if ignored:
            warnings.warn(f"these columns were not used: {ignored}", stacklevel=2)
        if absent:
            warnings.warn(f"these have no column, and count as not recorded: {absent}", stacklevel=2)
        return count

    def status(self, context: Values | None = None) -> Status:
        """The best setting and its gain over the start, for a `context`. What that leaves out is as last seen."""
        return Status._read(*self._native.status(_dict(context)))

    def history(self) -> Table:
        """Every round, with the columns of `bco tune history`."""
        return Table(self._native.history())

    def report(self, out: FilePath | None = None, *, context: Values | None = None) -> Report:
        """One page for deciding whether to deploy, carry on or stop. With `out`, it is also written there."""
        path = self.path
        report = Report(self._native.report(f"Tuning of {path.name}" if path else "Tuning", _dict(context)))
        if out is not None:
            report.save(out)
        return report

    def __getstate__(self) -> bytes | str:
        path = self.path
        return str(path) if path else self._native.to_bytes()

    def __setstate__(self, state: bytes | str) -> None:
        self._native = _bco.Tuner.open(state) if isinstance(state, str) else _bco.Tuner.from_bytes(state)

    def __repr__(self) -> str:
        return f"<bco.Tuner in {self.path or 'memory'}>"


def _dict(values: Values | None) -> dict[str, Any]:
    return {} if values is None else dict(values)


def _whole(name: str, value: float | None) -> int | None:
    if value is not None and not (isinstance(value, Real) and 0 <= value < 2**64 and value == int(value)):
        raise ValueError(f"`{name}` must be a whole number, zero or more, but is {value!r}")
    return None if value is None else int(value)


def _texts(texts: Sequence[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def _changes(
    knobs: Mapping[str, Knob],
    freeze: Values | None,
    require: Sequence[str],
    limits: Sequence[str],
    memory: str | None,
    horizon: int | None,
    period: float | None,
) -> dict[str, Any]:
    for name, knob in knobs.items():
        if not isinstance(knob, Knob):
            raise TypeError(f"the knob {name!r} must be a bco.Float, bco.Int or bco.Choice, but is {knob!r}")
    return {
        "knobs": [(name, knob._values()) for name, knob in knobs.items()],
        "start": {name: knob.start for name, knob in knobs.items() if knob.start is not None},
        "max_move": {name: knob.max_move for name, knob in knobs.items() if knob.max_move is not None},
        "freeze": _dict(freeze),
        "require": _texts(require),
        "limits": _texts(limits),
        "memory": memory,
        "horizon": _whole("horizon", horizon),
        "period": period,
        "thaw": [],
        "drop_require": [],
        "drop_limits": [],
    }


def _csv(rounds: Table | Iterable[Values]) -> bytes:
    rows = rounds.to_pylist() if isinstance(rounds, Table) else list(rounds)
    if not all(isinstance(row, Mapping) for row in rows):
        raise TypeError('each round must be a dict; for a data frame, pass frame.to_dict("records")')
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for row in rows for name in row}))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()
