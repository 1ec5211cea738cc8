"""Continuous distributions and the named families of models."""
