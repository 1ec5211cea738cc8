"""The instructor's own question with a number for an answer."""

from typing import Annotated

from autograder.authoring import (
    Ask,
    Decimals,
    Draft,
    Rng,
    Slips,
    check_options,
    described,
    models,
    number_key,
)


def draw(
    rng: Rng,
    *,
    text: Annotated[str, described("Your question, in Markdown")] = "",
    key: Annotated[str | int | float, described("The right answer, such as 0.25 or 1/3")] = "",
    decimals: Decimals | None = None,
    solution: Annotated[str, described("How to work it out")] = "",
    mistakes: Slips = {},  # noqa: B006
    model: models.Whole = None,
) -> Draft:
    check_options(text, 'add the question, as text = "...".')
    answer, wrong = number_key(key, decimals, mistakes)
    return Draft(
        Ask("number", answer, wrong), given=models.as_data(model), work=1, same_for_all=True
    )
