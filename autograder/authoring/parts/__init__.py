"""Parts of questions that several kinds share."""
