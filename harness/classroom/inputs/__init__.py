"""Reading what staff give, such as downloads, sheets and rubrics, as changes for the log."""
