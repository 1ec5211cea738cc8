import re
import tomllib
from contextlib import suppress
from fractions import Fraction as F  # noqa: N817
from math import lcm
from pathlib import Path

import pyagrum
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from autograder.errors import InputError
from autograder.pgm import Model, read_model
from autograder.pgm.model_files import STORIES, locate, model_from_table, parse_graph

SAMPLES = Path(__file__).parent / "model_files"
FORMATS = ["bif", "xmlbif", "xdsl", "net", "toml"]
GRASS = [F(n, 100) for n in (90, 60, 99, 30, 5, 40)]
GARDEN = {
    "Rain": (("yes", "no"), (), [[F(1, 5), F(4, 5)]]),
    "Season": (("spring", "été", "autumn"), (), [[F(1, 2), F(3, 10), F(1, 5)]]),
    "Grass": (("wet", "dry"), ("Rain", "Season"), [[p, 1 - p] for p in GRASS]),
}


def garden(suffix, old="", new=""):
    text = (SAMPLES / f"garden.{suffix}").read_text(encoding="utf-8")
    assert old in text
    return text.replace(old, new, 1)


def tables(model):
    return {
        v.name: (v.states, v.parents, [list(row) for row in v.rows])
        for v in model.network.variables.values()
    }


@pytest.fixture
def read(tmp_path):
    def read(suffix, content):
        path = tmp_path / f"m.{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_model(path.name, tmp_path)

    return read


@pytest.fixture
def refusal(read):
    def refusal(suffix, content):
        with pytest.raises(InputError) as error:
            read(suffix, content)
        assert f"m.{suffix}" in str(error.value)
        return str(error.value)

    return refusal


# Every format


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
def test_every_format_and_encoding_gives_the_same_tables(read, suffix, encoding):
    content = ("\n" + garden(suffix)).replace("\n", "\r\n").encode(encoding)
    assert tables(read(suffix.upper(), content)) == GARDEN


@pytest.mark.parametrize("suffix", ["bif", "bifxml", "net", "xdsl"])
def test_random_networks_written_by_pyagrum(tmp_path, suffix):
    for seed in range(1, 7):
        pyagrum.initRandom(seed)
        theirs = pyagrum.randomBN(n=7, ratio_arc=1.6, domain_size=4)
        path = tmp_path / f"{seed}.{suffix}"
        pyagrum.saveBN(theirs, str(path))
        # If a later pyAgrum changes its order in XDSL, this fails rather than being refused.
        path.write_text(re.sub(r'app="aGrUM [^"]*', 'app="aGrUM 3.3.1', path.read_text()))
        ours = read_model(path).network
        assert set(ours.states) == theirs.names()
        assert any(len(variable.parents) > 1 for variable in ours.variables.values())
        for name, variable in ours.variables.items():
            assert {name, *variable.parents} == set(theirs.cpt(name).names)
            for cell in ours.assignments([*variable.parents, name]):
                assert ours.entry(name, cell) == pytest.approx(theirs.cpt(name)[cell], abs=1e-5)


