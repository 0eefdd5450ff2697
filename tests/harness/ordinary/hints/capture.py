"""Takes screenshots of the real GNOME Mines, each with its true grid.

    python -m tests.harness.ordinary.hints.capture DIR SEED...

The mines are planted by replacing the game's random numbers, so a grid follows from the field and the clicks and owes
nothing to the reader under test. Needs gnome-mines, Xvfb, xdotool and gcc.
The game writes counts in the system's bold monospace font. Set FONT to a font file to have another.
On a busy machine a picture may be taken before the game has drawn the last click.
"""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from PIL import ImageFont, ImageGrab

from backend.field import Field, neighbour_table, square_set

PLANTER = """
#include <stdlib.h>
int g_random_int_range(int begin, int end) {
    static char *next;
    if (!next) next = getenv("PLANTED");
    return strtol(next, &next, 10);
}
"""
PRESETS = [(8, 8, 10), (16, 16, 40), (30, 16, 99)]
HIDDEN_FACE = (0xBA, 0xBD, 0xB6)


class Game:
    """A field with high counts in it, and what the player sees of it."""

    def __init__(self, random, width, height, total):
        self.width, self.height, self.total = width, height, total
        self.around = neighbour_table(width, height)
        squares = range(width * height)
        self.first = random.choice(squares)
        clear, self.mines, self.high = {self.first, *self.around[self.first]}, set(), []
        for count in random.sample([5, 6, 7, 8], 4) * 2:
            square = random.choice([square for square in squares if len(self.around[square]) == 8])
            ring = set(random.sample(self.around[square], count))
            if square not in self.mines and not ring & clear and len(self.mines | ring) <= total:
                self.mines |= ring
                clear |= {square, *self.around[square]} - self.mines
                self.high.append(square)
        self.mines |= set(random.sample(sorted(set(squares) - clear - self.mines), total - len(self.mines)))
        self.counts = Field(square_set(self.mines), width, height).counts()
        self.seen = ["H"] * len(squares)

    def reveal(self, square):
        waiting = [square]
        while waiting:
            square = waiting.pop()
            if self.seen[square] in "H?":
                self.seen[square] = str(self.counts[square])
                waiting += () if self.counts[square] else self.around[square]

    def hidden(self, mined):
        return [square for square, seen in enumerate(self.seen) if seen == "H" and (square in self.mines) == mined]

    def show_mines(self, symbol):
        for square in self.hidden(mined=True):
            self.seen[square] = symbol

    def text(self):
        rows = ["".join(self.seen[start : start + self.width]) for start in range(0, len(self.seen), self.width)]
        return "\n".join([f"{self.width}x{self.height}x{self.total}", *rows, ""])


def start(stack, command, **options):
    process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL, **options))
    stack.callback(process.terminate)
    return process


