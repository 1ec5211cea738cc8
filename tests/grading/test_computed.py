"""Computed answers. The part is q4a unless another is named, and KEY stands for its key."""

import json
import shutil

import nbformat
import pytest
from nbclient import NotebookClient
from support import cell_of, code_cell, saved, tree

pytestmark = pytest.mark.usefixtures("sandbox")


@pytest.fixture
def mark(released):
    """Marks a notebook with this answer, these cells around it, and a saved output."""

    def mark(answer, before=(), after=(), output=None, name="q4a"):
        notebook, key = released.notebook(), released.keys()[name]
        cell = cell_of(notebook, name)
        cell["source"][1] = answer.replace("KEY", key) + "\n"
        if output:
            saved(notebook, name, output.replace("KEY", key))
        position = notebook["cells"].index(cell)
        first, last = ([code_cell(text.replace("KEY", key)) for text in c] for c in (before, after))
        notebook["cells"][position : position + 1] = [*first, cell, *last]
        marks = released.marks(notebook)
        assert all(other.status == "correct" for part, other in marks.items() if part != name)
        return marks[name]

    return mark


@pytest.mark.parametrize(
    "before",
    [
        ["import numpy as np", "counts = np.array([KEY - 1, 1])", "total = counts.sum()"],
        ["import numpy as np\ntotal = np.array([[KEY * 1.0]])"],
        ["total = sum([0.1] * KEY) * 10"],
        ["%matplotlib inline\n!pip install numpy\n%pip install x\ntotal = KEY\ndisplay(total)"],
        ["%%time\ntotal = KEY"],
        ["%%capture\ntotal = KEY", "len?"],
        ["lines = !echo KEY\ntotal = int(lines[0])"],
        ["%%writefile mine.py\nTOTAL = KEY", "from mine import TOTAL as total"],
        ["KEY", "total = _"],
        ["import asyncio\ntotal = await asyncio.sleep(0, KEY)"],
        ["  total = KEY\n  print(total)"],
        ["from multiprocessing import Pool\ndef f(n): return n", "total = Pool(2).apply(f, [KEY])"],
        ["total = later + 1", "later = KEY - 1"],
        ["1 / 0", "def broken(:", "name = input()", "exit()", "total = KEY"],
    ],
)
def test_it_runs_as_in_jupyter(mark, before):
    result = mark("q4a = total", before)
    assert (result.status, result.source) == ("correct", "run")


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("q1a", "import numpy\nq1a = numpy.bool_(int(KEY))"),
        ("q2", "import numpy\nq2 = numpy.array(KEY)[:]"),
        ("q2", "q2 = []\nfor node in KEY:\n    q2.append(node)"),
        ("q2", "q2 = '-'.join(KEY)"),
        ("q3c", "q3c = q3a / q3b"),
        ("q3c", "q3c = Fraction(q3a) / Fraction(q3b)"),
        ("q4a", "q4a = 2^3\nq4a += KEY - 8"),
        ("q4b", "q4b = q4c * 0 + KEY"),
    ],
)
def test_values_of_every_type(mark, name, answer):
    result = mark(answer, name=name)
    assert (result.status, result.source) == ("correct", "run")


def test_typed_answers_are_bound_as_they_were_read(released):
    answers = {"q1a": "yes", "q3a": "37,5 %", "q4b": "2^5-1", "q4c": "9**9**9", "q5a": "dunno"}
    mark = released.marks(released.notebook(**answers, q4a="q4b + 8 * q3a + q1a"))["q4a"]
    assert (mark.read, mark.source) == ("35", "run")


@pytest.mark.parametrize(
    ("answer", "before", "output", "status", "source"),
    [
        ("q4a = sum([KEY])", [], "KEY", "correct", "run"),
        ("q4a = sum([1])", [], None, "wrong", "run"),
        ("q4a = sum([1])", [], "1", "wrong", "run"),
        ("q4a = sum([1])", [], "KEY", "review", None),
        ("q4a = sum([KEY])", [], "1", "review", None),
        ("q4a = sum([KEY])", [], "not answered yet", "correct", "run"),
        ("q4a = sum([1])", ["1 / 0"], None, "review", None),
        ("q4a = sum([1])", ["1 / 0"], "1", "review", None),
        ("q4a = sum([1])", ["1 / 0"], "KEY", "correct", "saved output"),
        ("q4a = sum([KEY])", ["1 / 0"], "1", "review", None),
        ("q4a = torch.f()", ["import no_such_torch"], "np.int64(KEY)", "correct", "saved output"),
        ("q4a = torch.f()", ["import no_such_torch"], "1", "review", None),
        ("q4a = list(range(3))", [], None, "review", None),
        ("def f():\n    q4a = KEY", [], None, "review", None),
        ("q4a = KEY", ["1 / 0"], "1", "correct", "typed"),
    ],
)
def test_runs_and_saved_outputs(mark, answer, before, output, status, source):
    result = mark(answer, before, output=output)
    assert (result.status, result.source) == (status, source)


