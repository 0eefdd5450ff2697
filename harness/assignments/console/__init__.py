"""Grading the console game of APSC 143: a C program that a person plays."""
