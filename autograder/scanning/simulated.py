"""Simulated papers, scanners and phones, for the demo, the tests and the benchmarks.

    pages = filled_in(printed(pdf), layout, {box: Stroke("check"), other: "3/8"}, rng)
    save([scanned(page, rng, OFFICE) for page in pages], folder / "scans.pdf")

A page at 300 dpi takes four times as long as one at 150.
"""

from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np
import pikepdf
import pypdfium2 as pdfium
from numpy.random import Generator
from PIL import Image

from autograder.paper import Box, Layout
from autograder.scanning.fitting import corners
from autograder.scanning.handwriting import PLAIN_HAND, Hand, handwritten
from autograder.scanning.picture import Picture
from autograder.scanning.simulated_ticks import Stroke as Stroke
from autograder.scanning.simulated_ticks import draw

Entry = Stroke | str | Picture
"""A tick, a text to write by hand, or a picture of writing, which is stretched to the box."""


class Device(NamedTuple):
    """A scanner or a phone, and what has happened to the paper. Shares are of the page's width."""

    dpi: int = 150
    colours: Literal["grey", "colour", "black and white"] = "grey"
    skew: float = 1.5
    """The most, in degrees."""
    quarter_turns: int = 0
    printed_scale: float = 1
    """About 0.94 if it was printed to fit the page."""
    torn_corner: int | None = None
    """Clockwise from 0 at the top left."""
    tear: float = 0.2
    """The share that it reaches along each edge."""
    blur: float = 0.25
    """In points."""
    noise: float = 2
    table: float = 0
    """The share that is seen of the table on each side. A scanner has none."""
    perspective: float = 0
    """The most that a corner moves, as a share."""
    curl: float = 0
    """The most that the middle of the page moves, as a share."""
    shadow: float = 0
    """The share of the light that is missing in the darkest place."""


OFFICE = Device()
PHONE = Device(
    dpi=200, colours="colour", skew=5, noise=4, table=0.12, perspective=0.04, curl=0.008, shadow=0.4
)


def printed(pdf: Path | bytes, pages: Iterable[int] | None = None, dpi: int = 150) -> list[Picture]:
    """The PDF's pages with these numbers, from 1, or all. Print as finely as you will scan."""
    with pdfium.PdfDocument(pdf) as document:
        numbers = range(1, len(document) + 1) if pages is None else pages
        # At a low resolution PDFium would widen every thin line to whole pixels.
        fine = (document[number - 1].render(2 * dpi / 72, grayscale=True) for number in numbers)
        return [np.array(bitmap.to_pil().reduce(2)) for bitmap in fine]


def filled_in(
    pages: Sequence[Picture],
    layout: Layout,
    entries: Mapping[Box, Entry],
    rng: Generator,
    hand: Hand = PLAIN_HAND,
) -> list[Picture]:
    """A copy of one paper's pages, from its first, with these entries in its boxes."""
    filled = [page.copy() for page in pages]
    for box, entry in entries.items():
        page = filled[box.page - 1]
        scale = page.shape[1] / layout.size[0]
        if isinstance(entry, Stroke):
            draw(page, scale, box.rect, entry, rng)
            continue
        left, top, right, bottom = (round(each * scale) for each in box.rect)
        # Writing does not grow with a tall box, such as one for a proof.
        size = (right - left, min(bottom - top, round(40 * scale)))
        if isinstance(entry, str):
            writing: Picture = handwritten(entry, size, rng, hand)
        else:
            writing = cv2.resize(entry, (right - left, bottom - top), interpolation=cv2.INTER_AREA)
        area = page[top : top + len(writing), left:right]
        area[:] = cv2.multiply(area, writing, scale=1 / 255)
    return filled


def id_entries(layout: Layout, student: str, stroke: Stroke | None = None) -> dict[Box, Entry]:
    """The ticks with which this student fills in the grid."""
    rows = zip(layout.id_grid, layout.id_ticks(student), strict=True)
    return {box: stroke or Stroke() for row, value in rows for box in row if box.value == value}


