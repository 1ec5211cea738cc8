from itertools import product


def parameters(given):
    import pyagrum

    def dimension(edges):
        network = pyagrum.BayesNet()
        for name, count in given["states"].items():
            network.add(name, count)
        for parent, child in edges:
            network.addArc(parent, child)
        return [network.dim()]

    # A complete DAG makes no assumption, so it is the full table.
    complete = [(a, b) for a, b in product(given["nodes"], repeat=2) if a < b]
    return [dimension(given["edges"]), dimension(complete), dimension([])]
