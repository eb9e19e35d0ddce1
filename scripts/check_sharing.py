"""Runs the state machine of tests/bot/slack/leaks for longer than the tests do.

python -m scripts.check_sharing --steps 10000 [--processes 2]
python -m scripts.check_sharing --without notes
"""

import argparse
import gc
import logging
import math
import multiprocessing
from collections import Counter
from functools import partial

from tests.bot.slack.leaks.machine import Sharing
from tests.bot.slack.leaks.running import CHECKS, run
from tests.standins import models

_STEPS_OF_A_WORKSPACE, _WORKSPACES_OF_A_SEED = 250, 10


def _tally_of(seed: int, workspaces: int, without: str | None) -> Counter[str]:
    logging.disable(logging.WARNING)
    models.install()
    gc.set_threshold(50_000)
    Sharing.tally.clear()
    run(seed, steps=_STEPS_OF_A_WORKSPACE, runs=workspaces, without=without)
    return Sharing.tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--without", choices=CHECKS, help="Take out this guard.")
    given = parser.parse_args()
    needed = max(2, math.ceil(given.steps / _STEPS_OF_A_WORKSPACE))
    each = min(needed, _WORKSPACES_OF_A_SEED)
    seeds = range(given.seed, given.seed + math.ceil(needed / each))
    total: Counter[str] = Counter()
    with multiprocessing.Pool(given.processes) as pool:
        tallies = pool.imap(partial(_tally_of, workspaces=each, without=given.without), seeds)
        for seed, tally in zip(seeds, tallies, strict=True):
            total.update(tally)
            print(f"Seed {seed}: {total['steps']} steps so far.", flush=True)
    for name, count in sorted(total.items()):
        print(f"{count:7} {name}")
    print("No leak.")


if __name__ == "__main__":
    main()
