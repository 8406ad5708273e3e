"""The kinds of knob."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, ClassVar


@dataclass(frozen=True)
class Float:
    """A knob that takes any number from `low` to `high`.

    Attributes:
        log: Whether ratios matter rather than differences.
        step: If given, it takes only `low` plus multiples of this.
        start: Its value in the first round, in place of the middle of the range.
        max_move: The most that it may move in one round.
    """

    low: float
    high: float
    _: KW_ONLY
    log: bool = False
    step: float | None = None
    start: float | None = None
    max_move: float | None = None

    _is_whole: ClassVar[bool] = False

    def _values(self) -> dict[str, Any]:
        step = None if self.step is None else float(self.step)
        ends = {"low": float(self.low), "high": float(self.high)}
        return ends | {"log": bool(self.log), "integer": self._is_whole, "step": step}


@dataclass(frozen=True)
class Int(Float):
    """A knob that takes the whole numbers from `low` to `high`. Its other arguments are those of `Float`."""

    _is_whole: ClassVar[bool] = True


@dataclass(frozen=True)
class Choice:
    """A knob that takes one of `options`: strings, which have no order, or numbers, which do.

    Attributes:
        start: Its value in the first round, in place of the first string or the middle number.
        max_move: For numbers, the most that it may move in one round.
    """

    options: Sequence[str] | Sequence[float]
    _: KW_ONLY
    start: str | float | None = None
    max_move: float | None = None

    def _values(self) -> dict[str, Any]:
        are_alike = any(all(isinstance(option, kind) for option in self.options) for kind in (str, Real))
        if isinstance(self.options, str) or not are_alike:
            raise TypeError(f"the options must be a list of strings or a list of numbers, but are {self.options!r}")
        return {"options": list(self.options)}


Knob = Float | Int | Choice
