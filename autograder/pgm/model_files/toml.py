"""The short form that a person types: a graph, a Bayesian network or a Markov network."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from autograder.errors import InputError, unknown
from autograder.pgm.graphs import Graph
from autograder.pgm.model_files import limits
from autograder.pgm.model_files.builder import Builder, Table
from autograder.pgm.model_files.edges import parse_graph
from autograder.pgm.model_files.entries import common_denominator, number
from autograder.pgm.model_files.text import at, decode, quoted
from autograder.pgm.models import Model
from autograder.pgm.networks import MarkovNetwork, Potential

_YES_NO = ("yes", "no")
_BINARY = ("0", "1")
_NEGATIVE = {"0", "f", "n", "no", "false", "off", "absent", "negative", "none"}
# tomllib takes quadratic time over a key with very many dots.
_DEEP_KEY = re.compile(
    r"""(?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*)"""
    rf"{{{limits.DEEPEST_NESTING}}}"
)


def read(content: bytes) -> Model:
    if len(content) > limits.LARGEST_TOML:
        raise InputError(f"It is over the limit of {limits.LARGEST_TOML // 2**20} MB for TOML.")
    text = decode(content)
    try:
        if _DEEP_KEY.search(text):
            raise RecursionError
        # Decimals stay text, so that none is rounded to a float.
        table = tomllib.loads(text, parse_float=lambda digits: digits.replace("_", ""))
    except RecursionError:
        raise InputError(f"It is nested past the limit of {limits.DEEPEST_NESTING}.") from None
    except ValueError as error:
        raise InputError(
            f"This is not valid TOML: {str(error)[:200]}. Text, fractions and row labels go in "
            'straight quotes, like "1/3"; decimals are written like 0.5.'
        ) from None
    return from_table(table)


def from_table(table: Mapping[str, Any]) -> Model:
    fields = _fields(table, ("description", "edges", "states", "variables", "factors"))
    if not isinstance(description := fields.get("description", ""), str):
        raise InputError("The description must be text, in quotes.")
    description = description.strip()
    with at("edges"):
        graph = parse_graph(fields["edges"]) if "edges" in fields else None
    if "variables" in fields and "factors" in fields:
        raise InputError("Keep either variables (a Bayesian network) or factors (a Markov one).")
    if "variables" in fields:
        model = _bayesian(fields["variables"], fields.get("states"), description)
    elif "factors" in fields:
        model = _markov(fields["factors"], fields.get("states"), graph, description)
    elif graph is None:
        raise InputError('Add edges, such as edges = "A -> B", or variables, or factors.')
    elif "states" in fields:
        return Model(graph, _declare(graph.nodes, fields["states"]).states, None, description)
    else:
        return Model(graph, description=description)
    if graph is not None:
        with at("edges"):
            _check_agreement(graph, model.graph)
    return model


def _fields(table: Any, valid: Sequence[str]) -> dict[str, Any]:
    if not isinstance(table, Mapping):
        raise InputError(f"This must be a table, with keys from: {', '.join(valid)}.")
    fields: dict[str, Any] = {}
    for key, value in table.items():
        if (plain := _text(key).lower()) not in valid:
            hint = ""
            if plain in ("description", "edges"):
                hint = f" Move {plain} above the model's first heading in square brackets."
            raise InputError(unknown("key", plain[: limits.LONGEST_NAME], valid) + hint)
        if plain in fields:
            raise InputError(f"{plain} is set twice. Remove one.")
        fields[plain] = value
    return fields


def _text(value: Any) -> str:
    """A name or a number, however TOML typed it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) and abs(value) >= 10**limits.LONGEST_NUMBER:
        raise InputError(f"A number is over the limit of {limits.LONGEST_NUMBER} characters.")
    if not isinstance(value, str | int | float):
        found = "a table" if isinstance(value, Mapping) else f"a {type(value).__name__}"
        raise InputError(f"Expected a name or a number, but found {found}.")
    return unicodedata.normalize("NFC", str(value)).strip()


def _names(value: Any) -> list[str]:
    """A list, or one text with commas."""
    if isinstance(value, str):
        value = value.split(",") if value.strip() else []
    if not isinstance(value, list | tuple):
        raise InputError('Names go in a list, such as ["A", "B"].')
    return [_text(name) for name in value]


