"""Runs `bco tune pipe` on a problem."""

import json
import subprocess
from collections.abc import Iterator

from problems import Problem


def bco_losses(binary: str, problem: Problem, seed: int, bare: bool = False) -> Iterator[float]:
    """The loss of each round. A bare run declares neither the memory nor the horizon."""
    command = [binary, "tune", "pipe", f"--seed={seed}"]
    if not bare:
        command += [f"--memory={problem.memory}", f"--horizon={problem.horizon}"]
    knobs = {f"x{place}": knob for place, knob in enumerate(problem.knobs)}
    for name, knob in knobs.items():
        command += [f"--knob={name}={knob.low}:{knob.high}{':log' * knob.log}{':int' * knob.whole}"]
        command += [f"--start={name}={knob.start}"]
    system = problem.build(seed)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as child:
        assert child.stdin and child.stdout
        for _ in range(problem.horizon):
            if not (line := child.stdout.readline()):
                raise SystemExit(f"{problem.name}, seed {seed}: bco stopped early, with status {child.wait()}")
            decision = json.loads(line)["decision"]
            loss = float(system([decision[name] for name in knobs]))
            child.stdin.write(f"{loss!r}\n")
            yield loss
        child.communicate()
