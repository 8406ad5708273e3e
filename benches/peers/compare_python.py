#!/usr/bin/env python3
"""Time bco from Python: a round beside the peers' rounds, and `bco.run` beside the command.

Needs the package, and `pip install river SMPyBandits nevergrad`. Each figure is the fastest of five passes.
"""

import importlib.util
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import nevergrad
import numpy as np
from river import bandit

import bco

PASSES = 5
ROUNDS = 5_000
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

# Plays one round, given its number.
Round = Callable[[int], object]


def bco_exp3(arms: int) -> Round:
    learner = bco.learner("exp3", set={"name": "arms", "count": arms}, horizon=ROUNDS)
    return lambda _: learner.observe(learner.decide() / arms)


def river_exp3(arms: int) -> Round:
    policy, names = bandit.Exp3(gamma=0.05, seed=0), list(range(arms))

    def play(_: int) -> None:
        arm: Any = policy.pull(names)
        policy.update(arm, 1 - arm / arms)

    return play


def smpybandits_exp3(arms: int) -> Round:
    # The package as a whole needs an old scipy, but its policies can be imported singly.
    package = importlib.util.find_spec("SMPyBandits")
    if package is None or package.origin is None:
        sys.exit("SMPyBandits is not installed")
    sys.path.append(str(Path(package.origin).with_name("Policies")))
    with redirect_stdout(sys.stderr):
        policy = importlib.import_module("Exp3").Exp3(arms, gamma=0.05)
    policy.startGame()

    def play(_: int) -> None:
        arm = policy.choice()
        policy.getReward(arm, 1 - arm / arms)

    return play


def bco_fkm(dimension: int) -> Round:
    learner = bco.learner("fkm", set={"name": "box", "dimension": dimension}, horizon=ROUNDS, losses=(0, 2))
    return lambda _: learner.observe(abs(learner.decide()[0] - 0.3))


def nevergrad_spsa(dimension: int) -> Round:
    box = nevergrad.p.Array(init=np.zeros(dimension), lower=-1, upper=1)
    optimiser = nevergrad.optimizers.SPSA(box, budget=ROUNDS)

    def play(_: int) -> None:
        candidate = optimiser.ask()
        optimiser.tell(candidate, abs(candidate.value[0] - 0.3))

    return play


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def microseconds_a_round(build: Callable[[int], Round], size: int) -> float:
    passes = (seconds(partial(list, map(build(size), range(ROUNDS)))) for _ in range(PASSES))
    return min(passes) / ROUNDS * 1e6


def compare_rounds() -> None:
    print("peer,size,bco_microseconds,peer_microseconds,ratio")
    for ours, theirs in [(bco_exp3, river_exp3), (bco_exp3, smpybandits_exp3), (bco_fkm, nevergrad_spsa)]:
        for size in (2, 10, 100):
            own, peer = microseconds_a_round(ours, size), microseconds_a_round(theirs, size)
            print(f"{theirs.__name__},{size},{own:.3f},{peer:.2f},{peer / own:.0f}", flush=True)


def compare_runs(command: str) -> None:
    def from_python(file: Path, out: str) -> None:
        bco.run(file, out=out, progress=False)

    def from_shell(file: Path, out: str) -> None:
        subprocess.run([command, "run", file, "--out", out], check=True, capture_output=True)

    def fresh(run: Callable[[Path, str], None], file: Path) -> float:
        with tempfile.TemporaryDirectory() as out:
            return seconds(partial(run, file, out))

    print("experiment,python_seconds,command_seconds,ratio")
    for file in (EXAMPLES / f"{name}.toml" for name in ("own-losses", "switching-costs", "nonstochastic-control")):
        passes = [[fresh(run, file) for run in (from_python, from_shell)] for _ in range(PASSES)]
        python, shell = np.min(passes, axis=0)
        print(f"{file.stem},{python:.3f},{shell:.3f},{python / shell:.2f}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: compare_python.py PATH_OF_THE_BCO_COMMAND")
    compare_rounds()
    compare_runs(sys.argv[1])
