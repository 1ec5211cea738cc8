"""Making decisions. Each is checked, added to the log and applied to the results at once."""

import getpass
import os
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from autograder.errors import InputError, unknown
from autograder.formats.shells import moment
from autograder.question import FORMAT
from autograder.slots import identities
from autograder.workflow.decisions.amending import subject
from autograder.workflow.decisions.files import (
    code_in_row,
    code_of_leaver,
    code_of_notebook,
    named_files,
)
from autograder.workflow.decisions.log import (
    Amend,
    Assign,
    Decision,
    Extend,
    Override,
    Release,
    Withdraw,
    append,
)
from autograder.workflow.decisions.pseudonyms import Pseudonyms, students_behind
from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.settings import local_time
from autograder.workflow.folder.students import no_version
from autograder.workflow.marking.grade import mark_class, opened
from autograder.workflow.marking.matching import row_id
from autograder.workflow.marking.results import Row, load_result
from autograder.workflow.marking.scores import read_score
from autograder.workflow.marking.standing import Standing
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers

LONGEST_REASON = 2000


class Change(NamedTuple):
    before: Row
    after: Row


class Decided(NamedTuple):
    decisions: list[Decision]
    changes: list[Change]
    """Of each student whose score or status is another for it."""
    notes: Sequence[str] = ()


