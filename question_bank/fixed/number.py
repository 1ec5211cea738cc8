"""The instructor's own question with a number for an answer."""

from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    Number,
    Rng,
    Slips,
    between,
    check_options,
    decimals_for,
    models,
    typed_number,
)


def draw(
    rng: Rng,
    *,
    text: str = "",
    key: str | int | float = "",
    decimals: Annotated[int, between(1, 12, "Decimals that a rounded answer needs")] | None = None,
    solution: str = "",
    mistakes: Slips = {},  # noqa: B006
    model: models.Whole = None,
) -> Draft:
    check_options(text, 'add the question, as text = "...".')
    value = typed_number(key, "key")
    answer = Number(value, decimals or decimals_for(value))
    wrong = {name: typed_number(slip["answer"], name) for name, slip in mistakes.items()}
    for name, slip in wrong.items():
        check_options(answer.clearly_wrong(slip), f"{name} is too near the key: raise decimals.")
    return Draft(
        Ask("number", answer, wrong), given=models.as_data(model), work=1, same_for_all=True
    )
