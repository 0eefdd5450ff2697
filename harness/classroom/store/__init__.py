"""A results folder on the disk: its log, its kept files and its lock. Nothing here knows what an entry means."""
