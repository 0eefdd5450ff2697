"""Everything that meets a user."""
