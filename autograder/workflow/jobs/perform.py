"""Doing a task, with the functions that the commands call."""

import json
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import assert_never

from autograder.errors import InputError
from autograder.files import sync_entry, sync_file, write_atomically, write_zip
from autograder.workflow import summaries
from autograder.workflow.course.folder import Assignment, CourseFolder
from autograder.workflow.course.record import load_record
from autograder.workflow.decisions.papers import PageProblem
from autograder.workflow.export import Request, export
from autograder.workflow.generation.differences import compare
from autograder.workflow.generation.generate import generate
from autograder.workflow.generation.printed import files_of, kind_of
from autograder.workflow.generation.reprint import reprint
from autograder.workflow.jobs import tasks
from autograder.workflow.jobs.store import Download, Result
from autograder.workflow.jobs.uploads import uploaded
from autograder.workflow.parallel.workers import Workers
from autograder.workflow.reasons import Corrected, ToRead, ToReview
from autograder.workflow.report import report, report_json, report_page
from autograder.workflow.report.gradebook import gradebook
from autograder.workflow.results.grade import mark_class, update_opened
from autograder.workflow.results.saved import Summary
from autograder.workflow.results.sentences import Wording, named
from autograder.workflow.results.state import AssignmentState, opened


class Performer:
    def __init__(
        self, course: CourseFolder, name: str, uploads: Path, outputs: Path, workers: Workers
    ) -> None:
        self._course, self._name, self._workers = course, name, workers
        self._uploads, self._outputs = uploads, outputs

    @property
    def _assignment(self) -> Assignment:
        return self._course.assignment(self._name)

    def perform(self, task: tasks.Task) -> Result:
        match task:
            case tasks.Generate():
                return self._generate(task)
            case tasks.Pack():
                return self._pack(task)
            case tasks.Reprint():
                return self._reprint(task)
            case tasks.TakeIn():
                return self._take_in(task)
            case tasks.Export():
                return self._export(task)
            case tasks.GradeTable():
                return self._grade_table()
            case tasks.Report():
                return self._report()
            case tasks.Gradebook():
                return self._gradebook(task)
        assert_never(task)

    def _generate(self, task: tasks.Generate) -> Result:
        # The file may have been edited while the job waited.
        changes = compare(self._assignment).replacing
        if others := [change for change in changes if change not in task.replacing]:
            raise InputError(
                f"Nothing was generated, as the assignment has changed: {'; '.join(others)}. "
                "Undo that, or agree to new variants with --replace."
            )
        files = generate(
            self._assignment,
            task.formats,
            replace=bool(changes),
            keys=task.keys,
            workers=self._workers,
        )
        lists = {summaries.BEFORE_HANDING_OUT: list(files.notes)}
        return Result(1, [summaries.written(self._name, files)], lists)

    def _pack(self, task: tasks.Pack) -> Result:
        assignment, holds_keys = self._assignment, task.folder == "keys"
        folder, path = assignment.folder(task.folder), self._outputs / f"{self._name}-{task.folder}"
        with self._course.lock():
            record = load_record(assignment)
            own = {
                owner: [
                    file
                    for kind, file in files_of(assignment, owner)
                    if kind.holds_keys == holds_keys
                ]
                for owner in record.variants
                if owner not in record.dropped
            }
            if not (files := [file for files in own.values() for file in files]):
                raise InputError(f"No {task.folder} have been written. Use `autograder generate`.")
            archive = self._zip(files, folder, path)
        lacking = [owner for owner in own if not own[owner]]
        lines = [f"It has {summaries.counted(len(files), 'file')}, in a folder for each variant."]
        if lacking:
            lines.append(f"There are none for {named(lacking)}. Use `autograder generate`.")
        return Result(1, lines, downloads=[self._download(task.title, archive, holds_keys)])

    def _reprint(self, task: tasks.Reprint) -> Result:
        files = reprint(self._course, task.code, task.formats, out=self._outputs)
        downloads = []
        for path in sorted(self._outputs.rglob("*.*"), key=lambda path: (len(path.parts), path)):
            kind = kind_of(files.assignment, path.name)
            earlier = "" if path.parent == self._outputs else f", {path.parent.name}"
            downloads.append(self._download(kind.label + earlier, path, kind.holds_keys))
        lists = {summaries.BEFORE_PRINTING: files.notes}
        return Result(1, [summaries.reprinted(files)], lists, downloads)

    def _take_in(self, task: tasks.TakeIn) -> Result:
        files = uploaded(self._uploads)
        if len(files) != task.files:
            raise InputError("Some of the uploaded files are gone. Upload them again.")
        with opened(self._assignment, self._workers) as state:
            summary = update_opened(state, files)
            digests = {file.parent.name for file in files}
            lists = _to_look_at(state, summary, digests)
            scans = _on_scans(state, summary, digests)
            # The job's own copies are cleared away once it is done.
            for file in files:
                kept = state.assignment.folder("submissions") / file.relative_to(self._uploads)
                sync_file(kept)
                sync_entry(kept.parent)
        taken = f"Took in {summaries.counted(len(files), 'file')}."
        return Result(1, [taken, *scans, *summaries.graded(self._name, summary)], lists)

    def _export(self, task: tasks.Export) -> Result:
        request = Request(
            to=task.to,
            out=self._outputs,
            into=self._uploads / task.into if task.into else None,
            column=task.column or None,
            missing_as_zero=task.missing_as_zero,
            with_feedback=task.with_feedback,
            variants=task.variants,
            out_of=task.out_of,
        )
        exported, downloads = export(self._assignment, request, workers=self._workers), []
        for label, written in exported.files.items():
            # A site is named by its first page.
            path = written if written.parent == self._outputs else self._zip_folder(written.parent)
            holds_keys = task.with_feedback if task.to == "pickup" else label != "Grades"
            downloads.append(self._download(label, path, holds_keys))
        return Result(1, exported.notes, downloads=downloads)

    def _grade_table(self) -> Result:
        with opened(self._assignment, self._workers) as state:
            summary, downloads = mark_class(state), []
            labels = {"grades.csv": "Grades"}
            if summary.unmatched:
                labels["unmatched.csv"] = "Files that were not used"
            for name, label in labels.items():
                shutil.copyfile(self._assignment.folder("results") / name, self._outputs / name)
                downloads.append(self._download(label, self._outputs / name))
        return Result(1, list(summaries.graded(self._name, summary)), downloads=downloads)

    def _report(self) -> Result:
        found = report(self._assignment, workers=self._workers)
        page, data = self._outputs / "report.html", self._outputs / "report.json"
        write_atomically(page, report_page(found, self._course.templates))
        write_atomically(data, json.dumps(report_json(found)))
        downloads = [
            self._download("Report as a page", page, holds_keys=True),
            self._download("Report as JSON", data, holds_keys=True),
        ]
        return Result(1, [summaries.reported(found)], downloads=downloads)

    def _gradebook(self, task: tasks.Gradebook) -> Result:
        path, zeros = self._outputs / "gradebook.csv", task.missing_as_zero
        book = gradebook(self._course, path, missing_as_zero=zeros, workers=self._workers)
        lines = [f"It has {', '.join(book.assignments)}.", *summaries.gradebook_notes(book)]
        label = "Gradebook, with 0 for missing work" if zeros else "Gradebook"
        return Result(1, lines, downloads=[self._download(label, book.path)])

    def _download(self, label: str, path: Path, holds_keys: bool = False) -> Download:
        return Download(label, path.relative_to(self._outputs).as_posix(), holds_keys)

    def _zip_folder(self, folder: Path) -> Path:
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        archive = self._zip(files, folder.parent, folder)
        shutil.rmtree(folder)
        return archive

    def _zip(self, files: Sequence[Path], within: Path, stem: Path) -> Path:
        members = ((file.relative_to(within).as_posix(), file.read_bytes()) for file in files)
        archive = stem.with_name(f"{stem.name}.zip")
        write_zip(archive, self._workers.track(members, "Packing", len(files)))
        return archive


