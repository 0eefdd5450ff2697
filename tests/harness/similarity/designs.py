"""Made-up students' solvers, in a small subset of Python. Each student makes about twenty choices of their own."""

import itertools
import textwrap

AROUND = [(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column]


def under(head, *body):
    return head + "\n" + textwrap.indent("\n".join(each for each in body if each), "    ")


class Design:
    def __init__(self, rng):
        self.rng, self.pick = rng, lambda *options: rng.choice(options)
        self.stride = self.pick(8, 8, 8, 9, 10, 10, 16)
        self.first = 0 if self.stride == 8 else self.stride + 1
        self.size = 64 if self.stride == 8 else 10 * self.stride + 2
        self.hidden, self.mine, self.wall = self.pick(
            *[(-2, -1, -3), (-1, 9, -2), (10, 9, 11), (9, -1, 10), (-1, -2, -3), (16, 32, 64), (99, -1, 50)],
            *(rng.sample([*range(-9, 0), *range(9, 21), 100, 255], 3) for _ in range(4)),
        )
        self.tables = {"board": [0] * self.size}
        self.counts_down = self.pick(True, False)

    def source(self):
        marked = "left = total" if self.counts_down else "left = 0"
        goes_on = self.pick("left > 0", "left != 0") if self.counts_down else self.pick("left < total", "left != total")
        sweep, guess = self.sweep(), self.guess()
        rounds = self.pick(
            ["changed = 0", sweep, under("if changed == 0:", guess)],
            [guess, "changed = 1", under("while changed != 0:", "changed = 0", sweep)],
            ["changed = 0", sweep, under("if changed > 0:", "continue"), guess],
        )
        body = under(
            "def solver(total):",
            *self.rng.sample([marked, "cursor = 0", self.clear()], 3),
            under(f"while {goes_on}:", *rounds),
        )
        return "".join(f"{name} = {values}\n" for name, values in self.tables.items()) + body + "\n"

    def place(self, row, column):
        return f"{row} * {self.stride} + {column} + {self.first}"

    def square(self, place):
        return f"({place} - {self.first}) // {self.stride}, ({place} - {self.first}) % {self.stride}"

    def count(self, name, size):
        return self.pick(*[f"for {name} in range({size}):"] * 2, f"for {name} in range({size - 1}, -1, -1):")

    def each_square(self, *body):
        if self.pick(True, False):
            rows, columns = self.pick("rc", "rc", "cr")
            return under(self.count(rows, 8), under(self.count(columns, 8), f"p = {self.place('r', 'c')}", *body))
        split = self.pick("r = i // 8\nc = i % 8", "r = i // 8\nc = i - r * 8", "c = i // 8\nr = i % 8")
        return under(
            self.count("i", 64),
            split,
            "p = i" if self.stride == 8 and split[0] == "r" else f"p = {self.place('r', 'c')}",
            *body,
        )

    def clear(self):
        if self.stride == 8 and self.pick(True, False):
            self.tables["board"] = [self.hidden] * 64
            return ""
        filled = under(self.count("i", self.size), f"board[i] = {self.hidden if self.stride == 8 else self.wall}")
        return filled if self.stride == 8 else filled + "\n" + self.each_square(f"board[p] = {self.hidden}")

    def walker(self):
        """This student's way of visiting the neighbours `q` of `p`."""
        around = self.pick(AROUND, AROUND[::-1], self.rng.sample(AROUND, 8))
        eight = self.count("k", 8)
        ways = {
            "steps": ["for a in range(-1, 2):", "for b in range(-1, 2):", "y = r + a\nx = c + b"],
            "box": ["for y in range(r - 1, r + 2):", "for x in range(c - 1, c + 2):", ""],
            "corner": [self.count("a", 3), self.count("b", 3), "y = r + a - 1\nx = c + b - 1"],
            "ninths": [self.count("k", 9), "y = r + k // 3 - 1\nx = c + k % 3 - 1"],
            "tables": [eight, "y = r + down[k]\nx = c + across[k]"],
            "pairs": ["for k in range(0, 16, 2):", "y = r + down[k]\nx = c + down[k + 1]"],
        }
        way = self.pick(*ways, *["offsets"] * (4 if self.stride > 8 else 0))
        if way == "offsets":
            self.tables["down"] = [row * self.stride + column for row, column in around]
            return lambda *body: under(eight, "q = p + down[k]", *body)
        if way == "tables":
            self.tables["down"], self.tables["across"] = map(list, zip(*around, strict=True))
        if way == "pairs":
            self.tables["down"] = list(itertools.chain(*around))
        inside = self.pick(
            " and ".join(
                self.pick(*itertools.islice(itertools.permutations(["y >= 0", "y < 8", "x >= 0", "x < 8"]), 8))
            ),
            "(y | x) & 8 == 0",
            "y & 8 == 0 and x & 8 == 0",
            "y != -1 and y != 8 and x != -1 and x != 8",
        )
        *loops, start = ways[way]

        def walk(*body):
            text = "\n".join([f"q = {self.place('y', 'x')}", *filter(None, body)])
            text = under(loops[-1], start, under(f"if {inside}:", text) if self.stride == 8 else text)
            return under(loops[0], text) if len(loops) == 2 else text

        return walk

    def found(self):
        return "left -= 1" if self.counts_down else "left += 1"

    def sweep(self):
        walk, hidden, mine = self.walker(), self.hidden, self.mine
        start, on_mine, safe, full = self.pick(
            ("m = 0", "m += 1", "m == board[p]", self.pick("m + h == board[p]", "board[p] - m == h")),
            ("m = board[p]", "m -= 1", self.pick("m == 0", "m < 1"), self.pick("m == h", "m >= h")),
        )
        tallies = self.rng.sample([(f"board[q] == {hidden}", "h += 1"), (f"board[q] == {mine}", on_mine)], 2)
        (test, then), (other_test, other) = tallies
        counting = self.pick(
            walk(under(f"if {test}:", then), under(f"{self.pick('if', 'elif')} {other_test}:", other)),
            walk(under(f"if {test}:", then)) + "\n" + walk(under(f"if {other_test}:", other)),
            walk(f"h += board[q] == {hidden}", f"{on_mine[:-1]}board[q] == {mine}"),
        )
        at, note = self.square("q"), self.pick("changed = 1", "changed += 1")
        early, late = self.pick((note, ""), ("", note))
        opens, flags = f"board[q] = open({at})", f"flag({at})\nboard[q] = {mine}\n{self.found()}"
        closed = f"if board[q] == {hidden}:"
        self.tables["todo"] = [0] * 9
        acting = self.pick(
            under(f"if {safe}:", early, walk(under(closed, opens, late)))
            + "\n"
            + under(f"{self.pick('if', 'elif')} {full}:", early, walk(under(closed, flags, late))),
            under(
                f"if {safe} or {full}:",
                early,
                walk(under(closed, under(f"if {safe}:", opens), under("else:", flags), late)),
            ),
            walk(under(closed, under(f"if {full}:", flags, note), under(f"elif {safe}:", opens, note))),
            "\n".join(
                [
                    "act = 0",
                    under(f"if {safe}:", "act = 1"),
                    under(f"if {full}:", "act = 2"),
                    under(
                        "if act != 0:",
                        early,
                        walk(under(closed, under("if act == 1:", opens), under("else:", flags), late)),
                    ),
                ]
            ),
            "\n".join(
                [
                    "n = 0",
                    walk(under(closed, "todo[n] = q", "n += 1")),
                    under(
                        "for j in range(n):",
                        "q = todo[j]",
                        under(f"if {safe}:", opens, note),
                        under(f"elif {full}:", flags, note),
                    ),
                ]
            ),
        )
        is_count = self.pick("board[p] >= 0 and board[p] < 9", f"board[p] != {hidden} and board[p] != {mine}")
        otherwise = ""
        if self.pick(True, False, False):
            self.tables["done"] = [0] * self.size
            is_count, otherwise = f"done[p] == 0 and {is_count}", under("else:", "done[p] = 1")
        return self.each_square(
            under(f"if {is_count}:", "h = 0", start, counting, under("if h > 0:", acting), otherwise)
        )

    def guess(self):
        closed, odd = f"board[p] == {self.hidden}", self.rng.randrange(3, 40, 2)
        from_i = f"p = {self.place('i // 8', 'i % 8')}" if self.stride > 8 else "p = i"
        finding = self.pick(
            "p = 0\n" + under(f"while not {closed}:", "p += 1"),
            f"p = {self.size - 1}\n" + under(f"while not {closed}:", "p -= 1"),
            under(f"while board[cursor] != {self.hidden}:", "cursor += 1") + "\np = cursor",
            under(self.count("i", 64), from_i, under(f"if {closed}:", "break")),
            under(
                "for j in range(64):",
                f"i = (j * {odd} + {self.rng.randrange(64)}) % 64",
                from_i,
                under(f"if {closed}:", "break"),
            ),
            "best = 0\n" + self.each_square(under(f"if {closed}:", "best = p")) + "\np = best",
            "best = 0\nfar = -1\n"
            + self.each_square(
                "d = (2 * r - 7) * (2 * r - 7) + (2 * c - 7) * (2 * c - 7)",
                under(f"if {closed} and d > far:", "far = d", "best = p"),
            )
            + "\np = best",
        )
        was_mine = self.pick("v < 0", "v == -1")
        keeping = self.pick(
            under(f"if {was_mine}:", f"v = {self.mine}", self.found()) + "\nboard[p] = v",
            "board[p] = v\n" + under(f"if {was_mine}:", f"board[p] = {self.mine}", self.found()),
            under(f"if {was_mine}:", f"board[p] = {self.mine}", self.found()) + "\n" + under("else:", "board[p] = v"),
        )
        return f"{finding}\nv = guess({self.square('p')})\n{keeping}"
