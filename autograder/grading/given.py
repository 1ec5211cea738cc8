"""All that a file gives for a part, to tell whether two answers are the same. Nothing is run."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from autograder.answers import Answer, Written
from autograder.grading import markers
from autograder.grading.cells import read_cells
from autograder.grading.echo import ECHO
from autograder.grading.effects import effects
from autograder.grading.forms import sheet_of
from autograder.grading.lines import logical_lines
from autograder.grading.reading import Reading, read_typed
from autograder.grading.responses import Response, assignment

_WORD = re.compile(r"\w+")


class Given:
    """One notebook or form. `answers` are those of its variant, by the names of their parts."""

    def __init__(self, answers: Mapping[str, Answer], content: bytes, stored_name: str) -> None:
        self._answers, self._content, self._stored_name = answers, content, stored_name
        self.sheet = sheet_of(content, stored_name)

    @cached_property
    def readings(self) -> dict[str, Reading]:
        return read_typed(self._answers, self.sheet)

    def texts(self, part: str) -> list[str]:
        """What stands in the part's own place, in full. It is empty if the part is blank."""
        response = self.sheet.responses.get(part, Response())
        if isinstance(self._answers[part], Written):
            texts = [self.sheet.essays.texts.get(part, "")]
        else:
            texts = ["\n".join(lines) for lines in response.continued]
        texts += [*response.typed, *response.written, *response.computed]
        if not any(texts):
            texts = response.stray or list(self.readings[part].typed)
        return list(dict.fromkeys(filter(None, texts)))

    def code(self, part: str) -> list[str]:
        """The cells that compute the part: all but those of other parts that it does not use."""
        if not self.readings[part].needs_run:
            return []
        cells = self.sheet.code
        needed = [cell for cell in cells if not _is_another_parts(cell, part)]
        while True:
            words = set(_WORD.findall("\n".join(map(_plain, needed))))
            used = [cell for cell in cells if cell not in needed and words & _names_set(cell)]
            if not used:
                return [_plain(cell) for cell in cells if cell in needed]
            needed += used

    def own_code(self) -> list[str]:
        """All the code cells, but for those with a question's data."""
        return [_plain(cell) for cell in self.sheet.code if markers.GIVEN not in cell]

    def everything(self, part: str) -> list[Sequence[str]]:
        """It is empty if the part is blank."""
        saved = self.sheet.saved.get(part, []) if self.readings[part].needs_run else []
        pieces = [self.texts(part), self.code(part), saved, self._elsewhere(part)]
        return list(pieces) if any(pieces) else []

    def _elsewhere(self, part: str) -> list[str]:
        """The cells in which a written answer may stand or go on, if there are any."""
        essays = self.sheet.essays
        is_in_place = part in essays.texts and not essays.others
        if is_in_place or not isinstance(self._answers[part], Written):
            return []
        sources = [cell.source for cell in read_cells(self._content)]
        return [_plain(source) for source in sources if not _is_another_parts(source, part)]


def _is_another_parts(cell: str, part: str) -> bool:
    parts = {name for name, _, _ in ECHO.findall(cell)}
    return bool(parts) and part not in parts


def _plain(cell: str) -> str:
    """Without what names the variant."""
    return markers.VARIANT.sub("", ECHO.sub("", cell)).strip()


def _names_set(cell: str) -> set[str]:
    statements = [line.text for line in logical_lines(cell)]
    return {name for text in statements for name in (*assignment(text)[0], *effects(text).bound)}
