"""The course's own files that a question draws on: code, wordings and a model. None is run."""

import json
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

from autograder.authoring.models import model_path
from autograder.authoring.wording import Source
from autograder.errors import InputError
from autograder.files import read_text
from autograder.slots import Slot


class Material:
    def __init__(self, course: Path | None = None) -> None:
        self.course = course
        listed = sorted(course.glob("questions/[!._]*")) if course else []
        self._own = {path.name.lower(): path for path in listed}

    def _material(self, name: str, wording: str) -> tuple[Source | None, tuple[Source, ...]]:
        """The course's code for the kind, and its wordings."""
        code, *texts = [
            Source(str(path), read_text(path)) if path else None
            for path in (self._own.get(f"{name}.py"), self._own.get(f"{name}.md"))
        ]
        if code and not texts[0]:
            raise InputError(f"{code.file} needs its wording beside it, in {name}.md.")
        if names_a_file(wording):
            path = (self.course or Path()) / wording.replace("\\", "/")
            if not path.is_file():
                raise InputError(f"wording: there is no file {path}.")
            texts.append(Source(str(path), read_text(path), is_trusted=False))
        elif wording:
            texts.append(Source("wording", wording, is_trusted=False))
        return code, tuple(filter(None, texts))

    def has_own_kind(self, name: str) -> bool:
        return f"{name}.py" in self._own

    def files(self, slots: Sequence[Slot]) -> Iterator[Path]:
        """The course's own that drawing these slots can read."""
        assert self.course
        yield self.course / "questions"
        for slot in slots:
            if names_a_file(slot.wording):
                yield self.course / slot.wording.replace("\\", "/")
            if path := self._own_model(slot):
                yield path

    def _own_model(self, slot: Slot) -> Path | None:
        if not isinstance(model := slot.options.get("model"), str):
            return None
        path = model_path(model, self.course)
        return None if path.is_relative_to(Path(__file__).parents[1]) else path

    def digest(self, slot: Slot) -> str:
        """Of the course's own files that the slot draws on; empty if there are none."""
        contents = []
        for name in slot.kinds:
            code, texts = self._material(name, slot.wording)
            contents += [source.text for source in (code, *texts) if source]
        if path := self._own_model(slot):
            contents.append(sha256(path.read_bytes().replace(b"\r", b"")).hexdigest())
        return sha256(json.dumps(contents).encode()).hexdigest()[:16] if contents else ""


def names_a_file(wording: str) -> bool:
    return wording.lower().endswith(".md") and "\n" not in wording
