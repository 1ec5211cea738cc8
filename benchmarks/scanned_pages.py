"""Pages and ticks that are read wrongly or need a person, on simulated scans of a real exam PDF.

    python benchmarks/scanned_pages.py [--papers 40] [--seed 0]

Every third paper has unclear marks in place of its answers. The others have ordinary ticks, of
which a fifth overshoot their box by up to its own size. Each doubtful box on those, even an empty
one, counts as a tick that needs a person. What is "held out" was used for no tuning: keep it so.
"""

import argparse
import time
from collections import Counter, defaultdict
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

from autograder import api
from autograder.scanning.files import pictures
from autograder.scanning.pages import locate, straighten
from autograder.scanning.simulated import PHONE, Device, Stroke, filled_in, printed, save, scanned
from autograder.scanning.ticks import read_id, read_tick
from autograder.workflow.course.layouts import load_layout

KINDS = ("independence", "markov_blanket", "separation", "connection", "independence", "posterior")
BITONAL = "black and white"

ORDINARY = ["cross", "check"] * 4 + ["large cross", "large check"]
HELD_OUT_ORDINARY = ["round check", "left-handed check", "looped cross", "felt pen"]
WRONG = {
    **dict.fromkeys([*ORDINARY, *HELD_OUT_ORDINARY, "faint", "slash", "dot"], ("empty",)),
    **dict.fromkeys(["circled box", "circled label", "underlined label"], ("empty",)),
    "check beside": ("empty",),
    **dict.fromkeys(["filled", "scribbled", "looped out", "struck out"], ("ticked", "empty")),
    **dict.fromkeys(["stray line", "stray curve", "untouched"], ("ticked",)),
}
"""The readings of each style that would give a wrong mark."""
HELD_OUT = {*HELD_OUT_ORDINARY, "looped out"}
UNCLEAR = [style for style in WRONG if style not in [*ORDINARY, *HELD_OUT_ORDINARY, "untouched"]]


def showing_through(page, back, rng):
    behind = cv2.GaussianBlur(back[:, ::-1], (0, 0), 2.5)
    return cv2.multiply(page, 255 - (~behind * 0.1).astype(np.uint8), scale=1 / 255)


def streaked(page, back, rng):
    """With dust, the streak of a dirty scanner, and the crease of a fold."""
    page = page.copy()
    height, width = page.shape
    for x, y in rng.integers(0, (width, height), (400, 2)).tolist():
        cv2.circle(page, (x, y), 1, 60, -1)
    x, y = rng.integers(0, (width, height)).tolist()
    page[:, x : x + 2] = page[:, x : x + 2] * 0.7
    page[y : y + 5] = page[y : y + 5] * 0.85
    return page


def shaken(page, back, rng):
    return cv2.filter2D(page, -1, np.eye(5) / 5)


def compressed(page, back, rng):
    file = BytesIO()
    Image.fromarray(page).reduce(2).save(file, "JPEG", quality=20)
    return np.array(Image.open(file))


def unharmed(page, back, rng):
    return page


CONDITIONS = {
    "Grey, 150 dpi": (Device(), unharmed),
    "Colour, 300 dpi, upside down": (Device(300, "colour", quarter_turns=2), unharmed),
    "Grey, 200 dpi, blurred, fit to page": (Device(200, printed_scale=0.94, blur=0.4), unharmed),
    "Black and white, 300 dpi, on its side": (Device(300, BITONAL, quarter_turns=1), unharmed),
    "Black and white, 150 dpi": (Device(150, BITONAL), unharmed),
    "A corner torn off, with its code": (Device(torn_corner=1, tear=0.17), unharmed),
    "Phone": (PHONE, unharmed),
    "Held out: the back shows through": (Device(200), showing_through),
    "Held out: dust, a streak and a crease": (Device(200, skew=4), streaked),
    "Held out: harsh JPEG": (Device(), compressed),
    "Held out: shaken phone": (PHONE, shaken),
    "Held out: steep, dim phone": (
        PHONE._replace(dpi=260, table=0.2, skew=12, perspective=0.08, shadow=0.7, quarter_turns=3),
        unharmed,
    ),
}


def exam(folder, rng):
    """The pages of a copy of each version, with their codes and layout."""
    course = api.Course.create(folder, seed="scanned pages")
    rows = "".join(f"{student},Student\n" for student in rng.choice(9 * 10**6, 30, False) + 10**6)
    (course.root / "roster.csv").write_text(f"id,name\n{rows}")
    questions = "".join(f'[[question]]\nkind = "{kind}"\n' for kind in KINDS)
    (course.root / "assignments/exam.toml").write_text(f"versions = 2\n{questions}")
    assignment = course.assignment("exam")
    api.generate(assignment, ["pdf"], keys=False)
    for version in "AB":
        pages = printed(assignment.handout(version, ".pdf"), dpi=300)
        codes = [locate(page).code for page in pages]
        yield pages, codes, load_layout(assignment, codes[0].variant, codes[0].layout)


