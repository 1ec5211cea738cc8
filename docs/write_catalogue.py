"""Writes the catalogue from the bank: `make catalogue`."""

import base64
import json
import re
import shutil
from itertools import count, groupby
from pathlib import Path

from autograder import api
from autograder.authoring.conventions import CONVENTIONS
from autograder.formats.markdown import escape, markdown

DOCS = Path(__file__).parent
TOPICS = [
    "probability",
    "structure",
    "independence",
    "inference",
    "undirected",
    "continuous",
    "families",
    "code",
    "open",
]
INDEX = """\
# Catalogue

Each topic's page shows every kind with its options, its parts, an example and the mistakes that it
recognises. `make catalogue` writes these pages from the bank.

`model` and `tables` are for
[your own networks](topics/own-questions.md#ask-about-your-own-network).
A convention takes its value from [`course.toml`](../course/course.toml) unless the question
sets it.
Three more kinds, `fixed`, `choice` and `number`, hold
[your own question for everyone](topics/own-questions.md#write-one-question-for-everyone).

| Topic | Kind | Asks |
|---|---|---|
"""


def option_row(name, option):
    default = "none" if option.default in ("", None) else f"`{json.dumps(option.default)}`"
    meaning = option.description + " (a convention)" * (name in CONVENTIONS)
    values = option.allowed.removeprefix('"" or ').removeprefix("a whole number from ")
    return f"| `{name}` | {meaning} | {values} | {default} |"


def entry(kind):
    (question,) = api.sample(kind.name, options={"parts": "all"})
    yield f"## {kind.name}\n\n{kind.description}"
    if rows := [option_row(name, option) for name, option in kind.options.items()]:
        yield "\n".join(["| Option | Meaning | Values | Default |", "|---|---|---|---|", *rows])
    if len(kind.parts) > 1:
        usual = ", ".join(f"`{name}`" for name in kind.parts if name not in kind.optional_parts)
        optional = ", ".join(f"`{name}`" for name in kind.optional_parts)
        yield f"Parts: {usual}." + (f" Only if `parts` lists them: {optional}." if optional else "")
    yield f"`given` holds {', '.join(f'`{field}`' for field in question.given)}."
    for criterion, reason in kind.exempt.items():
        yield f"**Exempt from the audit's bound on `{criterion}`.** {reason}"
    yield f"### Example\n\n{markdown(question.prompt)}"
    explained = {}
    for part in question.parts:
        label = f"**({part.letter})** `{part.name}`: " if part.letter else ""
        yield f"{label}{markdown(part.prompt)}"
        if part.answer.shape != "function":
            yield f"> {escape(part.answer.display_key())}"
        for name, mistake in part.mistakes.items():
            explained.setdefault(name, (f" on ({part.letter})" if part.letter else "", mistake))
    if kind.mistakes:
        yield "### Mistakes"
    for name in kind.mistakes:
        where, mistake = explained.get(name, ("", None))
        yield f"**`{name}`**{where}. {markdown(mistake.explanation) if mistake else ''}".strip()


def pages():
    """The content of each file, by its path under docs/."""
    kinds = sorted(api.all_kinds(), key=lambda kind: TOPICS.index(kind.topic))
    rows = [
        f"| {k.topic} | [`{k.name}`](catalogue/{k.topic}.md#{k.name}) | {k.summary} |\n"
        for k in kinds
    ]
    files = {"catalogue.md": (INDEX + "".join(rows)).encode()}

    def with_pictures_apart(kind):
        def set_apart(match):
            name = f"{kind.name}-{next(numbers)}.png"
            files[f"catalogue/{name}"] = base64.b64decode(match[1])
            return name

        numbers = count(1)
        return re.sub(r"data:image/png;base64,([^)]+)", set_apart, "\n\n".join(entry(kind)))

    for topic, own in groupby(kinds, key=lambda kind: kind.topic):
        sections = [f"# Kinds: {topic}", *map(with_pictures_apart, own)]
        files[f"catalogue/{topic}.md"] = ("\n\n".join(sections) + "\n").encode()
    return files


if __name__ == "__main__":
    written = pages()
    shutil.rmtree(DOCS / "catalogue", ignore_errors=True)
    (DOCS / "catalogue").mkdir()
    for name, content in written.items():
        (DOCS / name).write_bytes(content)
