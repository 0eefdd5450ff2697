"""Digests of the puzzle files and checkers that came with this copy of msweep.

An msweep.toml in the current folder may be anybody's, so the code that it names is trusted only if it is listed here.
"""

from pathlib import Path

# Only a students' wheel has it. It holds a digest a line.
FILE = Path(__file__).with_name("vouched.txt")


def digest_of(code: str) -> str:
    from hashlib import sha256

    return sha256(code.encode()).hexdigest()


def is_vouched_for(code: str) -> bool:
    return FILE.is_file() and digest_of(code) in FILE.read_text(encoding="ascii").split()
