"""Takes the tests that only hidden cases call out of the staff's files, for a kit and for the visible cases."""
