"""The instructor's own queries on their own model. The solver gives keys and solutions."""

from typing import Annotated, Any

from autograder.authoring import (
    Ask,
    Draft,
    Matrix,
    Probability,
    Rng,
    YesNo,
    between,
    check_options,
    conventions,
    decimals_for,
    described,
    models,
)
from autograder.authoring.parts.structure_parts import Claim, has_few_paths, verdict_on
from autograder.pgm import DAG, Model, Statement, fallacies
from autograder.pgm.by_hand.enumeration import MINUTES_PER_ENTRY
from autograder.pgm.by_hand.worked_elimination import Worked, worked_elimination
from autograder.pgm.queries import (
    DistributionQuery,
    IndependenceQuery,
    ProbabilityQuery,
    parse_query,
)

MINUTES_BY_COMPUTER = 10
"""For a calculation that is too long to do by hand."""


def draw(
    rng: Rng,
    *,
    text: Annotated[str, described("Words before the queries, in Markdown")] = "",
    query: Annotated[
        str | tuple[str, ...], described("Such as A _|_ B | C, or p(A=yes | B=no)")
    ] = "",
    show: Annotated[bool, described("Whether the model is printed")] = True,
    decimals: Annotated[int, between(2, 12, "Decimals that a rounded answer needs")] | None = None,
    connections: conventions.Connections = "serial",
    open_paths: conventions.OpenPaths = "open",
    model: models.Whole = None,
) -> Draft:
    check_options(model, "add a graph, such as A -> B, C -> B, or a model, such as house_alarm.")
    check_options(query, 'add a query = "A _|_ C | B", or "p(A=yes | B=no)", or a list of them.')
    assert model
    queries = [
        parse_query(typed, model) for typed in ([query] if isinstance(query, str) else query)
    ]
    parts = [
        _statement(model, q)
        if isinstance(q, IndependenceQuery)
        else _probability(model, q, decimals)
        for q in queries
    ]
    printed = (
        models.as_data(model, remedy="Set show = false, and hand out the file.") if show else {}
    )
    given = {**printed, "queries": [q._asdict() for q in queries]}
    return Draft(
        *parts, given=given, work=len(parts), same_for_all=True, drawn=parts, graph=model.graph
    )


def _statement(model: Model, query: IndependenceQuery) -> Ask:
    graph, verdict = model.graph, verdict_on(model.graph, Claim(*query))
    statement, wrong = verdict.statement, {}
    if isinstance(graph, DAG) and has_few_paths(graph, query.x):
        statement = Statement.about(graph, *query)
        methods = fallacies.D_SEPARATION.items() if statement.paths else ()
        wrong = {name: not statement.holds for name, f in methods if fallacies.fails(f, statement)}
    answer = YesNo(statement.holds)
    return Ask("statement", answer, wrong, minutes=1.5, statement=statement, verdict=verdict)


def _probability(
    model: Model, query: ProbabilityQuery | DistributionQuery, decimals: int | None
) -> Ask:
    network = model.bayesian if model.graph.directed else model.markov
    asked, evidence = query
    context: dict[str, Any] = {"query": asked, "evidence": evidence, "network": network}
    if isinstance(asked, str):
        values = list(network.distribution(asked, evidence).values())
        vector = Matrix.of(values, decimals or max(map(decimals_for, values)))
        worked = worked_elimination(network, [asked], evidence)
        return Ask("distribution", vector, minutes=_minutes(worked), **context, worked=worked)
    posterior, prior = network.p(asked, evidence), network.p(asked)
    answer = Probability(posterior, decimals or decimals_for(posterior))
    joint = network.p(asked | evidence)
    wrong = {
        "not-normalised": joint,
        "ignored-evidence": prior,
        "reversed": prior and joint / prior,
    }
    wrong = {
        name: value for name, value in wrong.items() if evidence and answer.clearly_wrong(value)
    }
    worked = worked_elimination(network, list(asked), evidence)
    context |= {"joint": joint, "worked": worked}
    return Ask("probability", answer, wrong, minutes=_minutes(worked), **context)


def _minutes(worked: Worked) -> float:
    if not worked.last.sums:
        return MINUTES_BY_COMPUTER
    sums = [own for step in (*worked.steps, worked.last) for own in step.sums]
    return 1.5 + MINUTES_PER_ENTRY * sum(len(term) for own in sums for term in own.terms)
