"""All that a file holds for a part. Marks, groups, forms and pages go by it. Nothing is run."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from hashlib import sha256
from typing import Any

from msgspec.structs import replace

from autograder.answers import Answer, Function, Written
from autograder.grading import markers
from autograder.grading.cells import Cell, whole_cells
from autograder.grading.echo import ECHO
from autograder.grading.essays import Added, find_added
from autograder.grading.forms import cells_of, form_of, sheet_with
from autograder.grading.held import Dropped, Held, OtherCell
from autograder.grading.pictures import Pictures, checked, drawn_by, pictures_among
from autograder.grading.reading import Reading, distinct, read_typed, written_text
from autograder.grading.renamed import renamed_functions
from autograder.grading.responses import Response, variant_codes, without_answer
from autograder.grading.uses import plain, with_helpers

# A download spells it so, where a line of a written answer looks like `q1 = 3`.
_SPELT_Q = re.compile(r"&#(81|113);(?=\d)")


class Given:
    """One notebook or form. `answers` are those of its variant, by the names of their parts."""

    def __init__(self, answers: Mapping[str, Answer], content: bytes, stored_name: str) -> None:
        self._answers, self._content = answers, content
        self.form = form_of(content, stored_name)
        self.cells = cells_of(content, self.form)
        self.sheet = sheet_with(self.cells, self.form)
        self._held: dict[str, Held] = {}

    @cached_property
    def readings(self) -> dict[str, Reading]:
        return read_typed(self._answers, self.sheet)

    @property
    def has_taken_over(self) -> bool:
        """Whether it has all of the portal's earlier attempts that the student did not clear."""
        return bool(self.form and self.form.format > 1)

    def held(self, part: str) -> Held:
        if part not in self._held:
            is_written = isinstance(self._answers[part], Written)
            self._held[part] = self._essay(part) if is_written else self._answer(part)
        return self._held[part]

    def written(self) -> list[Held]:
        return [self.held(n) for n, answer in self._answers.items() if isinstance(answer, Written)]

    def carried(self, part: str) -> list[Dropped]:
        """What a form has from earlier attempts, and could not put into a field."""
        return self.form.earlier.get(part, []) if self.form else []

    def drawn(self) -> tuple[str, ...]:
        """The pictures that are outputs of code."""
        if not any(b'"image/' in bytes(cell.outputs) for cell in self.cells):
            return ()
        return checked(uri for cell in self._whole_cells for uri in drawn_by(cell))

    def everything(self) -> Held:
        """All that the student added, for whichever part, but for short answers that are typed."""
        whole = {n: cell.source for n, cell in enumerate(self.cells) if not _is_ours(cell)}
        pieces = [piece for piece in self._added if piece.text and piece.cell not in whole]
        for number, cell in enumerate(self.cells):
            readings = [self.readings.get(part) for part, _, _ in ECHO.findall(cell.source)]
            if any(reading and reading.needs_run for reading in readings):
                whole[number] = plain(cell.source)
        ours = {p.cell for p in self._added if not (p.text or self.cells[p.cell].is_code)}
        pieces = [piece for piece in pieces if piece.cell not in whole]
        pieces += [Added(n, "", text) for n, text in whole.items() if n not in ours]
        held = self._among(sorted(pieces))
        typed = [self.held(p) for p in self.form.essays if p in self._answers] if self.form else []
        texts = [OtherCell(False, text) for own in typed for text in own.texts]
        return Held(
            other_cells=(*held.other_cells, *texts),
            other_pictures=(*held.other_pictures, *[uri for own in typed for uri in own.pictures]),
        )

    def own_code(self) -> list[str]:
        """All the code cells, but for a question's data and the answers that are only typed."""
        cells = [plain(cell) for cell in self.sheet.code if markers.GIVEN not in cell]
        for part, response in self.sheet.responses.items():
            if part in self._answers and not self.readings[part].needs_run:
                below = {line for lines in response.continued for line in lines[1:]}
                cells = [without_answer(cell, part, below) for cell in cells]
        return cells

    def _answer(self, part: str) -> Held:
        reading, code = self.readings[part], self.sheet.code
        response = self.sheet.responses.get(part, Response())
        texts = ["\n".join(lines) for lines in response.continued]
        texts += [*response.typed, *response.written, *response.computed]
        if not any(texts) and reading.typed != distinct(self.sheet.dynamic):
            texts = list(reading.typed)  # It is a function, or stands beside its line.
        held = Held(tuple(dict.fromkeys(filter(None, texts))))
        if reading.needs_run:
            needed = with_helpers([c for c in code if not _is_another_parts(c, part)], code)
            cells = tuple(plain(cell) for cell in code if cell in needed)
            return replace(held, code=cells, unseen=tuple(self.sheet.saved.get(part, [])))
        is_function = isinstance(self._answers[part], Function)
        if is_function and (renamed := renamed_functions(part, self._answers, self.sheet)):
            added = [cell for cell in code if markers.IN_CODE not in cell]
            needed = with_helpers(list(renamed.values()), added)
            found = [plain(cell) for cell in (*code, *self.sheet.quoted_code) if cell in needed]
            return Held(other_cells=tuple(OtherCell(True, cell) for cell in found))
        return held

    def _essay(self, part: str) -> Held:
        if self.form and part in self.form.essays:
            pictures = Pictures(checked(photo.uri for photo in self.form.photos.get(part, [])))
        else:
            pictures = self._pictures([piece for piece in self._added if piece.part == part])
        text = pictures.taken_from(written_text(part, self.sheet))
        text = _SPELT_Q.sub(lambda found: chr(int(found[1])), text)
        held = self._elsewhere(part) if part in self.sheet.essays.texts else self._anywhere(part)
        held = replace(held, texts=(text,) if text else (), pictures=pictures.uris)
        if held.links_a_picture:  # Nothing tells what it shows.
            return replace(held, unseen=(sha256(self._content).hexdigest(),))
        return held

    def _elsewhere(self, part: str) -> Held:
        if not self.sheet.essays.others - {part}:
            return Held()
        return self._among([piece for piece in self._added if piece.may_answer(part)])

    def _anywhere(self, part: str) -> Held:
        """For a written part whose place is gone."""
        pieces = [piece for piece in self._added if piece.may_answer(part)] or [
            Added(number, "", cell.source)
            for number, cell in enumerate(self.cells)
            if not (self._added or _is_ours(cell))
        ]
        rest = [plain(c.source) for c in self.cells if not _is_another_parts(c.source, part)]
        return replace(self._among(pieces), unseen=(sha256(repr(rest).encode()).hexdigest(),))

    def _among(self, pieces: Sequence[Added]) -> Held:
        pictures = self._pictures(pieces)
        cells = [OtherCell(self.cells[p.cell].is_code, pictures.taken_from(p.text)) for p in pieces]
        return Held(other_cells=tuple(c for c in cells if c.source), other_pictures=pictures.uris)

    def _pictures(self, pieces: Sequence[Added]) -> Pictures:
        return pictures_among(pieces, self._whole_cells) if pieces else Pictures()

    @cached_property
    def _added(self) -> list[Added]:
        return find_added(self.cells)

    @cached_property
    def _whole_cells(self) -> list[dict[str, Any]]:
        return whole_cells(self._content)


def _is_another_parts(cell: str, part: str) -> bool:
    parts = {name for name, _, _ in ECHO.findall(cell)}
    return bool(parts) and part not in parts


def _is_ours(cell: Cell) -> bool:
    is_marked = markers.IN_MARKDOWN in cell.source or markers.IN_CODE in cell.source
    return bool(is_marked or ECHO.search(cell.source) or variant_codes([cell]))
