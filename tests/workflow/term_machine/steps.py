"""What can happen in a term. Each step does it to the course on disk, and to the model."""

import json
import shutil
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from fractions import Fraction
from functools import partial
from pathlib import Path

from autograder import api

from . import files, model
from .files import VALUES
from .model import BLANK, DRAWN, ERASED, FUTURE, Decision, parts
from .term import Term, changes, listed, refused

WEIGHTS = {}

_POINTS = [1, 2, 3, 4, 6]
_TYPED_POINTS = ["0", "0.5", "1", "2", "3", "1 of 2", "4 of 8", "3 of 4"]
_SHEETS = ["marks.csv", "marks.csv", "second.csv"]
_TRACKED = ["course.toml", "assignments", "decisions"]


class NotNowError(Exception):
    """The step does not apply, and has changed nothing."""


def step(weight=1):
    def register(function):
        WEIGHTS[function.__name__] = weight
        return function

    return register


def need(condition):
    if not condition:
        raise NotNowError


@dataclass
class Clone:
    root: Path
    assignment: model.Assignment
    name: str
    base: bytes
    """The log as it was cloned."""
    log: list
    people: dict
    """Each student's id and address."""
    papers: dict
    """The paper of each student. None if the course has not drawn the same for them."""
    paper: tuple
    due: date | None


