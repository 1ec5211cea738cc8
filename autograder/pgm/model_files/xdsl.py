"""GeNIe's XDSL. Names are the ids of nodes and states, not the captions on the screen."""

import re
from math import prod

from autograder.errors import InputError, unknown
from autograder.pgm.model_files.builder import (
    Builder,
    Table,
    refuse_dynamic_network,
    refuse_influence_diagram,
    refuse_node,
)
from autograder.pgm.model_files.limits import LONGEST_NAME, MOST_ENTRIES, check_limit
from autograder.pgm.model_files.text import at, quoted
from autograder.pgm.model_files.xml_tree import Element
from autograder.pgm.models import Model

_DIAGRAM = {"decision": "decision", "list": "decision", "utility": "utility", "mau": "utility"}
_OTHER = {
    "noisymax": "a noisy-max node",
    "noisyadder": "a noisy-adder node",
    "equation": "an equation node",
}
_AGRUM = re.compile(r"aGrUM\D*(\d{0,9})\.?(\d{0,9})")
_LAST_KNOWN_AGRUM = (3, 3)


def from_tree(root: Element) -> Model:
    builder, nodes = Builder(), root.one("nodes").children
    if root.all("dynamic") or any("dynamic" in node.attributes for node in nodes):
        refuse_dynamic_network()
    for node in nodes:
        with at(node.place):
            name = node.attributes.get("id", "")
            if node.tag in _DIAGRAM:
                refuse_influence_diagram(name, _DIAGRAM[node.tag])
            if node.tag not in ("cpt", "deterministic"):
                refuse_node(name, _OTHER.get(node.tag, f"of the type {quoted(node.tag)}"))
            builder.add_variable(name, [s.attributes.get("id", "") for s in node.all("state")])
    entries = 0
    writer = " ".join(
        genie.attributes.get("app", "") for e in root.all("extensions") for genie in e.all("genie")
    )
    agrum = _AGRUM.match(writer)
    for name, node in zip(builder.states, nodes, strict=True):
        with at(node.place):
            parents = node.words("parents") or []
            if agrum and len(parents) > 1:
                _check_agrum(agrum)
                parents.reverse()
            table = Table(name, parents, node.place)
            if node.tag == "cpt":
                table.entries = node.words("probabilities")
            else:
                entries += builder.check_scope([name, *table.parents])
                check_limit(entries, MOST_ENTRIES, "table entries in all")
                table.entries = _certain_rows(node.words("resultingstates") or [], table, builder)
            builder.add_table(table)
    return builder.model()


def _check_agrum(version: re.Match[str]) -> None:
    """GeNIe's last parent changes fastest. In the XDSL that aGrUM writes, the first one does."""
    if not version[2] or (int(version[1]), int(version[2])) > _LAST_KNOWN_AGRUM:
        raise InputError(
            f"{quoted(version[0])} wrote this file, and may order its tables unlike GeNIe. "
            "Save the network from pyAgrum as .bif."
        )


def _certain_rows(results: list[str], table: Table, builder: Builder) -> list[str]:
    """The entries of a deterministic node, which lists the one state that each row gives."""
    states = builder.states[table.name]
    rows = prod(len(builder.states[parent]) for parent in table.parents)
    if len(results) != rows:
        raise InputError(f"{table.name} has {len(results)} resulting states and needs {rows}.")
    for result in results:
        if result not in states:
            raise InputError(f"{table.name}: {unknown('state', result[:LONGEST_NAME], states)}")
    return ["1" if state == result else "0" for result in results for state in states]
