"""A course on disk beside its model, and the checks that follow each step."""

import shutil
import tempfile
import tomllib
from functools import partial
from itertools import count
from pathlib import Path

from autograder import api
from autograder.workflow.notices import ResultsChanged

from . import files, model, outputs


def refused(command, *words):
    try:
        command()
    except api.InputError as error:
        assert all(word in str(error) for word in words), f"It does not name {words}: {error}"
    else:
        raise AssertionError(f"It went through, and should have stopped with {words}.")


def changes(before, after):
    """Of those in both, whose status, score or maximum differs."""
    both = [student for student in before if student in after]
    return {s.id: (before[s][:3], after[s][:3]) for s in both if before[s][:3] != after[s][:3]}


def listed(changes):
    return {change.after.student: (change.before[1:], change.after[1:]) for change in changes}


class Term:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="term-")).resolve()
        self.root, self.course, self.assignments = self.folder / "course", model.Course(), []
        self.numbers, self.story, self.notices = count(101), [], []
        self.handouts = {}
        self.results, self.marking = {}, {}
        """As each assignment was last checked, and last marked."""
        self.stale = set()
        """The assignments that a step has touched."""
        self.saved = set()
        """Those of them whose results a command should have brought up to date."""
        self.may_change = {}
        """For each assignment, the students whose score has a reason to."""
        self.new_decisions = {}
        """Those that have come into a log, and that the next command applies."""
        self.is_waiting = False
        """Whether the last step was an edit that is left for the next one's command to apply."""

    def close(self):
        shutil.rmtree(self.folder)

    def say(self, text):
        self.story.append(text)

    def open(self):
        return api.Course.open(self.root, announce=self.notices.append)

    def real(self, assignment):
        return self.open().assignment(assignment.name)

    def file(self, assignment):
        return self.root / "assignments" / f"{assignment.name}.toml"

    def write(self, assignment):
        self.file(assignment).write_text(files.assignment_toml(assignment))
        self.touch(assignment)

    def write_course(self):
        (self.root / "course.toml").write_text(files.course_toml(self.course))
        (self.root / "roster.csv").write_bytes(files.roster(self.course.enrolled))
        self.touch(*self.assignments)

    def touch(self, *assignments):
        self.stale.update(assignments)
        self.saved.difference_update(assignments)

    def allow(self, assignment, students):
        self.may_change.setdefault(assignment, set()).update(students)

    def delivered(self, name, content):
        """A new folder that holds just this file."""
        folder = self.folder / f"inbox{next(self.numbers)}"
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_bytes(content)
        return folder

    def run(self, command, *assignments, unsure=()):
        """A command that applies edits and merged decisions, and has to list what those change.

        The `unsure` students' scores change for another reason too, so it may list them or not.
        """
        expected, unsure = {}, {student.id for student in unsure}
        for assignment in assignments:
            assignment.apply()
            marking, before = assignment.marking(), self.results.get(assignment, {})
            if is_edited := not self.marking.get(assignment, {}).items() <= marking.items():
                self.allow(assignment, before)
            self.marking[assignment] = marking
            if (decisions := self.new_decisions.pop(assignment, [])) or is_edited:
                # A sheet that counts again is taken for new work.
                taken_back = [d["decision"] for d in decisions if d.type == "withdraw"]
                unsure |= {d.student.id for d in taken_back if d.type == "set aside"}
                after = {
                    student: new
                    for student, new in assignment.results().items()
                    if (old := before.get(student))
                    and (old.marks or new.marks or old.status != new.status)
                }
                expected[assignment.name] = changes(before, after)
        value, notices = command(), self.take_notices()
        got = {notice.assignment: listed(notice.changes) for notice in notices}
        assert len(got) == len(notices), f"It lists changes twice: {notices}"
        got, expected = (
            {(name, s): own[s] for name, own in both.items() for s in own.keys() - unsure}
            for both in (got, expected)
        )
        assert got == expected, f"The list of changes is {got}, not {expected}."
        self.stale.update(assignments)
        return value

    def take_notices(self):
        notices, self.notices[:] = list(self.notices), []
        # Work that comes again with another time is new work to the model.
        return [n for n in notices if isinstance(n, ResultsChanged) and n.cause != "times"]

    def generate(self, assignment, replace):
        self.say(f"generate {assignment.name}{' --replace' * replace}")

        def command():
            api.generate(self.real(assignment), ["notebook"], replace=replace, keys=False)

        if not assignment.has_file:
            return refused(command, "is missing")
        if assignment.printings and assignment.planned != assignment.paper and not replace:
            return refused(command, "--replace")
        results = self.results.get(assignment, {})
        self.run(command, assignment, unsure=[s for s in results if not results[s].is_paper_known])
        text = self.file(assignment).read_text()
        for table, typed in zip(assignment.tables, tomllib.loads(text)["question"], strict=True):
            assert table.id or typed["id"] not in assignment.points, f"{typed['id']} is not new."
            table.id = table.id or typed["id"]
        assert text == files.assignment_toml(assignment), f"The file has become {text}"
        assignment.generate(replace)
        self.marking[assignment] = assignment.marking()
        real, handouts = self.real(assignment), self.handouts.setdefault(assignment, {})
        for student in self.course.enrolled:
            new = files.Handout(real.handout(student.id, ".ipynb").read_bytes(), assignment.paper)
            assert handouts.get((student, new.paper), new).code == new.code, "The code has changed."
            handouts[student, new.paper] = new
        return self.touch(assignment)

    def check(self, rng):
        if self.is_waiting:
            return
        course, stale = self.open(), [a for a in self.assignments if a in self.stale]
        for assignment in self.assignments:
            assignment.apply()
        now = self.results | {assignment: assignment.results() for assignment in stale}
        gradebook = partial(outputs.check_gradebook, course, now)
        for assignment in stale:
            real, results = course.assignment(assignment.name), now[assignment]
            commands = {
                "report": partial(outputs.check_report, real, assignment, results),
                "export": partial(outputs.check_export, real, assignment, results, self.folder),
            }
            if assignment not in self.saved:
                self.say(f"  ({(first := rng.choice([*commands, 'gradebook']))} {assignment.name})")
                marked = self.assignments if first == "gradebook" else [assignment]
                self.run(commands.pop(first, gradebook), *marked)
                self.saved.update(marked)
                gradebook = None if first == "gradebook" else gradebook
            outputs.check_grades(self.root, assignment, results, self.handouts[assignment])
            outputs.check_feedback(self.root, assignment, results)
            for command in commands.values():
                command()
            before, allowed = self.results.get(assignment, {}), self.may_change.get(assignment, ())
            fixed = {s: r for s, r in before.items() if r.is_paper_known and s not in allowed}
            assert not (moved := changes(fixed, results)), f"For no reason, {moved}"
        if gradebook:
            gradebook()
        assert not (late := self.take_notices()), f"Only a later command lists {late}"
        self.results, self.stale, self.saved, self.may_change = now, set(), set(), {}
