"""A teacher's own part in assembly that is played on a puzzle."""

from dataclasses import dataclass, replace

from harness.languages.assembly.staging import Staging
from harness.model.kind import Kind
from harness.parts.played.kind import PuzzleAssembly


@dataclass(frozen=True, kw_only=True)
class OwnPuzzle(PuzzleAssembly):
    ban: tuple[str, ...] = ()
    conventions: str = "note"

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "puzzle", self.puzzle._replace(staging=Staging(bans=self.ban, conventions=self.conventions))
        )
        super().__post_init__()

    def recognises(self, source: str) -> bool:
        return False

    def starter_files(self) -> dict[str, str]:
        starter = self.starter or self._puzzles_starter
        return {self.file: starter} if starter else {}

    def first_step(self, options: str) -> str:
        return Kind.first_step(self, options)

    def depends_on(self) -> list[object]:
        return [*super().depends_on(), list(self.ban), self.dialect, *[self.conventions] * (self.conventions != "note")]

    def with_race_baseline(self, baseline: float) -> Kind:
        keys = {**(self.keys or {}), "dynamic_baseline": baseline}
        return replace(super().with_race_baseline(baseline), keys=keys)