@pytest.mark.parametrize(
    ("output", "status"), [("KEY", "correct"), ("1", "review"), (None, "review")]
)
def test_without_a_sandbox_a_saved_output_can_only_be_right(mark, no_sandbox, output, status):
    assert mark("q4a = sum([KEY])", output=output).status == status


def test_a_stale_output_is_shown_beside_the_run(mark):
    assert "gives 5, but the saved output shows 7" in mark("q4a = sum([5])", output="7").remark


@pytest.mark.parametrize(
    ("answer", "after", "status"),
    [
        ("q4a = sum([KEY])", "q4a = ...", "correct"),
        ("q4a = sum([KEY])", "q4a = sum([KEY])", "correct"),
        ("q4a = 1", "q4a = q4a - 1 + KEY", "correct"),
        ("q4a = sum([1])", "q4a = sum([KEY])", "review"),
        ("q4a = sum([KEY])", "q4a = 1", "review"),
    ],
)
def test_a_second_cell(mark, answer, after, status):
    assert mark(answer, after=[after]).status == status


def test_an_output_from_before_a_later_change_is_not_stale(mark):
    assert mark("q4a = 1", after=["q4a += KEY - 1"], output="1").status == "correct"


@pytest.mark.parametrize("output", ["KEY", None])
@pytest.mark.parametrize("later", ["q4a /= 2", "for q4a in range(2): pass"])
def test_a_right_answer_that_a_later_cell_spoils_is_not_wrong(mark, later, output):
    result = mark("q4a = KEY", after=[later], output=output)
    assert result.status == "review"
    assert "A later cell changes it from" in result.remark


def test_counting_up_from_zero_can_be_wrong(mark):
    assert mark("q4a = 0", after=["q4a += 1"]).status == "wrong"


@pytest.mark.parametrize(("answer", "after"), [("q4a = deleted", []), ("q4a = KEY", ["del q4a"])])
def test_a_value_that_is_gone_counts_by_its_saved_output(mark, answer, after):
    result = mark(answer, after=after, output="KEY")
    assert (result.status, result.source) == ("correct", "saved output")


def test_a_set_is_no_path(mark):
    assert mark("q2 = set(x for x in KEY)", name="q2").status == "review"


def test_a_wrong_value_is_diagnosed_and_carried_forward(released):
    marks = released.marks(
        released.notebook(
            q3b="q3a * 3", q3c="q3a / q3b", q4b="len('') + " + released.keys()["q4b"] + " + 1"
        )
    )
    assert (marks["q3b"].status, marks["q3c"].carried_forward) == ("wrong", True)
    assert marks["q4b"].mistakes == ["minus-one-forgotten"]
    assert "Running your notebook gave" in released.hw1.feedback("s1").read_text(encoding="utf-8")


def test_outputs_saved_by_a_real_kernel_are_read(released, monkeypatch):
    keys = released.keys()
    answers = {name: f"numpy.array({keys[name]})[()]" for name in ("q1a", "q3a", "q4a")}
    notebook = released.notebook(**answers, q2=f"[*numpy.array({keys['q2']})]")
    notebook["cells"].insert(0, code_cell("import numpy") | {"id": "mine"})
    cell_of(notebook, "q4b")["source"] = f"q4b = sum([{keys['q4b']}])\nq4b"
    executed = NotebookClient(nbformat.reads(json.dumps(notebook), as_version=4)).execute()
    assert {mark.status for mark in released.marks(executed).values()} == {"correct"}
    monkeypatch.setenv("PATH", "")
    marks = released.marks(executed)
    assert {mark.status for mark in marks.values()} == {"correct"}
    assert {name for name in marks if marks[name].source == "saved output"} == {
        *answers,
        "q2",
        "q4b",
    }


def test_a_run_is_reused_until_something_that_it_depends_on_changes(released):
    notebook = released.notebook(q4a="int.from_bytes(__import__('os').urandom(5))")
    first = released.marks(notebook)["q4a"].read
    released.edit("points = 4", "points = 5")
    assert released.marks(notebook)["q4a"].read == first
    assert len(tree(released.root, ".cache/hw1/runs")) == 1
    released.limit("seconds = 30")
    assert released.marks(notebook)["q4a"].read != first


@pytest.mark.parametrize(
    "sample",
    [
        "random.random()",
        "random.Random().random()",
        "np.random.rand()",
        "np.random.default_rng().random()",
    ],
)
def test_sampling_without_a_seed_gives_the_same_value_at_each_regrade(released, sample):
    notebook = released.notebook(q4a=f"int(10**9 * {sample})")
    notebook["cells"].insert(0, code_cell("import random\nimport numpy as np"))
    first = released.marks(notebook)["q4a"]
    for folder in (".cache", "results"):
        shutil.rmtree(released.root / folder)
    assert first.source == "run" and released.marks(notebook)["q4a"].read == first.read
