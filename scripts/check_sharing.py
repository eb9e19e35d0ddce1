"""Runs the state machine of tests/bot/slack/leaks for longer than the tests do.

python -m scripts.check_sharing --steps 10000
python -m scripts.check_sharing --without notes
"""

import argparse
import gc
import logging
import math
import time

from tests.bot.slack.leaks.machine import Sharing
from tests.bot.slack.leaks.running import CHECKS, run
from tests.standins import models

_STEPS_OF_A_RUN = 250


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--without", choices=CHECKS, help="Take out this guard.")
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    models.install()
    gc.set_threshold(50_000)
    number = given.seed
    try:
        while Sharing.tally["steps"] < given.steps:
            left = math.ceil((given.steps - Sharing.tally["steps"]) / _STEPS_OF_A_RUN)
            run(number, steps=_STEPS_OF_A_RUN, runs=min(max(left, 2), 8), without=given.without)
            spent = time.process_time()
            print(f"Seed {number}: {Sharing.tally['steps']} steps, {spent:.0f} CPU s.", flush=True)
            number += 1
    finally:
        for name, count in sorted(Sharing.tally.items()):
            print(f"{count:7} {name}")
    print("No leak.")


if __name__ == "__main__":
    main()
