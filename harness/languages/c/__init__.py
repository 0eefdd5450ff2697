"""C, compiled and run in the sandbox."""
