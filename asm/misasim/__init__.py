"""MiSaSiM's dialect: its syntax and instructions, its tips, and `asm --fix`."""
