"""Decide which independences hold in a joint table, whether or not its graph guarantees them.

Each table has a marginal and a conditional statement about one pair. There are two tables by
default, because the truths within a single small table constrain each other too much.
"""

from itertools import product
from typing import Annotated

from autograder.authoring import Ask, Draft, Rng, YesNo, between, conventions, require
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
    patterns = product([False, True], repeat=2 * distributions)
    truths = plan.choice([pattern for pattern in patterns if pattern[::2] != pattern[1::2]])
    host, near_miss = divmod(plan.choice([n for n, holds in enumerate(truths) if not holds]), 2)

    models, statements, parts = [], [], []
    for n in range(distributions):
        z, x, y = names = rng.shuffled(NAMES[3 * n : 3 * n + 3])
        pair = truths[2 * n : 2 * n + 2]
        joint = planted_table(rng, names, states, pair, near_miss if n == host else None)
        graph = random_i_map(rng, joint)
        models.append((joint, graph))
        for holds, observed in zip(pair, [[], [z]], strict=True):
            statement = Statement.about(graph, [x], [y], observed)
            statements.append(statement)
            verdicts = {
                "one-cell-checked": joint.factorised_cells(x, y, observed)[0],
                "marginal-for-conditional": pair[0],
                "open-path-as-dependence": statement.holds,
            }
            wrong = {name: verdict for name, verdict in verdicts.items() if verdict != holds}
            parts.append(Ask("statement", YesNo(holds), wrong, s=statement, joint=joint))
    guaranteed = sum(s.holds for s in statements)
    require(guaranteed < min(2, sum(truths)), "the graphs settle little, and miss an independence")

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
