"""Writes format1-term.zip: a term's course in format 1, and what the program then said about it.

Run it with the Python of a checkout of 2321f19, installed from that checkout in editable mode:

    CHECKOUT/.venv/bin/python write_format1.py format1-term.zip

The zip holds `course/` and `expected.json`. Decisions and portal attempts get new ids and times on
each run, so two runs give different bytes. Deadlines are in 2026 or 2100.

s3 has the id n3003 in the last roster, s8 has left it, and s9 is erased.
"""

import csv
import hashlib
import io
import json
import re
import shutil
import sys
import tempfile
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl

from autograder import api

sys.path.insert(0, str(Path(api.__file__).parents[1] / "tests"))

import lms_files as lms
from served import Visitor, running
from support import autograder, fill_in

NAMES = [
    *("Ada Lind", "Bo Nyström", "Cy Okafor", "Dee Park", "Eli Quist"),
    *("Fay Ruiz", "Gus Sato", "Hal Toth", "Ivy Ulm"),
]
PEOPLE = {
    f"s{n}": lms.Person(f"s{n}", name, f"{name.split()[0].lower()}@example.edu")
    for n, name in enumerate(NAMES, start=1)
}
NEW_ID = "n3003"
EXAMS = ("midterm", "final")
LINK_FILES = ("links.csv", "staff-links.csv")
SETTINGS = """\
title = "Graphical models, format 1"
time_zone = "Europe/Stockholm"

[late]
percent_per_day = 10
days = 3
"""
MODEL = """\
description = "Frost and a leak can each burst a pipe. The numbers are invented."

[variables.Frost]
p = 0.3

[variables.Leak]
p = 0.2

[variables.Burst]
parents = ["Frost", "Leak"]
rows = { "yes, yes" = 0.9, "yes, no" = 0.4, "no, yes" = 0.6, "no, no" = 0.1 }

[variables.Flood]
parents = ["Burst"]
rows = { yes = 0.8, no = 0.1 }
"""
NOT_KEPT = re.compile(r"(\.cache|handouts|keys|exports|results/[^/]+/feedback)/|(.*/)?\.lock$")


def ask(kind, points, **options):
    fields = {"kind": kind, "points": points, **options}
    return "\n[[question]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in fields.items())


def proof(points):
    rubric = ["Gives a distribution", "Checks both claims"]
    return ask("written", points, text="Show that independence can be lost.", rubric=rubric)


def coins(points):
    text = "Two fair coins are tossed, and one or both show heads. How likely is it that both do?"
    mistake = 'mistakes.evidence-ignored = { answer = 0.25, feedback = "That is the prior." }\n'
    return ask("number", points, text=text, key="1/3") + mistake


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def keys(variant):
    return {q.name(p): p.answer.key_text() for q in variant.questions for p in q.parts}


def answers(variant, wrong=()):
    """The keys, but for a named mistake in the questions with these numbers."""
    typed = {}
    for question in variant.questions:
        mistakes = sorted({name for part in question.parts for name in part.mistakes})
        method = mistakes[0] if mistakes and int(question.number) in wrong else None
        for part in question.parts:
            if part.answer.shape != "written":
                mistake = part.mistakes.get(method)
                text = mistake.values[0] if mistake else part.answer.key_text()
                typed[question.name(part)] = text
    return typed


