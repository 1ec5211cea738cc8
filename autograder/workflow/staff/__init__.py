"""The commands that add to the log of decisions, and that list it."""
