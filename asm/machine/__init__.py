"""Translates a program to real MIPS32 code, and runs that under Unicorn."""
