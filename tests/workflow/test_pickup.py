import re
import threading
from base64 import b64decode
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from support import autograder, tree

from autograder import api

ROSTER = """id,name,email,aliases
s1,Ada Lovelace,ada@example.edu,login:countess ada@example.edu
s2,Åsa Straße,åsa.straße@example.edu,ΟΔΟΣ-7
s3,Alan Turing,alan@example.edu,
"""


@pytest.fixture
def room(released):
    (released.root / "roster.csv").write_text(ROSTER, encoding="utf-8")
    return released


def export(room, **options):
    return api.export(room.hw1, api.Request("pickup", **options))


def site_of(room):
    return room.root / "exports/hw1/pickup"


@pytest.fixture
def address(room):
    handler = partial(SimpleHTTPRequestHandler, directory=room.root / "exports")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/hw1/pickup/"
        server.shutdown()


def ask(page, id_, email):
    """By keyboard. Returns the names of the files on offer, or the problem."""
    if page.is_visible("#done"):
        page.press("#done", "Enter")
    page.fill("#id", id_)
    page.keyboard.press("Tab")
    page.keyboard.insert_text(email)
    page.keyboard.press("Enter")
    page.wait_for_selector("section:visible, .problem:visible")
    if page.is_visible("form"):
        return page.locator(".problem:visible").get_attribute("id")
    return [link.get_attribute("download") for link in page.locator("a[download]").all()]


def download(page, name):
    with page.expect_download() as started:
        page.press(f"a[download='{name}']", "Enter")
    assert started.value.suggested_filename == name
    return started.value.path().read_bytes()


