"""What a route says of itself: who may use it, and how much they may send."""

from collections.abc import Callable
from typing import NamedTuple

from starlette.responses import Response

from autograder.workflow.online.links import Role

STUDENT: tuple[Role, ...] = ("student",)
INSTRUCTOR: tuple[Role, ...] = ("instructor",)
STAFF: tuple[Role, ...] = ("assistant", "instructor")
ANYONE: tuple[Role, ...] = (*STUDENT, *STAFF)

LARGEST_FORM = 2**21
"""Of a form without files, and of one field in a form with them."""


class Upload(NamedTuple):
    """The limits of a form that carries files."""

    size: int
    """Of all of them together."""
    files: int = 1
    seconds: int = 120


class Page(NamedTuple):
    method: str
    path: str
    view: Callable[..., Response]
    """It takes the `Visit`, and the path's parameters by name."""
    roles: tuple[Role, ...]
    upload: Upload | None = None
    hands_in: bool = False
