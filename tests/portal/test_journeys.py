"""A student's and an assistant's whole journeys, in Chromium."""

import json
import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from served import running

from autograder import api
from autograder.workflow.online.practice import Practice
from autograder.workflow.simulate import fill_in

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'


@pytest.fixture
def visit(browser, axe):
    """Gives a page on a phone's screen, and a function that checks whatever it shows."""

    def open_page(address, width=375):
        page = browser.new_context(viewport={"width": width, "height": 740}).new_page()
        elsewhere, errors, origin = [], [], re.match(r"https?://[^/]+", address)[0]
        page.on("request", lambda r: r.url.startswith((origin, "data:")) or elsewhere.append(r.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)

        def check(name):
            assert axe(page) + elsewhere + errors == []
            assert page.evaluate(
                "document.documentElement.scrollWidth <= innerWidth && !window.ran"
            )
            if folder := os.environ.get("SCREENSHOTS"):
                page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)

        return page, check

    return open_page


def test_from_the_link_to_a_regrade(portal, visit, tmp_path):
    room, links = portal.room, portal.links()
    page, check = visit(links["s1"])
    check("home")
    page.get_by_role("link", name="Homework 1").click()
    check("assignment")
    with page.expect_download() as fetched:
        page.get_by_role("link", name="Download the notebook").click()
    answers = room.keys() | {"q1a": repr(MARKUP), "q4a": "1", "q4b": "many"}
    (tmp_path / "mine.ipynb").write_bytes(fill_in(Path(fetched.value.path()).read_bytes(), answers))
    page.get_by_label("Your saved notebook").set_input_files(tmp_path / "mine.ipynb")
    page.get_by_role("button", name="Hand in").click()
    expect(page.get_by_text("q1a, q4b could not be read")).to_be_visible()
    check("receipt")
    page.get_by_role("link", name="Change your answers").click()
    expect(page.get_by_label("Your answer to q4a")).to_have_value("1")
    check("answers")
    page.get_by_label("Your answer to q4b").fill(room.keys()["q4b"])
    page.keyboard.press("Enter")
    expect(page.get_by_text("Attempt 2 was handed in")).to_be_visible()

    room.hand_in(room.notebook("s2"), "s2/first.ipynb")
    room.hand_in(room.notebook("s2", q2="[]"), "s2/second.ipynb")
    room.hand_in(room.notebook("s3", q1a="maybe"), "s3.ipynb")
    room.grade()
    staff, check_staff = visit(links["instructor"], 1000)
    check_staff("staff")
    staff.get_by_role("link", name="Homework 1").click()
    expect(staff.get_by_text("3 of 3 have handed in")).to_be_visible()
    check_staff("overview")
    staff.get_by_role("link", name="Mark and review").click()
    check_staff("queue")

    def press(*keys):
        assert not re.search(r"\bs[123]\b|A Name|ipynb", staff.content())
        with staff.expect_navigation():
            for key in keys:
                staff.keyboard.press(key)
        expect(staff.locator("[autofocus]:focus, main:not(:has([autofocus]))")).to_have_count(1)

    press("Enter")
    check_staff("files")
    press("Shift+Tab", "Enter")
    press("Enter")
    check_staff("item")
    press("s")
    check_staff("item")
    press("0", ".", "5", "Enter")
    press("z")
    expect(staff.get_by_text("nothing is waiting")).to_be_visible()
    assert [line.author for line in api.history(room.hw1)] == ["instructor"] * 3
    assert {result.status for result in api.grade(room.hw1).students} == {"graded"}
    staff.get_by_role("link", name="Homework 1").click()
    staff.get_by_role("link", name="Report").click()
    check_staff("report")
    staff.get_by_role("link", name="Back").click()
    staff.get_by_text("Release marks and solutions now").click()
    staff.get_by_role("button", name="Release").click()

    page.get_by_role("link", name="Back").click()
    page.get_by_role("link", name="See marks and solutions").click()
    expect(page.get_by_text("Marked by staff")).to_be_visible()
    check("feedback")
    page.get_by_role("link", name="ask for a regrade").click()
    page.get_by_label("Part").select_option("q4a")
    page.get_by_label("What is wrong").fill(f"I meant the key. {MARKUP}")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("With staff")).to_be_visible()
    check("regrade")
    staff.get_by_role("link", name="Mark and review").click()
    staff.get_by_role("link", name="Question 4").click()
    expect(staff.get_by_text("I meant the key. <img")).to_be_visible()
    check_staff("request")
    press("f")
    page.reload()
    expect(page.get_by_text("Answered")).to_be_visible()
    assert {m.name: m.status for m in api.grade(room.hw1).students[0].marks}["q4a"] == "correct"
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_text("You are not signed in")).to_be_visible()
    check("signed-out")


