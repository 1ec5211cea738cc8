"""A report as a page, and as JSON."""

from pathlib import Path
from typing import Any

import msgspec

from autograder.formats import html
from autograder.workflow.report.copying import MOST_CHANCE
from autograder.workflow.report.data import ClassReport
from autograder.workflow.report.statistics import FEWEST_IN_A_GROUP, FEWEST_TO_CORRELATE

LIMITS = {
    "most_chance": MOST_CHANCE,
    "fewest_in_a_group": FEWEST_IN_A_GROUP,
    "fewest_to_correlate": FEWEST_TO_CORRELATE,
}
"""What the report's template names, besides the report."""


def report_page(report: ClassReport, templates: Path | None = None) -> str:
    """`templates` is a course's folder of overrides."""
    return html.page("report.html", templates, report=report, **LIMITS)


def report_json(report: ClassReport) -> dict[str, Any]:
    view: dict[str, Any] = msgspec.to_builtins(report, enc_hook=str)
    for mistake, listed in zip(report.mistakes, view["mistakes"], strict=True):
        for field in ("question", "prompt", "explanation") if mistake.example else ():
            listed["example"][field] = str(html.html(getattr(mistake.example, field)))
    return view
