"""Building an assignment in the portal."""

import html
import re
import time
import tomllib

import pytest

from autograder import api
from autograder.workflow.online.builder.toml_text import TomlText
from autograder.workflow.online.builder.worker import Worker

HW1 = "/course/assignments/hw1"
BY_HAND = """\
Title = "Old"   # the heading

# On the whole file.

# About the first.
[[question]]
kind = "posterior"
points = [
  1,  # evidence
  2,
  3,
]
nodes = 5   # harder
credit.not-normalised = 0.5
# Still the first.

# About the second.
[[question]]
kind = "number"
text = '''
[[question]]
# no comment
'''
key = 1
[question.mistakes.half]
answer = 0.5
feedback = "No."

[late]
days = 2  # the policy
"""


class Builder:
    """An instructor, who sends a form with the hidden fields of its page."""

    def __init__(self, portal):
        self.visitor = portal.sign_in("instructor")
        self.get = self.visitor.get

    def open(self, path):
        return dict(
            re.findall(
                r'type="hidden" name="(version|shown|kind)" value="([^"]*)', self.get(path).text
            )
        )

    def send(self, path, page=None, **fields):
        page = page or self.open(re.sub("/(order|rename|remove)$", "", path))
        return self.visitor.send_form(
            path, **{k: html.unescape(v) for k, v in page.items()} | fields
        )

    def links(self, path):
        return list(
            dict.fromkeys(re.findall(r'href="([^"]*/questions/[^"/]*)"', self.get(path).text))
        )


def words(response):
    return html.unescape(" ".join(re.sub("<[^>]*>", " ", response.text).split()))


def test_an_edit_leaves_the_rest_of_the_text_alone():
    toml = TomlText(BY_HAND)
    head, first, second, late = re.split(r"\n(?=# About|\[late)", BY_HAND)
    assert toml.with_swapped(0) == "\n".join([head, second, first, late])
    assert toml.without_question(0) == "\n".join([head, second, late])
    table = {
        "kind": "posterior",
        "points": [4, 2, 3],
        "credit": {"not-normalised": 0.5, "reversed": 1},
    }
    assert toml.with_question(0, table) == (
        BY_HAND.replace("1,  #", "4,  #")
        .replace("nodes = 5   ", "")
        .replace("= 0.5\n#", "= 0.5\ncredit.reversed = 1\n#")
    )
    settings = {"Title": "New", "question": toml.questions, "late": {"days": 3, "grace_minutes": 5}}
    assert toml.with_settings(settings) == (
        BY_HAND.replace("Old", "New").replace("days = 2", "days = 3") + "grace_minutes = 5\n"
    )
    for text in ("a\\b", 'it\'s "x" \\', "one\ntwo '''\\", '"""\n\'', "\x1b\t\x7f", "x\n'", "中"):
        added = TomlText(toml.with_question(2, {"kind": "written", "text": text, "rubric": [text]}))
        assert added.text.startswith(BY_HAND)
        assert added.questions[2] == {"kind": "written", "text": text, "rubric": [text]}
    in_braces = TomlText('question = [{kind = "a"}, {kind = "b"}]')
    with pytest.raises(api.InputError, match="Edit it as text"):
        in_braces.with_swapped(0)
    with pytest.raises(api.InputError, match="Edit it as text"):
        in_braces.with_question(2, {"kind": "c"})


def test_a_worker_is_stopped_and_starts_again():
    worker = Worker(seconds=1)
    with pytest.raises(api.InputError, match="more than 1 second"):
        worker.run(sum, range(10**12))
    with pytest.raises(api.InputError, match="too much memory"):
        worker.run(bytearray, 2**31)
    assert worker.run(sum, range(4)) == 6
    worker.run(time.sleep, 1.3)  # Waiting, as for a busy processor, does not count.


def test_building_and_changing_an_assignment(portal, tmp_path):
    builder, room = Builder(portal), portal.room
    build_an_exam(builder, room)
    meet_other_edits(builder, room)
    change_what_is_out(builder, room)
    try_what_is_not_allowed(builder, room, tmp_path)
    change_the_course(builder, room)


