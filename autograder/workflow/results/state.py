"""How an assignment stands: each layer's view of it, worked out when it is first needed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial

from msgspec.structs import replace

from autograder.errors import InputError
from autograder.lms.archives import close_archives
from autograder.lms.roster import Student
from autograder.question import Cover, Scheme, Variant
from autograder.slots import Slot
from autograder.workflow import reasons
from autograder.workflow.course.draws import check_name
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.names import QuestionNames
from autograder.workflow.course.record import VariantIndex, load_record
from autograder.workflow.course.roster import Roster
from autograder.workflow.course.schedule import Schedule
from autograder.workflow.course.settings import apply_settings
from autograder.workflow.course.term import term_of
from autograder.workflow.decisions.attempts import Attempts
from autograder.workflow.decisions.holdings import Holdings
from autograder.workflow.decisions.in_force import Decisions, settled
from autograder.workflow.decisions.lateness import Timing, Untimed
from autograder.workflow.decisions.log import Decision, Read, Sat, read_log
from autograder.workflow.decisions.paper_work import add_paper
from autograder.workflow.decisions.papers import Papers
from autograder.workflow.decisions.sheets import SheetMerge
from autograder.workflow.decisions.work import Work
from autograder.workflow.intake.ledger import Ledger, load_ledger, save_ledger
from autograder.workflow.intake.matching import Matcher
from autograder.workflow.intake.scans.arrivals import Scans, scans_of
from autograder.workflow.intake.sheet_labels import Labels
from autograder.workflow.intake.sheet_rows import note_arrivals
from autograder.workflow.intake.submissions import Submission, held
from autograder.workflow.notices import Unplaced
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers
from autograder.workflow.results.saved import Summary
from autograder.workflow.results.variants import later_variants, variant_to_mark


class AssignmentState:
    """Without the course's lock, it gives only dates, variants and decisions, and no files."""

    def __init__(
        self, assignment: Assignment, workers: Workers = ONE_PROCESS, *, is_locked: bool = False
    ) -> None:
        self.assignment, self.workers, course = assignment, workers, assignment.course
        self.record = load_record(assignment)
        # The roster comes first: if it is next year's, next year's dates must not be recorded.
        self.roster = Roster(course)
        if course.has_seed and self.record.term not in ("", term_of(course.seed())):
            raise InputError(
                f"{assignment.name} was generated with another seed.txt. Restore that one, or "
                f"draw anew with `autograder generate {assignment.name} --replace`."
            )
        check_name(assignment, self.record.revisions)
        self.settings = apply_settings(assignment, self.record, for_marking=is_locked)
        self.schedule = Schedule.of(course, self.settings)
        self.index = VariantIndex(assignment, self.record, self.roster.merged)
        log = read_log(assignment.log)
        self.decisions = Decisions(course, log, self.roster.everyone, self.schedule)
        self.summary: Summary | None = None
        """The saved results, once they have been worked out from this state as it now is."""

    def add_decisions(self, decisions: Sequence[Decision]) -> None:
        """Go by these too from now on. It does not write them to the log."""
        before, self.decisions = self.decisions, self.decisions.with_more(decisions)
        self.summary = None
        self._forget("scheme", "names", "_untimed")
        if self.decisions.on_files != before.on_files:
            self._forget("holdings", "papers")
        if self.decisions.on_pages != before.on_pages:
            self._forget("papers")

    def note_release(self) -> None:
        """A release lists the work that came before it, unless it was made where there was none."""
        release = self.decisions.release
        if release and not release.files and release.id not in self.ledger.held_at_release:
            self.ledger.held_at_release[release.id] = sorted({file.digest for file in self.files})
            save_ledger(self.assignment, self.ledger)
            self.forget_files()

    def forget_files(self) -> None:
        """They are looked at again when next needed. For a large class, this frees much memory."""
        self.summary = None
        self._forget("names", "ledger", "files", "_matcher", "holdings", "scans", "papers")
        self._forget("_untimed")

    def _forget(self, *names: str) -> None:
        for name in names:
            vars(self).pop(name, None)

    @property
    def students(self) -> list[Student]:
        return self.roster.students

    @property
    def is_exam(self) -> bool:
        return self.schedule.exam or self.record.revision.cover.exam

    @cached_property
    def cover(self) -> Cover:
        """As it was printed, but with the titles and the deadline of today."""
        course, settings = self.assignment.course.settings(), self.settings
        today = {"course": course.title, "time_zone": course.time_zone, "title": settings.title}
        return replace(self.record.revision.cover, due=settings.due, **today)

    @cached_property
    def scheme(self) -> Scheme:
        return settled(self.settings.scheme, self.decisions.amendments)

    @cached_property
    def ledger(self) -> Ledger:
        return load_ledger(self.assignment)

    @cached_property
    def files(self) -> list[Submission]:
        files = held(self.assignment, self.ledger, self.workers)
        sheets = [file for file in files if file.is_sheet]
        revisions, scheme = self.record.revisions, self.settings.scheme
        note_arrivals(self.assignment, sheets, self.ledger, revisions, scheme, self._labels)
        return files

    @property
    def takes_papers(self) -> bool:
        """Answer sheets and scans go on counting if an exam is later used again as homework."""
        return self.is_exam or any(revision.cover.exam for revision in self.record.revisions)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.index, self.roster, self.files, self.takes_papers)

    @cached_property
    def holdings(self) -> Holdings:
        matcher, labels, refusals = self._matcher, self._labels, self.scans.refusals
        return Holdings(
            self.files, self.ledger, matcher, labels, self.index, self.decisions, refusals
        )

    @cached_property
    def scans(self) -> Scans:
        files = list(filter(self._matcher.is_staffs_scan, self.files))
        variant_of = partial(variant_to_mark, self.assignment, self.scheme)
        return scans_of(self.assignment, files, variant_of, self.workers)

    @cached_property
    def papers(self) -> Papers:
        scans = self.scans.without(self.holdings.scans_set_aside)
        return Papers(scans, self.index, self.roster, self.decisions)

    @cached_property
    def _labels(self) -> Labels:
        return Labels(self.index, self.roster)

    @cached_property
    def names(self) -> QuestionNames:
        orders = {tuple(slot.id for slot in r.slots) for r in self.record.revisions}
        return QuestionNames.of(
            self.printings() if len(orders) > 1 else [self.record.revision.slots]
        )

    def printings(self) -> list[list[Slot]]:
        """The current one first. Once work has come in, only those that it is on follow."""
        works = map(self.work, self.students)
        if codes := sorted({w.variant for w in works if w.is_handed_in or w.overrides} - {""}):
            return [self.record.revision.slots, *map(self.index.slots, codes)]
        return [revision.slots for revision in reversed(self.record.revisions)]

    def drawn_for(self, student: str) -> str:
        """The student's own variant. With versions, only their work tells which they sat."""
        return "" if self.record.revision.has_versions else self.record.variants.get(student, "")

    def variant(self, code: str) -> Variant:
        """With the points and keys that it is marked with."""
        later = later_variants(self.index, code)
        return variant_to_mark(self.assignment, self.scheme, code, later)

    @cached_property
    def _untimed(self) -> Untimed:
        release = self.decisions.release
        before_keys = self.ledger.held_at_release.get(release.id, []) if release else []
        return Untimed(set(self.ledger.needs_no_time), set(before_keys))

    def work(self, student: Student) -> Work:
        holdings, decisions, own = self.holdings, self.decisions, self.drawn_for(student.id)
        overrides = decisions.marks_of(student.id)
        # A mark that was given with no submission stays on its variant when that is replaced.
        variant = next((o.variant for o in overrides[::-1] if self.index.owner(o.variant)), own)
        work = Work(student, variant, overrides, decisions.is_excused(student.id))
        attempts = Attempts(holdings.attempts_of(student.id), holdings.choice_of, self.schedule)
        attempts.add_to(work)
        if rejected := holdings.rejected.get(student.id):
            work.notes.append(reasons.RejectedByStaff([a.file.label for a in rejected]))
        if attempts.counted:
            Timing(work, attempts, decisions, self._untimed).add_to_work()
        if self.takes_papers:
            add_paper(work, self.papers, self.index, decisions.of(Read, student.id))
        if student.id in holdings.rows:
            SheetMerge(work, holdings, self.index, decisions.of(Sat)).add_to_work()
        if own and work.variant != own:
            is_own = self.index.owner(work.variant) == student.id
            work.notes.append(reasons.ReplacedVariant() if is_own else reasons.BorrowedVariant())
        work.later_variants = later_variants(self.index, work.variant) if work.variant else ()
        work.holds += decisions.disputes.get(student.id, [])
        if work.is_handed_in or overrides:
            work.holds += decisions.disputes.get("", [])
        return work


def locked_state(assignment: Assignment, workers: Workers) -> AssignmentState:
    """For a caller who holds the course's lock."""
    state = AssignmentState(assignment, workers, is_locked=True)
    state.roster.save()
    state.note_release()
    for lost in state.decisions.unplaced:
        assignment.course.announce(Unplaced(assignment.name, lost.id, lost.author, lost.reason))
    return state


@contextmanager
def opened(
    assignment: Assignment, workers: Workers = ONE_PROCESS, patience: float | None = None
) -> Iterator[AssignmentState]:
    """How the assignment stands, while no other command can change it."""
    with assignment.writing("submissions", "results", patience=patience):
        try:
            yield locked_state(assignment, workers)
        finally:
            close_archives()