class Term:
    def __init__(self, folder):
        self.folder = folder
        self.course = api.Course.create(folder / "course", seed="format 1")
        self.root = self.course.root
        for sample in [*self.root.glob("assignments/*"), *self.root.glob("models/*")]:
            sample.unlink()
        (self.root / "course.toml").write_text(SETTINGS)
        (self.root / "models/pipes.toml").write_text(MODEL)
        self.variants, self.handouts, self.printings = {}, {}, {}
        self.revoked = []
        self.enrol(PEOPLE.values())

    def enrol(self, people):
        """The row with a new id has no alias, so only its address says who it is."""
        rows = [(*p, f"canvas:{lms.number('canvas', p)}" * (p.id != NEW_ID)) for p in people]
        with (self.root / "roster.csv").open("w", encoding="utf-8", newline="") as roster:
            csv.writer(roster).writerows([("id", "name", "email", "aliases"), *rows])

    def run(self, *arguments):
        return autograder(*arguments, cwd=self.root).stdout

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))

    def staff(self, name, author="Tea Cher"):
        return api.Staff(self.course.assignment(name), author)

    def write(self, name, *text):
        (self.root / f"assignments/{name}.toml").write_text("".join(text))

    def edit(self, name, old, new):
        text = self.course.assignment(name).file.read_text()
        assert text.count(old) == 1, old
        self.write(name, text.replace(old, new))

    def generate(self, name, replace=False):
        assignment = self.course.assignment(name)
        api.generate(assignment, ["latex" if name in EXAMS else "notebook"], replace=replace)
        # With no results beside it, `show` gives the current variants, not those handed in.
        with tempfile.TemporaryDirectory() as bare:
            shutil.copy(self.root / "course.toml", bare)
            shutil.copytree(assignment.folder("releases"), Path(bare, "releases", name))
            shown = [s.variant for s in api.show(api.Course.open(bare).assignment(name))]
        for variant in shown:
            self.variants[variant.code] = variant
            if (handout := assignment.handout(variant.student, ".ipynb")).exists():
                self.handouts[variant.code] = handout.read_bytes()
        printing = {variant.student: variant for variant in shown}
        self.printings.setdefault(name, []).append(printing)
        return printing

    def notebook(self, variant, wrong=(), essay="", **typed):
        content = json.loads(fill_in(self.handouts[variant.code], answers(variant, wrong) | typed))
        for cell in content["cells"]:
            if essay and cell["id"].endswith("-written"):
                cell["source"] = [essay]
        return json.dumps(content, indent=1).encode()

    def hand_in(self, name, files):
        """Each name is that of a file, or of a file in a student's folder."""
        inbox = self.folder / "inbox"
        for file, content in files.items():
            (inbox / file).parent.mkdir(parents=True, exist_ok=True)
            (inbox / file).write_bytes(content)
        api.grade(self.course.assignment(name), [inbox])
        shutil.rmtree(inbox)

    def row(self, student, variant, wrong=(), cells=()):
        who = {"id": student, "name": PEOPLE.get(student, PEOPLE["s3"]).name}
        return who | {"version": variant.code} | answers(variant, wrong) | dict(cells)

    def hand_in_sheet(self, name, file, rows):
        """It has the columns of the latest blank sheet."""
        blank = max((self.root / "sheets" / name).glob("*.csv"), key=lambda path: path.stem)
        header = list(rows_of(blank)[0])
        assert all(set(row) <= set(header) for row in rows), header
        table = [header, *[[row.get(heading, "") for heading in header] for row in rows]]
        if file.endswith(".csv"):
            csv.writer(text := io.StringIO()).writerows(table)
            content = text.getvalue().encode()
        else:
            book = openpyxl.Workbook()
            for cells in table:
                book.active.append([cell or None for cell in cells])
            book.save(stream := io.BytesIO())
            content = stream.getvalue()
        self.hand_in(name, {file: content})

    def links(self):
        self.run("links", "--address", "https://pgm.example.edu")
        return {file: rows_of(self.root / "portal" / file) for file in LINK_FILES}

    def visitors(self, address):
        rows = [row for rows in self.links().values() for row in rows]
        return {r["id"]: Visitor(address, "/in/" + r["link"].rpartition("/")[2]) for r in rows}


# Each assignment's story pauses at `yield`. At the first, s3 gets a new id and s8 leaves. At the
# second, s9 is erased.


