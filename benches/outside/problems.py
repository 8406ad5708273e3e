"""The two sets of problems. Only the knobs' ranges, the starting points, the controllers and the costs are ours."""

import csv
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import simulators
from simulators import Builder, coco, episodes, heaters, queues, simopt

SEEDS = range(12)


@dataclass(frozen=True)
class Knob:
    low: float
    high: float
    start: float
    log: bool = False
    whole: bool = False

    def value(self, share: float) -> float:
        """The value at a share of the way from low to high."""
        share = simulators.clamp(share, 0.0, 1.0)
        value = self.low * (self.high / self.low) ** share if self.log else self.low + share * (self.high - self.low)
        return round(value) if self.whole else value

    def share(self, value: float) -> float:
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Problem:
    name: str
    knobs: list[Knob]
    build: Builder
    memory: str = "window:1"  # as declared to bco
    settle: int = 1  # rounds for which a peer may hold a setting
    horizon: int = 200
    least: float | None = None  # the best mean loss, where it is known

    def start(self) -> list[float]:
        """The starting setting, as a point of the unit cube."""
        return [knob.share(knob.start) for knob in self.knobs]

    def values(self, point: Iterable[float]) -> list[float]:
        """The setting at a point of the unit cube. Spare coordinates are ignored."""
        return [knob.value(float(share)) for knob, share in zip(self.knobs, point, strict=False)]


def two_temperatures(first: float, second: float, powers: Sequence[float]) -> float:
    return abs(first - 40) + abs(second - 34) + 0.02 * sum(powers)


def storm(name: str, file: Path, column: int, sign: int) -> Problem:
    """Measurements of Apache Storm on a full grid, with 5% noise added. A knob is the rank of a level."""
    rows = [list(map(float, row)) for row in csv.reader(file.read_text().splitlines()[1:])]
    levels = [sorted(set(values)) for values in zip(*(row[:-2] for row in rows), strict=True)]
    losses: dict[tuple[float, ...], float] = {tuple(map(list.index, levels, row)): sign * row[column] for row in rows}
    knobs = [Knob(0, len(values) - 1, (len(values) - 1) // 2, whole=True) for values in levels]
    return Problem(name, knobs, simulators.measured(losses, 0.05), horizon=100, least=min(losses.values()))


def storm_problems(folder: Path) -> list[Problem]:
    """The rest of the development set, whose data is not in this repository."""
    return [storm("storm_throughput", folder / "SS-J.csv", -2, -1), storm("storm_latency", folder / "SS-I.csv", -1, 1)]


DEVELOPMENT = [
    Problem("inventory", [Knob(0, 2000, 600)] * 2, simopt("SSCONT-1")),
    Problem("activity_network", [Knob(0.1, 20, 10, log=True)] * 13, simopt("FIXEDSAN-1")),
    Problem("likelihood", [Knob(0.1, 10, 1)] * 2, simopt("PARAMESTI-1")),
    Problem("iron_ore", [Knob(0, 200, 80), Knob(0, 200, 40), Knob(0, 200, 100)], simopt("IRONORECONT-1")),
    Problem("sphere", [Knob(-5, 5, 0)] * 10, coco(1, 10, 0.1), least=0),
    Problem("rosenbrock", [Knob(-5, 5, 0)] * 3, coco(8, 3, 0.01), least=0),
    Problem("step_ellipsoid", [Knob(-5, 5, 0)] * 5, coco(7, 5, 0.3), least=0),
    Problem("heaters", [Knob(0, 100, 50)] * 2, heaters(60, two_temperatures), "discounted:0.7", 6),
    Problem(
        "tandem_queues",
        [Knob(0.5, 6, 4)] * 3,
        queues(1.0, [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, 0.0]], [1.0, 2.0, 0.5], 15),
        "discounted:0.4",
        3,
    ),
    Problem("cart_pole", [Knob(-1, 1, 0)] * 4, episodes("CartPole-v1", 200, simulators.balance)),
]


def incubation(first: float, second: float, powers: Sequence[float]) -> float:
    """Keep the second sensor at 42 °C. The first heater is the cheaper, but its side must not pass 55 °C."""
    return 0.1 * (second - 42) ** 2 + max(first - 55, 0) + 0.01 * powers[0] + 0.06 * powers[1]


# Intake, two kinds of repair, and an inspection that sends some work back.
REPAIR_ROUTES = [[0.0, 0.7, 0.3, 0.0], [0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.0, 1.0], [0.0, 0.15, 0.0, 0.0]]

HELD_OUT = [
    Problem(
        "dual_sourcing",
        [Knob(20, 100, 60, whole=True), Knob(50, 200, 150, whole=True)],
        simopt("DUALSOURCING-1", n_days=200),
        horizon=100,
    ),
    Problem("different_powers", [Knob(-5, 5, 0)] * 6, coco(14, 6, 0.2), least=0),
    Problem(
        "thermostat",
        [Knob(0.5, 100, 2, log=True), Knob(10, 1000, 100, log=True)],
        simulators.thermostat,
        "discounted:0.4",
        3,
        horizon=100,
    ),
    Problem(
        "mountain_car",
        [Knob(1, 200, 20, log=True), Knob(-2, 2, 0), Knob(0.1, 1, 1)],
        episodes("MountainCarContinuous-v0", 300, simulators.drive),
        horizon=100,
    ),
    Problem("newsvendor", [Knob(0, 1, 0.5)], simopt("CNTNEWS-1")),
    Problem(
        "repair_shop",
        [Knob(0.8, 8, 5, log=True)] * 4,
        queues(1.0, REPAIR_ROUTES, [0.5, 1.5, 2.0, 1.0], 8),
        "discounted:0.5",
        4,
    ),
    Problem("sharp_ridge", [Knob(-5, 5, 0)] * 8, coco(13, 8, 0.05), least=0),
    Problem("incubator", [Knob(0, 100, 30)] * 2, heaters(45, incubation), "discounted:0.75", 8),
    Problem("schaffer", [Knob(-5, 5, 0)] * 4, coco(17, 4, 0.1), horizon=100, least=0),
    Problem(
        "pendulum",
        [Knob(0.05, 10, 0.3, log=True), Knob(1, 40, 5, log=True), Knob(0.1, 10, 1, log=True), Knob(0.1, 1.5, 0.5)],
        episodes("Pendulum-v1", 100, simulators.swing_up),
        horizon=100,
    ),
    Problem("ambulances", [Knob(0, 20, 6)] * 4, simopt("AMBULANCE-1"), horizon=100),
]
