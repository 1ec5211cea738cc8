"""All that a file gives for a part, to tell whether two answers are the same. Nothing is run."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from hashlib import sha256

from autograder.answers import Answer, Written
from autograder.grading import markers
from autograder.grading.cells import Cell
from autograder.grading.echo import ECHO
from autograder.grading.effects import effects
from autograder.grading.essays import find_added
from autograder.grading.forms import cells_of, form_of, sheet_of
from autograder.grading.lines import logical_lines
from autograder.grading.pictures import pictures_elsewhere, pictures_in_place
from autograder.grading.reading import Reading, read_typed, written_text
from autograder.grading.responses import Response, assignment

_WORD = re.compile(r"\w+")
_PICTURE_MARKUP = re.compile(r"!\[[^\]\n]{0,200}\]\(|<img\s", re.IGNORECASE)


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
        response, typed = self.sheet.responses.get(part, Response()), self.readings[part].typed
        if isinstance(self._answers[part], Written):
            texts = [written_text(part, self.sheet)]
        else:
            texts = ["\n".join(lines) for lines in response.continued]
            texts += [*response.typed, *response.written, *response.computed]
        if not (any(texts) or response.earlier):  # It may stand beside its line, or be a picture.
            texts = list(typed)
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
        pieces = [self.texts(part), self.code(part), saved]
        if isinstance(self._answers[part], Written):
            pieces += self._rest_of_essay(part)
        return list(pieces) if any(pieces) else []

    def _rest_of_essay(self, part: str) -> list[list[str]]:
        other_texts = [cell.source for cell in self.other_cells]
        pictures = [*self.pictures(part), *self.other_pictures]
        if part not in self.sheet.essays.texts:  # Its place is gone, so it may stand anywhere.
            other_texts = [
                _plain(c.source) for c in self._cells if not _is_another_parts(c.source, part)
            ]
        if lacks_a_picture([*self.texts(part), *other_texts], pictures):
            pictures.append(sha256(self._content).hexdigest())
        return [other_texts, pictures]

    def pictures(self, part: str) -> list[str]:
        """Those in a written part's own place, as `data:` URIs."""
        return pictures_in_place(self._content, self._stored_name, part)

    @cached_property
    def other_pictures(self) -> list[str]:
        has_others = self.sheet.essays.others
        return pictures_elsewhere(self._content, self._stored_name) if has_others else []

    @cached_property
    def other_cells(self) -> list[Cell]:
        """What the student added elsewhere, in which a written answer may stand or go on.

        Code that an answer's cell uses belongs to that answer.
        """
        if not self.sheet.essays.others:
            return []
        added = [
            Cell(self._cells[number].is_code, text)
            for number, part, text in find_added(self._cells)
            if text and not part
        ]
        answer_cells = [_plain(cell) for cell in self.sheet.code if ECHO.search(cell)]
        used = set(_WORD.findall("\n".join(answer_cells)))
        return [cell for cell in added if not (cell.is_code and used & _names_set(cell.source))]

    @cached_property
    def _cells(self) -> list[Cell]:
        return cells_of(self._content, form_of(self._content, self._stored_name))


def lacks_a_picture(texts: Sequence[str], pictures: Sequence[str]) -> bool:
    """Whether the texts refer to more pictures than could be read, such as an SVG or a link."""
    return len(_PICTURE_MARKUP.findall("\n".join(texts))) > len(pictures)


def _is_another_parts(cell: str, part: str) -> bool:
    parts = {name for name, _, _ in ECHO.findall(cell)}
    return bool(parts) and part not in parts


def _plain(cell: str) -> str:
    """Without what names the variant."""
    return markers.VARIANT.sub("", ECHO.sub("", cell)).strip()


def _names_set(cell: str) -> set[str]:
    statements = [line.text for line in logical_lines(cell)]
    return {name for text in statements for name in (*assignment(text)[0], *effects(text).bound)}
