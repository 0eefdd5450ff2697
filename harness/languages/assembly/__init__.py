"""Assembly as trials of a puzzle: a run that can be stepped, with its trace and its profile."""
