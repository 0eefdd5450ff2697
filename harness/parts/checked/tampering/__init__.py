"""Finds code that could tamper with a verdict that is made in its own process, by a driver or the sanitizer.

No check in that process holds against such code, and honest programs may use the same means. So a finding costs no
points: it keeps the grade from leaving until a person has read the file.
"""
