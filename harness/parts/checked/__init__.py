"""Parts that a teacher sets in a rubric, and that are checked by cases."""
