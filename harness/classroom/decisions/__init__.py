"""What the log can hold: decisions about students, and changes to the class as a whole."""
