"""How often the report finds simulated copying, and how often it flags an honest simulated class.

    python benchmarks/copying.py [ASSIGNMENT...] [--classes 300] [--students 400] [--pool 1000]

Each question is drawn `pool` times. A simulated student gets one of those for each question, picked
independently, as real variants are. Answers are read and marked by the real code.
"""

import argparse
import random
import tempfile
from collections import Counter
from fractions import Fraction
from functools import cache
from pathlib import Path

from autograder import api
from autograder.answers import Count, Matrix, Number, Probability, UnreadableError
from autograder.exact import exact_text, is_unwieldy, rounded
from autograder.grading.marking import mark_question
from autograder.grading.reading import Reading
from autograder.workflow.course.plan import plan
from autograder.workflow.generation.draw import draw_questions
from autograder.workflow.report.copying import Sheet, likely_copying
from autograder.workflow.report.key_index import KeyIndex, keys_of, wrong_answers

ASSIGNMENTS = {
    "tuning": "posterior joint_probability bayes_rule explaining_away parameters open_path",
    "sample": "independence open_path posterior parameters separation",
    "posteriors": "posterior posterior posterior",
    "inference": "joint_probability posterior elimination most_probable partition_function",
    "mixed": "joint_table bayes_rule hmm sigmoid_network markov_blanket gaussian_mixture",
    "sampling": "ancestral_sampling likelihood_weighting gibbs learn_tables",
}
STYLES = ("fraction", "rounded", "rounded", "longer")
ERRORS = ["named"] * 8 + ["slip"] * 4 + ["misread"] * 3 + ["coarse"] * 2 + ["guess"] * 2 + ["blank"]
ATTEMPTS = 6
"""Wrong attempts kept for each drawn question."""


def typed(answer, value, style):
    if isinstance(answer, Matrix):
        entry = Number(Fraction(0), answer.decimals)
        texts = [typed(entry, x, style) for x in value]
        rows = [
            ", ".join(texts[n : n + answer.columns]) for n in range(0, len(texts), answer.columns)
        ]
        return str(rows if answer.columns == 1 else [[row] for row in rows]).replace("'", "")
    if not isinstance(answer, Number):
        return answer.write(value)
    if style == "fraction" and not is_unwieldy(value):
        return exact_text(value)
    return rounded(value, {"coarse": 2, "rounded": answer.decimals}.get(style, answer.decimals + 2))


def marked(question, texts):
    readings = [
        Reading((text,), part.answer.read(text)) if text else Reading()
        for part, text in zip(question.parts, texts, strict=True)
    ]
    return list(wrong_answers(question, mark_question(question, readings)))


def slipped(answer, value, rng):
    if isinstance(answer, Count):
        return value + rng.choice([-4, -2, -1, 1, 2, 4])
    if isinstance(answer, Matrix):
        at = rng.randrange(len(value))
        return (*value[:at], slipped(None, value[at], rng), *value[at + 1 :])
    digit = Fraction(rng.choice([-3, -2, -1, 1, 2, 3]), rng.choice([10, 100, 100]))
    factor = Fraction(rng.randint(1, 9), rng.randint(1, 9))
    return rng.choice([abs(value + digit), value * factor, 1 - value])


def honest_attempt(question, unrelated, rng):
    """`unrelated` is a question from outside the class: a misread one has keys like any other."""
    error, style, values = rng.choice(ERRORS), rng.choice(STYLES), {}
    method = rng.choice(sorted({m for part in question.parts for m in part.mistakes}) or [""])
    first = rng.randrange(len(question.parts))
    for position, part in enumerate(question.parts):
        answer, value = part.answer, part.answer.key_value()
        numeric = isinstance(answer, Number | Count | Matrix)
        other = unrelated.parts[position % len(unrelated.parts)].answer
        alike = type(other) is type(answer) and other.details() == answer.details()
        if error == "named" and method in part.mistakes:
            value = answer.read(rng.choice(part.mistakes[method].values))
        elif error == "slip" and numeric and (position == first or rng.random() < 0.2):
            value = slipped(answer, value, rng)
        elif error == "slip" and part.follows and isinstance(answer, Number):
            if all(isinstance(v, Fraction) and v for v in values.values()):
                value = answer.evaluate(part.follows, values)
        elif error == "guess" and isinstance(answer, Number):
            value = Fraction(rng.randint(1, 19), 20) if rng.random() < 0.7 else Fraction(1, 2)
        elif alike and (error in ("misread", "guess") or (error == "slip" and not numeric)):
            value = other.key_value()
        values[part.letter] = value
    style = "coarse" if error == "coarse" else style
    return [
        "" if error == "blank" else typed(part.answer, values[part.letter], style)
        for part in question.parts
    ]


