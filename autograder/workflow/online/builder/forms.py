"""Which fields a course, an assignment and a question have."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, get_type_hints
from zoneinfo import available_timezones

from msgspec import Struct, structs
from msgspec.inspect import Metadata, StrType, VarTupleType

from autograder.authoring.conventions import CONVENTIONS
from autograder.authoring.kind import Kind
from autograder.authoring.options import Option
from autograder.authoring.own_keys import Slips
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.toml_files import (
    AssignmentSettings,
    CourseSettings,
    LatePolicy,
    Request,
    lower_keys,
)
from autograder.workflow.online.builder.fields import Field, Form, Widget, alternatives
from autograder.workflow.online.builder.models import model_names

PROSE = ("text", "solution")
"""The options that hold an instructor's own paragraphs."""

_MARKDOWN = "Markdown, with formulas between dollar signs."
_YES_OR_NO = {"No": False, "Yes": True}
_NEEDED = {"choice": ("text", "options", "key"), "number": ("text", "key"), "fixed": ("query",)}
_HINTS_FOR_WRITTEN = {
    "text": f"{_MARKDOWN} If left empty, each student gets a proof on a graph of their own.",
    "rubric": "What earns the marks, a line for each, as in: States the rule (2 points).",
}


@cache
def _types(schema: type[Struct]) -> dict[str, Any]:
    return get_type_hints(schema, include_extras=True)


def _of(
    schema: type[Struct], name: str, label: str, widget: Widget, hint: str = "", **more: Any
) -> Field:
    default = next(own.default for own in structs.fields(schema) if own.name == name)
    return Field((name,), label, widget, hint, default, _types(schema)[name], **more)


def _late_fields() -> list[Field]:
    """A 0 is written too, as any of them makes a policy."""
    fields = [
        _of(
            LatePolicy,
            "percent_per_day",
            "Penalty for each day",
            "number",
            "Per cent of the points.",
        ),
        _of(
            LatePolicy,
            "days",
            "Days of late work",
            "number",
            "Or until the penalty leaves nothing.",
        ),
        _of(LatePolicy, "grace_minutes", "Minutes of grace", "number"),
    ]
    return [replace(own, keys=("late", *own.keys), default=None) for own in fields]


def course_form(table: dict[str, Any]) -> Form:
    zones = {name: name for name in _zones()}
    hint = "Dates are on this zone's clocks, so a change moves every deadline."
    general = [
        _of(CourseSettings, "title", "Title", "line"),
        _of(CourseSettings, "time_zone", "Time zone", "select", hint, choices=zones),
        _of(CourseSettings, "paper", "Paper", "select", choices={"A4": "a4", "Letter": "letter"}),
    ]
    conventions = [
        replace(_of_option(name, option), keys=("conventions", name))
        for name, option in CONVENTIONS.items()
    ]
    hint = "Students then also practise on this course's kinds, wordings and models."
    own = Field(("practice", "own_material"), "Practice on own material", "select", hint, False)
    general.append(replace(own, choices=_YES_OR_NO))
    return Form(table, {"": general, "Late work": _late_fields(), "Conventions": conventions})


@cache
def _zones() -> list[str]:
    return sorted({"UTC", *available_timezones()} - {"localtime"})


def assignment_form(course: CourseFolder, table: dict[str, Any]) -> Form:
    def of(name: str, label: str, widget: Widget, hint: str = "", **more: Any) -> Field:
        return _of(AssignmentSettings, name, label, widget, hint, **more)

    zone = course.zone()
    general = [
        of("title", "Title", "line"),
        of("opens", "Opens", "date", "Until this is set, students do not see it.", zone=zone),
        of("due", "Due", "date", f"Both are on the clocks of {zone}.", zone=zone),
        of("duration", "Duration", "number", "In minutes."),
        of("round_to", "Round partial scores to", "number", "Such as 0.5."),
        of("intro", "Introduction", "text", _MARKDOWN),
    ]
    exam = [
        of("exam", "A paper for each student", "select", choices=_YES_OR_NO),
        of("versions", "Or shared versions", "number", "4 gives the papers A to D."),
        of("cover_page", "Keep questions off the cover", "select", choices=_YES_OR_NO),
    ]
    late = "Late work, in place of the course's policy"
    return Form(table, {"": general, "Exam on paper": exam, late: _late_fields()})


