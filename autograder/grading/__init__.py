"""Finding answers in a notebook and marking them against the record."""
