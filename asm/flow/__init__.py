"""What a program's source proves about any run of it."""
