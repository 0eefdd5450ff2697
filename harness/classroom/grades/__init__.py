"""From the log to each grade and case. Nothing here writes."""