class Window:
    def __init__(self, stack, game, mode, theme, dark, scale, size):
        home = Path(stack.enter_context(TemporaryDirectory()))
        subprocess.run(["gcc", "-shared", "-fPIC", "-xc", "-o", home / "plant.so", "-"], input=PLANTER.encode())
        settings = home / "glib-2.0/settings/keyfile"
        settings.parent.mkdir(parents=True)
        settings.write_text(
            f"[org/gnome/Mines]\ntheme='{theme}'\nxsize={game.width}\nysize={game.height}\nnmines={game.total}\n"
            f"window-width={size[0]}\nwindow-height={size[1]}\n"
        )
        if font := os.environ.get("FONT"):
            (home / "fontconfig").mkdir()
            (home / "fontconfig/fonts.conf").write_text(
                f"<fontconfig><dir>{Path(font).parent}</dir><alias binding='strong'><family>monospace</family><prefer>"
                f"<family>{ImageFont.truetype(font).getname()[0]}</family></prefer></alias></fontconfig>"
            )
        screen = f"{(size[0] + 60) * scale}x{(size[1] + 100) * scale}x24"
        server = start(stack, ["Xvfb", "-displayfd", "1", "-screen", "0", screen], stdout=subprocess.PIPE)
        self.display = ":" + server.stdout.readline().decode().strip()
        self.env = {"PATH": os.environ["PATH"], "DISPLAY": self.display}
        options = {
            "HOME": str(home),
            "XDG_CONFIG_HOME": str(home),
            "GSETTINGS_BACKEND": "keyfile",
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            "NO_AT_BRIDGE": "1",
            "GTK_THEME": "Adwaita:dark" if dark else "Adwaita",
            "GDK_SCALE": str(scale),
            "LD_PRELOAD": str(home / "plant.so"),
            "PLANTED": " ".join(f"{mine % game.width} {mine // game.width}" for mine in game.mines),
        }
        start(stack, ["/usr/games/gnome-mines"], env=self.env | options)
        self.send("search", "--sync", "--onlyvisible", "--name", "Mines", "windowfocus")
        self.picture()
        self.send("key", mode + 1)
        if mode == len(PRESETS):
            self.picture()
            self.send("key", "alt+p")
        faces = (np.asarray(self.picture()) == HIDDEN_FACE).all(axis=2)
        self.xs, self.ys = (self.middles(faces.sum(axis=axis) > 30) for axis in (0, 1))
        if (len(self.xs), len(self.ys)) != (game.width, game.height):
            raise RuntimeError("the whole board is not on the screen")

    @staticmethod
    def middles(inside):
        return np.flatnonzero(np.diff(inside, prepend=False)).reshape(-1, 2).sum(axis=1) // 2

    def send(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.env, check=True, timeout=60, stdout=subprocess.DEVNULL)

    def point(self, square, *buttons):
        row, column = divmod(square, len(self.xs))
        clicks = [word for button in buttons for word in ("click", "--delay", 25, button)]
        self.send("mousemove", self.xs[column], self.ys[row], *clicks)

    def picture(self):
        """The screen, once it has stopped changing."""
        before = None
        while True:
            time.sleep(0.4)
            now = ImageGrab.grab(xdisplay=self.display)
            if now == before:
                return now
            before = now


def capture(folder, seed):
    random = Random(seed)
    theme, dark, mode = ("bgcolors", "classic", "default")[seed % 3], seed // 3 % 2, random.randrange(4)
    # On the smallest custom boards the game does not keep the number of mines that it is given.
    width, height = random.randint(12, 36), random.randint(10, 22)
    game = Game(random, *(PRESETS[mode] if mode < 3 else (width, height, width * height // 4)))
    scale = random.choice([1, 1, 2])
    tile = min(random.choice([22, random.uniform(22, 60), 150]), 1650 / game.width, 950 / game.height)
    size = max(600, int(game.width * tile) + random.randint(240, 300)), max(460, int(game.height * tile) + 80)

    def save(state):
        name = f"{game.width}x{game.height}-{theme}-{'dark' if dark else 'light'}-x{scale}-{state}-{seed}"
        window.picture().save(folder / f"{name}.png")
        (folder / f"{name}.mine").write_text(game.text())

    def open_squares(squares):
        for square in squares:
            if game.seen[square] == "H":
                window.point(square, 1)
                game.reveal(square)

    with ExitStack() as stack:
        window = Window(stack, game, mode, theme, dark, scale, size)
        window.point(game.first)
        save("fresh")
        safe = game.hidden(mined=False)
        open_squares([game.first, *game.high, *random.sample(safe, min(30, len(safe) // 8))])
        if not game.hidden(mined=False):
            return
        wins = len(game.hidden(mined=False)) < 90 and random.random() < 0.5
        marked = game.hidden(mined=True)[1:][::3][:12] + ([] if wins else game.hidden(mined=False)[1:][::7][:3])
        for square in marked:
            game.seen[square] = random.choice("FF?")
            window.point(square, *[3] * (1 + (game.seen[square] == "?")))
        window.point(random.choice(game.hidden(mined=False) + marked))
        save("mid")
        if random.random() < 0.3:
            window.send("key", *random.choices(["Right", "Down"], k=random.randint(1, 9)))
            save("cursor")
        if random.random() < 0.15:
            window.send("key", "Pause")
            save("paused")
            window.send("key", "Pause")
        if wins:
            open_squares(game.hidden(mined=False))
            game.show_mines("F")
            save("dialog")
            window.send("mousemove", size[0] * scale // 2, size[1] * scale // 2, "key", "Escape")
            save("won")
        else:
            window.point(game.hidden(mined=True)[0], 1)
            window.point(game.hidden(mined=False)[0])
            game.show_mines("*")
            save("lost")


if __name__ == "__main__":
    for seed in sys.argv[2:]:
        try:
            capture(Path(sys.argv[1]), int(seed))
        except RuntimeError as error:
            print(f"seed {seed}: {error}")
