"""The Jinja templates around documents. A course's templates/ folder overrides any of them."""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from traceback import extract_tb
from typing import Any
from weakref import WeakSet

from autograder.errors import InputError
from autograder.exact import trimmed
from autograder.formats import labels

_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)


def points(value: Any) -> str:
    return f"{trimmed(value)} {'point' if value == 1 else 'points'}"


def moment(when: datetime | None) -> str:
    if when is None:
        return "at a time that is not known"
    # strftime's %B would follow the locale.
    return f"{when.day} {_MONTHS[when.month - 1]} {when.year}, {when:%H:%M}"


_in_use: WeakSet["Templates"] = WeakSet()


@lru_cache(maxsize=1)
def notice_change(_digest_of_templates: str) -> None:
    """Templates are compiled once, and again when the course's have changed."""
    for templates in _in_use:
        templates.forget()


class Templates:
    def __init__(
        self,
        overrides: Path | None,
        filters: Mapping[str, Callable[..., Any]],
        constants: Mapping[str, object] | None = None,
        **settings: Any,
    ) -> None:
        # Most commands render nothing, and importing Jinja would take a tenth of their time.
        from jinja2 import ChoiceLoader, FileSystemLoader, PackageLoader

        from autograder.formats.environment import PlainEnvironment

        own = [FileSystemLoader(overrides, encoding="utf-8-sig")] if overrides else []
        self._environment = PlainEnvironment(
            loader=ChoiceLoader([*own, PackageLoader("autograder.templates", ".")]),
            **settings,
        )
        self._environment.filters.update(labels.FILTERS)
        self._environment.filters.update(filters, points=points, number=trimmed, moment=moment)
        self._environment.globals.update(constants or {})
        _in_use.add(self)

    def forget(self) -> None:
        if self._environment.cache is not None:
            self._environment.cache.clear()

    def render(self, name: str, /, **context: Any) -> str:
        from jinja2 import TemplateError

        try:
            return self._environment.get_template(name).render(context)
        except TemplateError as error:
            frames = [f for f in extract_tb(error.__traceback__) if not f.filename.endswith(".py")]
            where = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else name
            raise InputError(f"{where}: {error}. Correct or remove this template.") from None
