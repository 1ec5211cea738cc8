"""What a formula may hold on its way to TeX, which could also read files and write them.

Only what is listed here passes: mathematics, and the macros of the course's own templates.
"""

import re
from functools import lru_cache
from pathlib import Path

from autograder.errors import InputError

_COMMANDS = frozenset(
    """
    Big Bigg Biggl Biggm Biggr Bigl Bigm Bigr big bigg biggl biggm biggr bigl bigm bigr left middle
    right frac dfrac tfrac cfrac genfrac over atop choose binom dbinom tbinom sqrt substack stackrel
    overset underset sideset limits nolimits not boxed fbox tag notag nonumber hline cline cr
    Pr arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf
    limsup ln log max min sec sin sinh sup tan tanh bmod mod pmod pod operatorname int prod sum
    acute bar breve check ddot dddot dot grave hat mathring tilde vec widehat widetilde overline
    underline overbrace underbrace overleftarrow overrightarrow overleftrightarrow xleftarrow
    xrightarrow mathbb mathbf mathcal mathfrak mathit mathnormal mathrm mathscr mathsf mathtt bm
    boldsymbol pmb bf cal it rm sf tt mathbin mathclose mathinner mathop mathopen mathord mathpunct
    mathrel displaystyle textstyle scriptstyle scriptscriptstyle tiny scriptsize footnotesize small
    normalsize large Large text textbf textit textnormal textrm textsc textsf texttt textup emph
    mbox hbox ensuremath color textcolor textasciicircum textasciigrave textasciitilde textbackslash
    quad qquad enspace thinspace medspace thickspace negthinspace hspace hskip kern mkern mskip
    mspace phantom hphantom vphantom smash strut mathstrut llap rlap raisebox rotatebox allowbreak
    nobreak alpha beta gamma delta epsilon eta theta kappa lambda mu nu xi pi rho sigma tau phi psi
    omega Gamma Delta Theta Lambda Pi Sigma Phi Psi Omega approx cdot dots emptyset in leftarrow mid
    neg perp propto times to top colon iff implies impliedby land lor lnot ne le ge gets LaTeX TeX
    """.split()  # noqa: SIM905
)
_ENVIRONMENTS = "[pbBvV]?matrix|smallmatrix|cases|array|subarray|aligned|alignedat|gathered|split"
# `^^5c` is TeX's other way to write a backslash.
_COMMAND = re.compile(rf"\\(?:begin|end) ?\{{(?:{_ENVIRONMENTS})\}}|\\([A-Za-z]+)|\\.|(\^\^)")
_DEFINITION = re.compile(
    r"\\(?:newcommand|providecommand|DeclareMathOperator|NewDocumentCommand|def)\*?\s*\{?\\([A-Za-z]+)"
)


def check_formula(tex: str, templates: Path | None) -> None:
    for name in _unknown_commands(tex):
        if name not in _macros(templates):
            raise InputError(
                f"The formula ${tex[:80]}$ cannot be printed, as {name} is not known as "
                "mathematics. A macro of your own has to be defined in the course's templates."
            )


@lru_cache(maxsize=8192)
def _unknown_commands(tex: str) -> list[str]:
    return [
        hats or f"\\{name}"
        for name, hats in _COMMAND.findall(tex)
        if hats or (name and name not in _COMMANDS and not _is_symbol(name))
    ]


def _is_symbol(name: str) -> bool:
    from latex2mathml.symbols_parser import convert_symbol

    return convert_symbol(f"\\{name}") is not None


def _macros(templates: Path | None) -> set[str]:
    files = [*templates.glob("*.tex"), *templates.glob("*.sty")] if templates else []
    texts = [file.read_text(encoding="utf-8", errors="replace") for file in files]
    return {f"\\{name}" for text in texts for name in _DEFINITION.findall(text)}
