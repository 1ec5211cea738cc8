"""The comments by which grading knows our cells, in whatever words a course's templates use.

`formats.notebook` puts one into every cell but the placeholder of a written answer:

    autograder:K7Q2-M9XD    the variant, in the title, the setup and each answer cell
    autograder:text         the text of a question or a part
    autograder:given        a question's data
    autograder:q4 1c29a3f0  the text of a written part, with a checksum of each line that
                            we wrote in it, in the placeholder and in the answer cell

In a notebook with a written part, each `text` has the checksums of its own cell and of the code
cell below it, and the title ends with those of itself and the setup. Any other line is a student's.

Notebooks that were handed out without markers are known by their English wording.
"""

import re
from functools import lru_cache
from zlib import crc32

from autograder import variant_code
from autograder.grading.echo import PART

IN_MARKDOWN = "<!-- autograder:"
IN_CODE = "# autograder:"
TEXT = re.compile(rf"{IN_MARKDOWN}text([\s0-9a-f]*+)-->")
GIVEN = f"{IN_CODE}given"
VARIANT = re.compile(rf"autograder:({variant_code.PATTERN})\b")
WRITTEN = re.compile(rf"{IN_MARKDOWN}({PART})([\s0-9a-f]*+)-->")


@lru_cache(maxsize=4096)  # Most lines recur across a class.
def checksum(line: str) -> str:
    return f"{crc32(line.strip().encode()):08x}"
