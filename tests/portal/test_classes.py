"""The staff's pages about a class and about one student: list, amend, release and report."""

import json
import re
from urllib.parse import urljoin

from lxml import html
from playwright.sync_api import expect
from served import BEHIND_TLS
from support import autograder

from autograder import api
from autograder.portal.staff.listing import ON_A_PAGE

ODD_IDS = ("..", "a/../b/", "50%2F?#")


def words(page):
    return " ".join(html.fromstring(page.text).find(".//main").text_content().split())


def link(page, text):
    (found,) = html.fromstring(page.text).xpath("//main//a[starts-with(., $text)]/@href", text=text)
    return urljoin(str(page.url), found)


def listed(staff, query):
    page = html.fromstring(staff.current(f"/staff/hw1?{query}").text)
    return page.xpath("//tbody/tr/td[1]/text()")


def press(visitor, page, button, **typed):
    """Send the first form that has this button, as a browser would, and wait for the outcome."""
    form = html.fromstring(page.text).xpath("//form[.//button[. = $text]]", text=button)[0]
    address = urljoin(str(page.url), form.action or "")
    answer = visitor.post(address, data=dict(form.form_values()) | typed)
    return visitor.current(answer.url) if answer.status_code == 202 else answer


def hand_in(portal, student, **answers):
    visitor = portal.sign_in(student)
    assert visitor.upload(json.dumps(portal.room.notebook(student, **answers)).encode()).is_success
    return visitor


def scores(room):
    return {row["student"]: row["score"] for row in room.grades_csv()}


def test_the_list_and_each_students_page(portal):
    room = portal.room
    people = {"s1": "Zoë Ørsted", "s2": "ann <b>", "s3": "Émile"} | dict.fromkeys(ODD_IDS, "Odd")
    people |= {f"s{n}": f"Student {n}" for n in range(10, 10 + ON_A_PAGE)}
    rows = "".join(
        f"{id_},{name},{n}@example.edu\n" for n, (id_, name) in enumerate(people.items())
    )
    (room.root / "roster.csv").write_text(f"id,name,email\n{rows}", encoding="utf-8")
    autograder("links", "--assistant", "Ada", cwd=room.root)
    hand_in(portal, "s1", q4a="0")
    hand_in(portal, "s1")
    hand_in(portal, "s2", q4a="many")
    staff = portal.sign_in("Ada")

    assert listed(staff, "")[:2] == ["s2", "s3"]
    assert listed(staff, "sort=-id&page=7")[-6:-3] == ["s3", "s2", "s1"]
    assert listed(staff, "sort=score")[:3] == ["s2", "s1", "s3"]
    assert listed(staff, "sort=-time")[:3] == ["s2", "s1", "s3"]
    assert listed(staff, "search=ORSTED+zoe") == listed(staff, "status=graded") == ["s1"]
    assert listed(staff, "search=2@example&status=missing&sort=nothing")[0] == "s3"
    overview = staff.get("/staff/hw1")
    assert "2 of 106 have handed in" in words(overview)
    assert "Generate questions for 103 students" in words(overview)

    page = staff.get(link(overview, "ann <b>"))
    assert "Why this is in review" in words(page)
    assert staff.get(link(page, "Next")).url.path.endswith("/s3")
    assert "Feedback on" in staff.get(link(page, "Feedback page")).text
    assert room.variant("s2").code in staff.get(link(page, "Handout as a notebook")).text
    assert words(staff.get("/staff/hw1/student/s1")).count("Counts") == 1

    odd = html.fromstring(staff.get("/staff/hw1?search=odd").text).xpath("//tbody//a/@href")
    for address in odd:
        page = press(staff, staff.get(address), "Extend", days="2")
        assert "No questions have been drawn" in words(page)
    assert set(listed(staff, "extended=1")) == set(ODD_IDS)

    page = staff.get("/staff/hw1/student/s3")
    for wrong in ({}, {"days": "0"}, {"date": "2020-01-01"}, {"date": "9999-12-31"}):
        refused = press(staff, page, "Extend", reason="Was ill", **wrong)
        assert refused.status_code == 400
        assert 'value="Was ill"' in refused.text
    page = press(staff, page, "Extend", date="2030-02-07", time="12:00")
    assert "Deadline7 February 2030, 12:00" in words(page)
    page = press(staff, page, "Excuse")
    assert listed(staff, "status=excused") == ["s3"]
    page = press(staff, page, "Withdraw it")
    assert "Deadline7 February 2030, 12:00" in words(page)

    (amendment,) = api.Staff(room.hw1, "Prof").amend("q1", "drop").decisions
    assert press(staff, page, "Withdraw it", decision=amendment.id).status_code == 400
    log = staff.current("/staff/hw1/log")
    assert re.search("q1 is dropped.*Émile: “excused” is withdrawn", words(log))
    assert "Preview the withdrawal" not in log.text


