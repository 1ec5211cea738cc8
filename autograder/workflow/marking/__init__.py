"""Marking one student's work. It reads no file of the course, and runs no kind."""
