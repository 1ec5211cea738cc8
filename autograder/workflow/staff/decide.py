"""Making decisions. Each is checked, added to the log and applied to the results at once."""

import getpass
import os
import secrets
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from datetime import UTC, datetime
from fractions import Fraction
from typing import Any, NamedTuple

from autograder.errors import InputError, unknown
from autograder.exact import exact_sum
from autograder.formats.templates import moment
from autograder.lms.roster import Student
from autograder.question import FORMAT, Part, Question
from autograder.workflow.course.draws import drawn_as, printed_elsewhere
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.names import PartId
from autograder.workflow.course.record import paper_digest
from autograder.workflow.course.toml_files import local_time
from autograder.workflow.decisions import log
from autograder.workflow.decisions.in_force import Decisions
from autograder.workflow.decisions.log import Decision
from autograder.workflow.decisions.pseudonyms import Pseudonyms
from autograder.workflow.intake.submissions import Submission
from autograder.workflow.marking.scores import read_share
from autograder.workflow.notices import Change, Score
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers
from autograder.workflow.reasons import LateWithoutTime, NoTimeGiven
from autograder.workflow.results.grade import is_up_to_date, mark_class
from autograder.workflow.results.saved import load_result
from autograder.workflow.results.sentences import Wording, named
from autograder.workflow.results.state import AssignmentState, opened
from autograder.workflow.results.students import no_variant, no_version
from autograder.workflow.staff import files, papers
from autograder.workflow.staff.amending import Action, amendment, other_spellings
from autograder.workflow.staff.papers import StaffReading

LONGEST_REASON = 2000


class Decided(NamedTuple):
    decisions: list[Decision]
    changes: list[Change]
    """Of each student whose score or status is another for it."""
    notes: Sequence[str] = ()


