#!/usr/bin/env python3
"""Time a round of `bco tune pipe` beside a trial of Optuna's GP sampler, on a noisy bowl with 10 knobs.

Both are means over the first 300 rounds, by the wall clock and on one thread. bco's includes its start and the pipe.
"""

import argparse
import os
import time
import warnings

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")  # read as NumPy loads

import numpy as np
from pipe import bco_losses
from problems import Knob, Problem
from simulators import System

KNOBS, ROUNDS, SEED = 10, 300, 0


def bowl(seed: int) -> System:
    rng = np.random.default_rng([seed, 1])
    target = rng.uniform(0.2, 0.8, KNOBS)
    return lambda values: float(np.sum((np.array(values) - target) ** 2) + 0.05 * rng.standard_normal())


def bco_seconds(binary: str) -> float:
    problem = Problem("bowl", [Knob(0, 1, 0.5)] * KNOBS, bowl, horizon=ROUNDS)
    began = time.perf_counter()
    rounds = len(list(bco_losses(binary, problem, SEED)))
    return (time.perf_counter() - began) / rounds


def optuna_seconds() -> float:
    import optuna
    import torch

    torch.set_num_threads(1)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore")
    space = {f"x{place}": optuna.distributions.FloatDistribution(0, 1) for place in range(KNOBS)}

    def run(rounds: int) -> float:
        study = optuna.create_study(sampler=optuna.samplers.GPSampler(seed=SEED, n_startup_trials=5))
        system, began = bowl(SEED), time.perf_counter()
        for _ in range(rounds):
            trial = study.ask(space)
            study.tell(trial, system([trial.params[name] for name in space]))
        return (time.perf_counter() - began) / rounds

    run(10)  # the first fit pays for imports
    return run(ROUNDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", help="the bco command to time")
    ours = bco_seconds(parser.parse_args().binary)
    print(f"bco tune pipe {1000 * ours:10.3f} ms a round", flush=True)
    theirs = optuna_seconds()
    print(f"Optuna GP     {1000 * theirs:10.3f} ms a round, {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    main()
