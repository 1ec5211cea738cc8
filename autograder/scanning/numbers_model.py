"""The text recogniser that RapidOCR bundles, run by itself to get at its probabilities."""

from collections import defaultdict
from functools import cache
from heapq import nlargest
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from autograder.errors import InputError
from autograder.scanning.numbers_ink import Ink

_MODEL = "PP-OCRv6_rec_small.onnx"
_HEIGHT, _FRAME_WIDTH = 48, 8
"""The model takes pictures of this height, and gives probabilities for frames of this width."""
_TEXT_HEIGHT, _PADDING, _WIDEST = 36, 6, 640
_BEAM = 16
_NEGLIGIBLE = 1e-5
# What the model may call each character of a number, as it does not know that it reads one.
_LOOKALIKES = {
    "0": "0OoD〇○Оо",
    "1": "1lIi|丨\\",
    "2": "2Zz",
    "3": "3",
    "4": "4",
    "5": "5Ss",
    "6": "6bG",
    "7": "7",
    "8": "8",
    "9": "9gq",
    ".": ".,，·、",
    "-": "-–—−一",
    "/": "/",
    "%": "%％",
}


class Recognition(NamedTuple):
    free: str
    """The likeliest character of each frame, out of all that the model knows. It is empty if one
    is not ASCII, as the model takes many a scrawl for Chinese."""
    texts: dict[str, float]
    """The likeliest texts of digits and signs, with their probabilities. A comma is a point."""
    has_comma: bool


class _Model(NamedTuple):
    session: onnxruntime.InferenceSession
    characters: list[str]
    """What each output stands for. The first is the blank, which parts characters."""
    groups: list[list[int]]
    """The outputs for each key of `_LOOKALIKES`, and then for the blank."""


def recognised(line: Ink) -> Recognition:
    session, characters, groups = _model()
    frames = session.run(None, {session.get_inputs()[0].name: _as_input(line)})[0][0]
    free = "".join(characters[output] for output, _ in groupby(frames.argmax(axis=1)))
    grouped = np.stack([frames[:, group].sum(axis=1) for group in groups], axis=1)
    comma, point = (frames[:, characters.index(sign)].sum() for sign in ",.")
    free = free.translate(str.maketrans("×−≈", "*-~"))
    free = free.strip() if free.isascii() else ""
    return Recognition(free, _likeliest_texts(grouped.tolist()), bool(comma > point))


@cache
def _model() -> _Model:
    package = find_spec("rapidocr")  # Only its file is needed, so it is not imported.
    path = Path(package.origin).parent / "models" / _MODEL if package and package.origin else None
    if path is None or not path.is_file():
        raise InputError(
            f"The installed RapidOCR does not have the model {_MODEL}, which reads numbers. "
            "Install the extra `scan` again, to get a version that has it."
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    characters = ["", *session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
    outputs = {character: output for output, character in enumerate(characters)}
    groups = [
        [outputs[character] for character in group if character in outputs]
        for group in [*_LOOKALIKES.values(), ["", " "]]
    ]
    return _Model(session, characters, groups)


def _as_input(line: Ink) -> NDArray[np.float32]:
    """A batch of one colour picture, from -1 for black to 1 for white."""
    width = min(max(1, round(line.shape[1] * _TEXT_HEIGHT / len(line))), _WIDEST)
    text = cv2.resize(line, (width, _TEXT_HEIGHT), interpolation=cv2.INTER_AREA).clip(0, 1)
    spare = 2 * _PADDING + -(width + 2 * _PADDING) % _FRAME_WIDTH
    above = (_HEIGHT - _TEXT_HEIGHT) // 2
    # The power thins the strokes, which blur has widened.
    ink = np.pad(text**1.5, ((above, above), (spare // 2, spare - spare // 2)))
    return np.repeat(1 - 2 * ink[None, None], 3, axis=1).astype(np.float32)


def _likeliest_texts(frames: list[list[float]]) -> dict[str, float]:
    """CTC prefix beam search: a text's probability is the sum over all the ways to spell it.

    For each prefix it keeps two sums, of the ways that end in a blank and in a character, since
    a character that repeats without a blank between is only one.
    """
    beam = {"": [1.0, 0.0]}
    for *chances, blank in frames:
        possible = [
            pair for pair in zip(_LOOKALIKES, chances, strict=True) if pair[1] > _NEGLIGIBLE
        ]
        longer: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for text, (closed, running) in beam.items():
            longer[text][0] += (closed + running) * blank
            for character, chance in possible:
                if text.endswith(character):
                    longer[text][1] += running * chance
                    longer[text + character][1] += closed * chance
                else:
                    longer[text + character][1] += (closed + running) * chance
        beam = dict(nlargest(_BEAM, longer.items(), key=lambda entry: sum(entry[1])))
    return {text: sum(ways) for text, ways in beam.items()}
