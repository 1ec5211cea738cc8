"""What a term's marks should be. Nothing here uses the product, and a student is an object."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

DRAWN = "parameters"
"""The one kind with parts and a convention. Its answers are `right` or `wrong`."""
BLANK, ERASED = "-", "(empty)"
FUTURE = 2090
"""Each date is in 2020 or from this year on, so nothing depends on today's."""
DAYS_FOR_LATE_WORK = 3


@dataclass(eq=False)
class Student:
    id: str
    roster_id: str
    name: str
    email: str
    has_times: bool

    def __repr__(self):
        return self.id


@dataclass(eq=False)
class Table:
    kind: str
    text: str
    key: str
    points: int | list
    count: int = 1
    id: str = ""


class Asked(NamedTuple):
    """A question as it was printed. A paper is a tuple of these."""

    id: str
    kind: str
    text: str
    key: str

    @property
    def table(self):
        return self.id.partition(".")[0]

    @property
    def letters(self):
        return ["a", "b", "c"] if self.kind == DRAWN else [""]

    def worth(self, letter, points):
        """Of a part, if the tables have these points."""
        own = points[self.table]
        if isinstance(own, list):
            return Fraction(own[self.letters.index(letter)])
        return Fraction(own, len(self.letters))


def parts(paper):
    return [(f"q{n}{x}", asked, x) for n, asked in enumerate(paper, 1) for x in asked.letters]


@dataclass(eq=False)
class Attempt:
    name: str
    content: bytes
    paper: tuple
    answers: dict
    time: datetime | None


@dataclass(eq=False)
class Sheet:
    name: str
    content: bytes
    rows: dict
    points: dict
    """What each table was worth when it came."""
    printings: list
    papers: dict
    """Those that each student had been given by then."""
    diverged_from: list
    erased_forms: list = field(default_factory=list)
    """Its bytes without the rows of erased students. They are still this sheet."""

    def without(self, student):
        lines = [self.content, *self.erased_forms][-1].splitlines(keepends=True)
        return b"".join(line for line in lines if not line.startswith(f"{student.id},".encode()))


@dataclass(eq=False)
class Decision:
    type: str
    matters: set
    student: Student | None = None
    ruling: object = None
    facts: dict = field(default_factory=dict)
    id: str = ""
    turn: int = 0
    known_as: tuple = ()
    """The id and address that its author knew the student by."""
    replaces: set = field(default_factory=set)

    def __getitem__(self, fact):
        return self.facts[fact]


def in_force(log):
    withdrawn = {d["decision"] for d in log if d.type == "withdraw"}
    standing = [d for d in log if d not in withdrawn and d.type != "withdraw"]
    replaced = {old for d in standing for old in d.replaces}
    return sorted((d for d in standing if d not in replaced), key=lambda d: d.turn)


def decide(log, new):
    known = [old for old in in_force(log) if old.matters & new.matters]
    older = [o for old in known for o in old.replaces if o.matters & new.matters]
    new.replaces = {*known, *older}
    log.append(new)


def differ(decisions):
    return any(a.matters & b.matters and a.ruling != b.ruling for a in decisions for b in decisions)


@dataclass
class Work:
    paper: tuple | None = None
    """None if the work does not tell."""
    answers: dict = field(default_factory=dict)
    """For each part, all that it is said to be. It goes to review unless that is one thing."""
    shares: dict = field(default_factory=dict)
    """The same for typed points. None is a share that cannot be told."""
    evidence: dict = field(default_factory=dict)
    contents: frozenset = frozenset()
    is_held: bool = False
    days_late: int = 0


class Mark(NamedTuple):
    question: str
    state: str
    score: Fraction
    points: Fraction


class Result(NamedTuple):
    status: str
    score: Fraction
    max: Fraction
    paper: tuple | None = None
    marks: tuple = ()
    is_late: bool = False
    penalty: Fraction = Fraction(0)
    is_paper_known: bool = False

    @property
    def questions(self):
        return {a.id: [m for m in self.marks if m.question == a.id] for a in self.paper or ()}


class Course:
    def __init__(self):
        self.enrolled, self.gone = [], []
        self.convention, self.percent_per_day = "free", 0


