import json
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars
import pyarrow
import pytest

import bco

KNOBS = {
    "pages": bco.Int(100, 10_000, log=True, start=1000),
    "share": bco.Float(0, 1),
    "policy": bco.Choice(["lru", "lfu"]),
}
AS_OPTIONS = ["--knob=pages=100:10000:log:int", "--knob=share=0:1", "--knob=policy=lru,lfu", "--start=pages=1000"]


def cost(setting):
    return np.log(setting["pages"] / 3000) ** 2 + 4 * (setting["share"] - 0.2) ** 2 + (setting["policy"] == "lru")


def test_it_finds_the_best_setting():
    status = bco.Tuner(KNOBS).run(cost, 100)
    assert cost(status.best) < 0.1
    assert isinstance(status.best["pages"], int)
    assert status.effect_detected and status.gain.low > 0
    assert (status.round, status.measured) == (101, 100)


def test_it_decides_as_the_command_does_and_shares_its_file(command):
    command("tune", "init", "shared.state", *AS_OPTIONS)
    in_memory, in_file = bco.Tuner(KNOBS), bco.Tuner.open("shared.state")
    for round in range(1, 13):
        trial = in_memory.ask()
        assert json.loads(command("tune", "ask", "shared.state")) == {"round": round, "decision": trial.decision}
        in_memory.tell(cost(trial.decision))
        if round % 2:
            in_file.tell(cost(trial.decision))
        else:
            command("tune", "tell", "shared.state", str(cost(trial.decision)))
    assert in_file.status() == in_memory.status()
    assert repr(in_file.status()) == command("tune", "status", "shared.state").rstrip()
    fields = json.loads(command("tune", "status", "shared.state", "--json"))
    assert set(fields) == {name for name in vars(in_file.status()) if not name.startswith("_")}


def test_a_file_is_resumed_only_with_the_same_arguments():
    bco.Tuner(KNOBS, path="a.state").run(cost, 3)
    assert bco.Tuner(KNOBS, path="a.state").ask().round == 4
    with pytest.raises(ValueError, match="a.state"):
        bco.Tuner({"x": bco.Float(0, 1)}, path="a.state")
    with pytest.raises(FileExistsError):
        bco.Tuner(KNOBS).save("a.state")
    with pytest.raises(FileNotFoundError):
        bco.Tuner.open("b.state")
    assert bco.Tuner.open("a.state").status().measured == 3


def test_a_pickle_or_a_saved_copy_carries_on_exactly():
    tuner = bco.Tuner(KNOBS, seed=3)
    tuner.run(cost, 20)
    tuner.ask()
    tuner.save("copy.state")
    copies = [pickle.loads(pickle.dumps(tuner)), pickle.loads(pickle.dumps(bco.Tuner.open("copy.state")))]
    for each in [tuner, *copies]:
        each.run(cost, 20)
    for copy in copies:
        assert [copy.history().to_pydict()[f"knob:{name}"] for name in KNOBS] == [
            tuner.history().to_pydict()[f"knob:{n}"] for n in KNOBS
        ]


def test_limits_context_replicas_and_late_reports():
    tuner = bco.Tuner(KNOBS, limits=["p99 <= 200"], context={"load": None, "region": ["eu", "us"]})
    east = tuner.ask({"load": 1430, "region": "eu"}, replica="east")
    tuner.ask({"load": np.float32(900), "region": "us"}, replica="west")
    tuner.ask({"load": 1000, "region": "eu"}, replica="east", advance=True)
    assert tuner.fail(replica="west") and tuner.skip(round=3)
    with pytest.raises(ValueError, match="p99"):
        tuner.tell(41.7, round=east.round)
    assert tuner.tell(41.7, {"p99": 180}, round=east.round, applied={"pages": np.int64(1200)})
    assert not tuner.tell(1, {"p99": 1}, round=east.round)
    status = tuner.status({"load": 900, "region": "us"})
    assert (status.measured, status.failed, status.skipped, status.pending) == (1, 1, 1, 0)
    first = tuner.history().to_pylist()[0]
    assert (first["loss"], first["knob:pages"], first["metric:p99"], first["context:load"]) == (41.7, 1200, 180, 1430)


def test_undo_edit_and_import():
    tuner = bco.Tuner({"batch": bco.Int(1, 100)})
    Path("old.csv").write_text("Batch;Loss\n10;5,2\n80;3,9\n")
    assert tuner.import_("old.csv") == 2
    assert tuner.import_([{"batch": 40, "loss": np.float64(4.4)}]) == 1
    round = tuner.ask().round
    tuner.tell(410)
    assert tuner.undo(round) and tuner.tell(4.1, round=round)
    tuner.edit({"linger": bco.Float(0, 50, start=5)}, freeze={"batch": 80})
    assert tuner.ask().decision["batch"] == 80
    assert sorted(filter(None, tuner.history().to_pydict()["loss"])) == [3.9, 4.1, 4.4, 5.2]


def test_the_history_is_arrow_and_can_be_imported():
    tuner = bco.Tuner(KNOBS)
    tuner.run(cost, 10)
    history = tuner.history()
    assert (
        pyarrow.table(history).to_pydict() == history.to_pydict() == polars.DataFrame(history).to_dict(as_series=False)
    )
    assert pyarrow.types.is_integer(pyarrow.table(history).schema.field("knob:pages").type)
    assert bco.Tuner(KNOBS).import_(history) == 10


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda tuner: tuner.tell(float("nan")), ValueError, "loss"),
        (lambda tuner: tuner.tell("3"), TypeError, "str"),
        (lambda tuner: tuner.tell(None), TypeError, "skip"),
        (lambda tuner: tuner.tell(1, round=9), ValueError, "round 9"),
        (lambda tuner: tuner.tell(1, applied={"page": 3}), ValueError, "page"),
        (lambda tuner: tuner.ask({"load": 3}), ValueError, "load"),
        (lambda tuner: tuner.edit({"share": bco.Float(1, 0)}), ValueError, "share"),
        (lambda tuner: tuner.edit({"share": (0, 1)}), TypeError, "bco.Float"),
        (lambda tuner: tuner.edit(require=["pages <= size"]), ValueError, "size"),
        (lambda tuner: tuner.edit(horizon=-1), ValueError, "horizon"),
        (lambda tuner: tuner.import_([{"pages": 1}]), ValueError, "loss"),
    ],
)
def test_a_refused_call_names_its_cause_and_changes_nothing(call, error, cause):
    tuner = bco.Tuner(KNOBS)
    trial, status = tuner.ask(), tuner.status()
    with pytest.raises(error, match=cause):
        call(tuner)
    assert (tuner.ask(), tuner.status()) == (trial, status)


@pytest.mark.parametrize("path", [None, "threads.state"])
def test_threads_share_a_tuner(path):
    tuner = bco.Tuner(KNOBS, path=path)

    def play(_):
        replica = threading.current_thread().name
        tuner.tell(cost(tuner.ask(replica=replica).decision), replica=replica)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(play, range(40)))
    assert tuner.status().measured == 40


def test_a_notebook_shows_names_as_text():
    tuner = bco.Tuner({"mode": bco.Choice(["<b>bold</b>", "plain"])})
    tuner.run(lambda setting: len(setting["mode"]) * -1.0, 12)
    for page in (tuner.status()._repr_html_(), tuner.history()._repr_html_(), tuner.report("page.html").html):
        assert "&lt;b&gt;bold" in page and "<b>bold" not in page
    assert Path("page.html").read_text().startswith(tuner.report().html)
