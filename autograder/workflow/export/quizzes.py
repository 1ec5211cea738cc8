"""The assignment as a quiz inside a learning system: a pool of variants for each question."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from autograder.errors import InputError
from autograder.formats.quiz import moodle, qti
from autograder.formats.quiz.markup import Rendered
from autograder.question import Question, Revision
from autograder.rng import Rng
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.plan import plan
from autograder.workflow.course.stored import encode
from autograder.workflow.export.request import MOST_VARIANTS, Exported, Request, refuse_exam
from autograder.workflow.generation.draw import draw_questions
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers

_NOBODY = "\0quiz"
"""A student's id is printable."""

Render = Callable[[Revision, Sequence[Question], Rng], Rendered]


def export(assignment: Assignment, request: Request, workers: Workers) -> Exported:
    refuse_exam(assignment)
    if not 1 <= request.variants <= MOST_VARIANTS:
        raise InputError(f"--variants is from 1 to {MOST_VARIANTS}, not {request.variants}.")
    system = qti if request.to == "qti" else moodle
    revision, seed = plan(assignment).revision, assignment.course.seed()
    pools = draw_pools(assignment, revision, request.variants, workers)
    step = partial(_render, system.render, assignment, revision, seed)
    converted: list[str] = []

    def noted(rendered: Iterable[Rendered]) -> Iterator[Rendered]:
        for pool in rendered:
            converted.extend(sorted(set(pool.converted)))
            yield pool

    path = request.folder(assignment) / system.FILE
    system.write(path, revision, noted(workers.stream(step, pools, "Writing")))
    remarks = {
        "Turned into a choice, for all or nothing": converted,
        "No marks for following through from an earlier slip": [
            pool[0].id for pool in pools if any(part.follows for q in pool for part in q.parts)
        ],
        "Fewer distinct variants were drawn": [
            f"{pool[0].id} has {len(pool)}" for pool in pools if len(pool) < request.variants
        ],
    }
    notes = [f"{remark}: {', '.join(which)}." for remark, which in remarks.items() if which]
    return Exported({"Quiz": path}, [*notes, system.NEXT])


def draw_pools(
    assignment: Assignment, revision: Revision, size: int, workers: Workers = ONE_PROCESS
) -> list[list[Question]]:
    """The distinct variants of each question, among so many draws."""
    draw = partial(draw_questions, assignment, assignment.course.seed(), revision)
    pools: list[dict[bytes, Question]] = [{} for _ in revision.slots]
    for questions in workers.stream(draw, [f"{_NOBODY} {n}" for n in range(size)], "Drawing"):
        for pool, question in zip(pools, questions, strict=True):
            pool.setdefault(encode([question.prompt, question.parts]), question)
    return [list(pool.values()) for pool in pools]


def _render(
    render: Render, assignment: Assignment, revision: Revision, seed: str, pool: Sequence[Question]
) -> Rendered:
    try:
        return render(revision, pool, Rng(seed, revision.drawn_as, _NOBODY, pool[0].slot.stream))
    except InputError as error:
        raise InputError(f"{assignment.file}, {error}") from None
