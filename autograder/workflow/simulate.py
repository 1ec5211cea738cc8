"""Simulated students, who fill in their handouts as real ones would."""

import json
from collections.abc import Mapping

from autograder.question import Variant
from autograder.rng import Rng


def fill_in(handout: bytes, answers: Mapping[str, str]) -> bytes:
    """The notebook, with these texts in place of the dots."""
    notebook = json.loads(handout)
    typed = {f"{name} = ...\n": f"{name} = {text}\n" for name, text in answers.items()}
    for cell in notebook["cells"]:
        cell["source"] = [typed.get(line, line) for line in cell["source"]]
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()


def simulated_answers(variant: Variant, skill: int, *who: str) -> dict[str, str]:
    """Solves `skill` questions in a hundred. Of the rest, most get a named wrong method.

    `who` tells apart the students who share a version.
    """
    rng, answers = Rng("simulated", variant.code, *who), {}
    for question in variant.questions:
        methods = sorted({name for part in question.parts for name in part.mistakes})
        solved = rng.below(100) < skill
        if not solved and (not methods or rng.below(8) == 0):
            continue
        method = None if solved else rng.choice(methods)
        for part in question.parts:
            wrong = part.mistakes.get(method or "")
            text = rng.choice(wrong.values) if wrong else part.answer.key_text()
            answers[question.name(part)] = text
    return answers
