"""What the tests of the question bank share."""

import json
import subprocess
from functools import cache
from importlib import import_module

import numpy as np
import pytest

from autograder import api
from autograder.answers import Function, Matrix, Number, Written
from autograder.answers.function import Outcome

KINDS = {kind.name: kind for kind in api.all_kinds()}


def together(*values):
    """Parameters of a test. Those with the same first value run in one process, to share draws."""
    return pytest.param(*values, marks=pytest.mark.xdist_group(values[0]))


@cache
def questions(kind):
    # Each code question is a dozen cases or more.
    count = 50 if KINDS[kind].topic == "code" else 100
    return api.sample(kind, count, seed="bank", options={"parts": "all"})


def check_key(question):
    kind = KINDS[question.slot.kind]
    oracle = getattr(import_module(f"oracles.{kind.topic}"), kind.name)
    if isinstance(function := question.parts[0].answer, Function):
        check_function(oracle, function, question.given)
        return
    for part, right in zip(question.parts, oracle(question.given), strict=True):
        answer = part.answer
        if isinstance(answer, Written):
            continue
        values = {answer.read(str(value)) for value in right}
        key = answer.read(answer.key_text())
        # A second solver may work in floating point.
        if isinstance(answer, Number | Matrix) and "." in str(right):
            assert all(np.max(np.abs(np.subtract(key, value))) < 1e-7 for value in values)
        else:
            assert key in values
        assert all(answer.mark(value).credit == 1 for value in values)
        for other in getattr(answer, "accepted", ()) + getattr(answer, "alternatives", ()):
            assert answer.read(answer.write(other)) in values


def check_function(oracle, function, given):
    """The hidden cases, the examples and the model answer all agree with the second solver."""
    model = eval(function.key_text(), {})
    for case in function.cases:
        arguments = eval(case.arguments)
        for result in (oracle(**arguments), model(**arguments)):
            assert case.passes(Outcome(str(result)))
    for example in json.loads(json.dumps(given["examples"])):
        result = oracle(**example["arguments"])
        if isinstance(result, list):
            assert sorted(map(sorted, result)) == example["result"]
        else:
            assert abs(result - example["result"]) < 1e-9


def check_fits_the_page(pdflatex, source):
    command = [pdflatex, "-interaction=batchmode", "-halt-on-error", source.name]
    subprocess.run(command, cwd=source.parent, capture_output=True, check=True)
    log = source.with_suffix(".log").read_text(errors="replace").splitlines()
    assert [line for line in log if "Overfull" in line or "Missing character" in line] == [], source