def _states(value: Any) -> list[str]:
    """Their names, or how many there are."""
    if isinstance(value, str) and "," not in value:
        raise InputError('List the states, such as ["low", "high"], or give their number.')
    if isinstance(value, int) and not isinstance(value, bool):
        limits.check_limit(value, limits.MOST_STATES, "states")
        return [str(state) for state in range(max(value, 0))]
    return _names(value)


def _listed_states(
    states: Any, names: Sequence[str], usual: Sequence[str]
) -> dict[str, Sequence[str]]:
    """The key `states` holds those of every variable, or is a table by variable."""
    with at("states"):
        limits.check_limit(len(names), limits.MOST_VARIABLES, "variables")
        if not isinstance(states, Mapping):
            return dict.fromkeys(names, usual if states is None else _states(states))
    listed = dict.fromkeys(names, usual)
    for name, value in states.items():
        with at(f"states.{name}"):
            if _text(name) not in listed:
                raise InputError(unknown("variable", _text(name)[: limits.LONGEST_NAME], names))
            listed[_text(name)] = _states(value)
    return listed


def _declare(names: Sequence[str], states: Any) -> Builder:
    builder = Builder()
    for name, listed in _listed_states(states, names, _BINARY).items():
        builder.add_variable(name, listed)
    return builder


def _bayesian(variables: Any, states: Any, description: str) -> Model:
    named = []
    keys = ("states", "parents", "p", "rows")
    if isinstance(variables, Mapping):
        for name, value in variables.items():
            with at(f"variables.{name}"):
                named.append((_text(name), _fields(value, keys)))
    elif isinstance(variables, list):
        for position, value in enumerate(variables, start=1):
            with at(f"variable {position}"):
                fields = _fields(value, ("name", *keys))
                named.append((_text(fields.get("name", "")), fields))
    else:
        raise InputError("Begin each variable with a heading such as [variables.Rain].")
    builder = Builder()
    listed = _listed_states(states, [name for name, _ in named], _YES_NO)
    for name, fields in named:
        with at(f"variables.{name}"):
            own = _states(fields["states"]) if "states" in fields else listed[name]
            builder.add_variable(name, own)
    for name, fields in named:
        with at(place := f"variables.{name}"):
            table = Table(name, _names(fields.get("parents", [])), place)
            size = builder.check_scope([name, *table.parents])
            if "p" in fields and "rows" in fields:
                raise InputError("Keep either p or rows.")
            if (rows := fields.get("p", fields.get("rows"))) is not None:
                limits.check_limit(size, limits.MOST_ENTRIES, "table entries")
                _fill(table, rows, builder.states)
            builder.add_table(table)
    return builder.model(description)


def _fill(table: Table, rows: Any, states: Mapping[str, Sequence[str]]) -> None:
    own = states[table.name]
    labelled: list[tuple[tuple[str, ...], Any]]
    if not table.parents:
        wrapped = isinstance(rows, list) and len(rows) == 1 and isinstance(rows[0], list)
        labelled = [((), rows[0] if wrapped else rows)]
    elif isinstance(rows, Mapping):
        labelled = [(_label(key, table.parents, states), row) for key, row in rows.items()]
    else:
        labels = list(product(*[states[parent] for parent in table.parents]))
        # A flat list could be one row, or one entry of each row.
        if not isinstance(rows, list) or not all(isinstance(r, list | Mapping) for r in rows):
            raise InputError(
                "Label each row with its parents' states, as in "
                f'rows = {{ "{", ".join(labels[0])}" = ... }}.'
            )
        if len(rows) != len(labels):
            raise InputError(f"There are {len(rows)} rows, and the parents need {len(labels)}.")
        labelled = list(zip(labels, rows, strict=True))
    entries = 0
    for label, row in labelled:
        limits.check_limit(entries := entries + len(own), limits.MOST_ENTRIES, "table entries")
        with at(f"{table.place}, row {quoted(', '.join(label))}" if label else table.place):
            table.rows.append((label, _row(row, own), table.place))


