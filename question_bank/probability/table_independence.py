"""Decide which independences hold in a joint table, whether or not its graph guarantees them.

Each table has a marginal statement about one pair and a conditional statement about another, so
that neither tells the other. Testing the second without its condition gives the wrong answer.
"""

from typing import Annotated

from autograder.authoring import Ask, Draft, Rng, YesNo, between, conventions, mixed_truths, require
from autograder.pgm import Statement
from autograder.pgm.by_hand.joint_tables import planted_table, random_i_map
from autograder.pgm.drawing.random_models import NAMES


def draw(
    rng: Rng,
    *,
    distributions: Annotated[int, between(1, 3, "Tables, each with two statements")] = 2,
    states: Annotated[int, between(3, 4, "States of the variable across the columns")] = 3,
    open_paths: conventions.OpenPaths = "open",
) -> Draft:
    plan = rng.steady()
    truths = mixed_truths(plan, 2 * distributions)
    near_misses = [divmod(n, 2) for n, holds in enumerate(truths) if not holds]
    host, near_miss = plan.choice(near_misses) if near_misses else (None, None)

    models, statements, parts = [], [], list[Ask]()
    for n in range(distributions):
        z, x, y = names = rng.shuffled(NAMES[3 * n : 3 * n + 3])
        pair = truths[2 * n : 2 * n + 2]
        joint = planted_table(rng, names, states, pair, near_miss if n == host else None)
        graph = random_i_map(rng, joint)
        models.append((joint, graph))
        for holds, left, observed in zip(pair, [z, x], [[], [z]], strict=True):
            statement = Statement.about(graph, [left], [y], observed)
            statements.append(statement)
            verdicts = {
                "one-cell-checked": joint.factorised_cells(left, y, observed)[0],
                "marginal-for-conditional": joint.independent(left, y),
                "open-path-as-dependence": statement.holds,
            }
            wrong = {name: verdict for name, verdict in verdicts.items() if verdict != holds}
            minutes = states * (0.75 if observed else 0.5) + (0 if parts else 1)
            parts.append(
                Ask("statement", YesNo(holds), wrong, minutes=minutes, s=statement, joint=joint)
            )
    guaranteed = sum(s.holds for s in statements)
    most = 1 if sum(truths) > 1 else 0
    require(guaranteed <= most, "the graphs settle little, and miss an independence")

    tables = [{"states": j.states, "values": j.values, "edges": g.edges} for j, g in models]
    asked = [s.as_data() for s in statements]
    return Draft(
        *parts,
        given={"tables": tables, "statements": asked},
        # A statement takes four sums or divisions for each column, or one blocked path.
        work=sum(1 if s.holds else 4 * states for s in statements),
        models=models,
        statements=statements,
        truths=truths,
    )
