"""The roster, staff and links, from the browser."""

import csv
import json
import time
from urllib.parse import urlsplit

from lxml import html
from served import Portal, running

from autograder import api
from autograder.workflow.online.links import link, staff_members

ROSTER = "id,name,email\ns1,Ann Alpha,ann@x.edu\ns2,Bob Beta,bob@x.edu\ns3,Cy Gamma,cy@x.edu\n"


def upload(visitor, text):
    files = {"roster": ("class.csv", text.encode())}
    return visitor.post("/course/roster/upload", data={"proof": visitor.proof}, files=files)


def send(visitor, page, **more):
    """The form in the page's main part, as a browser would send it."""
    fields = dict(html.fromstring(page.text).xpath("//main//form")[0].form_values())
    return visitor.post(page.url, data=fields | more)


def links_of(visitor):
    rows = csv.DictReader(visitor.get("/course/people/links.csv").text.splitlines())
    return {row["id"]: row["link"] for row in rows}


def test_a_roster_is_checked_settled_and_only_then_taken(room):
    room.course.roster_file.write_text("id,name,email\n")
    with running("serve", cwd=room.root) as (process, address):
        portal = Portal(room, process, address)
        staff = portal.visitor(link(address, staff_members(room.course)[0]))
        assert "roster needs attention" in staff.get("/staff").text
        assert "lines 2 and 3" in upload(staff, "id;name\na;A\na;B\n").text
        assert "now has 3 students" in send(staff, upload(staff, ROSTER)).text
        room.generate()
        ann = portal.visitor(links_of(staff)["s1"])
        ann.upload(json.dumps(room.notebook("s1")).encode())

        slipped = (
            "id,name,email\ns1,Di Delta,di@x.edu\ns2,Ann Alpha,ann@x.edu\ns3,Cy Gamma,cy@x.edu\n"
        )
        asked = upload(staff, slipped)
        assert "Who is who?" in asked.text
        preview = send(staff, asked, **{"row s1": "new", "row s2": "person s1"})
        assert all(words in preview.text for words in ("Joining: 1", "Leaving: 1", "Changing: 1"))
        assert room.course.roster_file.read_text() == ROSTER
        assert [send(staff, preview).text.count("now has 3") for _ in range(2)] == [1, 1]
        assert room.course.roster_file.read_text() == slipped
        assert "Ann Alpha" in ann.get("/").text
        scores = {result.student: result.score for result in api.grade(room.hw1).students}
        assert scores == {"s1+2": 0, "s1": 14, "s3": 0}

        room.course.roster_file.write_text(slipped.replace("Cy Gamma,cy", "Ed Eta,ed"))
        assert "Say who is who" in staff.get("/course/people").text
        send(staff, send(staff, staff.get("/course/roster"), **{"row s3": "person s3"}))
        assert "It has 3 students" in staff.get("/course/people").text


def test_staff_and_links_are_managed_by_instructors(portal):
    staff, student = portal.sign_in("instructor"), portal.sign_in("s1")

    def change(member, action):
        return staff.send_form("/course/people/member", member=member, action=action)

    assert "now an assistant" in staff.send_form("/course/people/staff", name="Ada <b>").text
    for name in ("ada <b>", " ", "two\nlines"):
        assert staff.send_form("/course/people/staff", name=name).status_code == 400
    ada = portal.sign_in("Ada <b>")
    assert [ada.get(path).status_code for path in ("/staff", "/course/people")] == [200, 403]
    change("Ada <b>", "instructor")
    assert "Ada &lt;b&gt; (you)" in ada.get("/course/people").text
    change("Ada <b>", "remove")
    assert ada.get("/staff").status_code == 401
    assert [change("instructor", act).status_code for act in ("remove", "assistant")] == [400, 400]

    staff.send_form("/course/people/student", student="s1")
    assert student.get("/").status_code == 401
    assert portal.visitor(links_of(staff)["s1"]).get("/").status_code == 200
    assert staff.send_form("/course/people/address", address="x.edu/a").status_code == 400
    old = portal.sign_in("instructor")
    assert "You have a new link" in change("instructor", "renew").text
    assert [visitor.get("/staff").status_code for visitor in (old, staff)] == [401, 200]


def test_marks_are_worked_out_when_they_are_due_and_edits_are_listed(portal):
    room, staff = portal.room, portal.sign_in("instructor")
    portal.sign_in("s1").upload(json.dumps(room.notebook("s1")).encode())
    room.edit("2030-01-31T23:59:00", "2021-01-31T23:59:00")
    api.Staff(room.hw1).extend("s1", "2021-02-01")
    room.hw1.feedback("s1").unlink()
    room.edit("points = 3", "points = 13")
    for _ in range(600):
        if room.hw1.feedback("s1").exists():
            break
        time.sleep(0.1)
    assert "24 points" in room.hw1.feedback("s1").read_text()
    home = staff.current("/staff")
    assert "→ 24 of 24" in home.text
    assert (
        "Scores have changed"
        not in staff.post(
            "/course/changes",
            data=dict(html.fromstring(home.text).xpath("//main//form")[0].form_values()),
        ).text
    )


def test_next_years_roster_lets_only_staff_in(released):
    rows = "s1,Ann One,ann@example.edu\ns2,Bob Two,bob@example.edu\n"
    (released.root / "roster.csv").write_text(f"id,name,email\n{rows}")
    released.generate()
    link = Portal(released, None, "http://127.0.0.1").links()
    path = {who: urlsplit(address).path for who, address in link.items()}
    rows = "s1,Di Four,di@example.edu\ns2,Ed Five,ed@example.edu\n"
    (released.root / "roster.csv").write_text(f"id,name,email\n{rows}")
    with running("serve", cwd=released.root) as (process, address):
        portal = Portal(released, process, address)
        assert portal.visitor().get(path["s1"]).status_code == 500
        assert "Say who is who" in portal.visitor(path["instructor"]).get("/course/people").text
