"""Moodle XML: a category for each pool, and a Cloze question or an essay for each variant."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import floor, gcd, lcm
from pathlib import Path
from xml.etree.ElementTree import Element

from autograder.document import Document
from autograder.exact import trimmed
from autograder.files import replacing
from autograder.formats.quiz.gaps import (
    Abilities,
    Essay,
    Gap,
    Pick,
    Ticks,
    Typed,
    Window,
    gap,
    refusal,
)
from autograder.formats.quiz.markup import (
    DECLARATION,
    Markup,
    Rendered,
    element,
    how_to_answer,
    how_to_type,
    serialised,
    words,
)
from autograder.question import Question, Revision
from autograder.rng import Rng

FILE = "moodle-quiz.xml"
NEXT = (
    "Import it into a question bank. Add one random question from each category to a quiz, and "
    "give it the points in the category's name. Show feedback only after the quiz has closed."
)

_ABILITIES = Abilities(ticks=True)
_FILES = "@@PLUGINFILE@@"
# Moodle finds gaps and placeholders by their braces, and its MathJax filter escapes any tag that
# lies between two. A tilde in a gap has no escape.
_ENTITIES = str.maketrans({sign: f"&#{ord(sign)};" for sign in "{}~"})


def write(path: Path, revision: Revision, pools: Iterable[Rendered]) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(DECLARATION + b"<quiz>\n" + _category(revision.assignment))
        if revision.cover.intro:
            intro = _document("questiontext", revision.cover.intro)
            file.write(serialised(_question("description", "Introduction", intro)))
        file.writelines(pool.xml for pool in pools)
        file.write(b"</quiz>\n")


def render(revision: Revision, pool: Sequence[Question], rng: Rng) -> Rendered:
    first, converted = pool[0], []
    points = f"{trimmed(first.slot.points, 5)} point{'s' * (first.slot.points != 1)}"
    pieces = [_category(revision.assignment, f"Question {first.number:0>2} ({points})")]
    for number, question in enumerate(pool, start=1):
        gaps = [gap(question, part, _ABILITIES, rng) for part in question.parts]
        for part, made in zip(question.parts, gaps, strict=True):
            converted += [question.name(part)] * (isinstance(made, Pick) and made.converted)
        name = f"{revision.assignment} {question.id} {question.kind} {number:03}"
        pieces.append(serialised(_variant(name, question, gaps)))
    return Rendered(b"".join(pieces), {}, converted)


def _category(*names: str) -> bytes:
    path = element("text", "/".join(["$course$", "top", *names]))
    return serialised(element("question", element("category", path), type="category"))


def _question(qtype: str, name: str, *fields: Element) -> Element:
    return element("question", element("name", element("text", name)), *fields, type=qtype)


def _field(tag: str, text: str, markup: Markup) -> Element:
    files = [
        element("file", b64encode(content).decode(), name=name, path="/", encoding="base64")
        for name, content in markup.pictures.items()
    ]
    return element(tag, element("text", text), *files, format="html")


def _document(tag: str, document: Document) -> Element:
    markup = Markup(_FILES)
    return _field(tag, markup(document).translate(_ENTITIES), markup)


def _variant(name: str, question: Question, gaps: Sequence[Gap]) -> Element:
    asking, solving = Markup(_FILES), Markup(_FILES)
    text = (asking(question.prompt) + how_to_type(gaps)).translate(_ENTITIES)
    solution = solving(question.solution)
    qtype, fields = "cloze", [element("defaultgrade", trimmed(question.slot.points, 7))]
    for part, made, weight in zip(question.parts, gaps, _weights(question), strict=True):
        text += (asking.prompt(part) + how_to_answer(made)).translate(_ENTITIES)
        if isinstance(made, Essay):
            qtype = "essay"
            fields += [element("responseformat", "editor"), _document("graderinfo", made.rubric)]
        else:
            text += f"<div>{{{weight}:{_cloze(made)}}}</div>"
        if isinstance(made, Ticks):
            solution += solving.mistakes(part)
    feedback = _field("generalfeedback", solution.translate(_ENTITIES), solving)
    return _question(qtype, name, _field("questiontext", text, asking), feedback, *fields)


def _weights(question: Question) -> list[int]:
    """They are whole numbers. A quiz scales them to the mark that it gives the question."""
    points = [question.points(part) for part in question.parts]
    if not any(points):
        return [1] * len(points)
    if not all(points):
        raise refusal(question, "Moodle gives every part some points")
    common = lcm(*[own.denominator for own in points])
    weights = [int(own * common) for own in points]
    return weights if common == 1 else [weight // gcd(*weights) for weight in weights]


def _cloze(made: Typed | Pick | Ticks) -> str:
    if isinstance(made, Typed):
        # The first window that holds the answer counts.
        wrong = [f"%0%{_window(window)}{_feedback(why)}" for window, why in made.mistakes]
        return "NUMERICAL:" + "~".join([f"={_window(made.right)}", *wrong])
    alternatives = [
        _credit(option.credit) + _in_gap(words(option.text)) + _feedback(option.feedback)
        for option in made.options
    ]
    return f"{'MRH' if isinstance(made, Ticks) else 'MCV'}:{'~'.join(alternatives)}"


def _window(window: Window) -> str:
    return f"{trimmed(window.centre, 20)}:{trimmed(window.margin, 20)}"


def _credit(credit: Fraction) -> str:
    """Right options share the mark. A cost is rounded up, so that ticking all leaves nothing."""
    return "=" if credit > 0 else f"%{trimmed(Fraction(floor(credit * 10**7), 10**5), 5)}%"


def _feedback(explanation: Document) -> str:
    # A gap has no files.
    return f"#{_in_gap(Markup(None)(explanation))}" if explanation else ""


def _in_gap(text: str) -> str:
    """Moodle decodes entities once, and then unescapes `\\#`."""
    return text.translate(_ENTITIES).replace("&", "&amp;").replace("#", r"\#")
