"""The entries of results.json. A student sees at once only those that `visible` makes."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from autograder.answers import Function, Written
from autograder.exact import trimmed
from autograder.grading.marks import Mark, total
from autograder.question import Part
from autograder.workflow.hosted.verdict import Echo

Test = dict[str, Any]
_VERDICTS = {
    "correct": "Correct.",
    "partial": "Partly right.",
    "wrong": "Wrong.",
    "blank": "Not answered.",
}
NOT_FINAL = {
    "output": "NOT FINAL: this submission waits for staff. The autograder's total leaves out "
    "what they have to mark."
}
"""Heads the page. Students may see it at once, so it must not depend on a key."""


def results(tests: Sequence[Test], score: Fraction, **for_staff: object) -> dict[str, Any]:
    return {
        "score": _number(score),
        "visibility": "after_published",
        "stdout_visibility": "after_published",
        "test_name_format": "text",
        "test_output_format": "text",
        "extra_data": for_staff,
        "tests": tests,
    }


def unmarked(problem: Sequence[str], for_staff: str = "") -> dict[str, Any]:
    """Gradescope has no way to give no score. But while a test is hidden, it shows no total."""
    lines = [
        *problem,
        "",
        "This is not a zero. Upload it again once that is put right, or tell staff.",
    ]
    note = f"The score of 0 was not earned: this waits for staff. {for_staff}".strip()
    tests = [
        visible("Your submission could not be marked", lines, passed=False),
        _test("Waiting for staff", [note], "hidden", passed=False),
    ]
    return results(tests, Fraction(0), status="review") | NOT_FINAL


def failed() -> dict[str, Any]:
    problem = "The autograder failed, through no fault of yours."
    return unmarked([problem], "The autograder's output says why it failed.")


def visible(name: str, lines: Sequence[str], *, passed: bool) -> Test:
    return _test(name, lines, "visible", passed=passed)


def _test(name: str, lines: Sequence[str], visibility: str, *, passed: bool) -> Test:
    status = "passed" if passed else "failed"
    return {"name": name, "output": "\n".join(lines), "status": status, "visibility": visibility}


def how_it_was_read(code: str, echoes: Sequence[Echo]) -> Test:
    lines, sound = zip(*map(_echo, echoes), strict=True)
    named = [f"{echo.name}: {line}" for echo, line in zip(echoes, lines, strict=True)]
    closing = "This does not say whether answers are right. Marks appear when staff publish them."
    return visible(
        "How your answers were read", [f"Variant {code}", *named, "", closing], passed=all(sound)
    )


def _echo(echo: Echo) -> tuple[str, bool]:
    """A line, and whether the student can leave the part as it is."""
    _, answer, reading = echo
    typed = " and ".join(reading.typed)
    if reading.if_right:
        return f"{answer.display(reading.if_right[0][1])} (saved output; no code is run here)", True
    if reading.staff and not isinstance(answer, Function):
        remedy = "Type the value, or run the notebook and save it with its outputs."
        return (
            f"PROBLEM with {typed}: No code is run here, and no one value is saved. {remedy}",
            False,
        )
    if reading.doubt:
        return f"PROBLEM{f' with {typed}' if typed else ''}: {reading.doubt}", False
    if reading.value is None:
        return "not answered", False
    if isinstance(answer, Written):
        return f"a written answer of {len(reading.value.split())} words, for staff to mark", True
    return f"{answer.display(reading.value)} ({reading.source})", True


def waiting(marks: Sequence[Mark], holds: Sequence[str]) -> list[Test]:
    """One test tells the student. The other is hidden for good, and so hides the total."""
    lines, pending = list(holds), [mark for mark in marks if mark.status == "review"]
    if pending:
        points = trimmed(sum((mark.points for mark in pending), Fraction(0)))
        names = ", ".join(mark.name for mark in pending)
        lines.append(f"Not marked yet, and not marked wrong: {names}. Points at stake: {points}.")
    name = f"Waiting for staff: {so_far(marks)} so far, which is not final"
    note = "This test hides the autograder's total from the student. Mark what waits by hand."
    return [
        _test(name, lines, "after_published", passed=False),
        _test("The total is not final", [note], "hidden", passed=False),
    ]


def needs_staff(echo: Echo) -> bool:
    """Whether that is plain without the key."""
    if isinstance(echo.answer, Written) and echo.reading.value is not None:
        return True
    return bool(echo.reading.doubt) and not echo.reading.if_right


def so_far(marks: Sequence[Mark]) -> str:
    return f"{trimmed(total(marks))} of {trimmed(sum((m.points for m in marks), Fraction(0)))}"


def scored(part: Part, mark: Mark) -> Test:
    given = [f"You wrote: {typed}" for typed in mark.typed]
    if mark.read is not None and [mark.shown] != mark.typed:
        given.append(f"Read as: {mark.shown} ({mark.source})")
    if mark.status == "review":
        lines = ["Staff have to mark this. It has not been marked wrong.", mark.remark, *given]
        return _test(f"{mark.name}: waiting for staff", lines, "after_published", passed=False)
    verdict = "" if mark.decided in ("dropped", "credited") else _VERDICTS[mark.status]
    lines = [f"{verdict} {mark.explanation}".strip(), *given]
    answer, is_other = part.answer, mark.carried_forward or mark.decided == "accepted"
    if (mark.status != "correct" or is_other) and not isinstance(answer, Written | Function):
        which = "The answer" if answer.is_unique() else "One right answer"
        lines.append(f"{which} is {answer.display_key()}.")
    lines += [f"Possible mistake: {mistake.replace('-', ' ')}." for mistake in mark.mistakes]
    test = _test(mark.name, lines, "after_published", passed=mark.status == "correct")
    return test | {"score": _number(mark.score), "max_score": _number(mark.points)}


def _number(value: Fraction) -> float:
    return float(trimmed(value, 4))
