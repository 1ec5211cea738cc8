"""Simulated scans of a real exam are located, straightened and read, or else give doubt."""

from typing import NamedTuple

import cv2
import numpy as np
import pytest
from msgspec.structs import replace
from support import Classroom

from autograder.paper import Box, Layout, code_rects
from autograder.scanning.pages import is_blank, locate, straighten, straighten_placed
from autograder.scanning.picture import SCALE
from autograder.scanning.simulated import (
    OFFICE,
    PHONE,
    Device,
    Stroke,
    filled_in,
    id_entries,
    printed,
    scanned,
)
from autograder.scanning.ticks import ink_in, is_written_beside, read_id, read_tick
from autograder.workflow.course.layouts import layouts_of

STUDENT = "3907"


class Exam(NamedTuple):
    pages: list
    layout: Layout

    def boxes(self, page, to_tick):
        boxes = [box for boxes in self.layout.parts.values() for box in boxes]
        return [box for box in boxes if box.page == page and (box.value is not None) == to_tick]

    def filled(self, entries, number):
        return filled_in(self.pages, self.layout, entries, np.random.default_rng(1))[number - 1]

    def straight(self, page, device=OFFICE):
        picture = picture_of(page, device)
        return straighten(picture, locate(picture), self.layout)


def picture_of(page, device=OFFICE):
    return np.array(scanned(page, np.random.default_rng(2), device).convert("L"))


def painted(page, rect, shade=255):
    left, top, right, bottom = (round(each * SCALE) for each in rect)
    return cv2.rectangle(page.copy(), (left, top), (right, bottom), shade, -1)


@pytest.fixture(scope="module")
def exam(tmp_path_factory, pdflatex):
    """Page 1 has the id grid and numbers, and page 2 has boxes to tick."""
    room = Classroom(tmp_path_factory.mktemp("pages") / "course")
    (room.root / "roster.csv").write_text(f"id,name\n{STUDENT},Ann\n1234,Bob\n8851,Cy\n")
    kinds = ["bayes_rule", "independence", "separation", "markov_blanket"]
    questions = "".join(f'[[question]]\nkind = "{kind}"\n' for kind in kinds)
    room.hw1.file.write_text(f"versions = 1\n{questions}")
    room.generate("pdf", keys=False)
    pages = printed(room.hw1.handout("A", ".pdf"))
    exam = Exam(pages, layouts_of(room.hw1, locate(pages[0]).code.variant)[-1])
    assert len(exam.boxes(1, to_tick=False)) > 2 and len(exam.boxes(2, to_tick=True)) > 12
    return exam


@pytest.mark.parametrize(
    "device",
    [
        Device(skew=4, quarter_turns=2, printed_scale=0.94),
        Device(colours="black and white", quarter_turns=1),
        Device(torn_corner=1, tear=0.17),
        Device(torn_corner=3, quarter_turns=2),
        PHONE._replace(curl=0.015),
    ],
)
def test_the_id_and_the_writing_are_read_however_the_page_lay(exam, device):
    written, *empty = exam.boxes(1, to_tick=False)
    entries = id_entries(exam.layout, STUDENT, Stroke("check")) | {written: "3/8"}
    page = exam.straight(exam.filled(entries, 1), device)
    assert read_id(page, exam.layout.id_grid) == list(STUDENT)
    assert ink_in(page, written) == "written"
    assert {ink_in(page, box) for box in empty} == {"empty"}
    assert np.abs(np.array(page.frames[written]) / SCALE - written.rect).max() < 2


@pytest.mark.parametrize(
    "stroke", [Stroke("cross", 0.5, 0.7), Stroke("large cross", width=1.2), Stroke("large check")]
)
def test_ticks_are_read_and_their_neighbours_stay_empty(exam, stroke):
    boxes = exam.boxes(2, to_tick=True)
    page = exam.straight(exam.filled(dict.fromkeys(boxes[::3], stroke), 2))
    expected = ["empty" if at % 3 else "ticked" for at in range(len(boxes))]
    assert [read_tick(page, box) for box in boxes] == expected


@pytest.mark.parametrize(
    "stroke",
    [
        *map(Stroke, ["filled", "scribbled", "slash", "dot", "stray curve", "check beside"]),
        *map(Stroke, ["circled box", "circled label", "underlined label", "struck out"]),
        Stroke("cross", darkness=0.15),
    ],
)
def test_any_other_mark_goes_to_a_person(exam, stroke):
    marked = exam.boxes(2, to_tick=True)[::5]
    page = exam.straight(exam.filled(dict.fromkeys(marked, stroke), 2))
    assert {read_tick(page, box) for box in marked} == {"doubtful"}


def test_a_row_of_the_id_with_no_tick_or_two_gives_no_character(exam):
    grid = exam.layout.id_grid
    entries = dict.fromkeys([grid[0][3], grid[0][4], grid[3][2]], Stroke())
    page = exam.straight(exam.filled(entries | {grid[1][5]: Stroke("filled")}, 1))
    assert read_id(page, grid) == [None, None, "", "2"]