def replaced(term):
    """hw1: three sets of variants, with work on each, in plain folders."""
    head = 'title = "Homework 1"\ndue = 2100-02-01T23:59:00\n'
    twins = ask("separation", 2) + ask("separation", 4)
    term.write(
        "hw1",
        head,
        *(ask("independence", 4), ask("parameters", 3, count=2), twins),
        *(ask("markov_blanket", 2), ask("posterior", 3), ask("relatives", 3)),
    )
    first, staff = term.generate("hw1"), term.staff("hw1")
    term.hand_in(
        "hw1",
        {
            "s1/hw1.ipynb": term.notebook(first["s1"], {1, 2, 6, 7}),
            "s2/hw1.ipynb": term.notebook(first["s2"], {3, 4}),
            "s3/hw1.ipynb": term.notebook(first["s3"], {1, 5, 6, 8}),
            "s8/hw1.ipynb": term.notebook(first["s8"], {2}),
            "s9/hw1.ipynb": term.notebook(first["s9"], {7}),
            "essay.txt": b"Not a notebook.\n",
            "notes.pdf": b"%PDF-1.4 lecture notes\n",
        },
    )
    staff.override("s1", "q7a", "50%", reason="Right method", comment="Half marks.")
    staff.override("s2", "q3a", "0.5", reason="On a variant that they later give up")
    staff.override("s3", "q1", "3", reason="A whole question, under the first id")
    staff.override("s8", "q2a", "100%", reason="Before leaving")
    staff.override("s9", "q7a", "100%", reason="To be erased")
    staff.amend("q1b", "credit", reason="It follows its question")
    staff.amend("q3", "accept", "entries-counted", reason="The second of two, before a third comes")
    staff.ignore("*.pdf", reason="Lecture notes")
    term.edit("hw1", ask("markov_blanket", 2), ask("markov_blanket", 5))
    term.edit("hw1", ask("independence", 4), ask("independence", 6))
    term.generate("hw1")

    # A reorder, an edited option and a removed question.
    term.write(
        "hw1",
        head,
        *(twins, ask("posterior", 4, nodes=3, observed=1), ask("independence", 6)),
        *(ask("parameters", 3, count=2), ask("relatives", 3)),
    )
    second = term.generate("hw1", replace=True)
    term.hand_in(
        "hw1",
        {
            "s4/hw1.ipynb": term.notebook(second["s4"], {2, 3, 4, 6, 7}),
            "s7/hw1.ipynb": term.notebook(second["s9"], {1}),
        },
    )
    staff.assign("s7/hw1.ipynb", "s7", reason="Was sent a classmate's variant")
    staff.amend("former q6", "credit", reason="Only the first variants have it")
    yield

    # A changed count and a reworded question.
    term.edit("hw1", "count = 2", "count = 3")
    term.edit("hw1", ask("relatives", 3), ask("relatives", 2, wording="This is a family tree."))
    third = term.generate("hw1", replace=True)
    term.hand_in(
        "hw1",
        {
            "s2/again.ipynb": term.notebook(third["s2"], {1, 6, 8}),
            "s5/first.ipynb": term.notebook(third["s5"], {2, 7}),
            "s5/second.ipynb": term.notebook(third["s5"], {3, 4, 5}),
        },
    )
    staff.assign("s2/again.ipynb", "s2", reason="The new variant counts")
    staff.assign("s5/first.ipynb", "s5", reason="A choice between attempts")
    staff.assign("s5/second.ipynb", "s5", reason="The other one, after all")
    staff.override(NEW_ID, "q5a", "100%", reason="On a replaced variant, under the second id")
    staff.override("s4", "q3a", "25%", reason="A first thought")
    term.staff("hw1", "Ann").override("s4", "q3a", "75%", reason="It replaces the first")
    staff.override("s6", "q4", "5", reason="Answered in class, with no submission")
    staff.amend("q5", "accept", "entries-counted", reason="The first of three")
    staff.amend("q2d", "drop", reason="A part of the second of two tables")
    staff.amend("former q7b", "drop", reason="A part from before the edit")
    term.edit("hw1", ask("independence", 6), ask("independence", 8))
    term.edit("hw1", ask("separation", 4), ask("separation", 5))
    term.generate("hw1")


