"""What can be counted of a source's style. A person does the judging, so nothing here changes a score."""
