"""The text recogniser that RapidOCR bundles, run by itself for its probabilities."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from autograder.errors import InputError

HEIGHT = 48
"""Of the pictures that the model reads."""
_MODEL = "PP-OCRv6_rec_small.onnx"


@cache
def _load() -> tuple[onnxruntime.InferenceSession, list[str]]:
    package = find_spec("rapidocr")  # Importing it is slow, and only its file is needed.
    path = Path(package.origin).parent / "models" / _MODEL if package and package.origin else None
    if path is None or not path.is_file():
        raise InputError(
            f"The installed RapidOCR does not have the model {_MODEL}, which reads numbers. "
            "Install the extra `scan` again."
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    characters = session.get_modelmeta().custom_metadata_map["character"].splitlines()
    return session, ["", *characters, " "]


def frames_of(line: NDArray[np.uint8]) -> NDArray[np.float32]:
    session, _ = _load()
    scaled = line.astype(np.float32) / 127.5 - 1
    batch = np.repeat(scaled[None, None], 3, axis=1)
    return np.asarray(session.run(None, {session.get_inputs()[0].name: batch})[0][0])
