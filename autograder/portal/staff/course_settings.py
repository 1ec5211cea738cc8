"""The course's own settings, and its models."""

from starlette.responses import Response

from autograder.errors import InputError
from autograder.pgm.model_files.limits import LARGEST_FILE
from autograder.portal.routes import INSTRUCTOR, Page, Upload
from autograder.portal.staff.editing import fill, page
from autograder.portal.visit import Visit
from autograder.workflow.online.builder.course_file import CourseFile
from autograder.workflow.online.builder.models import add_model, model_names

_HERE = "/course/settings"


def settings(visit: Visit, error: InputError | None = None) -> Response:
    file = CourseFile(visit.site.course)
    form, models = fill(visit, file.form()), model_names(file.course)
    return page(visit, "course", error, form, version=file.version, models=models)


def save_settings(visit: Visit) -> Response:
    file = CourseFile(visit.site.course)
    form = fill(visit, file.form())
    try:
        file.check_version(visit.typed.get("version", ""))
        file.save_form(form)
    except InputError as error:
        return settings(visit, error)
    news, changed = ["The settings are saved."], {name.partition(".")[0] for name in form.typed}
    if changed & {"time_zone", "late"}:
        news.append("This applies at once. Any score that changes is listed under Assignments.")
    if "conventions" in changed:
        news.append("Handouts that are out keep the old conventions until you replace them.")
    return visit.done(_HERE, *news)


def upload_model(visit: Visit) -> Response:
    try:
        if not (files := visit.files("model")):
            raise InputError("Choose a file.")
        name = add_model(visit.site.course, files[0].filename or "", files[0].file.read())
    except InputError as error:
        return settings(visit, error)
    return visit.done(_HERE, f"It has been read. Give {name} as the model of a question.")


PAGES = [
    Page("GET", _HERE, settings, INSTRUCTOR),
    Page("POST", _HERE, save_settings, INSTRUCTOR),
    Page("POST", "/course/models", upload_model, INSTRUCTOR, Upload(LARGEST_FILE)),
]
