"""The known name that a misspelt one was meant to be."""

from collections.abc import Iterable

from asm.diagnostics import LONGEST_QUOTE

# difflib is slow, so all the searches among one set of names share this many comparisons.
_MOST_COMPARISONS = 3000


class NearMisses:
    def __init__(self, names: Iterable[str]) -> None:
        self._by_lower_case = {name.lower(): name for name in names}
        self._short = [name for name in self._by_lower_case if len(name) <= LONGEST_QUOTE]
        # difflib rates swapped letters poorly in words as short as opcodes.
        self._by_letters: dict[str, list[str]] = {}
        for name in self._short:
            self._by_letters.setdefault(_letters(name), []).append(name)
        self._comparisons_left = _MOST_COMPARISONS
        self._found: dict[str, str | None] = {}

    def tip(self, word: str) -> str:
        meant = self.meant_by(word)
        return f"did you mean '{meant}'?" if meant else ""

    def meant_by(self, word: str) -> str | None:
        word = word.lower()
        if word not in self._found:
            self._found[word] = self._by_lower_case.get(word) or self._search(word[:LONGEST_QUOTE])
        return self._found[word]

    def _search(self, word: str) -> str | None:
        from difflib import get_close_matches

        swapped = self._by_letters.get(_letters(word))
        candidates = swapped or self._short
        if len(candidates) > self._comparisons_left:
            return None
        self._comparisons_left -= len(candidates)
        close = get_close_matches(word, candidates, 1, 0 if swapped else 0.6)
        return self._by_lower_case[close[0]] if close else None


def _letters(word: str) -> str:
    return "".join(sorted(word))
