"""What goes into the sandbox, what comes out, and the limits in between."""

from typing import Annotated

from msgspec import Meta, Struct

from autograder.answers.function import Outcome

DISK_MB = 256
PROCESSES = 64
OUTPUT_MB = 4
SECONDS_PER_CASE = 1


class NoSandboxError(Exception):
    """This machine cannot confine code. The message says why, and what to do."""


class Limits(Struct, frozen=True):
    seconds: Annotated[float, Meta(gt=0, le=3600)] = 20
    """For one cell. A notebook gets six times this in all."""
    memory_mb: Annotated[int, Meta(ge=200, le=2**20)] = 2048


class Calls(Struct, frozen=True):
    """A function to try after its own cell, and again after the last."""

    part: str
    function: str
    """Its name, for when the part's own line is left as dots."""
    cell: int
    arguments: list[str]
    """For each case, a Python literal of keyword arguments."""
    ruled_out: list[str]


class Job(Struct, frozen=True):
    cells: list[str]
    needs_ipython: bool
    watched: list[str]
    """The names whose values are wanted."""
    calls: list[Calls]


class CellRun(Struct, frozen=True, tag="cell"):
    cell: int
    error: str = ""
    values: dict[str, str] = {}
    """Each watched name after the cell, as text that a student could type."""


class CallsRun(Struct, frozen=True, tag="calls"):
    part: str
    error: str = ""
    """Why the function could not be tried."""
    outcomes: tuple[Outcome, ...] = ()
    library: str = ""
    """A ruled-out module that it called."""


class Run(Struct, frozen=True):
    cells: list[CellRun]
    """In the order of running. A cell that lacked a name may be run again after the others."""
    calls: list[CallsRun]
