"""Whose each file and each row of a sheet is, once the staff's `assign` has had its say."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from autograder.workflow.course.record import VariantIndex
from autograder.workflow.decisions.in_force import Decisions
from autograder.workflow.decisions.log import Assign
from autograder.workflow.intake.ledger import Ledger
from autograder.workflow.intake.matching import Attempt, Matcher
from autograder.workflow.intake.sheet_labels import Labels
from autograder.workflow.intake.sheet_rows import (
    AnswerSheet,
    Entry,
    read_sheet,
    refusal,
    stray_rows,
)
from autograder.workflow.intake.submissions import Submission
from autograder.workflow.reasons import Advice, Reason


class Unused(Struct, gc=False):
    """A file that cannot be used, or a row of it."""

    file: Submission
    reason: Reason


class Holdings:
    def __init__(
        self,
        files: Sequence[Submission],
        ledger: Ledger,
        matcher: Matcher,
        labels: Labels,
        index: VariantIndex,
        decisions: Decisions,
        refused_scans: Mapping[str, str],
    ) -> None:
        """`refused_scans` has, by their digests, why the pages of some cannot be read."""
        self.labels, self._matcher, self._index, self._decisions = labels, matcher, index, decisions
        self.attempts: defaultdict[str, list[Attempt]] = defaultdict(list)
        self.rows: defaultdict[str, list[Entry]] = defaultdict(list)
        self._rows_set_aside: defaultdict[str, list[Entry]] = defaultdict(list)
        self.rows_in_doubt: defaultdict[str, list[Reason]] = defaultdict(list)
        """For each student, what is wrong with the rows that may be theirs or another's."""
        self.unused: list[Unused] = []
        assigned = decisions.on_files
        self.choices = {decisions.students[d.id]: d for d in assigned if d.student and d.counts}
        """The file or row that staff chose for a student."""
        whole = [d for d in assigned if not (d.is_row or self._has_lapsed(d))]
        self._assigned = {d.file: d for d in whole if d.counts}
        self._chosen_sheets = {d.file for d in self.choices.values() if d.is_row}
        self.scans_set_aside = {f.digest for f in files if f.is_scan and f.id in self._assigned}
        sheets = []
        for file in files:
            if matcher.is_staffs_scan(file):
                if file.digest in refused_scans and file.digest not in self.scans_set_aside:
                    self.unused.append(Unused(file, Advice(refused_scans[file.digest])))
            elif matcher.is_staffs_sheet(file) or file.id in self._chosen_sheets:
                sheets.append(file)
            elif file.id in self._assigned:
                self._give(file, self._assigned[file.id])
            elif not file.record:
                self._match(file)
        self._add_sheets(sheets, ledger)
        self.rejected: dict[str, list[Attempt]] = {}
        """The attempts that staff say do not count. They are not among `attempts`."""
        for decision in whole:
            if not decision.counts:
                self._reject(decision.file, decisions.students[decision.id])

    def _reject(self, file: str, student: str) -> None:
        own = self.attempts.get(student, [])
        if rejected := [attempt for attempt in own if attempt.file.id == file]:
            self.rejected.setdefault(student, []).extend(rejected)
            self.attempts[student] = [attempt for attempt in own if attempt not in rejected]
            self.unused = [unused for unused in self.unused if unused.file.id != file]

    def _has_lapsed(self, decision: Assign) -> bool:
        """What was set aside while its owner was off the roster counts again on their return."""
        owner = decision.variant and self._index.owner(decision.variant)
        return not decision.student and owner in self._matcher.students

    def _match(self, file: Submission) -> None:
        attempts, problem = self._matcher.match(file)
        for attempt in attempts:
            self.attempts[attempt.student].append(attempt)
        if problem:
            self.unused.append(Unused(file, problem))

    def _give(self, file: Submission, decision: Assign) -> None:
        if not (student := self._decisions.students.get(decision.id)):
            return
        known, origin = list(filter(self._index.owner, file.variants)), self._matcher.origin(file)
        variant = decision.variant if decision.variant in known or not known else known[0]
        if not self._index.owner(variant):  # The decision was made in a clone with other variants.
            self._match(file)
            return
        # A group's file stays the work of its other members.
        group = (origin and self._matcher.senders(origin, student)) or []
        others = [member for member in group if student in group and member not in self.choices]
        for member in (student, *others):
            self.attempts[member].append(Attempt(member, file, origin, variant))

    def attempts_of(self, student: str) -> list[Attempt]:
        """Without those to which staff preferred the student's row in a sheet."""
        attempts, choice = self.attempts.get(student, []), self.choices.get(student)
        if choice and any(map(self.is_chosen, self.rows.get(student, []))):
            return [attempt for attempt in attempts if attempt.file.digest not in choice.files]
        return attempts

    def choice_of(self, attempt: Attempt) -> Assign | None:
        """The decision by which the attempt counts."""
        decision = self._assigned.get(attempt.file.id)
        return decision if decision and decision.student and not attempt.doubt else None

    def rows_set_aside(self, student: str) -> list[Entry]:
        return self._rows_set_aside.get(student, [])

    def is_chosen(self, entry: Entry) -> bool:
        choice = self.choices.get(entry.student)
        return bool(choice and self._digests.get(choice.file) == entry.sheet.file.digest)

    def _add_sheets(self, files: Sequence[Submission], ledger: Ledger) -> None:
        """The same bytes are one sheet, under the name with which they first came."""
        self._digests = {file.id: file.digest for file in files}
        set_aside = {file.digest for file in files if file.id in self._assigned}
        firsts: dict[str, Submission] = {}
        for file in files:
            is_first = file.digest not in firsts or file.id == ledger.sheets[file.digest].file
            if is_first and file.digest not in set_aside:
                firsts[file.digest] = file
        assignment = self._index.assignment
        self.sheets = sheets = [
            read_sheet(assignment, f, ledger.sheets[d], self.labels) for d, f in firsts.items()
        ]
        sheets.sort(key=lambda sheet: sheet.arrival.turn)
        for sheet in sheets:
            self._add_rows(sheet, sheets)

    def _add_rows(self, sheet: AnswerSheet, sheets: Sequence[AnswerSheet]) -> None:
        is_staffs = self._matcher.is_staffs_sheet(sheet.file)
        for entry in sheet.rows:
            decisions = self._decisions.of(Assign, entry.student) if entry.student else []
            if any(not d.counts and sheet.file.digest in d.files for d in decisions):
                self._rows_set_aside[entry.student].append(entry)
            elif self.is_chosen(entry) or (
                entry.student and is_staffs and not self._is_stale(entry)
            ):
                self.rows[entry.student].append(entry)
        if not is_staffs:
            return
        if reason := refusal(sheet, sheets):
            self.unused.append(Unused(sheet.file, Advice(reason)))
        for entry in stray_rows(sheet, sheets):
            assert entry.problem
            self.unused.append(Unused(sheet.file, entry.problem))
            for student in entry.candidates:
                self.rows_in_doubt[student].append(entry.problem)

    def _is_stale(self, entry: Entry) -> bool:
        """Whether it is a row that was set aside, saved again as it was, under any name."""
        return bool(entry.cells) and any(
            entry.sheet.arrival.turn > old.sheet.arrival.turn and {*entry.content} == {*old.content}
            for old in self.rows_set_aside(entry.student)
        )
