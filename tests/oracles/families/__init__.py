"""Second solvers for the model families."""
from .expert_models import expert_system, mixture_of_experts, sigmoid_network

from .sequences_and_images import coupled_hmm, factorial_hmm, hmm, mrf_image  # noqa: F401
from .linear_models import factor_analysis, ica, kalman, ppca  # noqa: F401
