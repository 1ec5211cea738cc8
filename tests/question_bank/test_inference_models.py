"""The inference and undirected kinds, asked on an instructor's model."""

import json
from fractions import Fraction
from functools import cache
from importlib import import_module
from itertools import product

import pytest
from bank import check_fits_the_page
from oracles import brute_force
from oracles import inference as oracle
from support import Classroom

from autograder import api
from autograder.answers import Assignment, Probability, UnreadableError, keyless
from autograder.document import Row, Table
from autograder.exact import rounded
from autograder.pgm import read_model

KINDS = {
    kind.name: kind
    for kind in api.all_kinds()
    if kind.topic in ("inference", "undirected") and kind.name != "separation"
}
FILES = {
    # Children before parents, a deterministic table, a rare state, and signs and spaces in names.
    "clinic": """
        [variables."Chest x-ray"]
        states = ["Asy/Patch", "<5", ">=7.5"]
        parents = ["Either illness"]
        rows = [[0.7, 0.2, 0.1], [0, 0.1, 0.9]]
        [variables."Either illness"]
        states = ["State 1", "State 2"]
        parents = ["Tuberculosis", "lung-cancer"]
        rows = [[1, 0], [1, 0], [1, 0], [0, 1]]
        [variables.Tuberculosis]
        p = 0.002
        [variables.lung-cancer]
        parents = ["Heavy_smoker"]
        rows = [[0.1, 0.9], [0.01, 0.99]]
        [variables.Heavy_smoker]
        states = ["YES", "NO"]
        p = 0.3
        [variables.ShortnessOfBreath]
        parents = ["Either illness", "Heavy_smoker"]
        rows = [[0.9, 0.1], [0.7, 0.3], [0.4, 0.6], [0.1, 0.9]]
    """,
    "garden": """edges = "Season -> Rain -> 'Wet grass' <- Sprinkler <- Season, Wind -> Rain" """,
    "ring": """
        states = { Carol = ["low", "mid", "high"] }
        factors = [
            { scope = ["Bob", "Ann"], values = [0.3, 1, 0, 2.5] },
            { scope = ["Bob", "Carol"], values = [1, 2, 1, 2, 1, 4] },
            { scope = ["Carol", "Dora"], values = [3, 1, 1, 2, 1, 5] },
            { scope = ["Dora", "Ann"], values = [2, 1, 1, 2] },
            { scope = ["Ann"], values = [0.5, 2] },
        ]
    """,
}
STORIES = ["house_alarm", "fuel_gauge", "tick_disease"]
REFUSED = {
    ("explaining_away", "tick_disease"): "two parents",
    ("elimination", "fuel_gauge"): "four nodes",
    ("expressibility", "fuel_gauge"): "four nodes",
    ("triangulation", "fuel_gauge"): "four nodes",
    ("hammersley_clifford", "fuel_gauge"): "not joined by an edge",
    ("junction_tree", "fuel_gauge"): "three maximal cliques",
    ("junction_tree", "ring"): "three maximal cliques",
    ("moralisation", "ring"): "undirected",
    **{(name, "ring"): "undirected" for name, kind in KINDS.items() if kind.topic == "inference"},
}
pytestmark = pytest.mark.xdist_group("models")
ASKED = [pair for pair in product(KINDS, [*STORIES, *FILES]) if pair not in REFUSED]


def reference(model):
    """Relative, since a draw depends on it."""
    return f"models/{model}.toml" if model in FILES else model


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("models") / "course")
    (room.root / "models").mkdir(exist_ok=True)
    for name, text in FILES.items():
        (room.root / reference(name)).write_text(text)
    return room


@pytest.fixture(scope="module")
def questions(school):
    @cache
    def sample(kind, model, **options):
        options |= {"model": reference(model), "parts": "all"}
        return api.sample(kind, 4, seed="models", options=options, course=school.course)

    return sample


@pytest.mark.parametrize(("kind", "model"), ASKED)
def test_keys_are_right_and_mistakes_are_wrong(kind, model, questions):
    for question in questions(kind, model):
        solve = getattr(import_module(f"oracles.{KINDS[kind].topic}"), kind)
        for part, right in zip(question.parts, solve(question.given), strict=True):
            answer = part.answer
            values = {answer.read(str(value)) for value in right}
            keys = [answer.key_text(), *map(answer.write, getattr(answer, "alternatives", ()))]
            assert {*map(answer.read, keys)} <= values
            assert all(answer.mark(value).credit == 1 for value in values)
            wrong = [answer.read(text) for m in part.mistakes.values() for text in m.values]
            assert all(answer.mark(value).credit < 1 for value in wrong)
            if isinstance(answer, Probability) and 0 < answer.key < 1:
                assert min(answer.key, 1 - answer.key) >= 10 * answer.tolerance
                assert answer.mark(Fraction(rounded(answer.key, answer.decimals))).credit == 1
                assert f"to {answer.decimals} decimals" in str([question.prompt, part.prompt])


