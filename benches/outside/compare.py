#!/usr/bin/env python3
"""Score `bco tune pipe` against the best peer on other people's simulators. See README.md."""

import argparse
import csv
import statistics
import sys
import warnings
from collections import defaultdict
from pathlib import Path

from optimisers import UNMOVED, contenders, floor
from pipe import bco_losses
from problems import DEVELOPMENT, HELD_OUT, SEEDS, Problem, storm_problems

SETS = {"development": DEVELOPMENT, "held-out": HELD_OUT}
BEST = "the best peer for each problem"


def print_peers(problems: list[Problem]) -> None:
    warnings.simplefilter("ignore")
    print("problem,peer,hold,mean_loss")
    for problem in problems:
        print(f"{problem.name},floor,,{floor(problem):.7g}", flush=True)
        for name, hold, loss in contenders(problem):
            print(f"{problem.name},{name},{hold},{loss:.7g}", flush=True)


def read_peers(table: Path) -> dict[str, dict[str, float]]:
    """For each problem, the mean loss of its floor and of each peer with its better hold."""
    losses: dict[str, dict[str, float]] = defaultdict(dict)
    for row in sorted(csv.DictReader(table.read_text().splitlines()), key=lambda row: -float(row["mean_loss"])):
        losses[row["problem"]][row["peer"]] = float(row["mean_loss"])
    return dict(losses)


def compare(binary: str, problems: list[Problem], table: Path, bare: bool) -> None:
    """Print a row per problem and a line per peer, with how many times lower bco's regret is."""
    peers = read_peers(table)
    gains: dict[str, list[float]] = defaultdict(list)
    print(f"{'regret a round':18} {'bco':>10} {'unmoved':>10} {'best peer':>10}")
    for problem in problems:
        runs = [statistics.fmean(bco_losses(binary, problem, seed, bare)) for seed in SEEDS]
        losses = {**peers[problem.name], "bco": statistics.fmean(runs)}
        least = losses.pop("floor")
        # The floor is an estimate, so no regret counts as less than a fiftieth of the unmoved one.
        regrets = {peer: max(loss - least, (losses[UNMOVED] - least) / 50) for peer, loss in losses.items()}
        ours = regrets.pop("bco")
        best = min(regrets, key=lambda peer: regrets[peer])
        for peer, regret in {**regrets, BEST: regrets[best]}.items():
            gains[peer].append(regret / ours)
        figures = f"{ours:10.4g} {regrets[UNMOVED]:10.4g} {regrets[best]:10.4g}"
        print(f"{problem.name:18} {figures} {best:21} {gains[BEST][-1]:5.2f}x", flush=True)
    for peer, ratios in sorted(gains.items(), key=lambda item: -statistics.geometric_mean(item[1])):
        print(f"against {peer}: geometric mean {statistics.geometric_mean(ratios):.2f}x, worst {min(ratios):.2f}x")


def choose(name: str, storm: Path | None, only: list[str] | None) -> list[Problem]:
    problems = list(SETS[name])
    if name == "development" and storm:
        try:
            problems += storm_problems(storm)
        except OSError as error:
            raise SystemExit(f"--storm: cannot read {error.filename}: {error.strerror}") from error
    elif name == "development":
        print("Leaving out the two Apache Storm problems, which need --storm DIR.", file=sys.stderr)
    names = [problem.name for problem in problems]
    if unknown := [wanted for wanted in only or [] if wanted not in names]:
        raise SystemExit(f"--only: no problem {', '.join(unknown)} among {', '.join(names)}")
    return [problem for problem in problems if not only or problem.name in only]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("binary", nargs="?", help="the bco command to score")
    action.add_argument("--peers", action="store_true", help="print the peers' table instead")
    parser.add_argument("--set", choices=SETS, default="development", help="the problems (default: %(default)s)")
    parser.add_argument("--storm", type=Path, metavar="DIR", help="the folder that holds SS-I.csv and SS-J.csv")
    parser.add_argument("--only", nargs="+", metavar="PROBLEM", help="run only these problems of the set")
    parser.add_argument("--bare", action="store_true", help="declare neither the memory nor the horizon")
    args = parser.parse_args()
    problems = choose(args.set, args.storm, args.only)
    if args.peers:
        print_peers(problems)
    else:
        compare(args.binary, problems, Path(__file__).with_name(f"{args.set}.csv"), args.bare)


if __name__ == "__main__":
    main()
