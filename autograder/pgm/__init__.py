"""Graphs, separation, discrete networks and exact inference. Knows nothing of courses."""

from autograder.pgm.drawing.random_models import random_dag, random_graph, random_network
from autograder.pgm.graphs import DAG, Graph, UndirectedGraph
from autograder.pgm.model_files import read_model
from autograder.pgm.models import Model
from autograder.pgm.networks import BayesianNetwork, MarkovNetwork, Potential, Variable
from autograder.pgm.paths import Path, Statement, Step, paths_between
from autograder.pgm.separation import open_path, separated
from autograder.pgm.structure.parameters import free_parameters

__all__ = [
    "DAG",
    "BayesianNetwork",
    "Graph",
    "MarkovNetwork",
    "Model",
    "Path",
    "Potential",
    "Statement",
    "Step",
    "UndirectedGraph",
    "Variable",
    "free_parameters",
    "open_path",
    "paths_between",
    "random_dag",
    "random_graph",
    "random_network",
    "read_model",
    "separated",
]
