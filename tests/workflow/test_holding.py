"""Keeping marks back, and what that does to later work."""

import json

import pytest
from support import autograder, tree

from autograder import api
from autograder.workflow.export.request import Request
from autograder.workflow.online.submitting import SubmissionService
from autograder.workflow.results.state import AssignmentState


def service(room, student="s1"):
    return SubmissionService(AssignmentState(room.hw1), student)


def hand_in(room, **answers):
    service(room).hand_in_notebook(json.dumps(room.notebook(**answers)).encode())
    return api.grade(room.hw1).students[0].status


def test_a_hold_outlasts_the_deadline_until_the_release(released):
    released.hand_in(released.notebook())
    released.edit("2030-01-31", "2021-01-31")
    released.generate()
    released.grade()
    assert service(released).result
    autograder("hold", "hw1", cwd=released.root)
    assert not service(released).result
    assert api.status(released.course, "hw1")[0].next == "release"
    with pytest.raises(api.InputError, match="held back until `autograder release"):
        api.export(released.hw1, Request("feedback"))
    api.Staff(released.hw1).release()
    assert service(released).result


def test_work_after_a_release_is_reviewed_unless_that_was_unseen(released):
    staff = api.Staff(released.hw1)
    hand_in(released, q4a="0")
    staff.release()
    assert not service(released).accepts
    staff.hold()
    assert hand_in(released) == "review"
    staff.release()
    assert api.grade(released.hw1).students[0].status == "review"
    (change,) = staff.hold(unseen=True).changes
    assert change.after.status == "graded"
    assert not service(released).result


def test_a_preview_does_not_make_the_next_run_mark_everyone_again(released):
    hand_in(released)
    before = tree(released.root, ".cache")
    assert api.Staff(released.hw1, dry_run=True).amend("q1", "drop").changes
    assert tree(released.root, ".cache") == before
