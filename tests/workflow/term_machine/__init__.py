"""Random terms, with the product's outputs held against an independent model after each step."""
