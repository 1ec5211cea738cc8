"""Second solvers for the model families."""

# ruff: noqa: F401
from .expert_models import expert_system, mixture_of_experts, sigmoid_network
from .linear_models import factor_analysis, ica, kalman, ppca
from .sequences_and_images import coupled_hmm, factorial_hmm, hmm, mrf_image
