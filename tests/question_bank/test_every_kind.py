"""What every kind in the bank must meet. A new kind is tested by being there."""

import json
import re
from fractions import Fraction
from hashlib import sha256
from itertools import product
from math import prod
from pathlib import Path

import pytest
from bank import KINDS, check_key, questions, together

from autograder import api
from autograder.answers import Matrix, Number
from autograder.exact import rounded
from autograder.workflow.course.stored import encode
from autograder.workflow.generation.draw import substance
from autograder.workflow.simulate import fill_in

DIGESTS = Path(__file__).with_name("digests")

pytestmark = pytest.mark.parametrize("kind", [together(kind) for kind in KINDS])


def test_a_second_solver_finds_the_same_key(kind):
    for question in questions(kind):
        check_key(question)


def test_options_at_their_limits_work_or_are_refused_at_once(kind):
    options = KINDS[kind].options
    drawn = 0
    for corner in product(*[option.extremes for option in options.values()]):
        try:
            chosen = dict(zip(options, corner, strict=True), parts="all")
            sampled = api.sample(kind, 2, options=chosen)
        except api.InputError as error:
            assert "gave no good question" not in str(error)
            continue
        drawn += 1
        # The full table of the largest networks is beyond the second solver.
        if kind != "parameters" or corner[0] < 8:
            check_key(sampled[0])
    assert drawn >= min(2, prod(len(option.extremes) for option in options.values()))


def test_any_change_to_the_generator_is_deliberate(kind):
    digest = sha256(encode([substance(question) for question in questions(kind)[:50]])).hexdigest()
    stored = DIGESTS / kind
    assert stored.exists() and stored.read_text().strip() == digest, (
        f"If meant: echo {digest} > {stored}"
    )


def test_it_passes_the_audit(kind):
    (report,) = api.audit_kind(kind, variants=50 if KINDS[kind].topic == "code" else 400)
    assert report.unfair == []


def test_a_rounded_key_passes_and_no_rounded_mistake_does(kind):
    for part in (part for question in questions(kind) for part in question.parts):
        answer = part.answer
        wrong = [answer.read(text) for mistake in part.mistakes.values() for text in mistake.values]
        if isinstance(answer, Matrix):
            key, *wrong = [
                tuple(Fraction(rounded(e, answer.decimals)) for e in value)
                for value in (answer.key, *wrong)
            ]
            assert answer.mark(key).credit == 1
        if isinstance(answer, Number):
            assert answer.mark(Fraction(rounded(answer.key, answer.decimals))).credit == 1
            wrong += [Fraction(rounded(value, answer.decimals)) for value in wrong]
            wrong += [Fraction(0)] * bool(answer.key)
        assert all(answer.mark(value).credit < 1 for value in wrong)


def test_the_python_data_is_the_given_data(kind):
    def same(python, given):
        if isinstance(given, dict):
            return python.keys() == given.keys() and all(same(python[k], given[k]) for k in given)
        if isinstance(given, list):
            return all(same(*pair) for pair in zip(python, given, strict=True))
        is_number = type(python) in (int, float)
        return python == (float(Fraction(str(given))) if is_number else given)

    assert all(same(eval(q.python, {}), q.given) for q in questions(kind))


def test_a_class_is_marked_as_its_methods_deserve(kind, room, request):
    """Twelve simulated students each leave it blank, get it right, or use each wrong method."""
    if KINDS[kind].topic == "code":
        request.getfixturevalue("sandbox")
    methods = ["blank", "key", *KINDS[kind].mistakes]
    students = [f"{method}.{n}" for method in methods for n in range(12)]
    room.enrol(*students)
    room.hw1.file.write_text(f'[[question]]\nkind = "{kind}"')
    room.generate()
    parts = {
        variant.student: {q.name(part): part for q in variant.questions for part in q.parts}
        for variant, _ in api.show(room.hw1)
    }
    for n, student in enumerate(students):
        method, answers = student.partition(".")[0], {}
        for name, part in parts[student].items():
            answers[name] = "..." if method == "blank" else part.answer.key_text()
            if wrong := part.mistakes.get(method):
                answers[name] = wrong.values[n % len(wrong.values)]
        handout = room.hw1.handout(student, ".ipynb").read_bytes()
        room.hand_in(json.loads(fill_in(handout, answers)), f"{n}.ipynb")
    results, unmatched = room.grade()
    assert not unmatched
    for student, result in results.items():
        method, statuses = student.partition(".")[0], {mark.status for mark in result.marks}
        if KINDS[kind].topic == "open" and method == "key":
            assert (result.status, statuses, result.score) == ("review", {"review"}, 0)
            continue
        assert result.status == "graded"
        if method in ("blank", "key"):
            assert (statuses, result.score) == (
                ({"blank"}, 0) if method == "blank" else ({"correct"}, 1)
            )
            continue
        if not any(method in part.mistakes for part in parts[student].values()):
            continue
        assert result.score < 1
        assert all(method in mark.mistakes for mark in result.marks if mark.status != "correct")
        page = room.hw1.feedback(student).read_text(encoding="utf-8")
        assert f"mistake: {method.replace('-', ' ')}" in page


def test_the_notebook_and_check_accept_every_key(kind, room, capsys):
    room.enrol("s1")
    room.hw1.file.write_text(f'[[question]]\nkind = "{kind}"\ncount = 3')
    room.generate()
    notebook, names = room.notebook(), {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    said = capsys.readouterr().out
    assert said
    assert not any(words in said for words in ("wrong shape", "not answered", "expected"))
    checked = api.check(room.hand_in(notebook))
    assert checked.passed
    assert [part.name for part in checked.parts if part.status != "blank"] == list(room.parts())


def test_each_part_can_be_asked_alone(kind):
    (whole,) = api.sample(kind, options={"parts": "all"})
    assert whole.title and whole.revise
    assert {part.name for part in whole.parts} <= {*KINDS[kind].parts}
    for name in dict.fromkeys(part.name for part in whole.parts):
        (question,) = api.sample(kind, options={"parts": [name]})
        own = [part.answer.key_text() for part in whole.parts if part.name == name]
        assert [part.answer.key_text() for part in question.parts] == own
        texts = [question.prompt, question.solution]
        texts += [
            t
            for p in question.parts
            for t in (p.prompt, *[m.explanation for m in p.mistakes.values()])
        ]
        words = re.sub(r"Formula\(tex=.*?'\)|(Equation|Listing)\(.*?'\)", "", repr(texts))
        letters = set(re.findall(r"(?<![\w)])\(([a-z]?)\)", words))
        assert letters <= {part.letter for part in question.parts} - {""}, name
