"""The words for each reason."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import asdict

from autograder.exact import trimmed
from autograder.formats.templates import moment
from autograder.workflow import reasons
from autograder.workflow.course.names import QuestionNames
from autograder.workflow.notices import (
    Change,
    Converted,
    DecisionsLost,
    Notice,
    ResultsChanged,
    Score,
    Unplaced,
    Unrecognised,
)
from autograder.workflow.reasons import FileName, Reason

_SENTENCES: dict[type[Reason], str] = {
    reasons.AnothersVariant: "{file} is the variant of {owner}.",
    reasons.MixedVariants: "{file} mixes the variants {codes}.",
    reasons.NoVariant: "No variant has been generated for this student.",
    reasons.VersionOfNobody: "It is version {letter}, which many students share, and nothing says "
    "whose it is.",
    reasons.UnusableAttempt: "{file} could not be used.",
    reasons.ChosenByStaff: "Staff chose {files}.",
    reasons.ChoiceOvertaken: "A later attempt has turned up since staff chose {files}.",
    reasons.ChoiceNeeded: "",
    reasons.RejectedByStaff: "Staff rejected {files}.",
    reasons.FilesDiffer: "Nothing says which file is the last, and they differ on {parts}.",
    reasons.NotebookAndSheet: "Both a notebook and a sheet are held.",
    reasons.SeveralVariants: "The files are of different variants, {codes}.",
    reasons.ReplacedVariant: "Marked against a variant that has since been replaced.",
    reasons.BorrowedVariant: "Marked against another student's variant, as staff chose.",
    reasons.Late: "Late: handed in {time}.",
    reasons.DaysLate: "Days late, by what staff have settled and today's deadline: {days}.",
    reasons.LateWithoutPenalty: "Marked late by the learning system, with no time: no penalty is "
    "taken.",
    reasons.LateWithoutTime: "The learning system marks it late, but gives no time.",
    reasons.NoTimeGiven: "The learning system gives no time for it, so it may be late. From "
    "Moodle, hand in a new grading worksheet.",
    reasons.TimeOfAnotherAttempt: "Moodle's worksheet has one time for each student, and it may "
    "belong to another attempt.",
    reasons.EarlierAttemptInTime: "The last attempt is late, and an earlier one was in time.",
    reasons.AfterKeys: "It may have come after the keys were out.",
    reasons.AfterClosing: "It came when late work was no longer taken.",
    reasons.BadCell: "{cell}. {problem}",
    reasons.AnothersName: "{where} holds the name of {owner}, but the row is that of {student}. "
    "Correct one: was a column sorted alone?",
    reasons.AnothersPaper: "{cell}. It is the exam of {owner}.",
    reasons.CodeMissing: "{where}: the version is not entered. Copy its code from the paper.",
    reasons.SheetsDiffer: "The sheets {files} differ.",
    reasons.PaperInDoubt: "The printings of this exam give different points for {parts}.",
    reasons.RowMoved: "A later {file} has this row's entries in another student's.",
    reasons.RowEmptied: "A later {file} has this row empty, which erases nothing.",
    reasons.LeftEmpty: "A later sheet leaves {headings} empty, which erases nothing. Type (empty) "
    "to erase.",
    reasons.Corrected: "A later sheet corrected {headings}.",
    reasons.NotOnWorksheet: "Moodle's worksheet has no time for it. If that is old, hand in a new "
    "one.",
    reasons.PointsWin: "{parts} has {typed} by its points, where the answer would earn {earned}.",
    reasons.PageUnreadable: "No code can be read on it.",
    reasons.PageDamaged: "Its picture is damaged.",
    reasons.PageUnknown: "Its code is of a printing of {code} that is not in this course's record.",
    reasons.PageOfOtherExam: "It is a page of another assignment, {exam}.",
    reasons.PageOfNoPaper: "It is page {number} of {code}, but nothing tells of which paper.",
    reasons.PageMissing: "Page {number} of the paper {paper} is missing.",
    reasons.PageDoubled: "The paper {paper} has page {number} more than once, with different "
    "writing: {pages}.",
    reasons.Rescanned: "Of a page that was scanned twice, the later picture counts: {pages}.",
    reasons.NoCover: "Its paper has no one first page to tell whose it is.",
    reasons.IdUnclear: "The id on its paper is not clearly that of one student on the roster.",
    reasons.IdNotConfirmed: "The id of {student} is ticked on its paper, but the machine cannot "
    "confirm that from the handwritten id.",
    reasons.IdsDiffer: "The id of {student} is ticked on its paper, but the handwritten id reads "
    "as that of {owner}.",
    reasons.TwoPapers: "Its paper is not the only one that names {student}.",
    reasons.CodeNotUnique: "Its paper is a copy with no number of its own, so its pages are "
    "together only because they were scanned together.",
    reasons.OwnerNotOnRoster: "Its paper is that of {owner}, who is not on the roster.",
    reasons.PaperMayBeTheirs: "The scanned paper {paper} may be theirs.",
    reasons.OnlyExtraSheets: "An extra sheet of theirs has been scanned, but not their exam.",
    reasons.NotebookAndPaper: "Both a notebook and a paper are held.",
    reasons.ReadOnOtherVariant: "Some parts were typed in for another version. Type them again, or "
    "withdraw those decisions.",
    reasons.ToRead: "To read from the paper: {parts}.",
    reasons.DecisionsDiffer: "The decisions {decisions} differ: withdraw one.",
    reasons.OverridesDiffer: "{parts} was overridden with both {scores}: override it again.",
    reasons.OverrideOutdated: "{parts} was overridden before the latest submission: confirm it.",
    reasons.OverrideWasShared: "{parts} has a share of an override of the whole question, and "
    "a decision on another part has changed since. Override it again.",
    reasons.WorkIsGone: "{parts} was overridden on work that no longer counts or is no longer "
    "held. Restore that, or override it again.",
    reasons.PageIsGone: "{parts} was marked on a scanned page that does not count for them now, so "
    "that mark is left out. If the page is not theirs, withdraw the mark.",
    reasons.OverrideOnOtherVariant: "{parts} was overridden on another variant: override it again, "
    "or withdraw that.",
    reasons.KeyInDoubt: "The text and the key of {parts} have both changed since this variant.",
    reasons.ToReview: "To review: {parts}.",
    reasons.Advice: "{text}",
    reasons.GraderFailed: "The grader failed on this notebook ({error}). Please report that.",
    reasons.Untouched: "Handed in untouched: no part is answered.",
}
_ONE_OR_ALL = (
    "Say when it came with `assign --time`, or settle all such work at once with "
    "`autograder settle {assignment} --days-late N`."
)
_PLACE_IT = "Say where it belongs with `place`, or set it aside with `place --aside`."
_COMMANDS: dict[type[Reason], str] = {
    reasons.PageUnreadable: f"Scan it again. {_PLACE_IT}",
    reasons.PageDamaged: "Scan it again, and set this one aside with `place --aside`.",
    reasons.PageUnknown: f"Restore releases/ from the copy that printed it. {_PLACE_IT}",
    reasons.PageOfOtherExam: "Grade it there, and set it aside here with `place --aside`.",
    reasons.PageOfNoPaper: _PLACE_IT,
    reasons.PageMissing: "Scan it or, if it was not handed in, use `place {assignment} {paper} "
    "--absent {number}`.",
    reasons.PageDoubled: "Use `place` with `--rescan-of` or `--aside`, or give one to its paper.",
    **dict.fromkeys(
        reasons.WhosePaper.__subclasses__(), "Say whose it is with `place`, or set it aside."
    ),
    reasons.PaperMayBeTheirs: "If it is, use `place {assignment} {paper} STUDENT`.",
    reasons.PageIsGone: "`withdraw` takes the id that `decisions {assignment}` lists for it.",
    reasons.NotebookAndPaper: "Reject {files} with `assign --nobody`, or set the paper aside.",
    reasons.VersionOfNobody: "Put the student's id in its name, or use `assign`.",
    reasons.ChoiceNeeded: "Use `assign` on the file that counts: {files}.",
    reasons.NotebookAndSheet: "`assign` one of {files}.",
    reasons.LateWithoutTime: _ONE_OR_ALL,
    reasons.NoTimeGiven: _ONE_OR_ALL,
    reasons.TimeOfAnotherAttempt: "Say when the one that counts came, with `assign --time`.",
    reasons.AnothersPaper: "Correct it or, if {student} sat that one, `assign` the sheet to "
    "{student}.",
    reasons.CodeMissing: "If each student had their own exam, and everyone whose row has no code "
    "sat the same printing, `autograder settle {assignment} --sat REVISION` says which.",
    reasons.SheetsDiffer: "If one of them is right, `assign` it.",
    reasons.PaperInDoubt: "Say which was sat with `autograder settle {assignment} --sat REVISION`.",
    reasons.RowMoved: "If it was typed for the wrong student, use `assign {assignment} {file} "
    "{student} --nobody`. If not, `assign` the sheet to them.",
    reasons.RowEmptied: "If it was not theirs, use `assign {assignment} {file} {student} "
    "--nobody`.",
    reasons.KeyInDoubt: "Say which key marks it, with `autograder amend {assignment} {parts} "
    "--old-key` or `--new-key`.",
}
"""How each cause is settled in a shell. A page has buttons for that."""


_CAUSES = {
    "edit": "an edit to its points, keys, marking or dates",
    "log": "a change to its log of decisions",
    "upgrade": "marking it again after the upgrade",
    "files": "the loss of files from submissions/",
    "times": "a download with other times for the same work",
}


def named(students: Sequence[str]) -> str:
    more = f" and {len(students) - 10} more" if len(students) > 10 else ""
    return ", ".join(students[:10]) + more


class Wording(NamedTuple):
    assignment: str
    names: QuestionNames
    file_labels: Mapping[str, str] | None = None
    """To name nobody: what stands for each file, by its id."""

    def note(self, listed: Iterable[Reason]) -> str:
        return " ".join(dict.fromkeys(map(self.sentence, listed)))

    def sentence(self, reason: Reason) -> str:
        """The cause, and the command that settles it."""
        text = f"{_SENTENCES[type(reason)]} {_COMMANDS.get(type(reason), '')}".strip()
        words = {field: self._words(field, value) for field, value in asdict(reason).items()}
        return text.format(assignment=self.assignment, **words)

    def causes(self, listed: Iterable[Reason]) -> list[str]:
        """For a page: without commands, and without the ids of files that those need."""
        return list(dict.fromkeys(filter(None, map(self._cause, listed))))

    def _cause(self, reason: Reason) -> str:
        words = {field: self._words(field, value) for field, value in asdict(reason).items()}
        if isinstance(reason, reasons.AboutFiles):
            words["files"] = ", ".join(dict.fromkeys(map(self._file, reason.files)))
        return _SENTENCES[type(reason)].format(**words)

    def _words(self, field: str, value: Any) -> str:
        is_anonymous = self.file_labels is not None
        match field:
            case "student" if is_anonymous:
                return "this student"
            case "owner" if is_anonymous:
                return "another student"
            case "file":
                return self._file(value)
            case "files":
                return ", ".join(dict.fromkeys(f"{self._file(file)} ({file.id})" for file in value))
            case "pages":
                return ", ".join(f"{self._file(page.file)}:{page.number}" for page in value)
            case "parts":
                return ", ".join(self.names.name(*part) for part in value)
            case "headings":
                return ", ".join(value)
            case "codes" | "decisions" | "scores":
                return " and ".join(value)
            case "time":
                return moment(value)
            case "typed" | "earned":
                return trimmed(value)
        return str(value)

    def _file(self, file: FileName) -> str:
        return file.name if self.file_labels is None else self.file_labels.get(file.id, "A file")


def change_lines(changes: Sequence[Change]) -> list[str]:
    """Those whose score is another come first."""
    ordered = sorted(changes, key=lambda change: change.after.score == change.before.score)
    return [f"{c.after.student}: {_score(c.before)} → {_score(c.after)}" for c in ordered]


def _score(score: Score) -> str:
    earned = "no score" if score.status in ("missing", "excused") else trimmed(score.score)
    return f"{earned} of {trimmed(score.max)} ({score.status})"


def notice_lines(notice: Notice) -> list[str]:
    match notice:
        case ResultsChanged(name, cause, changes):
            count = "1 result" if len(changes) == 1 else f"{len(changes)} results"
            heading = f"{name}: {_CAUSES[cause]} has changed {count}:"
            return [heading, *[f"  {line}" for line in change_lines(changes)]]
        case DecisionsLost(name, ids):
            return [
                f"{name}: its log no longer has the decisions {named(ids)}. If you did not mean to "
                "take them back, restore the log from git or your backup."
            ]
        case Unplaced(name, decision, author, reason):
            return [
                f"{name}: the decision {decision} by {author}{reason and f' ({reason})'} is about "
                "a student whom this copy of the course does not know, so it has no effect here. "
                "If that student has another id here, make the decision again and withdraw this "
                "one."
            ]
        case Unrecognised(name, missing):
            return [
                f"{name}: its file no longer has {', '.join(missing)}, but has a table with no id. "
                "If that is the same question, write its id into the table: until then its points "
                "and key there do not count."
            ]
        case Converted(name, kept):
            marks = f" Its log has {kept} new decisions, which keep marks as they were given."
            return [
                f"{name}: its files were converted from an older format.{marks if kept else ''}"
            ]
