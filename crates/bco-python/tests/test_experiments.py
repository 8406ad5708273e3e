import csv
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest

import bco

SMALL = {
    "horizon": 300,
    "seeds": 6,
    "set": {"name": "box", "dimension": 2},
    "memory": {"name": "discounted", "rho": np.array([0.3, 0.7])},
    "adversary": "tracking",
    "learner": [{"name": "fkm", "reductions": ["batching"]}, "centre"],
}
AS_FILE = """
horizon = 300
seeds = 6
set = { name = "box", dimension = 2 }
memory = { name = "discounted", rho = [0.3, 0.7] }
adversary = "tracking"
learner = [{ name = "fkm", reductions = ["batching"] }, "centre"]
"""


def test_a_dict_a_file_and_the_command_agree(command):
    Path("small.toml").write_text(AS_FILE)
    command("run", "small.toml", "--out", "out")
    results = bco.run(SMALL | {"name": "small"}, out="from-python")
    assert results.summary.to_pylist() == bco.run(Path("small.toml")).summary.to_pylist()
    assert pyarrow.table(results.curves).to_pydict() == pyarrow.parquet.read_table("out/small.parquet").to_pydict()
    with open("out/summary.csv") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == results.summary.column_names
    assert [float(row["value"]) for row in rows] == results.summary.to_pydict()["value"]
    for name in ("summary.csv", "runs.csv", "small.svg", "small.tex"):
        assert Path("out", name).read_bytes() == Path("from-python", name).read_bytes()


def test_a_notebook_gets_the_figure_and_the_claims():
    claim = {"text": "It is small.", "tests": ["mean_loss(centre rho=0.3) < 100"]}
    results = bco.run(SMALL | {"claim": [claim]})
    assert results.verdicts == {"It is small.": "confirmed"}
    assert "<svg" in results._repr_html_() and "It is small." in results._repr_html_()
    assert results.figure.png().startswith(b"\x89PNG") and results.figure.pdf().startswith(b"%PDF")


def test_results_pickle_and_a_computed_sweep_has_short_labels():
    results = bco.run(SMALL | {"memory": {"name": "discounted", "rho": np.linspace(0.1, 0.5, 5)}})
    rows = results.summary.to_pylist()
    copy = pickle.loads(pickle.dumps(results))
    assert (copy.summary.to_pylist(), copy.figure.svg()) == (rows, results.figure.svg())
    assert copy.value("centre rho=0.3") > 0


def test_progress_ends_at_the_total(capsys):
    seen = []
    bco.run(SMALL, progress=lambda done, total: seen.append((done, total)))
    assert seen[-1] == (4 * 6 * 300,) * 2
    bco.run(SMALL, progress=True)
    assert "rounds" in capsys.readouterr().err


def test_mistakes_are_ordinary_exceptions():
    with pytest.raises(ValueError, match="did you mean `horizon`"):
        bco.run({"horizn": 5} | SMALL)
    with pytest.raises(TypeError, match="seeds"):
        bco.run(SMALL | {"seeds": object()})
    with pytest.raises(FileNotFoundError):
        bco.run("missing.toml")
    with pytest.raises(KeyError, match="centre rho=0.3"):
        bco.run(SMALL).value("centre")


class Stop(Exception):
    pass


def test_other_threads_run_during_an_experiment():
    has_begun, has_run = threading.Event(), threading.Event()

    def progress(done, total):
        has_begun.set()
        if has_run.is_set():
            raise Stop

    threading.Thread(target=lambda: has_begun.wait() and has_run.set()).start()
    with pytest.raises(Stop):
        bco.run(SMALL | {"horizon": 10**8}, progress=progress)


@pytest.mark.parametrize(
    "change",
    [
        "{}",
        "{'learner': 'centre', 'memory': None}",
        "{'learner': 'auto'}",
        "{'adversary': lambda x, round: 0.5, 'memory': None}",
    ],
)
def test_ctrl_c_stops_a_run_that_would_take_days(change):
    script = f"""
import bco
game = dict(horizon=10**9, set=dict(name="box", dimension=50), memory=dict(name="discounted", rho=0.5))
game |= dict(adversary="tracking", learner="fkm", regret=[]) | {change}
try:
    bco.run(game, progress=lambda done, total: print("playing", flush=True))
except KeyboardInterrupt:
    print("stopped, and", len(bco.run(game | dict(horizon=10)).runs), "runs after it")
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout.readline() == "playing\n"
        child.send_signal(signal.SIGINT)
        try:
            assert "stopped, and" in child.communicate(timeout=60)[0]
        finally:
            child.kill()
    assert child.returncode == 0
