"""The `autograder` command."""

import errno
import gc
import io
import sys

from autograder.cli.commands import autograder
from autograder.errors import InputError


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(50_000)  # Commands make many small objects and hardly a cycle.
    try:
        autograder(prog_name="autograder")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            remedy = "Nothing is lost: make room, and run the command again to go on."
            print(f"Error: the disk is full. {remedy}", file=sys.stderr)
            sys.exit(2)
        where = f"{error.filename2 or error.filename}: " if error.filename else ""
        print(f"Error: {where}{error.strerror or error}.", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # Or Python would look through every object for cycles as it exits.
