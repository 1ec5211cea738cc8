"""How an assignment stands: what it holds, whose that is, and what staff have decided."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from autograder.errors import InputError, unknown
from autograder.lms.directory import Directory
from autograder.lms.roster import Student
from autograder.question import Variant
from autograder.workflow.answer_sheets.entries import Entries
from autograder.workflow.answer_sheets.labels import Labels
from autograder.workflow.answer_sheets.merging import merge
from autograder.workflow.decisions.log import (
    Amend,
    Assign,
    Decision,
    Extend,
    Override,
    Release,
    disputes,
    in_force,
    of_type,
    read_log,
)
from autograder.workflow.decisions.pseudonyms import students_behind
from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.plan import with_current_points
from autograder.workflow.folder.record import Owners, load_variant
from autograder.workflow.folder.schedule import schedule
from autograder.workflow.folder.students import no_variant
from autograder.workflow.marking.attempts import Calendar, Work, settle
from autograder.workflow.marking.matching import Matcher, Unmatched, row_id
from autograder.workflow.marking.submissions import Submission, held
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers


class Standing:
    """Files are looked at only when `files`, `matcher` or `work` is first used."""

    def __init__(self, assignment: Assignment, workers: Workers = ONE_PROCESS) -> None:
        self.assignment, self._workers = assignment, workers
        self.release, self.roster = with_current_points(assignment), assignment.course.roster()
        self.schedule, self.owners = schedule(assignment), Owners(assignment, self.release)
        self._assigned: list[Assign] = []
        self.decide(read_log(assignment))

    def decide(self, log: Sequence[Decision]) -> None:
        """Go by this log from now on."""
        self.log, self.decisions = list(log), in_force(log)
        self.amendments = of_type(self.decisions, Amend)
        self.behind = students_behind(self.assignment, log, [s.id for s in self.roster])
        self._own: defaultdict[str | None, list[Decision]] = defaultdict(list)
        for decision in self.decisions:
            if isinstance(decision, Override | Extend):
                self._own[self.behind.get(decision.student)].append(decision)
        until = [
            extension.until for extension in of_type(self.decisions, Extend) if extension.until
        ]
        release = next(iter(of_type(self.decisions, Release)), None)
        contents = frozenset(release.files if release else ())
        self.calendar = Calendar(self.schedule, self.schedule.over(until), release, contents)
        self._forget("_disputed")
        if (assigned := of_type(self.decisions, Assign)) != self._assigned:
            self._assigned = assigned
            self._forget("matcher", "entries")

    def forget_files(self) -> None:
        """They are looked at again when next needed. For a large class, this frees much memory."""
        self._forget("files", "matcher", "entries")

    def _forget(self, *names: str) -> None:
        for name in names:
            vars(self).pop(name, None)

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.roster)

    def student(self, text: str) -> Student:
        """By their id, an alias or their e-mail address."""
        if not (student := self.directory.find(text)):
            raise InputError(f"roster.csv: {unknown('student', text, [s.id for s in self.roster])}")
        return student

    def overrides(self, student: str) -> list[Override]:
        return of_type(self._own.get(student, []), Override)

    def extensions(self, student: str) -> list[Extend]:
        return of_type(self._own.get(student, []), Extend)

    @cached_property
    def files(self) -> list[Submission]:
        return held(self.assignment, self._workers)

    @cached_property
    def matcher(self) -> Matcher:
        assigned = [
            (self.behind.get(d.student, ""), d)
            for d in self._assigned
            if not d.student or d.student in self.behind
        ]
        matcher = Matcher(
            self.owners,
            self.directory,
            assigned,
            is_exam=self.schedule.exam or self.release.cover.exam,
            has_versions=self.release.has_versions,
        )
        matcher.add(self.files)
        return matcher

    @cached_property
    def entries(self) -> Entries:
        labels = Labels(self.owners, self.directory, self.release)
        return Entries(self.assignment, self.matcher.sheets, labels)

    @property
    def unmatched(self) -> list[Unmatched]:
        """The files, and the rows of sheets, that cannot be used."""
        return [*self.matcher.unmatched, *self.entries.unmatched]

    def drawn_for(self, student: str) -> str:
        """The student's own variant. With versions, only their work tells which they sat."""
        return "" if self.release.has_versions else self.release.variants.get(student, "")

    def variant(self, code: str, student: str = "") -> Variant:
        """With the points that its questions have now."""
        if not code:
            raise no_variant(self.assignment, student)
        return self.release.priced(load_variant(self.assignment, code))

    @cached_property
    def _disputed(self) -> dict[str | None, list[str]]:
        """What staff disagree on, for each student and, under None, for the whole class."""
        holds = defaultdict[str | None, list[str]](list)
        for amendments in disputes(self.amendments, lambda amendment: amendment.action):
            ids = " and ".join(amendment.id for amendment in amendments)
            holds[None].append(f"The amendments {ids} differ: withdraw one.")
        for choices in disputes(self._assigned, lambda d: (d.file, d.student, d.handed_in)):
            ids = " and ".join(choice.id for choice in choices)
            for student in filter(None, (self.behind.get(choice.student) for choice in choices)):
                holds[student].append(f"The decisions {ids} on files differ: withdraw one.")
        return dict(holds)

    def work(self, student: Student) -> Work:
        overrides = self.overrides(student.id)
        work = Work(student, self.drawn_for(student.id), overrides)
        attempts, rows = (
            self.matcher.attempts.get(student.id, []),
            self.entries.of.get(student.id, []),
        )
        choice = self.matcher.choices.get(student.id)
        if choice and any(choice.file == row_id(row.sheet.file, choice.student) for row in rows):
            attempts = [attempt for attempt in attempts if attempt.file.digest not in choice.files]
        settle(work, attempts, self.extensions(student.id), self.calendar)
        if rows:
            merge(work, rows, self.entries.labels, choice)
        work.holds += dict.fromkeys(self._disputed.get(student.id, []))
        if work.counted or overrides:
            work.holds += self._disputed.get(None, [])
        return work
