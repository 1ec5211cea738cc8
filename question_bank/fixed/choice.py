"""The instructor's own question with one right option."""

from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    Rng,
    Slips,
    check_options,
    choice_key,
    described,
    models,
)


def draw(
    rng: Rng,
    *,
    text: Annotated[str, described("Your question, in Markdown")] = "",
    options: Annotated[tuple[str | bool | int | float, ...], described("From 2 to 12")] = (),
    key: Annotated[str | bool | int | float, described("The words of the right option")] = "",
    solution: Annotated[str, described("Why that is right")] = "",
    mistakes: Slips = {},  # noqa: B006
    model: models.Whole = None,
) -> Draft:
    check_options(text, 'add the question, as text = "...".')
    answer, wrong = choice_key(key, options, mistakes)
    labels, texts = list(answer.options), list(answer.texts)
    return Draft(
        Ask("choice", answer, wrong),
        given={**models.as_data(model), "options": dict(zip(labels, texts, strict=True))},
        work=1,
        same_for_all=True,
        labels=labels,
        texts=texts,
    )