def scanned(page: Picture, rng: Generator, device: Device = OFFICE) -> Image.Image:
    height = round(11.69 * device.dpi)
    width = round(height * page.shape[1] / page.shape[0])
    paper = cv2.resize(page, (width, height), interpolation=cv2.INTER_AREA)
    if device.printed_scale != 1:
        shrink = cv2.getRotationMatrix2D((width / 2, height / 2), 0, device.printed_scale)
        paper = cv2.warpAffine(paper, shrink, (width, height), borderValue=255)
    paper = cv2.convertScaleAbs(paper, alpha=0.87, beta=22)
    behind = int(rng.integers(50, 170)) if device.table else 252
    if device.torn_corner is not None:
        _tear(paper, device.torn_corner, device.tear * width, behind, rng)
    picture = _laid_down(paper, behind, device, rng)
    if device.shadow:
        picture = cv2.multiply(picture, _light(picture.shape, device.shadow, rng), scale=1 / 255)
    picture = cv2.GaussianBlur(picture, (0, 0), max(0.1, device.blur * device.dpi / 72))
    noise = rng.normal(0, device.noise, (251, 241)).round().astype(np.int16)
    noise = np.pad(noise, [(0, side) for side in picture.shape], "wrap")
    picture = cv2.add(picture, noise[: len(picture), : picture.shape[1]], dtype=cv2.CV_8U)
    picture = np.ascontiguousarray(np.rot90(picture, device.quarter_turns))
    if device.colours == "black and white":
        image = Image.fromarray(picture > 165)
    elif device.colours == "colour":
        tinted = [cv2.convertScaleAbs(picture, alpha=tint) for tint in (1, 0.97, 0.9)]
        image = Image.fromarray(cv2.merge(tinted))
    else:
        image = Image.fromarray(picture)
    image.info["dpi"] = (device.dpi, device.dpi)
    return image


def save(images: Iterable[Image.Image], path: Path) -> None:
    """As its suffix says. A PDF or TIFF takes many pages. A PDF is packed page by page."""
    if path.suffix != ".pdf":
        first, *others = images
        if path.suffix in (".tif", ".tiff"):
            compression = "group4" if first.mode == "1" else "tiff_lzw"
            first.save(path, save_all=True, append_images=others, compression=compression)
        elif others:
            raise ValueError(f"{path.name} can hold only one page.")
        else:
            first.save(path, quality=85)
        return
    whole, sources = pikepdf.new(), []
    for image in images:
        file = BytesIO()
        image.save(file, "PDF", dpi=image.info.get("dpi", (150, 150)))
        sources.append(pikepdf.open(file))
        whole.pages.extend(sources[-1].pages)
    whole.save(path, deterministic_id=True)


def _tear(paper: Picture, corner: int, reach: float, behind: int, rng: Generator) -> None:
    height, width = paper.shape
    tip = corners((0, 0, width, height))[corner]
    inward = np.sign(np.array([width, height]) / 2 - tip)
    edge = np.linspace((1.05, -0.05), (-0.05, 1.05), 20) + rng.normal(0, 0.015, (20, 2))
    outline = tip + np.vstack([edge, (-0.1, -0.1)]) * inward * reach
    cv2.fillPoly(paper, [outline.astype(np.int32)], behind)


def _laid_down(paper: Picture, behind: int, device: Device, rng: Generator) -> Picture:
    height, width = paper.shape
    if device.curl:
        across, down = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in (width, height)))
        bulge = np.sin(np.pi * across / width) * (0.6 + 0.4 * np.cos(np.pi * down / height))
        x, y = (rng.uniform(-1, 1, 2) * device.curl * width).tolist()
        paper = cv2.remap(
            paper, across + x * bulge, down + y * bulge, cv2.INTER_LINEAR, borderValue=behind
        )
    margin = round(device.table * width)
    outline = corners((0, 0, width, height))
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), device.skew * rng.uniform(-1, 1), 1)
    laid = outline @ turn[:, :2].T + turn[:, 2] + margin + rng.uniform(-1, 1, 2) * 0.004 * width
    laid += rng.uniform(-1, 1, (4, 2)) * device.perspective * width
    view = cv2.getPerspectiveTransform(outline.astype(np.float32), laid.astype(np.float32))
    size = (width + 2 * margin, height + 2 * margin)
    return cv2.warpPerspective(paper, view, size, borderValue=behind)


def _light(shape: tuple[int, ...], shadow: float, rng: Generator) -> Picture:
    """An uneven light, and the sharper shadow of the hand that holds the phone."""
    light = cv2.resize(rng.uniform(1 - shadow / 2, 1, (3, 3)), (200, 200))
    hand = np.ones((200, 200))
    middle, axes = rng.integers(0, 200, 2).tolist(), rng.integers(30, 90, 2).tolist()
    cv2.ellipse(hand, middle, axes, rng.uniform(0, 180), 0, 360, 1 - shadow / 2, -1)
    light = cv2.multiply(light, cv2.GaussianBlur(hand, (0, 0), 1.5))
    return cv2.resize((255 * light).astype(np.uint8), shape[::-1])
