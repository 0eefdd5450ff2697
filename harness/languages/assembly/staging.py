"""What a rubric does to a program before it runs: staff files, bans, words by label, and a call of one function."""

from typing import NamedTuple

Words = tuple[int, ...]
# In `ban`: the program may use no memory but its input and its results.
MEMORY = "memory"
PSEUDO = "pseudo"


class Staging(NamedTuple):
    # The name and the text of each.
    staff_files: tuple[tuple[str, str], ...] = ()
    bans: tuple[str, ...] = ()
    given: tuple[tuple[str, Words], ...] = ()
    # The labels that are read after the run, each with the fewest words that it must have.
    results: tuple[tuple[str, int], ...] = ()
    call: str = ""
    # A label is passed as its address. So are words, which are put after the data.
    arguments: tuple[int | str | Words, ...] = ()
    # The labels that any case of the part gives or reads, which a ban on memory leaves usable.
    shared_labels: tuple[str, ...] = ()
    # Whether cases will give it data and a start that this staging does not.
    has_cases: bool = False
    dialect: str = "misasim"
    # Whether a breach of the conventions is a "note" or a "fault".
    conventions: str = "note"
    # Where `.include` may read, for a program that is not being graded.
    folder: str = ""
    # What its system calls can read: the console's input, and files by name.
    stdin: str = ""
    files: tuple[tuple[str, bytes], ...] = ()
