"""Practice, as a student and an instructor use it."""

import html
import json
import os
import re
from datetime import UTC, datetime
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect
from served import running
from support import autograder

from autograder import api
from autograder.workflow.online.practice import Practice
from autograder.workflow.online.practice.offer import Offer
from autograder.workflow.online.practice.progress import Progress
from autograder.workflow.online.practice.tries import Sitting
from autograder.workflow.results.state import AssignmentState

OWN_KIND = '''"""Count."""
from autograder.authoring import Ask, Count, Draft
def draw(rng):
    n = rng.integer(1, {most})
    given = {{"n": n, "unseen": rng.integer(1, 10**12)}}
    return Draft(Ask("it", Count({key})), given=given, work=1, n=n)
'''
OWN_WORDING = "# Title\n{title}\n# Question\nSay {{{{ n }}}}.\n# Part: it\nNow.\n# Solution\nSo.\n"


@pytest.fixture(scope="module")
def kinds():
    return Practice().kinds


def shown(kinds, page):
    kind, draw = httpx.URL(str(page.url)).path.split("/")[-2:]
    return kinds[kind].question(draw)


def keys(question):
    return {question.name(part): part.answer.key_text() for part in question.parts}


def link(page, words):
    return html.unescape(re.search(rf'href="([^"]+)"[^>]*>{words}', page.text)[1])


def test_every_part_and_mistake_has_a_hint(kinds):
    for exercise in kinds.values():
        for name in [*exercise.kind.parts, *exercise.kind.wording.named("Mistake")]:
            assert exercise.hint(name), (exercise.name, name)


def test_the_second_try_is_not_told_what_is_missing(kinds):
    for exercise in kinds.values():
        sitting = Sitting(exercise, "1", Progress(1))
        question = sitting.question
        slips = {question.name(p): m.values[0] for p in question.parts for m in p.mistakes.values()}
        sitting.act("anyway", slips)
        assert sitting.work.checked
        for part in sitting.guidance():
            assert not re.search("Missing|Too many|answer is", part.fault), exercise.name


def test_hints_tries_and_mastery(portal, kinds):
    student, file = portal.sign_in("s1"), portal.room.root / "portal/practice/student/s1.json"

    def send(page, action="check", **typed):
        typed = keys(shown(kinds, page)) | typed
        return student.send_form(page.url.path, action=action, **typed)

    def streak():
        return json.loads(file.read_text())["skills"]["parameters"]["streak"]

    first = send(student.get("/practice/parameters"))
    for again in (send(first), send(first, q1a="1"), student.get(first.url)):
        assert "Right at the first try" in again.text
    assert streak() == 1

    page = student.get("/practice/parameters")
    assert "could not be read" in (held := send(page, q1a="lots")).text
    assert 'value="lots"' in held.text
    assert "have not answered" in send(page, q1b="").text
    assert "Not right yet" in send(page, "anyway", q1a="1", q1b="").text
    assert "did not count" in send(page).text
    hinted = send(student.get("/practice/parameters"), "hint", q1b="77")
    assert "a row for each combination" in hinted.text
    assert 'value="77"' in hinted.text
    assert "Worked solution" not in hinted.text
    assert "did not count" in send(hinted).text
    assert streak() == 1

    # An older mistake in the same topic must not come before the one that was just promised.
    page = student.get("/practice/relatives?mistake=children-only")
    send(page, q1a=shown(kinds, page).parts[0].mistakes["children-only"].values[0])
    page = student.get("/practice/parameters?mistake=parent-states-added")
    wrong = shown(kinds, page).parts[0].mistakes["parent-states-added"].values[0]
    second_try = send(page, q1a=wrong).text
    assert "Likely mistake: parent states added" in second_try
    assert "Multiply their numbers" in second_try
    assert not re.search(
        rf"Worked solution|answer is|>{keys(shown(kinds, page))['q1a']}<", second_try
    )
    assert "answers of your first try" in send(page, q1a=wrong).text
    solution = send(page)
    assert "another go at: parent states added" in solution.text
    assert streak() == 0
    for way in (link(solution, "Next question"), "/practice/structure-all", "/practice/parameters"):
        page = student.get(way)
        assert "parent-states-added" in shown(kinds, page).parts[0].mistakes
        assert "another go at: parent states added" in page.text
    for _ in range(3):
        solution = send(page)
        assert "another go" not in solution.text
        page = student.get(link(solution, "Next question"))
    assert "1 of 7 mastered" in student.get("/practice").text

    page = student.get("/practice/markov_blanket")
    *most, last = shown(kinds, page).parts[0].answer.key
    second_try = send(page, q1=", ".join(most)).text
    assert "You have 1 missing" in second_try
    assert f"Missing: {last}" not in second_try

    page = student.get("/practice/bayes_rule")
    percent = f"{float(100 * shown(kinds, page).parts[0].answer.key):.3f}"
    assert "two ways" in (asked_again := send(page, q1a=percent).text)
    assert "staff<" not in asked_again + send(page, "solution", q1a=percent).text

    file.write_text("{damaged")
    assert "could not be read" in student.get("/practice").text
    assert "all right" in send(student.get("/practice/parameters")).text
    assert file.with_suffix(".damaged").read_text() == "{damaged"
    api.erase(portal.room.course, "s1")
    assert not list(file.parent.iterdir())


