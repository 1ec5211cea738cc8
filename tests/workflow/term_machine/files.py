"""Writing the model's course as an instructor, a student or an assistant would."""

import ast
import csv
import io
import json
import re
from math import prod
from typing import NamedTuple

import lms_files

from autograder.workflow.simulate import fill_in

from .model import BLANK, DAYS_FOR_LATE_WORK, DRAWN, parts

VALUES = {
    # On a sheet, a wrong whole number may have lost its decimal point, and goes to review.
    "number": ["1.5", "2.5", "3.5"],
    "choice": ["red", "green", "blue"],
    DRAWN: ["right", "wrong"],
}


def csv_bytes(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def roster(students):
    return csv_bytes([("id", "name", "email"), *[(s.roster_id, s.name, s.email) for s in students]])


def course_toml(course):
    late = f"[late]\npercent_per_day = {course.percent_per_day}\ndays = {DAYS_FOR_LATE_WORK}\n"
    return f'[conventions]\nparameters = "{course.convention}"\n' + late * bool(
        course.percent_per_day
    )


def assignment_toml(assignment):
    lines = [f'title = "{assignment.typed_title}"']
    lines.append("exam = true" if assignment.is_exam else f"due = {assignment.typed_due}")
    for table in assignment.tables:
        lines += ["[[question]]", *[f'id = "{table.id}"'] * bool(table.id)]
        lines += [f'kind = "{table.kind}"', f"points = {table.points}", f"count = {table.count}"]
        if table.kind != DRAWN:
            lines += [f'text = "{table.text}"', f'key = "{table.key}"']
        if table.kind == "choice":
            lines.append(f"options = {json.dumps(VALUES['choice'])}")
    return "\n".join(lines) + "\n"


class Handout(NamedTuple):
    content: bytes
    paper: tuple

    @property
    def code(self):
        return re.search(rb"autograder:(\w{4}-\w{4})", self.content)[1].decode()

    def written(self, name, answer):
        """The model's answer to this part, as a student would write it."""
        if answer not in VALUES[DRAWN]:
            return answer
        return str(self._parameters(int(name[1:-1]))[name[-1]]) if answer == "right" else "1"

    def _parameters(self, number):
        cells = {cell["id"]: cell["source"] for cell in json.loads(self.content)["cells"]}
        given = ast.literal_eval(ast.parse("".join(cells[f"q{number}-given"])).body[0].value)
        states, less = given["states"], self.paper[number - 1].text == "free"
        rows = {n: prod(states[a] for a, b in given["edges"] if b == n) for n in states}
        return {
            "a": sum(rows[node] * (states[node] - less) for node in states),
            "b": prod(states.values()) - less,
            "c": sum(count - less for count in states.values()),
        }

    def filled(self, answers):
        texts = {
            name: repr(answer) if asked.kind == "choice" else self.written(name, answer)
            for name, asked, letter in parts(self.paper)
            if (answer := answers[asked.id, letter]) != BLANK
        }
        return fill_in(self.content, texts)


def timed_name(student, time):
    return next(iter(lms_files.files("brightspace", [lms_files.Upload(student, b"", time)])))


def sheet(assignment, rows, handouts):
    names = sorted({name for paper, _ in assignment.printings for name, _, _ in parts(paper)})
    headings = [name + end for name in names for end in ("", " points")]
    lines = [["id", "name", "version", *headings]]
    for student, row in rows.items():
        handout = handouts.get((student, assignment.sat.get(student)))
        cells = [handout.written(h, row[h]) if h in row else "" for h in headings]
        lines.append([student.id, student.name, handout.code if "version" in row else "", *cells])
    return csv_bytes(lines)
