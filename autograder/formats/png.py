"""A figure as a PNG, the one kind of picture that every notebook viewer shows."""

from functools import lru_cache
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from autograder.document.figure import POINT, RADIUS, SHADE, THIN, Figure, Point, strokes

_OVERSAMPLING = 3
_SCALE = 4 / POINT
"""Pixels to a unit of length, before the picture is reduced."""
_GREYS = bytes(grey for grey in range(256) for _ in "rgb")


def _pixel(point: Point) -> Point:
    return round(point[0] * _SCALE), round(point[1] * _SCALE)


def png(figure: Figure) -> bytes:
    canvas = Image.new("L", _pixel((figure.width, figure.height)), 255)
    pen = ImageDraw.Draw(canvas)
    for line in figure.lines:
        thickness, shaft, head = strokes(line)
        pen.line([_pixel(point) for point in shaft], 0, round(thickness * _SCALE) | 1)
        if head:
            pen.polygon([_pixel(point) for point in head], 0)
    for vertex in figure.vertices:
        disc, mask = _disc(vertex.name, vertex.shaded)
        canvas.paste(disc, _pixel((vertex.x - RADIUS, vertex.y - RADIUS)), mask)
    picture, encoded = canvas.reduce(_OVERSAMPLING), BytesIO()
    picture.putpalette(_GREYS)  # With a palette, Pillow skips the row filters, which are slow.
    picture.save(encoded, "PNG", compress_level=3)
    return encoded.getvalue()


@lru_cache(maxsize=256)
def _disc(name: str, shaded: bool) -> tuple[Image.Image, Image.Image]:
    """A node and its outline."""
    side, rim = round(2 * RADIUS * _SCALE), round(THIN * _SCALE)
    disc, mask = Image.new("L", (side, side), 0), Image.new("1", (side, side), 0)
    ImageDraw.Draw(mask).ellipse((0, 0, side - 1, side - 1), 1)
    pen, font = ImageDraw.Draw(disc), ImageFont.load_default(14 * POINT * _SCALE)
    pen.ellipse((rim, rim, side - 1 - rim, side - 1 - rim), SHADE if shaded else 255)
    pen.text((side / 2, side / 2), name, 0, font, anchor="mm")
    return disc, mask
