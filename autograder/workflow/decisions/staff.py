"""Making decisions. Each is checked, added to the log and applied to the results at once."""

import getpass
import os
import re
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from autograder.answers import UnreadableError
from autograder.errors import InputError, unknown
from autograder.question import FORMAT, Variant
from autograder.workflow.answer_sheets.entries import Entries
from autograder.workflow.decisions.files import named_files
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
from autograder.workflow.folder.record import load_variant
from autograder.workflow.folder.settings import local_time
from autograder.workflow.folder.students import no_variant, no_version
from autograder.workflow.marking.grade import mark_class, opened
from autograder.workflow.marking.matching import row_id
from autograder.workflow.marking.results import Row, load_result
from autograder.workflow.marking.scores import read_score
from autograder.workflow.marking.standing import Standing
from autograder.workflow.marking.submissions import Submission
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
            question, parts = _variant(standing, student, work.variant).find(part)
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
            return self.decide(standing, decisions)

    def assign(
        self, file: str, student: str, *, handed_in: str | datetime | None = None, reason: str = ""
    ) -> Decided:
        """The file is this student's, and counts even if it is late or another's variant.

        Of an answer sheet, it is the student's row that counts, wherever other sheets differ.
        """
        with opened(self._assignment, self._workers) as standing:
            who = standing.student(student)
            if not standing.release.has_versions:
                _variant(standing, student, standing.drawn_for(who.id))
            (chosen,) = named_files(standing, file, who.id, dry_run=self._dry_run)
            if chosen.refusal:
                raise InputError(f"{chosen.name} cannot be graded. {chosen.refusal}")
            others = {other.digest for other in standing.work(who).files} | {chosen.digest}
            time = local_time(handed_in, standing.schedule.zone, "--time")
            entry = self._entry(reason, who.id)
            if chosen.is_sheet:
                id_, code = row_id(chosen, entry["student"]), _code_in_row(standing, chosen, who.id)
            else:
                id_, code = chosen.id, _code_of_notebook(standing, chosen, who.id)
            decision = Assign(**entry, file=id_, variant=code, files=sorted(others), handed_in=time)
            return self.decide(standing, [decision])

    def ignore(self, files: str, *, reason: str = "") -> Decided:
        """These files, named by a pattern such as `*.pdf`, are nobody's submission."""
        with opened(self._assignment, self._workers) as standing:
            found = named_files(standing, files, None, dry_run=self._dry_run)
            ids = dict.fromkeys(file.id for file in found)
            return self.decide(standing, [Assign(**self._entry(reason), file=id_) for id_ in ids])

    def amend(
        self,
        question: str,
        action: Literal["drop", "credit", "accept"],
        answer: str = "",
        *,
        reason: str = "",
    ) -> Decided:
        """To accept, `answer` is another answer or the name of a mistake.

        `former q2` is a question that only replaced variants have.
        """
        with opened(self._assignment, self._workers) as standing:
            codes = list(dict.fromkeys(standing.release.variants.values()))
            former = _former_questions(standing)
            if found := re.fullmatch(r"\s*former\s*(.*)", question, re.IGNORECASE):
                question = found[1]
                codes = _codes_with(former, question)
            asked, parts = _variant(standing, "", next(iter(codes), "")).find(question)
            letter = "" if question.strip().lower() in (asked.id, asked.number) else parts[0].letter
            if action == "accept":
                _check_acceptable(standing, codes, question, answer := answer.strip())
            identity = asked.slot.identity
            entry = self._entry(reason)
            decision = Amend(
                **entry,
                question=identity,
                parts=len(asked.parts),
                letter=letter,
                action=action,
                answer=answer,
            )
            names = " or ".join(f"'former {id_}'" for id_ in former)
            is_new = not found and any(
                all(q.slot.identity != identity for q in _variant(standing, "", code).questions)
                for code in {codes[0] for own in former.values() for codes in own.values()}
            )
            note = f"Some handed in a variant from before this question. For theirs, amend {names}."
            return self.decide(standing, [decision])._replace(notes=[note] * is_new)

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
            return self.decide(standing, self.releasing(standing, reason))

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


def _variant(standing: Standing, student: str, code: str) -> Variant:
    if not code:
        raise no_variant(standing.assignment, student)
    return standing.release.priced(load_variant(standing.assignment, code))


def _former_questions(standing: Standing) -> dict[str, dict[str, list[str]]]:
    """The codes of the variants that are marked on questions since replaced, by id and identity."""
    current, codes = (
        {s.identity for s in standing.release.slots},
        standing.release.variants.values(),
    )
    former: dict[str, dict[str, list[str]]] = {}
    marked = {work.variant for work in map(standing.work, standing.roster) if work.variant}
    for code in sorted(marked.difference(codes)):
        for question in load_variant(standing.assignment, code).questions:
            if (identity := question.slot.identity) not in current:
                former.setdefault(question.id, {}).setdefault(identity, []).append(code)
    return former


def _codes_with(former: dict[str, dict[str, list[str]]], name: str) -> list[str]:
    id_ = "q" + re.sub(r"\D", "", name)
    if id_ not in former:
        raise InputError(unknown("question", f"former {name}", [f"former {q}" for q in former]))
    if len(former[id_]) > 1:
        raise InputError(f"Several questions have been {id_}. Use `override` for each student.")
    return next(iter(former[id_].values()))


def _code_of_notebook(standing: Standing, file: Submission, student: str) -> str:
    codes = [standing.drawn_for(student), *filter(standing.owners.of, file.variants)]
    if not any(codes):
        raise InputError(f"{file.name} has no code of this exam, so its version is not known.")
    return next(filter(None, codes))


def _code_in_row(standing: Standing, sheet: Submission, student: str) -> str:
    labels = standing.entries.labels
    entries = Entries(standing.assignment, [(sheet, [student])], labels)
    if not (cells := [cell for entry in entries.of[student] for cell in entry.cells]):
        raise InputError(
            f"{sheet.name} has nothing entered for {student}. If a row has the wrong id, correct "
            "it and hand the sheet in again."
        )
    codes = [labels.code(cell).variant for cell in cells if cell.heading == "version"]
    return codes[0] if codes else standing.drawn_for(student)


def _check_acceptable(standing: Standing, codes: Sequence[str], name: str, answer: str) -> None:
    mistakes: dict[str, None] = {}
    for code in codes[:50]:
        _, parts = _variant(standing, "", code).find(name)
        mistakes |= dict.fromkeys(mistake for part in parts for mistake in part.mistakes)
        if answer in mistakes:
            return
    if len(parts) > 1:
        problem = unknown("mistake", answer, mistakes)
        raise InputError(f"{problem} To accept an answer, name its part, such as {name}a.")
    try:
        parts[0].answer.read(answer)
    except UnreadableError as error:
        raise InputError(f"{unknown('mistake', answer, mistakes)} As an answer: {error}") from None
