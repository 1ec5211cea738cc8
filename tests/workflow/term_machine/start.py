"""A new term, and what every step uses. A step acts on the course on disk, and on the model."""

from datetime import date

from . import model
from .files import VALUES
from .model import DRAWN, FUTURE
from .term import Term

WEIGHTS = {}
POINTS = [1, 2, 3, 4, 6]


class NotNowError(Exception):
    """The step does not apply, and has changed nothing."""


def step(weight=1):
    def register(function):
        WEIGHTS[function.__name__] = weight
        return function

    return register


def need(condition):
    if not condition:
        raise NotNowError


def log_of(root, name):
    path = root / "decisions" / f"{name}.jsonl"
    return path.read_bytes() if path.exists() else b""


class Start(Term):
    def take(self, name, rng):
        """Whether it applied."""
        self.rng, self.was_waiting, self.is_waiting = rng, self.is_waiting, False
        try:
            getattr(self, name)()
        except NotNowError:
            self.is_waiting = self.was_waiting
            return False
        self.check(rng)
        return True

    def pick(self, options):
        need(options := list(options))
        return self.rng.choice(options)

    def favour(self, condition, options):
        """Mostly one that meets the condition, if any does."""
        met = list(filter(condition, options))
        return self.pick(met if met and self.chance(0.7) else options)

    def chance(self, share):
        return self.rng.random() < share

    def begin(self):
        (self.root / "assignments").mkdir(parents=True)
        (self.root / "seed.txt").write_text("a term")
        self.course.percent_per_day = self.pick([0, 10, 10])
        self.course.enrolled = [self._student() for _ in range(self.pick([3, 3, 4]))]
        self.write_course()
        for name, due in (("hw", date(self.pick([2020, FUTURE]), 6, 15)), ("exam", None)):
            tables = [self._table(), self._table()]
            if self.chance(0.25):
                tables[0] = model.Table(DRAWN, "", "right", self.pick(POINTS))
            assignment = model.Assignment(self.course, name, self._title(), due, tables)
            self.assignments.append(assignment)
            self.write(assignment)
            self.say(f"{name}: due {due}, {tables}")
            self.generate(assignment, replace=False)
        self.homework, self.exam = self.assignments
        self.say(f"{self.course.enrolled}, late {self.course.percent_per_day}%")

    def _student(self):
        number = next(self.numbers)
        name = "".join(chr(ord("a") + int(digit)) for digit in str(number))
        email = "n/a" if self.chance(0.25) else f"{name}@example.edu"
        id_, has_times = f"00{number}", self.chance(0.6)
        return model.Student(id_, id_, f"G{name} F{name}", email, has_times)

    def _table(self):
        kind = self.pick(["number", "choice"])
        return model.Table(kind, self._text(), self.pick(VALUES[kind]), self.pick(POINTS))

    def _text(self):
        return f"Wording {next(self.numbers)}?"

    def _title(self):
        return f"Title {next(self.numbers)}"
