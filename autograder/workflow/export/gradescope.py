"""An autograder for Gradescope: a zip of the keys, and of the code that marks against them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from importlib.metadata import version
from importlib.resources import files
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from autograder.answers import Function, Written
from autograder.errors import InputError
from autograder.exact import trimmed
from autograder.files import write_zip
from autograder.grading.responses import find_responses
from autograder.question import FORMAT, Part, Scheme, Variant
from autograder.workflow.course.cache import digest
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.stored import encode
from autograder.workflow.export.addresses import refuse_unreachable
from autograder.workflow.export.request import Exported, Request, refuse_exam
from autograder.workflow.hosted import results
from autograder.workflow.hosted.bundle import BUNDLE, Bundle, hashed, place_of
from autograder.workflow.hosted.verdict import marked
from autograder.workflow.parallel.workers import Workers
from autograder.workflow.results.state import AssignmentState, opened
from autograder.workflow.results.variants import later_variants, variant_to_mark

_LIBRARIES = ("msgspec",)
"""All that `hosted` imports, directly or not."""
_LAYERS = ("answers", "document", "formats", "grading", "lms", "scanning", "workflow")


def export(assignment: Assignment, request: Request, workers: Workers) -> Exported:
    refuse_exam(assignment)
    path = request.folder(assignment) / "gradescope.zip"
    with opened(assignment, workers) as state:
        refuse_unreachable(state.students, state.record.variants, assignment.name)
        bundle, current = _bundle(state), set(state.record.variants.values())
        step = partial(_packed, assignment, state.scheme)
        tasks = [(c, c in current, later_variants(state.index, c)) for c in bundle.owners]
        variants = workers.stream(step, tasks, "Packing", 100)
        write_zip(path, chain(_program(), [(BUNDLE, encode(bundle))], variants))
        return Exported({"Autograder": path}, _notes(state))


def _bundle(state: AssignmentState) -> Bundle:
    record, students = state.record, {student.id: student for student in state.students}
    holders = defaultdict[str, list[str]](list)
    for student in students:
        holders[record.variants[student]].append(student)
    for path in sorted(state.assignment.folder("releases").glob("variants/*.json")):
        if path.stem not in holders and (owner := state.index.owner(path.stem)) in students:
            holders[path.stem].append(owner)
    salt, owners = digest("gradescope", state.cover.course, state.assignment.name), {}
    for code in sorted(holders):
        own = [students[student] for student in holders[code]]
        texts = [text for s in own for text in (s.email, *[alias for _, alias in s.aliases])]
        owners[code] = sorted({hashed(salt, text) for text in texts if "@" in text})
    amendments = [replace(a, term="", author="", reason="") for a in state.decisions.amendments]
    return Bundle(FORMAT, state.cover.title, salt, amendments, owners)


def _packed(
    assignment: Assignment, scheme: Scheme, task: tuple[str, bool, Sequence[str]]
) -> tuple[str, bytes]:
    """The variant with only what marking reads."""
    code, is_current, later = task
    variant = variant_to_mark(assignment, scheme, code, later)
    if is_current:
        _refuse_code(assignment, variant)
    questions = [
        replace(q, given={}, python="", prompt=[], solution=[], parts=list(map(_bare, q.parts)))
        for q in variant.questions
    ]
    return place_of(code), encode(replace(variant, student="", questions=questions))


def _bare(part: Part) -> Part:
    mistakes = {name: replace(mistake, explanation=[]) for name, mistake in part.mistakes.items()}
    return replace(part, prompt=[], mistakes=mistakes, exhibits=[])


def _refuse_code(assignment: Assignment, variant: Variant) -> None:
    code = [q for q in variant.questions if any(isinstance(p.answer, Function) for p in q.parts)]
    if code:
        raise InputError(
            f"{assignment.file}: {', '.join(f'{q.id} ({q.kind})' for q in code)} can be marked "
            "only by running a student's code, and none is run on Gradescope. Move code questions "
            "to another assignment, or mark Gradescope's export with `autograder grade`."
        )


def _program() -> Iterator[tuple[str, bytes]]:
    for name in ("setup.sh", "run_autograder"):
        # A checkout on Windows may have changed the ends of lines.
        yield (
            name,
            (files("autograder.templates") / "gradescope" / name).read_text("utf-8").encode(),
        )
    yield "requirements.txt", "".join(f"{name}<={version(name)}\n" for name in _LIBRARIES).encode()
    yield "failed.json", encode(results.failed())
    package = Path(__file__).parents[2]
    modules = chain(package.glob("*.py"), *[(package / layer).rglob("*.py") for layer in _LAYERS])
    for name in sorted(module.relative_to(package).as_posix() for module in modules):
        yield f"autograder/{name}", (package / name).read_bytes()


def _notes(state: AssignmentState) -> list[str]:
    variant = state.variant(state.record.variants[state.students[0].id])
    points = sum(
        (m.points for _, m in marked(variant, [find_responses([])], state.decisions.amendments)),
        Fraction(0),
    )
    notes = [
        f"Upload it under Configure Autograder. Set the autograder's points to {trimmed(points)}.",
        "It holds the keys. Export and upload it again after `amend` or `generate`.",
    ]
    if written := [name for name, answer in variant.answers.items() if isinstance(answer, Written)]:
        notes.append(f"Staff have to mark the written answers: {', '.join(written)}.")
    return notes