def build_an_exam(builder, room):
    here, file = "/course/assignments/exam-2", room.root / "assignments/exam-2.toml"
    assert "no question yet" in builder.send("/course/new", title="Exam 2").text
    found = re.findall(r'<li data-words="(\w+)[^"]*">', builder.get(f"{here}/add?q=blanket").text)
    assert "markov_blanket" in found
    assert "posterior" not in found
    first, other = (builder.send(f"{here}/add/posterior", do=do) for do in ("preview", "another"))
    assert "<h3>Solution" in first.text
    assert re.findall("<table.*</table>", first.text) != re.findall("<table.*</table>", other.text)
    assert "question" not in tomllib.loads(file.read_text())

    refused = builder.send(
        f"{here}/add/posterior", nodes="1000000", count="1000000000", points="1,5"
    )
    assert refused.status_code == 400
    assert 'value="1000000"' in refused.text
    assert re.findall(r'data-for="field-(\w+)">\w', refused.text) == ["nodes", "points", "count"]
    parts = ["", "evidence", "posterior"]
    builder.send(f"{here}/add/posterior", nodes="5", count="1", points="1, 2.5", parts=parts)
    own = {"text": r"Is $\frac12$ small?", "options": "yes\r\nno", "key": "no"}
    builder.send(f"{here}/add/choice", **own, mistakes=["low", "yes", "Look again.", "", "", ""])
    builder.send(
        f"{here}/add/written", text="Prove it.", rubric="States it\r\nShows it", points="4"
    )
    builder.send(f"{here}/order", do="up written-1")
    builder.send(here, versions="2", duration="10", due="2031-05-01T09:00", **{"late.days": "0"})
    assert file.read_text() == (
        'title = "Exam 2"\ndue = 2031-05-01T09:00:00\nduration = 10\nversions = 2\n'
        "late.days = 0\n\n"
        '[[question]]\nid = "posterior-1"\nkind = "posterior"\nnodes = 5\npoints = [1, 2.5]\n'
        'parts = ["evidence", "posterior"]\n\n'
        '[[question]]\nid = "written-1"\nkind = "written"\ntext = "Prove it."\n'
        'rubric = ["States it", "Shows it"]\npoints = 4\n\n'
        '[[question]]\nid = "choice-1"\nkind = "choice"\ntext = \'Is $\\frac12$ small?\'\n'
        'options = ["yes", "no"]\nkey = "no"\nmistakes.low.answer = "yes"\n'
        'mistakes.low.feedback = "Look again."\n'
    )
    estimate = words(builder.get(f"{here}/estimate"))
    assert "the duration is 10 minutes. Allow more time" in estimate
    (note,) = api.generate(room.course.assignment("exam-2"), ["latex"], keys=False).notes
    assert re.search(r"estimated (\d+)", note)[1] == re.search(r"about (\d+)", estimate)[1]
    assert "same for everyone" in builder.get(f"{here}/questions/choice-1/audit").text

    builder.send(f"{here}/order", do="remove posterior-1")
    builder.send(f"{here}/add/posterior")
    assert "posterior-1 is gone; posterior-2 is new" in builder.get(f"{here}/estimate").text
    assert "now called final-2" in builder.send(f"{here}/rename", name="final-2").text
    builder.send("/course/assignments/final-2/remove")
    assert builder.get("/course/assignments/final-2").status_code == 404
    assert "Prove it." in builder.send("/course/bring-back", removed="final-2.removed").text


