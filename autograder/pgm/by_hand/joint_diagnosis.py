"""The joint distribution of a condition and the results of a test for it."""

from fractions import Fraction
from typing import NamedTuple


class DiagnosticTest(NamedTuple):
    """Repeated results are independent given whether the condition is present."""

    prevalence: Fraction
    sensitivity: Fraction
    specificity: Fraction

    def likelihood(self, positives: int = 1) -> Fraction:
        """p(all results are positive | condition)."""
        return self.sensitivity**positives

    def joint(self, positives: int = 1) -> Fraction:
        """p(condition, all results are positive)."""
        return self.prevalence * self.likelihood(positives)

    def evidence(self, positives: int = 1) -> Fraction:
        """p(all results are positive)."""
        return self.joint(positives) + (1 - self.prevalence) * (1 - self.specificity) ** positives

    def posterior(self, positives: int = 1) -> Fraction:
        """p(condition | all results are positive)."""
        return self.joint(positives) / self.evidence(positives)
