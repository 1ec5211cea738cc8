"""The state machine. A step is a rule's name and a seed for its choices, as in `hand_in:7`."""

from collections import Counter
from contextlib import closing
from random import Random

from hypothesis import HealthCheck, Phase, Verbosity, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from .start import WEIGHTS
from .steps import Steps

_SEEDS = st.integers(0, 999_999)
_OPENING = ("begin", "hand_in", "hand_in", "fill_in_sheet")
_SETTINGS = settings(
    max_examples=3,
    stateful_step_count=25,
    deadline=None,
    database=None,
    derandomize=False,
    phases=[Phase.generate],
    verbosity=Verbosity.quiet,
    suppress_health_check=list(HealthCheck),
)


class TermError(AssertionError):
    def __init__(self, steps, story, error):
        lines = [*story, f"{type(error).__name__}: {error}", f"--replay {' '.join(steps)}"]
        super().__init__("\n".join(lines))
        self.steps, self.kind = list(steps), (type(error), str(error)[:10])


class Player:
    def __init__(self):
        self.term, self.steps = Steps(), []

    def take(self, step):
        """Whether it applied."""
        self.steps.append(step)
        try:
            return self.term.take(step.partition(":")[0], Random(step))
        except Exception as error:
            raise TermError(self.steps, self.term.story, error) from error

    def close(self):
        self.term.close()


def replay(steps):
    with closing(Player()) as player:
        for step in steps:
            player.take(step)
        return player.term.story


def shrunk(failure):
    """With no step that it can do without. Hypothesis would need far more runs to get there."""
    size = len(failure.steps) // 2
    while size:
        before = failure
        for end in range(len(failure.steps), 1, -size):
            if end <= len(failure.steps):
                try:
                    replay(failure.steps[: max(end - size, 1)] + failure.steps[end:])
                except TermError as error:
                    failure = error if error.kind == failure.kind else failure
        size = size // 2 or int(failure is not before)
    return failure


class TermMachine(RuleBasedStateMachine):
    def __init__(self, counts):
        super().__init__()
        self.player, self.counts = Player(), counts

    def take(self, name, number):
        self.counts[name] += self.player.take(f"{name}:{number}")

    @initialize(number=_SEEDS)
    def begin(self, number):
        for n, name in enumerate(_OPENING):
            self.take(name, number + n)

    def teardown(self):
        self.player.close()


def _add_rule(name):
    def take(self, number):
        # Hypothesis dwells on a few rules in each term, so three from all of them follow each.
        rng = Random(f"{number} {len(self.player.steps)}")
        for own in (name, *rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=3)):
            self.take(own, rng.randrange(1_000_000))

    take.__name__ = name
    setattr(TermMachine, name, rule(number=_SEEDS)(take))


for _name in WEIGHTS:
    _add_rule(_name)


def run(steps, first_seed, counts=None):
    """At least so many steps that apply, counted by rule. Each batch of terms has its own seed."""
    counts, batch = Counter() if counts is None else counts, 0
    while counts.total() < steps:
        batch += 1
        machine = seed(f"{first_seed} {batch}")(lambda: TermMachine(counts))
        run_state_machine_as_test(machine, settings=_SETTINGS)
    return counts
