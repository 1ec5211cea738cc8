"""QTI 1.2 as Canvas reads it: one quiz, which draws an item from each of its groups.

An item holds one number or any number of choices, and groups draw independently. So each number is
an item that stands alone, and a question's choices are an item together.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from hashlib import sha256
from pathlib import Path
from xml.etree.ElementTree import Element

from autograder.exact import exact_sum, trimmed
from autograder.files import write_zip
from autograder.formats.quiz.gaps import (
    Abilities,
    Essay,
    Gap,
    Option,
    Pick,
    Typed,
    gap,
    is_typed,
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
)
from autograder.question import Question, Revision
from autograder.rng import Rng

FILE = "qti-quiz.zip"
NEXT = (
    "Import it into Canvas as a QTI .zip file. Its solutions are hidden until you let students see "
    "their responses. Their pictures land in the course's files, so hide that folder."
)

_ABILITIES = Abilities(decimals=4)
_FILES = "%24IMS-CC-FILEBASE%24/images"
_LONGEST_TEXT = 16_384
_GROWTH_OF_A_LINK = 200
_SINGLE = "response1"


def _identifier(revision: Revision) -> str:
    """Canvas overwrites what it has imported under the same one."""
    return (
        "pgm" + sha256(f"{revision.cover.course}\0{revision.assignment}".encode()).hexdigest()[:12]
    )


def write(path: Path, revision: Revision, pools: Iterable[Rendered]) -> None:
    write_zip(path, _members(revision, pools))


def _members(revision: Revision, pools: Iterable[Rendered]) -> Iterator[tuple[str, bytes]]:
    name, markup, groups = _identifier(revision), Markup(_FILES), []
    settings = _settings(revision, markup(revision.cover.intro))
    images: dict[str, None] = {}

    def new(pictures: dict[str, bytes]) -> Iterator[tuple[str, bytes]]:
        for file, content in pictures.items():
            if (place := f"images/{file}") not in images:
                images[place] = None
                yield place, content

    yield from new(markup.pictures)
    for pool in pools:
        groups.append(pool.xml)
        yield from new(pool.pictures)
    section = element("section", element("groups"), ident="root_section")
    shell = element(
        "questestinterop",
        element("assessment", section, ident=name, title=revision.cover.title),
        xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2",
    )
    quiz, meta = f"{name}/{name}.xml", f"{name}/assessment_meta.xml"
    yield quiz, DECLARATION + serialised(shell).replace(b"<groups />", b"".join(groups))
    yield meta, DECLARATION + serialised(settings)
    yield "imsmanifest.xml", DECLARATION + serialised(_manifest(name, quiz, meta, list(images)))


def _settings(revision: Revision, intro: str) -> Element:
    fields = {
        "title": revision.cover.title,
        "description": intro,
        "quiz_type": "assignment",
        "points_possible": trimmed(sum([s.points for s in revision.slots], Fraction(0)), 7),
        "shuffle_answers": "false",
        "allowed_attempts": "1",
        "hide_results": "always",
        "available": "false",
    }
    return element(
        "quiz",
        *[element(tag, value) for tag, value in fields.items()],
        identifier=_identifier(revision),
        xmlns="http://canvas.instructure.com/xsd/cccv1p0",
    )


def _manifest(name: str, quiz: str, meta: str, images: Sequence[str]) -> Element:
    def resource(identifier: str, sort: str, file: str, *more: Element) -> Element:
        listed = element("file", href=file)
        return element("resource", listed, *more, identifier=identifier, type=sort, href=file)

    settings = "associatedcontent/imscc_xmlv1p1/learning-application-resource"
    resources = [
        resource(name, "imsqti_xmlv1p2", quiz, element("dependency", identifierref=f"{name}_meta")),
        resource(f"{name}_meta", settings, meta),
        *[resource(f"{name}_{Path(image).stem}", "webcontent", image) for image in images],
    ]
    return element(
        "manifest",
        element("metadata", element("schema", "IMS Content"), element("schemaversion", "1.1.3")),
        element("organizations"),
        element("resources", *resources),
        identifier=f"{name}_manifest",
        xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1",
    )


def render(revision: Revision, pool: Sequence[Question], rng: Rng) -> Rendered:
    markup, groups, converted = Markup(_FILES), [], []
    first = pool[0]
    for places in _groups(pool):
        letters = "".join(first.parts[place].letter for place in places or ())
        name, items = f"{_identifier(revision)}_{first.id}{letters}", []
        points = exact_sum(
            [first.points(first.parts[n]) for n in places or range(len(first.parts))]
        )
        for number, question in enumerate(pool, start=1):
            asked = places or range(len(question.parts))
            abilities = _ABILITIES._replace(numbers=len(asked) == 1)
            gaps = {place: gap(question, question.parts[place], abilities, rng) for place in asked}
            for place, made in gaps.items():
                if isinstance(made, Pick) and made.converted:
                    converted.append(question.name(question.parts[place]))
            title = f"{question.id}{letters} {question.kind} {number:03}"
            content = _item(question, gaps, trimmed(points, 7), markup)
            items.append(element("item", *content, ident=f"{name}_{number}", title=title))
        worth = element("selection_extension", element("points_per_item", trimmed(points, 7)))
        selection = element("selection", element("selection_number", "1"), worth)
        ordering, title = element("selection_ordering", selection), f"Question {first.number}"
        groups.append(element("section", ordering, *items, ident=name, title=title + letters))
    return Rendered(b"".join(map(serialised, groups)), markup.pictures, converted)


def _groups(pool: Sequence[Question]) -> list[list[int] | None]:
    """The places of the parts that each group asks. None is all, however many a variant has."""
    places = range(len(pool[0].parts))
    if any(len(question.parts) != len(places) for question in pool):
        return [None]
    if len(set(pool[0].slot.marking.weights)) > 1:  # The drop-downs of one item count the same.
        return [[n] for n in places]
    alone = [n for n in places if any(is_typed(q.parts[n], _ABILITIES) for q in pool)]
    together = [n for n in places if n not in alone]
    return [*sorted([[n] for n in alone] + [together] * bool(together))] if alone else [None]


def _item(question: Question, gaps: dict[int, Gap], points: str, markup: Markup) -> list[Element]:
    text, solution = _text(question, gaps, markup), markup(question.solution)
    only, *others = gaps.values()
    responses, conditions, feedback = [], [], []
    if others:
        qtype = "multiple_dropdowns_question"
        share = element("setvar", trimmed(Fraction(100, len(gaps))), varname="SCORE", action="Add")
        for place, made in gaps.items():
            assert isinstance(made, Pick)
            blank, labels = _blank(question, place), _labels(made, place)
            responses.append(_choice(f"response_{blank}", labels, _material(blank, "plain")))
            right = next(label for label, option in labels.items() if option.credit)
            conditions.append(_condition(_is(right, f"response_{blank}"), share))
    elif isinstance(only, Pick):
        qtype, labels = "multiple_choice_question", _labels(only, 0)
        responses.append(_choice(_SINGLE, labels))
        for label, option in labels.items():
            if option.feedback:
                conditions.append(_condition(_is(label), _show(f"{label}_fb")))
                feedback.append(_feedback(f"{label}_fb", markup(option.feedback)))
        conditions.append(_right(_is(next(n for n, option in labels.items() if option.credit))))
    elif isinstance(only, Typed):
        qtype, (centre, margin) = "numerical_question", only.right
        responses.append(_box(fibtype="Decimal"))
        ends = {"vargte": centre - margin, "varlte": centre + margin}
        within = [element(tag, trimmed(end, 20), respident=_SINGLE) for tag, end in ends.items()]
        conditions.append(_right(element("or", _is(trimmed(centre, 20)), element("and", *within))))
    else:
        assert isinstance(only, Essay)
        qtype, solution = "essay_question", solution + markup(only.rubric)
        responses.append(_box())
    if qtype != "multiple_choice_question":
        # Canvas takes every number that is listed as right, and drops a dropdown's feedback.
        solution += "".join(markup.mistakes(question.parts[place]) for place in gaps)
    if solution:
        conditions.insert(0, _condition(element("other"), _show("general_fb")))
        feedback.append(_feedback("general_fb", solution))
    fields = [
        element("qtimetadatafield", element("fieldlabel", label), element("fieldentry", entry))
        for label, entry in {"question_type": qtype, "points_possible": points}.items()
    ]
    score = element("decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    return [
        element("itemmetadata", element("qtimetadata", *fields)),
        element("presentation", _material(text), *responses),
        element("resprocessing", element("outcomes", score), *conditions),
        *feedback,
    ]


def _text(question: Question, gaps: dict[int, Gap], markup: Markup) -> str:
    """A part may build on what earlier ones say, so those are shown too."""
    text = markup(question.prompt)
    for place, part in enumerate(question.parts[: max(gaps) + 1]):
        if place not in gaps:
            aside = '<div style="color: #595959; border-left: 3px solid #bbb; padding-left: 10px">'
            text += f"{aside}{markup.prompt(part)}<p><em>Not asked here.</em></p></div>"
            continue
        text += markup.prompt(part) + how_to_answer(gaps[place])
        text += f"<p>[{_blank(question, place)}]</p>" * (len(gaps) > 1)
    text += how_to_type(list(gaps.values()))
    if len(text) + _GROWTH_OF_A_LINK * text.count("<img ") > _LONGEST_TEXT:
        raise refusal(question, f"Canvas drops a text of more than {_LONGEST_TEXT:,} characters")
    return f"<div>{text}</div>"


def _blank(question: Question, place: int) -> str:
    return f"dropdown_{question.name(question.parts[place])}"


def _labels(made: Pick, place: int) -> dict[str, Option]:
    return {str(1000 * (place + 1) + n): option for n, option in enumerate(made.options)}


def _material(text: str, sort: str = "html") -> Element:
    return element("material", element("mattext", text, texttype=f"text/{sort}"))


def _choice(response: str, labels: dict[str, Option], *blank: Element) -> Element:
    choices = [
        element("response_label", _material(option.text, "plain"), ident=label)
        for label, option in labels.items()
    ]
    rendering = element("render_choice", *choices)
    return element("response_lid", *blank, rendering, ident=response, rcardinality="Single")


def _box(**sort: str) -> Element:
    rendering = element("render_fib", element("response_label", ident="answer1"), **sort)
    return element("response_str", rendering, ident=_SINGLE, rcardinality="Single")


def _is(value: str, response: str = _SINGLE) -> Element:
    return element("varequal", value, respident=response)


def _condition(test: Element, effect: Element, go_on: str = "Yes") -> Element:
    return element("respcondition", element("conditionvar", test), effect, **{"continue": go_on})


def _right(test: Element) -> Element:
    return _condition(test, element("setvar", "100", action="Set", varname="SCORE"), "No")


def _show(feedback: str) -> Element:
    return element("displayfeedback", feedbacktype="Response", linkrefid=feedback)


def _feedback(name: str, text: str) -> Element:
    return element("itemfeedback", element("flow_mat", _material(text)), ident=name)