class Staff:
    """One person's decisions on an assignment. With `dry_run`, none is kept.

    A caller who holds the course's lock gives the `state` that it has.
    """

    def __init__(
        self,
        assignment: Assignment,
        author: str | None = None,
        *,
        dry_run: bool = False,
        workers: Workers = ONE_PROCESS,
        state: AssignmentState | None = None,
    ) -> None:
        self._state = state
        self._assignment, self._dry_run, self._workers = assignment, dry_run, workers
        self._author = author or os.environ.get("AUTOGRADER_AUTHOR") or getpass.getuser()

    @contextmanager
    def _opened(self) -> Iterator[AssignmentState]:
        self._assignment.course.check_writable()
        if self._state:
            yield copy(self._state) if self._dry_run else self._state
            return
        with opened(self._assignment, self._workers) as state:
            yield state

    def override(
        self,
        student: str,
        part: str,
        score: str | float | Fraction,
        *,
        reason: str,
        comment: str = "",
    ) -> Decided:
        """`part` is `q3a`, or `q3` to share the score among its parts. A score may be `50%`."""
        if not reason.strip():
            raise InputError("An override needs a reason.")
        with self._opened() as state:
            who, wanted = state.roster.student(student), state.names.read(part)
            decisions = self.overriding(state, who, wanted, score, reason=reason, comment=comment)
            notes = override_notes(state, decisions[0])
            return self.decide(state, decisions)._replace(notes=notes)

    def overriding(
        self,
        state: AssignmentState,
        who: Student,
        wanted: PartId,
        score: str | float | Fraction,
        *,
        reason: str,
        comment: str,
    ) -> list[log.Override]:
        """What has to be recorded for this score: a decision for each part."""
        work = state.work(who)
        if state.record.revision.has_versions and not work.variant:
            doubts = Wording(self._assignment.name, state.names).note(work.doubts)
            raise no_version(self._assignment, who.id, doubts)
        if not work.variant:
            raise no_variant(self._assignment, who.id)
        if not (found := wanted.find(state.variant(work.variant))):
            raise state.names.not_in_variant(wanted, who.id)
        question, parts = found[0], _open_parts(state, *found)
        is_whole = not wanted.letter and len(question.parts) > 1
        most = exact_sum([question.points(p) for p in parts])
        share = read_share(score, most, state.names.name(*wanted))
        return [
            log.Override(
                **self.entry(reason, who),
                variant=work.variant,
                question=wanted.question,
                letter=p.letter,
                score=share * (question.points(p) or 1),
                out_of=question.points(p) or Fraction(1),
                files=work.evidence(question.name(p)),
                comment=comment,
                shared_by=[other.letter for other in parts] if is_whole else [],
            )
            for p in parts
        ]

    def assign(
        self,
        file: str | Submission,
        student: str,
        *,
        handed_in: str | datetime | None = None,
        reason: str = "",
    ) -> Decided:
        """The file is this student's, and counts even if it is late or another's variant.

        Of an answer sheet, it is the student's row that counts, wherever other sheets differ.
        """
        with self._opened() as state:
            who = state.roster.student(student)
            if not (state.record.revision.has_versions or state.drawn_for(who.id)):
                raise no_variant(self._assignment, who.id)
            chosen = files.named_file(state, file, who.id, dry_run=self._dry_run)
            if chosen.refusal:
                raise InputError(f"{chosen.name} cannot be graded. {chosen.refusal}")
            code_of = files.code_in_row if chosen.is_sheet else files.code_of_notebook
            earlier = state.holdings.choices.get(who.id) or _before_set_aside(state, chosen.id)
            given = earlier.handed_in if earlier and earlier.file == chosen.id else None
            time = local_time(handed_in, state.schedule.zone, "--time")
            if time and not 2000 <= time.year < 2200:
                raise InputError(f"Check the year of that time: it is {time.year}.")
            decision = log.Assign(
                **self.entry(reason, who),
                file=chosen.id,
                is_row=chosen.is_sheet,
                variant=code_of(state, chosen, who.id),
                files=sorted({other.digest for other in state.work(who).files} | {chosen.digest}),
                handed_in=time or given,
            )
            return self.decide(state, [decision])

    def ignore(
        self, pattern: str | list[Submission], student: str | None = None, *, reason: str = ""
    ) -> Decided:
        """These files, named as in `*.pdf`, are nobody's submission.

        With a student, it rejects that attempt of theirs, or what a sheet has in their row.
        """
        with self._opened() as state:
            if student:
                who = state.roster.student(student)
                found, is_row = files.files_to_reject(state, pattern, who.id)
                rejection = log.Assign(
                    **self.entry(reason, who),
                    file=found[0].id,
                    is_row=is_row,
                    counts=False,
                    files=sorted({sheet.digest for sheet in found}) if is_row else [],
                )
                return self.decide(state, [rejection])
            found = files.files_to_set_aside(state, pattern, dry_run=self._dry_run)
            codes = {file.id: files.code_of_leaver(state, file) for file in found}
            decisions = [log.Assign(**self.entry(reason), file=f, variant=codes[f]) for f in codes]
            return self.decide(state, decisions)

    def read(self, readings: Iterable[StaffReading], *, reason: str = "") -> Decided:
        """What is written in these parts, of scanned papers or of others. All are kept, or none.

        Of two for one part, the last counts. The ordinary readers mark each text.
        """
        with self._opened() as state:
            checker, decisions = papers.ReadingChecker(state), dict[Hashable, Decision]()
            for reading in readings:
                who = state.roster.student(reading.student)
                read = log.Read(**self.entry(reason, who), **checker.fields(who, reading))
                read.id += secrets.token_hex(2)  # There are so many that shorter ids would clash.
                decisions[who.id, read.question, read.letter] = read
            return self.decide(state, list(decisions.values()))

    def give_papers(self, owners: Mapping[str, str], *, reason: str = "") -> Decided:
        """Say whose these scanned papers are: a student, by the id of each paper or of a page."""
        with self._opened() as state:
            decisions, taken = [], set[Hashable]()
            for paper, student in owners.items():
                who = state.roster.student(student)
                owner = log.Owner(**self.entry(reason, who), **papers.owned(state, paper))
                if not taken.isdisjoint(owner.matters(who.id)):
                    raise InputError(f"That gives {who.id} two papers, or one paper two students.")
                taken |= owner.matters(who.id)
                decisions.append(owner)
            return self.decide(state, decisions)

    def place_page(
        self, page: str, paper: str, number: int | None = None, *, reason: str = ""
    ) -> Decided:
        """The page belongs to this paper, which is named by its id or its student.

        `number` says which page it is, if its code does not. 0 adds it as an extra sheet.
        """
        with self._opened() as state:
            found, target = papers.find_page(state, page), papers.find_paper(state, paper)
            number = papers.number_in(target, found, number)
            place = log.Place(**self.entry(reason), page=found.id, paper=target.id, number=number)
            return self.decide(state, [place])

    def set_pages_aside(self, *pages: str, reason: str = "") -> Decided:
        """They are nobody's. The id of a paper stands for all of its pages."""
        with self._opened() as state:
            found = papers.pages_named(state, pages)
            return self.decide(state, [log.Place(**self.entry(reason), page=p.id) for p in found])

    def note_rescan(self, page: str, earlier: str, *, reason: str = "") -> Decided:
        """Both show the same piece of paper. What was decided about the `earlier` stands."""
        with self._opened() as state:
            new, old = papers.find_page(state, page), papers.find_page(state, earlier)
            papers.check_rescan(new, old)
            return self.decide(
                state, [log.Rescan(**self.entry(reason), page=new.id, earlier=old.id)]
            )

    def note_absent(self, paper: str, number: int, *, reason: str = "") -> Decided:
        """That page of the paper was not handed in, so its parts are blank until it turns up."""
        with self._opened() as state:
            found = papers.find_paper(state, paper)
            papers.check_number(found, number)
            if number in found.pages:
                raise InputError(f"Page {number} of that paper has been scanned.")
            absent = log.Absent(**self.entry(reason), paper=found.id, number=number)
            return self.decide(state, [absent])

    def amend(
        self, question: str, action: Action, answer: str = "", *, reason: str = ""
    ) -> Decided:
        """To accept, `answer` is another answer or the name of a mistake.

        Of a choice among kinds, `q2a of gibbs` is that part for those who got that kind.
        """
        with self._opened() as state:
            fields = amendment(state, question, action, answer.strip())
            decided = self.decide(state, [log.Amend(**self.entry(reason), **fields)])
            return decided._replace(
                notes=other_spellings(state, fields["question"], answer.strip())
            )

    def extend(
        self, student: str, until: str | datetime | None = None, *, days: int = 0, reason: str = ""
    ) -> Decided:
        """To a time, or by so many days from the assignment's deadline, wherever that moves."""
        with self._opened() as state:
            due, time = state.schedule.due, local_time(until, state.schedule.zone, "--until")
            if not due:
                raise InputError(f"{self._assignment.file} has no due date to extend.")
            if bool(time) == bool(days):
                raise InputError("Give one of a date, --days and --excuse.")
            if days < 0 or (time and time < due):
                raise InputError(f"{time or 'That'} is before the deadline, {due}.")
            who = state.roster.student(student)
            note = "Their solutions have been released, so what comes in now goes to review."
            notes = [note] if state.decisions.first_release_to(who.id) else []
            return self._extend(state, who, reason, until=time, days=days)._replace(notes=notes)

    def excuse(self, student: str, *, reason: str = "") -> Decided:
        with self._opened() as state:
            return self._extend(state, state.roster.student(student), reason)

    def _extend(self, state: AssignmentState, who: Student, reason: str, **time: Any) -> Decided:
        code = state.drawn_for(who.id) or state.work(who).variant
        decision = log.Extend(**self.entry(reason, who), variant=code, **time)
        return self.decide(state, [decision])

    def settle_lateness(self, days: int, *, reason: str = "") -> Decided:
        """For all work that waits as it has no time: what is marked late came so many days after
        the deadline, and the rest was in time.
        """
        with self._opened() as state:
            waiting = {
                file.digest
                for work in map(state.work, state.students)
                if any(isinstance(hold, LateWithoutTime | NoTimeGiven) for hold in work.holds)
                for file in work.counted
            }
            if not (waiting and (due := state.schedule.due)):
                raise InputError(f"No work on {self._assignment.name} is waiting for a time.")
            decision = log.Lateness(**self.entry(reason), days=days, due=due, files=sorted(waiting))
            return self.decide(state, [decision])

    def settle_paper(self, revision: int, *, reason: str = "") -> Decided:
        """This revision of the exam was sat, and points on sheets are out of what it prints."""
        with self._opened() as state:
            revisions, name = state.record.revisions, self._assignment.name
            if not 1 <= revision <= len(revisions):
                raise InputError(
                    f"{name} has no revision {revision}. See `autograder status {name}`."
                )
            # After a change of points, a clone's revision 1 may not be the first that was printed.
            if printed_elsewhere(self._assignment, revisions):
                raise InputError(
                    f"Another copy of the course has printed {name} with other points, so the "
                    "revisions there have other numbers. Settle it in the copy that printed the "
                    "papers. If that is this one, run "
                    f"`autograder generate {name}` first."
                )
            papers = list(map(paper_digest, revisions))
            sat = log.Sat(**self.entry(reason), paper=papers[revision - 1], printed=papers)
            return self.decide(state, [sat])

    def release(self, *, reason: str = "") -> Decided:
        """Let marks and solutions go to students. What comes in afterwards goes to review.

        Those whose extension is running get theirs when it ends.
        """
        with self._opened() as state:
            schedule, now = state.schedule, datetime.now(UTC)
            decisions = self.releasing(state, reason)
            decisions += self._withdrawing(state.decisions.of(log.Hold), reason)
            notes, closes = [], schedule.due and schedule.closes(schedule.due)
            if decisions and closes and now < closes and not schedule.exam:
                notes.append(
                    f"Work is taken until {moment(schedule.on_the_clock(closes))}, and what comes "
                    "in from now on goes to review."
                )
            if waiting := [
                s.id for s in state.students if state.decisions.extension_runs(s.id, now)
            ]:
                notes.append(f"Solutions wait for the end of the extension of {named(waiting)}.")
            return self.decide(state, decisions)._replace(notes=notes)

    def hold(self, *, unseen: bool = False, reason: str = "") -> Decided:
        """Keep marks and solutions from students until the next release.

        Work that came after an earlier release still goes to review, unless that was `unseen`.
        """
        with self._opened() as state:
            releases = log.of_type(state.decisions.in_force, log.KeysReleased)
            decisions = self._withdrawing(releases, reason) if unseen else []
            if not state.decisions.is_held:
                decisions.append(log.Hold(**self.entry(reason)))
            notes = []
            if releases and not unseen:
                notes.append(
                    "Students may have seen their solutions, so work that comes in still goes to "
                    "review."
                )
            return self.decide(state, decisions)._replace(notes=notes)

    def _withdrawing(self, decisions: Sequence[Decision], reason: str) -> list[Decision]:
        return [log.Withdraw(**self.entry(reason), decision=old.id) for old in decisions]

    def releasing(
        self, state: AssignmentState, reason: str, students: Iterable[Student] = ()
    ) -> list[Decision]:
        """What has to be recorded before the class, and these students, see their solutions."""
        decisions, now = state.decisions, datetime.now(UTC)
        if not decisions.release:
            waiting = [
                extension.id
                for extension in log.of_type(decisions.in_force, log.Extend)
                if decisions.extension_runs(decisions.students.get(extension.id, ""), now)
            ]
            held = sorted({file.digest for file in state.files})
            return [log.KeysReleased(**self.entry(reason), files=held, waiting=waiting)]
        return [
            log.KeysReleased(
                **self.entry(reason, who), files=[f.digest for f in state.work(who).files]
            )
            for who in students
            if not decisions.release_to(who.id)
        ]

    def withdraw(self, decision: str, *more: str, reason: str = "") -> Decided:
        with self._opened() as state:
            in_force, found = {entry.id: entry for entry in state.decisions.in_force}, []
            for id_ in (decision, *more):
                if id_.strip().lower() not in in_force:
                    raise InputError(f"In force: {unknown('decision', id_, in_force)}")
                found.append(in_force[id_.strip().lower()])
            return self.decide(state, self._withdrawing(found, reason))

    def entry(self, reason: str, student: Student | None = None) -> dict[str, Any]:
        """The fields that every decision has."""
        if len(reason) > LONGEST_REASON:
            raise InputError(f"A reason has at most {LONGEST_REASON:,} characters.")
        pseudonyms = Pseudonyms(self._assignment.course)
        entry = {"format": FORMAT, "term": pseudonyms.term, "id": secrets.token_hex(4)}
        if student:
            entry |= {"student": pseudonyms.of(student.id), "check": pseudonyms.check_of(student)}
        return {
            **entry,
            "assignment": drawn_as(self._assignment),
            "time": datetime.now(UTC),
            "author": self._author,
            "reason": reason.strip(),
        }

    def decide(self, state: AssignmentState, decisions: Sequence[Decision]) -> Decided:
        earlier, students = state.decisions.in_force, state.decisions.students_with(decisions)
        concerned = _concerned(decisions, state.decisions, students)
        before, summary, names = _scores(state, concerned), state.summary, state.names
        _note_replaced(decisions, earlier, students)
        if decisions and not self._dry_run:
            log.append(self._assignment.log, decisions)
        is_on_pages = not state.decisions.disputes and all(
            isinstance(decision, log.OnPages) for decision in decisions
        )
        sorted_before = state.papers if decisions and is_on_pages else None
        state.add_decisions(decisions)
        if sorted_before:  # One paper's owner can settle a doubt about another's.
            concerned = state.papers.changed_since(sorted_before)
        unchanged = []
        if summary and concerned is not None and state.names == names:
            unchanged = [row for row in summary.rows if row.student not in concerned]
        after = mark_class(state, not self._dry_run, announce=False, unchanged=unchanged).rows
        changes = [
            Change(old, row.standing)
            for row in after
            if (old := before.get(row.student)) and old != row.standing
        ]
        return Decided(list(decisions), changes)


