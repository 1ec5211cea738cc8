"""A graph as people type it: `A -> B -> C, D <- C`."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from autograder.errors import InputError
from autograder.pgm.graphs import DAG, Edge, Graph, UndirectedGraph
from autograder.pgm.model_files.limits import MOST_EDGES, MOST_VARIABLES, check_limit
from autograder.pgm.model_files.text import check_name, quoted

_TOKEN = re.compile(
    r"""[^\S\n]*(?:
        (?P<end>[,;\n])
      | (?P<both><[-–—−=]{1,3}>|[↔⟷⇔])
      | (?P<forward>[-–—−=]{1,3}>|[→⟶⇒➔➝])
      | (?P<backward><[-–—−]{1,3}|[←⟵⇐])
      | (?P<undirected>[-–—−]{1,3})
      | (?P<quoted>"[^"\n]*"|'[^'\n]*'|“[^”\n]*”|‘[^’\n]*’)
      | (?P<name>\w(?:[\w'′]|[-./](?=\w)){0,1000})
      | (?P<other>\S)
    )""",
    re.VERBOSE,
)
_LETTERS = re.compile(r"[^\W\d]\d*(?:-[^\W\d]\d*)+")
_EXAMPLE = 'Write edges like "A -> B, B -> C" or "A -- B", and put unusual names in quotes.'

Token = tuple[str, str]


def parse_graph(text: str | Sequence[str]) -> Graph:
    """Nodes keep the order in which they first appear. Without any edge, the graph is a DAG."""
    texts = [text] if isinstance(text, str) else text
    if not isinstance(texts, Sequence) or not all(isinstance(item, str) for item in texts):
        raise InputError(f"Edges are a text or a list of texts. {_EXAMPLE}")
    chains = _settle_hyphens(list(_chains(unicodedata.normalize("NFC", "\n".join(texts)))))
    nodes = dict.fromkeys(name for chain in chains for _, name in chain[::2])
    if not nodes:
        raise InputError(f"The graph has no node. {_EXAMPLE}")
    check_limit(len(nodes), MOST_VARIABLES, "nodes")
    for node in nodes:
        check_name(node)
    arrows: dict[Edge, None] = {}
    lines: dict[Edge, None] = {}
    for chain in chains:
        for ((_, left), (_, right)), (link, _) in zip(
            pairwise(chain[::2]), chain[1::2], strict=True
        ):
            if link != "undirected":
                arrows[(left, right) if link == "forward" else (right, left)] = None
            elif (right, left) not in lines:
                lines[left, right] = None
    check_limit(len(arrows) + len(lines), MOST_EDGES, "edges")
    if arrows and lines:
        raise InputError(
            f"{' -> '.join(next(iter(arrows)))} is directed and {' -- '.join(next(iter(lines)))} "
            "is not. Give every edge an arrow, or none."
        )
    return UndirectedGraph(nodes, lines) if lines else DAG(nodes, arrows)


def _chains(text: str) -> Iterator[list[Token]]:
    """Each run of names with links between them."""
    chain: list[Token] = []
    for count, match in enumerate(_TOKEN.finditer(text + "\n")):
        check_limit(count // 5, MOST_EDGES, "edges")
        kind = str(match.lastgroup)
        token = match[kind]
        after = f" after {quoted(chain[-1][1])}" if chain else ""
        if kind == "both":
            raise InputError(f"The edge {token}{after} points both ways. Choose one, or write --.")
        if kind == "end":
            if len(chain) % 2:
                yield chain
            elif chain:
                raise InputError(f"A node is missing after {quoted(chain[-2][1])} {chain[-1][1]}.")
            chain = []
        elif kind == "other" or (kind in ("name", "quoted")) == bool(len(chain) % 2):
            raise InputError(f"Cannot read {quoted(token)}{after}. {_EXAMPLE}")
        else:
            chain.append((kind, token[1:-1].strip() if kind == "quoted" else token))


def _settle_hyphens(chains: list[list[Token]]) -> list[list[Token]]:
    """`A-B` is an edge and `light-on -> X` holds a name. Whatever could be either is refused."""
    linked = {name for chain in chains if len(chain) > 1 for _, name in chain[::2]}
    names = {name for chain in chains for _, name in chain[::2]}
    settled = []
    for chain in chains:
        for kind, name in chain[::2]:
            if kind == "quoted" or "-" not in name:
                continue
            parts, letters = name.split("-"), _LETTERS.fullmatch(name)
            if letters and len(chain) == 1:
                chain = [t for part in parts for t in (("undirected", "-"), ("name", part))][1:]
            elif letters or name not in linked or names.issuperset(parts):
                raise InputError(
                    f"{quoted(name)} could be one node or an edge. Put it in quotes, or write "
                    f"{quoted(' -- '.join(parts))}."
                )
        settled.append(chain)
    return settled