def meet_other_edits(builder, room):
    here, file = "/course/assignments/hand", room.root / "assignments/hand.toml"
    file.write_bytes(BY_HAND.replace("\n", "\r\n").encode())
    first, second = builder.links(here)
    listing, form, other_form = builder.open(here), builder.open(first), builder.open(second)
    api.generate(room.course.assignment("hand"), ["notebook"], keys=False)
    with_ids = file.read_bytes()
    stale = builder.send(first, form, nodes="4", points="1, 2, 3", title="Mine")
    assert (stale.status_code, file.read_bytes()) == (409, with_ids)
    assert 'value="Mine"' in stale.text
    assert builder.send(f"{here}/order", listing, do="remove posterior-1").status_code == 409

    # A colleague's change to a field stays, as the form was sent with that field as it had been.
    file.write_bytes(with_ids := with_ids.replace(b"nodes = 5 ", b"nodes = 3 "))
    form["version"] = builder.open(here)["version"]
    builder.send(f"{here}/questions/posterior-1", form, nodes="5", title="Mine")
    assert file.read_bytes() == with_ids.replace(b"0.5\r\n#", b'0.5\r\ntitle = "Mine"\r\n#')

    builder.send(f"{here}/order", do="remove number-1")
    gone = builder.send(second, other_form, text="My long text", key="1")
    assert gone.status_code == 409
    assert re.search(r'(?s)action="[^"]*/add/number".*My long text', gone.text)

    # Questions whose models have gone can be taken out one at a time.
    lost = "[[question]]\nkind = 'posterior'\nmodel = 'lost.bif'\n"
    file.write_text(f"{lost}id = 'one'\n{lost}id = 'two'\n")
    assert "Removed" in builder.send(f"{here}/order", do="remove one").text
    assert "lost.bif" in builder.get(f"{here}/estimate").text

    file.write_text("title = Broken")
    assert "is not valid TOML" in builder.get(here).text
    refused = builder.send(f"{here}/text", text="[[question]]\nkind = 'nothing'")
    assert "Question 1: There is no kind 'nothing'" in words(refused)
    assert file.read_text() == "title = Broken"
    assert "The file is saved" in builder.send(f"{here}/text", text=BY_HAND).text
    builder.send(f"{here}/questions/{builder.links(here)[0].rpartition('/')[2]}", nodes="3")
    assert tomllib.loads(file.read_text())["question"][0]["id"] == "posterior-1"


def change_what_is_out(builder, room):
    room.marks(room.notebook())
    path = f"{HW1}/questions/open_path-1"
    assert (
        "open_path-1 has another value for nodes"
        in builder.send(path, do="preview", nodes="9").text
    )
    saved = builder.send(path, points="5")
    assert "applies at once" in saved.text
    listed = builder.visitor.current(f"{HW1}/changes?{saved.url.query.decode()}")
    assert "s1: 14 of 14 (graded) → 17 of 17 (graded)" in listed.text
    assert "can hand this in right now" in builder.send(f"{HW1}/rename", name="first").text
    assert "400 simulated students" in builder.get(f"{path}/audit").text
    builder.send("/course/new", title="Again", name="hw2", original="hw1")
    copy = (room.root / "assignments/hw2.toml").read_text()
    assert "# shared among its parts" in copy
    assert tomllib.loads(copy).keys() == {"title", "question"}


def try_what_is_not_allowed(builder, room, tmp_path):
    marker, before = tmp_path / "marker", room.hw1.file.read_text()
    (outside := tmp_path / "outside.toml").write_text('edges = "Hidden -> B -> C -> D, B -> E"')
    (tmp_path / "outside.md").write_text("Hidden")
    (room.root / "models/linked.toml").symlink_to(outside)
    for field, text, message in [
        ("model", "../outside.toml", "not inside the course"),
        ("model", "..\\outside.toml", "not inside the course"),
        ("model", str(outside), "not inside the course"),
        ("model", "linked.toml", "not inside the course"),
        ("wording", "../outside.md", "not inside the course"),
        (
            "wording",
            f"{{{{ approx.__globals__.__builtins__.open('{marker}', 'w') }}}}",
            "cannot use",
        ),
        ("wording", "{{ 9 ** (9 ** 9) }}", "takes too long"),
        ("wording", rf"$\input{{{outside}}}$", "not known as mathematics"),
    ]:
        table = f"[[question]]\nkind = 'markov_blanket'\n{field.upper()} = '''{text}'''"
        for response in (
            builder.send(f"{HW1}/add/markov_blanket", **{field: text}, do="preview"),
            builder.send(f"{HW1}/add/markov_blanket", **{field: text}),
            builder.send(f"{HW1}/text", text=table),
        ):
            assert message in response.text
            assert "Hidden" not in response.text
    slip = {"text": "Half?", "key": "1", "mistakes": ["low", "0", r"$\input{x}$"]}
    assert "not known as mathematics" in builder.send(f"{HW1}/add/number", **slip).text
    assert "cannot be meant" in builder.send(HW1, due="9999-12-31T23:59").text
    for name in ("../x", "a b", "x.removed", "HW1", "con"):
        assert builder.send("/course/new", title="T", name=name).status_code == 400
    assert (room.hw1.file.read_text(), marker.exists()) == (before, False)

    room.hw1.file.write_text(
        f"{before}\n[[question]]\nkind = 'markov_blanket'\nmodel = '{outside}'"
    )
    assert "is saved" in builder.send(builder.links(HW1)[-1], points="3").text


