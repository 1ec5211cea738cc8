"""Building assignments in the browser. Their files stay the truth, and may be edited by hand."""
