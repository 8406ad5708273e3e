#!/usr/bin/env python3
"""The speed baseline: what a careful researcher gets from numba on one core.

Each workload is one compiled loop for any dimension, with no allocation per round and an O(1)
memory update. Needs `pip install numba`. Prints `workload,size,rounds_per_second,mean_loss`.

Continuous workloads: box [-1, 1]^d, target x*_i = 0.6 sin(i + 1), loss sqrt(S_t) with
S_t = |y_t - x*|^2 + 0.25 S_(t-1), and a running mean of the losses as the estimator's baseline.
Arm workload: arm i loses 1 with probability 0.3 + 0.4 i/k.

`cargo xtask bench --throughput` runs the same algorithms with the same parameters, so its mean loss
agrees to within noise. The largest sizes time the arithmetic: their horizons are too short to learn much.
"""

import sys
import time
from collections.abc import Callable
from typing import TypeVar, cast

import numpy as np
from numba import njit
from numpy.random import Generator
from numpy.typing import NDArray

RHO = 0.5

Array = NDArray[np.float64]
Kernel = Callable[[Generator, int, int], float]
Function = TypeVar("Function")


def compiled(function: Function) -> Function:
    return cast(Function, njit(fastmath=True)(function))


def inlined(function: Function) -> Function:
    return cast(Function, njit(fastmath=True, inline="always")(function))


@inlined
def sphere(rng: Generator, out: Array) -> None:
    norm = 0.0
    for i in range(out.size):
        out[i] = rng.standard_normal()
        norm += out[i] * out[i]
    scale = 1.0 / np.sqrt(norm)
    for i in range(out.size):
        out[i] *= scale


@compiled
def fkm(rng: Generator, d: int, horizon: int) -> float:
    """One-point gradient descent, a new direction in every round."""
    target = 0.6 * np.sin(np.arange(1, d + 1))
    x, u = np.zeros(d), np.zeros(d)
    delta = 0.25
    eta = 2.0 / np.sqrt(d * horizon)
    state = (target * target).sum() / (1.0 - RHO * RHO)
    total, baseline = 0.0, np.sqrt(state)
    for _ in range(horizon):
        sphere(rng, u)
        gap = 0.0
        for i in range(d):
            gap += (x[i] + delta * u[i] - target[i]) ** 2
        state = gap + RHO * RHO * state
        loss = np.sqrt(state)
        total += loss
        step = eta * d / delta * (loss - baseline)
        baseline += 0.25 * (loss - baseline)
        for i in range(d):
            x[i] = min(max(x[i] - step * u[i], delta - 1.0), 1.0 - delta)
    return total / horizon


@compiled
def cholesky(a: Array, low: Array) -> bool:
    """Factor a = low low^T in place; False if a is not positive definite."""
    for i in range(a.shape[0]):
        for j in range(i + 1):
            rest = a[i, j]
            for k in range(j):
                rest -= low[i, k] * low[j, k]
            if i > j:
                low[i, j] = rest / low[j, j]
            elif rest > 0.0:
                low[i, i] = np.sqrt(rest)
            else:
                return False
    return True


@inlined
def solve_lower(low: Array, v: Array) -> None:
    for i in range(v.size):
        rest = v[i]
        for k in range(i):
            rest -= low[i, k] * v[k]
        v[i] = rest / low[i, i]


@inlined
def solve_upper(low: Array, v: Array) -> None:
    for i in range(v.size - 1, -1, -1):
        v[i] /= low[i, i]
        for k in range(i):
            v[k] -= low[i, k] * v[i]


