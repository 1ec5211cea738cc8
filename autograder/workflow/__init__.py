"""What an instructor does. The command line and `autograder.api` are fronts over this."""
