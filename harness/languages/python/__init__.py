"""Python, compiled and run in the sandbox."""
