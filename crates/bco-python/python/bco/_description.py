"""A dict of an experiment or a learner, as the JSON that the native module reads."""

import json
import math
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn

Naming = Callable[[Callable[..., Any]], str]


def _refuse_own(own: Callable[..., Any]) -> NoReturn:
    raise TypeError(f"{own!r} is your own, and takes part only in `bco.run`; name a built-in component here")


def to_json(description: Mapping[str, Any], name_own: Naming = _refuse_own) -> str:
    """`description` with its arrays as lists, its paths as text, and its classes and functions named by `name_own`."""

    def plain(key: str, value: Any) -> Any:
        if hasattr(value, "tolist"):
            value = value.tolist()
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError(f"`{key}` must be a finite number, but is {value}")
        if isinstance(value, int) and not -(2**63) <= value < 2**63:
            raise ValueError(f"`{key}` must fit in 63 bits, but is {value}")
        if isinstance(value, str | int | float):
            return value
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, Mapping):
            return {name: plain(name, item) for name, item in value.items() if item is not None}
        if hasattr(value, "columns"):
            raise TypeError(f"`{key}` cannot be a data frame; save it as CSV or Parquet, and give the path")
        if callable(value) and key in ("name", "learner", "adversary", "reductions"):
            return name_own(value)
        if isinstance(value, Iterable) and not isinstance(value, set | frozenset | bytes):
            return [plain(key, item) for item in value]
        raise TypeError(f"`{key}` must be a number, text, a list or a dict, but is {value!r}")

    return json.dumps(plain("", description))
