"""Scanned files of every kind become grey pictures, or are refused with a reason."""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pikepdf
import pytest
from PIL import Image

from autograder.errors import InputError
from autograder.scanning import decoding, files
from autograder.scanning.files import is_scan, page_count, pictures
from autograder.scanning.simulated import save


def sheet(bars=1, mode="L", size=(420, 600)):
    """White, with so many black bars in its top left quarter."""
    image = Image.new("L", size, 255)
    unit = size[1] // 30
    for bar in range(bars):
        image.paste(0, (unit, (1 + 2 * bar) * unit, 8 * unit, (2 + 2 * bar) * unit))
    return image.convert(mode)


def bars_on(picture):
    height, width = picture.shape
    assert picture.dtype == np.uint8
    assert picture[height // 2 :].min() > 200
    assert picture[:, width // 2 :].min() > 200
    return np.count_nonzero(np.diff((picture[:, width // 5] < 100).astype(int)) == 1)


def read(path):
    return list(pictures(path, range(1, page_count(path) + 1)))


@pytest.mark.parametrize("mode", ["L", "RGB", "1", "CMYK"])
@pytest.mark.parametrize("suffix", ["pdf", "tif"])
def test_pages_come_in_the_order_that_is_asked_for(tmp_path, suffix, mode):
    path = tmp_path / f"scan.{suffix}"
    save([sheet(bars, mode) for bars in (1, 2, 3)], path)
    assert is_scan("unnamed", path.read_bytes())
    assert page_count(path) == 3
    assert [bars_on(picture) for picture in pictures(path, [3, 1, 2])] == [3, 1, 2]


def test_a_pdf_that_is_too_large_to_hold_is_read_to_its_end(tmp_path, monkeypatch):
    save([sheet(bars) for bars in range(1, 6)], tmp_path / "scan.pdf")
    monkeypatch.setattr(decoding, "_MOST_HELD", (tmp_path / "scan.pdf").stat().st_size // 3)
    assert list(map(bars_on, read(tmp_path / "scan.pdf"))) == [1, 2, 3, 4, 5]


def test_deep_and_transparent_pictures_are_ink_on_white(tmp_path):
    ink = ~np.array(sheet(2))
    Image.fromarray(60_000 - ink.astype(np.uint16) * 200).save(tmp_path / "deep.png")
    Image.fromarray(np.dstack([0 * ink] * 3 + [ink])).save(tmp_path / "clear.png")
    assert [bars_on(*read(tmp_path / name)) for name in ("deep.png", "clear.png")] == [2, 2]


def test_a_photo_is_turned_as_its_exif_says_and_reduced(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    sheet(2, size=(2400, 3400)).rotate(90, expand=True).save(tmp_path / "photo.jpg", exif=exif)
    (picture,) = read(tmp_path / "photo.jpg")
    assert (picture.shape, bars_on(picture)) == ((1700, 1200), 2)


def test_what_is_drawn_over_a_scan_in_its_pdf_is_seen(tmp_path):
    save([sheet().rotate(90, expand=True), sheet()], tmp_path / "plain.pdf")
    with pikepdf.open(tmp_path / "plain.pdf") as pdf:
        pdf.pages[0].Rotate = 90
        pdf.pages[1].contents_add(b" 10 200 60 10 re f")
        pdf.save(tmp_path / "scan.pdf")
    assert list(map(bars_on, read(tmp_path / "scan.pdf"))) == [1, 2]


@pytest.mark.parametrize("mode", ["L", "1"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_damaged_page_costs_no_other(tmp_path, mode, share):
    save([sheet(bars, mode) for bars in (1, 2, 3)], tmp_path / "whole.pdf")
    with pikepdf.open(tmp_path / "whole.pdf") as pdf:
        (image,) = pdf.pages[1].Resources.XObject.values()
        data = image.read_raw_bytes()
        image.write(data[: int(share * len(data))], filter=pikepdf.Name.DCTDecode)
        pdf.save(tmp_path / "scan.pdf")
    first, damaged, third = read(tmp_path / "scan.pdf")
    assert (bars_on(first), damaged, bars_on(third)) == (1, None, 3)


def test_a_picture_too_small_for_a_page_is_none(tmp_path):
    Image.new("L", (70_000, 1)).save(tmp_path / "strip.png")
    assert read(tmp_path / "strip.png") == [None]


@pytest.mark.parametrize("suffix", ["pdf", "tif"])
@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.8])
def test_a_file_that_was_cut_short_is_refused(tmp_path, suffix, share):
    path = tmp_path / f"scan.{suffix}"
    save([sheet(bars) for bars in (1, 2, 3)], path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    assert is_scan(path.name, path.read_bytes())
    with pytest.raises(InputError, match=r"^pile is damaged"):
        page_count(path, "pile")


def test_an_encrypted_pdf_and_an_heic_photo_are_refused(tmp_path):
    save([sheet()], tmp_path / "open.pdf")
    with pikepdf.open(tmp_path / "open.pdf") as pdf:
        pdf.save(tmp_path / "locked.pdf", encryption=pikepdf.Encryption(user="a", owner="b"))
    (tmp_path / "photo.heic").write_bytes(b"\0\0\0\x18ftypheic")
    with pytest.raises(InputError, match=r"locked\.pdf is encrypted"):
        page_count(tmp_path / "locked.pdf")
    with pytest.raises(InputError, match="Export it as JPEG"):
        page_count(tmp_path / "photo.heic")


@pytest.mark.parametrize("suffix", ["pdf", "tif"])
def test_too_many_pages_are_refused(tmp_path, monkeypatch, suffix):
    path = tmp_path / f"scan.{suffix}"
    save([sheet()] * 3, path)
    monkeypatch.setattr(files, "MAX_PAGES", 3)
    assert page_count(path) == 3
    monkeypatch.setattr(files, "MAX_PAGES", 2)
    with pytest.raises(InputError, match="more than 2 pages"):
        page_count(path)


def test_too_many_pixels_are_refused_from_the_header_alone(tmp_path):
    save([sheet()], tmp_path / "scan.png")
    png = (tmp_path / "scan.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 90_000, 90_000) + png[24:29]
    check = struct.pack(">I", zlib.crc32(header))
    (tmp_path / "scan.png").write_bytes(png[:12] + header + check + png[33:])
    save([sheet(), sheet()], tmp_path / "small.pdf")
    with pikepdf.open(tmp_path / "small.pdf") as pdf:
        (image,) = pdf.pages[1].Resources.XObject.values()
        image.Width = image.Height = 8000
        pdf.save(tmp_path / "scan.pdf")
    with pytest.raises(InputError, match=r"Page 1 of scan\.png has more than 60 million pixels"):
        page_count(tmp_path / "scan.png")
    with pytest.raises(InputError, match=r"Page 2 of scan\.pdf has more than 60 million pixels"):
        page_count(tmp_path / "scan.pdf")


def test_a_notebook_is_no_scan_whatever_its_name():
    assert not is_scan("hw1.pdf", b' {"cells": []}')
    assert not is_scan("answers.csv", b"id,name")


def test_without_the_extra_a_scan_is_told_how_to_install_it():
    script = """
import pathlib, sys
sys.modules.update(dict.fromkeys(["cv2", "numpy", "pypdfium2", "zxingcpp"]))
from autograder.scanning.files import is_scan, page_count
assert is_scan("scan.pdf", b"%PDF-1.4")
page_count(pathlib.Path("scan.pdf"))
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stderr.endswith("pip install 'pgm-autograder[scan]'.\n")