@pytest.mark.parametrize(("kind", "model"), REFUSED)
def test_a_refusal_says_what_the_model_lacks(kind, model, questions):
    with pytest.raises(api.InputError, match=REFUSED[kind, model]):
        questions(kind, model)


def test_own_tables_are_the_files_and_fresh_ones_are_not(school, questions):
    network = read_model(school.root / reference("clinic")).network
    for q in questions("posterior", "clinic"):
        assert q.parts[-1].answer.key == network.p(q.given["query"], q.given["evidence"])
    fresh = questions("posterior", "house_alarm", tables="fresh")
    assert len({json.dumps(q.given["variables"]) for q in fresh}) == len(fresh)


def test_a_sampler_is_never_in_an_impossible_state(questions):
    for question in questions("gibbs", "clinic"):
        assert brute_force(question.given["variables"], question.given["state"]) > 0
    for given in (q.given for q in questions("likelihood_weighting", "clinic")):
        for sample in given["samples"]:
            assert oracle.entries_product(given["variables"], sample, sample | given["evidence"])


@pytest.mark.parametrize("kind", ["most_probable", "ancestral_sampling"])
@pytest.mark.parametrize("model", ["clinic", "house_alarm"])
def test_an_assignment_has_one_right_answer_in_any_spelling(kind, model, questions):
    for question in questions(kind, model):
        for part, right in zip(question.parts, getattr(oracle, kind)(question.given), strict=True):
            answer, key = part.answer, part.answer.key
            assert right == [key]
            for text in (
                repr(key),
                answer.display_key(),
                answer.display_key().lower(),
                repr([*key.values()]),
                ", ".join(key.values()),
                "; ".join(f"{name}={key[name]}" for name in reversed(key)),
            ):
                assert answer.mark(answer.read(text)).credit == 1
            checker = keyless(answer.shape, answer.details())
            assert checker.read(answer.key_text()) == answer.key_value()


def test_states_that_look_alike_are_told_apart():
    states = {"Gene": ["AA", "Aa"], "CO2": ["<7.5", ">=7.5"], "Age": ["(0, 5]", "men's"]}
    answer = Assignment.among({"Gene": "Aa", "CO2": ">=7.5", "Age": "(0, 5]"}, states)
    for text, credit in {
        "Gene=Aa, CO2=>=7.5, Age=(0,5]": 1,
        "Aa, >= 7.5, (0, 5]": 1,
        "AA, >=7.5, (0, 5]": Fraction(1, 3),
        "Aa, >=7.5, men’s": Fraction(1, 3),
    }.items():
        assert answer.mark(answer.read(text)).credit == credit
    for text in ("aa, >=7.5, (0, 5]", "Gene=Aa, CO2>=7.5, Age=(0,5]", "Aa, 7.5, (0, 5]"):
        with pytest.raises(UnreadableError):
            answer.read(text)


def test_a_table_too_wide_for_the_page_is_cut_and_loses_no_entry():
    states = [f"A very long state, number {n}" for n in range(8)]
    entries = [f"{n}/36" for n in range(1, 9)]
    model = {"variables": {"Finding": {"states": states, "p": entries}}}
    (question,) = api.sample("joint_probability", options={"model": model})
    (row,) = [block for block in question.prompt if isinstance(block, Row)]
    pieces = [item for item in row.items if isinstance(item, Table)]
    assert len(pieces) > 2
    assert sum(len(piece.rows[0]) for piece in pieces) == len(states)


def test_the_network_that_is_shown_is_the_one_that_the_key_is_for():
    """A model with too many assignments to add up by hand is cut down."""
    model = {"edges": "A - B - C - D - E - F - G"}
    for question in api.sample("partition_function", 5, options={"model": model}):
        (row,) = [block for block in question.prompt if isinstance(block, Row)]
        picture, *tables = row.items
        assert len(picture.vertices) == len(question.given["states"]) == 5
        shown = [[Fraction(line[-1][0].tex) for line in table.rows] for table in tables]
        assert shown == [list(map(Fraction, f["values"])) for f in question.given["factors"]]


def test_long_names_fit_the_page(school, pdflatex):
    room = school
    room.enrol("s1")
    asked = [(kind, model) for kind, model in ASKED if model in ("clinic", "ring")]
    entries = [f"[[question]]\nkind = '{kind}'\nmodel = '{reference(m)}'\n" for kind, m in asked]
    room.hw1.file.write_text("".join(entries))
    room.generate("latex", "html")
    assert not {"\\", "\ue000", "$"} & set(room.hw1.key("s1", ".html").read_text(encoding="utf-8"))
    check_fits_the_page(pdflatex, room.hw1.key("s1", ".tex"))
