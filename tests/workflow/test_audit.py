import json

import pytest
from support import autograder

from autograder import api
from autograder.authoring import Ask, Count, Draft
from autograder.pgm import DAG, UndirectedGraph
from autograder.workflow.audit.shapes import shape

UNFAIR = '''"""Lopsided in every way."""
from autograder.authoring import Ask, Count, Draft, YesNo

def draw(rng):
    n = rng.below(10)
    slip = {"rare": 99} if n < 5 else {}
    return Draft(Ask("", YesNo(n < 8)), Ask("", Count(n // 5), slip), given={"n": n}, work=1 + n)
'''


@pytest.fixture
def audit_of(room):
    def audit_of(name, source):
        (room.root / "questions").mkdir()
        (room.root / f"questions/{name}.py").write_text(source)
        (room.root / f"questions/{name}.md").write_text("# Mistake: rare\n")
        return api.audit_kind(name, course=room.course)[0]

    return audit_of


def test_each_way_of_being_unfair_is_found(audit_of):
    report = audit_of("lopsided", UNFAIR)
    (method,) = report.methods
    assert method.exposed == method.loses_marks == pytest.approx(0.5, abs=0.06)
    assert method.score == pytest.approx(1 - method.exposed / 2)
    assert (report.guesses[0].answer, report.guesses[0].score) == (
        "True",
        pytest.approx(0.8, abs=0.06),
    )
    assert (report.distinct, report.work.low, report.work.high) == (10, 1, 10)
    expected = ["rare loses marks", "True to (a)", "to (b)", "Only 10 of 400", "from 1 to 10 steps"]
    assert all(words in finding for words, finding in zip(expected, report.unfair, strict=True))


def test_an_exemption_is_reported_with_its_reason(audit_of):
    report = audit_of("exempt", UNFAIR + 'EXEMPT = {"distinct": "There are ten digits."}')
    assert report.unavoidable == ["Only 10 of 400 variants differ. There are ten digits."]
    assert len(report.unfair) == 4


def test_shapes_ignore_names_and_nothing_else():
    def of(edges, observed, graph=DAG):
        given = {"nodes": "ABC", "edges": [tuple(edge) for edge in edges], "observed": [observed]}
        return shape(
            Draft(
                Ask("", Count(0)),
                given=given | {"nodes": list("ABC")},
                work=0,
                graph=graph("ABC", edges),
            )
        )

    chain = of(["AB", "BC"], "B")
    assert chain == of(["AB", "CA"], "A")
    assert len({chain, of(["AB", "BC"], "A"), of(["AB", "CB"], "B"), of(["BA", "BC"], "B")}) == 4
    assert of(["AB", "BC"], "A", UndirectedGraph) == of(["AB", "CB"], "C", UndirectedGraph)


def test_an_assignment_is_audited_without_its_seed(room, browser):
    (room.root / "seed.txt").unlink()
    room.hw1.file.write_text(
        '[[question]]\nkind = "parameters"\ncount = 2\n[[question]]\nkind = "open_path"'
    )
    reports = json.loads(autograder("audit", "hw1", "--json", cwd=room.root).stdout)
    assert [(r["kind"], r["questions"], r["unfair"]) for r in reports] == [
        ("parameters", ["q1", "q2"], []),
        ("open_path", ["q3"], []),
    ]
    page = browser.new_page()
    page.goto((room.root / "results/hw1/audit.html").as_uri())
    assert page.get_by_role("img", name="steps of work").count() == 2


def test_unfair_options_exit_with_one(tmp_path):
    options = ["--set", "nodes=4", "--set", "max_states=3"]
    said = autograder("audit", "--kind", "parameters", *options, cwd=tmp_path, status=1).stdout
    assert "UNFAIR: Always answering" in said
    assert "Name an assignment" in autograder("audit", cwd=tmp_path, status=2).stderr
