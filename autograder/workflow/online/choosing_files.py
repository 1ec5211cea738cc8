"""Which of a student's files counts, whose a file is, and when it came."""

from autograder.workflow.decisions.holdings import Unused
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.results.sentences import Wording


def file_questions(marked: MarkedClass) -> list[str]:
    """The students who are in review for something other than a part's mark."""
    return [row.student for row in marked.summary.rows if row.file_reasons]


def reasons_in_words(marked: MarkedClass, student_id: str) -> list[str]:
    """Why the result is as it is, for a page. The sentences may name files and other students."""
    return _wording(marked).causes(marked.rows[student_id].reasons)


def unmatched_in_words(marked: MarkedClass, unused: Unused) -> str:
    """Why one of `marked.state.holdings.unused` cannot be used, for a page."""
    return " ".join(_wording(marked).causes([unused.reason]))


def _wording(marked: MarkedClass) -> Wording:
    return Wording(marked.state.assignment.name, marked.state.names)
