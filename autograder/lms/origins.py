"""What a learning system says of a file: whose it is, when it came, and where feedback goes."""

from collections.abc import Iterable

from autograder.lms import blackboard, brightspace, canvas, gradescope, moodle
from autograder.lms.identity import Label, Origin, Record

__all__ = ["Origin", "Origins", "Record", "read_record"]

_LONGEST_PART = 1000


class Origins:
    def __init__(self, records: Iterable[Record]) -> None:
        systems: dict[str, list[Record]] = {"moodle": [], "blackboard": [], "gradescope": []}
        for record in records:
            systems.setdefault(record.system, []).append(record)
        self._exported = {
            record.folder + key: entry
            for record in systems["gradescope"]
            for key, entry in record.entries.items()
        }
        self._folders = moodle.Folders(systems["moodle"])
        self._attempts = blackboard.Attempts(systems["blackboard"])

    def of(self, name: str) -> Origin | None:
        """The outermost label decides, as whatever follows it is of the student's choosing."""
        parts = name.split("/")
        for depth, part in enumerate(parts):
            if origin := self._exported.get("/".join(parts[: depth + 1])):
                return origin if origin.who else None
            if found := self._label(part[:_LONGEST_PART]):
                return found.origin
            exported = depth and gradescope.EXPORT.fullmatch(parts[depth - 1])
            if exported and gradescope.SUBMISSION.fullmatch(part):
                break
        return None

    def _label(self, part: str) -> Label | None:
        attempt = self._attempts.label(part)
        labels = [attempt, self._folders.label(part), brightspace.label(part)]
        # Blackboard's hw_1_123456_attempt_… starts like a name of Canvas's. The receipt tells.
        if not (attempt and self._attempts.has_receipt(part[: attempt.length])):
            labels.append(canvas.label(part))
        return min(filter(None, labels), key=lambda found: found.length, default=None)


def read_record(name: str, content: bytes) -> Record | None:
    """The side file of a system, or None for anything else, such as a student's copy of one.

    Raises InputError for Gradescope metadata that is damaged or past a limit.
    """
    if not name.lower().endswith((".yml", ".csv", ".tsv", ".txt", ".html")):
        return None
    *parents, file = name.split("/")
    folder, bare = name.removesuffix(file), Origins(())
    if bare.of(folder) or any(gradescope.SUBMISSION.fullmatch(part) for part in parents):
        return None
    if origin := bare.of(file):
        may_be_receipt = origin.system in ("blackboard", "canvas")
        return blackboard.read_receipt(folder, file, content) if may_be_receipt else None
    return (
        gradescope.read_metadata(folder, file, content)
        or brightspace.read_index(folder, file, content)
        or moodle.read_worksheet(folder, file, content)
    )
