"""Hugin's NET language. Its tables may hold counts in place of probabilities."""

import re
from itertools import pairwise

from autograder.errors import InputError
from autograder.pgm.model_files.builder import (
    Builder,
    Table,
    refuse_dynamic_network,
    refuse_influence_diagram,
    refuse_node,
)
from autograder.pgm.model_files.limits import DEEPEST_NESTING, MOST_PARENTS, check_limit
from autograder.pgm.model_files.scanner import Scanner
from autograder.pgm.model_files.text import decode, quoted
from autograder.pgm.models import Model

# aGrUM writes // comments, which Hugin itself does not have.
_TOKEN = re.compile(
    r'\s*(?:((?:%|//)[^\n]*)|("[^"\\]*(?:\\.[^"\\]*){0,10000}"|[^\s{}();,|="%]+|\S))', re.DOTALL
)
_MARKS = "{}();,|="
_PLAIN_NUMBERS = re.compile(r"[-+.0-9eE\s]*(?=[()%])")
_OTHER = {
    "continuous": "a continuous node",
    "function": "a function node",
    "instance": "an instance of another network",
}


def read(content: bytes) -> Model:
    scanner, builder = Scanner(decode(content), _TOKEN, _MARKS), Builder()
    with scanner.placing_faults():
        if (token := scanner.take()) == "class":
            scanner.name(scanner.take())
            scanner.expect("{")
            _declarations(scanner, builder, scanner.take(), "}")
            if scanner.take():
                raise InputError("It holds more than one class. Save one plain network.")
        else:
            _declarations(scanner, builder, token, "")
    return builder.model()


def _declarations(scanner: Scanner, builder: Builder, token: str, end: str) -> None:
    while token != end:
        if token == "discrete":
            token = scanner.take()
        if token == "net":
            while (token := scanner.take()) != "{":
                scanner.name(token, "'{'")
            _attributes(scanner)
        elif token == "node":
            name = scanner.name(scanner.take())
            scanner.expect("{")
            builder.add_variable(name, _states(_attributes(scanner)))
        elif token == "potential":
            builder.add_table(_potential(scanner))
        elif token in ("decision", "utility"):
            refuse_influence_diagram(scanner.take(), token)
        elif token == "temporal":
            refuse_dynamic_network()
        elif token in _OTHER:
            name = scanner.take()
            refuse_node(scanner.take() if name == "node" else name.rstrip(":"), _OTHER[token])
        elif end and token and scanner.take() == "=":
            _value(scanner)
        elif token != ";":
            scanner.unexpected(token, "'net', 'node' or 'potential'")
        token = scanner.take()


def _attributes(scanner: Scanner) -> dict[str, list[str]]:
    """The rest of a block of `name = value;`."""
    attributes: dict[str, list[str]] = {}
    while (token := scanner.take()) != "}":
        if token != ";":
            name = scanner.name(token, "an attribute or '}'")
            if name in ("states", "data") and name in attributes:
                raise InputError(f"{name} is set twice. Remove one.")
            scanner.expect("=")
            attributes[name] = _value(scanner, expression=name == "model_data")
    return attributes


def _value(scanner: Scanner, expression: bool = False) -> list[str]:
    """The items up to the semicolon. As in Hugin, brackets must balance and mean nothing else."""
    items: list[str] = []
    depth = 0
    while (token := scanner.take()) != ";" or depth:
        before = len(items)
        if token == "(":
            check_limit(depth := depth + 1, DEEPEST_NESTING, "levels of brackets")
            items += (scanner.take_raw(_PLAIN_NUMBERS) or "").split()
        elif token == ")" and depth:
            depth -= 1
        elif token != "," and not (expression and token == "="):
            items.append(scanner.name(token, "')'" if depth else "';'"))
        scanner.count(len(items) - before)
    return items


def _states(attributes: dict[str, list[str]]) -> list[str]:
    states, values = attributes.get("states", []), attributes.get("state_values")
    if any(states):
        return states
    # Nodes of these subtypes need no labels.
    subtype = attributes.get("subtype")
    if subtype == ["boolean"]:
        return ["false", "true"]
    if values and subtype == ["interval"]:
        return [f"{low} - {high}" for low, high in pairwise(values)]
    return values or [str(position) for position in range(len(states))]


def _potential(scanner: Scanner) -> Table:
    scanner.expect("(")
    name, place = scanner.name(scanner.take()), scanner.place
    parents: list[str] = []
    if (token := scanner.take()) == "|":
        while (token := scanner.take()) != ")":
            check_limit(len(parents) + 1, MOST_PARENTS, f"parents of {quoted(name)}")
            if token != ",":
                parents.append(scanner.name(token, "a parent or ')'"))
    elif token != ")":
        scanner.unexpected(token, f"'|' or ')' after {quoted(name)}, as a table has one child")
    scanner.expect("{")
    attributes = _attributes(scanner)
    # Any data beside an expression may be out of date.
    if attributes.get("model_data"):
        refuse_node(name, "given by an expression (model_data)")
    return Table(name, parents, place, attributes.get("data") or None, counts=True)
