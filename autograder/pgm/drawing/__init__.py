"""Random graphs, tables and parts of models."""
