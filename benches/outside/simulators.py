"""Systems whose dynamics and noise come from other people's simulators.

A system is built from a seed, and then called once a round with the knobs' values. It returns that round's loss.
Each simulator is imported when it is first needed.
"""

import contextlib
import io
import math
import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

System = Callable[[Sequence[float]], float]
Builder = Callable[[int], System]
Controller = Callable[[Sequence[float], list[float]], int | list[float]]  # from gains and a state to an action


def simopt(name: str, **model_factors: int) -> Builder:
    """One replication a round of a problem of the SimOpt testbed (Eckman, Henderson and Shashaani)."""

    def build(seed: int) -> System:
        from mrg32k3a.mrg32k3a import MRG32k3a
        from simopt.base import Solution
        from simopt.directory import problem_directory

        problem = problem_directory[name](model_fixed_factors=dict(model_factors))
        streams = [MRG32k3a(s_ss_sss_index=[seed, stream, 0]) for stream in range(problem.model.n_rngs)]

        def system(values: Sequence[float]) -> float:
            solution = Solution(tuple(values), problem)
            solution.attach_rngs(streams, copy=False)
            problem.simulate(solution, 1)
            return float(-problem.minmax[0] * solution.objectives[0][0])

        return system

    return build


def coco(function: int, dimension: int, noise: float) -> Builder:
    """A BBOB function (Hansen et al.) above its minimum, with the log-normal noise of their noisy suite."""

    def build(seed: int) -> System:
        import cocoex

        problem, rng = cocoex.BareProblem("bbob", function, dimension, 1 + seed), np.random.default_rng(seed)
        least = problem.best_value()
        return lambda values: float(problem(list(values)) - least) * math.exp(noise * rng.standard_normal())

    return build


def heater_board(seed: int) -> Any:
    """The simulator of the Temperature Control Lab (Kantor and Sandrock), cold and on its own clock."""
    import tclab

    random.seed(seed)
    with contextlib.redirect_stdout(io.StringIO()):
        board = tclab.TCLabModel(synced=False)
    board.tlast, board.maxstep = 0.0, 2.0
    return board


def heaters(seconds: float, cost: Callable[[float, float, Sequence[float]], float]) -> Builder:
    """Two coupled heaters, whose powers are the knobs. The cost is of both temperatures and the powers."""

    def build(seed: int) -> System:
        board = heater_board(seed)

        def system(powers: Sequence[float]) -> float:
            board.Q1(powers[0])
            board.Q2(powers[1])
            board.update(board.tlast + seconds)
            return cost(board.T1, board.T2, powers)

        return system

    return build


def thermostat(seed: int) -> System:
    """A PI loop on one heater, charged for its error and its moves. A round asks for 40 °C, then 43 °C."""
    board, integral, power = heater_board(seed), 0.0, 0.0
    goals, seconds = [40] * 12 + [43] * 12, 10

    def system(values: Sequence[float]) -> float:
        nonlocal integral, power
        (gain, reset_time), total = values, 0.0
        for goal in goals:
            error = goal - board.T1
            integral = clamp(integral + gain * error * seconds / reset_time, 0, 100)
            last, power = power, clamp(gain * error + integral, 0, 100)
            board.Q1(power)
            board.update(board.tlast + seconds)
            total += abs(error) + 0.02 * abs(power - last)
        return total / len(goals)

    return system


def queues(arrivals: float, routing: list[list[float]], prices: list[float], period: float) -> Builder:
    """A Ciw network (Palmer et al.) whose queues carry over. The knobs are the service rates."""

    def build(seed: int) -> System:
        import ciw

        rates = [1.0] * len(prices)

        class Service(ciw.dists.Distribution):  # type: ignore[misc]  # Ciw has no types
            def __init__(self, node: int) -> None:
                self.node = node

            def sample(self, t: object = None, ind: object = None) -> float:
                return random.expovariate(rates[self.node])

        ciw.seed(seed)
        network = ciw.create_network(
            arrival_distributions=[ciw.dists.Exponential(arrivals)] + [None] * (len(prices) - 1),
            service_distributions=[Service(node) for node in range(len(prices))],
            number_of_servers=[1] * len(prices),
            routing=routing,
        )
        simulation, clock = ciw.Simulation(network), 0.0

        def system(values: Sequence[float]) -> float:
            nonlocal clock
            rates[:], waiting = values, 0
            for _ in range(4):
                clock += period / 4
                while (node := simulation.find_next_active_node()).next_event_date < clock:
                    simulation.current_time = node.next_event_date
                    simulation.event_and_return_nextnode(node)
                waiting += sum(node.number_of_individuals for node in simulation.transitive_nodes)
            return waiting / 4 + float(np.dot(prices, values))

        return system

    return build


def episodes(name: str, steps: int, controller: Controller) -> Builder:
    """One episode a round of a Gymnasium task, under a controller whose gains are the knobs."""

    def build(seed: int) -> System:
        import gymnasium

        task = gymnasium.make(name).unwrapped
        task.reset(seed=seed)

        def system(values: Sequence[float]) -> float:
            state, total = task.reset()[0], 0.0
            for _ in range(steps):
                state, reward, ended, _, _ = task.step(controller(values, state.tolist()))
                total += reward
                if ended:
                    break
            return -float(total)

        return system

    return build


def balance(gains: Sequence[float], state: list[float]) -> int:
    """Push the cart to the side that a weighted sum of its state points to."""
    return int(sum(gain * part for gain, part in zip(gains, state, strict=True)) > 0)


def drive(gains: Sequence[float], state: list[float]) -> list[float]:
    """Push the car in proportion to its speed and its distance from the valley, up to a limit."""
    (by_speed, by_place, limit), (place, speed) = gains, state
    return [clamp(by_speed * speed + by_place * (place + 0.5), -limit, limit)]


def swing_up(gains: Sequence[float], state: list[float]) -> list[float]:
    """Pump the pendulum to the energy of standing upright, and catch it near the top with a PD loop."""
    (pump, stiffness, damping, catch), (cosine, sine, speed) = gains, state
    if abs(angle := math.atan2(sine, cosine)) < catch:
        return [-stiffness * angle - damping * speed]
    return [pump * speed * (1 - cosine - speed**2 / 30)]


def measured(losses: dict[tuple[float, ...], float], noise: float) -> Builder:
    """A table of measurements, with log-normal noise added."""

    def build(seed: int) -> System:
        rng = np.random.default_rng(seed)
        return lambda values: losses[tuple(values)] * math.exp(noise * rng.standard_normal())

    return build


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
