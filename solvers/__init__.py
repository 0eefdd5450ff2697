"""The bundled players. Private: the public API is in `harness`."""
