"""Names such as `Z1`, `mu` and `x_n`, which are shown as symbols: Z₁, μ and xₙ."""

import re
from functools import lru_cache
from typing import NamedTuple

_GREEK = dict(
    zip(
        "alpha beta gamma delta epsilon eta theta kappa lambda mu nu xi pi rho sigma tau phi psi "  # noqa: SIM905
        "omega Gamma Delta Theta Lambda Pi Sigma Phi Psi Omega".split(),
        "αβγδεηθκλμνξπρστφψωΓΔΘΛΠΣΦΨΩ",
        strict=True,
    )
)
_SYMBOL = re.compile(rf"({'|'.join(_GREEK)}|[A-Za-z])(?:(\d{{1,2}})|_([A-Za-z0-9]{{1,3}}))?")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Symbol(NamedTuple):
    base: str
    subscript: str

    @property
    def letter(self) -> str:
        return _GREEK.get(self.base, self.base)

    @property
    def tex(self) -> str:
        base = f"{{\\{self.base}}}" if self.base in _GREEK else self.base
        return f"{base}_{{{self.subscript}}}" if self.subscript else base

    def spellings(self) -> list[str]:
        """The ways in which a student may type it."""
        index = self.subscript
        endings = [index, f"_{index}", index.translate(_LOWERED)] if index else [""]
        return [base + ending for base in (self.base, self.letter) for ending in endings]


@lru_cache(maxsize=1024)
def symbol(name: str) -> Symbol | None:
    """None for a name that is shown as words."""
    found = _SYMBOL.fullmatch(name)
    return found and Symbol(found[1], found[2] or found[3] or "")