def _label(key: Any, names: Sequence[str], states: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    """The states in `"yes, no"`, or in `"B=yes, E=no"` in whatever order."""
    if len(names) == 1 and _text(key) in states[names[0]]:
        return (_text(key),)
    parts = _names(_text(key))
    pairs = [[word.strip() for word in part.partition("=")[::2]] for part in parts]
    if sorted(name for name, _ in pairs) == sorted(names) and all(state for _, state in pairs):
        return tuple(dict(pairs)[name] for name in names)
    return tuple(parts)


def _row(row: Any, states: Sequence[str]) -> list[str]:
    if isinstance(row, list):
        return [_text(entry) for entry in row]
    if not isinstance(row, Mapping):
        if len(states) != 2:
            raise InputError(f"One number does for two states only. List all {len(states)}.")
        if states[0].lower() in _NEGATIVE:
            raise InputError(
                f"One number could be meant for {states[0]!r} or for {states[1]!r}. "
                f'Name the state, as in {{ "{states[1]}" = {_text(row)[:20]} }}.'
            )
        row = {states[0]: row}
    given = {_text(state): _text(entry) for state, entry in row.items()}
    for state in given:
        if state not in states:
            raise InputError(unknown("state", state[: limits.LONGEST_NAME], states))
    if len(missing := [state for state in states if state not in given]) > 1:
        raise InputError(f"Add {missing[0]!r}: only one state can be left out.")
    if missing:
        if (rest := 1 - sum(map(number, given.values()))) < 0:
            raise InputError("The probability is more than 1 in all. Correct it.")
        given[missing[0]] = str(rest)
    return [given[state] for state in states]


def _markov(factors: Any, states: Any, graph: Graph | None, description: str) -> Model:
    if not isinstance(factors, list) or not factors:
        raise InputError("Begin each factor with [[factors]], in double brackets.")
    limits.check_limit(len(factors), limits.MOST_EDGES, "factors")
    scoped = []
    for position, factor in enumerate(factors, start=1):
        with at(place := f"factor {position}"):
            fields = _fields(factor, ("scope", "values"))
            if not (scope := _names(fields.get("scope", []))) or "values" not in fields:
                raise InputError('A factor needs a scope, such as ["A", "B"], and values.')
            scoped.append((scope, fields["values"], place))
    names = [*(graph.nodes if graph else ()), *(name for scope, _, _ in scoped for name in scope)]
    builder = _declare(list(dict.fromkeys(names)), states)
    for scope, _, place in scoped:
        with at(place):
            builder.reserve(builder.check_scope(scope))
    potentials = []
    for scope, values, place in scoped:
        with at(place):
            entries = [number(_text(v)) for v in _values(values, scope, builder.states)]
            if not any(entries):
                raise InputError("Every value is zero, so nothing is possible. Correct them.")
            if common_denominator(entries) is None:
                raise InputError("Its fractions have too many denominators. Write decimals.")
            potentials.append(Potential(scope, entries))
    return Model.of(MarkovNetwork(builder.states, potentials), description)


def _values(values: Any, scope: Sequence[str], states: Mapping[str, Sequence[str]]) -> list[Any]:
    """A factor's values, from labels, a flat list, or lists nested as deep as the scope."""
    labels = list(product(*[states[name] for name in scope]))
    if isinstance(values, Mapping):
        given = {_label(key, scope, states): value for key, value in values.items()}
        if missing := [label for label in labels if label not in given]:
            raise InputError(f"The value for {quoted(', '.join(missing[0]))} is missing. Add it.")
        found, flat = len(values), [given[label] for label in labels]
    elif isinstance(values, list) and any(isinstance(value, list) for value in values):
        flat = [values]
        for name in scope:
            if not all(isinstance(part, list) and len(part) == len(states[name]) for part in flat):
                raise InputError(f"The lists for {name} need {len(states[name])} items each.")
            flat = [value for part in flat for value in part]
        found = len(flat)
    else:
        flat = values if isinstance(values, list) else [values]
        found = len(flat)
    if found != len(labels):
        raise InputError(f"It has {found} values and needs {len(labels)}. Check the states.")
    return flat


def _check_agreement(typed: Graph, implied: Graph) -> None:
    implied.check_nodes(typed.nodes)
    if typed.edges and typed.directed != implied.directed:
        raise InputError("Use -> with variables and -- with factors, or leave the edges out.")
    link = " -> " if implied.directed else " -- "
    ours, theirs = [
        {edge if implied.directed else tuple(sorted(edge)) for edge in graph.edges}
        for graph in (typed, implied)
    ]
    if ours != theirs:
        edge = min(ours ^ theirs)
        raise InputError(
            f"{link.join(edge)} is {'here but not' if edge in ours else 'not here but is'} in the "
            f"{'parents' if implied.directed else 'scopes'}. Make them agree, or remove the edges."
        )
