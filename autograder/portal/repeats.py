"""A form that is sent twice, as by a double click, acts once and gets the same answer twice."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from hashlib import file_digest, sha256
from io import BufferedReader
from time import monotonic
from typing import cast

import anyio
from starlette.datastructures import FormData
from starlette.responses import RedirectResponse, Response

_SECONDS = 10


@dataclass
class _Sent:
    digest: bytes
    turn: anyio.Lock = field(default_factory=anyio.Lock)
    answer: Response | None = None
    done: float = 0


class Repeats:
    """Only a person's latest form is remembered, so going back to an earlier choice acts again."""

    def __init__(self) -> None:
        self._latest: dict[str, _Sent] = {}

    async def once(
        self, who: str, path: str, form: FormData, act: Callable[[], Awaitable[Response]]
    ) -> Response:
        digest = await anyio.to_thread.run_sync(_digest, path, form)
        if not (sent := self._latest.get(who)) or sent.digest != digest:
            sent = self._latest[who] = _Sent(digest)
        async with sent.turn:
            if sent.answer and monotonic() - sent.done < _SECONDS:
                return sent.answer
            response = await act()
            # A form that was refused gets a page, not a redirect, and may be tried again.
            if isinstance(response, RedirectResponse):
                sent.answer, sent.done = response, monotonic()
            return response


def _digest(path: str, form: FormData) -> bytes:
    fields = []
    for name, value in form.multi_items():
        if isinstance(value, str):
            fields.append((name, value))
        else:
            content = cast(BufferedReader, value.file)
            fields.append((name, file_digest(content, "sha256").hexdigest()))
            value.file.seek(0)
    return sha256(ascii((path, fields)).encode()).digest()
