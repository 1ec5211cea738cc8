"""The course's model files, and taking in another."""

from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.errors import InputError
from autograder.files import file_name, write_atomically
from autograder.pgm.model_files import STORIES, read_model
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.online.builder.files import check_inside
from autograder.workflow.online.builder.worker import SLOW
from autograder.workflow.online.marked import SECONDS_FOR_THE_LOCK


def model_names(course: CourseFolder) -> list[str]:
    """As a question's `model` takes them."""
    own = sorted(path.name for path in course.root.glob("models/[!.]*") if path.is_file())
    return [*[f"models/{name}" for name in own], *STORIES]


def add_model(course: CourseFolder, name: str, content: bytes) -> str:
    """It replaces no other, as questions may be drawn on that one. Returns its `model`."""
    name = name.replace("\\", "/").rpartition("/")[2].strip().replace(" ", "-")
    if not name or file_name(name) != name or len(name.encode()) > 100:
        raise InputError("Give the file a name of up to 100 letters, digits and hyphens.")
    path = course.root / "models" / name
    check_inside(course, path, f"models/{name}")
    SLOW.run(_check_model, name, content)
    with course.lock(SECONDS_FOR_THE_LOCK):
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"There is a model {name} already. Give this file another name.")
        write_atomically(path, content)
    return f"models/{name}"


def _check_model(name: str, content: bytes) -> None:
    with TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content)
        try:
            read_model(Path(folder, name))
        except InputError as error:
            raise InputError(str(error).replace(str(Path(folder, name)), name)) from None
