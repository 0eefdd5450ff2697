"""What happens to a screenshot between the screen and msweep."""

import io

from PIL import Image, ImageDraw

from tests.support import FIXTURES

SCREENSHOTS = FIXTURES / "screenshots"


def shows_board(path):
    return not {"paused", "dialog", "menu", "scrolled"} & set(path.stem.split("-"))


def saved(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, compress_level=1, **options)
    return file.getvalue()


def scaled(picture, factor, method=Image.Resampling.LANCZOS):
    return picture.resize((round(picture.width * factor), round(picture.height * factor)), method)


def on_desktop(picture):
    """Among a busy wallpaper, a spreadsheet and a calendar of grey squares."""
    size = picture.width + 900, picture.height + 400
    layers = (
        Image.linear_gradient("L"),
        Image.effect_mandelbrot((400, 300), (-2, -1, 1, 1), 40),
        Image.radial_gradient("L"),
    )
    desktop = Image.merge("RGB", [layer.resize(size) for layer in layers])
    draw = ImageDraw.Draw(desktop)
    draw.rectangle((20, 20, 700, 700), fill="white")
    for row in range(12):
        for column in range(8):
            x, y = 30 + 80 * column, 30 + 22 * row
            draw.rectangle((x, y, x + 80, y + 22), outline="#c0c0c0")
            draw.text((x + 5, y + 5), str(row * column * 37), fill="black")
    for day in range(35):
        x, y = 40 + 50 * (day % 7), 350 + 50 * (day // 7)
        draw.rectangle((x, y, x + 45, y + 45), fill="#d0d0e8")
        draw.text((x + 4, y + 4), str(day), fill="black")
    desktop.paste(picture, (801, 233))
    return desktop


CHANGES = {
    "as taken": saved,
    "on a desktop": lambda picture: saved(on_desktop(picture)),
    "JPEG 90": lambda picture: saved(picture, "JPEG", quality=90),
    "JPEG 60": lambda picture: saved(picture, "JPEG", quality=60),
    "scaled 1.5": lambda picture: saved(scaled(picture, 1.5, Image.Resampling.BILINEAR)),
    "scaled 0.75": lambda picture: saved(scaled(picture, 0.75, Image.Resampling.BICUBIC)),
    "scaled 0.5": lambda picture: saved(scaled(picture, 0.5)),
    "scaled 0.67, JPEG 75": lambda picture: saved(scaled(picture, 0.67), "JPEG", quality=75),
}


def another_game(face, light, dark, bevel=2, pitch=24, backdrop="#d4d4d4"):
    """Nine by nine hidden tiles, lit from the upper left. With `light` as `dark` they are flat and ruled."""
    picture = Image.new("RGB", (9 * pitch + 80, 9 * pitch + 120), backdrop)
    for square in range(81):
        x, y = 40 + square % 9 * pitch, 80 + square // 9 * pitch
        picture.paste(dark, (x, y, x + pitch, y + pitch))
        picture.paste(light, (x, y, x + pitch - bevel, y + pitch - bevel))
        picture.paste(face, (x + bevel, y + bevel, x + pitch - bevel, y + pitch - bevel))
    return picture