GRASS_ROWS = re.search(r"\(no, autumn.*0.01;", garden("bif"), re.S)[0]
BY_STATE = "table .9 .6 .99 .3 .05 .4 .1 .4 .01 .7 .95 .6;"


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        ("bif", GRASS_ROWS, BY_STATE),
        (
            "bif",
            f"Grass | Rain, Season ) {{\n  {GRASS_ROWS}",
            f'"Grass" "Rain" Season){{{BY_STATE}',
        ),
        ("bif", "Grass | Rain, Season", "Grass|Rain Season"),
        ("bif", "(no, autumn)", "default"),
        ("bif", "table 0.2, 0.8;", "default 2e-1 /* dry: */ 8E-1// end\n;"),
        ("bif", "(no, spring)", '( "no" spring )'),
        ("bif", "0.9, 0.1;", "0.8999999762, 0.1000000015;"),
        ("xmlbif", "<BIF ", '<BIF xmlns="http://example.org/bif" '),
        ("xmlbif", "<BIF ", "<!DOCTYPE BIF [<!ELEMENT BIF (NETWORK)*>]><BIF "),
        ("xmlbif", "<BIF ", '<!DOCTYPE BIF SYSTEM "absent.dtd"><BIF '),
        ("xmlbif", "<NAME>Rain</NAME>", "<b:name> Rain </b:name><!- pyAgrum's comment->"),
        ("net", "25 15 10", "50.0 30.0 20.0"),
        ("net", "(Rain)\n{", '(Rain |) { model_nodes = (); model_data = (); x = "";'),
        ("toml", "p = 0.2", "p =\xa00.2"),
        ("toml", "p = 0.2", 'States = "yes, no"\nrows = [[0.2, 0.8]]'),
        ("toml", "description", 'edges = "Rain -> Grass <- Season"\ndescription'),
    ],
)
def test_other_ways_to_write_the_same(read, suffix, old, new):
    assert tables(read(suffix, garden(suffix, old, new))) == GARDEN


