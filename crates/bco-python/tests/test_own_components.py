import random
import traceback
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import bco

ARMS = {"horizon": 500, "seeds": 3, "set": {"name": "arms", "count": 3}, "adversary": {"name": "bernoulli", "gap": 0.4}}
VECTORS = {"horizon": 50, "seeds": 2, "set": {"name": "box", "dimension": 2}, "learner": "centre"}


class Greedy:
    def __init__(self, problem, seed, explore=0.1):
        self.random, self.explore = random.Random(seed), explore
        self.totals, self.plays = [0.0] * problem.size, [1e-9] * problem.size

    def decide(self):
        arms = range(len(self.plays))
        best = min(arms, key=lambda arm: self.totals[arm] / self.plays[arm])
        self.arm = self.random.choice(arms) if self.random.random() < self.explore else best
        return self.arm

    def observe(self, loss):
        self.totals[self.arm] += loss
        self.plays[self.arm] += 1


def test_an_own_learner_is_swept_wrapped_and_reported():
    learners = [{"name": Greedy, "explore": [0.1, 1.0]}, {"name": Greedy, "reductions": ["batching"]}, "uniform"]
    results = bco.run(ARMS | {"learner": learners}, out="out")
    assert results.value("Greedy explore=0.1") < 0.5 * results.value("uniform")
    assert results.value("Greedy explore=1.0") == pytest.approx(results.value("uniform"), rel=0.2)
    assert "Greedy + batching" in Path("out/report.html").read_text()


def test_a_file_calls_an_own_learner_by_name():
    game = 'horizon = 500\nseeds = 3\nset = { name = "arms", count = 3 }\nadversary = { name = "bernoulli", gap = 0.4 }'
    Path("own.toml").write_text(f'{game}\nlearner = "Greedy"')
    assert bco.run("own.toml", own=[Greedy]).value("Greedy") == bco.run(ARMS | {"learner": Greedy}).value("Greedy")


def test_changed_code_is_never_served_from_the_journal():
    for level, flat in [(0.25, lambda x: 0.25), (0.75, lambda x: 0.75)]:
        results = bco.run(VECTORS | {"adversary": flat}, out="out")
        assert results.value("centre", "mean_loss") == level


def test_a_convex_loss_with_memory_gets_policy_regret_without_a_gradient():
    @bco.loss(range=(0, 20), window=2, convex=True)
    def lagging(x, past, slope=2.0):
        felt = (x + past[-1]) / 2 if len(past) else x
        return np.sum(np.exp(felt) - slope * felt)

    results = bco.run(VECTORS | {"adversary": {"name": lagging, "slope": [0.5, 2]}})
    for slope in (0.5, 2):
        exact = 50 * 2 * (1 - slope + slope * np.log(slope))
        regret, gap = (results.value(f"centre slope={slope}", f"policy_regret{end}") for end in ("", "_gap"))
        assert regret - 1e-9 <= exact <= regret + gap + 1e-9 and gap < 0.01


def test_a_gradient_lets_full_information_learners_play():
    @bco.loss(range=(0, 8), convex=True, gradient=lambda x: 2 * (x - 0.5))
    def bowl(x):
        return np.sum((x - 0.5) ** 2)

    results = bco.run(VECTORS | {"adversary": bowl, "learner": ["ogd", "centre"]})
    assert results.value("centre") == pytest.approx(25, abs=1e-3)
    assert results.value("ogd") < 12


def test_a_loss_with_state_is_replayed_from_a_copy():
    class Fatigue:
        def __init__(self):
            self.uses = [0, 0, 0]

        def play(self, arm):
            self.uses[arm] += 1
            return min(1, self.uses[arm] * (arm + 1) / 2000)

    results = bco.run(ARMS | {"adversary": Fatigue, "learner": {"name": "constant", "arm": 2}})
    assert results.value("constant") == pytest.approx(2 * sum(range(501)) / 2000)


def test_noise_is_the_same_for_the_learner_and_the_comparator():
    def noisy(arm, rng):
        return arm / 4 + rng.random() / 2

    results = bco.run(ARMS | {"adversary": noisy, "learner": {"name": "constant", "arm": 1}})
    assert results.value("constant") == pytest.approx(500 / 4)
    assert len({row["value"] for row in results.runs.to_pylist() if row["metric"] == "mean_loss"}) == 3


def test_arguments_arrive_as_they_were_meant():
    usual = np.array([0.1, 0.2])

    @bco.loss(range=(0, 9), convex=True)
    def weighted(x, weights=usual, level=0.0):
        return level + np.mean(2 * weights)

    given = {"name": partial(weighted, level=5), "weights": np.array([0.3, 0.4])}
    results = bco.run(VECTORS | {"adversary": given})
    assert results.value("centre", "mean_loss") == pytest.approx(5.7)
    assert results.value("centre", "policy_regret_gap") < 0.01
    assert "Greedy" in repr(bco.run(ARMS | {"learner": partial(Greedy, explore=0.5)}))


def test_the_checks_stop_at_the_horizon():
    table = np.linspace(0, 1, 60).reshape(20, 3)
    results = bco.run(ARMS | {"horizon": 20, "adversary": lambda arm, round: table[round, arm], "learner": "constant"})
    assert results.value("constant") == 0


class Bounded(Greedy):
    def __init__(self, problem, seed, bound=1.0):
        super().__init__(problem, seed)


class Unseeded(Greedy):
    def decide(self):
        self.arm = random.randrange(3)
        return self.arm


class Astray(Greedy):
    def decide(self):
        return 3


@pytest.mark.parametrize(
    ("experiment", "cause"),
    [
        (ARMS | {"learner": Unseeded}, "conformance"),
        (ARMS | {"learner": Astray}, "Astray.decide returned 3"),
        (ARMS | {"learner": {"name": Greedy, "explor": 1}}, "did you mean `explore`"),
        (VECTORS | {"adversary": lambda x: random.random()}, "conformance"),
        (ARMS | {"learner": {"name": Bounded, "bound": True}}, "rename"),
        (VECTORS | {"adversary": {"name": lambda x, level: level, "level": [0.5, 7]}}, "is 7.0"),
        (VECTORS | {"adversary": lambda x: 5.0}, "from 0.0 to 1.0"),
        (VECTORS | {"adversary": bco.loss(convex=True)(lambda x: 1 - x @ x / 2)}, "not convex"),
    ],
)
def test_the_conformance_checks_catch_a_broken_component(experiment, cause):
    with pytest.raises(ValueError, match=cause):
        bco.check(experiment)


@pytest.mark.parametrize("check", [True, False])
@pytest.mark.parametrize("threads", [1, 2])
def test_an_exception_comes_back_with_its_traceback(check, threads):
    class Fragile(Greedy):
        def observe(self, loss):
            raise LookupError("it broke")

    with pytest.raises(LookupError, match="it broke") as raised:
        bco.run(ARMS | {"learner": Fragile}, check=check, threads=threads)
    assert traceback.extract_tb(raised.tb)[-1].name == "observe"