@compiled
def newton(rng: Generator, d: int, horizon: int) -> float:
    """Bandit Newton step. From the fourth round of holding a point, it reports and switches with
    probability T^(-1/3). The centre is clipped to the box, which it seldom reaches."""
    target = 0.6 * np.sin(np.arange(1, d + 1))
    x, v1, v2, p, q, w = (np.zeros(d), np.zeros(d), np.zeros(d), np.zeros(d), np.zeros(d), np.zeros(d))
    a, low = np.eye(d), np.eye(d)
    eta = 10.0 / (d**1.5 * np.sqrt(horizon))
    switch = horizon ** (-1.0 / 3.0)
    gap = (target * target).sum()
    state = gap / (1.0 - RHO * RHO)
    total, baseline, held = 0.0, np.sqrt(state), 0
    for _ in range(horizon):
        if held == 0:
            sphere(rng, v1)
            sphere(rng, v2)
            for i in range(d):
                w[i] = 0.5 * (v1[i] + v2[i])
            solve_upper(low, w)
            gap = 0.0
            for i in range(d):
                gap += (x[i] + w[i] - target[i]) ** 2
        state = gap + RHO * RHO * state
        loss = np.sqrt(state)
        total += loss
        held += 1
        if held < 4 or rng.random() >= switch:
            continue
        held, residual = 0, loss - baseline
        baseline += 0.25 * residual
        for i in range(d):
            left = right = 0.0
            for k in range(i + 1):
                left += low[i, k] * v1[k]
                right += low[i, k] * v2[k]
            p[i], q[i] = left, right
        weight = min(max(2.0 * eta * d * d * residual, -0.25), 0.25)
        for i in range(d):
            for j in range(i + 1):
                a[i, j] += weight * (p[i] * q[j] + q[i] * p[j])
        if not cholesky(a, low):
            return np.nan
        solve_lower(low, p)
        solve_upper(low, p)
        for i in range(d):
            x[i] = min(max(x[i] - 2.0 * eta * d * residual * p[i], -1.0), 1.0)
    return total / horizon


@compiled
def exp3(rng: Generator, k: int, horizon: int) -> float:
    """EXP3 with one weight changed per round and a linear scan to sample."""
    weights = np.ones(k)
    mass = float(k)
    gamma = min(1.0, np.sqrt(k * np.log(k) / ((np.e - 1.0) * horizon)))
    total = 0.0
    for _ in range(horizon):
        if rng.random() < gamma:
            arm = int(rng.random() * k)
        else:
            rest = rng.random() * mass
            arm = 0
            while arm < k - 1 and rest >= weights[arm]:
                rest -= weights[arm]
                arm += 1
        loss = 1.0 if rng.random() < 0.3 + 0.4 * arm / k else 0.0
        total += loss
        chance = (1.0 - gamma) * weights[arm] / mass + gamma / k
        grown = weights[arm] * np.exp(gamma * (1.0 - loss) / (chance * k))
        mass += grown - weights[arm]
        weights[arm] = grown
        if mass > 1e100:
            weights /= mass
            mass = 1.0
    return total / horizon


@compiled
def mean_over_runs(kernel: Kernel, rng: Generator, size: int, horizon: int, runs: int) -> float:
    """Compiled, so that numba is not charged for a call from Python in each run."""
    mean = 0.0
    for _ in range(runs):
        mean += kernel(rng, size, horizon) / runs
    return mean


WORKLOADS: list[tuple[Kernel, int, int, int]] = [
    (newton, 2, 5_000, 2_000),
    (newton, 32, 1_000_000, 2),
    (newton, 256, 100_000, 1),
    (fkm, 2, 1_000_000, 5),
    (fkm, 64, 1_000_000, 1),
    (fkm, 4096, 20_000, 1),
    (exp3, 10, 1_000_000, 5),
    (exp3, 1000, 1_000_000, 1),
]


def main() -> None:
    print("workload,size,rounds_per_second,mean_loss")
    for kernel, size, horizon, runs in WORKLOADS:
        if len(sys.argv) > 1 and kernel.__name__ not in sys.argv[1:]:
            continue
        rng = np.random.default_rng(0)
        mean_over_runs(kernel, rng, size, 100, 1)
        best = float("inf")
        for _ in range(3):
            start = time.process_time()
            loss = mean_over_runs(kernel, rng, size, horizon, runs)
            best = min(best, time.process_time() - start)
        print(f"{kernel.__name__},{size},{horizon * runs / best:.3g},{loss:.4g}", flush=True)


if __name__ == "__main__":
    main()
