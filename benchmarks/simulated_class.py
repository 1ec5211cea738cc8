"""Fills a course's inbox folder, and saves what each simulated student should score."""

import json
import sys
from pathlib import Path

from measure import by_numpy

from autograder import api
from autograder.workflow.simulate import fill_in, simulated_answers


def main(folder, computed):
    assignment, scores = api.Course.open(folder).assignment("hw"), {}
    (folder / "inbox").mkdir(exist_ok=True)
    for variant, _ in api.show(assignment):
        answers = simulated_answers(variant, skill=70)
        texts = {name: by_numpy(text) for name, text in answers.items()} if computed else answers
        handout = assignment.handout(variant.student, ".ipynb").read_bytes()
        (folder / "inbox" / f"{variant.student}.ipynb").write_bytes(fill_in(handout, texts))
        scores[variant.student] = float(
            sum(
                question.points(part)
                for question in variant.questions
                for part in question.parts
                if answers.get(question.name(part)) == part.answer.key_text()
            )
        )
    (folder / "expected.json").write_text(json.dumps(scores))


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--computed" in sys.argv)