class Steps(Term):
    clone = None

    def take(self, name, rng):
        """Whether it applied."""
        self.rng, self.was_waiting, self.is_waiting = rng, self.is_waiting, False
        try:
            getattr(self, name)()
        except NotNowError:
            self.is_waiting = self.was_waiting
            return False
        self.check(rng)
        return True

    def pick(self, options):
        need(options := list(options))
        return self.rng.choice(options)

    def favour(self, condition, options):
        """Mostly one that meets the condition, if any does."""
        met = list(filter(condition, options))
        return self.pick(met if met and self.chance(0.7) else options)

    def chance(self, share):
        return self.rng.random() < share

    def begin(self):
        (self.root / "assignments").mkdir(parents=True)
        (self.root / "seed.txt").write_text("a term")
        self.course.percent_per_day = self.pick([0, 10, 10])
        self.course.enrolled = [self._student() for _ in range(self.pick([3, 3, 4]))]
        self.write_course()
        for name, due in (("hw", date(self.pick([2020, FUTURE]), 6, 15)), ("exam", None)):
            tables = [self._table(), self._table()]
            if self.chance(0.15):
                tables[0] = model.Table(DRAWN, "", "right", self.pick(_POINTS))
            assignment = model.Assignment(self.course, name, self._title(), due, tables)
            self.assignments.append(assignment)
            self.write(assignment)
            self.say(f"{name}: due {due}, {tables}")
            self.generate(assignment, replace=False)
        self.homework, self.exam = self.assignments
        self.say(f"{self.course.enrolled}, late {self.course.percent_per_day}%")

    def _student(self):
        number = next(self.numbers)
        name = "".join(chr(ord("a") + int(digit)) for digit in str(number))
        email = "n/a" if self.chance(0.25) else f"{name}@example.edu"
        id_, has_times = f"00{number}", self.chance(0.6)
        return model.Student(id_, id_, f"G{name} F{name}", email, has_times)

    def _table(self):
        kind = self.pick(["number", "choice"])
        return model.Table(kind, self._text(), self.pick(VALUES[kind]), self.pick(_POINTS))

    def _text(self):
        return f"Wording {next(self.numbers)}?"

    def _title(self):
        return f"Title {next(self.numbers)}"

    # Edits.

    def _editable(self):
        return self.pick(a for a in self.assignments if a.has_file)

    def _own_table(self):
        assignment = self._editable()
        return assignment, self.pick(t for t in assignment.tables if t.kind != DRAWN)

    def _edited(self, assignment, what):
        self.say(f"edit {assignment.name}: {what}")
        self.write(assignment)
        self._go_on(assignment)

    def _go_on(self, assignment):
        if self.chance(0.25):
            self.is_waiting = True
        elif self.chance(0.15 if assignment.planned == assignment.paper else 0.6):
            self.generate(assignment, replace=self.chance(0.85))
        elif self.chance(0.25):
            self.say(f"grade {assignment.name}")
            self.run(partial(api.update, self.real(assignment)), assignment)
            self.saved.add(assignment)

    @step(3)
    def edit_points(self):
        table = self.pick((assignment := self._editable()).tables)
        table.points = self.pick(points for points in _POINTS if points != table.points)
        self._edited(assignment, f"{table.id} is worth {table.points}")

    @step()
    def edit_wording(self):
        assignment, table = self._own_table()
        table.text = self._text()
        self._edited(assignment, f"text of {table.id}")

    @step(2)
    def edit_key(self):
        assignment, table = self._own_table()
        table.key = self.pick(key for key in VALUES[table.kind] if key != table.key)
        self._edited(assignment, f"key of {table.id} is {table.key}")

    @step(2)
    def edit_key_and_text(self):
        assignment, table = self._own_table()
        table.key = self.pick(key for key in VALUES[table.kind] if key != table.key)
        table.text = self._text()
        self._edited(assignment, f"text of {table.id}, and its key is {table.key}")

    @step(2)
    def reorder(self):
        need(len(tables := (assignment := self._editable()).tables) > 1)
        one, other = self.rng.sample(range(len(tables)), 2)
        tables[one], tables[other] = tables[other], tables[one]
        self._edited(assignment, f"order {[table.id for table in tables]}")

    @step()
    def edit_count(self):
        assignment, table = self._own_table()
        table.count = 3 - table.count
        self._edited(assignment, f"count of {table.id} is {table.count}")

    @step()
    def insert_question(self):
        need(len((assignment := self._editable()).tables) < 3)
        is_back = assignment.removed_tables and self.chance(0.5)
        table = assignment.removed_tables.pop() if is_back else self._table()
        assignment.tables.insert(place := self.rng.randint(0, len(assignment.tables)), table)
        self._edited(assignment, f"insert {table} at {place}")

    @step()
    def remove_question(self):
        need(len((assignment := self._editable()).tables) > 1)
        assignment.tables.remove(table := self.pick(assignment.tables))
        assignment.removed_tables.append(table)
        self._edited(assignment, f"remove {table.id}")

    @step()
    def edit_title(self):
        (assignment := self._editable()).typed_title = self._title()
        self._edited(assignment, assignment.typed_title)

    @step(2)
    def edit_due(self):
        need(self.homework.has_file)
        year = self.pick([2020, FUTURE]) if self.chance(0.1) else self.homework.typed_due.year
        self.homework.typed_due = date(year, 6, self.rng.randint(13, 17))
        self._edited(self.homework, f"due {self.homework.typed_due}")

    @step()
    def edit_late_policy(self):
        self.course.percent_per_day = self.pick({0, 10, 25} - {self.course.percent_per_day})
        self.say(f"late work costs {self.course.percent_per_day}% a day")
        self.write_course()
        self._go_on(self.homework)

    @step()
    def edit_convention(self):
        self.course.convention = "entries" if self.course.convention == "free" else "free"
        self.say(f"the convention is {self.course.convention}")
        self.write_course()
        self._go_on(self.pick(self.assignments))

    @step()
    def delete_file(self):
        (assignment := self._editable()).has_file = False
        self.say(f"delete the file of {assignment.name}")
        self.file(assignment).unlink()
        self.touch(assignment)

    @step(3)
    def restore_file(self):
        assignment = self.pick(a for a in self.assignments if not a.has_file)
        assignment.has_file = True
        self._edited(assignment, "the file is back")

    @step()
    def break_file(self):
        file = self.file(assignment := self._editable())
        self.say(f"break the file of {assignment.name}, grade, and mend it")
        file.write_text(file.read_text() + self.pick(["[[question", "[[question]]\npoints = 9"]))
        self._stops(assignment, file.name)
        self.write(assignment)

    def _stops(self, assignment, *words):
        real = self.real(assignment)
        before = (grades := real.folder("results") / "grades.csv").read_bytes()
        generate = partial(api.generate, formats=["notebook"], replace=True, keys=False)
        refused(partial(self.pick([api.update, api.report, generate]), real), *words)
        assert grades.read_bytes() == before, "A command that stopped changed grades.csv."

    @step(2)
    def generate_again(self):
        self.generate(self.pick(self.assignments), replace=False)

    @step(2)
    def replace_variants(self):
        self.generate(self._editable(), replace=True)

    # The roster.

    def _roster_changed(self, what):
        self.say(f"roster: {what}")
        self.write_course()

    def _enrol(self, student, what):
        self.course.enrolled.insert(self.rng.randint(0, len(self.course.enrolled)), student)
        self._roster_changed(f"{student} {what}")

    @step()
    def join(self):
        need(len(self.course.enrolled) < 5)
        self._enrol(self._student(), "joins")

    @step()
    def leave(self):
        need(len(self.course.enrolled) > 2)
        self.course.enrolled.remove(student := self.pick(self.course.enrolled))
        self.course.gone.append(student)
        self._roster_changed(f"{student} leaves")

    @step(2)
    def come_back(self):
        need(len(self.course.enrolled) < 5)
        self.course.gone.remove(student := self.pick(self.course.gone))
        self._enrol(student, "is back")

    @step(2)
    def correct_id(self):
        student = self.pick(self.course.enrolled)
        student.roster_id = f"00{next(self.numbers)}"
        self._roster_changed(f"{student} ({student.email}) has the id {student.roster_id}")
        if "@" not in student.email:
            self._stops(self.pick(self.assignments), "contradicts", student.roster_id)
            api.settle_roster(self.open(), same={student.roster_id: student.id})

    @step()
    def correct_address(self):
        student = self.pick(self.course.enrolled)
        student.email = f"new{next(self.numbers)}@example.edu"
        self._roster_changed(f"{student} has the address {student.email}")

    @step()
    def drop_zeros(self):
        need(any(student.roster_id.startswith("0") for student in self.course.enrolled))
        for student in self.course.enrolled:
            student.roster_id = student.roster_id.lstrip("0")
        self._roster_changed("zeros are dropped")

    @step()
    def fill_ids_down(self):
        people, new = list(self.course.enrolled), self._student()
        ids = [student.roster_id for student in (*people, new)]
        people.insert(place := self.rng.randrange(len(people)), new)
        self.say(f"roster: a row goes in at {place} and the ids are filled down, then it is undone")
        rows = [(id_, s.name, s.email) for id_, s in zip(ids, people, strict=True)]
        (self.root / "roster.csv").write_bytes(files.csv_bytes([("id", "name", "email"), *rows]))
        self._stops(self.pick(self.assignments), "contradicts")
        self.write_course()

    # Work.

    def _with_paper(self, assignment):
        return [student for student in self.course.enrolled if student in assignment.papers]

    def _answer(self, asked):
        # Numbers are always given, as which of several earlier ones `accept` goes by is not fixed.
        blank = [BLANK] * (asked.kind == "choice")
        return self.pick([asked.key, *VALUES[asked.kind], *blank])

    def _time(self, student):
        day = self.homework.due + timedelta(self.pick([-2, -1, 0, 0, 1, 1, 2, 3, 4]))
        moment = datetime.combine(day, self.pick([time(0), time(12), time(23, 59)]))
        need(all(a.time != moment for a in self.homework.attempts.get(student, [])))
        return moment

    def _take_in(self, assignment, name, content, students):
        folder = self.delivered(name, content)
        command = partial(api.update, self.real(assignment), [folder])
        self.run(command, assignment, unsure=students)
        self.allow(assignment, students)
        self.saved.add(assignment)

    def _hand_in(self, student, content, paper, answers, moment):
        name = self.pick([f"{student.roster_id}.ipynb", "work.ipynb"])
        name = files.timed_name(student, moment) if moment else name
        attempts = self.homework.attempts.setdefault(student, [])
        is_new = all((a.name, a.content) != (name, content) for a in attempts)
        self.say(f"{student} hands in {name}: {answers} on {paper}")
        self._take_in(self.homework, name, content, [student] * is_new)
        if is_new:
            attempts.append(model.Attempt(name, content, paper, answers, moment))

    def _notebook(self, student, paper):
        moment = self._time(student) if student.has_times else None
        answers = {(asked.id, letter): self._answer(asked) for _, asked, letter in parts(paper)}
        content = self.handouts[self.homework][student, paper].filled(answers)
        self._hand_in(student, content, paper, answers, moment)

    @step(5)
    def hand_in(self):
        attempts = self.homework.attempts
        student = self.favour(lambda s: s not in attempts, self._with_paper(self.homework))
        self._notebook(student, self.homework.current.get(student) or self._any_paper(student))

    def _any_paper(self, student):
        return self.pick(self.homework.papers[student])

    @step(2)
    def hand_in_old_notebook(self):
        papers = self.homework.papers
        student = self.pick(s for s in self._with_paper(self.homework) if len(papers[s]) > 1)
        self._notebook(student, self._any_paper(student))

    @step(2)
    def hand_in_same_bytes(self):
        student = self.pick(s for s in self.course.enrolled if s in self.homework.attempts)
        old = self.pick(self.homework.attempts[student])
        moment = self._time(student) if old.time and self.chance(0.7) else old.time
        self._hand_in(student, old.content, old.paper, old.answers, moment)

    def _type(self, student, row, share, points_share):
        exam = self.exam
        if not any(sheet.rows.get(student) for sheet in exam.sheets):
            exam.sat[student] = self.pick([*exam.papers[student], *exam.papers[student][-1:]])
        for name, asked, _ in parts(exam.sat[student]):
            if self.chance(share):
                row[name] = self._answer(asked)
            if self.chance(points_share):
                row[f"{name} points"] = self.pick(_TYPED_POINTS)
        if self.chance(0.7):
            row["version"] = "code"
        return row

    def _copy(self):
        """Of a sheet's rows, mostly the last of its name. Those who have left are taken out."""
        sheet = self.pick(self.exam.sheets)
        if self.chance(0.7):
            sheet = [other for other in self.exam.sheets if other.name == sheet.name][-1]
        return sheet.name, {s: dict(sheet.rows.get(s, {})) for s in self._with_paper(self.exam)}

    def _sheet(self, name, rows):
        exam = self.exam
        rows = {student: row if row.keys() - {"version"} else {} for student, row in rows.items()}
        # Two equal rows without a code may be one that was moved, which the model does not know.
        bare = [
            (student, row)
            for all_ in (rows, *[sheet.rows for sheet in exam.sheets])
            for student, row in all_.items()
            if row and "version" not in row
        ]
        need(not any(a is not b and x == y for a, x in bare for b, y in bare))
        content = files.sheet(exam, rows, self.handouts[exam])
        is_new = not exam.has_sheet(content)
        self.say(f"sheet {name}: {rows}")
        self._take_in(exam, name, content, [s for s in rows if rows[s] and is_new])
        exam.take_sheet(name, content, rows)

    @step(3)
    def fill_in_sheet(self):
        share, students = self.pick([0.6, 1, 1]), self._with_paper(self.exam)
        rows = {s: self._type(s, {}, share, 0.15) if self.chance(0.5) else {} for s in students}
        self._sheet(self.pick(_SHEETS), rows)

    @step(3)
    def correct_sheet(self):
        name, rows = self._copy()
        self._type(student := self.pick(rows), rows[student], 0.5, 0)
        self._sheet(name, rows)

    @step(2)
    def type_points(self):
        name, rows = self._copy()
        self._type(student := self.pick(rows), rows[student], 0, 0.6)
        self._sheet(name, rows)

    @step(2)
    def empty_cell(self):
        name, rows = self._copy()
        row, heading = self.pick((r, h) for r in rows.values() for h in r if h != "version")
        if self.chance(0.5):
            row[heading] = ERASED
        else:
            del row[heading]
        self._sheet(name, rows)

    @step()
    def same_sheet_again(self):
        sheet = self.pick(self.exam.sheets)
        name = self.pick([sheet.name, *_SHEETS])
        self.say(f"sheet number {self.exam.sheets.index(sheet) + 1} again, as {name}")
        self._take_in(self.exam, name, sheet.content, [])

    # Decisions.

    def _decide(self, assignment, decisions, method, *arguments, **options):
        self.say(f"{method} {assignment.name} {arguments} {options or ''}")
        command = getattr(api.Staff(self.real(assignment), "Tea Cher"), method)
        decided = self.run(partial(command, *arguments, **options), assignment)
        before = assignment.results()
        self._record(assignment.log, decisions, [made.id for made in decided.decisions])
        got, expected = listed(decided.changes), changes(before, assignment.results())
        assert got == expected, f"The decision is said to change {got}, not {expected}."
        self._allow_for(assignment, decisions)
        self.saved.add(assignment)

    def _record(self, log, decisions, ids, known_as=None):
        assert len(ids) == len(decisions), f"{len(ids)} decisions, not {len(decisions)}."
        for decision, id_ in zip(decisions, ids, strict=True):
            decision.id, decision.turn = id_, next(self.numbers)
            if student := decision.student:
                decision.known_as = known_as or (student.id, student.email)
            model.decide(log, decision)

    def _allow_for(self, assignment, decisions):
        for decision in decisions:
            self.allow(assignment, [decision.student] if decision.student else self.course.enrolled)

    def _called(self, student):
        return self.pick([student.id, student.roster_id, *[student.email] * ("@" in student.email)])

    def _part(self, assignment, paper):
        """A question on the paper, a letter or none, and a name for them."""
        names, _ = assignment.names(assignment.results())
        asked = self.pick(asked for asked in paper if asked.id in names)
        letter, name = self.pick(["", *asked.letters]), self.pick([asked.id, names[asked.id]])
        return asked, letter, name + ":" * bool(letter and name == asked.id) + letter

    def _overrides(self, student, paper, asked, letter, evidence):
        share = Fraction(self.rng.randint(0, 4), 4)
        return share, [
            Decision(
                "override",
                {("mark", student, asked.id, x)},
                student,
                facts={
                    "paper": paper,
                    "part": (asked.id, x),
                    "share": share,
                    "evidence": evidence(x),
                },
            )
            for x in ([letter] if letter else asked.letters)
        ]

    @step(4)
    def override(self):
        assignment = self.pick(self.assignments)
        results = assignment.results()
        student = self.pick(s for s in results if results[s].paper)
        paper, work = results[student].paper, assignment.work(student) or model.Work()
        asked, letter, name = self._part(assignment, paper)
        number = f"q{paper.index(asked) + 1}"
        share, decisions = self._overrides(
            student,
            paper,
            asked,
            letter,
            lambda x: {*work.contents, *work.evidence.get(number + x, ())},
        )
        assignment.apply()
        score = share * assignment.points[asked.table] * len(decisions) / len(asked.letters)
        self._decide(
            assignment, decisions, "override", self._called(student), name, score, reason="x"
        )

    def _amendment(self, asked, letter, covers):
        action = self.pick(["drop", "credit", *["accept"] * (asked.kind == "number")])
        answer = self.pick(VALUES["number"]) if action == "accept" else ""
        facts = {"covers": list(covers), "letter": letter, "answer": answer}
        return Decision("amend", {(asked.id, letter, answer)}, None, action, facts)

    @step(2)
    def amend(self):
        student = self.pick(self._with_paper(assignment := self.pick(self.assignments)))
        asked, letter, name = self._part(assignment, self.pick(assignment.papers[student]))
        decision = self._amendment(asked, letter, assignment.editions[asked.id])
        self._decide(assignment, [decision], "amend", name, decision.ruling, decision["answer"])

    @step(3)
    def settle_key(self):
        need(not self.was_waiting)
        assignment = self.pick(a for a in self.assignments if any(map(a.doubted, a.editions)))
        paper = self.pick(assignment.papers[self.pick(self._with_paper(assignment))])
        asked, _, name = self._part(assignment, [a for a in paper if assignment.doubted(a.id)])
        doubted = assignment.doubted(asked.id)
        key, action = assignment.newest[asked.id].key, self.pick(["old key", "new key"])
        facts = {"covers": doubted, "key": key}
        decision = Decision("key", {("key", asked.id, key)}, None, action, facts)
        self._decide(assignment, [decision], "amend", name, action)

    @step(2)
    def use_ambiguous_number(self):
        assignment = self.pick(self.assignments)
        _, meanings = assignment.names(assignment.results())
        number = self.pick(number for number, ids in meanings.items() if len(ids) > 1)
        self.say(f"amend {assignment.name} {number}, which has to stop")
        staff = api.Staff(self.real(assignment), "Tea Cher")
        refused(partial(staff.amend, number, "drop"), *meanings[number])
        self.touch(assignment)

    def _held(self, assignment, student):
        return assignment.sheets_of(student) + assignment.attempts.get(student, [])

    def _path(self, file):
        return str(self.delivered(file.name, file.content) / file.name)

    @step(3)
    def assign(self):
        assignment = self.pick(self.assignments)
        student = self.pick(s for s in self.course.enrolled if s in assignment.current)
        file, moment = self.pick(held := self._held(assignment, student)), None
        if student.has_times and not assignment.is_exam and self.chance(0.3):
            moment = datetime.combine(assignment.due + timedelta(self.pick([-1, 1])), time(11, 30))
        facts = {"file": file, "time": moment, "known": {other.content for other in held}}
        matters = {("choice", student), (file, student)}
        decision = Decision("assign", matters, student, (file, moment), facts)
        who = self._called(student)
        self._decide(assignment, [decision], "assign", self._path(file), who, handed_in=moment)

    @step()
    def set_row_aside(self):
        student = self.pick(self.course.enrolled)
        sheet = self.pick(self.exam.sheets_of(student))
        decision = Decision("set aside", {(sheet, student)}, student, facts={"file": sheet})
        self._decide(self.exam, [decision], "ignore", self._path(sheet), self._called(student))

    def _extension(self, student, until=None, days=0):
        return Decision("extend", {("deadline", student)}, student, (until, days))

    def _with_times(self):
        attempts = self.homework.attempts
        return self.favour(lambda s: s.has_times and s in attempts, self.course.enrolled)

    @step(2)
    def extend_by_days(self):
        student, days = self._with_times(), self.rng.randint(1, 3)
        decision = self._extension(student, days=days)
        self._decide(self.homework, [decision], "extend", self._called(student), days=days)

    @step(2)
    def extend_to_date(self):
        student = self._with_times()
        self.homework.apply()
        until = self.homework.due + timedelta(self.rng.randint(0, 2))
        until = date(FUTURE + 1, 1, 1) if self.chance(0.3) else until
        decision = self._extension(student, until)
        self._decide(self.homework, [decision], "extend", self._called(student), str(until))

    @step()
    def excuse(self):
        student, assignment = self.pick(self.course.enrolled), self.pick(self.assignments)
        self._decide(assignment, [self._extension(student)], "excuse", self._called(student))

    def _release(self, assignment, student=None):
        held = {attempt.content for own in assignment.attempts.values() for attempt in own}
        everyone = self.course.enrolled + self.course.gone
        waiting = [] if student else list(filter(assignment.extension_runs, everyone))
        return Decision("release", set(), student, facts={"held": held, "waiting": waiting})

    @step()
    def release(self):
        need(not (assignment := self.pick(self.assignments)).decisions("release"))
        assignment.apply()
        self._decide(assignment, [self._release(assignment)], "release")

    @step(2)
    def export_feedback(self):
        real = self.real(assignment := self.pick(self.assignments))
        self.say(f"export the feedback on {assignment.name}")
        assignment.apply()
        command = partial(api.export, real, api.Request("feedback"))
        self.touch(assignment)
        everyone, is_released = (
            self.course.enrolled + self.course.gone,
            assignment.decisions("release"),
        )
        if not is_released and (
            assignment.is_exam or any(assignment.deadline(s).year >= FUTURE for s in everyone)
        ):
            return refused(command, "held back")
        lines = len(_log(self.root, assignment.name).splitlines())
        with zipfile.ZipFile(self.run(command, assignment).files["Feedback"]) as archive:
            got = archive.namelist()
        graded = [s for s, result in assignment.results().items() if result.status == "graded"]
        ready = [student for student in graded if not assignment.extension_runs(student)]
        assert got == [f"{s.id}.html" for s in ready], f"Feedback goes to {got}, not {ready}."
        meant = [s for s in ready if not assignment.release_to(s)] if is_released else [None]
        decisions = [self._release(assignment, student) for student in meant]
        added = _log(self.root, assignment.name).splitlines()[lines:]
        self._record(assignment.log, decisions, [json.loads(line)["id"] for line in added])
        self.new_decisions[assignment] = decisions
        return self._allow_for(assignment, decisions)

    def _withdrawal(self, log):
        old = self.pick(model.in_force(log))
        return Decision("withdraw", set(), old.student, facts={"decision": old})

    @step(3)
    def withdraw(self):
        decision = self._withdrawal((assignment := self.pick(self.assignments)).log)
        old = decision["decision"]
        self.say(f"about the {old.type} for {old.student or 'the class'} ({old.ruling}):")
        self._decide(assignment, [decision], "withdraw", old.id)

    # A second clone.

    @step(2)
    def make_clone(self):
        assignment = self._editable()
        need(not self.clone and assignment.planned == assignment.paper)
        self.say(f"an assistant clones the course, and generates {assignment.name}")
        (root := self.folder / f"clone{next(self.numbers)}").mkdir()
        for name in (*_TRACKED, "seed.txt", "roster.csv"):
            if (source := self.root / name).exists():
                (shutil.copytree if source.is_dir() else shutil.copy)(source, root / name)
        real = api.Course.open(root).assignment(assignment.name)
        api.generate(real, ["notebook"], keys=False)
        people, papers = {s: (s.roster_id, s.email) for s in self.course.enrolled}, {}
        for student in filter(assignment.current.get, people):
            papers[student] = assignment.paper if student.id == student.roster_id else None
        base, log = _log(root, assignment.name), list(assignment.log)
        then = people, papers, assignment.paper, assignment.typed_due
        self.clone = Clone(root, assignment, assignment.name, base, log, *then)
        with suppress(NotNowError):
            self.decide_in_clone()

    @step(3)
    def decide_in_clone(self):
        need(clone := self.clone)
        student = self.favour(lambda s: s.id != clone.people[s][0], clone.people)
        asked = self.pick(clone.paper)
        (who, address), letter, options = clone.people[student], self.pick(["", *asked.letters]), {}
        # A clone cannot replace a decision that it cannot place, so the two would be in dispute.
        earlier = [decision.known_as for decision in clone.log if decision.student is student]
        need(all(id_ == who or email == address != "n/a" for id_, email in earlier))
        name = self.pick([f"q{clone.paper.index(asked) + 1}{letter}", f"{asked.id}:{letter}"])
        methods = ["excuse", "amend", *["extend"] * bool(clone.due)]
        methods += ["override"] * (student in clone.papers)
        method = self.pick(methods + ["withdraw"] * bool(model.in_force(clone.log)))
        if method == "excuse":
            decisions, arguments = [self._extension(student)], [who]
        elif method == "extend":
            options = {"days": self.rng.randint(1, 3)}
            decisions, arguments = [self._extension(student, **options)], [who]
        elif method == "amend":
            decisions = [self._amendment(asked, letter, clone.assignment.up_to(asked))]
            arguments = [name.rstrip(":"), decisions[0].ruling, decisions[0]["answer"]]
        elif method == "override":
            paper, options = clone.papers[student], {"reason": "x"}
            share, decisions = self._overrides(student, paper, asked, letter, lambda _: set())
            arguments = [who, name.rstrip(":"), f"{share * 100}%"]
        else:
            decisions = [self._withdrawal(clone.log)]
            arguments = [decisions[0]["decision"].id]
        self.say(f"in the clone: {method} {arguments} {options or ''}")
        real = api.Course.open(clone.root, announce=lambda _: None).assignment(clone.name)
        decided = getattr(api.Staff(real, "Assistant"), method)(*arguments, **options)
        self._record(clone.log, decisions, [made.id for made in decided.decisions], (who, address))

    @step(3)
    def merge_clone(self):
        need((clone := self.clone) and not self.was_waiting)
        assignment, self.clone = clone.assignment, None
        self.say("the clone's log is merged")
        added = _log(clone.root, clone.name).removeprefix(clone.base)
        # Git follows the renaming of a file that both sides had.
        name = assignment.name if clone.base else clone.name
        sides = [_log(self.root, name).removeprefix(clone.base), added]
        shared = clone.base if _log(self.root, name).startswith(clone.base) else b""
        (self.root / "decisions").mkdir(exist_ok=True)
        merged = shared + b"".join(self.rng.sample(sides, 2))
        (self.root / "decisions" / f"{name}.jsonl").write_bytes(merged)
        known = [None, *self.course.enrolled, *self.course.gone]
        own = clone.log[len(clone.log) - len(added.splitlines()) :]
        assignment.log += (new := [decision for decision in own if decision.student in known])
        self.new_decisions[assignment] = new
        self._allow_for(assignment, new)
        self.touch(assignment)
        shutil.rmtree(clone.root)

    # The rest.

    @step()
    def erase(self):
        course = self.course
        student = self.pick(course.gone + course.enrolled * (len(course.enrolled) > 2))
        self.say(f"erase {student}")
        self.run(partial(api.erase, self.open(), student.id), *self.assignments)
        (course.gone if student in course.gone else course.enrolled).remove(student)
        for assignment in self.assignments:
            assignment.erase(student)
        self.saved.update(self.assignments)

    @step()
    def rename(self):
        assignment, name = self.pick(self.assignments), f"task{next(self.numbers)}"
        self.say(f"rename {assignment.name} {name}")
        api.rename(self.real(assignment), name)
        assignment.name = name
        self.touch(assignment)

    @step()
    def delete_caches(self):
        self.say("delete the caches")
        shutil.rmtree(self.root / ".cache")
        self.touch(*self.assignments)

    @step()
    def delete_results(self):
        # Without the old results, nothing could list what an edit changes.
        need(not self.was_waiting)
        self.say("delete the results")
        shutil.rmtree(self.root / "results")
        self.touch(*self.assignments)


def _log(root, name):
    path = root / "decisions" / f"{name}.jsonl"
    return path.read_bytes() if path.exists() else b""
