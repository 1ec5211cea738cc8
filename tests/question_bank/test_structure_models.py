"""The kinds on independence and structure, asked about an instructor's own model."""

import json
from functools import cache
from itertools import combinations

import networkx as nx
import pytest
from bank import check_fits_the_page, check_key, together
from oracles import believed_open, network_graph

from autograder import api
from autograder.answers import YesNo
from autograder.pgm import DAG, paths_between

NAMES = [kind.name for kind in api.all_kinds() if kind.topic in ("independence", "structure")]
NAMES.append("separation")
MODELS = {
    "house_alarm": "house_alarm",
    "fuel_gauge": "fuel_gauge",
    "tick_disease": "tick_disease",
    "awkward": {
        "edges": [
            "and -> dog-out -> 'BP (high)' -> 'Age, years' <- to",
            "and -> dog -> 'BP (high)' -> none",
            "Dog -> dog -> 'St. John'",
        ],
        "states": {"dog": 3, "to": 4},
    },
    "dense": {
        "edges": [
            *[f"Protein{a} -> Protein{b}" for a, b in combinations(range(7), 2) if b - a < 3],
            "Apart -> Aside",
        ]
    },
    "large": {"edges": [f"N{(n - 1) // 2} -> N{n} <- M{n // 3}" for n in range(1, 30)]},
}
LACKING = {
    ("separation", "fuel_gauge"): "joined by a path but not by an edge",
    ("topological_order", "fuel_gauge"): "a directed path through three nodes",
}
CASES = [(kind, model) for kind in NAMES for model in MODELS if (kind, model) not in LACKING]
RING = {"edges": "north -- east -- south -- west -- north, south -- far-off -- end"}


@cache
def questions(kind, model):
    return api.sample(kind, 6, options={"model": MODELS[model]})


@pytest.mark.parametrize(("kind", "model"), [together(*case) for case in CASES])
def test_keys_are_right_and_mistakes_are_wrong(kind, model):
    for question in questions(kind, model)[:3]:
        check_key(question)
    for part in (part for question in questions(kind, model) for part in question.parts):
        for text in (text for mistake in part.mistakes.values() for text in mistake.values):
            assert part.answer.mark(part.answer.read(text)).credit < 1


@pytest.mark.parametrize("kind", [together(kind) for kind in NAMES])
def test_students_get_their_own_questions_on_the_instructors_graph(kind):
    drawn = [question.given for question in questions(kind, "house_alarm")]
    assert len(set(map(json.dumps, drawn))) > 1
    edges = {("Burglary", "Alarm"), ("Earthquake", "Alarm")}
    edges |= {("Alarm", "Neighbour"), ("Earthquake", "Radio")}
    for given in drawn:
        assert given["nodes"] == sorted(given["nodes"])
        assert set(given["nodes"]) <= {node for edge in edges for node in edge}
        if "edges" in given and kind != "separation":
            assert set(map(tuple, given["edges"])) == edges


@pytest.mark.parametrize(("kind", "model"), LACKING)
def test_a_refusal_says_what_the_model_lacks(kind, model):
    with pytest.raises(api.InputError, match=LACKING[kind, model]):
        questions(kind, model)


@pytest.mark.parametrize("kind", ["separation", "markov_blanket"])
def test_an_undirected_model(kind):
    for question in api.sample(kind, 5, options={"model": RING}):
        assert len(question.given["edges"]) == 6
        check_key(question)


@pytest.mark.xdist_group("independence")
@pytest.mark.parametrize("model", MODELS)
def test_statements_are_mixed_and_name_the_methods_that_fail(model):
    for question in questions("independence", model):
        assert {part.answer for part in question.parts} == {YesNo(True), YesNo(False)}
        graph = network_graph(question.given)
        for s, part in zip(question.given["statements"], question.parts, strict=True):
            methods = believed_open(graph, *s["x"], *s["y"], s["observed"])
            failing = {name for name, paths in methods.items() if (not paths) != part.answer.key}
            assert failing == set(part.mistakes)


def test_a_dense_model_is_cut_to_an_ancestral_part_with_few_paths():
    whole = nx.DiGraph(edge.split(" -> ") for edge in MODELS["dense"]["edges"])
    for question in questions("open_path", "dense"):
        part = network_graph(question.given)
        assert all(set(part.pred[node]) == set(whole.pred[node]) for node in part)
        assert len(nx.cycle_basis(part.to_undirected())) <= 4


def test_the_house_alarm_has_ten_parameters_against_thirty_one():
    for question in questions("parameters", "house_alarm"):
        assert [part.answer.key for part in question.parts[:2]] == [10, 31]


def test_too_many_paths_are_refused():
    nodes = [f"N{n}" for n in range(30)]
    with pytest.raises(api.InputError, match="too many to list"):
        paths_between(DAG(nodes, combinations(nodes, 2)), ["N0"], ["N29"])


def test_long_names_are_printed_and_marked(room, pdflatex):
    model = f"model = {{ edges = {json.dumps(MODELS['awkward']['edges'])} }}"
    room.enrol("s1")
    room.hw1.file.write_text("".join(f'[[question]]\nkind = "{k}"\n{model}\n' for k in NAMES))
    room.generate("notebook", "latex")
    room.hand_in(room.notebook("s1"))
    results, _ = room.grade()
    assert {mark.status for mark in results["s1"].marks} == {"correct"}
    for source in (room.hw1.handout("s1", ".tex"), room.hw1.key("s1", ".tex")):
        check_fits_the_page(pdflatex, source)
