import base64
import io
import json
import re

import nbformat
from nbclient import NotebookClient
from PIL import Image

from autograder.document.figure import SHADE

NO_AUTOGRADER = "import sys; sys.modules['autograder'] = None"


def run(notebook):
    """The outputs of the answer cells, in a kernel that cannot import our package."""
    notebook = nbformat.reads(json.dumps(notebook), as_version=4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(NO_AUTOGRADER))
    NotebookClient(notebook, timeout=60).execute()
    answers = [cell for cell in notebook.cells if cell.id.endswith("-answer")]
    return {cell.id[:-7]: "".join(output.text for output in cell.outputs) for cell in answers}


def test_it_runs_blank(released):
    outputs = run(json.loads(released.hw1.handout("s1", ".ipynb").read_bytes()))
    assert outputs == {name: f"{name}: not answered yet\n" for name in released.keys()}  # noqa: SIM118


def test_it_runs_filled_in_and_shows_each_value(released):
    keys = released.keys()
    assert run(released.notebook()) == {
        name: f"{name}: {eval(key)!r}\n" for name, key in keys.items()
    }


def test_it_says_when_a_shape_is_wrong(released):
    wrong = {
        "q1a": "1",
        "q2": "{'A', 'B'}",
        "q3a": "1.5",
        "q3b": "True",
        "q4a": "2.5",
        "q5a": "'dunno'",
    }
    right = {"q1b": "'yes'", "q3c": "Fraction(1, 3)", "q4b": "17.0", "q4c": "'17'"}
    outputs = run(released.notebook(**wrong, **right))
    assert {name for name, text in outputs.items() if "wrong shape" in text} == wrong.keys()


def test_pictures_and_their_text_need_no_run(released):
    cells = {cell["id"]: "".join(cell["source"]) for cell in released.notebook()["cells"]}
    for question in released.variant().questions:
        text = cells[f"{question.id}-text"]
        (encoded,) = re.findall(r"!\[.+\]\(data:image/png;base64,(.+)\)", text)
        greys = Image.open(io.BytesIO(base64.b64decode(encoded))).convert("L").histogram()
        assert (greys[SHADE] > 500) == (question.slot.kind in ("open_path", "posterior"))
        for tail, head in question.given.get("edges", []):
            assert re.search(f"{tail} [→–] {head}", text)
