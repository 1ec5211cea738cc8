"""The program inside the sandbox: reads a job, runs it, and writes a line of JSON for each step.

It runs on the instructor's Python, so it uses the standard library alone. Student code shares its
process and can forge any line, which is harmless: no key is here, and the lines are only answers.
"""

from __future__ import annotations

import errno
import json
import numbers
import os
import random
import resource
import signal
import sys
import types
from collections.abc import Callable, Iterable
from itertools import islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LONGEST_TEXT = 2001


class TooSlow(BaseException):
    """Not an Exception, so that `except Exception` in a student's loop lets it through."""


def literal(value: Any, depth: int = 0) -> str:
    """The value as a student would type it."""
    if hasattr(value, "tolist"):
        value = value.tolist()
        while isinstance(value, list) and len(value) == 1 and not isinstance(value[0], str):
            value = value[0]
    if value is ...:
        return "..."
    if value is None or isinstance(value, (bool, str)):
        return repr(value[:LONGEST_TEXT] if isinstance(value, str) else value)
    if isinstance(value, numbers.Rational):
        return f"{value.numerator}" + (f"/{value.denominator}" if value.denominator != 1 else "")
    if hasattr(value, "__float__"):
        return format(float(value), ".14g")  # Drops the noise of float arithmetic.
    value = getattr(value, "edges", value)  # A networkx graph.
    if not isinstance(value, Iterable) or depth > 1:
        return f"<{type(value).__name__}>"
    if isinstance(value, dict):
        entries = [f"{literal(k, 2)}: {literal(v, 2)}" for k, v in islice(value.items(), 500)]
        return "{" + ", ".join(entries) + "}"
    items = [literal(item, depth + 1) for item in islice(value, 500)]
    if isinstance(value, (set, frozenset)):
        return "{" + ", ".join(sorted(items)) + "}"
    return "[" + ", ".join(items) + "]"


def watch(value: Any) -> str:
    try:
        # Looking into an iterator would use it up.
        return "<iterator>" if hasattr(value, "__next__") else literal(value)[:LONGEST_TEXT]
    except Exception:
        return f"<{type(value).__name__}>"


def describe(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        os._exit(errno.ENOMEM)  # The memory is still held. The host starts over without this step.
    text = f"{type(error).__name__}: {error}".rstrip(": ")[:200]
    return text.encode(errors="replace").decode()


def plain_python(module: types.ModuleType) -> Callable[[str], None]:
    def display(*values: object, **options: object) -> None:
        """Nobody is looking."""

    vars(module)["display"] = display
    return lambda source: exec(compile(source, "<cell>", "exec", dont_inherit=True), vars(module))


def ipython(module: types.ModuleType) -> Callable[[str], None]:
    try:
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config
    except ImportError:
        return plain_python(module)  # A cell with a magic then fails, and is reported.
    shell: Any = InteractiveShell.instance(
        user_module=module, config=Config({"HistoryManager": {"enabled": False}})
    )
    shell.showtraceback = lambda *arguments, **options: None
    return lambda source: shell.run_cell(source, store_history=True).raise_error()


class Guest:
    def __init__(self, order: dict[str, Any], channel: int) -> None:
        self.order, self.job, self.process = order, order["job"], os.getpid()
        self.channel = os.fdopen(channel, "w")
        self.module = sys.modules["__main__"] = types.ModuleType("__main__")

    def report(self, kind: str, **fields: object) -> None:
        if os.getpid() != self.process:
            os._exit(0)  # A child that student code forked.
        print(json.dumps({"type": kind, **fields}), file=self.channel, flush=True)

    def run_cells(self) -> None:
        execute = (ipython if self.job["needs_ipython"] else plain_python)(self.module)
        waiting = [n for n in range(len(self.job["cells"])) if n not in self.order["skipped"]]
        # Cells may have been moved, so one that lacks a name gets another turn after the rest.
        for _ in range(self.order["passes"]):
            unmet = [number for number in waiting if not self.run_cell(execute, number)]
            if len(unmet) == len(waiting):
                break
            waiting = unmet

    def run_cell(self, execute: Callable[[str], None], number: int) -> bool:
        self.report("start", step=number)
        error, lacks_name = "", False
        try:
            execute(self.job["cells"][number])
        except BaseException as failure:
            error = describe(failure)
            lacks_name = isinstance(failure, NameError) or "ellipsis" in error
        values = {name: watch(vars(self.module).get(name, ...)) for name in self.job["watched"]}
        self.report("cell", cell=number, error=error, values=values)
        for calls in self.job["calls"]:
            if calls["cell"] == number < len(self.job["cells"]) - 1 and not error:
                self.try_function(calls)
        return not lacks_name

    def try_function(self, calls: dict[str, Any]) -> None:
        from ast import literal_eval

        part, names, used = calls["part"], vars(self.module), []
        if part in self.order["skipped"]:
            return
        self.report("start", step=part)
        function = names[part] if callable(names.get(part)) else names.get(calls["function"])
        if not callable(function):
            self.report("calls", part=part, error=f"No function is named {calls['function']}.")
            return
        ruled_out = tuple(f"{module}." for module in calls["ruled_out"])

        def notice_library(frame: types.FrameType, event: str, argument: object) -> None:
            if event == "call" and frame.f_code.co_name != "<module>":
                module = str(frame.f_globals.get("__name__"))
                if f"{module}.".lower().startswith(ruled_out):
                    used.append(module)

        outcomes = []
        for number, arguments in enumerate(calls["arguments"]):
            self.report("start", step=part)
            # The first call may have imports to do.
            seconds = self.order["seconds_per_case"] * (1 if number else 5)
            sys.setprofile(notice_library if ruled_out and not used else None)
            outcomes.append(call(function, list(literal_eval(arguments).values()), seconds))
            sys.setprofile(None)
        self.report("calls", part=part, outcomes=outcomes, library=used[0] if used else "")


def call(function: Callable[..., object], arguments: list[object], seconds: float) -> list[str]:
    """What the function returns, and its error. Time is the processor's, so load does not count."""

    def interrupt(signal_number: int, frame: object) -> None:
        raise TooSlow(f"no result after {seconds} s")

    signal.signal(signal.SIGPROF, interrupt)
    try:
        try:
            signal.setitimer(signal.ITIMER_PROF, seconds)
            return [literal(function(*arguments))[:LONGEST_TEXT], ""]
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except BaseException as failure:
        return ["", describe(failure)]


def fix_randomness() -> None:
    """Code that samples without a seed gets the same numbers at every regrade."""
    source, seed = random.Random(0), random.Random.seed

    def seeded(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, source.getrandbits(64) if a is None else a, version)

    random.Random.seed = seeded  # type: ignore[method-assign]
    # numpy takes its entropy from `secrets`, which reads `_urandom`.
    vars(random).update(_urandom=source.randbytes, seed=vars(random)["_inst"].seed)
    random.seed()


def main() -> None:
    order = json.loads(sys.stdin.buffer.read())
    channel, nowhere = os.dup(1), os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    for name, wanted in order["rlimits"].items():
        hard = resource.getrlimit(getattr(resource, name))[1]
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(getattr(resource, name), (limit, limit))
    sys.path[0] = ""  # As in Jupyter, a module that a cell writes can be imported.
    sys.modules["autograder"] = None  # type: ignore[assignment]
    fix_randomness()
    guest = Guest(order, channel)
    guest.run_cells()
    for calls in order["job"]["calls"]:
        guest.try_function(calls)
    guest.report("end")
    os._exit(0)


if __name__ == "__main__":
    main()
