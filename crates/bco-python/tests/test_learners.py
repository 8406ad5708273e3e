import copy
import pickle

import numpy as np
import pytest

import bco

SETS = {
    "arms": {"name": "arms", "count": 3},
    "vectors": {"name": "box", "dimension": 1},
    "subsets": {"name": "subsets", "elements": 3},
}
# What a learner needs besides a set.
NEEDS = {("affine-newton", "vectors"): {"outputs": 1}, ("constant", "vectors"): {"point": [0.5]}}
TAKE_ALL_FEEDBACK = {
    "ogd": [0.3],
    "kumar": [0.3],
    "frank-wolfe": [0.3],
    "hedge": [0.3, 0.1, 0.9],
    "newton-predictor": [0.3],
}
NEED_A_GAME = {"best-constant", "lqr"}
LEARNERS = [each for each in bco.components("learner") if each.name not in NEED_A_GAME]


def play(learner, rounds, feedback=None):
    decisions = []
    for round in range(rounds):
        decisions.append(np.asarray(learner.decide([1.0])).tolist())
        learner.observe(feedback or (np.sum(decisions[-1]) + round) % 3 / 3)
    return decisions


def assert_resumes(learner, feedback=None):
    play(learner, 37, feedback)
    learner.decide([1.0])
    copies = [pickle.loads(pickle.dumps(learner)), copy.deepcopy(learner)]
    assert [play(each, 100, feedback) for each in copies] == [play(learner, 100, feedback)] * 2


@pytest.mark.parametrize("component", LEARNERS, ids=lambda each: f"{each.name}-{each.decisions}")
def test_every_learner_pickles_and_resumes_exactly(component):
    name, decisions = component.name, SETS[component.decisions or "vectors"]
    memory = {"name": "window", "window": 2}
    learner = bco.learner(
        name, set=decisions, horizon=1000, memory=memory, **NEEDS.get((name, component.decisions), {})
    )
    assert_resumes(learner, TAKE_ALL_FEEDBACK.get(name))


@pytest.mark.parametrize("name", sorted({each.name for each in bco.components("reduction")}))
def test_every_reduction_pickles_and_resumes_exactly(name):
    memory = {"name": "discounted", "rho": 0.3}
    assert_resumes(bco.learner("gradu", set=SETS["vectors"], horizon=1000, memory=memory, reductions=[name]))


@pytest.mark.parametrize("name", sorted(NEED_A_GAME))
def test_a_player_that_needs_a_game_says_so(name):
    with pytest.raises(ValueError, match="experiment"):
        bco.learner(name, set=SETS["vectors"], horizon=10)


def test_batching_escapes_the_myopic_trap():
    def last_knob(reductions):
        memory, previous = {"name": "window", "window": 2}, 0.0
        learner = bco.learner(
            "fkm", set=SETS["vectors"], horizon=100_000, losses=(-1, 1), memory=memory, reductions=reductions
        )
        for _ in range(100_000):
            knob = learner.decide()
            learner.observe((2 * previous - knob) / 3)
            previous = knob
        return previous.item()

    assert last_knob([]) > 0.5 and last_knob(["batching"]) < -0.5


def test_a_decision_is_the_callers_own_array():
    learner = bco.learner("fkm", set={"name": "ball", "dimension": 4}, horizon=100, step=np.float32(0.5))
    decision = learner.decide()
    kept, decision[:] = decision.copy(), 9
    assert (learner.decide() == kept).all() and kept.dtype == np.float64
    assert learner.derived["step"] == 0.5


def test_mistakes_name_their_cause():
    arms = {"set": SETS["arms"], "horizon": 10}
    for name, keys, cause in [
        ("epx3", arms, "did you mean `exp3`"),
        ("exp3", arms | {"horizon": 0}, "horizon"),
        ("exp3", arms | {"losses": (1, 0)}, "above the least"),
        ("fkm", arms, "vectors"),
        ("ucb", arms | {"explore": 1}, "exploration"),
        ("ucb", arms | {"exploration": [1, 2]}, "one value"),
    ]:
        with pytest.raises(ValueError, match=cause):
            bco.learner(name, **keys)
    learner = bco.learner("exp3", **arms)
    learner.decide()
    with pytest.raises(ValueError, match="loss"):
        learner.observe(2)
    learner.observe(1)


def test_a_damaged_pickle_is_refused_or_plays():
    _, (saved,) = bco.learner("fkm", set=SETS["vectors"], horizon=100, reductions=["batching"]).__reduce__()
    refused = 0
    for at in range(len(saved)):
        try:
            play(bco.Learner(saved[:at] + bytes([saved[at] ^ 0x41]) + saved[at + 1 :]), 20)
        except ValueError:
            refused += 1
    assert refused > 0


def test_the_catalogue_is_the_commands(command):
    assert bco.describe("ucb").strip() == command("list", "ucb").strip()
    (ucb,) = (each for each in LEARNERS if each.name == "ucb")
    assert [(each.name, each.default) for each in ucb.parameters] == [("exploration", pytest.approx(2**0.5))]
