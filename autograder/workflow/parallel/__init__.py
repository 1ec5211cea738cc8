"""Running a step for each student: on this machine's cores, or on a cluster."""
