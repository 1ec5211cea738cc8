"""How Jinja is set up."""

from collections.abc import MutableMapping
from typing import Any

from jinja2 import Environment, StrictUndefined


class PlainEnvironment(Environment):
    """With the settings that templates and wordings share."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            cache_size=-1,
            **settings,
        )

    def make_globals(self, d: MutableMapping[str, Any] | None) -> dict[str, Any]:
        """Jinja chains a template's globals to its own, and copies the chain slowly at each use."""
        return {**self.globals, **(d or {})}
