"""The assignment as a quiz inside a learning system: a pool of variants for each question."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from autograder.errors import InputError
from autograder.formats.quiz import moodle, qti
from autograder.formats.quiz.markup import Rendered
from autograder.question import Question, Release
from autograder.rng import Rng
from autograder.workflow.export.request import Exported, Request, refuse_exam
from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.plan import plan
from autograder.workflow.folder.stored import encode
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers
from autograder.workflow.setting.draw import draw_questions

MOST_VARIANTS = 1000

_NOBODY = "\0quiz"
"""A student's id is printable."""

Render = Callable[[Release, Sequence[Question], Rng], Rendered]


def export(assignment: Assignment, request: Request, workers: Workers) -> Exported:
    refuse_exam(assignment)
    if not 1 <= request.variants <= MOST_VARIANTS:
        raise InputError(f"--variants is from 1 to {MOST_VARIANTS}, not {request.variants}.")
    system = qti if request.to == "qti" else moodle
    release, seed = plan(assignment), assignment.course.seed()
    pools = draw_pools(assignment, release, request.variants, workers)
    step = partial(_render, system.render, assignment, release, seed)
    converted: list[str] = []

    def noted(rendered: Iterable[Rendered]) -> Iterator[Rendered]:
        for pool in rendered:
            converted.extend(sorted(set(pool.converted)))
            yield pool

    path = request.folder(assignment) / system.FILE
    system.write(path, release, noted(workers.stream(step, pools, "Writing")))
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
    assignment: Assignment, release: Release, size: int, workers: Workers = ONE_PROCESS
) -> list[list[Question]]:
    """The distinct variants of each question, among so many draws."""
    draw = partial(draw_questions, assignment, assignment.course.seed(), release.slots, False)
    pools: list[dict[bytes, Question]] = [{} for _ in release.slots]
    for questions in workers.stream(draw, [f"{_NOBODY} {n}" for n in range(size)], "Drawing"):
        for pool, question in zip(pools, questions, strict=True):
            pool.setdefault(encode([question.prompt, question.parts]), question)
    return [list(pool.values()) for pool in pools]


def _render(
    render: Render, assignment: Assignment, release: Release, seed: str, pool: Sequence[Question]
) -> Rendered:
    try:
        return render(release, pool, Rng(seed, assignment.name, _NOBODY, pool[0].slot.identity))
    except InputError as error:
        raise InputError(f"{assignment.file}, {error}") from None
