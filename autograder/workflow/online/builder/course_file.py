"""Editing course.toml. Never as text, since `sandbox.python` names a program to run."""

from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.toml_files import CourseSettings, parse_toml
from autograder.workflow.online.builder.fields import Form
from autograder.workflow.online.builder.files import EditedFile
from autograder.workflow.online.builder.forms import course_form
from autograder.workflow.online.builder.toml_text import TomlText


class CourseFile(EditedFile):
    def __init__(self, course: CourseFolder) -> None:
        super().__init__(course, course.root / "course.toml")
        self.check_encoding()
        parse_toml(self.text, self.path, CourseSettings)
        self._toml = TomlText(self.text)

    def form(self) -> Form:
        return course_form(self._toml.data)

    def save_form(self, form: Form) -> None:
        text = self._toml.with_settings(form.table())
        parse_toml(text, self.path, CourseSettings)
        if text != self.text:
            self.save(text)