def own_questions(term):
    """hw2: the course's own questions and model, and a choice among kinds, from Canvas."""
    options = ["It makes them independent", "It links them", "Nothing"]
    term.write(
        "hw2",
        'title = "Homework 2"\ndue = 2026-09-20T23:59:00\nintro = "Read *chapter 8* first."\n',
        coins(2),
        ask("choice", 1, text="What does summing out do?", options=options, key=options[1]),
        proof(4),
        ask(["joint_probability", "gibbs"], 3),
        ask("posterior", 3, model="models/pipes.toml", tables="fresh"),
        ask("fixed", 2, model="models/pipes.toml", query=["Frost _|_ Leak", "p(Burst=yes)"]),
    )
    variants, staff = term.generate("hw2"), term.staff("hw2")
    work = {
        "s1": {"wrong": {4}, "essay": "Take two coins and their sum."},
        "s2": {"wrong": {1, 4}, "essay": "Let $C = A + B$."},
        "s3": {"wrong": {4, 5}, "q1": "0.5", "essay": "By explaining away."},
        "s4": {"wrong": {4, 6}, "q2": '"Nothing"'},
        "s5": {"wrong": {4}, "q1": "about a third, or so"},
        "s6": {"wrong": {1, 4, 5}},
        "s8": {},
        "s9": {"wrong": {1}},
    }
    uploads = [
        lms.Upload(PEOPLE[s], term.notebook(variants[s], **how), late=s == "s4", file="hw2.ipynb")
        for s, how in work.items()
    ]
    term.hand_in("hw2", {"submissions.zip": lms.archive("canvas", uploads)})
    staff.override("s1", "q3", "3", reason="By the rubric", comment="Check the second claim.")
    staff.amend("q1", "accept", "0.5", reason="The text can be read so")
    staff.amend("q4a of gibbs", "credit", reason="Not yet taught")
    yield
    staff.override(PEOPLE["s3"].email, "q3", "50%", reason="Named by address")
    staff.amend("q2", "drop", reason="Ambiguous")
    staff.amend("q4 of joint_probability", "accept", "complement-missed", reason="A misprint")
    mistaken = staff.amend("q5", "drop", reason="The wrong question")
    staff.withdraw(mistaken.decisions[0].id, reason="It was sound")
    staff.excuse("s7", reason="Ill")
    staff.release(reason="Marked")


def late_work(term):
    """hw3: times and penalties from Blackboard. Its file is edited after the last generate."""
    term.write(
        "hw3",
        'title = "Homework 3"\ndue = 2026-10-10T23:59:00\n',
        *(ask("bayes_rule", 4), ask("open_path", 2), ask("parameters", 3)),
    )
    variants, staff = term.generate("hw3"), term.staff("hw3")
    days = [("s1", 9), ("s1", 10), ("s2", 13), ("s3", 14), ("s4", 14), ("s5", 20)]
    uploads = [
        lms.Upload(
            PEOPLE[s],
            term.notebook(variants[s], {1 + n % 3}),
            datetime(2026, 10, day, 12, 5),
            file="hw3.ipynb",
        )
        for n, (s, day) in enumerate([*days, ("s8", 10), ("s9", 12)])
    ]
    term.hand_in("hw3", {"gradebook_hw3.zip": lms.archive("blackboard", uploads, "HW3")})
    staff.extend("s3", "2026-10-12", reason="Under the first id")
    staff.extend("s4", days=2, reason="Travel")
    longer = staff.extend("s4", "2026-10-16T12:00", reason="It replaces the two days")
    staff.withdraw(longer.decisions[0].id, reason="It brings the two days back")
    staff.extend("s9", days=1, reason="To be erased")
    staff.withdraw(staff.release(reason="Too soon").decisions[0].id, reason="Nobody saw them")
    yield
    staff.extend(NEW_ID, days=4, reason="Under the second id")
    term.hand_in("hw3", {"by-mail.ipynb": term.notebook(variants["s6"], {2})})
    staff.assign("by-mail.ipynb", "s6", handed_in="2026-10-12T08:00", reason="Came by mail")
    staff.release(reason="Marked")
    term.hand_in("hw3", {"s7/hw3.ipynb": term.notebook(variants["s7"])})
    term.edit("hw3", "2026-10-10", "2026-10-11")
    term.edit("hw3", ask("bayes_rule", 4), ask("bayes_rule", 6))


