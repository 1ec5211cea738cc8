"""Marking an upload, as `grade` does on a machine where no code can be run."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from autograder.answers import Answer, keyless
from autograder.grading.marking import mark_variant
from autograder.grading.marks import Mark
from autograder.grading.reading import Reading
from autograder.grading.responses import Sheet
from autograder.grading.sandbox import Job, NoSandboxError, Run, Sandbox
from autograder.grading.sheets import read_attempts
from autograder.question import Part, Variant
from autograder.workflow.decisions.log import Amend
from autograder.workflow.marking.effects import amend_variant, apply_all_or_nothing


class _NoRuns(Sandbox):
    def run(self, job: Job) -> Run:
        raise NoSandboxError("No code is run on Gradescope.")


class Echo(NamedTuple):
    """How a part reads to one who has no key."""

    name: str
    answer: Answer
    reading: Reading


def marked(
    variant: Variant, sheets: Sequence[Sheet], amendments: Sequence[Amend]
) -> list[tuple[Part, Mark]]:
    readings = read_attempts(variant.answers, sheets, _NoRuns(Path()))
    by_question = mark_variant(variant, readings)
    amend_variant(variant, by_question, amendments)
    apply_all_or_nothing(variant, by_question)
    pairs: list[tuple[Part, Mark]] = []
    for question, marks in zip(variant.questions, by_question, strict=True):
        pairs += zip(question.parts, marks, strict=True)
    return pairs


def echoed(variant: Variant, sheets: Sequence[Sheet]) -> list[Echo]:
    answers = {name: keyless(a.shape, a.details()) or a for name, a in variant.answers.items()}
    readings = read_attempts(answers, sheets, _NoRuns(Path()))
    return [Echo(name, answer, readings[name]) for name, answer in answers.items()]