def override_notes(state: AssignmentState, override: log.Override) -> list[str]:
    """Why it may not give the score that it names."""
    variant = state.variant(override.variant)
    question = next(q for q in variant.questions if q.slot.id == override.question)
    letter = "" if override.shared_by else override.letter
    if any(
        a.action in ("drop", "credit") and a.letter in ("", override.letter)
        for a in _amendments(state, question)
    ):
        part = state.names.name(override.question, letter)
        return [f"While {part} is dropped or credited to everyone, this has no effect."]
    if question.slot.marking.all_or_nothing == "question" and letter:
        return [
            f"{state.names.name(override.question)} earns points only if every part has full "
            "marks. To give it another score, override the whole question."
        ]
    return []


def _amendments(state: AssignmentState, question: Question) -> list[log.Amend]:
    amendments = [a for a in state.decisions.amendments if a.changes_marks_of(question.slot)]
    return [amendment for amendment in amendments if amendment.kind in ("", question.kind)]


def _open_parts(state: AssignmentState, question: Question, parts: list[Part]) -> list[Part]:
    """Those that share a score for the whole question. A dropped part is not in its maximum."""
    letters = {(a.action, a.letter) for a in _amendments(state, question)}
    counting = [part for part in parts if ("drop", part.letter) not in letters] or parts
    credited = [part for part in counting if part.letter and ("credit", part.letter) in letters]
    if credited and len(counting) > 1:
        name = state.names.name(question.slot.id, credited[0].letter)
        raise InputError(f"{name} is credited to everyone, so override the other parts one by one.")
    return counting


