"""Jinja shells of documents and pages. A course overrides one by a file of the same name."""
