"""The kinds that an assignment can ask."""

from collections import defaultdict
from typing import NamedTuple

from autograder.authoring.bank import Bank
from autograder.authoring.kind import Kind
from autograder.errors import InputError
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.online.builder.files import in_words

_TYPED_IN = {
    "choice": "Multiple choice",
    "number": "A number",
    "fixed": "Queries on your own network",
    "written": "A proof or an explanation",
}
_HEADINGS = {
    "fixed": "Type in your own",
    "open": "Type in your own",
    "course": "This course's kinds",
    "probability": "Probability",
    "structure": "Graphs and factorisations",
    "independence": "Independence and d-separation",
    "inference": "Inference, sampling and learning",
    "undirected": "Undirected models",
    "continuous": "Continuous models",
    "families": "Families of models",
    "code": "Programming",
}


class Entry(NamedTuple):
    name: str
    title: str
    summary: str
    words: str
    """All that a search looks at."""
    is_found: bool = True
    is_typed_in: bool = False
    is_broken: bool = False


def title_of(kind: Kind) -> str:
    if kind.topic != "course" and kind.name in _TYPED_IN:
        return _TYPED_IN[kind.name]
    return kind.wording.line("Title") or kind.name


def catalogue(course: CourseFolder, wanted: str) -> dict[str, list[Entry]]:
    """Under the heading of each topic. Those are found that have all the words that are wanted."""
    bank = Bank(course.root)
    entries: dict[str, list[Entry]] = defaultdict(list, {h: [] for h in _HEADINGS.values()})
    for name in bank.names():
        try:
            kind = bank.kind(name)
        except InputError as error:
            broken = Entry(name, name, in_words(course, error), name, is_broken=True)
            entries[_HEADINGS["course"]].append(broken)
            continue
        heading, title = _HEADINGS.get(kind.topic, kind.topic), title_of(kind)
        words = " ".join([name, title, heading, *kind.description.split()]).lower()
        is_found = all(word in words for word in wanted.lower().split())
        is_typed_in = kind.topic == "fixed"
        entries[heading].append(Entry(name, title, kind.summary, words, is_found, is_typed_in))
    return {heading: listed for heading, listed in entries.items() if listed}