def test_students_get_their_own_files(room, address, browser):
    room.generate("notebook", "html")
    autograder("export", "hw1", "--to", "pickup", cwd=room.root)
    page, requests = browser.new_page(viewport={"width": 320, "height": 600}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    for student, id_, email in [
        ("s1", " S1 ", "Ada @Example.edu\u200b"),
        ("s1", "Ｃountess", "ada@example.edu"),
        ("s2", "οδοσ-7", "A\u030aSA.STRASSE@example.edu"),
    ]:
        assert ask(page, id_, email) == ["hw1.ipynb", "hw1.html"]
        for suffix in (".ipynb", ".html"):
            assert download(page, f"hw1{suffix}") == room.hw1.handout(student, suffix).read_bytes()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    for id_ in ("s2", "s9", "ada@example.edu"):
        assert ask(page, id_, "ada@example.edu") == "unknown"
    assert all(re.fullmatch(rf"{address}(files/\w+\.js\?\d+)?", url) for url in requests)

    page.goto((site_of(room) / "index.html").as_uri())
    assert ask(page, "s3", "alan@example.edu") == ["hw1.ipynb", "hw1.html"]
    assert download(page, "hw1.ipynb") == room.hw1.handout("s3", ".ipynb").read_bytes()
    for locker in site_of(room).glob("files/*.js"):
        locker.write_text(re.sub(r'(?<=",").{20}', "A" * 20, locker.read_text()))
    assert ask(page, "s3", "alan@example.edu") == "damaged"
    (site_of(room) / "files").rename(site_of(room) / "gone")
    assert ask(page, "s3", "alan@example.edu") == "unreachable"

    # Loopback counts as secure, so the browser is handed the page under another name.
    page.route("**", lambda r: r.fulfill(path=site_of(room) / urlsplit(r.request.url).path[1:]))
    page.goto("http://pickup.invalid/index.html")
    assert "https://" in page.inner_text(".problem:visible")
    assert not page.is_visible("form")


def test_a_failed_download_is_not_blamed_on_the_id(room, address, browser):
    export(room)
    page, locker = browser.new_page(), re.compile(r"files/[0-9a-f]{32}")
    page.clock.install()
    page.goto(address)
    for answer, problem in [
        (lambda route: route.abort(), "unreachable"),
        (lambda route: route.fulfill(status=503), "unreachable"),
        (lambda route: route.fulfill(body='pickup("a","cut sh'), "unreachable"),
        (lambda route: route.fulfill(status=403), "unknown"),
        (lambda route: route.fulfill(body="<!DOCTYPE html>Our home page"), "unknown"),
        (lambda route: page.clock.fast_forward(16_000), "stalled"),
    ]:
        page.route(locker, answer, times=1)
        assert ask(page, "s1", "ada@example.edu") == problem
        page.fill("#email", "")
    page.fill("#email", "ada@example.edu")
    page.get_by_role("button", name="Try again").click()
    assert download(page, "hw1.ipynb") == room.hw1.handout("s1", ".ipynb").read_bytes()


def test_feedback_comes_only_when_keys_may_go_out(room, address, browser):
    room.hand_in(room.notebook("s1"), "a.ipynb")
    room.hand_in(room.notebook("s3", q1a="perhaps"), "b.ipynb")
    room.grade()
    assert "held back" in export(room, with_feedback=True).notes[1]
    page = browser.new_page()
    page.goto(address)
    assert ask(page, "s1", "ada@example.edu") == ["hw1.ipynb"]
    assert not room.hw1.log.exists()

    room.edit("2030", "2020")
    export(room)
    assert ask(page, "s1", "ada@example.edu") == ["hw1.ipynb"]
    assert "out of review: s3." in export(room, with_feedback=True).notes[1]
    assert '"release"' in room.hw1.log.read_text()
    assert ask(page, "s3", "alan@example.edu") == ["hw1.ipynb"]
    assert ask(page, "countess", "ada@example.edu") == ["hw1-feedback.html", "hw1.ipynb"]
    assert download(page, "hw1-feedback.html") == room.hw1.feedback("s1").read_bytes()
    with page.expect_popup() as opened:
        page.click("a[target]")
    assert opened.value.inner_text(".total") == "Ada Lovelace: 14 of 14 points"


def test_the_site_names_nobody(room):
    export(room)
    files = tree(site_of(room), ".")
    lockers = [name for name in files if re.fullmatch(r"files/[0-9a-f]{32}\.js", name)]
    assert len(lockers) == 5
    assert files.keys() - lockers == {"index.html", "files/site.js"}
    sealed = [re.fullmatch(rb'pickup\("\w+","(.+)"\);\n', files[name])[1] for name in lockers]
    held = b"".join([files["index.html"], files["files/site.js"], *map(b64decode, sealed)])
    for secret in ("Lovelace", "example.edu", "countess", "show_answer", room.variant().code):
        assert secret.encode() not in held
    times = [(site_of(room) / name).stat().st_mtime_ns for name in sorted(lockers)]
    assert times == sorted(times)


def test_exporting_again_removes_only_what_is_ours_and_stale(room):
    export(room)
    theirs = {".htaccess": b"a", "files/notes.js": b"pickup(", f"files/{'a' * 32}.js": b"c"}
    for name, content in theirs.items():
        (site_of(room) / name).write_bytes(content)
    before = tree(site_of(room), ".")
    (room.root / "roster.csv").write_text(re.sub("s1.*\n", "", ROSTER), encoding="utf-8")
    export(room)
    after = tree(site_of(room), ".")
    assert theirs.items() < after.items() < before.items()
    assert len(before) - len(after) == 2


def test_another_site_is_never_overwritten(room, tmp_path):
    (tmp_path / "www/pickup").mkdir(parents=True)
    (tmp_path / "www/pickup/index.html").write_text("mine")
    quiz = room.course.assignment("week1")
    api.generate(quiz, ["notebook"])
    api.export(quiz, api.Request("pickup", out=tmp_path / "week1"))
    before = tree(tmp_path, "www", "week1")
    for out in ("www", "week1"):
        with pytest.raises(api.InputError, match="something other than the pickup site of hw1"):
            export(room, out=tmp_path / out)
    assert tree(tmp_path, "www", "week1") == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("alan@example.edu", "", "no e-mail address for s3"),
        ("alan@example.edu,", "ADA@example.edu,countess", "s1 and s3 would both type countess"),
        ("s3,", "s4,New,new@example.edu,\ns3,", "no variant for s4"),
    ],
)
def test_a_student_who_could_not_fetch_is_named(room, old, new, message):
    (room.root / "roster.csv").write_text(ROSTER.replace(old, new), encoding="utf-8")
    with pytest.raises(api.InputError, match=message):
        export(room)
    assert not site_of(room).exists()


def test_other_refusals_and_warnings(room):
    undated = re.sub("(?m)^opens.*", "", room.hw1.file.read_text())
    room.hw1.file.write_text(f"opens = 2029-12-01T09:00:00\n{undated}")
    (room.root / "roster.csv").write_text(ROSTER.replace("alan@", "s3@"), encoding="utf-8")
    exposed, early = export(room).notes[2:]
    assert "alias of s3," in exposed
    assert "1 December 2029" in early
    room.hw1.handout("s2", ".ipynb").unlink()
    with pytest.raises(api.InputError, match=r"no hw1\.ipynb for s2"):
        export(room)
    room.hw1.file.write_text(f"exam = true\n{undated}")
    with pytest.raises(api.InputError, match="is an exam"):
        export(room)
