"""Each of the product's outputs, held against the model's results."""

import csv
import re
from collections import Counter
from fractions import Fraction
from statistics import mean

import lms_files

from autograder import api

_NOT_QUESTIONS = {"student", "name", "email", "variant", "status", "score", "max", "in_review"}
_NOT_QUESTIONS |= {"late", "penalty", "note", "roster_id"}
_COLUMN_POINTS = 100


def agree(where, got, expected, within=0.00006):
    """A number agrees with its rounded form."""
    if isinstance(expected, dict):
        assert got.keys() == expected.keys(), f"{where}: {list(got)}, not {list(expected)}"
        for key in expected:
            agree(f"{where}, {key}", got[key], expected[key], within)
    elif isinstance(expected, Fraction | float) and got not in ("", None):
        is_number = re.fullmatch(r"[\d.e-]+", str(got))
        assert is_number and abs(float(got) - expected) <= within, f"{where}: {got}, not {expected}"
    else:
        assert got == expected, f"{where}: {got!r}, not {expected!r}"


def _rows(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return {row["student"]: row for row in csv.DictReader(stream)}


def _score(marks):
    return sum((mark.score for mark in marks), Fraction(0))


def _points(marks):
    return sum((mark.points for mark in marks), Fraction(0))


def _in_review(marks):
    return [mark for mark in marks if mark.state == "review"]


def _counted(marks):
    return [mark for mark in marks if mark.state == "marked"]


def check_grades(root, assignment, results, handouts):
    rows = _rows(root / "results" / assignment.name / "grades.csv")
    assert list(rows) == [student.id for student in results], f"grades.csv lists {list(rows)}"
    names, _ = assignment.names(results)
    has_marks = any(result.marks for result in results.values())
    for student, result in results.items():
        row, scores = rows[student.id], result.questions if result.marks else {}
        expected = {
            "name": student.name,
            "email": student.email,
            "roster_id": student.roster_id,
            "variant": handouts[student, result.paper].code if result.paper else "",
            "status": result.status,
            "score": result.score if result.marks and result.status != "excused" else "",
            "max": result.max,
            "in_review": _points(_in_review(result.marks)) or "",
            "late": "yes" if result.is_late else "",
            "penalty": result.penalty or "",
            "questions": {
                name: _score(scores[id_]) if id_ in scores else ""
                for id_, name in names.items()
                if has_marks
            },
        }
        row = {"roster_id": student.id, **row}
        row["questions"] = {name: row[name] for name in row if name not in _NOT_QUESTIONS}
        where = f"grades.csv of {assignment.name}, {student.id} ({row['note']})"
        agree(where, {name: row[name] for name in expected}, expected)


def check_feedback(root, assignment, results):
    got = {}
    for path in (root / "results" / assignment.name / "feedback").glob("*.html"):
        page = path.read_text(encoding="utf-8").partition("<body>")[2]
        total = re.search(r'"total">(.*): ([\d.]+) of ([\d.]+) points?( so far)?<', page)
        questions = re.findall(r"(\d+): <b>([\d.]+)</b>/([\d.]+)</a>", page)
        got[path.stem] = {
            "title": re.search("Feedback on (.*)</h1>", page)[1],
            "name": total[1],
            "score": total[2],
            "max": total[3],
            "is open": bool(total[4]),
            **{int(n): {"score": score, "max": most} for n, score, most in questions},
        }
    expected = {
        student.id: {
            "title": assignment.title,
            "name": student.name,
            "score": result.score,
            "max": result.max,
            "is open": result.status == "review",
            **{
                n: {"score": _score(marks), "max": _points(marks)}
                for n, marks in enumerate(result.questions.values(), 1)
            },
        }
        for student, result in results.items()
        if result.marks
    }
    agree(f"Feedback on {assignment.name}", got, expected, within=0.0051)


def _shares(of_students):
    shares = [_score(own) / _points(own) for own in map(_counted, of_students) if own]
    return {"students": len(shares), "mean": mean(map(float, shares)) if shares else None}


def check_report(real, assignment, results):
    report, (names, _) = api.report(real), assignment.names(results)
    questions = {asked.id: [] for asked in assignment.paper}
    for result in results.values():
        for id_, marks in result.questions.items() if result.status != "excused" else ():
            if marks:
                questions.setdefault(id_, []).append(marks)
    got = {
        "title": report.title,
        "statuses": +Counter(report.statuses),
        "students": report.distribution.students if report.distribution else 0,
        "mean": report.distribution and report.distribution.mean,
        "review": {waiting.student: waiting.points for waiting in report.review},
        "late": {late.student: late.penalty for late in report.late},
        "questions": {
            q.identity: {
                "name": q.name,
                "open": q.in_review,
                "students": q.students,
                "mean": q.mean,
            }
            for q in report.questions
        },
    }
    expected = {
        "title": assignment.title,
        "statuses": Counter(result.status for result in results.values()),
        **_shares(result.marks for result in results.values() if result.status == "graded"),
        "review": {
            s.id: _points(_in_review(r.marks)) for s, r in results.items() if r.status == "review"
        },
        "late": {s.id: r.penalty for s, r in results.items() if r.is_late},
        "questions": {
            id_: {
                "name": names[id_],
                "open": sum(bool(_in_review(marks)) for marks in own),
                **_shares(marks for marks in own if not _in_review(marks)),
            }
            for id_, own in questions.items()
        },
    }
    agree(f"The report on {assignment.name}", got, expected)


def check_export(real, assignment, results, folder):
    scratch = folder / "canvas.csv"
    people = [lms_files.Person(s.roster_id, s.name, s.email) for s in results]
    columns = {"Essay": 20, assignment.title: _COLUMN_POINTS}
    essays = {(person.id, "Essay"): "7" for person in people}
    scratch.write_bytes(lms_files.grade_export("canvas", people, columns, essays))
    content = api.export(real, api.Request("canvas", into=scratch)).files["Grades"].read_bytes()
    expected = {"Essay": {person.id: "7" for person in people}, assignment.title: {}}
    for student, result in results.items():
        is_given = result.status == "graded" and result.max
        cell = result.score * _COLUMN_POINTS / result.max if is_given else ""
        expected[assignment.title][student.roster_id] = "EX" if result.status == "excused" else cell
    got = {title: lms_files.grades_in("canvas", content, title) for title in columns}
    agree(f"The export of {assignment.name}", got, expected, within=0.0051)


def check_gradebook(course, by_assignment):
    expected = {}
    for student in next(iter(by_assignment.values())):
        own = {assignment.name: results[student] for assignment, results in by_assignment.items()}
        graded = [result for result in own.values() if result.status == "graded"]
        score, most = sum(r.score for r in graded), sum(r.max for r in graded)
        statuses = Counter(result.status for result in own.values())
        is_settled = not (statuses["missing"] or statuses["review"])
        expected[student.id] = {
            "student": student.id,
            "name": student.name,
            "email": student.email,
            **{name: r.score if r.status == "graded" else r.status for name, r in own.items()},
            "total": score if graded else "",
            "max": most if graded else "",
            "percent": 100 * score / most if most and is_settled else "",
            **{status: str(statuses[status]) for status in ("missing", "excused", "review")},
        }
    agree("The gradebook", _rows(api.gradebook(course).path), expected)
