"""Running experiments."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from bco import _bco
from bco._description import to_json
from bco._own import Own, Owns
from bco._results import Results

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

FilePath = str | os.PathLike[str]
Progress = Callable[[int, int], object]

# How long the wait for a shard may keep Ctrl-C waiting, in seconds.
_POLL = 0.1


def run(
    experiment: Mapping[str, Any] | FilePath,
    *,
    own: Sequence[Callable[..., Any]] = (),
    out: FilePath | None = None,
    data: FilePath | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    shards: int = 64,
    progress: bool | Progress | None = None,
    check: bool = True,
) -> Results:
    """Play an experiment. Neither `threads` nor `executor` changes its results, and Ctrl-C stops it.

    Args:
        experiment: An experiment file, or a dict with the same keys. In a dict, your own class or function may stand
            wherever the name of a learner or an adversary does.
        own: Your own learners and losses that a file calls by their names.
        out: A folder to write the report, figure and tables into. A run that was stopped carries on from there,
            unless it has components of your own, whose code may have changed.
        data: The folder under which the data sets lie. The default is `BCO_DATA`, or else `datasets`.
        threads: The number of threads, here or for each shard. The default is one for each core, but one alone
            with an `executor` or with components of your own.
        executor: Any `concurrent.futures.Executor`, such as a Dask client's `get_executor()`. Its workers need this
            version of bco, and no shared folder.
        shards: Into how many tasks the runs are cut for the `executor`, at most.
        progress: Whether to show a bar; by default, in a terminal or a notebook. Or a function, which is called with
            the rounds played and the rounds in all.
        check: Whether your own components must first pass the conformance checks.
    """
    if shards < 1 or (threads is not None and threads < 1):
        raise ValueError("`shards` and `threads` must be at least 1")
    native, owns = _read(experiment, own, data, check)
    if native.name().endswith("-synthetic"):
        warnings.warn(" ".join(native.data_origins()), stacklevel=2)
    workers = None if executor is None else (shards, partial(_dispatch, executor, owns, threads or 1))
    with _progress(progress, native.name()) as advance:
        # Threads would only contend for the interpreter lock.
        played = native.run(advance, out, threads or (1 if owns else None), workers)
    for warning in played.warnings():
        warnings.warn(warning, stacklevel=2)
    results = Results(played)
    if out is not None:
        results.save(out)
    return results


def check(
    experiment: Mapping[str, Any] | FilePath, *, own: Sequence[Callable[..., Any]] = (), data: FilePath | None = None
) -> str:
    """Find an experiment's mistakes without playing it, and say how large it is and what it took from its files.

    The arguments are those of `run`. Your own components go through the conformance checks.
    A learner must play in the set, give one result for one
    seed, and carry on exactly after pickling. A loss must be replayed by a copy, and be what `bco.loss` says.
    """
    native, _ = _read(experiment, own, data, True)
    return "\n".join([native.size(), *native.data_origins()])


def _read(
    experiment: Mapping[str, Any] | FilePath, own: Sequence[Callable[..., Any]], data: FilePath | None, check: bool
) -> tuple[_bco.Experiment, list[Own]]:
    owns = Owns()
    for definition in own:
        owns.name(definition)
    path, described = (None, experiment) if isinstance(experiment, Mapping) else (os.fspath(experiment), {})
    as_json, folder = to_json(described, owns.name), data or os.environ.get("BCO_DATA") or "datasets"
    return _bco.Experiment(path, as_json, owns.all, folder, check), owns.all


def _dispatch(
    executor: Executor, owns: list[Own], threads: int, experiment: bytes, shards: list[bytes]
) -> Generator[bytes | None, None, None]:
    """Yield the answer of each shard, and None now and then while there is none."""
    from concurrent.futures import FIRST_COMPLETED, wait

    import cloudpickle

    # Unlike pickle, it can send the code of a class that a notebook defined.
    pickled = cloudpickle.dumps(owns)
    pending: set[Future[bytes]] = set()
    try:
        for shard in shards:
            pending.add(executor.submit(_play_shard, experiment, shard, pickled, threads))
            yield None
        while pending:
            finished, pending = wait(pending, _POLL, FIRST_COMPLETED)
            yield from (future.result() for future in finished)
            yield None
    finally:
        for future in pending:
            future.cancel()


def _play_shard(experiment: bytes, shard: bytes, owns: bytes, threads: int) -> bytes:
    import pickle

    return _bco.play_shard(experiment, shard, pickle.loads(owns), threads)


@contextmanager
def _progress(wanted: bool | Progress | None, name: str) -> Iterator[Progress]:
    if wanted is None:
        wanted = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not isinstance(wanted, bool):
        yield wanted
    elif not wanted:
        yield lambda done, total: None
    else:
        from tqdm import tqdm

        with tqdm(desc=name, unit=" rounds", unit_scale=True, leave=False) as bar:

            def advance(done: int, total: int) -> None:
                # Tuning has a count of its own.
                if total != bar.total:
                    bar.reset(total)
                bar.update(done - bar.n)

            yield advance
