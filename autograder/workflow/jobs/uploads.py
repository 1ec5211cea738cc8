"""Files that staff send for a job. Each is kept as `<digest>/<its name>`, as `grade` keeps them."""

import re
import secrets
import shutil
import unicodedata
from pathlib import Path, PureWindowsPath
from typing import IO

from autograder.errors import InputError
from autograder.files import UNFINISHED, write_durably
from autograder.lms.archives import is_clutter
from autograder.workflow.course.cache import digest
from autograder.workflow.intake.store import folder_for
from autograder.workflow.jobs.store import JobStore
from autograder.workflow.jobs.tasks import TakeIn

LARGEST_UPLOAD = 8 * 2**30
MOST_FILES = 20_000

_LONGEST_NAME = 250
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]')


class Uploads:
    """Those of one job. They may come in several requests, which name the same `batch`."""

    def __init__(self, store: JobStore, batch: str = "") -> None:
        self.folder = store.incoming / digest(ascii(batch or secrets.token_hex(16)))

    def add(self, name: str, content: IO[bytes]) -> str:
        """Returns the file's place in the folder."""
        name = safe_name(name)
        if is_clutter(name) or name.startswith(UNFINISHED):
            raise InputError(
                f"{name} is a file that programs keep for themselves, and holds nobody's work. "
                "Choose the files again without it."
            )
        place = f"{folder_for(content)}/{name}"
        content.seek(0)
        write_durably(self.folder / place, content, scratch=self.folder)
        return place

    def check_begun(self) -> None:
        if not self.folder.is_dir():
            raise InputError("The first files of this upload are gone. Upload all of them again.")

    def check_limits(self) -> None:
        files = uploaded(self.folder)
        if len(files) > MOST_FILES or sum(file.stat().st_size for file in files) > LARGEST_UPLOAD:
            raise InputError(
                f"One upload may have {LARGEST_UPLOAD >> 30} GB in {MOST_FILES:,} files. "
                "Send these in several."
            )

    def as_task(self) -> TakeIn:
        if not (files := uploaded(self.folder)):
            raise InputError("Choose the files to upload first.")
        places = [file.parts[-2:] for file in files]
        return TakeIn(files[0].name, len(files), digest(places))

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def uploaded(folder: Path) -> list[Path]:
    return sorted(folder.glob("*/*"), key=lambda file: (file.name, file))


def safe_name(sent: str) -> str:
    """The name without any folders. It may say whose a file is, so all else stays if it can."""
    name = re.split(r"[/\\]", unicodedata.normalize("NFC", sent))[-1]
    name = _NOT_IN_A_NAME.sub("_", name).strip().rstrip(".")
    if not name.strip(". ") or PureWindowsPath(name).is_reserved():
        name = f"_{name}"
    if len(name.encode()) > _LONGEST_NAME:
        suffix = Path(name).suffix[:10]
        name = (
            name.encode()[: _LONGEST_NAME - len(suffix.encode())].decode(errors="ignore") + suffix
        )
    return name