def test_an_amendment_does_what_its_preview_said(portal):
    room, staff = portal.room, portal.sign_in("instructor")

    def mistake(student):
        return room.parts(student)["q4a"].mistakes["entries-counted"].values[0]

    hand_in(portal, "s1", q4a=mistake("s1"))
    hand_in(portal, "s2", q1a="maybe")
    assert "93% mean score" in words(staff.current("/staff/hw1/report"))
    form = staff.get(link(staff.current("/staff/hw1/amend"), "q4"))
    refused = press(staff, form, "Preview the changes", action="answer", answer="some")
    assert (refused.status_code, 'value="some"' in refused.text) == (400, True)
    preview = press(staff, form, "Preview the changes", action="mistake", mistake="entries-counted")
    assert "1 result would change" in words(preview)
    assert not api.history(room.hw1)

    hand_in(portal, "s3", q4a=mistake("s3"))
    again = press(staff, preview, "Apply it")
    assert re.search("Nothing was applied.*2 results would change", words(again))
    staff.send_form(preview.url, run="1")
    assert not api.history(room.hw1)

    api.Staff(room.hw1, "Ada").override("s2", "q1a", 1, reason="It changes nothing of q4.")
    assert re.search("2 results (have )?changed", words(press(staff, again, "Apply it")))
    staff.send_form(preview.url, run="2")
    staff.send_form(preview.url, run="3")
    assert [line.author for line in api.history(room.hw1)] == ["Ada", "instructor"]
    assert set(scores(room).values()) == {"14"}
    assert "100% mean score" in words(staff.current("/staff/hw1/report"))

    preview = press(staff, staff.current("/staff/hw1/amend"), "Preview the withdrawal")
    assert "Lower score2 students, by 1" in words(preview)
    press(staff, preview, "Apply it")
    assert scores(room) == {"s1": "13", "s2": "14", "s3": "13"}


def test_releasing_and_taking_it_back(portal):
    room, staff = portal.room, portal.sign_in("instructor")
    student = hand_in(portal, "s1")
    api.Staff(room.hw1).extend("s2", days=1)

    def sees_marks():
        staff.current("/staff/hw1")
        return "14 of 14" in student.get("/a/hw1/feedback").text

    page = staff.current("/staff/hw1/release")
    assert re.search("Extension running: 1 student.*Not handed in, .*: 1 student", words(page))
    released = press(staff, page, "Release")
    assert sees_marks()
    press(staff, released, "Take it back")
    assert press(staff, page, "Release").status_code == 409
    assert not sees_marks()
    hand_in(portal, "s3")
    page = staff.current("/staff/hw1/release")
    assert "In review: 1 student" in words(page)
    page = press(staff, page, "Withdraw the release", unseen="1")
    assert "In review" not in words(page)

    press(staff, press(staff, page, "Preview that"), "Apply it")
    room.edit("2030-01-31T23:59:00", "2021-01-31T23:59:00\nlate = {days = 0}")
    for who in ("s1", "s3"):
        api.Staff(room.hw1).assign(api.grade(room.hw1).students[int(who[1]) - 1].files[0], who)
    assert sees_marks()
    page = press(staff, staff.current("/staff/hw1/release"), "Take it back")
    assert not sees_marks()
    press(staff, page, "Release")
    assert sees_marks()


def test_ending_the_last_extension_asks_before_solutions_go_out(portal):
    room, staff = portal.room, portal.sign_in("instructor")
    room.edit("2030-01-31T23:59:00", "2021-01-31T23:59:00")
    api.Staff(room.hw1).extend("s1", "2040-01-01")
    page = staff.current("/staff/hw1/student/s1")
    for button, typed in (("Withdraw it", {}), ("Excuse", {}), ("Extend", {"days": "1"})):
        assert "solutions go out to the class" in words(press(staff, page, button, **typed))
    assert len(api.history(room.hw1)) == 1


def test_the_pages_on_a_phone(portal, browser, axe):
    room = portal.room
    hand_in(portal, "s1", q4a="many")
    exam = room.course.assignment("final")
    exam.file.write_text('title = "Final"\nversions = 2\n[[question]]\nkind = "parameters"')
    api.generate(exam, ["html"])
    api.grade(exam, [room.hand_in(b"id,version,q1a\ns1,A,1\n", "typed.csv")])
    page = browser.new_page(viewport={"width": 375, "height": 700}, ignore_https_errors=BEHIND_TLS)

    def follow(role, name, then):
        page.get_by_role(role, name=name).first.click()
        expect(page.get_by_text(then).first).to_be_visible(timeout=30_000)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert not axe(page)

    page.goto(portal.links()["instructor"])
    follow("link", "Homework 1", "What to do next")
    follow("link", "A Name", "Why this is in review")
    follow("link", "Final", "Answer sheet")
    follow("link", "Next", "which version this student sat")
    page.goto(f"{portal.address}/staff/hw1/amend/parameters-1")
    expect(page.get_by_label("The answer, as")).to_be_hidden()
    page.get_by_label("Credit it").check()
    follow("button", "Preview the changes", "1 result would change")
    follow("link", "Go back", "How the class did")
    expect(page.get_by_label("Credit it")).to_be_checked()
    follow("link", "Release", "Still open")
    follow("link", "Report", "What to teach again")