class Assignment:
    def __init__(self, course, name, title, due, tables):
        self.course, self.name, self.is_exam = course, name, due is None
        self.has_file, self.removed_tables = True, []
        self.typed_title, self.typed_due, self.tables = title, due, tables

        self.title, self.due, self.points = title, due, {}
        self.editions = {}
        """For each question, all that it has been printed as, the oldest first."""
        self.key_of = {}
        """For each edition, the last key that its text has had."""
        self.newest = {}
        """For each question, the text and key that its table last had."""

        self.printings, self.current, self.papers = [], {}, {}
        self.attempts, self.sheets, self.sat, self.log = {}, [], {}, []

    # The assignment file.

    def questions(self, table):
        text = self.course.convention if table.kind == DRAWN else table.text
        ids = [table.id, *[f"{table.id}.{n}" for n in range(2, table.count + 1)]]
        return [Asked(id_, table.kind, text, table.key) for id_ in ids]

    @property
    def planned(self):
        return tuple(asked for table in self.tables for asked in self.questions(table))

    @property
    def paper(self):
        return self.printings[-1][0]

    def apply(self):
        if not self.has_file:
            return
        self.title, self.due = self.typed_title, self.typed_due
        for table in self.tables:
            for id_ in [id_ for id_ in self.editions if id_.partition(".")[0] == table.id]:
                self.points[table.id] = table.points
                self.newest[id_] = self.questions(table)[0]
                own = [asked for asked in self.editions[id_] if asked.text == table.text]
                self.key_of |= dict.fromkeys(own, table.key)

    def generate(self, replace):
        for asked in (paper := self.planned):
            self.key_of[asked] = asked.key
            if asked not in self.editions.setdefault(asked.id, []):
                self.editions[asked.id].append(asked)
        self.apply()
        self.printings.append((paper, dict(self.points)))
        if replace:
            self.current = {}
        for student in self.course.enrolled:
            self.current[student] = paper
            self.papers[student] = list(dict.fromkeys([*self.papers.get(student, []), paper]))

    def marking(self):
        """All that an edit may change a score by."""
        keys = {asked: (key, self.newest[asked.id].key) for asked, key in self.key_of.items()}
        return {**self.points, **keys, "due": self.due, "late": self.course.percent_per_day}

    def doubted(self, id_):
        """The editions with an earlier text, whose key the newest may or may not be."""
        own = [asked for asked in self.editions[id_] if asked.kind != DRAWN]
        return [asked for asked in own if asked.text != self.newest[id_].text]

    def up_to(self, asked):
        editions = self.editions[asked.id]
        return editions[: editions.index(asked) + 1]

    def keys(self, asked, decisions):
        """Two if staff have yet to say which counts."""
        own, last = self.key_of[asked], None
        if asked not in self.doubted(asked.id):
            return {own}
        for ruling in [d for d in decisions if d.type == "key" and asked in d["covers"]]:
            own, last = ruling["key"] if ruling.ruling == "new key" else own, ruling.ruling
        return {own} if last == "old key" else {own, self.newest[asked.id].key}

    # Dates.

    def decisions(self, type_, student=None):
        return [d for d in in_force(self.log) if d.type == type_ and d.student is student]

    def deadline(self, student):
        for extension in self.decisions("extend", student)[-1:] if self.due else ():
            until, days = extension.ruling
            return max(self.due + timedelta(days), until or date.min)
        return self.due

    def extension_runs(self, student):
        deadline = self.deadline(student)
        return deadline != self.due and deadline.year >= FUTURE

    def release_to(self, student):
        of_class = [d for d in self.decisions("release") if student not in d["waiting"]]
        return next(iter(self.decisions("release", student) + of_class), None)

    # Work.

    def work(self, student):
        return self._typed_in(student) if self.is_exam else self._handed_in(student)

    def _handed_in(self, student):
        if not (attempts := self.attempts.get(student)):
            return None
        times, chosen = {attempt: attempt.time for attempt in attempts}, None
        for choice in self.decisions("assign", student):
            chosen = choice["file"]
            times[chosen] = choice["time"] or chosen.time
            attempts = [a for a in attempts if a is chosen or a.content not in choice["known"]]
        counted, time, came_back = attempts, None, False
        if student.has_times:
            *earlier, last = sorted(attempts, key=times.get)
            counted, time = [last], times[last]
            while earlier and earlier[-1].content == last.content:
                time = times[earlier.pop()]
            came_back = any(attempt.content == last.content for attempt in earlier)
        work = Work(contents=frozenset(attempt.content for attempt in counted))
        if len({attempt.paper for attempt in counted}) == 1:
            work.paper = counted[0].paper
            for name, asked, letter in parts(work.paper):
                given = {attempt.answers[asked.id, letter] for attempt in counted}
                before = {a.answers.get((asked.id, letter), BLANK) for a in attempts}
                work.answers[name] = given | before if given == {BLANK} else given
        if time:
            deadline = self.deadline(student)
            work.days_late = max((time.date() - deadline).days, 0)
            allowed = DAYS_FOR_LATE_WORK if self.course.percent_per_day else 0
            began_in_time = any(times[attempt].date() <= deadline for attempt in attempts)
            work.is_held = work.days_late > (0 if began_in_time else allowed)
        if release := self.release_to(student):
            is_new = came_back or not work.contents <= release["held"]
            work.is_held |= is_new and (not time or time.year >= FUTURE)
        work.is_held |= bool(chosen and chosen not in counted and times[last].year < FUTURE)
        work.is_held &= counted != [chosen]
        return work

    def has_sheet(self, content):
        return any(content in (sheet.content, *sheet.erased_forms) for sheet in self.sheets)

    def take_sheet(self, name, content, rows):
        if self.has_sheet(content):
            return

        def has_more(one, other):
            return any(one[s].keys() - other.get(s, {}).keys() - {"version"} for s in one)

        diverged = [s for s in self.sheets if has_more(s.rows, rows) and has_more(rows, s.rows)]
        then = dict(self.points), list(self.printings), dict(self.papers)
        self.sheets.append(Sheet(name, content, rows, *then, diverged))

    def sheets_of(self, student):
        aside = [sheet for d in self.decisions("set aside", student) for sheet in d["files"]]
        chosen = [d["file"] for d in self.decisions("assign", student)][-1:]
        own = [sheet for sheet in self.sheets if sheet.rows.get(student)]

        def is_stale(sheet):
            same = [s for s in own[: own.index(sheet)] if s.rows[student] == sheet.rows[student]]
            return sheet not in chosen and any(s in aside for s in same)

        return [sheet for sheet in own if sheet not in aside and not is_stale(sheet)]

    def _standing(self, student, heading):
        """The sheets whose cell counts, each with its text."""
        typed = {s: t for s in self.sheets_of(student) if (t := s.rows[student].get(heading))}
        chosen, passed_over = None, ()
        for choice in self.decisions("assign", student):
            chosen, passed_over = choice["file"], choice["known"]
        gone, seen = set(), []
        for new, text in typed.items():
            earlier = [old for old in seen if old.name == new.name]
            for n, old in enumerate(earlier):
                comes_back = text in [typed[first] for first in earlier[:n]]
                corrects = old not in new.diverged_from and not comes_back
                is_kept = old is chosen and new.content in passed_over
                if (text in (typed[old], ERASED) or corrects) and not is_kept:
                    gone.add(old)
            seen.append(new)
        if chosen in typed:
            gone |= {s for s in typed if s is not chosen and s.content in passed_over}
        left = {sheet: text for sheet, text in typed.items() if sheet not in gone}
        return {} if set(left.values()) == {ERASED} else left

    def _typed_in(self, student):
        sheets = self.sheets_of(student)
        headings = {heading for sheet in sheets for heading in sheet.rows[student]}
        cells = {h: own for h in headings if (own := self._standing(student, h))}
        if not cells:
            return None
        work = Work()
        for heading, own in cells.items():
            evidence = work.evidence.setdefault(heading.removesuffix(" points"), set())
            evidence |= {(heading, text) for text in own.values()}
        if "version" in cells or len(sheets[0].papers[student]) == 1:
            work.paper = self.sat[student]
            for name, asked, x in parts(work.paper):
                work.answers[name] = set(cells.get(name, {}).values())
                typed = cells.get(f"{name} points", {})
                work.shares[name] = {self._share(student, s, name, asked, x) for s in typed}
        return work

    def _share(self, student, sheet, name, asked, letter):
        sheets, heading = self.sheets_of(student), f"{name} points"
        beside = sheet.rows[student].get(name)
        for later in sheets[sheets.index(sheet) + 1 :]:
            row = later.rows[student]
            if later.name == sheet.name and name in row and heading not in row:
                return None
        for other, answer in self._standing(student, name).items():
            if beside and answer != beside and heading not in other.rows[student]:
                return None
        if (text := sheet.rows[student][heading]) == ERASED:
            return None
        score, _, stated = text.partition(" of ")
        if stated or score == "0":
            return Fraction(score) / Fraction(stated or 1)
        first = next(s for s in sheets if s.rows[student].get(heading) == text)
        printed = [points for paper, points in first.printings if paper == self.sat[student]]
        amounts = {asked.worth(letter, points) for points in (first.points, *printed)}
        shares = [Fraction(score) / amount for amount in amounts]
        fitting = [share for share in shares if share <= 1]
        return fitting[0] if len(fitting) == 1 else None

    # Marks.

    def results(self):
        decisions = in_force(self.log)
        return {student: self._result(student, decisions) for student in self.course.enrolled}

    def _result(self, student, decisions):
        own = [d for d in decisions if d.student is student]
        of_class = [d for d in decisions if not d.student]
        overrides = [d for d in own if d.type == "override"]
        is_excused = {d.ruling for d in own if d.type == "extend"} == {(None, 0)}
        work = self.work(student)
        has_work = bool(work or overrides)
        is_held = differ(own) or (has_work and differ(of_class))
        known = [d["paper"] for d in overrides if d["paper"]] + [work and work.paper]
        known = [paper for paper in known if paper]
        paper = known[-1] if known else self.current.get(student)
        if not (paper and has_work):
            most = sum(
                self._mark(a, x, set(), set(), of_class).points for _, a, x in parts(self.paper)
            )
            is_open = is_held or work
            status = "excused" if is_excused else "review" if is_open else "missing"
            return Result(status, Fraction(0), most, paper)

        work = work or Work(paper, {name: {BLANK} for name, _, _ in parts(paper)})
        marks, is_held = [], is_held or work.is_held or any(d["paper"] != paper for d in overrides)
        for name, asked, letter in parts(paper):
            answers, shares = work.answers.get(name, set()), work.shares.get(name, set())
            mark = self._mark(asked, letter, answers, shares, of_class)
            given = [d for d in overrides if d["part"] == (asked.id, letter)]
            if {d["paper"] for d in given} == {paper} and mark.state not in ("drop", "credit"):
                evidence = work.contents | work.evidence.get(name, set())
                is_held |= not any(
                    evidence <= d["evidence"] or self._is_as_judged(student, work, d) for d in given
                )
                is_held |= not evidence and all(d["evidence"] for d in given)
                states = {self._mark(asked, x, set(), set(), of_class).state for x in asked.letters}
                is_held |= given[-1]["is_shared"] and not states.isdisjoint({"drop", "credit"})
                mark = _given(mark, {d["share"] for d in given})
            marks.append(mark)
        score, most = sum(m.score for m in marks), sum(m.points for m in marks)
        penalty = min(score, most * work.days_late * self.course.percent_per_day / 100)
        is_open = is_held or any(mark.state == "review" for mark in marks)
        status = "excused" if is_excused else "review" if is_open else "graded"
        is_late = work.days_late > 0
        return Result(status, score - penalty, most, paper, marks, is_late, penalty, bool(known))

    def _is_as_judged(self, student, work, override):
        """Whether the notebooks that count give the answers for which the override was given."""
        if self.is_exam or not work.paper:
            return False
        attempts = [a for a in self.attempts[student] if a.paper == work.paper]
        id_, letter = override["part"]
        asked = next(asked for asked in work.paper if asked.id == id_)

        def given(contents, x):
            return {a.answers[id_, x] for a in attempts if a.content in contents}

        letters = asked.letters if override["is_shared"] else [letter]
        return all(
            given(work.contents, x) <= given(override["evidence"], x)
            and given(work.contents, x) == work.answers[f"q{work.paper.index(asked) + 1}{x}"]
            for x in letters
        )

    def _mark(self, asked, letter, answers, shares, decisions):
        points = asked.worth(letter, self.points)
        amendments = {
            (d.ruling, d["answer"])
            for d in decisions
            if d.type == "amend" and asked in d["covers"] and d["letter"] in ("", letter)
        }
        if ("drop", "") in amendments:
            return Mark(asked.id, "drop", Fraction(0), Fraction(0))
        if ("credit", "") in amendments:
            return Mark(asked.id, "credit", points, points)
        if len(answers) == 1:
            (answer,) = answers
            if ("accept", answer) in amendments:
                shares = {1}
            shares = shares or {int(answer == key) for key in self.keys(asked, decisions)}
        return _given(Mark(asked.id, "", 0, points), shares)

    def names(self, results):
        """Of each question, and for each number the questions that it could mean."""
        papers = [result.paper for result in results.values() if result.marks]
        papers = [self.paper, *(papers or [paper for paper, _ in self.printings])]
        places = {(f"q{n}", asked.id) for paper in papers for n, asked in enumerate(paper, 1)}
        names, meanings = {}, {}
        for number, id_ in sorted(places):
            is_alone = sum(number == n or id_ == other for n, other in places) == 1
            names[id_] = number if is_alone else id_
            meanings.setdefault(number, []).append(id_)
        return names, meanings

    def erase(self, student):
        self.attempts.pop(student, None)
        for sheet in self.sheets:
            sheet.rows.pop(student, None)
            sheet.erased_forms.append(sheet.without(student))
        self.log[:] = [d for d in self.log if d.student is not student]


def _given(mark, shares):
    if len(shares) != 1 or None in shares:
        return mark._replace(state="review", score=Fraction(0))
    return mark._replace(state="marked", score=min(shares) * mark.points)
