"""What an editor talks to: the language server and the debug adapter."""