@pytest.mark.parametrize(
    ("suffix", "old", "new", "message"),
    [
        ("bif", "0.9, 0.1", "0.9, 0.2", "line 26: The row of Grass for Rain=yes, Season=spring"),
        ("bif", "0.9, 0.1", "0,9, 0,1", "has 4 values and needs 2"),
        ("bif", "0.9, 0.1", "1.1, -0.1", "-0.1 is negative"),
        ("bif", "0.9, 0.1", "9, 1", "sum to 10"),
        ("bif", "0.9, 0.1", "nan, 0.1", "'nan' is not a number"),
        ("bif", "0.9, 0.1", "1, 1e-999999999", "exponent"),
        ("bif", "0.9, 0.1", "0.9, 0.1" + "0" * 5000, "limit of 80 characters"),
        ("bif", "(no, autumn) 0.4, 0.6;", "", "Rain=no, Season=autumn is missing"),
        ("bif", "(no, autumn)", "(no, spring)", "line 27: The row of Grass for Rain=no, Season"),
        ("bif", "(no, autumn)", "(no, autum)", "Did you mean 'autumn'"),
        ("bif", "(no, autumn)", "(no)", "one state for each parent"),
        ("bif", "(no, autumn)", "property function max\n(no, autumn)", "'Grass' is a noisy-max"),
        ("bif", "(no, autumn)", f"{BY_STATE} (no, autumn)", "both a whole table and rows"),
        ("bif", "0.5, 0.3, 0.2", "0.5, 0.5", "Season has 2 values and needs 3"),
        ("bif", "| Rain", "| Rian", "Did you mean 'Rain'"),
        ("bif", "| Rain, Season", "| Rain, Rain", "names Rain twice"),
        ("bif", "( Season )", "( Rain )", "Rain has two tables"),
        ("bif", "variable Season", "variable Rain", "declared twice"),
        ("bif", "[ 3 ]", "[ 4 ]", "line 11: 'Season' declares 4 states and lists 3"),
        ("bif", "yes, no", "yes, yes", "the state 'yes' twice"),
        ("bif", "discrete [ 2 ] { yes, no }", "continuous", "'Rain' is of the type 'continuous'"),
        ("bif", "0.01;\n}", "0.0", "cut short"),
        ("bif", "variable Rain", 'variable "Rain', "never closed"),
        ("xmlbif", '"nature"', '"decision"', "line 5: 'Rain' is a decision node"),
        ("xmlbif", "<OUTCOME>yes</OUTCOME>", "<VALUE>yes</VALUE>", "older than 0.3"),
        ("xmlbif", "<TABLE>0.2 0.8</TABLE>", "", "Rain has no values"),
        ("xmlbif", "0.2 0.8", "0.2 <b/> 0.8", "only text"),
        ("xmlbif", "</FOR>", "", "line 27: The XML is faulty"),
        ("xmlbif", "<BIF ", '<!DOCTYPE BIF [<!ENTITY a "aa">]><BIF ', "entities"),
        ("xmlbif", "<NETWORK>", "<NETWORK>" + "<a>" * 99, "nesting"),
        ("xdsl", "</nodes>", '<noisymax id="N"/></nodes>', "'N' is a noisy-max node"),
        ("xdsl", "</nodes>", '<equation id="N"/></nodes>', "'N' is an equation node"),
        ("xdsl", "</nodes>", '<utility id="N"/></nodes>', "influence diagram"),
        ("xdsl", "</nodes>", '</nodes><dynamic numslices="3"/>', "dynamic network"),
        ("xdsl", 'app="GeNIe"', 'app="aGrUM 9.0.0"', "from pyAgrum as .bif"),
        ("net", "node Rain", "continuous node Rain", "'Rain' is a continuous node"),
        ("net", "node Rain", "discrete decision Rain", "influence diagram"),
        ("net", "node Rain", "instance Rain : Other ()", "'Rain' is an instance"),
        ("net", "node Rain", "temporal node Rain", "dynamic network"),
        ("net", "(Rain)\n{", "(Rain) { model_data = (if (A == 1, 0, 1));", "'Rain' is given by an"),
        ("net", "(Rain)", "(Rain Season)", "one child"),
        ("net", "0.2 0.8", "0.2 0.9", "line 19: The table of Rain: Its entries sum to 1.1"),
        ("net", "25 15 10", "0 0 0", "sum to 0"),
        ("net", "0.2 0.8", "(" * 99, "levels of brackets"),
        ("toml", "parents", "parent", "variables.Grass: There is no key 'parent'. Did you mean"),
        ("toml", "p = 0.2", "p = 1.2", "more than 1"),
        ("toml", "p = 0.2", "p = 1/5", "straight quotes"),
        ("toml", "p = 0.2", "p = true", "'true' is not a number"),
        ("toml", "p = 0.2", "p = 1e-999999999", "exponent"),
        ("toml", "p = 0.2", "p = 0x" + "f" * 5000, "limit of 80"),
        ("toml", "p = 0.2", 'p = 0.2\nstates = ["no", "yes"]', "for 'no' or for 'yes'"),
        ("toml", "p = 0.2", "a" + ".a" * 99 + " = 1", "nested"),
        ("toml", "p = 0.2", "p = " + "[" * 5000, "nested"),
        ("toml", '[0.5, 0.3, "1/5"]', "0.5", "two states only"),
        ("toml", '[0.5, 0.3, "1/5"]', "{ spring = 0.5 }", "only one state can be left out"),
        ("toml", "description", 'edges = "Rain -> Grass"\ndescription', "Season -> Grass is not"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named(refusal, suffix, old, new, message):
    assert message in refusal(suffix, garden(suffix, old, new))


def test_a_cycle_is_named(refusal):
    node = "variable %s { type discrete[2] {a, b}; } probability (%s | %s) { default .5 .5; }"
    text = "".join(node % (child, child, parent) for parent, child in ("AB", "BC", "CA"))
    assert re.search("cycle: . -> . -> . -> .", refusal("bif", text))


def test_unusual_names_in_bif(read):
    model = read(
        "bif",
        """variable light-on { type discrete[3] { Asy/Patch, >=7.5, very high }; }
        variable "a, b" { type discrete[2] { "x y" "5-12" }; }
        probability (light-on) { table 0.1 0.2 0.7; }
        probability ("a, b" | light-on) { (very high) 1 0; (Asy/Patch) 0 1; (>=7.5) .5 .5; }""",
    )
    assert model.states == {
        "light-on": ("Asy/Patch", ">=7.5", "very high"),
        "a, b": ("x y", "5-12"),
    }
    assert model.network.p({"a, b": "x y"}) == F(8, 10)


def test_xml_in_the_encoding_that_it_declares(read):
    text = garden("xdsl", "UTF-8", "ISO-8859-2").replace("été", "łąka")
    assert read("xml", text.encode("iso-8859-2")).states["Season"][1] == "łąka"


def test_a_deterministic_node(read, refusal):
    node = """<deterministic id="D"><state id="a"/><state id="b"/><parents>Rain Season</parents>
        <resultingstates>a b a a a a</resultingstates></deterministic></nodes>"""
    text = garden("xdsl", "</nodes>", node)
    assert read("xdsl", text).network.p({"Rain": "yes", "Season": "été"}, {"D": "b"}) == 1
    assert "5 resulting states" in refusal("xdsl", text.replace("a b a", "a b"))
    assert "no state 'c'" in refusal("xdsl", text.replace("a b a", "a c a"))


def test_a_hugin_class_with_unlabelled_states_and_no_numbers(read):
    model = read(
        "net",
        """class c { inputs = (); node_size = (80 40);
        node A { subtype = interval; states = ("" ""); state_values = (0 5 inf); }
        node B { subtype = number; states = ("" ""); state_values = (1 2.5); }
        potential (A) { } potential (B | A) { } }""",
    )
    assert model.states == {"A": ("0 - 5", "5 - inf"), "B": ("1", "2.5")}
    assert (model.graph.edges, model.network) == ((("A", "B"),), None)


@pytest.mark.parametrize("suffix", ["bif", "xmlbif", "xdsl", "net"])
def test_a_file_that_is_cut_short_is_refused(refusal, suffix):
    text = garden(suffix).rstrip()
    for length in range(0, len(text), 7):
        refusal(suffix, text[:length])


# Rows


def one_row(read, entries):
    states = ", ".join(f"s{i}" for i, _ in enumerate(entries.split()))
    text = f"variable A {{ type discrete [{len(entries.split())}] {{ {states} }}; }}"
    return list(tables(read("bif", f"{text} probability (A) {{ table {entries}; }}"))["A"][2][0])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("0.3333333 0.3333333 0.3333333", "1/3 1/3 1/3"),
        ("0.33 0.33 0.33 0", "1/3 1/3 1/3 0"),
        ("0.3333 0.6666", "1/3 2/3"),
        ("0.17 0.17 0.67", "17/101 17/101 67/101"),
        ("0.1234567 0.8765432 0", "0.1234567 0.8765433 0"),
        ("0.6909999999999999 0.3090000000000001", "0.691 0.309"),
        ("0.123456789012 0.876543210988", "0.123456789012 0.876543210988"),
        ("1 1e-20", "0.99999999999999999999 1e-20"),
    ],
)
def test_rounding_is_repaired(read, written, meant):
    assert one_row(read, written) == [F(entry) for entry in meant.split()]


@pytest.mark.parametrize("written", ["0.2 0.79", "0.3 0.3 0.3", "0.001 0.998", "1/3 333/500"])
def test_a_slip_is_not_taken_for_rounding(read, written):
    with pytest.raises(InputError, match="The table of A: Its entries sum to"):
        one_row(read, written)


def hugin_rows(read, rows):
    states = " ".join(f"s{i}" for i, _ in enumerate(rows))
    text = f"""node A {{ states = ({states}); }} node B {{ states = (x y); }}
        potential (A) {{ data = ({"1 " * len(rows)}); }}
        potential (B | A) {{ data = ({" ".join(rows)}); }}"""
    found = tables(read("net", text))["B"][2]
    return found, lcm(*[entry.denominator for row in found for entry in row])


def test_rounded_rows_keep_their_denominator(read):
    _, denominator = hugin_rows(read, [f"0.1234567 0.{8765400 + i}" for i in range(60)])
    assert denominator == 10**7


def test_counts_are_exact_until_their_denominator_passes_the_limit(read):
    rows = [f"1 {10**6 + i}" for i in range(300)]
    assert hugin_rows(read, rows[:20])[0][7][0] == F(1, 10**6 + 8)
    found, denominator = hugin_rows(read, rows)
    assert denominator <= 10**22
    assert found[7][0] == pytest.approx(1 / (10**6 + 8), rel=1e-14, abs=0)


# Limits and files


def test_limits_on_size(refusal):
    names = [f"v{i}" for i in range(25)]
    text = "".join(f"variable {name} {{ type discrete [2] {{ a, b }}; }}" for name in names)
    text += f"probability (v0 | {', '.join(names[1:])}) {{ default 0.5 0.5; }}"
    assert "too many table entries" in refusal("bif", text)
    nodes = "".join(f"node v{i} {{ states = (a); }}" for i in range(10_001))
    assert "too many variables" in refusal("net", nodes)
    assert "too many states" in refusal("toml", 'edges = "A"\nstates = 999999999999')
    assert "limit of 32 MB" in refusal("bif", b" " * (32 * 2**20 + 1))
    assert "limit of 4 MB" in refusal("toml", b" " * (4 * 2**20 + 1))


def test_what_is_no_model_file(refusal, tmp_path):
    assert "ends in one of .bif" in refusal("dne", "bnet")
    assert "not text" in refusal("bif", b"\x1f\x8b\x08\0\0\0\0\0\xd8\xd8\xd8\xd8\xd8")
    assert "begins with <BIF>" in refusal("xml", "<html/>")
    for source, message in [
        ("house_alarms", "Did you mean 'house_alarm'"),
        ("n.bif", "Did you mean 'm.bif'"),
        (".", "is not a file"),
        ("a\0/b.bif", "no model file"),
        ("x" * 5000, "cannot be read|no story"),
    ]:
        with pytest.raises(InputError, match=message):
            read_model(source, tmp_path)


FUZZ = settings(
    max_examples=120,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
PIECES = st.binary(max_size=6) | st.sampled_from(
    [*(bytes([b]) for b in b"{}()[]<>,;|=\"'%/*\\.-\n01"), b"1e400", b"Rain", b"[]", b"{}", b""]
)


@pytest.mark.parametrize("suffix", FORMATS)
@FUZZ
@given(
    edits=st.lists(st.tuples(st.integers(0, 400), PIECES), min_size=1, max_size=3), raw=st.binary()
)
def test_any_bytes_give_a_model_or_a_message(read, suffix, edits, raw):
    tokens = re.findall(rb"[\w.]+|\s+|.", garden(suffix).encode())
    for position, piece in edits:
        tokens[position % len(tokens)] = piece
    for content in (b"".join(tokens), raw):
        with suppress(InputError):
            assert isinstance(read(suffix, content), Model)


WORDS = st.sampled_from(
    ["variables", "factors", "states", "edges", "parents", "p", "rows", "scope", "values", "A", "B"]
)
VALUES = st.recursive(
    WORDS
    | st.integers(-1, 3)
    | st.floats()
    | st.booleans()
    | st.dates()
    | st.text("AB-> ,'", max_size=7),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


@FUZZ
@given(VALUES, VALUES)
def test_any_table_gives_a_model_or_a_message(a, b):
    for table in [
        a,
        {"edges": a},
        {"edges": "A -> B", "states": a},
        {"variables": a, "states": b},
        {"variables": {"A": {"p": 0.5}, "B": {"parents": ["A"], "rows": a}}},
        {"variables": {"A": {"p": a}, "B": {"parents": b}}},
        {"factors": [{"scope": ["A", "B"], "values": a}, b]},
    ]:
        with suppress(InputError):
            assert isinstance(model_from_table(table, "here"), Model)


# The typed forms


@pytest.mark.parametrize(
    ("text", "directed", "nodes", "edges"),
    [
        ("A -> B -> C, D <- C", True, "A B C D", "A B, B C, C D"),
        (["A→B", "C ← B; E\n", "A-->B"], True, "A B C E", "A B, B C"),
        ("A -- B - C, C -- B", False, "A B C", "A B, B C"),
        ("A-B, B-C-X1", False, "A B C X1", "A B, B C, C X1"),
        ("light-on->'A-B'", True, "light-on A-B", "light-on A-B"),
        ("A, B", True, "A B", ""),
    ],
)
def test_edges_as_people_type_them(text, directed, nodes, edges):
    graph = parse_graph(text)
    assert (graph.directed, " ".join(graph.nodes)) == (directed, nodes)
    assert ", ".join(map(" ".join, graph.edges)) == edges


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A -> B, B -- C", "A -> B is directed and B -- C is not"),
        ("A -> B, B-C", "is directed"),
        ("A <-> B", "both ways"),
        ("A -> B C -> D", "Cannot read 'C' after 'B'"),
        ("A -> B ->", "missing after 'B'"),
        ("Rain-Grass, Grass-Sun", "one node or an edge"),
        ("A-B -> C", "one node or an edge"),
        ("A -> B -> C -> A", "cycle"),
        ("", "no node"),
        ([["A", "B"]], "list of texts"),
    ],
)
def test_edges_that_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_graph(text)


def test_a_graph_alone():
    model = model_from_table({"edges": '"Wet grass" <- B', "states": {"B": 3}}, "here")
    assert model.states == {"Wet grass": ("0", "1"), "B": ("0", "1", "2")}
    assert (model.graph.edges, model.network) == ((("B", "Wet grass"),), None)
    assert model_from_table({"edges": "A -> B"}, "here").states == {}
    with pytest.raises(InputError, match=r"^hw1, question 2: There is no key 'edge'.*'edges'"):
        model_from_table({"edge": "A -> B"}, "hw1, question 2")


@pytest.mark.parametrize(
    "values", [[1, 1, 2, 2], [[1, 1], [2, 2]], {"1, 0": 2, "1, 1": 2.0, "0, 0": 1, "0, 1": "2/2"}]
)
def test_two_equal_factors_both_count(values):
    factors = [{"scope": ["A", other], "values": values} for other in "BC"]
    network = model_from_table({"factors": factors}, "here").network
    assert (network.partition_function(), network.p({"A": "0"})) == (20, F(4, 20))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([1, 2, 3], "3 values and needs 4"),
        ([[1, 2, 3], [4]], "lists for B need 2"),
        ({"0, 0": 1}, "'0, 1' is missing"),
        ([0, 0, 0, 0], "Every value is zero"),
    ],
)
def test_a_faulty_factor(values, message):
    with pytest.raises(InputError, match=f"factor 1: .*{message}"):
        model_from_table({"factors": [{"scope": ["A", "B"], "values": values}]}, "here")


