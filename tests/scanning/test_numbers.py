"""Reading simulated handwriting with the real model. The benchmark measures the rates."""

import cv2
import numpy as np
import pytest

from autograder.scanning.handwriting import crossed_out, handwritten
from autograder.scanning.numbers import read_numbers

WIDTH, HEIGHT, MARGIN = 200, 50, 12


def write(text, seed=0, width=WIDTH, **options):
    return handwritten(text, (width, HEIGHT), np.random.default_rng(seed), **options)


def boxed(writing, shift=(0, 0)):
    crop = np.roll(np.pad(writing, MARGIN, constant_values=255), shift, axis=(0, 1))
    cv2.rectangle(crop, (MARGIN, MARGIN), (MARGIN + WIDTH, MARGIN + HEIGHT), 60, 1)
    return cv2.GaussianBlur(crop, (0, 0), 0.5)


def read(crop, right=None):
    """With no `right`, every text is."""
    return read_numbers([crop], [lambda text: right in (None, text)])[0]


def extent(writing):
    left, top, width, height = cv2.boundingRect((writing < 128).astype(np.uint8))
    return left, top, left + width, top + height


@pytest.mark.parametrize(
    "text", ["7", "110", "0.375", "0.37512", "0,375", ".375", "-1.25", "9/35", "11/17", "37.5%"]
)
def test_a_right_number_is_confirmed_as_it_is_written(text):
    assert read(boxed(write(text)), text) == (text, True, False)


@pytest.mark.parametrize("text", ["3/8", "-12/35"])
def test_a_stacked_fraction_is_read_with_a_slash(text):
    assert read(boxed(write(text, stacked=True)), text)[:2] == (text, True)


def test_pencil_is_confirmed():
    assert read(boxed(255 - (255 - write("0.375")) // 3), "0.375").is_sure


@pytest.mark.parametrize("slip", ["0.875", "0.35", "0.3375", "0.357", "-0.375", "0375"])
def test_a_slip_is_proposed_as_it_is_written_whatever_the_key(slip):
    assert read(boxed(write(slip)), "0.375")[:2] == (slip, False)


def test_a_long_stroke_among_decimals_is_a_slash():
    writing = np.full((HEIGHT, WIDTH), 255, np.uint8)
    for text, left in (("0.3", 30), ("5", 96)):
        cv2.putText(writing, text, (left, 36), cv2.FONT_HERSHEY_SIMPLEX, 1, 0, 1)
    cv2.line(writing, (86, 8), (84, 44), 0, 2)
    assert read(boxed(writing), "0.315")[:2] == ("0.3/5", False)


def test_each_box_of_a_batch_has_its_own_key():
    crops = [boxed(write("12")), boxed(write("34"))]
    readings = read_numbers(crops, ["12".__eq__, "12".__eq__])
    assert [reading[:2] for reading in readings] == [("12", True), ("34", False)]


@pytest.mark.parametrize("text", ["27", "304", "0.375"])
def test_a_crossed_out_number_is_not_sure(text):
    for seed in range(10):
        writing = crossed_out(write(text, seed), np.random.default_rng(seed))
        assert not read(boxed(writing), text).is_sure


@pytest.mark.parametrize("text", ["6", "269", "0.302", "0.678"])
def test_a_number_that_is_cancelled_by_one_thin_slash_is_not_sure(text):
    for seed in range(4):
        writing = write(text, seed)
        left, top, right, bottom = extent(writing)
        middle, lean = (left + right) // 2, (bottom - top) // 2
        cv2.line(writing, (middle - lean, bottom + 4), (middle + lean, top - 6), 0, 1, cv2.LINE_AA)
        assert not read(boxed(writing), text).is_sure


def test_a_digit_that_is_gone_over_again_is_not_sure():
    writing = write("2453")
    last = np.s_[:, np.flatnonzero((writing > 128).all(axis=0)[: extent(writing)[2]])[-1] :]
    writing[last] = cv2.erode(writing[last], np.ones((3, 3)))
    assert read(boxed(writing)) == ("2453", False, True)


def test_a_digit_with_another_on_top_is_not_sure():
    writing = write("250")
    _, top, right, bottom = extent(writing)
    middle = (top + bottom) // 2
    cv2.line(writing, (right - (bottom - top) * 2 // 3, middle), (right - 2, middle), 0, 2)
    assert not read(boxed(writing)).is_sure


def test_two_numbers_are_not_taken_for_one():
    assert not read(boxed(np.hstack([write("12", width=100), write("5", width=100)]))).is_sure


def test_an_exponent_is_not_taken_for_a_digit():
    writing = write("2")
    _, top, right, _ = extent(writing)
    cv2.putText(writing, "5", (right + 2, top + 9), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 0, 1)
    assert not read(boxed(writing)).is_sure


def test_arithmetic_is_proposed_whole():
    assert read(boxed(write("2+3")))[:2] == ("2+3", False)


def test_a_faint_minus_is_not_passed_over():
    writing = write("25")
    left, top, _, bottom = extent(writing)
    cv2.line(writing, (left - 22, (top + bottom) // 2), (left - 8, (top + bottom) // 2), 200, 2)
    assert not read(boxed(writing)).is_sure


def test_writing_may_stand_on_the_border_but_not_cross_it():
    writing = write("375")
    room = HEIGHT - extent(writing)[3]
    assert read(boxed(writing, (room - 2, 0)))[:2] == ("375", True)
    assert not read(boxed(writing, (room + 5, 0))).is_sure


def test_a_minus_before_the_box_is_not_passed_over():
    crop = boxed(write("25"))
    cv2.line(crop, (0, MARGIN + 25), (MARGIN - 3, MARGIN + 25), 0, 2)
    assert read(crop)[:2] == ("25", False)


def test_the_next_box_of_a_matrix_is_not_taken_for_writing():
    crop = boxed(write("25"))
    cv2.rectangle(crop, (MARGIN + WIDTH + 7, MARGIN), (2 * WIDTH, MARGIN + HEIGHT), 60, 1)
    assert read(crop)[:2] == ("25", True)


@pytest.mark.parametrize(
    "crop",
    [
        boxed(write("")),
        np.zeros((74, 224), np.uint8),
        np.full((3, 3), 255, np.uint8),
        np.random.default_rng(0).integers(0, 256, (74, 224), np.uint8),
    ],
    ids=["empty", "black", "tiny", "noise"],
)
def test_a_picture_without_writing_has_no_proposal(crop):
    assert read(crop)[:2] == ("", False)
