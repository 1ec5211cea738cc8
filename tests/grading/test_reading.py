"""What students do to the cell of q4a, whose key stands as KEY, and to the rest of a notebook."""

import json
from itertools import pairwise

import pytest
from support import cell_of, code_cell, markdown_cell

CELLS = {
    "correct": [
        "q4a = KEY  # my count",
        "  q4a=KEY",
        "q4a: int = KEY",
        "q4a = KEY;",
        "x = 1; q4a = KEY; print(q4a)",
        "q4a = (KEY  # tables\n  + 0)",
        "q4a = KEY \\\n + 0",
        "q4a = ... KEY",
        "q4a = KEY\nq4a = ...",
        "q4a = KEY\nq4a = KEY + 0",
        "# q4a = 1\nq4a = KEY",
        "'''\nq4a = 1\n'''\nq4a = KEY",
        "%%time\n!pip install numpy\nname = input()\nq4a = KEY",
        "print(it's broken\nq4a = KEY",
        "q4a = KEY\nassert q4a == 1\ndouble = q4a * 2\nf(q4a=3)",
        "if x:\n    pass\nq4a = KEY",
        "Q4a = KEY",
        "q4a =\n  KEY",
        "q4a = KEY - 1 + 1 =\n  KEY",
        "x = 3\nq4a = KEY x 1",
        "parameters = 3\nq4a = KEY parameters",
        "n = 3\nq4a = n = KEY",
        "q4a = KEY\nn = 3",
        "q4_a = KEY",
        "q4a = KEY\r\nprint(q4a)\r\n",
    ],
    "blank": [
        "q4a = ...",
        "q4a =",
        "q4a = None",
        "q4a = ...  # no idea",
        "# q4a = my count",
        "",
        "q4aa = KEY",
    ],
    "review": [
        "q4a = KEY\nq4a = 1",
        "q4a = ...  # KEY",
        "q4a = ...\nKEY",
        "q4a == KEY",
        "#q4a = KEY",
        "q4a = ...\n# q4a = KEY  # or so",
        "q4a = ...\n# KEY",
        "q4a = ...\nprint(KEY)",
        "q4a = ...\nprint('My answer:', KEY)",
        "q4a = KEY = 1",
        "q4a = KEY or 2**9",
        "q4 = [KEY, 2, 3]",
        'q4a = ...\nshow_answer("q4a", KEY, "count")',
        "q4a = KEY + 1\n  - 1",
        'KEY\nshow_answer("q4a", q4a, "count")',
        'q4d = KEY\nshow_answer("q4a", q4a, "count")',
        "q4a = 1,023",
        "q4a = 9**9**9",
        "q4a = True",
    ],
    "computed": [
        "q4a = 1\nq4a += KEY - 1",
        "q4a = 1\nif True:\n    q4a = KEY",
        "q4a = 1\nif True: q4a = KEY",
        "q4a = 1\nfor q4a in [KEY]:\n    pass",
        "q4a = 1\nq4a, other = KEY, 2",
        "q4a = 1\nother = q4a = KEY",
        "q4a = 1\nprint(q4a := KEY)",
        "q4a = 1\n%time q4a = KEY",
        "q4a = 1\nglobals()['q4a'] = KEY",
        "for part in 'a':\n    globals()['q4' + part] = KEY",
        "total = KEY\nq4a = total",
        "q4a = sum([KEY])",
        "def f(): return KEY\nq4a = f()\nn = 3",
    ],
    "wrong": ["q4a = KEY + 1", "q4a = KEY.5"],
}


@pytest.mark.parametrize(
    ("status", "source"), [(s, c) for s, cells in CELLS.items() for c in cells]
)
def test_one_cell(released, status, source, request):
    if status == "computed":
        request.getfixturevalue("sandbox")
    notebook = released.notebook()
    cell_of(notebook, "q4a")["source"] = source.replace("KEY", released.keys()["q4a"])
    marks = released.marks(notebook)
    mark = marks.pop("q4a")
    assert mark.status == status.replace("computed", "correct")
    assert (mark.source == "run") == (status == "computed")
    assert {mark.status for mark in marks.values()} == {"correct"}


