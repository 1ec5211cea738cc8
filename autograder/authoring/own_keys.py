"""Keys and mistakes that an instructor writes into an assignment file."""

from fractions import Fraction
from typing import Annotated, TypedDict

from autograder.answers import UnreadableError
from autograder.answers.arithmetic import evaluate
from autograder.authoring.options import described
from autograder.errors import InputError


class Slip(TypedDict):
    answer: str | int | float
    feedback: str


Slips = Annotated[
    dict[str, Slip], described('Write mistakes.name = { answer = 0.5, feedback = "Why not." }.')
]


def typed_number(value: object, what: str) -> Fraction:
    try:
        return evaluate(str(value).strip())
    except UnreadableError as error:
        raise InputError(f"{what} is {value!r}. {error}") from None
