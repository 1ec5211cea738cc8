"""The sample course that `autograder init` copies."""
