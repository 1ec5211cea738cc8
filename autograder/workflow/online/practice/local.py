"""What `autograder practice` keeps between runs, so that a page that is open goes on working."""

import secrets
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from msgspec import Struct

from autograder.errors import InputError
from autograder.files import write_privately
from autograder.workflow.course.stored import encode, load


class LocalServer(Struct):
    format: Literal[1]
    token: str
    """What the proof in each form is made from."""
    port: int = 0

    @classmethod
    def load(cls, home: Path) -> Self:
        with suppress(InputError):
            return load(home / "server.json", cls, "")
        return cls(1, secrets.token_hex(16))

    def save(self, home: Path) -> None:
        write_privately(home / "server.json", encode(self))
