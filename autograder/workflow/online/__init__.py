"""What the portal does for students and staff. None of it knows of HTTP."""
