"""What is asked of the sandbox, what it reports of itself, and what a result records."""

from typing import NamedTuple

USER, LANDLOCK, SECCOMP, FILE_GUARD = "user", "landlock", "seccomp", "file guard"

# How each refusal begins. The rest names layers, and so is for staff alone.
REFUSAL = "the sandbox here lacks"


class OthersCode(NamedTuple):
    """Code that is not the user's own, and runs only where it can neither read a secret nor alter a result."""

    # It runs even where that does not hold, inside the layers that there are.
    unconfined: bool = False
    # Paths that it may not read, even if they lie among the system's libraries or beside the compiler.
    private: tuple[str, ...] = ()
    every_layer: bool = False


# For the user's own code: whether every layer is required.
Demand = bool | OthersCode


class Confinement(NamedTuple):
    """The layers of the sandbox by name."""

    active: tuple[str, ...]
    missing: tuple[str, ...]

    @property
    def sentence(self) -> str:
        missing = f" Missing here: {', '.join(self.missing)}." if self.missing else ""
        return f"Sandbox: {', '.join(self.active)}.{missing}"

    def refusal(self, demand: Demand) -> str:
        """The cause and the cure, if these layers do not meet the demand."""
        lacks = f"{REFUSAL} {', '.join(self.missing)}"
        if not isinstance(demand, OthersCode):
            return f"{lacks}, and --require-sandbox was given" if demand and self.missing else ""
        is_confined = SECCOMP in self.active and (LANDLOCK in self.active or FILE_GUARD in self.active)
        if is_confined or demand.unconfined:
            return self.refusal(demand.every_layer)
        return (
            f"{lacks}, so students' C and Python could read the seed or alter a result: "
            "grade on Linux with seccomp and either Landlock or ptrace, or accept that risk with --unconfined"
        )
