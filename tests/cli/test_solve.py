import json
from fractions import Fraction
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import autograder

from autograder import api
from autograder.pgm import (
    MarkovNetwork,
    Potential,
    random_dag,
    random_graph,
    random_network,
    read_model,
)
from autograder.pgm.by_hand.worked_elimination import worked_elimination
from autograder.pgm.queries import parse_query
from autograder.rng import Rng

AWKWARD = """
[variables.light-on]
p = 0.25
[variables."CO2, (raw)"]
states = ["<7.5", ">=7.5", "State 1"]
parents = ["light-on"]
rows = [[0.5, 0.25, 0.25], [0, 1, 0]]
"""


@pytest.fixture
def awkward(tmp_path):
    (tmp_path / "awkward.toml").write_text(AWKWARD)
    return tmp_path / "awkward.toml"


def solved(*arguments):
    return json.loads(autograder("solve", *arguments, "--json").stdout)


def test_the_json():
    assert solved("fuel_gauge", "p(Fuel=empty | Gauge=empty)") == {"exact": "9/35", "value": 9 / 35}
    assert solved("fuel_gauge", "p(Fuel)")["distribution"]["empty"]["exact"] == "1/10"
    assert solved("fuel_gauge", "Fuel _|_ Battery") == {"separated": True}
    path = ["Fuel", "Gauge", "Battery"]
    assert solved("fuel_gauge", "Fuel _|_ Battery | Gauge") == {"separated": False, "path": path}


def test_the_steps():
    said = autograder("solve", "fuel_gauge", "p(Fuel=empty | Gauge=empty)", "--steps").stdout
    assert all(step in said for step in ("0.9 × 0.8 + 0.1 × 0.9 = 0.81", "0.315", "9/35"))
    said = solved("house_alarm", "Burglary _|_ Radio | Neighbour", "--steps")["steps"]
    assert "descendant Neighbour is observed" in " ".join(said.split())


def test_a_fraction_of_any_length(tmp_path):
    rows = "rows = [[0.123456789, 0.876543211], [0.7, 0.3]]"
    chain = [f'[variables.N{n}]\nparents = ["N{n - 1}"]\n{rows}' for n in range(1, 600)]
    (tmp_path / "chain.toml").write_text("\n".join(["[variables.N0]\np = 0.5", *chain]))
    answer = solved(tmp_path / "chain.toml", "p(N599=yes)", "--steps")
    assert len(answer["exact"]) > 9000
    assert answer["value"] == pytest.approx(0.7 / (0.7 + 0.876543211))


@pytest.mark.parametrize(
    "query",
    [
        'p(light-on=yes | "CO2, (raw)"=>=7.5)',
        "Pr( LIGHT-ON = Yes given 'CO2, (raw)' = '>=7.5' )",
        "P[“light-on”=yes|“CO2, (raw)”=>=7.5,]",
    ],
)
def test_spellings(awkward, query):
    assert api.solve(awkward, query) == Fraction(1, 13)


@pytest.mark.parametrize(
    "query",
    [
        "{Burglary, Radio} ⊥ Neighbour | Alarm",
        "(burglary _||_ radio | {})",
        "Radio⫫Alarm|Earthquake",
    ],
)
def test_spellings_of_independence(query):
    assert api.solve("house_alarm", query).separated


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("p(light-of=yes)", "Did you mean 'light-on'"),
        ("p(light-on=maybe)", "light-on: There is no state 'maybe'"),
        ("p(light-on=yes | light-on=yes)", "both asked for and observed"),
        ("p(light-on=yes, light-on=no)", "two states"),
        ('p("CO2, (raw)" | light-on)', "Give light-on a state"),
        ("light-on _|_ light-on", "two roles"),
        ("light-on _|_ | light-on", "needs a node"),
        ("p(light-on=yes | a | b)", "two bars"),
        ("p()", "asks for nothing"),
        ("", "is no query"),
    ],
)
def test_refusals(awkward, query, message):
    with pytest.raises(api.InputError, match=message):
        api.solve(awkward, query)


MODEL = read_model("fuel_gauge")


@given(st.lists(st.sampled_from([*"p()|,=\"' {}⊥1\ue000", "_|_", "Fuel", "Gauge", "full", "p("])))
def test_any_text_is_a_query_or_is_refused(pieces):
    try:
        query = parse_query("".join(pieces), MODEL)
    except api.InputError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert query[0]


@pytest.mark.parametrize("directed", [True, False])
def test_the_steps_arrive_at_the_key(directed):
    rng = Rng("worked")
    for _ in range(40):
        if directed:
            network = random_network(rng, random_dag(rng, 6, 7))
        else:
            graph = random_graph(rng, 6, 6)
            potentials = [Potential(e, [rng.integer(1, 5) for _ in range(4)]) for e in graph.edges]
            network = MarkovNetwork(dict.fromkeys("ABCDEFG", "01"), potentials)
        *asked, seen = rng.sample(list(network.states), 3)
        sums = worked_elimination(network, asked, {seen: "1"}).last.sums
        assert len(sums) == 4
        for entry in sums:
            share = prod(entry.terms[0]) / sum(other.value for other in sums)
            assert share == network.p(entry.assignment, {seen: "1"})
