"""One emitter for each format, over the neutral document and the stored record."""
