"""Where textbooks disagree.

A kind that depends on a convention has an option of that name and type, whose default is the first
value. The `[conventions]` of course.toml set it for every such kind.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

from autograder.authoring.options import Option, described

Connections = Annotated[
    Literal["serial", "head-to-tail", "chain"], described("The names of the three connections")
]
OpenPaths = Annotated[
    Literal["open", "free", "active"], described("What an unblocked path is called")
]
Cliques = Annotated[
    Literal["maximal", "complete"], described("Whether a clique is a maximal or any complete set")
]
Parameters = Annotated[
    Literal["free", "entries"], described("Whether parameters are the free ones or all entries")
]
Descendants = Annotated[
    Literal["exclude", "include"], described("Whether a node is its own descendant and ancestor")
]
SeparatingSets = Annotated[
    Literal["minimal", "smallest"], described("Whether nothing can be removed, or none is smaller")
]
FactorSize = Annotated[
    Literal["before", "after"],
    described("Whether a factor is measured before or after summing out"),
]
Gaussian = Annotated[
    Literal["variance", "precision"], described("How the spread of a Gaussian is given")
]
Gamma = Annotated[
    Literal["rate", "scale"], described("What follows the shape of a Gamma distribution")
]

CONVENTIONS = {
    "connections": Option("serial", Connections),
    "open_paths": Option("open", OpenPaths),
    "cliques": Option("maximal", Cliques),
    "parameters": Option("free", Parameters),
    "descendants": Option("exclude", Descendants),
    "separating_sets": Option("minimal", SeparatingSets),
    "factor_size": Option("before", FactorSize),
    "gaussian": Option("variance", Gaussian),
    "gamma": Option("rate", Gamma),
}

CONNECTION_NAMES = {
    "serial": ("serial", "diverging", "converging"),
    "head-to-tail": ("head-to-tail", "tail-to-tail", "head-to-head"),
    "chain": ("chain", "fork", "collider"),
}


class Words(NamedTuple):
    """The course's vocabulary. Each reads well after "is"."""

    serial: str
    diverging: str
    converging: str
    open: str
    an_open: str
    blocked: str

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Words":
        style, word = options.get("connections", "serial"), options.get("open_paths", "open")
        serial, diverging, converging = (
            f"a {name}" if style == "chain" else name for name in CONNECTION_NAMES[style]
        )
        article = "a" if word == "free" else "an"
        blocked = "inactive" if word == "active" else "blocked"
        return cls(serial, diverging, converging, word, f"{article} {word}", blocked)
