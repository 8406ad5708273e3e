"""The built-in components by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bco import _bco
from bco._description import to_json

Named = str | Mapping[str, Any]


def learner(
    name: str,
    *,
    set: Named,
    horizon: int,
    losses: tuple[float, float] = (0, 1),
    reductions: Sequence[Named] = (),
    memory: Named | None = None,
    lipschitz: float | None = None,
    unconstrained: bool = False,
    seed: int = 0,
    **parameters: Any,
) -> _bco.Learner:
    """A learner to play by hand, with `decide` and `observe`. `describe(name)` shows its `parameters`.

    Args:
        set: The decisions, such as `{"name": "arms", "count": 3}` or `{"name": "ball", "dimension": 5}`.
        horizon: The number of rounds to tune for. It may be played for longer.
        losses: The least and the greatest loss.
        reductions: What wraps it, innermost first, such as `["batching"]`.
        memory: How decisions persist, such as `{"name": "window", "window": 3}`. Reductions are sized by it.
        lipschitz: How much a loss can change per unit of distance. The default is the span of `losses` over the
            set's inner radius.
        unconstrained: Whether a learner that probes outside the set may play there.
    """
    problem = {"set": set, "horizon": horizon, "losses": losses, "memory": memory, "lipschitz": lipschitz}
    own = {"name": name, "reductions": reductions, "unconstrained": unconstrained, "seed": seed}
    return _bco.build_learner(to_json(own | problem | parameters))


@dataclass(frozen=True)
class Parameter:
    """One parameter of a component. One that is neither required nor has a `default` is derived."""

    name: str
    help: str
    values: str
    required: bool
    default: Any


@dataclass(frozen=True)
class Component:
    """A built-in component. `decisions` is "vectors", "arms" or "subsets", or None if it serves any."""

    name: str
    summary: str
    decisions: str | None
    parameters: tuple[Parameter, ...]


def components(role: str) -> list[Component]:
    """Every built-in "learner", "reduction", "set", "memory", "adversary", "wrapper", "regret" or "data"."""
    return [
        Component(
            entry["name"], entry["summary"], entry["decisions"], tuple(Parameter(**own) for own in entry["parameters"])
        )
        for entry in _bco.components(role)
    ]


def describe(name: str | None = None) -> str:
    """What `bco list` prints: a component's parameters, defaults and guarantee, or those of a whole role."""
    return _bco.describe(name)
