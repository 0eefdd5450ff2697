"""Other assemblers' habits, rewritten in MiSaSiM's language. `asm.fixing.fix.fix_source` does it all."""
