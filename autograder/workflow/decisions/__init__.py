"""What staff decide: the log, its effect on marks, and the commands that add to it."""
