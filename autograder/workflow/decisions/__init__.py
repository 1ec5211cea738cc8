"""The log of what staff have decided, and how that settles each student's work."""