@pytest.mark.parametrize("name", STORIES)
def test_a_story_can_be_worked_on_paper(name):
    model = read_model(name, Path("elsewhere"))
    assert not re.search(r"\d", model.description)
    for variable in model.network.variables.values():
        assert variable.name in model.description
        assert len(variable.states) == 2
        assert all(p and (100 * p).denominator == 1 for row in variable.rows for p in row)


def test_the_stories():
    assert sorted(STORIES) == sorted(p.stem for p in locate(STORIES[0]).parent.glob("*.toml"))
    assert sum(len(v.rows) for v in read_model("house_alarm").network.variables.values()) == 10
    gauge = read_model("fuel_gauge").network
    assert gauge.p({"Fuel": "empty"}, {"Gauge": "empty"}) == F(9, 35)
    assert "invented" in read_model("tick_disease").description


def test_the_examples_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/topics/models.md").read_text(encoding="utf-8")
    examples = [tomllib.loads(text) for text in re.findall(r"```toml\n(.*?)```", manual, re.S)]
    models = [model_from_table(table, "manual") for table in examples[:3]]
    assert models[0].states["Season"] == ("spring", "summer", "autumn", "winter")
    assert models[1].network.p({"Grass": "wet"}) == F(181, 1000) + F(2148, 10000)
    assert models[2].network.partition_function() == 37
