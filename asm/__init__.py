"""MiSaSiM's assembly language, run under Unicorn. Private: the public API is in `harness`."""
