"""What an instructor writes into an assignment file, and into questions/."""

import json
import re
import shlex
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest
from support import autograder, cell_of, code_cell, markdown_cell

from autograder import api

GUIDE = "".join(
    (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    for page in ("topics/own-questions.md", "authors.md")
)


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.S)


def ask(room, *tables, head=""):
    text = head + "".join(f"\n[[question]]\n{table}\n" for table in tables)
    room.hw1.file.write_text(text, encoding="utf-8")
    room.generate("notebook", "html", "latex")
    return room.variant().questions


@pytest.fixture
def kind(room):
    """The guide's example."""
    (room.root / "questions").mkdir(exist_ok=True)
    for suffix, language in ((".py", "python"), (".md", "markdown")):
        (room.root / f"questions/table_rows{suffix}").write_text(blocks(language)[0])
    return room.root / "questions/table_rows.py"


def handout(room, student="s1"):
    return room.hw1.handout(student, ".html").read_text(encoding="utf-8")


def test_the_guides_assignment_prints_and_grades(room, pdflatex):
    ask(room, head="\n".join(blocks("toml")))
    assert "Read chapter 8 first" in handout(room)
    for source in (room.hw1.handout("s1", ".tex"), room.hw1.key("s1", ".tex")):
        command = [pdflatex, "-interaction=batchmode", "-halt-on-error", source.name]
        subprocess.run(command, cwd=source.parent, capture_output=True, check=True)
        assert "Overfull" not in source.with_suffix(".log").read_text(errors="replace")
    assert "Read chapter 8 first" in room.hw1.handout("s1", ".tex").read_text()
    keys = room.keys()
    assert [keys[n] for n in ("q6a", "q6b", "q7", "q8", "q9")] == [
        "True",
        "False",
        "9/35",
        '"B"',
        "1/3",
    ]
    marks = room.marks(room.notebook(q6b="True", q7="0.081", q8="b", q9="25%"))
    assert {n: (m.status, m.mistakes[:1]) for n, m in marks.items() if m.status != "correct"} == {
        "q6b": ("wrong", ["descendant-forgotten"]),
        "q7": ("wrong", ["not-normalised"]),
        "q9": ("wrong", ["evidence-ignored"]),
        "q10": ("review", []),
    }
    assert "That is the prior." in room.hw1.feedback("s1").read_text(encoding="utf-8")
    assert api.verify(room.hw1) == []
    fixed = [r for r in api.audit(room.hw1, variants=20) if r.kind in ("fixed", "choice", "number")]
    assert len(fixed) == 4
    assert all(report.unavoidable and not report.unfair for report in fixed)


def test_the_guides_kind(room, kind):
    assert sum(len(blocks(language)[0].splitlines()) for language in ("python", "markdown")) < 40
    said = [
        autograder(*shlex.split(line)[1:], cwd=room.root).stdout
        for line in blocks("sh")[0].splitlines()
    ]
    assert "How many rows" in said[0]
    assert "states-added" in said[1]
    listed = json.loads(autograder("kinds", "--json", "--course", room.root).stdout)
    assert listed[-1] == {
        "name": "table_rows",
        "topic": "course",
        "summary": "Count the rows of a node's table.",
        "options": {"nodes": 6},
        "mistakes": ["states-added"],
        "parts": ["rows"],
        "optional_parts": [],
    }
    (question,) = ask(room, 'kind = "table_rows"')
    one, other = [
        question.given["states"][a]
        for a, b in question.given["edges"]
        if b == question.given["node"]
    ]
    assert room.keys() == {"q1": str(one * other)}
    kind.unlink()  # Grading reads the record alone.
    assert room.marks(room.notebook(q1=str(one + other)))["q1"].mistakes == ["states-added"]


@pytest.mark.parametrize(
    ("suffix", "old", "new", "message"),
    [
        (".py", "nodes=6):", "nodes=6)", r"table_rows.py, line 9: SyntaxError"),
        (".py", "import prod", "import product", r"table_rows.py, line 3: ImportError"),
        (".py", "states[parent]", "states[0]", r"table_rows.py, line 13: KeyError"),
        (".py", "nodes + 1", "99", r"table_rows.py, line 10: A connected graph"),
        (".py", "nodes=6", "nodes", r"table_rows.py: The option nodes of draw needs a default"),
        (".py", "rng.integer(2, 7)", "__import__('random').randint(2, 99)", "Use only rng"),
        (".py", "Draft(rows,", "Draft([rows],", "line 17: Give Draft each Ask"),
        (".py", "def draw", "def make", r"table_rows.py: It needs a function draw"),
        (".py", "return Draft", "Draft", r"table_rows.py: draw has to return a Draft"),
        (
            ".py",
            "Count(prod(sizes))",
            "prod(sizes)",
            r"table_rows.py, line 15: Ask needs an answer",
        ),
        (".py", "len(sizes) == 2", "False", r"not true that the node has two parents"),
        (".py", '"node": node', '"node": {node}', r"table_rows.py: given can hold .* no set"),
        (".md", "{{ node }}", "{{ nod }}", r"table_rows.md, line 8: UndefinedError: 'nod'"),
        (".md", "product(sizes) }}", "product(sizes }}", r"table_rows.md, line 11: TemplateSyntax"),
        (
            ".md",
            "# Mistake: states-added",
            "# Mistake: x",
            r"needs a section '# Mistake: states-added'",
        ),
        (".md", "How many", "![a](b.png)", r"table_rows.md, after line 7: .* image"),
        (".md", "${{ node }}$", r"$\frac{ {{ node }} $", r"table_rows.md, after line 7: .*formula"),
    ],
)
def test_an_error_in_a_kind_names_its_place(room, kind, suffix, old, new, message):
    path = kind.with_suffix(suffix)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(api.InputError, match=message):
        ask(room, 'kind = "table_rows"')
    assert not (room.root / "handouts").exists()


