"""Looking after a course as a whole: its status, its assignments' names, and its terms."""
