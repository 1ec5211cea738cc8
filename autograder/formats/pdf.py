"""PDF, by the system's pdflatex. Starting it costs more than an exam does, so many share a run."""

import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from autograder.errors import InputError
from autograder.paper import Rect

if TYPE_CHECKING:
    from autograder.formats.pdf_frames import Frame

_SECONDS = 120
_SECONDS_PER_DOCUMENT = 5
_HOW_TO_GET_TEX = """\
  Debian, Ubuntu:  sudo apt install texlive-latex-recommended lmodern
  macOS:           brew install --cask mactex-no-gui
  Windows:         MiKTeX, from https://miktex.org
Without TeX, print the pages that --format html writes, or take the .tex files to Overleaf."""

_REPRODUCIBLE = r"\pdfinfoomitdate=1 \pdftrailerid{}\pdfsuppressptexinfo=-1 "
_INPUT = r"\def\RecordBoxes{}\input sheet.tex"
# Each document gets a group and fresh counters. The first page differs in its state, so is a dummy.
_BATCH = r"""\pdfcompresslevel=0 \pdfobjcompresslevel=0 \pdfgentounicode=0
\makeatletter
\def\NextDocument{\clearpage{\def\@elt##1{\global\value{##1}=0 }\cl@@ckpt}\setcounter{page}{1}%
  \typeout{^^JNext document after page \the\ReadonlyShipoutCounter}}
\makeatother
\begin{document}\null\NextDocument
"""
_NEXT = re.compile(r"^Next document after page (\d+)$", re.MULTILINE)
_QUESTION = re.compile(r"^Setting question (\d+)$", re.MULTILINE)
_TEXT_AREA = re.compile(r"^Text area: (\d+) (-?\d+) (-?\d+) (-?\d+) (-?\d+)$", re.MULTILINE)
_SCALED_POINTS = 65536 * 72.27 / 72
"""TeX's smallest lengths in a point of PDF."""
_FLAW = re.compile(
    r"^(?:Overfull \\[hv]box \(.*?\)|Missing character:.*|Pagination:.*)", re.MULTILINE
)


class Source(NamedTuple):
    name: str
    """What to call it in a message."""
    text: str


class Compiled(NamedTuple):
    pdf: bytes
    flaws: list[str]
    """What is wrong with the look of the pages."""
    frames: "list[Frame]"
    """Of an exam's boxes."""
    text_area: Rect | None
    """Within which every page of an exam has its text."""


def find_pdflatex() -> str:
    if program := shutil.which("pdflatex"):
        return program
    raise InputError(
        f"A PDF needs pdflatex, which is not on the PATH. To get it:\n{_HOW_TO_GET_TEX}"
    )


def compile_all(sources: Sequence[Source], inputs: Path) -> Iterator[tuple[int, Compiled]]:
    """Each with its place in the list. Its bytes depend neither on the others nor on the time.

    Those share a run that have the same preamble and are one `sheet` environment. `inputs` is a
    folder for pictures and packages.
    """
    batches: dict[str, dict[int, str]] = defaultdict(dict)
    for number, source in enumerate(sources):
        preamble, _, rest = source.text.partition("\n\\begin{document}")
        body = rest.rpartition(r"\end{document}")[0].strip()
        if body.startswith(r"\begin{sheet}") and body.endswith(r"\end{sheet}"):
            batches[preamble][number] = body
        else:
            yield number, _alone(source, inputs)
    for preamble, bodies in batches.items():
        members = [sources[number] for number in bodies]
        yield from zip(
            bodies, _together(preamble, list(bodies.values()), members, inputs), strict=True
        )