def test_a_kind_may_work_in_floats_numpy_and_sets(room, kind):
    kind.write_text(
        "import numpy as np\nfrom autograder.authoring import *\n"
        "def draw(rng):\n"
        "    answers = [Probability(0.35), Count(np.int64(3)), YesNo(np.True_),\n"
        "               NodeSet({'B', 'A'}, ['A', 'B', 'C']), Matrix.of(np.array([0.1, 2]))]\n"
        "    return Draft(*[Ask('rows', a) for a in answers], given={'x': 0.5}, work=1)\n"
    )
    kind.with_suffix(".md").write_text("# Question\nA\n# Part\nB\n# Solution\nC")
    ask(room, 'kind = "table_rows"')
    assert list(room.keys().values()) == ["7/20", "3", "True", '["A", "B"]', "[1/10, 2]"]


def test_editing_what_an_assignment_draws_on_needs_replace(room, kind):
    model = room.root / "own.toml"
    model.write_text('edges = "A -> B"')
    ask(room, 'kind = "table_rows"', 'kind = "fixed"\nmodel = "own.toml"\nquery = "A _|_ B"')
    for path, old, new in (
        (kind.with_suffix(".md"), "How many", "Which number of"),
        (model, " ->", ","),
    ):
        code = room.variant().code
        path.write_text(path.read_text().replace(old, new))
        with pytest.raises(api.InputError, match="--replace"):
            room.generate()
        room.generate("html", replace=True)
        assert room.variant().code != code
    assert "Which number of rows" in handout(room)
    assert room.keys()["q2"] == "True"


def test_a_choice_among_kinds(room):
    students = [f"s{n}" for n in range(1, 13)]
    room.enrol(*students)
    ask(room, 'kind = ["parameters", "bayes_rule", "factorisation"]\nnodes = 7\ncount = 2')
    drawn = [room.variant(student).questions for student in students]
    assert all(first.kind != second.kind for first, second in drawn)
    assert {first.kind for first, _ in drawn} == {"parameters", "bayes_rule", "factorisation"}
    assert {len(q.given["nodes"]) for own in drawn for q in own if q.kind != "bayes_rule"} == {7}
    room.edit("count = 2", "count = 2\npoints = 3")
    room.marks(room.notebook())
    assert room.grade()[0]["s1"].score == 6
    assert len(api.audit(room.hw1, variants=20)) == 3
    room.edit("nodes", "nods")
    with pytest.raises(api.InputError, match="Did you mean 'nodes'"):
        room.generate()


def test_wording_is_replaced_and_nothing_else(room):
    (plain,) = ask(room, 'kind = "parameters"')
    (room.root / "questions").mkdir(exist_ok=True)
    (room.root / "questions/parameters.md").write_bytes(b"\xef\xbb\xbf# solution\r\nAsk me.\r\n")
    room.edit('"parameters"', '"parameters"\nwording = "A ward has {{ nodes }} beds."')
    room.generate("html", replace=True)
    (reworded,) = room.variant().questions
    assert (reworded.given, reworded.parts) == (plain.given, plain.parts)
    assert all(piece in handout(room) for piece in ("A ward has 5 beds.", "<svg", "<table"))
    assert "Ask me." in room.hw1.key("s1", ".html").read_text(encoding="utf-8")
    assert "# Part: network" in autograder("kinds", "--wording", "parameters").stdout


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('kind = "parameters"\nwording = "# Soluton\\nx"', "Did you mean 'Solution'"),
        ('kind = "parameters"\nwording = "gone.md"', "there is no file"),
        ('kind = "posterior"\ntables = "fresh"', "only together with a model"),
        ('kind = "posterior"\nmodel = "models/gone.bif"', "gone.bif"),
        ('kind = "independence"\ngraph = "A -- B"', "needs a directed one"),
        ("kind = []", "at least one"),
        ('kind = "fixed"\nquery = "A _|_ B"', "add a graph"),
        ('kind = "fixed"\ngraph = "A -> B"', "add a query"),
        ('kind = "fixed"\ngraph = "A -> B"\nquery = "p(A=1)"', "no tables"),
        ('kind = "fixed"\ngraph = "A -> B"\nquery = "A _|_ C"', "no variable 'C'"),
        ('kind = "choice"\ntext = "?"\noptions = ["a", "b"]\nkey = "c"', "one of the options"),
        ('kind = "choice"\ntext = "?"\noptions = ["a", "a"]\nkey = "a"', "different"),
        ('kind = "choice"\ntext = "?"\noptions = ["a", "b"]', "key must be"),
        ('kind = "number"\ntext = "?"', "key is"),
        ('kind = "number"\ntext = "?"\nkey = "1,023"', "two readings"),
        ('kind = "number"\ntext = "?"\nkey = 1\nmistakes.x = {answer = 2}', "feedback"),
        ("kind = \"number\"\ntext = '$\\left(x$'\nkey = 1", "formula"),
        ('kind = "number"\ntext = "$\\frac{1}{2}$"\nkey = 1', "single quotes"),
        ('kind = "written"\ntext = "Why?"', "add a rubric"),
    ],
)
def test_a_faulty_question_is_refused(room, table, message):
    with pytest.raises(api.InputError, match=message):
        ask(room, table)


