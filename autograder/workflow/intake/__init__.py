"""From the files that are handed in to each student's attempts. It knows of no decision."""
