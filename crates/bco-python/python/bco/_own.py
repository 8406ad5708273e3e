"""Your own learners and losses, as components of an experiment."""

from __future__ import annotations

import inspect
import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from bco import _bco

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

Definition = TypeVar("Definition", bound=Callable[..., Any])

# The arguments that bco fills in, if a signature names them. All others are parameters of the experiment.
_OF_A_DRAW = ("problem", "horizon", "seed")
_OF_A_ROUND = ("past", "round", "rng")


@dataclass(frozen=True)
class Problem:
    """What your learner or loss is told in advance, if it has an argument called `problem`.

    Attributes:
        decisions: "arms", "vectors" or "subsets".
        size: The number of arms, coordinates or elements.
        horizon: The number of rounds. Under a reduction, it is the number of losses that the learner will hear.
        losses: The least and the greatest loss.
        lipschitz: How much a loss can change per unit of distance, if that is known.
        window: How many decisions a loss depends on, the present one included, if that is known.
    """

    decisions: str
    size: int
    horizon: int
    losses: tuple[float, float]
    lipschitz: float | None
    window: int | None
    _set: _bco.DecisionSet | None = field(repr=False, compare=False)

    def _vectors(self) -> _bco.DecisionSet:
        if self._set is None:
            raise TypeError(f"this needs a set of vectors, but the decisions are {self.decisions}")
        return self._set

    def centre(self) -> NDArray[np.float64]:
        """The centre of a convex set."""
        return self._vectors().centre()

    def project(self, point: ArrayLike) -> NDArray[np.float64]:
        """The point of a convex set that is nearest to `point`."""
        return self._vectors().project(point)

    def sample(self, rng: np.random.Generator) -> NDArray[np.float64]:
        """A random point of a set of vectors."""
        return self._vectors().sample(int(rng.integers(2**63)))


@dataclass(frozen=True)
class Declaration:
    range: tuple[float, float] = (0, 1)
    window: int | None = None
    convex: bool = False
    lipschitz: float | None = None
    gradient: Callable[..., Any] | None = None
    is_class: bool = False

    @property
    def has_gradient(self) -> bool:
        return self.gradient is not None


def loss(
    *,
    range: tuple[float, float] = (0, 1),
    window: int | None = None,
    convex: bool = False,
    lipschitz: float | None = None,
    gradient: Callable[..., ArrayLike] | None = None,
) -> Callable[[Definition], Definition]:
    """Say what is true of your loss. Without this decorator it has the defaults.

    A loss is a function of the decision, or a class whose `play(decision)` returns a round's loss. A function may
    also take `past`, an array of the earlier decisions in its window with the newest last; `round`, counted from 0;
    and `rng`, a numpy generator for that round's noise. Both may take `problem`, `horizon` and `seed`. Any other
    argument is a parameter that an experiment can set or sweep.

    Args:
        range: The least and the greatest loss.
        window: How many decisions a loss depends on, the present one included. A function that takes `past` needs it.
        convex: Whether the loss is convex in its vector decisions. Policy regret then has a certified gap.
        lipschitz: How much it can change per unit of distance. The default is the span of `range` over the set's
            inner radius.
        gradient: For a function, its gradient if one decision is played throughout, with the same arguments but
            `past`. Only full-information learners need it.
    """

    def declare(definition: Definition) -> Definition:
        low, high = range
        setattr(definition, "_bco_loss", Declaration((low, high), window, convex, lipschitz, gradient))  # noqa: B010
        return definition

    return declare


@dataclass(frozen=True)
class OwnParameter:
    name: str
    depth: int
    required: bool
    default: str | None
    is_array: bool

    @staticmethod
    def of(argument: inspect.Parameter) -> OwnParameter:
        default, annotation = argument.default, str(argument.annotation).lower()
        is_plain = isinstance(default, str | int) or (isinstance(default, float) and math.isfinite(default))
        is_list = any(word in annotation for word in ("list", "tuple", "sequence", "array"))
        depth = _depth(default) or int(is_list)
        is_array = "array" in annotation or getattr(default, "ndim", 0) > 0
        as_json = json.dumps(default) if is_plain else None
        return OwnParameter(argument.name, depth, default is argument.empty, as_json, is_array)


def _depth(value: Any) -> int:
    if isinstance(value, list | tuple):
        return 1 + (_depth(value[0]) if value else 0)
    return int(getattr(value, "ndim", 0))


