"""A notebook's code, made ready to run.

Typed answers are bound as they were read, so `2^5-1` is 31 there too, and left-over dots and empty
stubs assign nothing.
"""

import re
import textwrap
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from autograder.answers import Answer, Assignment, Function, UnreadableError
from autograder.grading.echo import is_own_cell
from autograder.grading.effects import parse
from autograder.grading.lines import Line, logical_lines
from autograder.grading.reading import continuation
from autograder.grading.renamed import stub_pattern
from autograder.grading.responses import Response, Sheet, assignment
from autograder.grading.sandbox.protocol import Calls, Job

# These change no value, and starting IPython for them would take longer than the rest of the run.
_IDLE_MAGIC = re.compile(
    r"[%!]\s*(?:pip3?|conda|mamba|apt(?:-get)?|python3? -m pip|matplotlib|config"
    r"|(?:load_ext |reload_ext )?autoreload)\b|%%time$"
)
_NEEDS_IPYTHON = re.compile(r"^[%!?]|\?$|^[\w, ]+= ?(?:[%!]|_+\d*$)|\b(?:get_ipython|await|Out)\b")
_ALIASES = re.compile(r"(?:[^\W\d]\w* ?=(?!=) ?)*")


class Script:
    def __init__(
        self,
        sheet: Sheet,
        answers: Mapping[str, Answer],
        typed: Mapping[str, Any],
        computed: Collection[str],
    ) -> None:
        self._sheet, self._answers, self._computed = sheet, answers, computed
        self._functions = {n: a for n, a in answers.items() if isinstance(a, Function)}
        self._bindings = dict.fromkeys(answers, "...")
        self._rest_of_answers: set[str] = set()
        """Lines on which a typed answer goes on. They are seldom Python."""
        for name, value in typed.items():
            response = sheet.responses.get(name, Response())
            rest = [
                line
                for first, *below in response.continued
                for line in continuation(answers[name], first, below)
            ]
            text = response.typed[0] if response.typed and not rest else ""
            self._bindings[name] = answers[name].python(value, text)
            self._rest_of_answers.update(response.typed, rest)
        self._needs_ipython = False
        self.fresh_starts: set[tuple[str, int]] = set()
        """Each computed part, with the cells that assign to it without using its earlier value."""
        first = "\n".join(f"{name} = {text}" for name, text in self._bindings.items())
        self._cells = [first, *[self._cell(n, code) for n, code in enumerate(sheet.code, start=1)]]

    def job(self) -> Job:
        calls = [
            Calls(
                part,
                function.name,
                self._own_cell(part),
                [case.arguments for case in function.cases],
                function.ruled_out,
            )
            for part, function in self._functions.items()
            if part in self._computed
        ]
        watched = [name for name in self._computed if name not in self._functions]
        return Job(self._cells, self._needs_ipython, watched, calls)

    def _own_cell(self, part: str) -> int:
        cells = enumerate(self._sheet.code, start=1)
        return next((number for number, code in cells if is_own_cell(code, part)), -1)

    def _cell(self, number: int, source: str) -> str:
        source = textwrap.dedent(source)
        for function in self._functions.values():
            source = stub_pattern(function.name).sub("", source)
        pieces, position, in_answer = [], 0, False
        for line in logical_lines(source):
            goes_on = in_answer and line.text in self._rest_of_answers
            in_answer = goes_on or bool(assignment(line.text)[0])
            replacement = "pass" if goes_on else self._statement(number, line)
            if replacement is not None:
                before = source[position : line.start]
                pieces += [before if line.nested else before.rstrip(" \t"), replacement]
                position = line.end
        return "".join([*pieces, source[position:]])

    def _statement(self, cell: int, line: Line) -> str | None:
        """What to run in place of the statement, if not itself."""
        if line.text.startswith("show_answer(") or _IDLE_MAGIC.match(line.text):
            return "pass"
        names, text = assignment(line.text)
        if not names or not self._answers.keys() >= set(names):
            self._needs_ipython |= bool(_NEEDS_IPYTHON.search(line.text))
            return None
        if not any(name in self._computed for name in names):
            aliases = self._aliases(names[0], text)
            return "; ".join(f"{name} = {aliases}{self._bindings[name]}" for name in names)
        if not text:
            return None if line.text.endswith(("None", '""', "''")) else "pass"
        if not line.nested:
            fresh = [name for name in names if not re.search(rf"\b{name}\b", text)]
            self.fresh_starts.update((name, cell) for name in fresh)
        statement = " = ".join([*names, self._start_value(names[0], text)])
        self._needs_ipython |= bool(_NEEDS_IPYTHON.search(statement))
        return statement

    def _aliases(self, name: str, text: str) -> str:
        """Later code may use the p of `q3 = p = 0.7`."""
        found = _ALIASES.match(text)
        if not found or not found[0] or isinstance(self._answers[name], Assignment):
            return ""
        return found[0] if parse(f"{found[0]}0") else ""

    def _start_value(self, name: str, text: str) -> str:
        """A typed value that code goes on to change. A string may be meant as one, so it stays."""
        if text in self._sheet.responses[name].typed and text[0] not in "\"'":
            with suppress(UnreadableError):
                return self._answers[name].python(self._answers[name].read(text), text)
        return text
