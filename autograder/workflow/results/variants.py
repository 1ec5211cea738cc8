"""A variant as it is marked: with the points and keys of today, whatever was printed."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from autograder.question import Question, Scheme, Variant
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import VariantIndex, load_variant


def later_variants(index: VariantIndex, code: str) -> Sequence[str]:
    """Those that have replaced it, if the course's own files may have corrected a key since."""
    if not (index.record.replaced and any(slot.material for slot in index.slots(code))):
        return ()
    codes = index.record.codes_of(index.owner(code))
    return codes[codes.index(code) + 1 :] if code in codes else ()


def variant_to_mark(
    assignment: Assignment,
    scheme: Scheme,
    code: str,
    later: Sequence[str] = (),
    load: Callable[[Assignment, str], Variant] = load_variant,
) -> Variant:
    if not later:
        return scheme.applied_to(load(assignment, code))
    variant, *others = [load_variant(assignment, own) for own in (code, *later)]
    return scheme.applied_to(_with_later_keys(variant, others))


def _with_later_keys(variant: Variant, later: Sequence[Variant]) -> Variant:
    """A course's own kind may have been corrected since. Where a later variant of the same student
    asks the very same, its key is the one that marks.
    """
    corrected = {_asked(q): q for other in later for q in other.questions}
    questions = [
        replace(own, parts=new.parts, solution=new.solution)
        if (new := corrected.get(_asked(own))) and new.slot.material != own.slot.material
        else own
        for own in variant.questions
    ]
    return replace(variant, questions=questions)


def _asked(question: Question) -> str:
    prompts = [question.prompt, *[part.prompt for part in question.parts]]
    return repr([question.slot.id, question.slot.options, question.given, prompts])
