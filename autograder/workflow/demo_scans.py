"""The round of a paper exam, on the sample midterm: printing, scanning, reading and marks."""

from pathlib import Path

from numpy.random import default_rng
from PIL.Image import Image

from autograder.answers import Written
from autograder.scanning.simulated import OFFICE, save, scanned
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.names import PartId
from autograder.workflow.course.record import load_variant
from autograder.workflow.course.roster import Roster
from autograder.workflow.generation.generate import generate
from autograder.workflow.parallel.workers import Workers
from autograder.workflow.results.grade import grade, update
from autograder.workflow.results.saved import Grades
from autograder.workflow.simulate import simulated_answers
from autograder.workflow.simulated_papers import (
    answer_entries,
    as_written,
    copies_in,
    cover_entries,
)
from autograder.workflow.staff.decide import Staff
from autograder.workflow.staff.papers import StaffReading

_PROOF = "It follows from the chain rule."


def scanned_round(assignment: Assignment, scans: Path, workers: Workers) -> Grades:
    """Simulated staff read the boxes of every other paper, and leave the rest to the user."""
    [pile, *_] = generate(assignment, ["pdf"], workers=workers).for_printing
    rng, pages, written = default_rng(0), list[Image](), dict[str, dict[PartId, str]]()
    students = Roster(assignment.course).students
    sittings = zip(students, copies_in(assignment, pile), strict=False)
    for position, (student, copy) in enumerate(workers.track(sittings, "Sitting", len(students))):
        variant = load_variant(assignment, copy.code.variant)
        answers = simulated_answers(variant, 45 + position * 17 % 56, student.id)
        answers |= {
            name: _PROOF for name, own in variant.answers.items() if isinstance(own, Written)
        }
        written[student.id] = as_written(variant, answers)
        entries = cover_entries(copy.layout, student.id, student.name)
        entries |= answer_entries(copy.layout, variant, answers)
        device = OFFICE._replace(quarter_turns=2 * (position % 3 == 2))
        pages += [scanned(page, rng, device) for page in copy.filled_in(entries, rng)]
    del pages[-2]  # The scanner took two sheets at once.
    if not scans.exists():
        save([pages[place] for place in rng.permutation(len(pages))], scans)
    rows = update(assignment, [scans], workers=workers).rows
    readings = [
        StaffReading(row.student, part, written[row.student].get(part, ""))
        for row in rows[::2]
        for part in row.unread
    ]
    Staff(assignment, "simulated staff", workers=workers).read(readings)
    return grade(assignment, workers=workers)
