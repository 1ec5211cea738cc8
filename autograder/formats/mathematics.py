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
    P dag hdots mathellipsis idotsint injlim projlim varinjlim varliminf varlimsup varprojlim
    overunderset underleftarrow underrightarrow underleftrightarrow multicolumn hdotsfor vline hfil
    hfill vspace newline space relax rule scalebox colorbox em textsl textmd textsubscript
    textsuperscript textdollar textunderscore textendash textemdash LARGE huge Huge
    """.split()  # noqa: SIM905
)
_ENVIRONMENTS = re.compile(
    "[pbBvV]?matrix|smallmatrix|cases|array|subarray|tabular|aligned|alignedat|gathered|split"
)
_TOKEN = re.compile(r"\\(?:begin|end) ?\{([A-Za-z]+\*?)\}|\\([A-Za-z]+)|\\.|(%)")
_DEFINITION = re.compile(
    r"\\(?:(?:new|renew|provide)(?:command|environment)|(?:Declare|New|Provide)[A-Z]\w+|def|let)"
    r"(?![A-Za-z])\*?\s*\{?\\?([A-Za-z]+)"
)


def check_formula(tex: str, templates: Path | None) -> None:
    for name in _unknown_names(tex):
        if name not in _defined_names(templates):
            raise _unprintable(
                tex,
                f"{name} is not known as mathematics. If the course's LaTeX has it, allow it "
                rf"with the line \providecommand{{\{name}}}{{}} in templates/allowed.tex.",
            )


def _unprintable(tex: str, reason: str) -> InputError:
    return InputError(f"The formula ${tex[:80]}$ cannot be printed, as {reason}")


@lru_cache(maxsize=8192)
def _unknown_names(tex: str) -> list[str]:
    """Of commands and of environments, which are commands to TeX."""
    # TeX reads `^^69` as `i` before all else, also within the name of a command.
    if "^^" in tex:
        raise _unprintable(tex, "^^ is not known as mathematics. Use braces, as in a^{b^c}.")
    names = []
    for environment, command, comment in _TOKEN.findall(tex):
        if comment:
            raise _unprintable(tex, r"% would hide the rest of its line. Write \% instead.")
        if environment and not _ENVIRONMENTS.fullmatch(environment):
            names.append(environment.rstrip("*"))
        if command and command not in _COMMANDS and not _is_symbol(command):
            names.append(command)
    return names


def _is_symbol(name: str) -> bool:
    from latex2mathml.symbols_parser import convert_symbol

    return convert_symbol(f"\\{name}") is not None


def _defined_names(templates: Path | None) -> set[str]:
    files = [*templates.glob("*.tex"), *templates.glob("*.sty")] if templates else []
    texts = [file.read_text(encoding="utf-8", errors="replace") for file in files]
    return {name for text in texts for name in _DEFINITION.findall(text)}
