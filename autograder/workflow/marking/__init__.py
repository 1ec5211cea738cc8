"""Marking a class: from the files that are handed in to each student's result."""
