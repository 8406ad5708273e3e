"""Shards on other processes, which share no folder with the caller."""

import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import bco

SWEEP = {
    "horizon": 2000,
    "seeds": 12,
    "tuning_seeds": 2,
    "set": {"name": "box", "dimension": 2},
    "memory": {"name": "discounted", "rho": [0.3, 0.7]},
    "adversary": "tracking",
    "learner": [{"name": "fkm", "step": [1e-3, 1e-2]}, "centre"],
}


def tables(results):
    return [table.to_pydict() for table in (results.summary, results.curves, results.runs)]


@pytest.fixture
def elsewhere(tmp_path_factory):
    """Processes that work in another folder."""
    context, folder = multiprocessing.get_context("spawn"), tmp_path_factory.mktemp("elsewhere")
    with ProcessPoolExecutor(2, context, os.chdir, (folder,)) as pool:
        yield pool


@pytest.mark.parametrize("shards", [1, 7, 1000])
def test_the_number_of_shards_changes_nothing(shards):
    with ThreadPoolExecutor(2) as pool:
        assert tables(bco.run(SWEEP, executor=pool, shards=shards)) == tables(bco.run(SWEEP))


def test_a_table_travels_with_the_shards(elsewhere):
    Path("losses.csv").write_text("a,b\n" + "0.2,0.9\n0.6,0.4\n" * 50)
    experiment = {"set": "arms", "adversary": {"name": "table", "file": "losses.csv"}, "learner": "exp3"}
    expected = tables(bco.run(experiment))
    results = bco.run(experiment, executor=elsewhere, progress=lambda *_: Path("losses.csv").unlink(missing_ok=True))
    assert tables(results) == expected


def test_own_code_travels_and_so_does_its_exception(elsewhere):
    def slope(x, round, breaks_at=-1):
        if round == breaks_at:
            raise LookupError("it broke")
        return 0.5 + x[0] / 4

    experiment = {"horizon": 50, "seeds": 4, "set": {"name": "box", "dimension": 1}, "learner": "fkm"}
    working = experiment | {"adversary": slope}
    assert tables(bco.run(working, executor=elsewhere)) == tables(bco.run(working))
    with pytest.raises(LookupError, match="it broke") as raised:
        bco.run(experiment | {"adversary": {"name": slope, "breaks_at": 40}}, executor=elsewhere, check=False)
    assert "in slope" in str(raised.value.__cause__)


def test_a_dask_cluster_survives_a_worker_that_is_killed_midway(tmp_path):
    caller, mark = os.getpid(), tmp_path / "killed"

    def deadly(x, round, seed):
        if round == 100 and seed % 3 == 0 and os.getpid() != caller and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return (x[0] - seed % 7 / 7) ** 2 / 4

    experiment = {"horizon": 200, "seeds": 24, "regret": [], "set": {"name": "box", "dimension": 1}}
    experiment |= {"adversary": deadly, "learner": ["fkm", "centre"]}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with cluster, Client(cluster) as client:
        assert tables(bco.run(experiment, executor=client.get_executor())) == tables(bco.run(experiment))
        assert mark.exists()
        assert tables(bco.run(SWEEP, executor=client.get_executor())) == tables(bco.run(SWEEP))
