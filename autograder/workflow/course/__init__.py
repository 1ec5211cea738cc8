"""What a course knows before any work comes in: its settings, its people and its revisions."""
