"""What the sandbox reports of itself, and a result records."""

from typing import NamedTuple


class Confinement(NamedTuple):
    """The layers of the sandbox by name."""

    active: tuple[str, ...]
    missing: tuple[str, ...]

    @property
    def sentence(self) -> str:
        missing = f" Missing here: {', '.join(self.missing)}." if self.missing else ""
        return f"Sandbox: {', '.join(self.active)}.{missing}"
