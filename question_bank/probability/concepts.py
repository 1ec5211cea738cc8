"""Decide whether statements about the ideas behind graphical models are true or false.

The statements come from concepts.toml, each with its reason or counterexample. Unless one subject
is chosen, each has a different subject, and one is on whether a graph can prove dependence.
Everyone gets the same mix of easy, middling and hard statements. Their truth and difficulty are
model-labelled; the tests also check the truth of 67 of the 80 by computation.
"""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from autograder.authoring import (
    Ask,
    Draft,
    Rng,
    YesNo,
    between,
    check_options,
    described,
    mixed_truths,
    require,
)
from autograder.pgm import DAG, Graph, UndirectedGraph

Subject = Literal[
    "all",
    "probability",
    "directed",
    "undirected",
    "hammersley-clifford",
    "d-separation",
    "faithfulness",
    "parameters",
    "hidden",
]
TRAP = "faithfulness"


class Concept(NamedTuple):
    text: str
    holds: bool
    difficulty: int
    reason: str
    arrows: Sequence[str] = ()
    links: Sequence[str] = ()

    @property
    def graph(self) -> Graph | None:
        edges, build = (self.arrows, DAG) if self.arrows else (self.links, UndirectedGraph)
        return build(sorted(set("".join(edges))), edges) if edges else None


_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
DEFINITIONS: dict[str, str] = _DATA.pop("definitions")
POOL = {name: [Concept(**entry) for entry in entries.values()] for name, entries in _DATA.items()}


def draw(
    rng: Rng,
    *,
    statements: Annotated[int, between(2, 8, "Statements to decide")] = 5,
    subject: Annotated[Subject, described("The subject of every statement, or all")] = "all",
) -> Draft:
    check_options(subject == "all" or statements <= 6, "one subject allows at most 6 statements.")
    subjects: list[str] = [subject] * statements
    if subject == "all":
        subjects = rng.shuffled([TRAP, *rng.sample(sorted(POOL.keys() - {TRAP}), statements - 1)])
    chosen: list[Concept] = []
    parts: list[Ask] = []
    truths, levels = mixed_truths(rng.steady(), statements), rng.shuffled(mix(subject, statements))
    for name, holds, level in zip(subjects, truths, levels, strict=True):
        unused = [concept for concept in POOL[name] if concept not in chosen]
        fitting = [c for c in unused if c.holds == holds and c.difficulty == level]
        require(fitting, "each subject has a statement of the difficulty that it was given")
        chosen.append(rng.choice(fitting))
        wrong = {"open-path-as-dependence": not holds} if name == TRAP else {}
        minutes = (1 + level) / 2 + (0 if parts else 1)
        parts.append(Ask("statement", YesNo(holds), wrong, minutes=minutes, concept=chosen[-1]))
    texts = [concept.text for concept in chosen]
    definitions = [meaning for term, meaning in DEFINITIONS.items() if term in " ".join(texts)]
    given = {"statements": texts, "definitions": definitions}
    return Draft(*parts, given=given, work=sum(levels), concepts=chosen, definitions=definitions)


def mix(subject: Subject, statements: int) -> list[int]:
    """The difficulties that everyone gets: evenly spaced among those of the subject's pool."""
    names = POOL if subject == "all" else [subject]
    levels = sorted(c.difficulty for name in names for c in POOL[name] if c.holds)
    return [levels[(2 * n + 1) * len(levels) // (2 * statements)] for n in range(statements)]