@pytest.fixture
def practising(tmp_path):
    """`autograder practice`, with no course."""
    home = tmp_path / "home"
    home.mkdir()
    environment = os.environ | dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "APPDATA"), str(home))
    with running("practice", cwd=home, env=environment) as (_, address):
        yield address


def shown(page):
    return Practice().question(*page.url.split("/")[-2:])


def test_practice_follows_a_mistake_until_it_is_mended(practising, visit):
    page, check = visit(practising)
    check("mastery")
    page.get_by_role("link", name="Parameters").click()

    def answer(**typed):
        question = shown(page)
        for part in question.parts:
            page.get_by_label(f"Your answer to q1{part.letter}").fill(
                typed.get(part.letter, part.answer.key_text())
            )
        page.get_by_role("button", name="Check").click()

    answer(a="lots")
    expect(page.get_by_role("alert")).to_contain_text("could not be read")
    check("unreadable")
    answer(a=shown(page).parts[0].mistakes["parent-states-added"].values[0])
    expect(page.get_by_text("Likely mistake: parent states added")).to_be_visible()
    check("solution")
    page.goto(f"{practising}/practice/structure-all")
    assert "parent-states-added" in shown(page).parts[0].mistakes
    for _ in range(2):
        answer()
        expect(page.get_by_role("heading", level=1)).to_contain_text("all right")
        page.reload()
        expect(page.get_by_text("another go")).to_have_count(0)
        page.goto(f"{practising}/practice/parameters")
    answer()
    expect(page.get_by_text("Mastered")).to_be_visible()
    page.get_by_role("link", name="Practice").click()
    expect(page.get_by_text("1 of 7 mastered")).to_be_visible()
    assert page.request.get(f"{practising}/staff").status == 404


@pytest.mark.parametrize(
    "kind", ["open_path", "markov_blanket", "triangulation", "cliques", "mrf_image"]
)
def test_answering_by_clicks(practising, visit, kind):
    page, check = visit(f"{practising}/practice/{kind}/{kind}/{'1' * 16}", 1000)
    question, clicked = shown(page), []

    def click(node):
        page.locator("svg.graph text").get_by_text(node, exact=True).first.click()

    for part in question.parts:
        key, field = (
            part.answer.key_value(),
            page.get_by_label(f"Your answer to {question.name(part)}"),
        )
        if part.answer.shape not in ("path", "node set", "edge set", "set of sets"):
            continue
        field.focus()
        clicked.append(part)
        if part.answer.shape == "path":
            edges = [frozenset(edge) for edge in question.given["edges"]]
            for step in zip(key, key[1:], strict=False):  # noqa: RUF007
                page.locator(".hit").nth(edges.index(frozenset(step))).dispatch_event("click")
            continue
        for group in [key] if part.answer.shape == "node set" else key:
            for node in group:
                click(node)
            if part.answer.shape == "set of sets":
                page.get_by_role("button", name="Begin another set").click()
    check(f"clicks-{kind}")
    page.get_by_role("button", name="Check").click()
    expect(page.locator(".part.correct")).to_have_count(len(clicked))
    assert clicked


def test_practice_is_not_the_courses_draw(portal):
    student = portal.sign_in("s1")
    practice, addresses = (
        Practice(),
        {str(student.get("/practice/posterior").url) for _ in range(5)},
    )
    drawn = {json.dumps(practice.question(*address.split("/")[-2:]).given) for address in addresses}
    assert (
        len(drawn - {json.dumps(question.given) for question in portal.room.variant().questions})
        == 5
    )
    assert {
        student.get(f"/practice/{kind}").status_code for kind in ("fixed", "code_moralise")
    } == {404}


def test_clicks_are_not_offered_for_what_is_not_in_the_picture(portal, visit):
    page, _ = visit(portal.links()["s1"])
    page.goto(f"{portal.address}/practice/junction_tree")
    expect(page.locator("svg.graph:not(.pickable)")).to_have_count(1)
