"""The main job from start to end, on the sample course and a simulated class."""

from pathlib import Path

from autograder.files import write_atomically
from autograder.scanning.files import require_extra
from autograder.workflow.course.folder import Assignment, Location
from autograder.workflow.generation.generate import generate
from autograder.workflow.opening import Course
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers
from autograder.workflow.results.grade import grade
from autograder.workflow.results.saved import Grades
from autograder.workflow.results.show import show
from autograder.workflow.simulate import fill_in, simulated_answers

_INBOX = "simulated-class"
SCANS = "simulated-scans.pdf"


def demo(
    folder: Location, *, scans: bool = False, workers: Workers = ONE_PROCESS
) -> tuple[Assignment, Grades]:
    """Makes the course unless the folder is an earlier demo's. With `scans`, it is the midterm."""
    if scans:
        require_extra()
    earlier = Path(folder, _INBOX).is_dir()
    course = Course.open(folder) if earlier else Course.create(folder)
    assignment, inbox = course.assignment("hw1"), course.root / _INBOX
    inbox.mkdir(exist_ok=True)
    if scans:
        from autograder.workflow.demo_scans import scanned_round

        exam = course.assignment("midterm")
        return exam, scanned_round(exam, course.root / SCANS, workers)
    generate(assignment, ["notebook", "latex", "html"], workers=workers)
    variants = [shown.variant for shown in show(assignment)]
    # The last student hands in nothing, and the one before a file that was cut off.
    for position, variant in enumerate(variants[:-1]):
        answers = simulated_answers(variant, skill=45 + position * 17 % 56)
        if position == 3:
            answers[variant.questions[0].name(variant.questions[0].parts[0])] = '"not sure"'
        handout = assignment.handout(variant.student, ".ipynb")
        content = fill_in(handout.read_bytes(), answers)
        cut = len(content) // 2 if variant is variants[-2] else None
        write_atomically(inbox / handout.parent.name / handout.name, content[:cut])
    return assignment, grade(assignment, [inbox], workers=workers)
