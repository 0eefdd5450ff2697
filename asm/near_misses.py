"""The known name that a misspelt one was meant to be."""

from collections.abc import Iterable

from asm.diagnostics import LONGEST_QUOTE

# difflib is slow, so all the searches among one set of names share this many comparisons.
_MOST_COMPARISONS = 3000


class NearMisses:
    """Of two names that are equally near, the one that was given first is the likelier."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_lower_case = {name.lower(): name for name in names}
        self._short = [name for name in self._by_lower_case if len(name) <= LONGEST_QUOTE]
        # difflib rates swapped letters poorly in words as short as opcodes.
        self._by_letters: dict[str, list[str]] = {}
        for name in self._short:
            self._by_letters.setdefault(_letters(name), []).append(name)
        self._comparisons_left = _MOST_COMPARISONS
        self._found: dict[str, list[str]] = {}

    def tip(self, word: str) -> str:
        meant = self.meant_by(word)
        return f"did you mean '{meant}'?" if meant else ""

    def meant_by(self, word: str) -> str | None:
        return next(iter(self.nearest(word)), None)

    def nearest(self, word: str) -> list[str]:
        """The names that are equally near, with the likeliest first."""
        word = word.lower()
        if word not in self._found:
            found = [word] if word in self._by_lower_case else self._search(word[:LONGEST_QUOTE])
            self._found[word] = [self._by_lower_case[name] for name in found]
        return self._found[word]

    def _search(self, word: str) -> list[str]:
        from difflib import SequenceMatcher, get_close_matches

        swapped = self._by_letters.get(_letters(word))
        candidates = swapped or self._short
        if not 0 < len(candidates) <= self._comparisons_left:
            return []
        self._comparisons_left -= len(candidates)
        close = set(get_close_matches(word, candidates, len(candidates), 0 if swapped else 0.6))
        ratios = {name: SequenceMatcher(None, name, word).ratio() for name in candidates if name in close}
        best = max(ratios.values(), default=0)
        # A letter that is doubled, or that is not, is a commoner slip than another letter.
        return sorted((name for name in ratios if ratios[name] == best), key=lambda name: set(name) != set(word))


def _letters(word: str) -> str:
    return "".join(sorted(word))