def without_file(term):
    """hw4: from Moodle, with no worksheet. Its assignment file is deleted."""
    term.write(
        "hw4",
        'title = "Homework 4"\ndue = 2026-11-01T23:59:00\n',
        *(ask("markov_blanket", 2, count=2), ask("factorisation", 1.5)),
    )
    variants, staff = term.generate("hw4"), term.staff("hw4")
    uploads = [
        lms.Upload(PEOPLE[s], term.notebook(variants[s], {n % 4}), file="hw4.ipynb")
        for n, s in enumerate(["s1", "s2", "s3", "s4", "s6", "s8", "s9"])
    ]
    term.hand_in("hw4", {"PGM-Homework 4-77.zip": lms.archive("moodle", uploads)})
    staff.override("s2", "q1", "1.5", reason="Nearly")
    staff.amend("q2", "credit", reason="The second of two")
    yield
    staff.ignore("*Hal Toth*", reason="Has left the course")
    term.course.assignment("hw4").file.unlink()


def sent(response):
    assert response.status_code == 200, response.text
    return response


def practise(visitor, kind, draw, typed):
    """Gives the keys, as the page of the solution shows them."""
    page = sent(visitor.send_form(f"/practice/{kind}/{kind}/{draw:016x}", **typed)).text
    return re.findall(r"The answer is <b>(.*?)</b>", page)


def online(term):
    """hw5: the portal, with a replacement between attempts, regrades, links and practice."""
    head = 'title = "Homework 5"\nopens = 2026-01-01\ndue = 2100-03-01T23:59:00\n'
    term.write("hw5", head, ask("parameters", 3), ask("separation", 2), coins(1), proof(2))
    first, staff = term.generate("hw5"), term.staff("hw5")
    term.run("links", "--staff", "Ann", "--staff", "Bo")

    def upload(variant, wrong=(), **typed):
        sent(people[variant.student].upload(term.notebook(variant, wrong, **typed), "hw5"))

    def form(variant, wrong=(), **typed):
        fields = answers(variant, wrong) | typed
        sent(people[variant.student].send_form("/a/hw5/answers", variant=variant.code, **fields))

    with running("serve", cwd=term.root) as (_, address):
        people = term.visitors(address)
        for student in ("s1", "s2", "s3", "s8", "s9"):
            upload(first[student], {1, 2})
            form(first[student], {1, 3})
        upload(first["s1"], {2})
        for draw in range(1, 4):
            right = practise(people["s9"], "parameters", draw, {})
            typed = dict(zip(("q1a", "q1b", "q1c"), right, strict=True))
            practise(people["s1"], "parameters", draw, typed)
            practise(people["s3"], "parameters", draw, typed | {"q1b": "1"} if draw < 2 else typed)
        practise(people["s2"], "parameters", 3, typed | {"q1b": str(int(typed["q1b"]) + 1)})
        practise(people["s8"], "separation", 4, {"q1a": "yes"})
    yield
    term.write("hw5", head, ask("separation", 2), ask("parameters", 3, nodes=4), coins(1), proof(2))
    second = term.generate("hw5", replace=True)
    term.revoked = [r for rows in term.links().values() for r in rows if r["id"] in ("Bo", "s4")]
    term.run("links", "--revoke", "Bo", "--revoke", "s4")
    with running("serve", cwd=term.root) as (_, address):
        people = term.visitors(address)
        form(second["s2"], {2})
        form(second["s3"], {1}, q4="Condition on a common effect.")
        for student in ("s4", "s5", "s6"):
            form(second[student], {1, 2, 3})
            upload(second[student], {1})
        form(second["s4"], {2, 3})
        upload(second["s6"], {3}, essay="Two coins and their sum.")
        practise(people["s3"], "separation", 5, {"q1a": "no"})
        api.grade(term.course.assignment("hw5"))
        attempt = min(term.root.glob("submissions/hw5/portal/s5/*"))
        staff.assign(term.course.relative(attempt), "s5", reason="The first attempt counts")
        staff.override(NEW_ID, "q4", "1.5", reason="By the rubric")
        sent(people["Ann"].send_form("/staff/hw5/release"))
        for student, part in [("s1", "q2a"), ("s3", "q1a"), ("s4", "q3"), ("s9", "q3")]:
            sent(people[student].get("/a/hw5/feedback"))
            text = f"Please look at {part} again: I read it another way."
            sent(people[student].send_form("/a/hw5/regrade", part=part, text=text))
    term.staff("hw5", "Ann").override("s1", "q2a", "100%", reason="Regrade", comment="Agreed.")