def test_a_tick_that_is_much_paler_than_the_others_may_have_been_erased(exam):
    dark, pale = exam.boxes(2, to_tick=True)[:8:4]
    pencil = {pale: Stroke("cross", 0.4)}
    assert read_tick(exam.straight(exam.filled(pencil, 2)), pale) == "ticked"
    page = exam.straight(exam.filled(pencil | {dark: Stroke("cross", 0.9)}, 2))
    assert [read_tick(page, dark), read_tick(page, pale)] == ["ticked", "doubtful"]


def test_a_cross_with_a_third_stroke_is_doubtful(exam):
    boxes, page = exam.boxes(2, to_tick=True)[::2], exam.pages[1].copy()
    for box in boxes:
        left, top, right, bottom = (round(each * SCALE) for each in box.rect)
        cv2.line(page, (left + 3, top + 3), (right - 3, bottom - 3), 30, 2)
        cv2.line(page, (left + 3, bottom - 3), (right - 3, top + 3), 30, 2)
    assert read_tick(exam.straight(page), boxes[0]) == "ticked"
    for box in boxes:
        left, top, right, bottom = (round(each * SCALE) for each in box.rect)
        cv2.line(page, (left, (top + bottom) // 2), (right, (top + bottom) // 2), 30, 1)
    straight = exam.straight(page)
    assert {read_tick(straight, box) for box in boxes} == {"doubtful"}


@pytest.mark.parametrize("device", [Device(colours="black and white", printed_scale=0.94), PHONE])
def test_neither_print_nor_ticks_are_taken_for_handwriting_beside_a_box(exam, device):
    ticks = dict.fromkeys(exam.boxes(2, to_tick=True)[::3], Stroke("large check"))
    for number in (1, 2):
        page = exam.straight(exam.filled(ticks, number), device)
        parts = [boxes for boxes in exam.layout.parts.values() if boxes[0].page == number]
        assert not any(is_written_beside(page, exam.layout, boxes) for boxes in parts)


def test_a_box_that_is_torn_or_covered_is_never_empty(exam):
    whole, *_, torn = exam.boxes(1, to_tick=False)
    left, top, right, bottom = torn.rect
    page = painted(exam.pages[0], ((left + right) / 2, top - 1, right + 30, bottom + 3))
    left, top, right, _ = exam.layout.id_grid[0][0].rect
    bottom = exam.layout.id_grid[-1][0].rect[3]
    # Without its first column, the grid would fit just as well one box further on.
    straight = exam.straight(painted(page, (left - 1, top - 1, right + 1, bottom + 1)))
    assert [ink_in(straight, whole), ink_in(straight, torn)] == ["empty", "doubtful"]
    assert read_id(straight, exam.layout.id_grid) == [None] * len(STUDENT)


@pytest.mark.parametrize("device", [Device(quarter_turns=2, torn_corner=3), PHONE])
def test_a_page_without_its_codes_is_read_once_it_is_placed(exam, device):
    page = exam.filled(id_entries(exam.layout, STUDENT), 1)
    for rect in code_rects(exam.layout.size):
        page = painted(page, rect, 90)
    picture = picture_of(page, device)
    assert locate(picture) is None and not is_blank(picture)
    assert read_id(straighten_placed(picture, exam.layout, 1), exam.layout.id_grid) == list(STUDENT)
    misplaced = straighten_placed(picture, exam.layout, 2)
    assert {read_tick(misplaced, box) for box in exam.boxes(2, to_tick=True)} == {"doubtful"}


def test_a_page_whose_boxes_lie_alike_both_ways_up_is_not_guessed_at(exam):
    box = exam.boxes(1, to_tick=False)[0]
    layout = replace(exam.layout, parts={"q1": [box]}, id_grid=[])
    both_ways = np.minimum(exam.pages[0], exam.pages[0][::-1, ::-1])
    assert straighten_placed(picture_of(exam.pages[0]), layout, 1).shows(box)
    assert not straighten_placed(picture_of(both_ways), layout, 1).shows(box)


def test_two_pages_in_one_picture_and_a_code_that_shows_through_name_no_page(exam):
    assert locate(exam.pages[1]).code.page == 2
    assert locate(np.hstack(exam.pages[:2])) is None
    assert locate(255 - ~exam.pages[0][:, ::-1] // 4) is None


def test_a_back_is_blank_unless_someone_wrote_on_it(exam):
    back = 255 - ~cv2.GaussianBlur(exam.pages[0][:, ::-1], (0, 0), 1) // 12
    pencil = {Box(1, (200, 400, 212, 412)): Stroke("cross", 0.4)}
    (written,) = filled_in([back], exam.layout, pencil, np.random.default_rng(1))
    assert is_blank(picture_of(back))
    assert not is_blank(picture_of(written))
    assert not is_blank(np.zeros_like(back))