def _on_scans(state: AssignmentState, summary: Summary, digests: Collection[str]) -> list[str]:
    """What came of the scans among the files with these digests."""
    papers, counted = state.papers, summaries.counted
    ours = {own for own, file in papers.scans.files.items() if _is_among(file.stored, digests)}
    if not (pages := [page for page in papers.scans.pages if page.file in ours]):
        return []
    kinds = {
        "blank": sum(page.state == "blank" for page in pages),
        "scanned before": sum(bool(page.rescan_of) for page in pages),
    }
    among = "".join(f", {count} of them {kind}" for kind, count in kinds.items() if count)
    unread = sum(len(row.unread) for row in summary.rows)
    confirmed = sum(len(row.confirmed) for row in summary.rows)
    return [
        f"Read {counted(len(pages), 'scanned page')}{among}.",
        f"There is now a paper for {len(papers.of_student)} of "
        f"{counted(len(summary.rows), 'student')}. The machine has confirmed "
        f"{counted(confirmed, 'handwritten answer')}, and leaves "
        f"{counted(unread, 'part')} for staff to read.",
    ]


def _is_among(stored: str, digests: Collection[str]) -> bool:
    return any(folder in digests for folder in stored.split("/"))


def _page_problem(state: AssignmentState, wording: Wording, problem: PageProblem) -> str:
    page, cause = problem.pages[0], " ".join(wording.causes([problem.reason]))
    if problem.paper and problem.number:
        return f"{problem.paper.student}: {cause}" if problem.paper.student else cause
    return f"Page {page.scan.number} of {state.papers.file_of(page).name}: {cause}"


def _to_look_at(
    state: AssignmentState, summary: Summary, digests: Collection[str]
) -> dict[str, list[str]]:
    """What staff should look at after an upload of the files with these digests."""
    wording = Wording(state.assignment.name, state.names)
    ours, earlier = list[str](), list[str]()
    for unused in state.holdings.unused:
        name, cause = unused.file.name, " ".join(wording.causes([unused.reason]))
        is_ours = _is_among(unused.file.stored, digests)
        (ours if is_ours else earlier).append(cause if name in cause else f"{name}: {cause}")
    in_review, corrected = list[str](), list[str]()
    for row in summary.rows:
        reasons = [reason for reason in row.reasons if not isinstance(reason, ToRead | ToReview)]
        if row.status == "review" and (causes := wording.causes(reasons)):
            in_review.append(f"{row.student}: {' '.join(causes)}")
        elif causes := wording.causes(r for r in reasons if isinstance(r, Corrected)):
            corrected.append(f"{row.student}: {' '.join(causes)}")
    pages = [_page_problem(state, wording, problem) for problem in state.papers.problems]
    return {
        "Not used, of this upload": ours,
        "Scanned pages to settle": pages,
        "In review": in_review,
        "Corrected, by this upload or before": corrected,
        "Not used, from before": earlier,
    }
