"""Steps in which staff decide, here or in a second clone."""

import json
import shutil
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from fractions import Fraction
from functools import partial
from pathlib import Path

from autograder import api

from . import model
from .files import VALUES
from .model import FUTURE, Decision
from .start import NotNowError, log_of, need, step
from .term import changes, listed, refused
from .work import Work

_TRACKED = ["course.toml", "assignments", "decisions"]


@dataclass
class Clone:
    root: Path
    assignment: model.Assignment
    name: str
    base: bytes
    """The log as it was cloned."""
    log: list
    people: dict
    """Each student's id and address."""
    papers: dict
    """The paper of each student. None if the course has not drawn the same for them."""
    paper: tuple
    due: date | None


class Decisions(Work):
    def _decide(self, assignment, decisions, method, *arguments, **options):
        self.say(f"{method} {assignment.name} {arguments} {options or ''}")
        command = getattr(api.Staff(self.real(assignment), "Tea Cher"), method)
        decided = self.run(partial(command, *arguments, **options), assignment)
        before = assignment.results()
        self._record(assignment.log, decisions, [made.id for made in decided.decisions])
        got, expected = listed(decided.changes), changes(before, assignment.results())
        assert got == expected, f"The decision is said to change {got}, not {expected}."
        self._allow_for(assignment, decisions)
        self.saved.add(assignment)

    def _record(self, log, decisions, ids, known_as=None):
        assert len(ids) == len(decisions), f"{len(ids)} decisions, not {len(decisions)}."
        for decision, id_ in zip(decisions, ids, strict=True):
            decision.id, decision.turn = id_, next(self.numbers)
            if student := decision.student:
                decision.known_as = known_as or (student.id, student.email)
            model.decide(log, decision)

    def _allow_for(self, assignment, decisions):
        for decision in decisions:
            self.allow(assignment, [decision.student] if decision.student else self.course.enrolled)

    def _called(self, student):
        return self.pick([student.id, student.roster_id, *[student.email] * ("@" in student.email)])

    def _part(self, assignment, paper):
        """A question on the paper, a letter or none, and a name for them."""
        names, _ = assignment.names(assignment.results())
        asked = self.pick(asked for asked in paper if asked.id in names)
        letter, name = self.pick(["", *asked.letters]), self.pick([asked.id, names[asked.id]])
        return asked, letter, name + ":" * bool(letter and name == asked.id) + letter

    def _overrides(self, log, student, paper, asked, letter, evidence):
        # How a whole question's score is shared out around an amended part has tests of its own.
        amended = [d for d in model.in_force(log) if d.type == "amend" and d["letter"]]
        need(letter or not any(asked.id == d["covers"][0].id for d in amended))
        share = Fraction(self.rng.randint(0, 4), 4)
        return share, [
            Decision(
                "override",
                {("mark", student, asked.id, x)},
                student,
                facts={
                    "paper": paper,
                    "part": (asked.id, x),
                    "share": share,
                    "is_shared": not letter and 0 < share < 1,
                    "evidence": evidence(x),
                },
            )
            for x in ([letter] if letter else asked.letters)
        ]

    @step(4)
    def override(self):
        assignment = self.pick(self.assignments)
        results = assignment.results()
        student = self.pick(s for s in results if results[s].paper)
        paper, work = results[student].paper, assignment.work(student) or model.Work()
        asked, letter, name = self._part(assignment, paper)
        number = f"q{paper.index(asked) + 1}"
        share, decisions = self._overrides(
            assignment.log,
            student,
            paper,
            asked,
            letter,
            lambda x: {*work.contents, *work.evidence.get(number + x, ())},
        )
        assignment.apply()
        score = share * sum(asked.worth(d["part"][1], assignment.points) for d in decisions)
        self._decide(
            assignment, decisions, "override", self._called(student), name, score, reason="x"
        )

    def _amendment(self, asked, letter, covers):
        action = self.pick(["drop", "credit", *["accept"] * (asked.kind == "number")])
        answer = self.pick(VALUES["number"]) if action == "accept" else ""
        facts = {"covers": list(covers), "letter": letter, "answer": answer}
        return Decision("amend", {(asked.id, letter, answer)}, None, action, facts)

    @step(2)
    def amend(self):
        student = self.pick(self._with_paper(assignment := self.pick(self.assignments)))
        asked, letter, name = self._part(assignment, self.pick(assignment.papers[student]))
        decision = self._amendment(asked, letter, assignment.editions[asked.id])
        self._decide(assignment, [decision], "amend", name, decision.ruling, decision["answer"])

    @step(3)
    def settle_key(self):
        need(not self.was_waiting)
        assignment = self.pick(a for a in self.assignments if any(map(a.doubted, a.editions)))
        paper = self.pick(assignment.papers[self.pick(self._with_paper(assignment))])
        asked, _, name = self._part(assignment, [a for a in paper if assignment.doubted(a.id)])
        doubted = assignment.doubted(asked.id)
        key, action = assignment.newest[asked.id].key, self.pick(["old key", "new key"])
        rulings = [d for d in model.in_force(assignment.log) if d.type == "key"]

        def has_kept_its_key(edition):
            own = [d for d in rulings if edition in d["covers"]]
            against_another = any(d.ruling == "old key" and d["key"] != key for d in own)
            return against_another and own[-1].ruling == "old key"

        facts = {"covers": [e for e in doubted if not has_kept_its_key(e)] or doubted, "key": key}
        decision = Decision("key", {("key", asked.id, key)}, None, action, facts)
        self._decide(assignment, [decision], "amend", name, action)

    @step(2)
    def use_ambiguous_number(self):
        assignment = self.pick(self.assignments)
        _, meanings = assignment.names(assignment.results())
        number = self.pick(number for number, ids in meanings.items() if len(ids) > 1)
        self.say(f"amend {assignment.name} {number}, which has to stop")
        staff = api.Staff(self.real(assignment), "Tea Cher")
        refused(partial(staff.amend, number, "drop"), *meanings[number])
        self.touch(assignment)

    def _held(self, assignment, student):
        return assignment.sheets_of(student) + assignment.attempts.get(student, [])

    def _path(self, file):
        return str(self.delivered(file.name, file.content) / file.name)

    @step(3)
    def assign(self):
        assignment = self.pick(self.assignments)
        student = self.pick(s for s in self.course.enrolled if s in assignment.current)
        file, moment = self.pick(held := self._held(assignment, student)), None
        if student.has_times and not assignment.is_exam and self.chance(0.3):
            moment = datetime.combine(assignment.due + timedelta(self.pick([-1, 1])), time(11, 30))
        given = [d["time"] for d in assignment.decisions("assign", student) if d["file"] is file]
        known = {other.content for other in held}
        facts = {"file": file, "time": moment or (given[-1] if given else None), "known": known}
        matters = {("choice", student), (file, student)}
        decision = Decision("assign", matters, student, (file, facts["time"]), facts)
        who = self._called(student)
        self._decide(assignment, [decision], "assign", self._path(file), who, handed_in=moment)

    @step()
    def set_row_aside(self):
        student = self.pick(self.course.enrolled)
        sheet = self.pick(self.exam.sheets_of(student))
        own = self.exam.sheets_of(student)
        saves = [save for save in own[: own.index(sheet) + 1] if save.name == sheet.name]
        decision = Decision("set aside", {(sheet, student)}, student, facts={"files": saves})
        self._decide(self.exam, [decision], "ignore", self._path(sheet), self._called(student))

    def _extension(self, student, until=None, days=0):
        return Decision("extend", {("deadline", student)}, student, (until, days))

    def _with_times(self):
        attempts = self.homework.attempts
        return self.favour(lambda s: s.has_times and s in attempts, self.course.enrolled)

    @step(2)
    def extend_by_days(self):
        student, days = self._with_times(), self.rng.randint(1, 3)
        decision = self._extension(student, days=days)
        self._decide(self.homework, [decision], "extend", self._called(student), days=days)

    @step(2)
    def extend_to_date(self):
        student = self._with_times()
        self.homework.apply()
        until = self.homework.due + timedelta(self.rng.randint(0, 2))
        until = date(FUTURE + 1, 1, 1) if self.chance(0.3) else until
        decision = self._extension(student, until)
        self._decide(self.homework, [decision], "extend", self._called(student), str(until))

    @step()
    def excuse(self):
        student, assignment = self.pick(self.course.enrolled), self.pick(self.assignments)
        self._decide(assignment, [self._extension(student)], "excuse", self._called(student))

    def _release(self, assignment, student=None):
        held = {attempt.content for own in assignment.attempts.values() for attempt in own}
        everyone = self.course.enrolled + self.course.gone
        waiting = [] if student else list(filter(assignment.extension_runs, everyone))
        return Decision("release", set(), student, facts={"held": held, "waiting": waiting})

    @step()
    def release(self):
        need(not (assignment := self.pick(self.assignments)).decisions("release"))
        assignment.apply()
        self._decide(assignment, [self._release(assignment)], "release")

    @step(2)
    def export_feedback(self):
        real = self.real(assignment := self.pick(self.assignments))
        self.say(f"export the feedback on {assignment.name}")
        assignment.apply()
        command = partial(api.export, real, api.Request("feedback"))
        self.touch(assignment)
        everyone, is_released = (
            self.course.enrolled + self.course.gone,
            assignment.decisions("release"),
        )
        if not is_released and (
            assignment.is_exam or any(assignment.deadline(s).year >= FUTURE for s in everyone)
        ):
            return refused(command, "held back")
        lines = len(log_of(self.root, assignment.name).splitlines())
        with zipfile.ZipFile(self.run(command, assignment).files["Feedback"]) as archive:
            got = archive.namelist()
        if self.was_waiting:  # The export has listed what the edit changes.
            self.results[assignment] = assignment.results()
        graded = [s for s, result in assignment.results().items() if result.status == "graded"]
        ready = [student for student in graded if not assignment.extension_runs(student)]
        assert got == [f"{s.id}.html" for s in ready], f"Feedback goes to {got}, not {ready}."
        meant = [s for s in ready if not assignment.release_to(s)] if is_released else [None]
        decisions = [self._release(assignment, student) for student in meant]
        added = log_of(self.root, assignment.name).splitlines()[lines:]
        self._record(assignment.log, decisions, [json.loads(line)["id"] for line in added])
        self.new_decisions[assignment] = decisions
        return self._allow_for(assignment, decisions)

    def _withdrawal(self, log):
        old = self.pick(model.in_force(log))
        return Decision("withdraw", set(), old.student, facts={"decision": old})

    @step(3)
    def withdraw(self):
        decision = self._withdrawal((assignment := self.pick(self.assignments)).log)
        old = decision["decision"]
        self.say(f"about the {old.type} for {old.student or 'the class'} ({old.ruling}):")
        self._decide(assignment, [decision], "withdraw", old.id)


