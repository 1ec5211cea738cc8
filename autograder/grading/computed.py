"""The values of computed answers, from a run in the sandbox and from saved outputs."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from autograder.answers import Answer, Function, NodeCycle, NodeOrder, NodePath, UnreadableError
from autograder.answers.function import Behaviour
from autograder.grading.reading import Reading, definitions, distinct
from autograder.grading.responses import Sheet
from autograder.grading.sandbox import NoSandboxError, Run, Sandbox
from autograder.grading.script import Script

_NO_VALUE = "Running the notebook gives it no value."
_NOT_THE_FUNCTIONS_FAULT = ("ImportError", "ModuleNotFoundError", "NameError")


def read_computed(
    answers: Mapping[str, Answer], sheet: Sheet, readings: Mapping[str, Reading], sandbox: Sandbox
) -> dict[str, Reading]:
    """New readings for the parts that need a run."""
    computed = [name for name, reading in readings.items() if reading.needs_run]
    typed = {name: reading.value for name, reading in readings.items() if reading.value is not None}
    script = Script(sheet, answers, typed, computed)
    saved = {name: _readable(answers[name], sheet.saved.get(name, [])) for name in computed}
    try:
        run = sandbox.run(script.job())
    except NoSandboxError as error:
        doubt = "It takes code to work this answer out, and no code could be run."
        return {
            name: Reading(
                readings[name].typed, None, doubt, if_right=_only(saved[name]), staff=str(error)
            )
            for name in computed
        }
    failure, results = _failure(run, sheet), {}
    for name in computed:
        answer, shown = answers[name], readings[name].typed
        if isinstance(answer, Function):
            reading = _function(name, answer, sheet, run, failure)
        else:
            reading = _value(answer, *_history(name, run, script), saved[name], failure)
            # Only `exec` or the like could have answered, and it did not.
            if reading.doubt == _NO_VALUE and shown == distinct(sheet.dynamic):
                shown, reading = (), Reading()
        results[name] = reading._replace(typed=shown)
    return results


def _readable(answer: Answer, texts: Sequence[str]) -> list[Any]:
    values = []
    for text in dict.fromkeys(texts):
        with suppress(UnreadableError):
            values.append(_read(answer, text))
    return list(dict.fromkeys(values))


def _read(answer: Answer, text: str) -> Any:
    if text == "None" or (
        isinstance(answer, NodePath | NodeOrder | NodeCycle)
        and text.startswith("{")
        and "," in text
    ):
        raise UnreadableError("It has the wrong shape.")
    return answer.read(text)


def _only(saved: Sequence[Any]) -> list[tuple[str, Any]]:
    """Never the better of two."""
    return [("saved output", saved[0])] if len(saved) == 1 else []


def _failure(run: Run, sheet: Sheet) -> str:
    """The first cell that failed on its last turn."""
    for cell, error in sorted({step.cell: step.error for step in run.cells}.items()):
        if error:
            source = sheet.code[cell - 1] if 0 < cell <= len(sheet.code) else ""
            lines = [line for line in source.splitlines() if line.strip() and line[0] != "#"]
            which = f"The cell that begins `{lines[0][:60].strip()}`" if lines else "A cell"
            return f"{which} failed ({error})."
    return ""


def _history(name: str, run: Run, script: Script) -> tuple[list[str], list[str]]:
    """Every value that the part took, and those that it was left with, the last one last.

    A value is left behind when another cell assigns to the part afresh.
    """
    passed, left = ["..."], []
    for step in run.cells:
        if (name, step.cell) in script.fresh_starts and not step.error:
            left.append(passed[-1])
        passed.append(step.values.get(name, passed[-1]))
    earlier = [text for text in left if text not in ("...", "None")]
    return list(dict.fromkeys(passed)), [*earlier, passed[-1]]


def _value(
    answer: Answer, passed: list[str], left: list[str], saved: list[Any], failure: str
) -> Reading:
    def listed(values: Sequence[Any]) -> str:
        return " and ".join(distinct([answer.display(value) for value in values]))

    def doubted(doubt: str, if_right: list[tuple[str, Any]]) -> Reading:
        return Reading(doubt=f"{failure} {doubt}".strip(), if_right=if_right)

    fallback = _only(saved) if failure else []
    if left[-1] == "...":
        return doubted(_NO_VALUE, _only(saved))
    try:
        value = _read(answer, left[-1])
    except UnreadableError as error:
        return doubted(f"Running the notebook gives {distinct(left[-1:])[0]}. {error}", fallback)
    offered = _readable(answer, left)
    if any(not answer.same(other, value) for other in offered):
        return doubted(f"The notebook gives different answers: {listed(offered)}.", [])
    taken = _readable(answer, passed)
    if stale := [shown for shown in saved if not any(answer.same(shown, seen) for seen in taken)]:
        doubt = f"A run gives {listed([value])}, but the saved output shows {listed(stale)}."
        return doubted(doubt, fallback)
    if failure:
        return doubted(
            f"That may be why the run gives {listed([value])}.", [("run", value), *fallback]
        )
    # Starting from zero or an empty list is working; any other change may be an accident.
    earlier = [seen for seen in taken if seen or isinstance(seen, bool) or seen in saved]
    if earlier := [seen for seen in earlier if not answer.same(seen, value)]:
        doubt = f"A later cell changes it from {listed(earlier)} to {listed([value])}."
        return doubted(doubt, [("run", value)])
    return Reading(value=value, source="run")


def _function(name: str, answer: Function, sheet: Sheet, run: Run, failure: str) -> Reading:
    """It is tried after its own cell and at the end, as later cells may supply or spoil helpers."""
    trials = [calls for calls in run.calls if calls.part == name]
    if library := next((trial.library for trial in trials if trial.library), ""):
        return Reading(doubt=f"The function calls {library}, which this question rules out.")
    whole = [t for t in trials if not t.error and len(t.outcomes) == len(answer.cases)]
    if not whole:
        why = trials[-1].error if trials else "The run ended before the function was tried."
        return Reading(doubt=f"{failure} {why}".strip())
    doubts, behaviours = [failure], list(dict.fromkeys(Behaviour(t.outcomes) for t in whole))
    if len(set(definitions(answer.name, sheet))) > 1:
        behaviours = [Behaviour(whole[-1].outcomes)]
        doubts.append(f"Several cells define {answer.name}; the last one was tried.")
    behaviours = [b for b in behaviours if not _lacks(b)] or behaviours[-1:]
    if lacking := _lacks(behaviours[0]):
        doubts.append(f"The function fails with {lacking}.")
    elif len(behaviours) > 1:
        doubts.append("A later cell changes what the function does.")
    if not any(doubts):
        return Reading(value=behaviours[0], source="run")
    doubts += [f"It {answer.display(behaviours[0])}."] if answer.cases else []
    return Reading(doubt=" ".join(doubts).strip(), if_right=[("run", b) for b in behaviours])


def _lacks(behaviour: Behaviour) -> str:
    errors = (outcome.error for outcome in behaviour.outcomes)
    return next((error for error in errors if error.startswith(_NOT_THE_FUNCTIONS_FAULT)), "")