class Own:
    """A class or function, described as the native module reads it."""

    def __init__(self, definition: Callable[..., Any], name: str) -> None:
        self.definition, self.name = definition, name
        bare = _bare(definition)
        self.summary = (inspect.getdoc(bare) or "Your own.").splitlines()[0]
        is_class = isinstance(bare, type)
        is_learner = is_class and hasattr(bare, "decide") and hasattr(bare, "observe")
        if is_class and not is_learner and not hasattr(bare, "play"):
            raise TypeError(f"{name} needs `decide` and `observe` to be a learner, or `play` to be a loss")

        # A function's first argument is the decision.
        arguments = _arguments(definition)[0 if is_class else 1 :]
        filled = _OF_A_DRAW if is_class else _OF_A_DRAW + _OF_A_ROUND
        self.parameters = [OwnParameter.of(argument) for argument in arguments if argument.name not in filled]
        taken = {argument.name for argument in arguments}
        self.takes_seed, self.takes_round = bool(taken & {"seed", "rng"}), bool(taken & {"round", "rng"})
        self.takes_features = is_learner and "features" in inspect.signature(bare.decide).parameters  # type: ignore[attr-defined]
        declared = replace(
            getattr(definition, "_bco_loss", getattr(bare, "_bco_loss", Declaration())), is_class=is_class
        )
        self.declaration = None if is_learner else declared
        if "past" in taken and not is_class and declared.window is None:
            raise TypeError(f"{name} takes `past`, so say how far back it looks with `@bco.loss(window=...)`")
        if is_class and declared.has_gradient:
            raise TypeError(f"{name} is a class, and only a function can have a `gradient`")

    def build(self, problem: Problem, seed: int, parameters: dict[str, Any]) -> object:
        from numpy import array

        parameters |= {
            own.name: array(parameters[own.name]) for own in self.parameters if own.is_array and own.name in parameters
        }
        offered = {"problem": problem, "horizon": problem.horizon, "seed": seed} | parameters
        if self.declaration is None or self.declaration.is_class:
            return self.definition(**_wanted(self.definition, offered))
        # A gradient must see what `partial` fixed of the loss.
        offered = getattr(self.definition, "keywords", {}) | offered
        return BoundLoss(self.definition, self.declaration.gradient, offered)


class BoundLoss:
    """A loss function with its arguments for one draw."""

    def __init__(self, loss: Callable[..., Any], gradient: Callable[..., Any] | None, offered: dict[str, Any]) -> None:
        self._loss = _caller(loss, offered)
        self._gradient = _caller(gradient or loss, offered)

    def loss(self, decision: Any, past: Any, round: int) -> Any:
        return self._loss(decision, past, round)

    def gradient(self, decision: Any, round: int) -> Any:
        return self._gradient(decision, None, round)


def _caller(function: Callable[..., Any], offered: dict[str, Any]) -> Callable[[Any, Any, int], Any]:
    from numpy.random import default_rng

    names = [argument.name for argument in _arguments(function)[1:]]
    fixed = {name: offered[name] for name in names if name in offered}
    takes_past, takes_round, takes_rng = (name in names for name in _OF_A_ROUND)

    def call(decision: Any, past: Any, round: int) -> Any:
        arguments = fixed.copy()
        if takes_past:
            arguments["past"] = past
        if takes_round:
            arguments["round"] = round
        if takes_rng:
            arguments["rng"] = default_rng([offered["seed"], round])
        return function(decision, **arguments)

    return call


def _bare(definition: Callable[..., Any]) -> Callable[..., Any]:
    return _bare(definition.func) if isinstance(definition, partial) else definition


def _arguments(definition: Callable[..., Any]) -> list[inspect.Parameter]:
    arguments = inspect.signature(definition).parameters.values()
    return [argument for argument in arguments if argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)]


def _wanted(definition: Callable[..., Any], offered: Mapping[str, Any]) -> dict[str, Any]:
    return {argument.name: offered[argument.name] for argument in _arguments(definition) if argument.name in offered}


class Owns:
    """The user's components of one experiment, each under a name of its own."""

    def __init__(self) -> None:
        self.all: list[Own] = []

    def name(self, definition: Callable[..., Any]) -> str:
        """The name of `definition`, which is added if it is new."""
        for own in self.all:
            if own.definition is definition:
                return own.name
        wanted = getattr(_bare(definition), "__name__", type(definition).__name__).strip("<>")
        # It must not hide a built-in component that the same experiment may name.
        taken = {own.name for own in self.all} | {
            entry["name"] for role in ("learner", "adversary") for entry in _bco.components(role)
        }
        names = (wanted if number == 1 else f"{wanted}-{number}" for number in range(1, len(taken) + 2))
        self.all.append(Own(definition, next(name for name in names if name not in taken)))
        return self.all[-1].name
