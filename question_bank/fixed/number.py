"""The instructor's own question with a number for an answer."""

from autograder.authoring import Ask, Decimals, Draft, Rng, Slips, check_options, models, number_key


def draw(
    rng: Rng,
    *,
    text: str = "",
    key: str | int | float = "",
    decimals: Decimals | None = None,
    solution: str = "",
    mistakes: Slips = {},  # noqa: B006
    model: models.Whole = None,
) -> Draft:
    check_options(text, 'add the question, as text = "...".')
    answer, wrong = number_key(key, decimals, mistakes)
    return Draft(
        Ask("number", answer, wrong), given=models.as_data(model), work=1, same_for_all=True
    )
