"""A student's and an assistant's whole journeys, in Chromium."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from autograder import api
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
