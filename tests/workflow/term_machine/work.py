"""Steps that bring in notebooks and answer sheets."""

from datetime import datetime, time, timedelta
from functools import partial

from autograder import api

from . import files, model
from .files import VALUES
from .model import BLANK, ERASED, parts
from .start import Start, need, step

_TYPED_POINTS = ["0", "0.5", "1", "2", "3", "1 of 2", "4 of 8", "3 of 4"]
_SHEETS = ["marks.csv", "marks.csv", "second.csv"]


class Work(Start):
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
    def change_one_answer(self):
        overridden = [d.student for d in self.homework.log if d.type == "override"]
        attempts = self.homework.attempts
        student = self.favour(overridden.count, [s for s in self.course.enrolled if s in attempts])
        old = attempts[student][-1]
        _, asked, letter = self.pick(parts(old.paper))
        answers = old.answers | {(asked.id, letter): self._answer(asked)}
        content = self.handouts[self.homework][student, old.paper].filled(answers)
        self._hand_in(student, content, old.paper, answers, old.time and self._time(student))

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
        # Two like rows without a code may be one that was moved, which the model does not know.
        bare = [
            (student, row)
            for all_ in (rows, *[sheet.rows for sheet in exam.sheets])
            for student, row in all_.items()
            if row and "version" not in row
        ]
        need(not any(a is not b and _are_alike(x, y) for a, x in bare for b, y in bare))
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


def _are_alike(one, other):
    differing = {heading for heading, _ in one.items() ^ other.items()}
    return len(differing) <= 1 and bool(one.items() & other.items())
