"""However a full-marks notebook is damaged, the result is full marks or review."""

import copy
import json
import shutil
import subprocess
import sys
from contextlib import suppress

import jupytext
import nbformat
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import code_cell, markdown_cell

from autograder.grading.cells import UnusableError, read_cells
from autograder.grading.reading import read_typed
from autograder.grading.responses import find_responses, variant_codes

NOISE = [
    *("%%time\nx = 1", "%matplotlib inline", "!pip install pgmpy", "name = input()", "def f(:"),
    *("print('å ⊥", "1 / 0", "exit()", "# q1a = maybe", "for i in range(3):\n    print(i)", ""),
]


def text(cell):
    return "".join(cell["source"])


def duplicate(cells, n, rng):
    cells.insert(rng.randrange(len(cells)), copy.deepcopy(cells[n]))


def duplicate_blank(cells, n, rng):
    cells.insert(
        rng.randrange(len(cells)), code_cell(f"q{rng.randint(3, 5)}{rng.choice('abc')} = ...")
    )


def move(cells, n, rng):
    cells.insert(rng.randrange(len(cells)), cells.pop(n))


def split(cells, n, rng):
    lines = text(cells[n]).splitlines(keepends=True)
    at = rng.randint(0, len(lines))
    cells[n : n + 1] = [cells[n] | {"source": half} for half in (lines[:at], lines[at:])]


def merge(cells, n, rng):
    cells[n : n + 2] = [cells[n] | {"source": "\n\n".join(map(text, cells[n : n + 2]))}]


def retype(cells, n, rng):
    cells[n]["cell_type"] = rng.choice(["markdown", "raw", "code"])


def add_noise(cells, n, rng):
    cells.insert(n, rng.choice([code_cell, markdown_cell])(rng.choice(NOISE)))


def add_noise_inside(cells, n, rng):
    cells[n]["source"] = f"{rng.choice(NOISE)}\n{text(cells[n])}"


def delete_other(cells, n, rng):
    if not any(mark in text(cells[n]) for mark in ("= ", "def ")):
        del cells[n]


def strip(cells, n, rng):
    cells[:] = [
        {"cell_type": c["cell_type"], "source": text(c).replace("\n", "\r\n")} for c in cells
    ]


DAMAGE = [
    duplicate,
    duplicate_blank,
    move,
    split,
    merge,
    retype,
    add_noise,
    add_noise_inside,
    delete_other,
]
damages = st.lists(
    st.sampled_from([*DAMAGE, lambda cells, n, rng: rng.shuffle(cells)]), max_size=25
)
reusing = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def marks_after(room, notebook, damage, rng):
    for harm in damage:
        harm(notebook["cells"], rng.randrange(len(notebook["cells"])), rng)
    if rng.random() < 0.5:
        strip(notebook["cells"], 0, rng)
    shutil.rmtree(room.root / "submissions", ignore_errors=True)
    content = json.dumps(notebook, ensure_ascii=False).encode(rng.choice(["utf-8", "utf-8-sig"]))
    return {name: mark.status for name, mark in room.marks(content).items()}


@reusing
@given(damages, st.randoms(use_true_random=False))
def test_typed_answers_keep_full_marks(released, damage, rng):
    assert set(marks_after(released, released.notebook(), damage, rng).values()) == {"correct"}


@pytest.fixture
def computing(room, sandbox):
    room.edit('kind = "separation"', 'kind = "separation"\n[[question]]\nkind = "code_moralise"')
    room.enrol("s1")
    room.generate()
    keys = room.keys()
    counting = "0\nfor n in range(total):\n    q4a += 1"
    notebook = room.notebook(q3c="q3a / q3b", q4a=counting, q4b=f"sum([{keys['q4b']}])", q6="...")
    notebook["cells"].insert(2, code_cell(f"total = {keys['q4a']}") | {"id": "mine"})
    pairs = "[(a, b) for a, c in edges for b, d in edges if c == d and a < b]"
    last = notebook["cells"][-1]
    last["source"] = text(last).replace("    ...", f"    return edges + {pairs}")
    return room, notebook


@settings(reusing, max_examples=100)
@given(damages, st.randoms(use_true_random=False))
def test_computed_answers_are_never_silently_lost(computing, damage, rng):
    room, notebook = computing
    assert set(marks_after(room, copy.deepcopy(notebook), damage, rng).values()) <= {
        "correct",
        "review",
    }


@pytest.mark.parametrize("form", ["py:percent", "py:light", "md", "md:myst", "nbstripout"])
def test_through_other_tools(computing, form):
    room, notebook = computing
    notebook["cells"].insert(
        2, code_cell("%matplotlib inline\n!pip install numpy") | {"id": "magic"}
    )
    notebook = nbformat.reads(json.dumps(notebook), as_version=4)
    if form == "nbstripout":
        command = [sys.executable, "-m", "nbstripout", "--drop-empty-cells"]
        content = subprocess.check_output(command, input=nbformat.writes(notebook).encode())
    else:
        content = nbformat.writes(jupytext.reads(jupytext.writes(notebook, form), form)).encode()
    assert {mark.status for mark in room.marks(content).values()} == {"correct"}


PIECES = [
    *"\n\n  =#;:,()[]{}'\"\\\t\0`$%.A1",
    "q1a",
    "q2",
    "q4a",
    "...",
    '"""',
    "if ",
    "exec(",
    "True",
]


@reusing
@given(st.lists(st.tuples(st.booleans(), st.lists(st.sampled_from(PIECES)).map("".join))))
def test_any_source_can_be_read(released, sources):
    cells = [(code_cell if is_code else markdown_cell)(source) for is_code, source in sources]
    answers = released.variant().answers
    sheet = find_responses(read_cells(json.dumps({"cells": cells}).encode()))
    assert read_typed(answers, sheet).keys() == answers.keys()


@reusing
@given(
    st.lists(
        st.tuples(st.integers(0, 10**6), st.integers(0, 40), st.binary(max_size=3)), max_size=4
    )
)
def test_any_bytes_are_read_or_refused(released, edits):
    content = bytearray(json.dumps(released.notebook()).encode())
    for position, length, replacement in edits:
        content[position % len(content) : position % len(content) + length] = replacement
    with suppress(UnusableError):
        find_responses(cells := read_cells(bytes(content)))
        assert set(variant_codes(cells)) <= {released.variant().code}


def test_what_notebook_tools_write_though_json_forbids_it(released):
    notebook = released.notebook()
    notebook["cells"][1]["outputs"] = [
        {"data": {"x": [float("nan"), float("-inf")]}, "text": "\ud83d"}
    ]
    marks = released.marks(json.dumps(notebook, indent=1).encode())
    assert {mark.status for mark in marks.values()} == {"correct"}


def test_why_a_file_is_unusable_is_apart_from_the_remedy():
    with pytest.raises(UnusableError) as refusal:
        read_cells(b"%PDF-1.7")
    cause, remedy = "It is a PDF, not a notebook.", "Ask for the .ipynb file."
    assert (refusal.value.cause, refusal.value.remedy) == (cause, remedy)
    assert str(refusal.value) == f"{cause} {remedy}"
