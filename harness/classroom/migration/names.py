"""The files that a folder of format 1 or 2 has, and one of format 3 has not."""

STATE, HISTORY, MEASUREMENTS, SEARCH = "class.json", "decisions.db", "measurements", ".similar"


def copy_name(old_format: int) -> str:
    return f"format-{old_format}"
