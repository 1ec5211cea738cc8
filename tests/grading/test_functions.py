import json
from contextlib import suppress

import nbformat
import pytest
from nbclient import NotebookClient
from support import cell_of, code_cell

from autograder import api
from autograder.answers.function import Case, Outcome

pytestmark = pytest.mark.usefixtures("sandbox")

# Lauritzen's criterion, which shares nothing with the model answer.
BY_MORALISING = """
    import networkx as nx
    graph = nx.DiGraph(edges)
    graph.add_nodes_from(nodes)
    kept = {x, y, *observed}.union(*[nx.ancestors(graph, n) for n in (x, y, *observed)])
    moral = nx.moral_graph(graph.subgraph(kept))
    moral.remove_nodes_from(observed)
    return not nx.has_path(moral, x, y)"""
BY_LIBRARY = """
    from networkx import DiGraph, is_d_separator as check
    graph = DiGraph(edges)
    graph.add_nodes_from(nodes)
    return check(graph, x, y, set(observed))"""


def written(room, body, kind="code_separation", options=""):
    room.hw1.file.write_text(f'[[question]]\nkind = "{kind}"\n{options}')
    room.enrol("s1")
    room.generate()
    notebook = room.notebook(q1="...")
    cell = cell_of(notebook, "q1")
    cell["source"] = "".join(cell["source"]).replace("\n    ...", body)
    return notebook


@pytest.mark.parametrize(
    ("body", "status", "remark"),
    [
        (BY_MORALISING, "correct", ""),
        (BY_LIBRARY, "review", "networkx.algorithms.d_separation, which this question rules out"),
        (
            "\n    import pyagrum\n    pyagrum.fastBN('A->B')\n    return True",
            "review",
            "rules out",
        ),
        ("\n    import no_such_library", "review", "No module named"),
        ("\n    import autograder.pgm", "review", "ModuleNotFoundError"),
        ("\n    ...", "blank", ""),
        ("\n    pass", "blank", ""),
        ("\n    return True", "wrong", "it returns True, where the answer is False"),
        ("\n    return False", "wrong", "it returns False, where the answer is True"),
        ("\n    return edges[99]", "wrong", "stops with IndexError"),
        ("\n    print(True)", "review", "never returns"),
        ("\n    return 'perhaps'", "review", "cannot be read"),
        ("\n    return (", "review", "SyntaxError"),
        ("\n    import os; os._exit(1)", "review", "ended Python"),
        ("\n    while len(nodes) == 2: pass" + BY_MORALISING, "partial", "no result after"),
    ],
)
def test_a_function(room, body, status, remark):
    mark = room.marks(written(room, body))["q1"]
    assert mark.status == status
    assert remark in mark.remark


def test_the_instructor_can_allow_libraries(room):
    assert (
        room.marks(written(room, BY_LIBRARY, options="libraries = true"))["q1"].status == "correct"
    )


def test_a_wrong_method_is_named_whatever_its_code_and_its_smallest_case_is_drawn(room):
    body = BY_MORALISING.replace(
        "moral = nx.moral_graph(graph.subgraph(kept))", "moral = graph.to_undirected()"
    )
    mark = room.marks(written(room, body))["q1"]
    assert (mark.status, mark.mistakes) == ("partial", ["collider-as-chain"])
    page = room.hw1.feedback("s1").read_text(encoding="utf-8")
    case = page.partition("smallest case")[2].partition("mistake:")[0]
    assert case.count("<rect") == 3


def test_a_blank_copy_of_the_cell_and_another_name_do_no_harm(room):
    notebook = written(room, BY_MORALISING)
    notebook["cells"].append(cell_of(room.notebook(q1="..."), "q1"))
    assert room.marks(notebook)["q1"].status == "correct"
    notebook = written(room, "\n    ...")
    notebook["cells"].append(
        code_cell(f"def mine(nodes, edges, x, y, observed):{BY_MORALISING}\nq1 = mine")
    )
    room.hand_in(notebook)
    assert room.marks(notebook)["q1"].status == "correct"


@pytest.mark.parametrize(
    "later", ["len = 3", "d_separated = 0.5", "q1 = 0.3", "def answer(a): ..."]
)
def test_a_later_cell_cannot_spoil_it(room, later):
    notebook = written(room, BY_MORALISING.replace("not nx", "answer(len(x) - 1) or not nx"))
    notebook["cells"].insert(2, code_cell("def answer(a): return a"))
    notebook["cells"].append(code_cell(later.replace("...", "return True")))
    assert room.marks(notebook)["q1"].status == "correct"


def test_a_helper_may_come_after_it(room):
    notebook = written(room, "\n    return helper(nodes, edges, x, y, observed) + 0")
    notebook["cells"].append(code_cell(f"def helper(nodes, edges, x, y, observed):{BY_MORALISING}"))
    assert room.marks(notebook)["q1"].status == "correct"


@pytest.mark.parametrize(
    ("kind", "right", "bug"),
    [
        ("code_inference", "row * len(states[parent])", 'row * len(variable["states"])'),
        ("code_inference", 'in variable["parents"]', 'in sorted(variable["parents"])'),
        ("code_inference", 'in variable["parents"]', 'in variable["parents"][:2]'),
        ("code_separation", "for node in nodes", "for edge in edges for node in edge"),
        ("code_separation", "in paths)", "in paths if len(path) < 6)"),
        ("code_separation", "return node in observed", "return node in observed[:2]"),
    ],
)
def test_the_hidden_cases_catch_ordinary_bugs(kind, right, bug):
    for question in api.sample(kind, 10):
        answer = question.parts[0].answer
        function = eval(answer.key_text().replace(right, bug), {})
        with suppress(LookupError):
            outcomes = [Outcome(str(function(**eval(case.arguments)))) for case in answer.cases]
            assert not all(map(Case.passes, answer.cases, outcomes))


def test_a_graph_will_do_for_a_list_of_edges(room):
    body = "\n    import networkx as nx\n    return nx.moral_graph(nx.DiGraph(edges))"
    notebook = written(room, body, "code_moralise", "libraries = true")
    assert room.marks(notebook)["q1"].status == "correct"


def test_the_notebook_tries_the_examples_and_holds_no_hidden_case(room):
    kinds = ("code_separation", "code_inference", "code_moralise")
    room.hw1.file.write_text("".join(f'[[question]]\nkind = "{kind}"\n' for kind in kinds))
    room.generate()

    def outputs(notebook):
        run = NotebookClient(nbformat.reads(json.dumps(notebook), as_version=4)).execute()
        return "".join(output.text for cell in run.cells for output in cell.get("outputs", []))

    assert outputs(room.notebook()).count("passed") == 9
    blank = room.notebook(q1="...", q2="lambda *arguments: 2", q3="...")
    said = outputs(blank)
    assert (said.count("not answered yet"), said.count("got 2, expected")) == (2, 3)
    source = "".join("".join("".join(cell["source"]) for cell in blank["cells"]).split())
    for part in room.parts().values():
        assert not any("".join(case.arguments.split()) in source for case in part.answer.cases)
