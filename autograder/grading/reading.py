"""From what a notebook says about a part to one value, a blank, or a reason for review."""

import ast
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from string import ascii_lowercase
from typing import Any, NamedTuple

from msgspec.structs import replace

from autograder.answers import Answer, Function, RefusedError, UnreadableError, Written
from autograder.answers.nodes import OfNodes
from autograder.answers.written import LONGEST_TEXT
from autograder.grading.echo import is_own_cell
from autograder.grading.effects import parse
from autograder.grading.held import Held
from autograder.grading.renamed import renamed_functions, stub_pattern
from autograder.grading.responses import Response, Sheet

_SHOWN = 5
_NOTHING = Response()
_A_PICTURE = "(a picture)"
_LABELLED = re.compile(r"\w+ ?=(?![=>])")
_CALL = re.compile(r"[\w.]{2,}\(")
# `or` is missing on purpose: a run would make `True or False` a plain True.
_CODE = (
    *(ast.Call, ast.Subscript, ast.Attribute, ast.comprehension, ast.Lambda, ast.JoinedStr),
    *(ast.IfExp, ast.Not, ast.Compare, ast.Pow, ast.FloorDiv, ast.Mod),
)


class Reading(NamedTuple):
    typed: Sequence[str] = ()
    value: Any = None
    doubt: str = ""
    """Why staff have to look. With neither a doubt nor a value, the part is blank."""
    source: str = "typed"
    """Where the value came from: typed, run or saved output."""
    if_right: Sequence[tuple[str, Any]] = ()
    """Values, with their sources, that settle the doubt if they are right."""
    staff: str = ""
    """What staff can do about the doubt."""
    needs_run: bool = False


def read_typed(answers: Mapping[str, Answer], sheet: Sheet) -> dict[str, Reading]:
    """Each part, as far as its text tells."""
    readings = {}
    for name, answer in answers.items():
        response = sheet.responses.get(name, _NOTHING)
        if isinstance(answer, Written):
            readings[name] = _read_written(name, sheet)
            continue
        if isinstance(answer, Function):
            reading = _read_function(name, answer, response, sheet)
        else:
            reading = _read_response(answer, response, sheet, name in sheet.saved)
        readings[name] = reading if reading.typed else _read_blank(name, answers, sheet)
    return readings


def _read_blank(name: str, answers: Mapping[str, Answer], sheet: Sheet) -> Reading:
    question = name.rstrip(ascii_lowercase)
    if sheet.responses.get(name, _NOTHING).is_from_form:
        return Reading()
    if question not in answers and (whole := sheet.responses.get(question)) and whole.typed:
        return Reading(
            distinct(whole.typed), doubt=f"The answer is given to {question}, not to {name}."
        )
    if isinstance(answer := answers[name], Function):
        found = renamed_functions(name, answers, sheet)
        doubt = f"The function {answer.name} is empty, but one in another cell may be meant for it."
        return (
            Reading(distinct([f"def {own}" for own in found]), doubt=doubt) if found else Reading()
        )
    return Reading(distinct(sheet.dynamic), needs_run=True) if sheet.dynamic else Reading()


def unanswered(answer: Answer, dropped: Sequence[Held]) -> Reading:
    """A part that is blank, given what earlier attempts held for it."""
    texts = next((held.texts or held.all_texts for held in dropped if held.all_texts), ())
    shown = (
        [_start(text) for text in texts[:_SHOWN]]
        if isinstance(answer, Written)
        else distinct(texts)
    )
    verb = "answers" if any(held.is_in_place for held in dropped) else "may answer"
    return Reading(shown, doubt=f"An earlier attempt {verb} this part, and the last one does not.")


def _read_response(answer: Answer, response: Response, sheet: Sheet, has_output: bool) -> Reading:
    if response.continued:
        response = _with_whole_texts(answer, response)
    in_code = response.typed + response.computed
    # Beside an answer in code, prose that cannot be read is the student's working.
    prose = [text for text in response.written if not in_code or answer.reading(text) is not None]
    if not (in_code or prose):
        stray = [text for text in response.stray if text and answer.reading(text) is not None]
        return Reading(distinct(stray), doubt="This stands beside the answer's line, not on it.")
    shown, values, unread = distinct(in_code + prose), set(), ""
    needs_run = bool(response.computed)
    for text in dict.fromkeys(response.typed + prose):
        try:
            values.add(answer.read(text))
        except RefusedError as error:
            return Reading(shown, doubt=f"Not readable. {error}")
        except UnreadableError as error:
            needs_run |= text in response.typed and _is_code(text)
            needs_run |= text in response.typed and _is_variable(text, sheet, has_output)
            unread = f"Not readable. {error} {_advice(answer, text in response.typed)}".rstrip()
    if needs_run and prose:
        return Reading(shown, doubt="The notebook answers this part both in code and in text.")
    if needs_run:
        return Reading(shown, needs_run=True)
    if unread or len(values) > 1:
        return Reading(shown, doubt=unread or "The notebook gives different answers to this part.")
    return Reading(shown, values.pop())


