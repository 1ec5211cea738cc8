"""A variant as it is marked: with the points and keys of today, whatever was printed."""

from collections.abc import Callable, Sequence

from autograder.question import Scheme, Variant
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import VariantIndex, load_variant
from autograder.workflow.marking.assess import with_later_keys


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
    return scheme.applied_to(with_later_keys(variant, others))
