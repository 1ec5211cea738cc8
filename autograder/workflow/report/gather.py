"""Gathering a report in one pass over the class."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from tempfile import TemporaryFile
from typing import IO, get_args

from autograder.grading.marks import Status
from autograder.workflow.parallel.workers import Workers
from autograder.workflow.report.copying import Sheet, likely_copying, other_versions
from autograder.workflow.report.data import ClassReport, Copying, Late, OtherVersion, Waiting
from autograder.workflow.report.items import Items
from autograder.workflow.report.key_index import KeyIndex, Place, Value
from autograder.workflow.report.mistakes import Mistakes
from autograder.workflow.report.papers import Paper, read_paper, variant_keys
from autograder.workflow.report.statistics import distribution
from autograder.workflow.results.saved import Row, Summary
from autograder.workflow.results.state import AssignmentState


class _Class:
    def __init__(self, state: AssignmentState, spool: IO[bytes]) -> None:
        self.record, self.has_versions = state.record, state.record.revision.has_versions
        self.items, self.mistakes = Items(state.record.revision.slots, state.names), Mistakes()
        self.index, self.numbers = KeyIndex(), dict[str, int]()
        self.labels: list[str] = []
        self.owners: defaultdict[int, list[str]] = defaultdict(list)
        self._spool, self._sheets = spool, 0
        self.late: list[Late] = []

    def number(self, code: str, drawn_for: str, keys: Mapping[Place, Value]) -> int:
        if code not in self.numbers:
            self.numbers[code] = self.index.add(keys)
            is_current = self.record.variants.get(drawn_for) == code
            self.labels.append(drawn_for if is_current else f"{drawn_for} ({code})")
        return self.numbers[code]

    def add(self, row: Row, paper: Paper) -> None:
        number = self.number(row.variant, paper.drawn_for, paper.keys)
        self.owners[number].append(row.student)
        if row.late:
            self.late.append(Late(row.student, paper.handed_in, float(row.penalty)))
        if paper.wrong:
            parts = [p for own in paper.questions.values() for p in own if self.has_versions]
            right = [part.place for part in parts if part.counts and part.state == "correct"]
            pickle.dump(Sheet(row.student, number, paper.wrong, right), self._spool)
            self._sheets += 1
        if row.status != "excused":
            version = self.labels[number] if self.has_versions else ""
            self.items.add(paper, row.status == "graded", version)
            self.mistakes.add(row, paper)

    def sheets(self) -> Iterator[Sheet]:
        """They wait in a file, as those of a large class would fill the memory."""
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in range(self._sheets))


def gather(state: AssignmentState, summary: Summary, workers: Workers) -> ClassReport:
    """For a caller that has brought the results up to date. It writes nothing."""
    with TemporaryFile() as spool:
        return _gather(state, summary, workers, _Class(state, spool))


def _gather(
    state: AssignmentState, summary: Summary, workers: Workers, whole: _Class
) -> ClassReport:
    assignment, rows = state.assignment, [row for row in summary.rows if row.variant]
    shared = state.record.revision.has_versions
    # A version that nobody is recorded as having sat may be the one that somebody did sit.
    for letter, code in state.record.variants.items() if shared else ():
        whole.number(code, letter, variant_keys(state.variant(code)))
    papers = workers.stream(
        partial(read_paper, assignment, state.scheme), rows, "Reading marks", 200
    )
    for row, paper in zip(rows, papers, strict=True):
        whole.add(row, paper)
    copying = [] if shared else likely_copying(whole.index, whole.sheets(), whole.owners)
    other = list(other_versions(whole.index, whole.sheets(), whole.labels)) if shared else []
    review = [
        Waiting(row.student, float(row.in_review), row.note)
        for row in summary.rows
        if row.status == "review"
    ]
    listed: list[Copying | OtherVersion | Waiting | Late] = [*copying, *other, *review, *whole.late]
    mentioned = {entry.student for entry in listed}.union(*[entry.sources for entry in copying])
    statuses = Counter(row.status for row in summary.rows)
    marked = sum(bool(row.questions) for row in rows)
    return ClassReport(
        assignment=assignment.name,
        course=state.cover.course,
        title=state.cover.title,
        statuses={status: statuses[status] for status in get_args(Status)},
        distribution=distribution(whole.items.totals),
        questions=list(whole.items.questions()),
        mistakes=whole.mistakes.commonest(state),
        versions=sorted(whole.labels) if shared else [],
        comparisons=whole.items.comparisons(),
        pairs_compared=0 if shared else marked * (whole.index.variants - 1),
        copying=copying,
        other_version=other,
        review=review,
        unmatched=summary.unmatched,
        late=whole.late,
        names={s.id: s.name for s in state.students if s.id in mentioned},
    )
