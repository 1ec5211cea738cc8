"""Seeded exercises on probabilistic graphical models, graded against an exact solver."""
