"""What one student's paper says for each part: what staff have read, or else the machine."""

from collections.abc import Sequence

from autograder.workflow import reasons
from autograder.workflow.course.record import VariantIndex
from autograder.workflow.decisions.log import Read
from autograder.workflow.decisions.pages import Paper
from autograder.workflow.decisions.papers import Papers
from autograder.workflow.decisions.work import OnPaper, PartOnPaper, Work
from autograder.workflow.intake.scans.stored import PartSeen

_BY_EYE = PartSeen("doubtful")


def add_paper(work: Work, papers: Papers, index: VariantIndex, readings: Sequence[Read]) -> None:
    """`readings` are the student's, with the latest last."""
    student = work.student.id
    own, paper = papers.all_of(student), papers.of_student.get(student)
    work.holds += [reasons.PaperMayBeTheirs(p.id) for p in papers.in_doubt.get(student, [])]
    work.holds += [problem.reason for p in own for problem in papers.problems_of(p)]
    pages = [page for p in own for page in p.all_pages]
    work.files += {page.scan.file: papers.file_of(page) for page in pages}.values()
    if rescanned := [papers.name_of(page) for page in pages if len(page.scans) > 1]:
        work.notes.append(reasons.Rescanned(rescanned))
    typed_in = [reading for reading in readings if not reading.pages]
    if not (paper or typed_in):
        if own and not work.holds:
            work.holds.append(reasons.OnlyExtraSheets())
        return
    variant = paper.variant if paper else typed_in[-1].variant
    if work.counted:
        work.doubts.append(reasons.NotebookAndPaper([file.label for file in work.counted]))
    elif any(reading.variant != variant for reading in typed_in):
        work.holds.append(reasons.ReadOnOtherVariant())
    work.variant = variant
    parts = _seen(paper, papers) if paper else {}
    extra = [page.id for page in papers.extra_sheets(student)]
    numbers = {slot.id: number for number, slot in enumerate(index.slots(variant), start=1)}
    on_paper = OnPaper(parts, extra, {page.id: page.scan.id for page in pages})
    if paper:
        on_paper.layout, on_paper.elsewhere = paper.layout, _anywhere(paper)
    for reading in readings:
        if reading.variant == variant and reading.question in numbers:
            name = f"q{numbers[reading.question]}{reading.letter}"
            parts[name] = _with_reading(on_paper.part(name), reading, extra)
    work.paper = on_paper


def _seen(paper: Paper, papers: Papers) -> dict[str, PartOnPaper]:
    """A page that staff have placed has not been read by the machine."""
    pages = {number: paper.page(number) for number in range(1, paper.length + 1)}
    read = {n: page for n, page in pages.items() if page and paper.has_code_of(page, n)}
    numbers: dict[str, list[int]] = {}
    for number, page in read.items():
        for name in page.scan.parts:
            numbers.setdefault(name, []).append(number)
    if len(read) < paper.length and (layout := papers.layout(paper)):
        numbers = {name: sorted({b.page for b in boxes}) for name, boxes in layout.parts.items()}
    parts = {}
    for name, own in numbers.items():
        ids = [found.id for number in own if (found := pages[number])]
        if len(own) == 1 and own[0] in read:
            seen = read[own[0]].scan.parts.get(name, _BY_EYE)
            parts[name] = PartOnPaper(seen.state, seen.text, seen.key, ids)
        elif any(not pages[number] and number not in paper.absent for number in own):
            parts[name] = PartOnPaper("no page")
        else:
            parts[name] = PartOnPaper("doubtful" if ids else "empty", pages=ids)
    return parts


def _anywhere(paper: Paper) -> PartOnPaper:
    """For a part that was printed without boxes."""
    pages = [page.id for page in paper.all_pages if page not in paper.added]
    return PartOnPaper("doubtful", pages=pages)


def _with_reading(part: PartOnPaper, reading: Read, extra: Sequence[str]) -> PartOnPaper:
    """Where staff have not seen what now counts, their reading is only a proposal."""
    if not reading.pages:
        is_clear = part.state in ("ticked", "confirmed", "empty") and bool(part.pages)
        rival = part.text if is_clear else None
        return PartOnPaper("read", reading.text, pages=part.pages, rival=rival)
    if not part.pages:
        return part
    # An answer that is not in its box may be on an extra sheet.
    looked_at = part.pages if reading.text else [*part.pages, *extra]
    if set(looked_at) <= set(reading.pages):
        return PartOnPaper("read", reading.text, pages=part.pages)
    return PartOnPaper("doubtful", reading.text, pages=part.pages)
