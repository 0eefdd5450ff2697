"""The code that a course's own wheel vouches for. A rubric that was merely found may name it."""

from pathlib import Path

# Only a students' wheel has it. It holds a digest a line.
FILE = Path(__file__).with_name("vouched.txt")


def digest_of(code: str) -> str:
    from hashlib import sha256

    return sha256(code.encode()).hexdigest()


def is_vouched_for(code: str) -> bool:
    return FILE.is_file() and digest_of(code) in FILE.read_text(encoding="ascii").split()