@pytest.mark.parametrize(
    ("source", "status"),
    [
        (
            "q2 = KEY\nprint(len(q2), ' '.join(q2), q2[0])\nfor node in q2: print(node)\nq2",
            "correct",
        ),
        ("q2 = BARE", "correct"),
        ("q2 = KEY\nobserved = ['A']\nshow('A')\nas A is not a collider", "correct"),
        ("q2 = []\nq2.extend(KEY)", "review"),
        ("q2 = []\nfill(q2)", "review"),
        ("q2 = []\nsame = q2\nsame += KEY", "review"),
        ("q2 = KEY\nq2[0] = 'B'", "review"),
        ("a, b = 'CD'\nq2 = [a, b]", "review"),
        ("q2 = KEY[::-1]", "review"),
    ],
)
def test_a_list_is_typed_unless_code_can_change_it(released, no_sandbox, source, status):
    key, notebook = released.keys()["q2"], released.notebook()
    cell_of(notebook, "q2")["source"] = source.replace("KEY", key).replace(
        "BARE", key.replace('"', "")
    )
    assert released.marks(notebook)["q2"].status == status


def test_a_hedge_is_not_run(released, sandbox):
    assert released.marks(released.notebook(q1a="True or False"))["q1a"].status == "review"


def test_code_can_go_on_from_a_label_and_past_an_answer_of_several_lines(released, sandbox):
    keys = released.keys()
    steps = "\n".join(map(" -> ".join, pairwise(json.loads(keys["q2"]))))
    marks = released.marks(released.notebook(q2=steps, q4a="n = 2^3", q4b="sum([n])"))
    assert (marks["q2"].status, marks["q2"].source) == ("correct", "typed")
    assert (marks["q4b"].status, marks["q4b"].read) == ("wrong", "8")


@pytest.mark.parametrize("cell", [code_cell, markdown_cell])
@pytest.mark.parametrize("text", ["17", "answer = 17", "Answer: 17", "So q4a is 17.", "$q4a = 17$"])
def test_an_answer_beside_its_cell_goes_to_review(released, cell, text):
    notebook = released.notebook(q4a="...", q4b="...")
    notebook["cells"].insert(notebook["cells"].index(cell_of(notebook, "q4a")) + 1, cell(text))
    marks = released.marks(notebook)
    assert (marks["q4a"].status, marks["q4a"].typed) == ("review", ["17"])
    assert marks["q4b"].status == "blank"


def test_without_a_sandbox_no_student_code_runs(released, no_sandbox, tmp_path):
    witness = tmp_path / "ran"
    marks = released.marks(released.notebook(q4a=f"open({str(witness)!r}, 'w').write('x')"))
    assert (marks["q4a"].status, witness.exists()) == ("review", False)
    assert "install bubblewrap and grade again" in released.grades_csv()[0]["note"]


def test_two_answers_are_both_shown(released):
    notebook = released.notebook(q1a="True")
    notebook["cells"].append(markdown_cell("On second thought:\n\n`q1a = no`"))
    mark = released.marks(notebook)["q1a"]
    assert (mark.status, mark.score, mark.typed) == ("review", 0, ["True", "no"])


def without_metadata(notebook):
    notebook["cells"] = [
        {key: cell[key] for key in ("cell_type", "source")} for cell in notebook["cells"]
    ]
    del notebook["metadata"]


def merged(notebook):
    sources = ["".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == "code"]
    notebook["cells"] = [code_cell("\n".join(sources))]


def turned_to(cell_type):
    return lambda notebook: [cell.update(cell_type=cell_type) for cell in notebook["cells"]]


HARMLESS = {
    "no metadata": without_metadata,
    "merged": merged,
    "markdown": turned_to("markdown"),
    "raw": turned_to("raw"),
    "reordered": lambda notebook: notebook["cells"].reverse(),
    "title deleted": lambda notebook: notebook["cells"].pop(0),
    "duplicated": lambda notebook: notebook["cells"].append(cell_of(notebook, "q3a")),
    "blank duplicate": lambda notebook: notebook["cells"].append(code_cell("q3a = ...")),
    "working in prose": lambda notebook: notebook["cells"].append(markdown_cell("q3c = q3a / q3b")),
    "data edited": lambda notebook: notebook["cells"][3].update(source="given1 = {}"),
    "50 MB output": lambda notebook: notebook["cells"][1].update(
        outputs=[{"text": "x" * 50_000_000}]
    ),
}


@pytest.mark.parametrize("mishap", HARMLESS)
def test_harmless_mishaps_cost_nothing(released, mishap):
    notebook = released.notebook()
    HARMLESS[mishap](notebook)
    assert {mark.status for mark in released.marks(notebook).values()} == {"correct"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_and_crlf(released, encoding):
    text = json.dumps(released.notebook(), indent=1, ensure_ascii=False).replace("\n", "\r\n")
    assert {mark.status for mark in released.marks(text.encode(encoding)).values()} == {"correct"}