class SecondClone(Decisions):
    clone = None

    @step(2)
    def make_clone(self):
        assignment = self._editable()
        need(not self.clone and assignment.planned == assignment.paper)
        self.say(f"an assistant clones the course, and generates {assignment.name}")
        (root := self.folder / f"clone{next(self.numbers)}").mkdir()
        for name in (*_TRACKED, "seed.txt", "roster.csv"):
            if (source := self.root / name).exists():
                (shutil.copytree if source.is_dir() else shutil.copy)(source, root / name)
        real = api.Course.open(root).assignment(assignment.name)
        api.generate(real, ["notebook"], keys=False)
        people, papers = {s: (s.roster_id, s.email) for s in self.course.enrolled}, {}
        for student in filter(assignment.current.get, people):
            papers[student] = assignment.paper if student.id == student.roster_id else None
        base, log = log_of(root, assignment.name), list(assignment.log)
        then = people, papers, assignment.paper, assignment.typed_due
        self.clone = Clone(root, assignment, assignment.name, base, log, *then)
        with suppress(NotNowError):
            self.decide_in_clone()

    @step(3)
    def decide_in_clone(self):
        need(clone := self.clone)
        student = self.favour(lambda s: s.id != clone.people[s][0], clone.people)
        asked = self.pick(clone.paper)
        (who, address), letter, options = clone.people[student], self.pick(["", *asked.letters]), {}
        # A clone cannot replace a decision that it cannot place, so the two would be in dispute.
        earlier = [decision.known_as for decision in clone.log if decision.student is student]
        need(all(id_ == who or email == address != "n/a" for id_, email in earlier))
        name = self.pick([f"q{clone.paper.index(asked) + 1}{letter}", f"{asked.id}:{letter}"])
        methods = ["excuse", "amend", *["extend"] * bool(clone.due)]
        methods += ["override"] * (student in clone.papers)
        method = self.pick(methods + ["withdraw"] * bool(model.in_force(clone.log)))
        if method == "excuse":
            decisions, arguments = [self._extension(student)], [who]
        elif method == "extend":
            options = {"days": self.rng.randint(1, 3)}
            decisions, arguments = [self._extension(student, **options)], [who]
        elif method == "amend":
            decisions = [self._amendment(asked, letter, clone.assignment.up_to(asked))]
            arguments = [name.rstrip(":"), decisions[0].ruling, decisions[0]["answer"]]
        elif method == "override":
            paper, options = clone.papers[student], {"reason": "x"}
            share, decisions = self._overrides(
                clone.log, student, paper, asked, letter, lambda _: set()
            )
            arguments = [who, name.rstrip(":"), f"{share * 100}%"]
        else:
            decisions = [self._withdrawal(clone.log)]
            arguments = [decisions[0]["decision"].id]
        self.say(f"in the clone: {method} {arguments} {options or ''}")
        real = api.Course.open(clone.root, announce=lambda _: None).assignment(clone.name)
        decided = getattr(api.Staff(real, "Assistant"), method)(*arguments, **options)
        self._record(clone.log, decisions, [made.id for made in decided.decisions], (who, address))

    @step(3)
    def merge_clone(self):
        need((clone := self.clone) and not self.was_waiting)
        assignment, self.clone = clone.assignment, None
        self.say("the clone's log is merged")
        added = log_of(clone.root, clone.name).removeprefix(clone.base)
        # Git follows the renaming of a file that both sides had.
        name = assignment.name if clone.base else clone.name
        sides = [log_of(self.root, name).removeprefix(clone.base), added]
        shared = clone.base if log_of(self.root, name).startswith(clone.base) else b""
        (self.root / "decisions").mkdir(exist_ok=True)
        merged = shared + b"".join(self.rng.sample(sides, 2))
        (self.root / "decisions" / f"{name}.jsonl").write_bytes(merged)
        known = [None, *self.course.enrolled, *self.course.gone]
        own = clone.log[len(clone.log) - len(added.splitlines()) :]
        assignment.log += (new := [decision for decision in own if decision.student in known])
        self.new_decisions[assignment] = new
        self._allow_for(assignment, new)
        self.touch(assignment)
        shutil.rmtree(clone.root)
