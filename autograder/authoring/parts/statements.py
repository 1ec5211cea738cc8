"""Questions that ask whether each of several separation statements holds."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from autograder.answers import YesNo
from autograder.authoring.draft import Ask, Draft, RedrawError, prefer, require
from autograder.pgm import Graph, Statement
from autograder.pgm.fallacies import Fallacy, fails
from autograder.pgm.paths import Ends, ends_with_paths
from autograder.rng import Rng

_MOST_PATHS = 8
_MOST_INNER_NODES = 30
_CANDIDATES = 3
_FEWEST_NEVER_ALIKE = 4


class _Goal(NamedTuple):
    holds: bool
    observed: int
    traps: dict[Fallacy, bool]
    """The wrong methods that must fail on this statement, and those that must not."""


def pick_statements(
    rng: Rng,
    graph: Graph,
    ends: Sequence[Ends],
    *,
    count: int,
    observed: Sequence[int],
    traps: Mapping[bool, Sequence[Fallacy]],
) -> list[Statement]:
    """Statements about different `ends`, each with one of the `observed` numbers of nodes.

    `traps[True]` are the wrong methods to be caught by a statement that holds, `traps[False]` by
    one that does not. Where there are statements enough, each method gets one to itself. Two or
    three statements may be all true or all false, and then the other sort's methods go uncaught.
    """
    require(len(ends) >= count, "enough pairs of nodes have the right number of paths")
    goals = _goals(rng.steady(), count, observed, traps)
    unused = rng.shuffled(ends)
    chosen = {}
    for position, goal in sorted(enumerate(goals), key=lambda item: -_rarity(item[1])):
        for pair in unused:
            if fitting := list(_fitting(graph, pair, goal)):
                chosen[position] = rng.choice(fitting)
                unused.remove(pair)
                break
        else:
            raise RedrawError("every wrong method fails on some statement")
    return [chosen[position] for position in range(count)]


def askable_ends(graph: Graph, y_size: int = 1) -> list[Ends]:
    """On a model's graph: the sides that no edge joins but some paths do, few enough to print."""
    ends = ends_with_paths(graph, range(1, _MOST_PATHS + 1), range(_MOST_INNER_NODES + 1), y_size)
    require(ends, "a part with few loops has two nodes joined by a path but not by an edge")
    return ends


def statements_about(graph: Graph, ends: Ends, sizes: Iterable[int]) -> Iterator[Statement]:
    """With each set of observed nodes that has one of these sizes."""
    others = [node for node in graph.nodes if node not in ends.x and node not in ends.y]
    for size in sizes:
        for observed in combinations(others, size):
            yield Statement(ends.x, ends.y, observed, ends.paths)


def model_statements(
    rng: Rng,
    graph: Graph,
    *,
    count: int,
    observed: Sequence[int],
    y_size: int,
    fallacies: Collection[Fallacy],
) -> list[Statement]:
    """Statements on a graph in which nothing was planted; fewer than `count` if it has no more.

    Each is the best of just a few candidates, so that students do not all get the same.
    """
    ends, chosen = rng.shuffled(askable_ends(graph, y_size)), list[Statement]()
    uncaught = list(fallacies)

    def candidates(holds: bool) -> Iterator[Statement]:
        for pair in sorted(ends, key=lambda pair: sum(s.paths is pair.paths for s in chosen)):
            about = statements_about(graph, pair, observed)
            if fitting := [s for s in about if s.holds == holds and s not in chosen]:
                yield from rng.sample(fitting, min(2, len(fitting)))

    truths = mixed_truths(rng.steady(), count)
    for holds in truths:
        few = [*islice(candidates(holds), _CANDIDATES)] or [*islice(candidates(not holds), 1)]
        if few:
            chosen.append(max(few, key=lambda s: sum(fails(f, s) for f in uncaught)))
            uncaught = [fallacy for fallacy in uncaught if not fails(fallacy, chosen[-1])]
            ends = rng.shuffled(ends)
    for holds in (True, False):
        is_asked = any(statement.holds == holds for statement in chosen)
        require(
            is_asked or (holds not in truths and any(candidates(holds))),
            "one statement is true and another false",
        )
    for _ in range(count - len(chosen)):
        prefer(False, "there are statements enough")
    if len(set(truths)) == 2:
        for _ in uncaught:
            prefer(False, "every wrong method fails on some statement")
    return chosen


def mixed_truths(plan: Rng, count: int) -> list[bool]:
    """The answers to `count` yes/no parts. Draw them from `rng.steady()`.

    With up to three parts every pattern is equally likely, or one answer would tell another.
    Four or more are never all yes or all no, so that a wrong method of either sort can be caught.
    """
    if count < _FEWEST_NEVER_ALIKE:
        pattern = plan.below(2**count)
    else:
        pattern = plan.integer(1, 2**count - 2)
    return [bool(pattern >> bit & 1) for bit in range(count)]


def _goals(
    plan: Rng, count: int, observed: Sequence[int], traps: Mapping[bool, Sequence[Fallacy]]
) -> list[_Goal]:
    goals = [_Goal(holds, plan.choice(observed), {}) for holds in mixed_truths(plan, count)]
    for holds, fallacies in traps.items():
        hosts = plan.shuffled([goal for goal in goals if goal.holds == holds])[: len(fallacies)]
        for number, fallacy in enumerate(fallacies):
            for host in hosts:
                host.traps[fallacy] = host is hosts[number % len(hosts)]
    return goals


def _rarity(goal: _Goal) -> int:
    return sum(goal.traps.values()) * (1 if goal.holds else 2)


def _fitting(graph: Graph, ends: Ends, goal: _Goal) -> Iterator[Statement]:
    others = [node for node in graph.nodes if node not in ends.x and node not in ends.y]
    # A false statement is a near miss, so that it takes as much work as a true one.
    paths, open_paths = ends.paths, 0 if goal.holds else 1
    for observed in combinations(others, goal.observed):
        found = 0
        for path in paths:
            if path.is_open(observed) and (found := found + 1) > open_paths:
                break
        if found == open_paths:
            statement = Statement(ends.x, ends.y, observed, paths)
            if all(fails(fallacy, statement) == wanted for fallacy, wanted in goal.traps.items()):
                yield statement


def statement_draft(
    graph: Graph, statements: Sequence[Statement], fallacies: Mapping[str, Fallacy]
) -> Draft:
    """One yes/no part for each statement. The first one's minutes include reading the stem."""
    parts = [
        Ask(
            "statement",
            YesNo(statement.holds),
            {name: not statement.holds for name, f in fallacies.items() if fails(f, statement)},
            minutes=_minutes_to_decide(graph, statement) + (0.5 if number == 0 else 0),
            statement=statement,
        )
        for number, statement in enumerate(statements)
    ]
    asked = [s.as_data() for s in statements]
    given = {"nodes": graph.nodes, "edges": graph.edges, "statements": asked}
    work = sum(statement.inner_nodes for statement in statements)
    return Draft(*parts, given=given, work=work, graph=graph, statements=statements)


def _minutes_to_decide(graph: Graph, statement: Statement) -> float:
    """In a DAG each node of each path is checked. An undirected graph is searched just once.

    Where there are very many paths, as in a plate diagram, most are ruled out together.
    """
    return min(0.5 + statement.inner_nodes / 5, 3) if graph.directed else 1
