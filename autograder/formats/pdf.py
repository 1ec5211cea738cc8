"""PDF, by the system's pdflatex."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.errors import InputError

_SECONDS = 120
_HOW_TO_GET_TEX = """\
  Debian, Ubuntu:  sudo apt install texlive-latex-recommended texlive-pictures lmodern
  macOS:           brew install --cask mactex-no-gui
  Windows:         MiKTeX, from https://miktex.org
Without TeX, print the pages that --format html writes, or take the .tex files to Overleaf."""


def find_pdflatex() -> str:
    if program := shutil.which("pdflatex"):
        return program
    raise InputError(
        f"A PDF needs pdflatex, which is not on the PATH. To get it:\n{_HOW_TO_GET_TEX}"
    )


def pdf(source: str) -> bytes:
    """The same source gives the same bytes, at any time and in any folder."""
    options = ["-interaction=batchmode", "-halt-on-error", "-no-shell-escape"]
    reproducible = r"\pdfinfoomitdate=1 \pdftrailerid{}\pdfsuppressptexinfo=-1 \input sheet.tex"
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "sheet.tex").write_bytes(source.encode())
        try:
            run = subprocess.run(
                [find_pdflatex(), *options, "-jobname=sheet", reproducible],
                cwd=folder,
                env=os.environ | {"SOURCE_DATE_EPOCH": "0", "FORCE_SOURCE_DATE": "1"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise InputError(f"pdflatex did not finish in {_SECONDS} seconds.") from None
        if run.returncode or not (folder / "sheet.pdf").exists():
            log = folder / "sheet.log"
            output = log.read_bytes() if log.exists() else run.stdout + run.stderr
            raise InputError(_failure(output.decode(errors="replace")))
        return (folder / "sheet.pdf").read_bytes()


def _failure(log: str) -> str:
    if missing := re.search(r"File `(.+?\.sty)' not found", log):
        return f"pdflatex lacks the package {missing[1]}. To get it:\n{_HOW_TO_GET_TEX}"
    error = re.search(r"^!.*?(?:^l\.\d+[^\n]*|\Z)", log, re.MULTILINE | re.DOTALL)
    return f"pdflatex failed:\n{error[0][:1000] if error else log[-1000:]}"
