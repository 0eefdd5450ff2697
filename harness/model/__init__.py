"""What a grading is made of: the assignment, its rubric, and the measurements and scores of its parts."""
