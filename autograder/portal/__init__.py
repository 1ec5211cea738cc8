"""The portal: a thin web front over the workflow."""
