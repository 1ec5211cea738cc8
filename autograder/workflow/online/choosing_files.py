"""Which of a student's files counts, whose a file is, and when it came."""

from autograder.workflow.online.marked import MarkedClass


def file_questions(marked: MarkedClass) -> list[str]:
    """The students who are in review for something other than a part's mark."""
    return [row.student for row in marked.summary.rows if row.has_file_question]
