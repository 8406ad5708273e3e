"""The peers that `bco tune` is compared with, and the search for each problem's floor. All work in the unit cube."""

import itertools
import statistics
from collections.abc import Callable, Generator, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from problems import SEEDS, Problem

Vector = NDArray[np.float64]
Points = Generator[Vector, float, None]  # yields a point, is sent its loss
Peer = Callable[[Vector, int, int], Points]  # takes a start, a budget of points and a seed

UNMOVED, GAUSSIAN_PROCESS = "never moving", "Optuna GP"


def stay(start: Vector, budget: int, seed: int) -> Points:
    while True:
        yield start


def nevergrad_points(name: str, start: Vector, budget: int, seed: int) -> Points:
    import nevergrad as ng

    space = ng.p.Array(init=np.clip(start, 1e-6, 1 - 1e-6)).set_mutation(sigma=1 / 6).set_bounds(0.0, 1.0)
    space.random_state = np.random.RandomState(seed)
    np.random.seed(seed)
    optimizer = ng.optimizers.registry[name](space, budget=budget)
    while True:
        point = optimizer.ask()
        optimizer.tell(point, (yield point.value))


def optuna_points(sampler: str, trials: int, start: Vector, budget: int, seed: int) -> Points:
    """Search for so many trials, then keep the best one, as a user who pays for every round would."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    names = [f"x{place}" for place in range(len(start))]
    study = optuna.create_study(sampler=getattr(optuna.samplers, sampler)(seed=seed, n_startup_trials=5))
    study.enqueue_trial(dict(zip(names, start.tolist(), strict=True)))
    for _ in range(min(trials, 2 * budget // 3)):
        trial = study.ask()
        study.tell(trial, (yield np.array([trial.suggest_float(name, 0, 1) for name in names])))
    yield from stay(np.array([study.best_params[name] for name in names]), budget, seed)


def spsa_points(start: Vector, budget: int, seed: int) -> Points:
    """Spall's gain sequences, with the step scaled by the first five gradient estimates."""
    rng, x, stability = np.random.default_rng([seed, 1]), start, 0.05 * budget
    sizes: list[float] = []
    for k in itertools.count(1):
        radius, signs = 0.1 / k**0.101, rng.choice([-1.0, 1.0], len(x))
        above = yield np.clip(x + radius * signs, 0, 1)
        below = yield np.clip(x - radius * signs, 0, 1)
        slope = (above - below) / (2 * radius)
        if k <= 5 or not any(sizes):
            sizes.append(abs(slope))
            continue
        step = 0.05 / statistics.fmean(sizes) * ((1 + stability) / (k + stability)) ** 0.602
        x = np.clip(x - step * slope * signs, 0, 1)


PEERS: dict[str, Peer] = {
    UNMOVED: stay,
    GAUSSIAN_PROCESS: partial(optuna_points, "GPSampler", 35),
    "Optuna TPE": partial(optuna_points, "TPESampler", 50),
    "Nevergrad TBPSA": partial(nevergrad_points, "TBPSA"),
    "Nevergrad CMA": partial(nevergrad_points, "CMA"),
    "Nevergrad OnePlusOne": partial(nevergrad_points, "OnePlusOne"),
    "SPSA": spsa_points,
}


def play(peer: Peer, hold: int, problem: Problem, seed: int) -> float:
    """The mean loss of a peer that holds each point for some rounds, and is told the last of their losses."""
    points, system = peer(np.array(problem.start()), -(-problem.horizon // hold), seed), problem.build(seed)
    losses: list[float] = []
    point = next(points)
    while True:
        values = problem.values(point)
        losses += [system(values) for _ in range(min(hold, problem.horizon - len(losses)))]
        if len(losses) == problem.horizon:
            return statistics.fmean(losses)
        point = points.send(losses[-1])


def contenders(problem: Problem) -> Iterator[tuple[str, int, float]]:
    """Each peer's name, hold and mean loss over the seeds."""
    for name, peer in PEERS.items():
        for hold in [problem.settle] if name in (UNMOVED, GAUSSIAN_PROCESS) else sorted({1, problem.settle}):
            yield name, hold, statistics.fmean(play(peer, hold, problem, seed) for seed in SEEDS)


def floor(problem: Problem) -> float:
    """The mean loss, on the scoring seeds, of the best fixed setting that a long search finds."""
    if problem.least is not None:
        return problem.least

    import cma

    def held(point: Vector, seeds: range, rounds: int) -> float:
        values = problem.values(point)
        return statistics.fmean(system(values) for system in map(problem.build, seeds) for _ in range(rounds))

    size = max(len(problem.knobs), 2)  # CMA-ES needs two dimensions
    search = cma.CMAEvolutionStrategy((problem.start() * 2)[:size], 0.25, {"bounds": [0, 1], "seed": 1, "verbose": -9})
    for generation in range(20 + 3 * size):
        points = search.ask()
        search.tell(points, [held(point, range(100 + generation, 101 + generation), 50) for point in points])
    return held(search.result.xfavorite, SEEDS, problem.horizon)
