"""Where kinds come from: the built-in bank, and a course's questions/ folder."""

import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

from autograder.authoring.kind import Kind
from autograder.authoring.material import Material
from autograder.authoring.wording import Source
from autograder.errors import InputError, unknown

_FIXED = "fixed"
"""The topic of questions that the instructor writes out. They draw nothing, and are not listed."""


@cache
def _built_in() -> dict[str, Path]:
    bank = Path(str(files("autograder.question_bank")))
    return {source.stem: source for source in sorted(bank.glob("*/[a-z]*.py"))}


@cache
def _changed_draws() -> dict[str, str]:
    listed = files("autograder.question_bank") / "changed_draws.toml"
    return tomllib.loads(listed.read_text(encoding="utf-8"))


class Bank(Material):
    """A course's kind hides a built-in one of its name, so no upgrade can break a course."""

    def __init__(self, course: Path | None = None) -> None:
        super().__init__(course)
        own_kinds = {name[:-3]: path for name, path in self._own.items() if name.endswith(".py")}
        self._sources = _built_in() | own_kinds

    def names(self) -> list[str]:
        """Of every kind, also of those that draw nothing."""
        return list(self._sources)

    def kinds(self) -> list[Kind]:
        return [self.kind(n) for n, source in self._sources.items() if source.parent.name != _FIXED]

    def changed_in(self, name: str) -> str:
        """The last version that changed a built-in kind's draws. Empty if none has."""
        return "" if self.has_own_kind(name) else _changed_draws().get(name, "")

    def kind(self, name: str, wording: str = "") -> Kind:
        """`wording` replaces sections of the kind's own: it is their text, or names a file."""
        if (source := self._sources.get(name := name.strip().lower())) is None:
            raise InputError(unknown("kind", name, self._sources))
        return _kind(source, self.course, *self._material(name, wording))


@lru_cache(maxsize=256)
def _kind(
    source: Path, course: Path | None, code: Source | None, wordings: tuple[Source, ...]
) -> Kind:
    return Kind(source, course, wordings, is_own=code is not None)
