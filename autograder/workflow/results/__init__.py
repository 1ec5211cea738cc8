"""The results of a class: working them out, keeping them up to date, and showing them."""
