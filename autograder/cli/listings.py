"""Kinds, questions and marks, laid out for the terminal."""

import json
from collections.abc import Iterable, Mapping, Sequence
from io import StringIO
from typing import TYPE_CHECKING

from rich.console import Console
from rich.padding import Padding
from rich.rule import Rule
from rich.text import Text

from autograder.answers import Written
from autograder.cli.summaries import history, printable
from autograder.document import Document
from autograder.exact import trimmed
from autograder.formats.templates import moment, points
from autograder.formats.terminal import terminal
from autograder.grading.marks import Mark
from autograder.question import Question
from autograder.workflow.course.names import QuestionNames
from autograder.workflow.results.show import Shown

if TYPE_CHECKING:
    from autograder.authoring.kind import Kind
    from autograder.workflow.staff.history import Line

_COLOURS = {"correct": "green", "wrong": "red", "partial": "yellow", "review": "yellow"}
_LONGEST_REPEATED = 300
_console = Console(markup=False, highlight=False, emoji=False)


def _indented(text: str, style: str = "") -> None:
    _console.print(Padding(Text(printable(text), style), (0, 0, 0, 4), expand=False))


def as_text(document: Document) -> str:
    plain = Console(
        file=StringIO(), width=_console.width, markup=False, highlight=False, emoji=False
    )
    with plain.capture() as captured:
        plain.print(terminal(document))
    return "\n".join(printable(line.rstrip()) for line in captured.get().splitlines())


def kinds(bank: Iterable["Kind"]) -> None:
    for kind in bank:
        _console.print(Text.assemble((kind.name, "bold"), f" ({kind.topic}): {kind.summary}"))
        for name, option in kind.options.items():
            _indented(
                f"{name} = {json.dumps(option.default)}  {option.description}: {option.allowed}"
            )
        if len(kind.parts) > 1:
            extra = " (only if listed in parts)"
            names = [name + extra if name in kind.optional_parts else name for name in kind.parts]
            _indented(f"Parts: {', '.join(names)}")
        if kind.mistakes:
            _indented(f"Recognises: {', '.join(kind.mistakes)}", "dim")
        _console.print()
    _console.print("For a question of your own, the same for everyone: fixed, choice and number.")


def samples(questions: Iterable[Question]) -> None:
    for question in questions:
        _question(question, {}, question.id)
        _solution(question)


def _solution(question: Question) -> None:
    if question.solution:
        _console.print("\nSolution", style="bold")
        _console.print(terminal(question.solution))


def variants(
    shown: Iterable[Shown], names: QuestionNames, decisions: Sequence["Line"], with_solutions: bool
) -> None:
    for variant, result in shown:
        who = "Version" if variant.is_version and not result else "Student"
        heading = f"{who} {result.student if result else variant.student}, variant {variant.code}"
        if result and result.marks:
            heading += f": {result.status}, {trimmed(result.score)} of {points(result.max)}"
        elif result:
            heading += f": {result.status}"
        _console.print(heading, style="bold")
        if result and result.note:
            _console.print(printable(result.note))
        if result and result.files:
            time = f", {moment(result.handed_in)}" if result.handed_in else ""
            penalty = f"; {points(result.penalty)} off for lateness" if result.penalty else ""
            others = f" (also {', '.join(result.files[1:])})" if result.files[1:] else ""
            _console.print(printable(f"Handed in: {result.files[0]}{time}{penalty}{others}"))
        if decisions:
            history(decisions)
        for question in variant.questions:
            marks = {mark.name: mark for mark in result.marks} if result else {}
            _question(question, marks, names.name(question.slot.id))
            if with_solutions:
                _solution(question)
        _console.print()


def _question(question: Question, marks: Mapping[str, Mark], name: str) -> None:
    is_by_id = name == question.slot.id
    other = f"printed as {question.id}" if is_by_id else question.slot.id
    title = f"{name}{other and f' ({other})'}: {question.kind}, {points(question.slot.points)}"
    _console.print(Rule(Text(title), align="left"), terminal(question.prompt))
    for part in question.parts:
        letter, answer = f":{part.letter}" if is_by_id and part.letter else part.letter, part.answer
        _console.print(f"\n{name}{letter}", style="bold", end=" ")
        _console.print(terminal(part.prompt))
        if isinstance(answer, Written):
            _indented("Rubric:")
            _console.print(Padding(terminal(answer.rubric), (0, 0, 0, 4)))
        else:
            _indented(f"Key: {answer.display_key()}")
        if mark := marks.get(question.name(part)):
            _mark(mark)
            continue
        for mistake, wrong in part.mistakes.items():
            values = " or ".join(answer.display(answer.read(text)) for text in wrong.values)
            _indented(f"{mistake} gives {values}", "dim")


def _mark(mark: Mark) -> None:
    for text in mark.typed:
        for line in f"Typed: {text}".splitlines():
            _indented(line)
    if mark.read is not None and len(mark.shown) < _LONGEST_REPEATED:
        _indented(f"Read: {mark.shown} ({mark.source})")
    mistakes = f" Fits {' or '.join(mark.mistakes)}." if mark.mistakes else ""
    verdict = f"{mark.status.capitalize()}, {trimmed(mark.score)} of {trimmed(mark.points)}."
    _indented(f"{verdict}{mistakes} {mark.explanation}".strip(), _COLOURS.get(mark.status, ""))
