"""Keys and mistakes that an instructor writes into an assignment file."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from fractions import Fraction
from string import ascii_uppercase
from typing import Annotated, Any, TypedDict

from autograder.answers import Choice, Number, UnreadableError
from autograder.answers.arithmetic import evaluate
from autograder.authoring.draft import check_options
from autograder.authoring.markup import prose
from autograder.authoring.options import Option, between, described
from autograder.authoring.paper import decimals_for
from autograder.errors import InputError
from autograder.question import Correction, Mistake


class Slip(TypedDict):
    answer: str | int | float
    feedback: str


Slips = Annotated[
    dict[str, Slip], described('Write mistakes.name = { answer = 0.5, feedback = "Why not." }.')
]
Decimals = Annotated[int, between(1, 12, "Decimals that a rounded answer needs")]


def typed_number(value: object, what: str) -> Fraction:
    try:
        return evaluate(str(value).strip())
    except UnreadableError as error:
        raise InputError(f"{what} is {value!r}. {error}") from None


def number_key(key: object, decimals: int | None, mistakes: Slips) -> tuple[Number, dict[str, Any]]:
    """The answer, and the value of each mistake."""
    value = typed_number(key, "key")
    answer = Number(value, decimals or decimals_for(value))
    wrong = {name: typed_number(slip["answer"], name) for name, slip in mistakes.items()}
    for name, slip in wrong.items():
        check_options(answer.clearly_wrong(slip), f"{name} is too near the key: raise decimals.")
    return answer, wrong


def choice_key(
    key: object, options: Sequence[object], mistakes: Slips
) -> tuple[Choice, dict[str, Any]]:
    """The answer, and the value of each mistake."""
    texts = [str(option).strip() for option in options]
    check_options(
        2 <= len(set(texts)) == len(texts) <= 12, "options must list 2 to 12 different ones."
    )
    labels = _labels(texts)

    def label(value: object, what: str) -> str:
        for names in (texts, labels):
            if (wanted := str(value).strip()) in names:
                return labels[names.index(wanted)]
        alike = [labels[n] for n, option in enumerate(texts) if option.lower() == wanted.lower()]
        check_options(len(alike) == 1, f"{what} must be one of the options, not {value!r}.")
        return alike[0]

    right = label(key, "key")
    wrong = {
        name: label(slip["answer"], f"the answer of {name}") for name, slip in mistakes.items()
    }
    check_options(right not in wrong.values(), "the answer of a mistake is the key.")
    return Choice(right, tuple(labels), tuple(texts)), wrong


def _labels(texts: list[str]) -> Sequence[str]:
    """Single words stand for themselves. Other options get a label that none of them spells."""
    as_typed = Choice("", tuple(texts))
    if all(text.isalpha() and as_typed.read(text) == text for text in texts):
        return texts
    if any(len(text.strip("$")) == 1 and text.strip("$").isalpha() for text in texts):
        return [f"option {number}" for number in range(1, len(texts) + 1)]
    return list(ascii_uppercase[: len(texts)])


def _as_printed(
    key: object, options: Sequence[object], printed: Sequence[object], slips: Slips
) -> tuple[Choice, dict[str, Any]]:
    """The option with the key's words or, if those have been edited too, the one that it was."""
    typed, wrong = choice_key(key, options, slips)
    if list(options) == list(printed):
        return typed, wrong
    place = typed.options.index(typed.key)
    gone = [option for option in printed if option not in options]
    if len(gone) > 1:
        gone = [option for option in printed[place : place + 1] if option in gone]
    is_reworded = gone and options[place] not in printed
    return choice_key(gone[0] if is_reworded else options[place], printed, {})


def _words_of_key(choice: Choice) -> str:
    return choice.texts[choice.options.index(choice.key)]


def _differ_by_typo(one: str, other: str) -> bool:
    """At most. A different digit is no typo."""
    digits = {"".join(filter(str.isdigit, text)) for text in (one, other)}
    return len(digits) == 1 and SequenceMatcher(None, one, other).ratio() >= 0.85


def correction(kind: str, printed: Mapping[str, Any], typed: Mapping[str, Any]) -> Correction:
    """The key that `typed` gives a `number` or `choice` that was printed with other options."""
    key = typed.get("key", "")
    slips = Option({}, Slips).convert(typed.get("mistakes", {}), "mistakes")
    answer: Number | Choice
    unprinted = ""
    if kind == "choice":
        answer, wrong = _as_printed(key, typed.get("options", ()), printed["options"], slips)
        words = _words_of_key(choice_key(key, typed.get("options", ()), {})[0])
        unprinted = "" if _differ_by_typo(words, _words_of_key(answer)) else words
    else:
        decimals = Option(None, Decimals | None).convert(typed.get("decimals"), "decimals")
        answer, wrong = number_key(key, decimals, slips)
        # Students rounded as their paper told them to, so nobody is held to more decimals.
        asked, _ = number_key(printed["key"], printed.get("decimals"), {})
        answer = Number(answer.key, min(answer.decimals, asked.decimals))
    mistakes = {
        name: Mistake([answer.write(value)], prose(slips[name]["feedback"]))
        for name, value in wrong.items()
    }
    return Correction(answer, mistakes, prose(str(typed.get("solution", ""))), unprinted)