def stroke(style, device, rng):
    darkness, width = rng.uniform(0.7 if device.colours == BITONAL else 0.45, 0.95), rng.random()
    if style == "faint":
        return Stroke("cross", rng.uniform(0.12, 0.25))
    if style == "felt pen":
        return Stroke(rng.choice(["cross", "check"]), 0.95, 1.3 + 0.4 * width)
    return Stroke(style, darkness, 0.6 + 0.6 * width)


def styles_on(layout, answers, rng):
    styles = {row[rng.integers(len(row))]: rng.choice(ORDINARY) for row in layout.id_grid}
    for boxes in layout.parts.values():
        if boxes[0].value is not None:
            for at in rng.choice(len(boxes), 1 + len(boxes) // 4, replace=False):
                styles[boxes[at]] = rng.choice(answers)
    return styles


def read(path, code, layout, counts):
    """Each tick box's reading, by the same calls as `grade` makes."""
    start = time.process_time()
    (picture,) = pictures(path, [1])
    located = locate(picture)
    counts["pages"] += 1
    if not located or located.code != code:
        counts["wrong pages" if located else "unread pages"] += 1
        return {}, []
    page = straighten(picture, located, layout)
    page.jpeg()
    straight = time.process_time()
    boxes = [box for boxes in layout.parts.values() for box in boxes if box.page == code.page]
    readings = {box: read_tick(page, box) for box in boxes if box.value is not None}
    characters = read_id(page, layout.id_grid) if code.page == 1 else []
    counts["ms to straighten"] += 1000 * (straight - start)
    counts["ms for ticks"] += 1000 * (time.process_time() - straight)
    counts["boxes not found"] += sum(not page.shows(box) for box in boxes)
    return readings, characters


def measure(versions, device, harm, papers, path, rng, by_style):
    counts = Counter()
    for paper in range(papers):
        pages, codes, layout = versions[paper % len(versions)]
        answers = UNCLEAR if paper % 3 == 2 else HELD_OUT_ORDINARY if paper % 6 == 1 else ORDINARY
        styles = styles_on(layout, answers, rng)
        strokes = {box: stroke(style, device, rng) for box, style in styles.items()}
        filled = filled_in(pages, layout, strokes, rng)
        for number in sorted({box.page for box in styles}):
            page = harm(filled[number - 1], pages[number % len(pages)], rng)
            save([scanned(page, rng, device)], path)
            readings, characters = read(path, codes[number - 1], layout, counts)
            for row, character in zip(layout.id_grid, characters, strict=False):
                (ticked,) = [box.value for box in row if box in styles]
                counts["id ticks"] += 1
                counts["id ticks in doubt"] += character is None
                counts["wrong"] += character not in (ticked, None)
            for box, reading in readings.items():
                style = styles.get(box, "untouched")
                is_wrong = reading in WRONG[style]
                if style == "faint" and device.colours == BITONAL:
                    style = "faint, in black and white"
                elif answers is ORDINARY:
                    counts["wrong"] += is_wrong
                    counts["ticks"] += box in styles
                    counts["in doubt"] += reading == "doubtful"
                by_style[style].update({reading: 1, "wrong": is_wrong})
    for timed in ("ms to straighten", "ms for ticks"):
        counts[timed] = round(counts[timed] / max(1, counts["pages"] - counts["unread pages"]))
    return counts


def table(rows, columns):
    print("\n| |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
    for name, counts in rows:
        print(f"| {name} |", " | ".join(str(counts[each]) for each in columns), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--papers", type=int, default=40, help="for each condition")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    by_style = defaultdict(Counter)
    with TemporaryDirectory() as folder:
        versions = list(exam(Path(folder, "course"), rng))
        path = Path(folder, "scan.pdf")
        rows = (
            (name, measure(versions, *condition, options.papers, path, rng, by_style))
            for name, condition in CONDITIONS.items()
        )
        pages = ["pages", "wrong pages", "unread pages", "boxes not found"]
        ticks = ["ticks", "in doubt", "id ticks", "id ticks in doubt", "wrong"]
        table(rows, [*pages, *ticks, "ms to straighten", "ms for ticks"])
    styles = [("Held out: " * (style in HELD_OUT) + style, by_style[style]) for style in by_style]
    table(sorted(styles), ["ticked", "empty", "doubtful", "wrong"])


if __name__ == "__main__":
    main()