@pytest.mark.parametrize(
    ("options", "key", "right", "wrong"),
    [
        ('["B", "C", "A"]', '"A"', "A", "C"),
        ('["$B$", "A or B"]', '"$B$"', "Option 1", "option 2"),
        ("[2, 1, -1]", "1", "B", "a"),
        ('["It is so", "It is not"]', '"B"', '"It is not"', '"It is so"'),
        ('["open", "free"]', '"free"', "B", "A"),
        ("[true, false]", "false", "False", "True"),
    ],
)
def test_a_label_is_never_taken_for_another_option(room, options, key, right, wrong):
    ask(room, f'kind = "choice"\ntext = "?"\noptions = {options}\nkey = {key}\ncount = 2')
    marks = room.marks(room.notebook(q1=right, q2=wrong))
    assert [mark.status for mark in marks.values()] == ["correct", "wrong"]


def test_the_instructors_text_stays_text_and_is_no_answer(room):
    text = "It costs $5 or $10 <b>&\n\nq1 = 7\n\n```\nq1 = 7\n```\n\n$$\nq1 = 7\n$$\n\nSo Q1: 7"
    ask(room, f"kind = 'number'\ntext = '''{text}'''\nkey = 7", head=f"intro = '''{text}'''")
    assert handout(room).count("It costs $5 or $10 &lt;b&gt;&amp;") == 2
    assert room.marks(room.notebook(q1="..."))["q1"].status == "blank"


def test_a_small_key_gets_the_decimals_it_needs(room):
    ask(room, 'kind = "number"\ntext = "?"\nkey = 0.00042\ncount = 2')
    marks = room.marks(room.notebook(q1="0.001", q2="4.2e-4"))
    assert [mark.score for mark in marks.values()] == [0, Fraction(1)]


PROOF = "Take $A = B = C$.\n\n**(i)** Then given C both are constant."


def in_its_cell(cells, place):
    cells[place]["source"] = PROOF


def after_the_invitation(cells, place):
    cells[place - 1]["source"] = "".join(cells[place - 1]["source"]) + "\n" + PROOF


def in_a_new_cell_below_the_code(cells, place):
    cells.insert(place + 2, markdown_cell(PROOF))


def in_quotes(cells, place):
    cells[place + 1]["source"] = "".join(cells[place + 1]["source"]).replace(
        "...", f'"""{PROOF}"""'
    )


def at_the_end(cells, place):
    cells.append(code_cell("# My proof of the first question"))


def with_its_place_deleted(cells, place):
    del cells[place - 1 : place + 2]


@pytest.mark.parametrize(
    "write",
    [
        in_its_cell,
        after_the_invitation,
        in_a_new_cell_below_the_code,
        in_quotes,
        at_the_end,
        with_its_place_deleted,
        None,
    ],
)
def test_a_written_answer_waits_for_staff_wherever_it_is(room, write):
    ask(
        room,
        'kind = "written"\ntext = "Why?"\nrubric = ["A counterexample"]',
        'kind = "parameters"',
    )
    notebook = room.notebook(q1="...")
    if write:
        write(notebook["cells"], notebook["cells"].index(cell_of(notebook, "q1")) - 1)
    marks = room.marks(notebook)
    essay = marks.pop("q1")
    assert (essay.status, essay.score) == ("review" if write else "blank", 0)
    assert {mark.status for mark in marks.values()} == {"correct"}
    if write not in (None, at_the_end, with_its_place_deleted):
        assert essay.typed[0].replace("q1 = ", "").strip('"') == PROOF
        assert api.check(room.inbox / "hw1.ipynb").passed
    if write is in_its_cell:
        shown = autograder("show", "hw1", "--student", "s1", cwd=room.root).stdout
        assert "both are constant" in shown
        assert "A counterexample" in shown
        assert "A counterexample" not in handout(room) + json.dumps(notebook)
