"""A long run: TMPDIR=/dev/shm PYTHONPATH=tests python -m workflow.term_machine --steps 100000"""

import argparse
import sys
import time
from collections import Counter

from .machine import TermError, replay, run, shrunk
from .start import WEIGHTS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--replay", nargs="+", metavar="STEP", help="those that a failure printed")
    options = parser.parse_args()
    if options.replay:
        print(*replay(options.replay), sep="\n")
        return
    counts, start, failure = Counter(dict.fromkeys(WEIGHTS, 0)), time.perf_counter(), None
    try:
        run(options.steps, options.seed, counts)
    except TermError as error:
        failure = error
    seconds, steps = time.perf_counter() - start, counts.total()
    print(*[f"{count:7} {name}" for name, count in sorted(counts.items())], sep="\n")
    each = 1000 * time.process_time() / max(steps, 1)
    print(f"{steps} steps in {seconds:.0f} s, with {each:.1f} ms of processor time each")
    if failure:
        print(f"Failed. Shrinking --replay {' '.join(failure.steps)}", flush=True)
        sys.exit(str(shrunk(failure)))


main()
