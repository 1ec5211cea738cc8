"""Generating an assignment: drawing variants, and writing handouts and keys."""
