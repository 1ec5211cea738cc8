"""Endless practice, on randomness that is no course's."""

from autograder.workflow.online.practice.exercises import Practice

__all__ = ["Practice"]
