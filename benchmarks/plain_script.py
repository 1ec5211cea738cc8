"""The generating baseline: what an instructor would write with the usual libraries.

Ten questions a student, each with a picture and a key, as a notebook and as LaTeX. It takes the
first random instance that it draws, and writes no worked solution.
"""

import base64
import io
import itertools
import json
import math
import random
import sys
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import nbformat
import networkx as nx
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork

matplotlib.use("Agg")


def random_dag(rng, nodes, edges):
    names = rng.sample("ABCDEFGHJ"[:nodes], nodes)
    graph = nx.DiGraph(rng.sample(list(itertools.combinations(names, 2)), edges))
    graph.add_nodes_from(names)
    return graph


def statements(rng, graph, separated):
    drawn = [rng.sample(sorted(graph), 4) for _ in range(4)]
    asked = [f"Is {x} independent of {y} given {a}, {b}?" for x, y, a, b in drawn]
    return graph, asked, [separated(graph, {x}, {y}, {a, b}) for x, y, a, b in drawn]


def independence(rng):
    return statements(rng, random_dag(rng, 7, 7), nx.is_d_separator)


def separation(rng):
    def separated(graph, x, y, observed):
        return not nx.has_path(graph.subgraph(set(graph) - observed), *x, *y)

    return statements(rng, random_dag(rng, 8, 10).to_undirected(), separated)


def open_path(rng):
    graph = random_dag(rng, 9, 10)
    x, y, *observed = rng.sample(sorted(graph), 5)
    opened = set(observed).union(*(nx.ancestors(graph, node) for node in observed))
    paths = [
        path
        for path in nx.all_simple_paths(graph.to_undirected(), x, y)
        if all(
            b in opened if graph.has_edge(a, b) and graph.has_edge(c, b) else b not in observed
            for a, b, c in zip(path, path[1:], path[2:], strict=False)
        )
    ]
    return graph, [f"Give an open path from {x} to {y} given {', '.join(observed)}."], [paths]


def posterior(rng):
    graph = random_dag(rng, 4, 4)
    network, tables = DiscreteBayesianNetwork(list(graph.edges)), []
    for node in graph:
        parents = list(graph.predecessors(node))
        row = [rng.randint(1, 9) / 10 for _ in range(2 ** len(parents))]
        values = [row, [1 - p for p in row]]
        network.add_cpds(TabularCPD(node, 2, values, parents, [2] * len(parents)))
        tables.append(f"p({node}=0 given {parents}) = {row}.")
    query, *observed = rng.sample(sorted(graph), 3)
    evidence = dict.fromkeys(observed, 1)
    answer = VariableElimination(network).query([query], evidence, show_progress=False)
    asked = f"{' '.join(tables)} Compute p({query}=0) given that {' and '.join(observed)} are 1."
    return graph, [asked], [float(answer.values[0])]


def parameters(rng):
    graph = random_dag(rng, 5, 5)
    states = {node: rng.randint(2, 5) for node in graph}
    count = sum((states[n] - 1) * math.prod(states[p] for p in graph.pred[n]) for n in graph)
    return graph, [f"With states {list(states.items())}, count the free parameters."], [count]


def picture(graph):
    figure, axes = plt.subplots(figsize=(3.5, 2.5))
    nx.draw_networkx(graph, nx.spring_layout(graph, seed=0), ax=axes, node_color="white")
    axes.axis("off")
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=100)
    plt.close(figure)
    return image.getvalue()


def main(folder, students):
    for student in range(students):
        rng, home = random.Random(student), folder / f"s{student}"
        home.mkdir(parents=True)
        cells, latex, keys = [], [r"\documentclass{article}\usepackage{graphicx}"], []
        latex.append(r"\begin{document}")
        for n, kind in enumerate([independence, open_path, posterior, parameters, separation] * 2):
            graph, asked, key = kind(rng)
            image = picture(graph)
            (home / f"q{n}.png").write_bytes(image)
            address = f"data:image/png;base64,{base64.b64encode(image).decode()}"
            cells.append(new_markdown_cell("\n\n".join([f"![graph]({address})", *asked])))
            cells.append(new_code_cell(f"q{n} = ..."))
            latex += [rf"\includegraphics{{q{n}}}", *asked]
            keys.append(key)
        nbformat.write(new_notebook(cells=cells), home / "hw.ipynb")
        (home / "hw.tex").write_text("\n\n".join([*latex, r"\end{document}"]))
        (home / "key.json").write_text(json.dumps(keys))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
