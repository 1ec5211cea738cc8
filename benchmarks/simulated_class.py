"""Fills a course's inbox folder, and saves what each simulated student should score."""

import json
import sys
from pathlib import Path

from autograder import api
from autograder.workflow.simulate import fill_in, simulated_answers


def main(folder):
    assignment, scores = api.Course.open(folder).assignment("hw"), {}
    (folder / "inbox").mkdir()
    for variant, _ in api.show(assignment):
        answers = simulated_answers(variant, skill=70)
        handout = assignment.handout(variant.student, ".ipynb").read_bytes()
        (folder / "inbox" / f"{variant.student}.ipynb").write_bytes(fill_in(handout, answers))
        scores[variant.student] = float(
            sum(
                question.points_per_part
                for question in variant.questions
                for part in question.parts
                if answers.get(question.name(part)) == part.answer.key_text()
            )
        )
    (folder / "expected.json").write_text(json.dumps(scores))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