def _advice(answer: Answer, is_in_code: bool) -> str:
    """Python is of no use to someone who writes in a form."""
    if not answer.hint:
        return ""
    return f"Answer with {answer.example}." if is_in_code else answer.hint


def _with_whole_texts(answer: Answer, response: Response) -> Response:
    wholes: dict[str, list[str]] = {}
    for first, *below in dict.fromkeys(response.continued):
        whole = "\n".join([first, *continuation(answer, first, below)])
        wholes.setdefault(first, []).append(whole)
    # A second cell may have the same first line, and stop there.
    alone = Counter(response.typed + response.written)
    alone -= Counter([lines[0] for lines in response.continued])
    for first in alone:
        wholes.setdefault(first, []).append(first)
    typed, written = (
        [whole for text in dict.fromkeys(texts) for whole in wholes[text]]
        for texts in (response.typed, response.written)
    )
    return replace(response, typed=typed, written=written)


def continuation(answer: Answer, first: str, below: Sequence[str]) -> Sequence[str]:
    """Those of the lines below an answer that belong to it, as when edges stand one to a line."""
    is_readable = answer.reading(first) is not None
    if not is_readable and _is_code(first):
        return ()
    if not isinstance(answer, OfNodes):
        is_completed = not is_readable and answer.reading("\n".join([first, *below])) is not None
        return below if is_completed else ()
    # To mark only the first lines would be to mark what the student did not say.
    for count in range(len(below), 0, -1):
        line = below[count - 1]
        is_statement = _LABELLED.match(line) and not _LABELLED.match(first)
        if not (is_statement or _calls_code(answer, line)) and answer.may_go_on_with(line):
            return below[:count]
    return ()


def _calls_code(answer: Answer, line: str) -> bool:
    return "(" in line and answer.reading(line) is None and bool(_CALL.match(line))


def _read_function(name: str, answer: Function, response: Response, sheet: Sheet) -> Reading:
    stub = stub_pattern(answer.name)
    own_cells = [stub.sub("", code) for code in sheet.code if is_own_cell(code, name)]
    written = definitions(answer.name, sheet) or [code for code in own_cells if "def " in code]
    shown = [f"def {answer.name}"] if written else []
    shown += [
        text
        for text in response.typed + response.computed
        if not text.endswith(f"= {answer.name}") and text != answer.name
    ]
    return Reading(distinct(shown), needs_run=bool(shown))


def _read_written(name: str, sheet: Sheet) -> Reading:
    """It is blank only if nothing in the notebook could be the answer."""
    if text := written_text(name, sheet) or _A_PICTURE * (name in sheet.essays.pictured):
        return Reading([_start(text)], _start(text))
    if name not in sheet.essays.texts or sheet.essays.others - {name}:
        return Reading(doubt="No answer is in its place, but it may be elsewhere in the notebook.")
    return Reading()


def _start(text: str) -> str:
    return text[:LONGEST_TEXT] + " … (it goes on in the notebook)" * (len(text) > LONGEST_TEXT)


def written_text(name: str, sheet: Sheet) -> str:
    """All that stands in a written part's place, or is assigned to its name."""
    text, response = sheet.essays.texts.get(name, ""), sheet.responses.get(name, _NOTHING)
    elsewhere = [t for t in response.typed + response.written + response.computed if t not in text]
    return "\n\n".join([text, *elsewhere]).strip()


def definitions(function: str, sheet: Sheet) -> list[str]:
    return [code for code in sheet.code if defines(function, code)]


def defines(function: str, code: str) -> bool:
    """Whether the cell defines the function, with something in it."""
    header = rf"(?m)^[ \t]*def {function} ?\(|^{function} ?="
    return function in code and bool(re.search(header, stub_pattern(function).sub("", code)))


def _is_variable(text: str, sheet: Sheet, has_output: bool) -> bool:
    """A name that no sound code binds: it had a value once, or its own line has a fault."""
    if not text.isidentifier():
        return False
    assigned = re.compile(rf"^[ \t]*{text} ?=", re.MULTILINE)
    return has_output or text[0] == "_" or any(map(assigned.search, sheet.code))


def _is_code(text: str) -> bool:
    tree = parse(text)
    return tree is not None and any(
        isinstance(node, _CODE)
        or (isinstance(node, ast.BinOp) and isinstance(node.left, ast.List | ast.Set))
        for node in ast.walk(tree)
    )


def distinct(texts: Sequence[str]) -> list[str]:
    """A few of them, each short enough to show."""
    return [t if len(t) <= 300 else t[:300] + "…" for t in list(dict.fromkeys(texts))[:_SHOWN]]
