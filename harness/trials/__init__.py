"""What is recorded of a program that is played on fields: its trials, their faults, and traces for replay."""
