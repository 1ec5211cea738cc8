"""What a kind's `draw` function takes."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, get_args

from autograder.authoring.draft import Draft
from autograder.authoring.models import Needs, with_graph_as_model
from autograder.authoring.options import Option
from autograder.errors import InputError, unknown


class Signature:
    """The options of a `draw` function, and what it `needs` of a model if it takes one."""

    def __init__(self, draw: Callable[..., Draft]) -> None:
        self.needs: Needs | None = None
        self.options: dict[str, Option] = {}
        _, *parameters = inspect.signature(draw, eval_str=True).parameters.values()
        for parameter in parameters:
            if parameter.default is parameter.empty:
                raise InputError(f"The option {parameter.name} of draw needs a default.")
            if needs := [a for a in get_args(parameter.annotation) if isinstance(a, Needs)]:
                self.needs = needs[0]
                self.options = self.options | needs[0].options | self.options
            else:
                bare = parameter.annotation is parameter.empty
                annotation = type(parameter.default) if bare else parameter.annotation
                self.options[parameter.name] = Option(parameter.default, annotation)
        self.parameters = {parameter.name for parameter in parameters}

    def with_defaults(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return {name: options.get(name, option.default) for name, option in self.options.items()}

    def settle(
        self, kind: str, options: Mapping[str, Any], also_valid: Sequence[str]
    ) -> dict[str, Any]:
        """Those of the options that differ from the defaults, each in its own type."""
        settled, options = {}, with_graph_as_model(options) if self.needs else options
        for name in sorted(options):
            if name not in self.options:
                problem = unknown("option", name, [*self.options, *also_valid])
                problem = "This kind takes no model." if name in ("model", "graph") else problem
                raise InputError(f"{kind}: {problem}")
            value = self.options[name].convert(options[name], f"{kind}: {name}")
            if value != self.options[name].default:
                settled[name] = value
        if "tables" in settled and "model" not in settled and "tables" not in self.parameters:
            raise InputError(f"{kind}: tables applies only together with a model.")
        return settled
