"""A figure as a PNG, the one kind of picture that every notebook viewer shows."""

from functools import lru_cache
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from autograder.document.figure import RADIUS, SHADE, THIN, Figure, strokes

_OVERSAMPLING = 2
_SCALE = 3
"""Pixels to a point, before the picture is reduced."""


def png(figure: Figure) -> bytes:
    canvas = Image.new("L", (figure.width * _SCALE, figure.height * _SCALE), 255)
    pen = ImageDraw.Draw(canvas)
    for line in figure.lines:
        thickness, shaft, head = strokes(line)
        pen.line([(x * _SCALE, y * _SCALE) for x, y in shaft], 0, round(thickness * _SCALE))
        if head:
            pen.polygon([(x * _SCALE, y * _SCALE) for x, y in head], 0)
    for vertex in figure.vertices:
        disc, mask = _disc(vertex.name, vertex.shaded)
        canvas.paste(disc, ((vertex.x - RADIUS) * _SCALE, (vertex.y - RADIUS) * _SCALE), mask)
    encoded = BytesIO()
    canvas.reduce(_OVERSAMPLING).save(encoded, "PNG", compress_level=3)
    return encoded.getvalue()


@lru_cache(maxsize=256)
def _disc(name: str, shaded: bool) -> tuple[Image.Image, Image.Image]:
    """A node and its outline. These are drawn once, so they can afford finer edges."""
    fine = 4 * _SCALE
    side = 2 * RADIUS * fine
    disc, mask = Image.new("L", (side, side), 0), Image.new("L", (side, side), 0)
    ImageDraw.Draw(mask).ellipse((0, 0, side - 1, side - 1), 255)
    pen, rim = ImageDraw.Draw(disc), round(THIN * fine)
    pen.ellipse((rim, rim, side - 1 - rim, side - 1 - rim), SHADE if shaded else 255)
    pen.text((side / 2, side / 2), name, 0, ImageFont.load_default(14 * fine), anchor="mm")
    return disc.reduce(4), mask.reduce(4)
