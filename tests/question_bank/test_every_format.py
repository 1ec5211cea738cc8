"""Twenty questions of each kind, in every format. TeX is slow to start, so kinds share a run."""

import json

import nbformat
import pytest
from bank import KINDS, check_fits_the_page

BATCHES = [list(KINDS)[start : start + 8] for start in range(0, len(KINDS), 8)]


@pytest.mark.parametrize("kinds", BATCHES, ids="+".join)
def test_every_format_renders(kinds, room, pdflatex):
    room.enrol("s1")
    room.hw1.file.write_text("".join(f'[[question]]\nkind = "{k}"\ncount = 20\n' for k in kinds))
    room.generate("notebook", "latex", "html")
    nbformat.validate(json.loads(room.hw1.handout("s1", ".ipynb").read_bytes()))
    for place in (room.hw1.handout, room.hw1.key):
        page = place("s1", ".html").read_text(encoding="utf-8")
        assert page.count("<h2>") == 20 * len(kinds)
        assert not {"\\", "\ue000", "$"} & set(page)
        check_fits_the_page(pdflatex, place("s1", ".tex"))