def versions(term):
    """midterm: shared versions, two assistants' sheets, corrections and a change of points."""
    term.write(
        "midterm",
        'title = "Midterm"\nversions = 2\n',
        *(ask("parameters", 3), ask("markov_blanket", 2), proof(4), ask("posterior", 3)),
    )
    papers, staff = term.generate("midterm"), term.staff("midterm")

    def row(n, points, wrong=(), cells=()):
        return term.row(f"s{n}", papers["BA"[n % 2]], wrong, {"q3 points": points, **dict(cells)})

    ann = [
        row(1, "1", cells={"q1a": "1"}),
        row(2, "2", {2}, {"q2 points": "1.5"}),
        row(3, "3.5", {4}, {"q2": "", "q2 points": "1"}),
        row(4, "2", {1}),
        row(5, "1,5", cells={"q2": "-"}),
    ]
    bo = [row(4, "1"), row(5, "1,5"), row(6, "1", {1}), row(7, "0", {2}, {"q2 points": "2"})]
    bo += [row(8, "2"), row(9, "4")]
    term.hand_in_sheet("midterm", "ann.xlsx", ann)
    term.hand_in_sheet("midterm", "bo.csv", bo)
    ann[0] = row(1, "1")
    term.hand_in_sheet("midterm", "ann.xlsx", ann)
    ann[1] = row(2, "2", {2})
    term.hand_in_sheet("midterm", "ann.xlsx", ann)
    staff.override("s3", "q4a", "100%", reason="Under the first id")
    yield
    bo[2] = {"id": "s6", "name": PEOPLE["s6"].name}
    term.hand_in_sheet("midterm", "bo.csv", bo)
    chosen = next(p for p in term.root.glob("submissions/midterm/*/bo.csv") if is_last(p, bo[2]))
    choice = staff.assign(
        term.course.relative(chosen), "s4", reason="Before the sheet is rewritten"
    )
    assert [change.after.status for change in choice.changes] == ["graded"]
    staff.amend("q1c", "credit", reason="A misprint")
    term.edit("midterm", ask("markov_blanket", 2), ask("markov_blanket", 4))
    term.edit("midterm", proof(4), proof(2))
    term.generate("midterm")
    term.edit("midterm", '"Midterm"\nversions = 2', '"Midterm exam"\nversions = 3')
    term.generate("midterm")
    yield
    chosen = next(p for p in term.root.glob("submissions/midterm/*/bo.csv") if is_last(p, bo[2]))
    staff.assign(term.course.relative(chosen), "s5", reason="After the sheet is rewritten")


def is_last(sheet, emptied):
    return emptied in [{k: v for k, v in row.items() if v} for row in rows_of(sheet)]


def individual(term):
    """final: a paper each, replaced after some have sat it, and then a change of points."""
    head = 'title = "Final"\nexam = true\n'
    term.write("final", head, ask("separation", 4), ask("parameters", 3), proof(4), coins(2))
    first, staff = term.generate("final"), term.staff("final")
    rows = [
        term.row("s1", first["s1"], {1}, {"q3 points": "4", "q4 points": "1"}),
        term.row("s2", first["s2"], {2}, {"q3 points": "1", "q2a points": "0.5"}),
        term.row("s3", first["s3"], {4}, {"q3 points": "2"}),
        term.row("s8", first["s8"], (), {"q3 points": "2"}),
        term.row("s9", first["s9"], (), {"q3 points": "3"}),
    ]
    term.hand_in_sheet("final", "first-sitting.csv", rows)
    rows[1] |= {"q3 points": "1.5"}
    term.hand_in_sheet("final", "first-sitting.csv", rows)
    yield
    head += 'intro = "You have two hours."\n'
    term.write(
        "final", head, ask("separation", 4), ask("parameters", 3, nodes=4), proof(4), coins(2)
    )
    second = term.generate("final", replace=True)
    rows = [
        term.row("s4", second["s4"], {2}, {"q3 points": "2", "q4": "", "q4 points": "2"}),
        term.row("s5", second["s5"], {1}, {"q3 points": "3", "q1a": ""}),
        term.row("s6", second["s7"], {4}, {"q3 points": "2,5"}),
    ]
    term.hand_in_sheet("final", "second-sitting.xlsx", rows)
    staff.assign("second-sitting.xlsx", "s6", reason="Sat a classmate's paper")
    staff.override(NEW_ID, "q4", "1", reason="On a replaced paper, under the second id")
    staff.release(reason="Marked")
    term.edit("final", proof(4), proof(3))
    term.edit("final", coins(2), coins(5))
    term.generate("final")