class Simulation:
    def __init__(self, kinds, pool, seed="benchmark"):
        self.rng, self.pool = random.Random(seed), pool
        with tempfile.TemporaryDirectory() as folder:
            assignment = api.Course.create(Path(folder, "course"), seed).assignment("hw1")
            assignment.file.write_text("".join(f'[[question]]\nkind = "{k}"\n' for k in kinds))
            revision = plan(assignment).revision
            variants = [draw_questions(assignment, seed, revision, str(n)) for n in range(pool)]
        self.drawn = list(zip(*variants, strict=True))
        self.keys = [[dict(keys_of(question)) for question in own] for own in self.drawn]
        self.attempt = cache(self._attempt)

    def _attempt(self, slot, pick, unrelated):
        question = self.drawn[slot][pick]
        texts = honest_attempt(question, self.drawn[slot][unrelated], self.rng)
        return texts, marked(question, texts)

    def honest_class(self, students):
        """Each student's questions, and their attempt at each, or None if they solved it."""
        rng, skills = self.rng, [self.rng.uniform(0.35, 0.95) for _ in range(students)]
        picks, attempts = [], []
        for slot in range(len(self.drawn)):
            picks.append(rng.sample(range(self.pool), students))
            inside, own = set(picks[-1]), []
            for pick, skill in zip(picks[-1], skills, strict=True):
                unrelated = (pick + rng.randint(1, ATTEMPTS)) % self.pool
                while unrelated in inside:
                    unrelated = (unrelated + 1) % self.pool
                own.append(None if rng.random() < skill else self.attempt(slot, pick, unrelated))
            attempts.append(own)
        return list(zip(*picks, strict=True)), [list(own) for own in zip(*attempts, strict=True)]

    def copy(self, picks, attempts, student, source, parts):
        style = self.rng.choice(STYLES)
        for slot in sorted({slot for slot, _ in parts}):
            own, other = (self.drawn[slot][picks[who][slot]] for who in (student, source))
            earlier = attempts[student][slot]
            texts = list(earlier[0]) if earlier else [p.answer.key_text() for p in own.parts]
            for n in [n for s, n in parts if s == slot and n < min(len(texts), len(other.parts))]:
                key = other.parts[n].answer
                if type(key) is type(own.parts[n].answer):
                    before, texts[n] = texts[n], typed(key, key.key_value(), style)
                    try:
                        own.parts[n].answer.read(texts[n])
                    except UnreadableError:
                        texts[n] = before
            attempts[student][slot] = texts, marked(own, texts)

    def to_copy(self, what):
        """The (question, part) pairs, or None if the assignment has too few."""
        rng, first = self.rng, [own[0] for own in self.drawn]
        every = [(s, n) for s, question in enumerate(first) for n in range(len(question.parts))]
        chances = [(s, n) for s, n in every if isinstance(first[s].parts[n].answer, Probability)]
        slots = sorted({s for s, _ in chances})
        posteriors = [s for s in slots if first[s].kind == "posterior"]
        if what == "everything":
            return every
        if what == "all probabilities" and len(slots) > 1:
            return chances
        if what == "3 in 3 questions" and len(slots) > 2:
            return [rng.choice([p for p in chances if p[0] == s]) for s in rng.sample(slots, 3)]
        if what in ("any 3", "any 4", "any 5") and len(chances) > int(what[-1]):
            return rng.sample(chances, int(what[-1]))
        if what == "one posterior" and posteriors:
            return [p for p in chances if p[0] == posteriors[0]]
        return None

    def examine(self, picks, attempts):
        index, sheets = KeyIndex(), []
        for student, (own, tried) in enumerate(zip(picks, attempts, strict=True)):
            index.add({k: v for s, pick in enumerate(own) for k, v in self.keys[s][pick].items()})
            wrong = [answer for attempt in tried if attempt for answer in attempt[1]]
            sheets.append(Sheet(str(student), student, wrong, []))
        owners = {n: [str(n)] for n in range(len(picks))}
        return likely_copying(index, sheets, owners), index, sheets

    def false_alarms(self, classes, students):
        """Honest classes with a flag, and with someone whose whole posterior is another's."""
        flagged = whole = 0
        for _ in range(classes):
            found, index, sheets = self.examine(*self.honest_class(students))
            flagged += bool(found)
            whole += any(_has_a_whole_posterior(index, sheet) for sheet in sheets)
        return flagged, whole

    def found(self, what, classes, students, copiers=5):
        """The share of those who copied that are listed with their source."""
        hits = Counter()
        for _ in range(classes):
            picks, attempts = self.honest_class(students)
            for student in range(copiers):
                self.copy(picks, attempts, student, student + copiers, self.to_copy(what))
            listed = {c.student: c.sources for c in self.examine(picks, attempts)[0]}
            hits.update(str(n + copiers) in listed.get(str(n), []) for n in range(copiers))
        return hits[True] / hits.total()


def _has_a_whole_posterior(index, sheet):
    held = [frozenset(index.holders(a)) for a in sheet.wrong if a.place.question == "posterior()#0"]
    return len(held) == 3 and bool(frozenset.intersection(*held))


COPIED = (
    *("3 in 3 questions", "any 3", "any 4", "any 5"),
    *("all probabilities", "everything", "one posterior"),
)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="ASSIGNMENT", help=", ".join(ASSIGNMENTS))
    parser.add_argument("--classes", type=int, default=300)
    parser.add_argument("--students", type=int, default=400)
    parser.add_argument("--pool", type=int, default=1000)
    options = parser.parse_args()
    if options.pool <= options.students or not set(options.names) <= set(ASSIGNMENTS):
        parser.error(f"the pool must exceed the class, and names be among {list(ASSIGNMENTS)}")
    print("| Assignment | Honest classes flagged | With a whole posterior matched |", end=" ")
    print(" | ".join(COPIED), "|")
    for name in options.names or ASSIGNMENTS:
        simulation = Simulation(ASSIGNMENTS[name].split(), options.pool, name)
        alarms = simulation.false_alarms(options.classes, options.students)
        cells = [f"{count} of {options.classes}" for count in alarms] + [
            f"{simulation.found(what, max(1, options.classes // 10), options.students):.0%}"
            if simulation.to_copy(what)
            else "–"
            for what in COPIED
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
