"""What a grading is made of: faults, parts, scores, the rubric, and what a kind of part supplies."""
