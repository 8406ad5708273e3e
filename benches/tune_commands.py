#!/usr/bin/env python3
"""Time the commands of `bco tune` on a state file with 10 knobs and many rounds."""

import argparse
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

KNOBS = [f"knob{index}" for index in range(10)]
PLAYED = 500


def measure(binary: str, rows: int, folder: Path) -> None:
    state, table, rng = folder / "state", folder / "rows.csv", random.Random(0)

    def seconds(command: str, *words: str) -> float:
        start = time.perf_counter()
        subprocess.run([binary, "tune", command, state, *words], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    with table.open("w") as file:
        print(*KNOBS, "loss", sep=",", file=file)
        for _ in range(rows):
            setting = [rng.random() for _ in KNOBS]
            print(*setting, sum((value - 0.3) ** 2 for value in setting) + rng.gauss(0, 0.1), sep=",", file=file)
    seconds("init", *(f"--knob={name}=0:1" for name in KNOBS))
    print(f"import of {rows} rows: {seconds('import', str(table)):.2f} s")

    size = state.stat().st_size
    rounds = [(seconds("ask"), seconds("tell", str(rng.random()))) for _ in range(PLAYED)]
    for command, times in zip(("ask", "tell"), zip(*rounds)):
        print(f"{command}, median: {1000 * statistics.median(times):.1f} ms")
    print(f"growth of the file: {(state.stat().st_size - size) / PLAYED:.0f} bytes a round")
    for command, *words in (
        ["status"],
        ["undo", "--round=1"],
        ["edit", "--knob=knob0=0:2"],
        ["history"],
        ["report", f"--out={folder / 'report.html'}"],
    ):
        print(f"{command}: {1000 * seconds(command, *words):.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the bco command")
    parser.add_argument("--rows", type=int, default=100_000, help="how many rounds the file holds")
    parser.add_argument("--folder", help="where the file is kept, since its disk sets the time of a flush")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=args.folder) as scratch:
        measure(args.binary, args.rows, Path(scratch))
