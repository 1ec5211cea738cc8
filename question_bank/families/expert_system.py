"""Diagnose with the network of a story, before and after a further finding.

The stories are a house alarm, a fuel gauge and a tick-borne disease. Every student gets fresh
numbers that keep the story plausible, and sums of the same length. Both findings matter.
"""

import tomllib
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal

from autograder.authoring import (
    Ask,
    Draft,
    Probability,
    Rng,
    between,
    check_options,
    described,
    models,
    paper,
    prefer,
    require,
)
from autograder.authoring.parts.structure_parts import Claim, IndependenceParts, independence_parts
from autograder.pgm import DAG, read_model, separated
from autograder.pgm.by_hand.consultations import Belief, cases
from autograder.pgm.by_hand.enumeration import parents_first, variables_of
from autograder.pgm.by_hand.sampling import random_states
from autograder.pgm.drawing.fresh_tables import with_fresh_tables

Story = Literal["any", "house_alarm", "fuel_gauge", "tick_disease"]
Tables = Literal["", "own", "fresh"]
BUILT_IN = {name: read_model(name) for name in ("house_alarm", "fuel_gauge", "tick_disease")}
STORIES = BUILT_IN | {"fuel_gauge": read_model(Path(__file__).with_name("expert_system_car.toml"))}
DESCRIPTIONS = {known.description for known in (*BUILT_IN.values(), *STORIES.values())}
CLAUSES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def draw(
    rng: Rng,
    *,
    story: Annotated[Story, described("The story, unless you give a model")] = "any",
    terms: Annotated[int, between(4, 32, "Products in each sum, as near as the graph allows")] = 4,
    independences: Annotated[bool, described("Begin with two statements of independence")] = True,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
    model: models.Bayesian = None,
    tables: Annotated[Tables, described("The tables of your model, by default its own")] = "",
) -> Draft:
    check_options(not model or story == "any", "give either a story or a model, not both.")
    if not model:
        own = 'for a story\'s own tables, name it as the model: model = "house_alarm".'
        check_options(tables != "own", own)
        more = 'more terms need story = "house_alarm" or a model.'
        check_options(terms == 4 or story == "house_alarm", more)
    plan, is_story = rng.steady().afresh(), not model
    model = model or with_fresh_tables(
        rng, STORIES[plan.choice(list(STORIES)) if story == "any" else story]
    )
    network = parents_first(model.bayesian)
    require(fitting := cases(network, terms), "three variables of the model are connected")
    target, symptom, further = plan.choice(fitting)
    priors = network.distribution(target)
    rarest = {target: min(priors, key=priors.__getitem__)}
    query = rarest if is_story else random_states(rng, network, [target])
    first, finding = random_states(rng, network, [symptom]), random_states(rng, network, [further])
    before, after = (Belief.about(network, query, seen) for seen in (first, first | finding))
    require(after.joint and before.joint < before.total, "the diagnosis stays open")

    keys = before.total, before.posterior, after.posterior
    decimals = paper.decimals(None if is_story else model, decimals, *keys)
    wrong_before, wrong_after = before.slips(priors), after.slips(priors)
    wrong_after["further-finding-ignored"] = before.posterior
    wrong_after["first-finding-dropped"] = network.p(query, finding)
    prior = priors[query[target]]
    prefer(before.posterior > prior, "the first finding points to the diagnosis")
    prefer(len(after.terms) <= 2 * terms, "the sums are not too long")
    prefer(before.total >= Fraction(1, 20), "the first finding is not too rare")
    for belief, wrong in ((before, wrong_before), (after, wrong_after)):
        gap = min(abs(belief.posterior - v) for v in [Fraction(0), Fraction(1), *wrong.values()])
        prefer(gap >= Fraction(1, 100), "no rounding confuses two methods")
        prefer(belief.survives_rounding(decimals), "rounding the products is harmless")

    graph, (total, posterior) = network.graph, "cd" if independences else "ab"
    structure = IndependenceParts([], {}, [], 0)
    if independences:
        structure = independence_parts(rng, graph, claims(rng, graph))
    # The belief so far is the prior for the further finding.
    held = f"{posterior} * ({after.joint / before.joint})"
    rest = f"(1 - {posterior}) * ({(after.total - after.joint) / (before.total - before.joint)})"
    single = {"sum-omitted": sorted({term.value for term in before.terms if term.value})}
    asked = {"query": query, "first_evidence": first, "evidence": after.evidence}
    is_told = model.description in DESCRIPTIONS

    def ask(
        name: str, belief: Belief, wrong: dict[str, Fraction], follows: str, minutes: float
    ) -> Ask:
        key = Probability(belief.posterior, decimals)
        return Ask(name, key, wrong, follows=follows, minutes=minutes, belief=belief)

    return Draft(
        *structure.asks,
        Ask("evidence", Probability(before.total, decimals), single, minutes=2 + len(before.terms)),
        ask("before", before, wrong_before, f"({before.joint}) / {total}", 1),
        ask("after", after, wrong_after, f"{held} / ({held} + {rest})", 1 + len(after.terms)),
        given={"variables": variables_of(network), **asked, **structure.given},
        work=sum(len(t.entries) + 1 for t in before.terms) + len(after.terms) + structure.work,
        model=model,
        decimals=decimals,
        network=network,
        graph=graph,
        verdicts=structure.verdicts,
        prior=prior,
        query=query,
        first=first,
        finding=finding,
        before=before,
        after=after,
        said=[clause(*pair, is_told) for pair in (query | first | finding).items()],
    )


def clause(name: str, state: str, is_told: bool) -> str:
    return str((is_told and CLAUSES.get(name, {}).get(state)) or f"{name} is “{state}”")


def claims(rng: Rng, graph: DAG) -> list[Claim]:
    """About nodes with no edge between them, so that the missing edge alone settles nothing."""
    pairs = [
        (x, y) for x, y in combinations(graph.topological_order, 2) if x not in graph.parents[y]
    ]
    require(pairs, "two variables have no edge between them, which independences = true needs")
    found = []
    for x, y in rng.sample(pairs, min(3, len(pairs))):
        others = [node for node in graph.nodes if node not in (x, y)]
        near = [
            node for node in others if node in graph.neighbours[x] or node in graph.neighbours[y]
        ]
        conditions = [(), graph.parents[y], *combinations(others, 1), *combinations(near[:4], 2)]
        for observed in conditions:
            slips = [] if separated(graph, [x], [y], observed) else ["no-edge-as-independence"]
            found.append(Claim([x], [y], observed, slips))
    return found
