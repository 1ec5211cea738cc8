"""Time posteriors, d-separation and reading a BIF beside their peers, with equal answers asserted.

Run it with a Python that has peers.txt and this project installed. Every run draws new networks
and queries. The contestants take turns on small batches, and a figure is the mean processor time.
"""

import argparse
import gc
import gzip
import secrets
import sys
import time
from collections import Counter
from fractions import Fraction
from functools import partial
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np
from pgmpy.readwrite import BIFReader
from solver_peers import SOLVERS, as_floats, tables_of

from autograder.pgm import DAG, random_dag, random_network, separated
from autograder.pgm.model_files import read_model
from autograder.rng import Rng

OURS = "autograder"
NETWORKS = ["alarm", "hepar2", "win95pts", "andes"]
BATCH = 25


class Race(Counter):
    """The seconds that each contestant has used."""

    cases = 0

    def run(self, jobs):
        """Each contestant has a list of calls to make. Returns what they gave."""
        results = {}
        for contestant, calls in jobs.items():
            gc.collect()
            start = time.thread_time()
            results[contestant] = [call() for call in calls]
            self[contestant] += time.thread_time() - start
        self.cases += len(results[OURS])
        return results

    def report(self, task, *earlier):
        """One row for each peer, by its fastest route."""
        seconds = sum(earlier, self)
        milliseconds = {name: 1000 * total / self.cases for name, total in seconds.items()}
        ours, peers = milliseconds.pop(OURS), {}
        for route in sorted(milliseconds, key=milliseconds.get):
            peers.setdefault(route.partition(",")[0], route)
        for route in peers.values():
            theirs = milliseconds[route]
            print(f"| {task} | {ours:.4f} | {route} | {theirs:.4f} | {theirs / ours:.1f} |")
        sys.stdout.flush()


def random_query(rng, network, fewest, most):
    """The evidence is part of a sample from the network, so it is possible."""
    world = {}
    for name in network.graph.topological_order:
        chance = Fraction(rng.below(10**9), 10**9)
        for state in network.states[name]:
            world[name] = state
            if (chance := chance - network.entry(name, world)) < 0:
                break
    name, *observed = rng.sample(network.graph.nodes, 1 + rng.integer(fewest, most))
    return name, {node: world[node] for node in observed}


def build(race, networks):
    jobs = {}
    for name, solver in SOLVERS.items():
        number = Fraction if name == OURS else float
        jobs[name] = [partial(solver, tables_of(network, number)) for network in networks]
    return race.run(jobs)


def ask(race, engines, queries):
    results = race.run(
        {
            name: [partial(engine, *query) for engine, query in zip(own, queries, strict=True)]
            for name, own in engines.items()
        }
    )
    for posteriors in results.values():
        for theirs, ours in zip(posteriors, results[OURS], strict=True):
            np.testing.assert_allclose(as_floats(theirs), as_floats(ours), rtol=1e-9, atol=1e-15)


def exam_size_dag(rng):
    nodes = rng.integer(4, 10)
    return random_dag(rng, nodes, rng.integer(nodes - 1, nodes + 2))


def exam_posteriors(rng, batches):
    building, starting, asking = Race(), Race(), Race()
    for _ in range(batches):
        networks = [random_network(rng, exam_size_dag(rng), steps=20) for _ in range(BATCH)]
        queries = [random_query(rng, network, 1, 3) for network in networks]
        built = build(building, networks)
        ask(asking, starting.run(built), queries)
    task = "Posterior, new network of 4 to 10 nodes"
    asking.report(f"{task}, from its tables", building, starting)
    asking.report(f"{task}, already built", starting)
    asking.report(f"{task}, peer's engine ready too")


def posteriors(rng, batches, name, network):
    """One engine serves all the queries, and making it is not timed."""
    built = build(Race(), [network])
    engines = {solver: [start()] * BATCH for solver, (start,) in built.items()}
    for fewest, most in (1, 5), (10, 20):
        race = Race()
        for _ in range(batches):
            ask(race, engines, [random_query(rng, network, fewest, most) for _ in range(BATCH)])
        race.report(f"Posterior, {name}, {fewest} to {most} observed")


