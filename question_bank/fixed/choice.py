"""The instructor's own question with one right option."""

from collections.abc import Sequence
from string import ascii_uppercase

from autograder.authoring import Ask, Choice, Draft, Rng, Slips, check_options, models


def draw(
    rng: Rng,
    *,
    text: str = "",
    options: tuple[str | bool | int | float, ...] = (),
    key: str | bool | int | float = "",
    solution: str = "",
    mistakes: Slips = {},  # noqa: B006
    model: models.Whole = None,
) -> Draft:
    check_options(text, 'add the question, as text = "...".')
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
    return Draft(
        Ask("choice", Choice(right, tuple(labels), tuple(texts)), wrong),
        given={**models.as_data(model), "options": dict(zip(labels, texts, strict=True))},
        work=1,
        same_for_all=True,
        labels=labels,
        texts=texts,
    )


def _labels(texts: list[str]) -> Sequence[str]:
    """Single words stand for themselves. Other options get a label that none of them spells."""
    as_typed = Choice("", tuple(texts))
    if all(text.isalpha() and as_typed.read(text) == text for text in texts):
        return texts
    if any(len(text.strip("$")) == 1 and text.strip("$").isalpha() for text in texts):
        return [f"option {number}" for number in range(1, len(texts) + 1)]
    return list(ascii_uppercase[: len(texts)])
