"""The Bayesian Interchange Format, as bnlearn, pgmpy, aGrUM and JavaBayes write it."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from math import prod

from autograder.errors import InputError
from autograder.pgm.model_files.builder import Builder, Table, refuse_node
from autograder.pgm.model_files.limits import MOST_ENTRIES, MOST_STATES, check_limit
from autograder.pgm.model_files.scanner import Scanner
from autograder.pgm.model_files.text import decode, quoted
from autograder.pgm.models import Model

_MARKS = "{}()[],;|"
_TOKEN = re.compile(
    r"""\s*(?:
        (//[^\n]* | /\*.*?\*/)
      | ("[^"\n]*" | /\*.* | [^\s{}()\[\],;|"]+?(?=[\s{}()\[\],;|"]|//|/\*|\Z) | \S)
    )""",
    re.VERBOSE | re.DOTALL,
)
# Free text. Some writers leave out the semicolon, so the end of the line ends it too.
_PROPERTY = re.compile(r'(?:[^;\n"{}]+|"[^"\n]*"|\{[^{}\n]*\}|["{]){0,1000};?')
_PLAIN_NUMBERS = re.compile(r"[-+.,0-9eE\s]*;")
_PLAIN_LABEL = re.compile(r'[^\s{}()\[\],;|"/]+(?:, ?[^\s{}()\[\],;|"/]+){0,40}\)')
_FUNCTION = re.compile(r'[\s"]*function\b[\s="]*(\w*)', re.IGNORECASE)


def read(content: bytes) -> Model:
    scanner, builder = Scanner(decode(content), _TOKEN, _MARKS), Builder()
    with scanner.placing_faults():
        while token := scanner.take():
            match token.lower():
                case "network":
                    _network(scanner)
                case "variable":
                    _variable(scanner, builder)
                case "probability":
                    builder.add_table(_probability(scanner, builder.states))
                case ";":
                    pass
                case _:
                    scanner.unexpected(token, "'network', 'variable' or 'probability'")
    return builder.model()


def _statement(scanner: Scanner, name: str = "") -> str:
    """The first token of the block's next statement that is no property. Empty at its end."""
    while (token := scanner.take()).lower() in ("property", ";"):
        text = scanner.take_raw(_PROPERTY) if token != ";" else None
        if name and text and (function := _FUNCTION.match(text)):
            kind = "a noisy-max node" if function[1].lower() == "max" else "given by a function"
            refuse_node(name, f"{kind} (property function {function[1][:20]})")
    if not token:
        scanner.unexpected(token, "'}'")
    return "" if token == "}" else token


def _network(scanner: Scanner) -> None:
    while (token := scanner.take()) != "{":
        if not token:
            scanner.unexpected(token, "'{'")
    if token := _statement(scanner):
        scanner.unexpected(token, "'property' or '}'")


def _variable(scanner: Scanner, builder: Builder) -> None:
    name = " ".join(map(scanner.name, _words(scanner, "{")))
    states: list[str] = []
    while token := _statement(scanner):
        if token.lower() != "type" or states:
            scanner.unexpected(token, "'property' or '}'" if states else "'type discrete'")
        if (kind := scanner.name(scanner.take(), "'discrete'")).lower() != "discrete":
            refuse_node(name, f"of the type {quoted(kind)}")
        scanner.expect("[")
        count = scanner.name(scanner.take(), "the number of states")
        scanner.expect("]")
        scanner.expect("{")
        states = _names(scanner, _words(scanner, "}"))
        if count != str(len(states)):
            raise InputError(
                f"{quoted(name)} declares {count[:20]} states and lists {len(states)}. Make them "
                "agree, and put names that hold a comma in quotes."
            )
    builder.add_variable(name, states)


def _words(scanner: Scanner, end: str) -> list[str]:
    """The tokens up to `end`: names, perhaps in quotes, commas and bars."""
    words: list[str] = []
    while (token := scanner.take()) != end:
        check_limit(len(words), 10 * MOST_STATES, "names in one list")
        if token not in (",", "|"):
            scanner.name(token, f"a name or {end!r}")
        words.append(token)
    return words


def _names(scanner: Scanner, words: list[str]) -> list[str]:
    """Commas are optional. Where there are some, a name may hold spaces."""
    if "," not in words:
        return [scanner.name(word) for word in words]
    groups = groupby(words, lambda word: word == ",")
    return [" ".join(map(scanner.name, group)) for comma, group in groups if not comma]


def _probability(scanner: Scanner, declared: Mapping[str, Sequence[str]]) -> Table:
    scanner.expect("(")
    words = _words(scanner, ")")
    bar = words.index("|") if "|" in words else len(words)
    child, parents = [
        [" ".join(names)] if " ".join(names) in declared else names
        for names in (_names(scanner, words[:bar]), _names(scanner, words[bar + 1 :]))
    ]
    if not child or (child[1:] and parents):
        raise InputError("A probability block begins with one variable, as in (A | B, C).")
    # JavaBayes writes no bar: the parents just follow the child.
    table = Table(child[0], child[1:] or parents, scanner.place, by_state=True)
    scanner.expect("{")
    size = prod(len(declared.get(name, ())) for name in (*child, *parents))
    while token := _statement(scanner, table.name):
        check_limit(size, MOST_ENTRIES, "table entries")
        if token == "(":
            if plain := scanner.take_raw(_PLAIN_LABEL):
                label = plain[:-1].replace(",", " ").split()
            else:
                label = _names(scanner, _words(scanner, ")"))
            if len(table.parents) == 1:
                label = [" ".join(label)]
            place = scanner.place
            table.rows.append((tuple(label), _numbers(scanner), place))
        elif token.lower() == "table" and table.entries is None:
            table.entries = _numbers(scanner)
        elif token.lower() == "default" and table.default is None:
            table.default = _numbers(scanner)
        else:
            scanner.unexpected(token, f"a row of {quoted(table.name)}, one 'table' or 'default'")
    return table


def _numbers(scanner: Scanner) -> list[str]:
    if plain := scanner.take_raw(_PLAIN_NUMBERS):
        numbers = plain[:-1].replace(",", " ").split()
        scanner.count(len(numbers) or 1)
        return numbers
    numbers = []
    while (token := scanner.take()) != ";":
        scanner.count(1)
        if token != ",":
            numbers.append(scanner.name(token, "a number or ';'"))
    return numbers
