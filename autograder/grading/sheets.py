"""Reading every part of a notebook. Grading and `check` both come through here."""

from collections.abc import Callable, Mapping, Sequence

from autograder.answers import Answer, Written
from autograder.grading.computed import read_computed
from autograder.grading.held import Held
from autograder.grading.reading import Reading, distinct, read_typed, unanswered
from autograder.grading.responses import Sheet
from autograder.grading.sandbox import Sandbox


def read_sheet(answers: Mapping[str, Answer], sheet: Sheet, sandbox: Sandbox) -> dict[str, Reading]:
    readings = read_typed(answers, sheet)
    if any(reading.needs_run for reading in readings.values()):
        readings |= read_computed(answers, sheet, readings, sandbox)
    return readings


def read_attempts(
    answers: Mapping[str, Answer],
    sheets: Sequence[Sheet],
    sandbox: Sandbox,
    dropped: Callable[[str], Sequence[Held]] = lambda part: (),
) -> dict[str, Reading]:
    """Nothing says which of the `sheets` counts, so they must agree.

    `dropped` tells what only earlier attempts hold for a part.
    """
    readings, *others = [read_sheet(answers, sheet, sandbox) for sheet in sheets]
    if others:
        readings = {n: _agreed([attempt[n] for attempt in (readings, *others)]) for n in answers}
    for name, reading in readings.items():
        is_blank = not reading.typed and (
            isinstance(answers[name], Written) or reading == Reading()
        )
        if is_blank and (earlier := dropped(name)):
            readings[name] = unanswered(answers[name], earlier)
    return readings


def _agreed(readings: Sequence[Reading]) -> Reading:
    if len({(reading.value, reading.doubt, tuple(reading.if_right)) for reading in readings}) == 1:
        return readings[0]
    typed = [text for reading in readings for text in reading.typed or ["..."]]
    return Reading(distinct(typed), doubt="The files that were handed in differ on this part.")
