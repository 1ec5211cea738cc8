"""Steps that edit an assignment, the course or the roster."""

from datetime import date
from functools import partial

from autograder import api

from . import files
from .files import VALUES
from .model import DRAWN, FUTURE
from .start import POINTS, Start, need, step
from .term import refused


class Edits(Start):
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
        table.points = self.pick(points for points in POINTS if points != table.points)
        if table.kind == DRAWN and self.chance(0.6):
            table.points = [self.pick(POINTS) for _ in range(3)]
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