def _note_replaced(
    decisions: Sequence[Decision], earlier: Sequence[Decision], students: Mapping[str, str]
) -> None:
    by_matter: dict[Hashable, list[Decision]] = {}
    for new in decisions:
        for matter in log.matters(new, students):
            by_matter.setdefault(matter, []).append(new)
    for old in earlier:
        replacing = {
            new.id: new for m in log.matters(old, students) for new in by_matter.get(m, ())
        }
        for new in replacing.values():
            new.replaces = [*new.replaces, old.id]


def _concerned(
    decisions: Sequence[Decision], earlier: Decisions, students: Mapping[str, str]
) -> set[str] | None:
    """The students whose results the decisions can change, or None if it may be anyone's."""
    withdrawn = {decision.decision for decision in log.of_type(decisions, log.Withdraw)}
    made = [decision for decision in decisions if not isinstance(decision, log.Withdraw)]
    acting = made + [decision for decision in earlier.in_force if decision.id in withdrawn]
    concerned = set[str]()
    for decision in acting:
        if isinstance(decision, log.RubricLine):
            concerned |= earlier.rescored_by(decision)
        elif isinstance(decision, log.Override | log.Extend | log.Read) and decision.id in students:
            concerned.add(students[decision.id])
        else:
            return None
    return concerned


def _scores(state: AssignmentState, concerned: set[str] | None) -> dict[str, Score]:
    """As they are before a decision. Those of a few students need no pass over the class."""
    if concerned and not state.summary and is_up_to_date(state):
        results = [load_result(state.assignment, student) for student in concerned]
        if all(results):
            return {r.student: Score(r.student, r.status, r.score, r.max) for r in results if r}
    return {row.student: row.standing for row in (state.summary or mark_class(state)).rows}


def _before_set_aside(state: AssignmentState, file: str) -> log.Assign | None:
    """The decision on the file that `--nobody` has replaced."""
    replaced = {id_ for d in state.decisions.on_files if d.file == file for id_ in d.replaces}
    return next((d for d in log.of_type(state.decisions.log, log.Assign) if d.id in replaced), None)