def question_form(course: CourseFolder, kinds: Sequence[Kind], table: dict[str, Any]) -> Form:
    def of(name: str, label: str, widget: Widget, hint: str = "", **more: Any) -> Field:
        return _of(Request, name, label, widget, hint, **more)

    conventions = lower_keys(course.settings().conventions, "conventions")
    options = {name: option for kind in kinds for name, option in kind.options.items()}
    for name, option in [pair for kind in kinds for pair in kind.options.items()]:
        if option.default != options[name].default:  # Then any value has to be written.
            options[name] = option._replace(default=None)
    is_typed_in = kinds[0].topic == "fixed"
    needed = _NEEDED[kinds[0].name] if is_typed_in else ()
    own = [
        replace(
            _of_option(name, option._replace(default=conventions.get(name, option.default))),
            is_needed=name in needed,
        )
        for name, option in options.items()
        if name != "model"
    ]
    if kinds[0].topic == "open":
        own = [replace(field, hint=_HINTS_FOR_WRITTEN.get(field.name, field.hint)) for field in own]
    model = _model_fields(course) if "model" in options else []
    model += [field for field in own if field.name == "tables"]
    if "query" in needed:  # It cannot do without a model, so that is not folded away.
        own, model = model + own, []
    hint = "One number, or one for each part, as in 1.5, 1, 0.5."
    size = [of("points", "Points", "points", hint)]
    if not is_typed_in:
        size.append(of("count", "How many", "number", "Each is drawn anew, and has these points."))
    size += _parts_field(kinds)
    rules = {"No": False, "Each part": "parts", "The whole question": True}
    marking = [
        of("all_or_nothing", "All or nothing", "select", choices=rules),
        of("round_to", "Round partial scores to", "number", "In place of the assignment's step."),
        *_credit_fields(kinds, lower_keys(table, "question")),
    ]
    looks = [
        of("title", "Title", "line", "In place of the kind's."),
        of("minutes", "Minutes", "number", "In place of the kind's estimate."),
        of("working_cm", "Room for working", "number", "On paper, in centimetres."),
        of("wording", "Wording", "text", f"In place of the question's words. {_MARKDOWN}"),
    ]
    groups = {
        "": [field for field in own if field.name not in (*CONVENTIONS, "tables")] + size,
        "Your own network": model,
        "Partial credit": marking,
        "Title, time and wording": looks,
        "Conventions": [field for field in own if field.name in CONVENTIONS],
    }
    return Form(table, groups)


def _of_option(name: str, option: Option) -> Field:
    types = alternatives(option.annotation)
    described = [t.extra_json_schema or {} for t in types if isinstance(t, Metadata)]
    hint = next((f"{d['description'].rstrip('.')}." for d in described if "description" in d), "")
    label = name.replace("_", " ").capitalize()
    field = Field((name,), label, "toml", hint, option.default, option.annotation)
    if option.choices:
        choices = {str(choice): choice for choice in option.choices}
        is_boolean = isinstance(option.choices[0], bool)
        return replace(field, widget="select", choices=_YES_OR_NO if is_boolean else choices)
    if option.annotation is Slips:
        hint = "Wrong answers that get feedback of their own. Saving gives you two more rows."
        return replace(field, widget="mistakes", hint=hint)
    if any(isinstance(t, VarTupleType) and _takes_text(t.item_type) for t in types):
        return replace(field, widget="lines", hint=f"{hint} One on each line.".strip())
    if any(isinstance(t, StrType) for t in types):
        return replace(field, widget="text" if name in PROSE else "line")
    return replace(field, widget="number") if field.number else field


def _takes_text(type_: Any) -> bool:
    return any(isinstance(own, StrType) for own in getattr(type_, "types", [type_]))


def _model_fields(course: CourseFolder) -> list[Field]:
    names = {name: name for name in model_names(course)}
    hint = "A story, such as house_alarm, or a file of the course."
    return [
        Field(("model",), "Model", hint=hint, choices=names),
        Field(("graph",), "Or a graph", hint="Its edges, as in Rain -> Wet, Sprinkler -> Wet."),
    ]


def _parts_field(kinds: Sequence[Kind]) -> list[Field]:
    parts = {name.lower(): name for kind in kinds for name in kind.parts}
    if len(parts) < 2 or kinds[0].topic in ("fixed", "open"):
        return []
    optional = [name for kind in kinds for name in kind.optional_parts]
    usual = f"all but {', '.join(optional)}" if optional else "all that the options allow"
    return [Field(("parts",), "Parts", "checks", f"With none ticked: {usual}.", choices=parts)]


def _credit_fields(kinds: Sequence[Kind], table: Mapping[str, Any]) -> list[Field]:
    names = [name for kind in kinds for name in kind.wording.named("Mistake")]
    for key in ("mistakes", "credit"):
        names += table[key] if isinstance(table.get(key), dict) else ()
    share = _types(Request)["credit"].__args__[1]
    hint = "The share of the part's points, from 0 to 1."
    return [
        Field(("credit", name), f"Credit for {name}", "number", hint, annotation=share)
        for name in dict.fromkeys(names)
    ]