def without_given(shown):
    for student in shown:
        for question in student["questions"]:
            del question["given"]
    return shown


def said_of(term, name):
    said = {
        "grade": term.json("grade", name),
        "decisions": term.json("decisions", name),
        "show": without_given(term.json("show", name)),
        "grades_csv": rows_of(term.root / f"results/{name}/grades.csv"),
        "unmatched_csv": rows_of(term.root / f"results/{name}/unmatched.csv"),
        "variants": [],
    }
    for path in sorted(term.root.glob(f"releases/{name}/variants/*.json")):
        owner = json.loads(path.read_bytes())["student"]
        variant = term.variants[path.stem]
        current = term.printings[name][-1].get(owner)
        said["variants"].append(
            {
                "code": variant.code,
                "owner": owner,
                "in_last_generate": bool(current and current.code == variant.code),
                "keys": keys(variant),
            }
        )
    if name == "midterm":
        said["show_student"] = {
            row["student"]: without_given(term.json("show", name, "--student", row["student"]))
            for row in said["grade"]["students"]
            if row["variant"]
        }
    if name in EXAMS:
        said["reprints"] = {v["code"]: reprinted(term, v["code"]) for v in said["variants"]}
    return said


def reprinted(term, code):
    out = term.folder / "reprints" / code
    term.run("reprint", code, "--format", "latex", "--out", out)
    return {
        path.relative_to(out).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in sorted(out.rglob("*.tex"))
    }


def expected(term):
    said = {"assignments": {a.name: said_of(term, a.name) for a in term.course.assignments()}}
    term.run("gradebook")
    said["gradebook"] = rows_of(term.root / "results/gradebook.csv")
    said["links"], said["staff_links"] = term.links().values()
    said["revoked_links"], said["regrades"] = term.revoked, []
    with running("serve", cwd=term.root) as (_, address):
        people = term.visitors(address)
        for path in sorted(term.root.glob("portal/regrades/hw5/*/*.json")):
            request = json.loads(path.read_bytes())
            del request["format"]
            page = sent(people[request["student"]].get("/a/hw5")).text
            (state,) = re.findall("Answered|With staff", page)
            said["regrades"].append(
                {"assignment": "hw5", **request, "answered": state == "Answered"}
            )
    said["practice"] = {
        path.relative_to(term.root).as_posix(): json.loads(path.read_bytes())
        for path in sorted(term.root.glob("portal/practice/**/*.json"))
    }
    return said


def main(out):
    with tempfile.TemporaryDirectory() as folder:
        term = Term(Path(folder).resolve())
        plots = (replaced, own_questions, late_work, without_file, online, versions, individual)
        stories = [plot(term) for plot in plots]
        for story in stories:
            next(story)
        staying = PEOPLE | {"s3": PEOPLE["s3"]._replace(id=NEW_ID)}
        term.enrol(person for person in staying.values() if person.id != "s8")
        for story in stories:
            next(story, None)
        term.run("erase", "s9", "--yes")
        for story in stories:
            next(story, None)
        members = {"expected.json": json.dumps(expected(term), indent=1).encode() + b"\n"}
        for path in sorted(term.root.rglob("*")):
            name = path.relative_to(term.root).as_posix()
            if path.is_file() and not NOT_KEPT.match(name):
                members[f"course/{name}"] = path.read_bytes()
        with zipfile.ZipFile(out, "w") as archive:
            for name, content in members.items():
                assert str(term.folder).encode() not in content, name
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 9)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
