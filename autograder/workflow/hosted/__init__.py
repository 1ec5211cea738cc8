"""Marking one submission on Gradescope, from the zip that `export` writes and with no course."""
