"""Scans of exams: each page is read once, and what was found on it is kept."""