def _together(
    preamble: str, bodies: Sequence[str], sources: Sequence[Source], inputs: Path
) -> Iterator[Compiled]:
    from autograder.formats.pdf_fonts import UnusualError
    from autograder.formats.pdf_pages import Batch

    documents = "".join([f"{body}\n\\NextDocument\n" for body in bodies])
    content, log = _run(f"{preamble}\n{_BATCH}{documents}\\end{{document}}\n", inputs, len(bodies))
    _, *marked = _NEXT.split(log)
    starts, logs = list(map(int, marked[::2])), marked[1::2]
    if content is None or len(starts) != len(sources) + 1:
        # By itself, the one that failed gives line numbers that are those of its own .tex file.
        culprit = sources[min(max(len(starts), 1), len(sources)) - 1]
        _alone(culprit, inputs)
        yield from (_alone(source, inputs) for source in sources)
        return
    batch = Batch(content)
    for n, source in enumerate(sources):
        frames = batch.take_frames(starts[n], starts[n + 1])
        try:
            document = batch.document(starts[n], starts[n + 1])
            yield Compiled(document, _flaws(logs[n]), frames, _text_area(logs[n]))
        except UnusualError:
            yield _alone(source, inputs)


def _alone(source: Source, inputs: Path) -> Compiled:
    from autograder.formats.pdf_frames import without_frames

    content, log = _run(source.text, inputs)
    if content is None:
        raise InputError(_failure(source.name, log))
    document, frames = without_frames(content)
    return Compiled(document, _flaws(log), frames, _text_area(log))


def _run(text: str, inputs: Path, documents: int = 1) -> tuple[bytes | None, str]:
    """The PDF, unless it failed, and the log."""
    options = ["-interaction=batchmode", "-halt-on-error", "-no-shell-escape"]
    settings = {"SOURCE_DATE_EPOCH": "0", "FORCE_SOURCE_DATE": "1", "max_print_line": "500"}
    settings["TEXINPUTS"] = os.pathsep.join([".", str(inputs), os.environ.get("TEXINPUTS", "")])
    seconds = _SECONDS + _SECONDS_PER_DOCUMENT * documents
    with TemporaryDirectory() as scratch:
        source, log, pdf = (Path(scratch, f"sheet.{end}") for end in ("tex", "log", "pdf"))
        source.write_bytes(text.encode())
        try:
            run = subprocess.run(
                [find_pdflatex(), *options, "-jobname=sheet", _REPRODUCIBLE + _INPUT],
                cwd=scratch,
                env=os.environ | settings,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise InputError(
                f"pdflatex did not finish in {seconds} seconds. Look for a loop in the templates."
            ) from None
        said = log.read_bytes() if log.exists() else run.stdout + run.stderr
        content = None if run.returncode or not pdf.exists() else pdf.read_bytes()
        return content, said.decode(errors="replace").replace("\r", "")


def _question_at(log: str, position: int) -> str:
    begun = _QUESTION.findall(log, 0, position)
    return f"question {begun[-1]}: " if begun else ""


def _flaws(log: str) -> list[str]:
    return [_question_at(log, flaw.start()) + flaw[0] for flaw in _FLAW.finditer(log)]


def _text_area(log: str) -> Rect | None:
    pages = [
        [int(side) * int(magnification) / 1000 / _SCALED_POINTS for side in sides]
        for magnification, *sides in set(_TEXT_AREA.findall(log))
    ]
    if not pages:
        return None
    left, top, right, bottom = zip(*pages, strict=True)
    return min(left), min(top), max(right), max(bottom)


def _failure(name: str, log: str) -> str:
    if missing := re.search(r"File `(.+?\.sty)' not found", log):
        return f"pdflatex lacks the package {missing[1]}. To get it:\n{_HOW_TO_GET_TEX}"
    error = re.search(r"^!.*?(?:^l\.\d+[^\n]*|\Z)", log, re.MULTILINE | re.DOTALL)
    question = _question_at(log, error.start() if error else len(log))
    return (
        f"{name}{', ' + question if question else ': '}pdflatex failed:\n"
        f"{error[0][:1000] if error else log[-1000:]}\n"
        f"Correct {'its wording' if question else 'the intro'} or the course's template. "
        "--format latex writes the file that the line number refers to."
    )
