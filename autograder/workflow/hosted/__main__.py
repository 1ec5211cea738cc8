"""`mark ROOT` writes results.json; `rehearse ROOT` fails unless this Python can mark."""

import sys
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from autograder.answers import Function, Written
from autograder.files import write_atomically
from autograder.grading.cells import Cell
from autograder.grading.marks import total
from autograder.grading.responses import find_responses
from autograder.workflow.hosted import results
from autograder.workflow.hosted.bundle import bundled_variant, hashed, load_bundle
from autograder.workflow.hosted.upload import examine
from autograder.workflow.hosted.verdict import echoed, marked

_MOST_LISTED = 20


class _User(Struct):
    email: str | None = None


class _Metadata(Struct):
    users: list[_User] = []


def grade(root: Path) -> dict[str, Any]:
    bundle = load_bundle(root / "source")
    upload = examine(root / "submission", bundle.owners)
    unused = [f"{name}: {why}" for name, why in islice(upload.unused.items(), _MOST_LISTED)]
    if upload.doubt:
        return results.unmarked([upload.doubt, *unused])
    variant = bundled_variant(root / "source", upload.variant)
    pairs = marked(variant, upload.sheets, bundle.amendments)
    marks = [mark for _, mark in pairs]
    users = msgspec.json.decode(
        (root / "submission_metadata.json").read_bytes(), type=_Metadata
    ).users
    senders = {hashed(bundle.salt, user.email or "") for user in users}
    if senders.isdisjoint(bundle.owners[variant.code]):
        is_known = any(not senders.isdisjoint(owners) for owners in bundle.owners.values())
        problem = (
            f"Variant {variant.code} is someone else's. Upload the notebook that you were given."
            if is_known
            else f"Your e-mail address on Gradescope is not on the roster of {bundle.title}."
        )
        return results.unmarked([problem], f"Its owner would get {results.so_far(marks)} for it.")
    echoes = echoed(variant, upload.sheets)
    tests = [results.how_it_was_read(variant.code, echoes)]
    holds = []
    if any(".ipynb" in name.lower() for name in upload.unused):
        holds.append("A notebook could not be used, and it may be the one that should count.")
    if len(senders) > 1:
        holds.append("A group handed in one member's variant. Staff decide for whom it counts.")
    if unused:
        tests.append(results.visible("Files that were not used", unused, passed=not holds))
    pending = [mark.name for mark in marks if mark.status == "review"]
    if pending or holds:
        tests = [*results.waiting(marks, holds), *tests]
    tests += [results.scored(part, mark) for part, mark in pairs]
    status = "review" if pending or holds else "graded"
    page = results.results(tests, total(marks), status=status, variant=variant.code, review=pending)
    if holds or any(echo.name in pending and results.needs_staff(echo) for echo in echoes):
        page |= results.NOT_FINAL
    return page


def rehearse(source: Path) -> None:
    """A fault should stop the image from being built, not turn up among the marks."""
    for code in islice(load_bundle(source).owners, 20):
        variant = bundled_variant(source, code)
        keys = {
            n: a.key_text()
            for n, a in variant.answers.items()
            if not isinstance(a, Written | Function)
        }
        sheet = find_responses([Cell(True, f"{name} = {key}") for name, key in keys.items()])
        for _, mark in marked(variant, [sheet], []):
            if mark.name in keys and mark.status != "correct":
                sys.exit(
                    f"Python {sys.version} marks the key of {code}, {mark.name} {mark.status}."
                )
    print("The keys earn full marks.")


if __name__ == "__main__":
    action, root = sys.argv[1], Path(sys.argv[2])
    if action == "rehearse":
        rehearse(root / "source")
    else:
        write_atomically(root / "results" / "results.json", msgspec.json.encode(grade(root)))
