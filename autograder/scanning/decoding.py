"""Decoding the pages of a PDF, or of a TIFF, JPEG or PNG file."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from io import BytesIO
from pathlib import Path
from threading import Lock

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageOps
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import TiffImageFile
from pypdfium2 import raw

from autograder.errors import InputError
from autograder.scanning.picture import Picture

_ENOUGH = 1600
"""A picture is not reduced to less than this along its longer side. Letter at 150 dpi has 1650."""
_RENDERED_SIDE = 1754
_MOST_HELD = 50_000_000
"""An open PDF holds on to the bytes of every page that it has loaded, so it is opened anew."""
_DAMAGE = (
    *(OSError, SyntaxError, ValueError, TypeError, EOFError, LookupError, struct.error),
    *(UserWarning, Image.DecompressionBombError, pdfium.PdfiumError),
)
_pdfium_lock = Lock()
"""PDFium must not be called from two threads at once, even for different files."""


@contextmanager
def opened(path: Path, name: str) -> Iterator["_Pdf | _PictureFile"]:
    with path.open("rb") as file:
        head = file.read(1024)
    if head[4:8] == b"ftyp":
        raise InputError(f"{name} is an HEIC picture, which cannot be read. Export it as JPEG.")
    try:
        with closing(_open(path, head)) as scan:
            yield scan
    except InputError:
        raise
    except _DAMAGE as error:
        if getattr(error, "err_code", None) in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(f"{name} is encrypted. Save a copy without a password.") from None
        raise InputError(
            f"{name} is damaged, or is not a PDF, TIFF, JPEG or PNG file. "
            "Copy it from the scanner again, or scan its pages again."
        ) from None


def _open(path: Path, head: bytes) -> "_Pdf | _PictureFile":
    # Image.open would raise an error of its own for a picture far past our limit.
    if head.startswith(b"\xff\xd8"):
        return _PictureFile(JpegImageFile(path))
    if head.startswith(b"\x89PNG"):
        return _PictureFile(PngImageFile(path))
    if head.startswith((b"II", b"MM")):
        with _warnings_as_errors():
            return _PictureFile(TiffImageFile(path))
    return _Pdf(path)


@contextmanager
def _warnings_as_errors() -> Iterator[None]:
    """Pillow only warns of a TIFF that was cut short, and leaves its last pages out."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "(Possibly c|C)orrupt EXIF|Truncated File")
        yield


class _PictureFile:
    def __init__(self, image: Image.Image) -> None:
        self._image = image

    def count(self, most: int) -> int:
        if self._image.format != "TIFF":
            return 1
        with _warnings_as_errors():
            for index in range(1, most):
                try:
                    self._image.seek(index)
                except EOFError:
                    return index
        return most

    def pixels(self, number: int) -> int:
        self._image.seek(number - 1)
        return self._image.width * self._image.height

    def picture(self, number: int) -> Picture | None:
        try:
            self._image.seek(number - 1)
            return _grey(self._image)
        except _DAMAGE:
            return None

    def close(self) -> None:
        self._image.close()


class _Pdf:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._held = 0.0
        with _pdfium_lock:
            self._document = pdfium.PdfDocument(path)
            self._page_bytes = path.stat().st_size / len(self._document)

    def count(self, most: int) -> int:
        with _pdfium_lock:
            return min(len(self._document), most)

    def pixels(self, number: int) -> int:
        try:
            with self._page(number) as page:
                sizes = [each.get_px_size() for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
        except pdfium.PdfiumError:
            return 0
        return int(max((width * height for width, height in sizes), default=0))

    def picture(self, number: int) -> Picture | None:
        try:
            with self._page(number) as page:
                if jpeg := _only_jpeg(page):
                    upright = np.rot90(_grey(jpeg), -page.get_rotation() // 90)
                    return np.ascontiguousarray(upright)
                return _rendered(page)
        except _DAMAGE:
            return None

    def close(self) -> None:
        with _pdfium_lock:
            self._document.close()

    @contextmanager
    def _page(self, number: int) -> Iterator[pdfium.PdfPage]:
        with _pdfium_lock:
            if self._held > _MOST_HELD:
                self._held = 0
                self._document.close()
                self._document = pdfium.PdfDocument(self._path)
            self._held += self._page_bytes
            with closing(self._document[number - 1]) as page:
                yield page


def _only_jpeg(page: pdfium.PdfPage) -> Image.Image | None:
    """The JPEG that is all that the page shows. Decoding it is much faster than rendering."""
    shown = [each for each in page.get_objects() if not _is_hidden_text(each)]
    if len(shown) != 1 or shown[0].type != raw.FPDF_PAGEOBJ_IMAGE:
        return None
    if raw.FPDFPage_GetAnnotCount(page) or shown[0].get_filters(skip_simple=True) != ["DCTDecode"]:
        return None
    a, b, c, d, _, _ = shown[0].get_matrix().get()
    if a * d - b * c <= 0:
        return None
    jpeg = JpegImageFile(BytesIO(shown[0].get_data(decode_simple=True)))
    is_as_declared = jpeg.size == shown[0].get_px_size()
    return jpeg if is_as_declared and jpeg.mode in ("L", "RGB") else None


def _is_hidden_text(shown: pdfium.PdfObject) -> bool:
    """Scanners lay it over the picture, to make the file searchable."""
    return bool(
        shown.type == raw.FPDF_PAGEOBJ_TEXT
        and raw.FPDFTextObj_GetTextRenderMode(shown) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
    )


def _rendered(page: pdfium.PdfPage) -> Picture | None:
    with closing(page.render(_RENDERED_SIDE / max(page.get_size()), grayscale=True)) as bitmap:
        picture = np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width)
    if picture.min() == 255:
        # PDFium leaves out a picture that it cannot decode, which must not pass for a blank page.
        for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
            image.get_bitmap().close()
    return picture


def _grey(image: Image.Image) -> Picture:
    factor = max(1, max(image.size) // _ENOUGH)
    image.draft("L", (max(1, image.width // factor), max(1, image.height // factor)))
    # A large picture in colour takes so much memory that it must not be copied as it is.
    if image.mode.startswith("I;16"):
        grey = image.point(lambda shade: shade / 256).convert("L")
    else:
        grey = image.convert("L")
    if image.has_transparency_data:
        with_opacity = image if "A" in image.getbands() else image.convert("LA")
        grey.paste(255, mask=ImageOps.invert(with_opacity.getchannel("A")))
    grey = grey.reduce(max(1, max(grey.size) // _ENOUGH))
    ImageOps.exif_transpose(grey, in_place=True)
    return np.asarray(grey)