def test_the_course_shows_only_as_far_as_it_may(portal):
    room, student, instructor = portal.room, portal.sign_in("s1"), portal.sign_in("instructor")
    (room.root / "questions").mkdir(exist_ok=True)
    for name in ("endless", "few", "one_key", "for_exam"):
        code = OWN_KIND.format(most=5 if name == "few" else 10**12, key=7 if "key" in name else "n")
        (room.root / f"questions/{name}.py").write_text(code)
        (room.root / f"questions/{name}.md").write_text(OWN_WORDING.format(title=f"Own {name}"))

    def assign(name, head, *questions):
        tables = "".join(f"\n[[question]]\nkind = {question}" for question in questions)
        (room.root / f"assignments/{name}.toml").write_text(f'title = "T-{name}"\n{head}{tables}')
        api.generate(room.course.assignment(name), ["notebook"])

    graph = 'graph = "Rain -> Wet, Hose -> Wet, Wet -> Slip, Sun -> Hose, Slip -> Fall"'
    on_model, is_open = f'"markov_blanket"\n{graph}', "opens = 2020-01-01\ndue = "
    own_kinds = '"endless"', '"few"', '"one_key"'
    assign("soon", f"{is_open}2029-01-01", *own_kinds, on_model, '"relatives"\nnodes = 10')
    assign("past", f"{is_open}2021-01-01", '"cliques"')
    assign("secret", f"exam = true\n{is_open}2028-01-01", '"for_exam"', on_model)
    assign("unopened", "opens = 2029-01-01", '"for_exam"')

    def offered():
        listed = student.get("/practice").text
        assert not re.search("T-secret|T-unopened|for_exam", listed)
        blanket = student.get(link(SimpleNamespace(text=listed), "A Markov blanket")).text
        return re.findall(r">Own (\w+)<", listed) + ["model"] * ("Rain" in blanket)

    listed = student.get("/practice")
    assert re.findall("<h3>(.*)</h3>", listed.text)[:3] == ["T-soon", "Homework 1", "T-past"]
    assert student.get(link(listed, "Descendants and")).text.count("<rect") == 10
    assert offered() == []
    hidden = ["secret-set", "unopened-set", "for_exam", "endless", "fixed", "code_moralise"]
    assert {student.get(f"/practice/{name}").status_code for name in hidden} == {404}

    before = (room.root / "course.toml").read_text()
    settings = instructor.send_form("/course/practice", own_material="yes")
    assert "Waits for the keys of secret, soon" in settings.text
    assert (room.root / "course.toml").read_text().startswith(before)
    assert offered() == ["endless"]
    own = student.get(link(student.get("/practice"), "Own endless"))
    number = re.search(r"Say (\d+)", own.text)[1]
    assert "all right" in student.send_form(own.url.path, q1=number).text
    soon = room.root / "assignments/soon.toml"
    soon.write_text(soon.read_text().replace("2029", "2022"))
    assert offered() == ["endless", "few", "one_key"]
    autograder("release", "secret", cwd=room.root)
    assert offered() == ["endless", "few", "one_key", "model"]
    for draft in ("not = toml =", '[[question]]\nkind = "relatives"\nmodel = "moved.toml"'):
        (room.root / "assignments/draft.toml").write_text(draft)
        assert offered() == ["endless"]
    instructor.send_form("/course/practice", own_material="no")
    assert student.get(own.url).status_code == 404


@pytest.mark.parametrize("kind", ["concepts", "hmm"])
def test_no_statement_of_a_students_own_homework_is_practised(room, kind):
    """The graph of `hmm` is always the same, though its numbers are not."""
    room.hw1.file.write_text(f'opens = 2020-01-01\n[[question]]\nkind = "{kind}"\ncount = 3')
    api.generate(room.hw1, ["notebook"])
    practice, now = Practice(room.course), datetime.now(UTC)

    def statements(questions):
        return {repr(p.prompt) for q in questions for p in q.parts if p.answer.shape == "yes/no"}

    def met(student):
        offer = Offer(practice, [AssignmentState(room.hw1)], student, now)
        drawn = [offer.draw(practice.kinds[kind]) for _ in range(40)]
        practised = statements(exercise.question(draw) for exercise, draw in drawn)
        return practised & statements(room.variant().questions)

    assert not met("s1")
    assert met("")


