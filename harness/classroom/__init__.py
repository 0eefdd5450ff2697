"""A whole class: measure what changed, keep it, and derive every score and report from what is kept."""
