"""Questions that ask for a function."""

import ast
import pickle
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from autograder.answers import EdgeSet, Function, Probability, YesNo
from autograder.answers.function import Behaviour, Case, Outcome
from autograder.authoring.draft import Ask, Draft, require
from autograder.authoring.literals import python_literal
from autograder.exact import rounded

_LIBRARIES = ("pgmpy", "pyagrum")
_MINUTES_TO_READ_AND_TEST = 10


class Trial:
    """One call: the solver's answer, the arguments, and what the `# Case` section sees."""

    def __init__(
        self, expected: YesNo | Probability | EdgeSet, arguments: dict[str, Any], **context: Any
    ) -> None:
        self.expected, self.arguments = expected, arguments
        self.context = {**arguments, **context}
        self.case = Case(python_literal(arguments, indent=" "), expected)

    def example(self) -> dict[str, Any]:
        result: Any = self.expected.key_value()
        if isinstance(self.expected, Probability):
            result = float(rounded(result, 9))
        return {"arguments": self.arguments, "result": result}


def function_draft(
    source: str,
    slips: Mapping[str, tuple[str, str]],
    *,
    examples: Sequence[Trial],
    hidden: Sequence[Trial],
    ruled_out: Sequence[str] | None,
) -> Draft:
    """`source` is the model answer: one function, with a docstring.

    Each wrong method is that source with one piece of text replaced by another. `ruled_out` names
    modules besides pgmpy and pyAgrum, or is None to allow all.
    """
    source = source.strip()
    name, stub = _name_and_stub(source)
    hidden = sorted(hidden, key=lambda trial: len(trial.case.arguments))
    cases = [trial.case for trial in hidden]
    shown = {trial.case.arguments for trial in examples}
    require(shown.isdisjoint(case.arguments for case in cases), "no example is a hidden case")
    right = Behaviour(tuple(Outcome(c.expected.key_text()) for c in cases), _typed(name, source))
    # Each method gets its own copy of the arguments, and unpickling is the quickest way to one.
    calls = [pickle.dumps(ast.literal_eval(case.arguments)) for case in cases]
    wrong = {
        slip: _behaviour(name, source.replace(*edit), cases, calls) for slip, edit in slips.items()
    }
    modules = [] if ruled_out is None else [*_LIBRARIES, *ruled_out]
    answer = Function(name, stub, cases, [right, *wrong.values()], modules)
    alike = [a for a in answer.methods for b in wrong.values() if answer.same(a, b)]
    require(len(alike) == len(wrong), "the cases tell the methods apart")
    lines_to_write = source.count("\n") - stub.count("\n") + 1
    minutes = _MINUTES_TO_READ_AND_TEST + lines_to_write
    return Draft(
        Ask("function", answer, wrong, cases=[trial.context for trial in hidden], minutes=minutes),
        given={"function": name, "examples": [trial.example() for trial in examples]},
        work=len(cases),
        examples=examples,
        function=answer,
        source=source,
    )


@cache
def _name_and_stub(source: str) -> tuple[str, str]:
    """The function's signature and docstring, with dots for a body."""
    (definition,) = ast.parse(source).body
    assert isinstance(definition, ast.FunctionDef)
    heading = source.splitlines()[: definition.body[0].end_lineno]
    return definition.name, "\n".join([*heading, "    ..."])


def _typed(name: str, source: str) -> str:
    """Text that could stand after `q1 =`."""
    return f"exec({source!r}) or {name}"


@cache
def _compiled(name: str, source: str) -> Callable[..., Any]:
    namespace: dict[str, Callable[..., Any]] = {}
    exec(source, namespace)
    return namespace[name]


def _behaviour(name: str, source: str, cases: Sequence[Case], calls: Sequence[bytes]) -> Behaviour:
    function = _compiled(name, source)
    results = [function(**pickle.loads(call)) for call in calls]
    texts = [
        f"{r:.12g}" if isinstance(r, float) else case.expected.write(r)
        for case, r in zip(cases, results, strict=True)
    ]
    return Behaviour(tuple(map(Outcome, texts)), _typed(name, source))
