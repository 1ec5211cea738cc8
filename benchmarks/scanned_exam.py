"""The sample midterm on simulated paper, from the scans to the marks.

    python benchmarks/scanned_exam.py [PAPERS ...] [--jobs N] [--keep DIR]

By default it takes 300 papers and then 3,000, which need about 6 GB of disk. Ids are consecutive
numbers, which is the hardest case, and one student in fifty is absent. Numbers are written with
the digits from MNIST (LeCun, Cortes and Burges) and the fonts that scanned_numbers.py keeps out of
tuning.
"""

import argparse
import pickle
import resource
import shutil
import sys
import time
from collections import Counter
from functools import cache, partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measure import CORES, run
from scanned_numbers import hands

from autograder import api
from autograder.answers import Written
from autograder.answers.boxes import is_right, tick_values
from autograder.answers.numbers import Numeric
from autograder.scanning.files import page_count
from autograder.scanning.simulated import OFFICE, PHONE, save, scanned
from autograder.workflow.course.record import load_variant
from autograder.workflow.marking.papers import agree, read_paper
from autograder.workflow.results.state import opened
from autograder.workflow.simulate import simulated_answers
from autograder.workflow.simulated_papers import (
    answer_entries,
    as_written,
    copies_in,
    cover_entries,
)

PAPERS_IN_A_FILE = 25
SORTS = ["ticked parts", "right numbers", "wrong numbers", "other handwriting", "unanswered"]
DEVICES = [
    OFFICE,
    OFFICE._replace(quarter_turns=2),
    OFFICE._replace(dpi=200, colours="colour"),
    OFFICE._replace(dpi=300, colours="black and white"),
    OFFICE._replace(printed_scale=0.94),
    PHONE,
]


@cache
def held_out_hands():
    return [hand for own in hands(is_tuning=False).values() for hand in own]


def sit(exam, task):
    """Writes one shuffled file. Returns each student's answers, and whose each of its pages is."""
    path, sittings = task
    rng, pages, answered = np.random.default_rng(int(path.stem)), [], {}
    for student, (pile, first) in sittings:
        copy = next(copies_in(exam, pile, first))
        variant = load_variant(exam, copy.code.variant)
        answers = simulated_answers(variant, int(rng.integers(45, 101)), student)
        answers |= {
            n: "By the chain rule" for n, a in variant.answers.items() if type(a) is Written
        }
        answered[student] = as_written(variant, answers)
        entries = cover_entries(copy.layout, student, "A Name")
        entries |= answer_entries(copy.layout, variant, answers)
        hand = held_out_hands()[rng.integers(len(held_out_hands()))]
        device = DEVICES[rng.integers(len(DEVICES))]
        pages += [(student, page, device) for page in copy.filled_in(entries, rng, hand)]
    pages = [pages[place] for place in rng.permutation(len(pages))]
    save((scanned(page, rng, device) for _, page, device in pages), path)
    return answered, {(path.name, n): page[0] for n, page in enumerate(pages, start=1)}


def simulate(folder, papers, jobs):
    course, workers = api.Course.create(folder / "course", seed="scans"), api.Workers(jobs)
    ids = [str(20310001 + number) for number in range(papers + papers // 49)]
    course.roster_file.write_text("id,name\n" + "".join(f"{id_},Student {id_}\n" for id_ in ids))
    exam = course.assignment("midterm")
    piles = api.generate(exam, ["pdf"], workers=workers).for_printing
    length = next(copies_in(exam, piles[0])).layout.pages
    copies = [(pile, first) for pile in piles for first in range(1, page_count(pile), length)]
    present = np.random.default_rng(0).permutation(ids)[:papers].tolist()
    sittings = iter(zip(present, copies[:papers], strict=True))
    (folder / "scans").mkdir()
    files = iter(lambda: list(islice(sittings, PAPERS_IN_A_FILE)), [])
    tasks = [(folder / f"scans/{number}.pdf", own) for number, own in enumerate(files)]
    answers, owners = {}, {}
    for answered, owned in workers.stream(partial(sit, exam), tasks, "Sitting", share=1):
        answers |= answered
        owners |= owned
    return answers, owners


def sort_of(answer, text):
    if not text:
        return "unanswered"
    if tick_values(answer):
        return "ticked parts"
    if not isinstance(answer, Numeric):
        return "other handwriting"
    return "right numbers" if is_right(answer, text) else "wrong numbers"


def counted(exam, answers, owners):
    counts = Counter()
    with opened(exam) as state:
        papers = state.papers
        counts["problems"] = len(papers.problems)
        for student in state.students:
            if not (work := state.work(student)).paper:
                continue
            counts["papers"] += 1
            for page in papers.of_student[student.id].all_pages:
                whose = owners[papers.file_of(page).name, page.scan.number]
                counts["wrong student"] += whose != student.id
            variant = state.variant(work.variant)
            readings = read_paper(variant, work.paper)
            for question in variant.questions:
                for part in [part for part in question.parts if type(part.answer) is not Written]:
                    reading = readings[question.name(part)].reading
                    text = answers.get(student.id, {}).get((question.slot.id, part.letter))
                    value = part.answer.read(text) if text else None
                    counts["parts"] += 1
                    counts["by a person"] += bool(reading.doubt)
                    sort = sort_of(part.answer, text)
                    counts[sort] += 1
                    counts[sort, "by a person"] += bool(reading.doubt)
                    if not reading.doubt:
                        counts["misread"] += not agree(part.answer, reading.value, value)
    return counts


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(folder, papers, jobs):
    truth = folder / "truth.pickle"
    if not truth.exists():
        # In a process of its own, as a child's peak of memory is at least its parent's.
        run([sys.executable, __file__, str(papers), "--jobs", str(jobs), "--simulate", folder])
    answers, owners = pickle.loads(truth.read_bytes())
    root = shutil.copytree(folder / "course", folder / f"graded-{time.time_ns()}")
    grade = [sys.executable, "-m", "autograder", "grade", "midterm", "--jobs", str(jobs)]
    before = processor_seconds()
    first = run([*grade, folder / "scans"], folders=[root])
    used, again = processor_seconds() - before, run(grade, folders=[root])
    counts = counted(api.Course.open(root).assignment("midterm"), answers, owners)
    pages, parts = len(owners), counts["parts"] or 1
    print(f"{papers} simulated papers, {pages} pages, {jobs} processes")
    print(f"  a page: {first.seconds / pages:.3f} s, and {used / pages:.3f} s of processor time")
    print(f"  largest process: {first.megabytes:.0f} MB; grading again: {again.seconds:.1f} s")
    print(f"  papers matched: {counts['papers']}; problems for a person: {counts['problems']}")
    print(f"  pages given to a wrong student: {counts['wrong student']}")
    print(f"  parts that a person sees, proofs aside: {counts['by a person'] / parts:.1%}")
    for sort in SORTS:
        print(f"    {sort}: {counts[sort, 'by a person']} of {counts[sort]}")
    print(f"  parts that the machine settled wrongly: {counts['misread']} of {parts}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", type=int, nargs="*", default=[300, 3000])
    parser.add_argument("--jobs", type=int, default=min(CORES, 2))
    parser.add_argument("--keep", type=Path, help="a folder, in which the scans are used again")
    parser.add_argument("--simulate", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    for papers in options.papers:
        if folder := options.simulate:
            truth = simulate(folder, papers, options.jobs)
            (folder / "truth.pickle").write_bytes(pickle.dumps(truth))
            continue
        with TemporaryDirectory() as scratch:
            measure(Path(options.keep or scratch, str(papers)).resolve(), papers, options.jobs)


if __name__ == "__main__":
    main()
