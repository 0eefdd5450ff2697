"""One small function a format."""
