"""What `solve` found, as JSON and in words."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

from autograder.exact import is_unwieldy
from autograder.workflow.solve import Separation

Solved = Fraction | dict[str, Fraction] | Separation


def solved_json(solved: Solved) -> dict[str, Any]:
    if isinstance(solved, Separation):
        return {"separated": solved.separated} | (
            {"path": solved.path.nodes} if solved.path else {}
        )
    if isinstance(solved, dict):
        return {"distribution": {state: solved_json(value) for state, value in solved.items()}}
    # Python refuses to write an int of more than 4,300 digits, but not a Decimal.
    exact = "/".join(str(Decimal(whole)) for whole in solved.as_integer_ratio()).removesuffix("/1")
    return {"exact": exact, "value": float(solved)}


def solved_text(solved: Solved) -> str:
    if isinstance(solved, Separation):
        return f"Not separated. This path is open: {solved.path}" if solved.path else "Separated."
    if isinstance(solved, dict):
        return "\n".join(f"{state}: {solved_text(value)}" for state, value in solved.items())
    if is_unwieldy(solved):
        return f"≈ {float(solved):.10g} (--json gives the exact fraction)"
    decimal = f"{float(solved):.10g}"
    return (
        str(solved)
        if solved.denominator == 1
        else f"{solved} {'=' if Fraction(decimal) == solved else '≈'} {decimal}"
    )
