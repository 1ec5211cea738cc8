"""What a graph alone says: ancestry, cliques, separators, equivalence and sizes."""
