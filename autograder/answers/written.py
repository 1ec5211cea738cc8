"""A proof or an explanation, which only staff mark."""

import json

from autograder.answers.base import WRONG, AnswerType, Verdict
from autograder.document import Document

LONGEST_TEXT = 100_000


class Written(AnswerType, frozen=True, tag="written"):
    rubric: Document

    shape = "written"
    example = "text in quotes, unless you wrote in the cell above"
    wide = True

    def parse(self, text: str) -> str:
        return text.replace("\n", " ")

    def write(self, value: str) -> str:
        return json.dumps(value)

    def python(self, value: str, typed: str) -> str:
        return '""'

    def display(self, value: str) -> str:
        return value

    def key_value(self) -> str:
        return "See the rubric."

    def mark(self, value: str) -> Verdict:
        return WRONG._replace(remark="Staff mark it against the rubric.", for_staff=True)
