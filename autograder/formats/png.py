"""A figure as a PNG, the one kind of picture that every notebook viewer shows."""

import zlib
from functools import cache, lru_cache
from importlib.metadata import distribution
from io import BytesIO

from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageFont

from autograder.document.figure import (
    POINT,
    RADIUS,
    SHADE,
    SUBSCRIPT_SIZE,
    SYMBOL_SIZE,
    THIN,
    WORD_SIZE,
    Figure,
    Point,
    Vertex,
    strokes,
)
from autograder.document.symbols import symbol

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
        stamp, mask = _stamp(replace(vertex, x=0, y=0))
        canvas.paste(stamp, _pixel((vertex.x - RADIUS - vertex.stretch, vertex.y - RADIUS)), mask)
    picture, encoded = canvas.reduce(_OVERSAMPLING), BytesIO()
    picture.putpalette(_GREYS)  # With a palette, Pillow skips the row filters, which are slow.
    picture.save(encoded, "PNG", compress_type=zlib.Z_RLE)
    return encoded.getvalue()


@lru_cache(maxsize=512)
def _stamp(vertex: Vertex) -> tuple[Image.Image, Image.Image]:
    """A node, and which of its pixels to use."""
    width, height = size = _pixel((2 * (RADIUS + vertex.stretch), 2 * RADIUS))
    lettering = Image.new("L", size, 0)
    _write(ImageDraw.Draw(lettering), vertex.name, width / 2, height / 2)
    stamp, mask = Image.new("L", size, 0), Image.new("1", size, 0)
    if vertex.outline == "none":
        return stamp, lettering
    radius, rim = height // 2 * (vertex.outline == "round"), round(THIN * _SCALE)
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, width - 1, height - 1), radius, 1)
    inside = (rim, rim, width - 1 - rim, height - 1 - rim)
    fill = SHADE if vertex.shaded else 255
    ImageDraw.Draw(stamp).rounded_rectangle(inside, max(radius - rim, 0), fill)
    stamp.paste(0, mask=lettering)
    return stamp, mask


def _write(pen: ImageDraw.ImageDraw, name: str, x: float, y: float) -> None:
    if not (sign := symbol(name)):
        pen.text((x, y), name, 255, _font("DejaVuSans", WORD_SIZE), anchor="mm")
        return
    large, small = (
        _font("STIXGeneralItalic", size) for size in (SYMBOL_SIZE + POINT, SUBSCRIPT_SIZE + POINT)
    )
    x += (large.getlength(sign.letter) - small.getlength(sign.subscript)) / 2
    y += 4 * POINT * _SCALE
    pen.text((x, y), sign.letter, 255, large, anchor="rs")
    pen.text((x, y + 3 * POINT * _SCALE), sign.subscript, 255, small, anchor="ls")


@cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    # Pillow's own font has neither Greek nor accents. Importing matplotlib would be slow.
    file = distribution("matplotlib").locate_file(f"matplotlib/mpl-data/fonts/ttf/{name}.ttf")
    return ImageFont.truetype(str(file), size * _SCALE, layout_engine=ImageFont.Layout.BASIC)
