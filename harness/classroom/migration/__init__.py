"""Converting the folders of earlier releases. No other code knows their formats."""
