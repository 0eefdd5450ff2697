"""A folder for each assignment, and the registry. Nothing outside asks which part or puzzle it has."""
