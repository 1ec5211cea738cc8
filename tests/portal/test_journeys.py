"""A student's whole journey, in a browser."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from autograder import api
from autograder.workflow.simulate import fill_in

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'
# Long formulas scroll only in Firefox, where Tab reaches all that scrolls.
RULES = {"scrollable-region-focusable": {"enabled": "FIREFOX" not in os.environ}}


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
            assert axe(page, rules=RULES) + elsewhere + errors == []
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
    assert page.evaluate("document.activeElement.name") == "q4c"
    page.get_by_role("button", name="Hand in").click()
    expect(page.get_by_text("Attempt 2 was handed in")).to_be_visible()

    staff = api.Staff(room.hw1, "ta")
    staff.override("s1", "q1a", 0, reason="It is no answer.")
    staff.release()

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
    staff.override("s1", "q4a", 1, reason="Regrade", comment=f"You are right. {MARKUP}")
    page.get_by_role("link", name="Assignments").click()
    page.get_by_role("link", name="Staff have answered").click()
    expect(page.get_by_text("You are right. <img")).to_be_visible()
    expect(page.get_by_text("Your mark went from 0 to 1 of 1")).to_be_visible()
    check("reply")
    assert {m.name: m.status for m in api.grade(room.hw1).students[0].marks}["q4a"] == "correct"
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_text("You are not signed in")).to_be_visible()
    check("signed-out")