def test_feedback_links_to_practice_only_in_the_portal(portal, kinds):
    room, student = portal.room, portal.sign_in("s1")
    wrong = room.parts()["q4a"].mistakes["parent-states-added"].values[0]
    room.hand_in(room.notebook(q4a=wrong))
    room.grade()
    assert 'href="/' not in room.hw1.feedback("s1").read_text()
    autograder("release", "hw1", cwd=room.root)
    linked = student.get("/a/hw1/feedback")
    question = student.get(link(linked, "Practise avoiding “parent states added”"))
    assert "another go at: parent states added" in question.text
    assert "parent-states-added" in shown(kinds, question).parts[0].mistakes
    assert "Counting parameters" in student.get(link(linked, "Practise this")).text


def test_a_mistake_leads_only_to_practice_that_can_show_it():
    offer = Offer(Practice(), [], "", datetime.now(UTC))
    assert offer.testing("code_moralise", "no-marriages").name == "moralisation"
    # The kind has this mistake in its wording, but not with its usual options.
    assert offer.testing("exponential_family", "odds-not-taken") is None
    assert offer.testing("sigmoid_network", "parent-states-added").name == "parameters"


# A kind, its part, what is typed, the nodes that are tapped, and what the field then holds.
TAPS = [
    ("relatives", "b", "a, b", "C", "a, b, C"),
    ("relatives", "c", "{a b}", "C A", "{b C}"),
    ("relatives", "a", "A and maybe B", "C", "A and maybe B"),
    ("relatives", "a", "none", "C", "C"),
    ("ordering", "a", "A <- B", "C D", "A <- B, C → D"),
    ("ordering", "a", "A -> C <- B, D -> E", "A C", "C <- B, D -> E"),
    ("ordering", "a", '[("A", "B")]', "B C", '[("A", "B"), (B, C)]'),
    ("ordering", "a", "A, B -> C", "D E", "A, B -> C"),
    ("topological_order", "a", "b -> a", "C", "b -> a -> C"),
    ("cliques", "a", "{a, b}, {b, c}", "D", "{a, b}, {b, c, D}"),
    ("triangulation", "d", "b-a", "C D A B", "C – D"),
    ("mrf_image", "a", "z_11, Z₁₂", "Z13 Z11", "Z₁₂, Z13"),
]


def test_on_a_phone(tmp_path, browser, axe, kinds):
    home = tmp_path / "home"
    home.mkdir()
    environment = os.environ | dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "APPDATA"), str(home))
    page, errors = browser.new_page(viewport={"width": 320, "height": 640}), []
    page.on("pageerror", lambda error: errors.append(error))

    def check():
        assert axe(page) + errors == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def open_kind(kind):
        if f"/{kind}/" not in page.url:
            page.goto(f"{address}/practice/{kind}/{kind}/{'1' * 16}")

    with running("practice", cwd=home, env=environment) as (_, address):
        page.goto(address)
        page.get_by_label("Search").fill("d separation")
        expect(page.get_by_role("link", name="A separating set")).to_be_visible()
        expect(page.get_by_role("link", name="Gibbs")).to_be_hidden()
        check()
        for kind, letter, typed, taps, expected in TAPS:
            open_kind(kind)
            field = page.get_by_label(f"Your answer to q1{letter}")
            field.fill(typed)
            part = page.locator(".field", has=field)
            for node in taps.split():
                part.locator("svg text").get_by_text(node, exact=True).click()
            expect(field).to_have_value(expected)
            expect(part.get_by_text("stays as it is")).to_have_count(int(typed == expected))
            picture, box = part.locator("svg").bounding_box(), field.bounding_box()
            assert box["y"] + box["height"] - picture["y"] < 500

        open_kind("open_path")
        question = shown(kinds, page)
        path, edges = question.parts[0].answer.key_value(), question.given["edges"]
        for step in zip(path, path[1:], strict=False):  # noqa: RUF007
            page.locator(".hit").nth([{*e} for e in edges].index({*step})).dispatch_event("click")
        page.get_by_role("button", name="Check").click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("all right")
        check()
        page.set_viewport_size({"width": 375, "height": 640})
        open_kind("sigmoid_network")
        assert page.locator(".scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
        open_kind("junction_tree")
        expect(page.locator("svg.graph:not(.pickable)")).to_have_count(1)

        plain = browser.new_page(java_script_enabled=False)
        plain.goto(f"{address}/practice/parameters")
        sent = []
        plain.on("request", lambda request: sent.append(request.method))
        plain.get_by_label("Your answer to q1a").press("Enter")
        plain.get_by_role("button", name="Hint").click()
        expect(plain.get_by_text("With a hint")).to_be_visible()
        assert sent.count("POST") == 1
        plain.close()
        page.bring_to_front()

        open_kind("parameters")
        page.get_by_label("Your answer to q1a").focus()
        for text in ("1", "2", "3"):
            page.keyboard.type(text)
            page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Check")).to_be_focused()
        page.reload()
        expect(page.get_by_label("Your answer to q1c")).to_have_value("3")
    with running("practice", cwd=home, env=environment) as (_, again):
        assert again == address
        page.get_by_role("button", name="Check").click()
        expect(page.get_by_text("Not right yet")).to_be_visible()
        check()
        assert page.request.get(f"{address}/staff").status == 404