class Staff:
    """One person's decisions on an assignment. With `dry_run`, none is kept."""

    def __init__(
        self,
        assignment: Assignment,
        author: str | None = None,
        *,
        dry_run: bool = False,
        workers: Workers = ONE_PROCESS,
    ) -> None:
        self._assignment, self._dry_run, self._workers = assignment, dry_run, workers
        self._author = author or os.environ.get("AUTOGRADER_AUTHOR") or getpass.getuser()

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
        with opened(self._assignment, self._workers) as standing:
            work = standing.work(standing.student(student))
            if standing.release.has_versions and not work.variant:
                raise no_version(self._assignment, work.student.id, " ".join(work.doubts))
            question, parts = standing.variant(work.variant, student).find(part)
            each = question.points_per_part
            own = read_score(score, each * len(parts), part) / len(parts)
            decisions = [
                Override(
                    **self._entry(reason, work.student.id),
                    variant=work.variant,
                    part=question.name(p),
                    score=own,
                    out_of=each,
                    files=work.evidence(question.name(p)),
                    comment=comment,
                )
                for p in parts
            ]
            places = dict(enumerate(identities(standing.release.slots), start=1))
            has_moved = places.get(int(question.number)) != question.slot.identity
            note = f"{question.id} is as numbered in their variant, which has been replaced since."
            return self.decide(standing, decisions)._replace(notes=[note] * has_moved)

    def assign(
        self, file: str, student: str, *, handed_in: str | datetime | None = None, reason: str = ""
    ) -> Decided:
        """The file is this student's, and counts even if it is late or another's variant.

        Of an answer sheet, it is the student's row that counts, wherever other sheets differ.
        """
        with opened(self._assignment, self._workers) as standing:
            who = standing.student(student)
            if not standing.release.has_versions:
                standing.variant(standing.drawn_for(who.id), student)
            (chosen,) = named_files(standing, file, who.id, dry_run=self._dry_run)
            if chosen.refusal:
                raise InputError(f"{chosen.name} cannot be graded. {chosen.refusal}")
            others = {other.digest for other in standing.work(who).files} | {chosen.digest}
            time = local_time(handed_in, standing.schedule.zone, "--time")
            entry = self._entry(reason, who.id)
            if chosen.is_sheet:
                id_, code = row_id(chosen, entry["student"]), code_in_row(standing, chosen, who.id)
            else:
                id_, code = chosen.id, code_of_notebook(standing, chosen, who.id)
            decision = Assign(**entry, file=id_, variant=code, files=sorted(others), handed_in=time)
            return self.decide(standing, [decision])

    def ignore(self, files: str, *, reason: str = "") -> Decided:
        """These files, named by a pattern such as `*.pdf`, are nobody's submission."""
        with opened(self._assignment, self._workers) as standing:
            found = named_files(standing, files, None, dry_run=self._dry_run)
            codes = {file.id: code_of_leaver(standing, file) for file in found}
            decisions = [Assign(**self._entry(reason), file=f, variant=codes[f]) for f in codes]
            return self.decide(standing, decisions)

    def amend(
        self,
        question: str,
        action: Literal["drop", "credit", "accept"],
        answer: str = "",
        *,
        reason: str = "",
    ) -> Decided:
        """To accept, `answer` is another answer or the name of a mistake.

        `former q2` is a question that only replaced variants have. Of a choice among kinds,
        `q2a of gibbs` is that part for those who got that kind.
        """
        with opened(self._assignment, self._workers) as standing:
            about = subject(standing, question, action, answer.strip())
            decision = Amend(
                **self._entry(reason),
                question=about.identity,
                parts=about.parts,
                letter=about.letter,
                action=action,
                answer=answer.strip(),
                kind=about.kind,
                repeats=about.repeats,
            )
            return self.decide(standing, [decision])._replace(notes=about.notes)

    def extend(
        self, student: str, until: str | datetime | None = None, *, days: int = 0, reason: str = ""
    ) -> Decided:
        """To a time, or by so many days from the assignment's deadline."""
        with opened(self._assignment, self._workers) as standing:
            due, time = standing.schedule.due, local_time(until, standing.schedule.zone, "--until")
            if not due:
                raise InputError(f"{self._assignment.file} has no due date to extend.")
            if bool(time) == bool(days):
                raise InputError("Give one of a date, --days and --excuse.")
            if (time := time or due + timedelta(days=days)) < due:
                raise InputError(f"{time} is before the deadline, {due}.")
            return self._extend(standing, student, time, reason)

    def excuse(self, student: str, *, reason: str = "") -> Decided:
        with opened(self._assignment, self._workers) as standing:
            return self._extend(standing, student, None, reason)

    def _extend(
        self, standing: Standing, student: str, until: datetime | None, reason: str
    ) -> Decided:
        who = standing.student(student)
        code = standing.drawn_for(who.id) or standing.work(who).variant
        decision = Extend(**self._entry(reason, who.id), variant=code, until=until)
        note = "Marks and solutions have been released, so what comes in now goes to review."
        is_out = bool(until and standing.calendar.release)
        return self.decide(standing, [decision])._replace(notes=[note] * is_out)

    def release(self, *, reason: str = "") -> Decided:
        """Let marks and solutions go to students. What comes in afterwards goes to review."""
        with opened(self._assignment, self._workers) as standing:
            decisions, over = self.releasing(standing, reason), standing.calendar.over
            notes = [
                f"Work is taken until {moment(standing.schedule.on_the_clock(over))}, and what "
                "comes in from now on goes to review."
                for decision in decisions
                if over and decision.time < over and not standing.schedule.exam
            ]
            return self.decide(standing, decisions)._replace(notes=notes)

    def releasing(self, standing: Standing, reason: str) -> list[Decision]:
        if standing.calendar.release:
            return []
        files = sorted({file.digest for file in standing.files})
        return [Release(**self._entry(reason), files=files)]

    def withdraw(self, decision: str, *, reason: str = "") -> Decided:
        with opened(self._assignment, self._workers) as standing:
            ids = [entry.id for entry in standing.decisions]
            if decision.strip().lower() not in ids:
                raise InputError(f"In force: {unknown('decision', decision, ids)}")
            entry = Withdraw(**self._entry(reason), decision=decision.strip().lower())
            return self.decide(standing, [entry])

    def _entry(self, reason: str, student: str = "") -> dict[str, Any]:
        if len(reason) > LONGEST_REASON:
            raise InputError(f"A reason has at most {LONGEST_REASON:,} characters.")
        entry = {"format": FORMAT, "id": secrets.token_hex(4), "time": datetime.now(UTC)}
        entry |= {"student": Pseudonyms(self._assignment).of(student)} if student else {}
        return {**entry, "author": self._author, "reason": reason.strip()}

    def decide(self, standing: Standing, decisions: Sequence[Decision]) -> Decided:
        for new in decisions:
            new.replaces = [old.id for old in standing.decisions if old.matter & new.matter]
        log, before = standing.log, self._before(standing, decisions)
        if decisions and not self._dry_run:
            append(self._assignment, decisions)
        standing.decide([*log, *decisions])
        after = mark_class(standing, self._workers, keep=not self._dry_run).rows
        changes = [
            Change(old, new)
            for new in after
            if (old := before.get(new.student))
            and (old.status, old.score, old.max) != (new.status, new.score, new.max)
        ]
        return Decided(list(decisions), changes)

    def _before(self, standing: Standing, decisions: Sequence[Decision]) -> dict[str, Row]:
        """The results that the decisions can change. One student's need no pass over the class."""
        if decisions and isinstance(first := decisions[0], Override | Extend):
            behind = students_behind(self._assignment, [first], [s.id for s in standing.roster])
            if result := load_result(self._assignment, behind[first.student]):
                return {result.student: Row.of(result, {}, "")}
        return {row.student: row for row in mark_class(standing, self._workers).rows}
