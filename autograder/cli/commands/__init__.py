"""The commands. Each imports what it needs when it runs, so that all start fast."""

from click import Command, Context, Group, group, version_option

from autograder.cli.commands import (
    authoring,
    deciding,
    marking,
    publishing,
    reporting,
    serving,
    term,
)


class _InOrderOfUse(Group):
    def list_commands(self, ctx: Context) -> list[str]:
        return list(self.commands)


@group(
    cls=_InOrderOfUse,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@version_option(package_name="pgm-autograder")
def autograder() -> None:
    """Draw each student their own exercises on graphical models, and grade them exactly.

    Start with `autograder demo`. For a real course: init, generate, hand out, grade.
    """


for module in (authoring, publishing, marking, deciding, reporting, term, serving):
    for member in vars(module).values():
        if isinstance(member, Command):
            autograder.add_command(member)