def change_the_course(builder, room):
    file = room.root / "course.toml"
    before = re.sub('time_zone = ".*?"', 'time_zone = "Asia/Tokyo"', file.read_text())
    assert builder.send("/course/settings", time_zone="../x").status_code == 400
    builder.send("/course/settings", title="PGM", time_zone="Asia/Tokyo", **{"sandbox.python": "x"})
    assert file.read_text() == before.replace("Probabilistic Graphical Models", "PGM")

    def upload(name, content):
        data = {"proof": builder.visitor.proof}
        return builder.visitor.post("/course/models", data=data, files={"model": (name, content)})

    assert upload("../../rain.toml", b'edges = "Rain -> Wet"').status_code == 200
    for name, content in [("rain.toml", b'edges = "A -> B"'), ("bad.bif", b"?"), ("x.py", b"1")]:
        assert upload(name, content).status_code == 400
    names = {path.name for path in (room.root / "models").iterdir()}
    assert names == {"commute.toml", "linked.toml", "rain.toml"}
    shown = builder.send(f"{HW1}/add/fixed", model="rain.toml", query="Rain _|_ Wet", do="preview")
    assert "<h3>Solution" in shown.text


def test_the_preview_follows_the_fields(portal, browser, axe):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    page = browser.new_page(bypass_csp=True)
    page.goto(portal.links()["instructor"])
    page.goto(f"{portal.address}{HW1}/add")
    page.get_by_label("Search the catalogue").fill("markov blanket")
    expect(page.get_by_role("link", name="Choose posterior")).to_be_hidden()
    page.get_by_role("link", name="Choose markov_blanket").click()
    nodes = page.locator("#result .graph").first.locator("text")
    page.get_by_label("Nodes").fill("9")
    expect(nodes).to_have_count(9)
    page.get_by_label("Nodes").fill("900")
    expect(page.locator("#field-nodes-problem")).to_contain_text("Give a whole number from")
    page.get_by_label("Nodes").fill("10")
    expect(nodes).to_have_count(10)
    before = page.locator("#result").inner_html()
    page.get_by_role("button", name="Another draw").click()
    page.wait_for_function("old => result.innerHTML != old", arg=before)
    assert axe(page) == []
    page.get_by_role("button", name="Add the question").dblclick()
    expect(page.locator("#minutes-5")).to_contain_text("minutes")
    expect(page.locator("#estimate")).to_contain_text("markov_blanket-1 is new")
    assert portal.room.hw1.file.read_text().count('kind = "markov_blanket"') == 1
    assert axe(page) == []

    # A browser drops the line breaks from a field of one line.
    text = BY_HAND.replace('"No."', '"No,\\nnot half."')
    (file := portal.room.root / "assignments/hand.toml").write_text(text)
    page.goto(f"{portal.address}/course/assignments/hand")
    page.get_by_role("link", name="Edit question 2").click()
    page.get_by_role("button", name="Save the question").click()
    expect(page.locator(".news")).to_contain_text("Nothing had been changed")
    assert file.read_text() == text
