"""From pictures of paper to pages, ticks and readings. It knows nothing of courses."""
