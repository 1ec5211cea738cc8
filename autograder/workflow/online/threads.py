"""Work that a page starts, and does not wait for."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

from autograder.errors import InputError

T = TypeVar("T")


def in_thread(work: Callable[[], T]) -> Future[T]:
    """Unlike an executor's thread, this one does not keep the server from stopping."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            is_ours = not isinstance(error, InputError)
            logging.getLogger("autograder").error("%s", error, exc_info=is_ours)
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome
