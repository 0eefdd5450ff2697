"""Trying a teacher's assignment before the term, by grading its reference and its starter."""
