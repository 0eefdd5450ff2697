"""Other assemblers' habits, rewritten in MiSaSiM's language. `asm.misasim.fix.fix.fix_source` does it all."""