def separation(rng, batches, name, next_graph):
    race = Race()
    for _ in range(batches):
        jobs, graph = {OURS: [], "networkx": []}, None
        for _ in range(BATCH):
            if (drawn := next_graph()) is not graph:
                graph, copy = drawn, nx.DiGraph(drawn.edges)
                copy.add_nodes_from(graph.nodes)
            x, y, *observed = rng.sample(graph.nodes, rng.integer(2, min(7, len(graph.nodes))))
            jobs[OURS].append(partial(separated, graph, {x}, {y}, set(observed)))
            jobs["networkx"].append(partial(nx.is_d_separator, copy, {x}, {y}, set(observed)))
        results = race.run(jobs)
        assert results[OURS] == results["networkx"]
    race.report(f"d-separation, {name}")


def large_dag(rng, nodes):
    names = [f"X{n}" for n in range(nodes)]
    parents = [rng.sample(names[max(0, n - 50) : n], min(n, rng.below(4))) for n in range(nodes)]
    return DAG(names, [(parent, names[n]) for n in range(nodes) for parent in parents[n]])


def reading(name, path):
    """Once only, since a second reading would find our reader's numbers already parsed."""
    race = Race()
    results = race.run(
        {OURS: [lambda: read_model(path).network], "pgmpy": [lambda: BIFReader(path).get_model()]}
    )
    (ours,), (theirs,) = results.values()
    assert set(ours.graph.edges) == set(theirs.edges)
    for node, states, parents, rows in tables_of(ours, float):
        table = theirs.get_cpds(node)
        assert (table.variables, table.state_names[node]) == ([node, *parents], list(states))
        np.testing.assert_allclose(table.get_values().T, rows, atol=1e-6)
    race.report(f"Reading {name}.bif")
    return ours


def unpacked(name, folder, scratch):
    if (plain := folder / f"{name}.bif").is_file():
        return str(plain)
    if not (packed := folder / f"{name}.bif.gz").is_file():
        sys.exit(f"{folder} has no {name}.bif or {name}.bif.gz. Name another folder with --models.")
    copy = Path(scratch, plain.name)
    copy.write_bytes(gzip.decompress(packed.read_bytes()))
    return str(copy)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--models",
        type=Path,
        default=files("pgmpy") / "utils/example_models",
        help="a folder with the bnlearn repository's BIF files (default: pgmpy's copies)",
    )
    parser.add_argument("--batches", type=int, default=12, help=f"of {BATCH} queries, for each row")
    parser.add_argument("--seed", default=secrets.token_hex(4))
    arguments = parser.parse_args()
    rng, batches = Rng(arguments.seed), arguments.batches
    with TemporaryDirectory() as scratch:
        paths = {name: unpacked(name, arguments.models, scratch) for name in NETWORKS}
        # Both readers load code on first use.
        tiny = Path(scratch, "coin.bif")
        tiny.write_text(
            "network n {\n}\nvariable A {\n  type discrete [ 2 ] { h, t };\n}\n"
            "probability ( A ) {\n  table 0.5, 0.5;\n}\n"
        )
        read_model(tiny), BIFReader(str(tiny)).get_model()
        gc.freeze()
        peers = ", ".join(f"{name} {version(name)}" for name in ("pyAgrum", "pgmpy", "networkx"))
        print(f"Seed {arguments.seed}; {peers}\n")
        print("| Task | Milliseconds | Peer | Its milliseconds | Times as fast |")
        print("|---|--:|---|--:|--:|")
        networks = {name: reading(name, path) for name, path in paths.items()}
    exam_posteriors(rng, 4 * batches)
    for name, network in networks.items():
        posteriors(rng, batches, name, network)
    large = large_dag(rng, 1000)
    separation(rng, 4 * batches, "new graph of 4 to 10 nodes", partial(exam_size_dag, rng))
    separation(rng, batches, "andes, 223 nodes", lambda: networks["andes"].graph)
    separation(rng, 2, "1,000 nodes", lambda: large)


if __name__ == "__main__":
    main()
