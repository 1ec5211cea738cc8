"""Each learning system's files, written in its own format from students and their notebooks.

Nothing here uses the product. A student is anything with `id`, `name` ("Given Family") and
`email`. Their numbers within a system follow from their ids, so they are the same in every file.

    roster(system, students)                    bytes, for roster.csv
    grade_export(system, students, columns)     bytes; `columns` maps titles to their maxima
    worksheet(students, uploads)                bytes of Moodle's offline worksheet
    archive(system, uploads)                    bytes of the zip; `files` gives it unpacked
    grades_in(system, content, title)           the cells of a filled-in export, by student id
    feedback_owner(system, path, uploads)       whom the system would give a feedback file
"""

import csv
import io
import re
import zipfile
import zlib
from datetime import UTC, datetime
from typing import Any, NamedTuple

SYSTEMS = ("canvas", "moodle", "blackboard", "brightspace", "gradescope")
GRADED_SYSTEMS = SYSTEMS[:4]
NOON = datetime(2030, 1, 31, 12, 5)


class Person(NamedTuple):
    id: str
    name: str
    email: str


class Upload(NamedTuple):
    """One attempt. Later attempts come later in a list of them."""

    student: Any
    content: bytes | str
    time: datetime = NOON
    """Written as it stands, except by Gradescope, which takes a naive time for UTC."""
    late: bool = False
    """Only Canvas and Moodle's worksheet say so."""
    file: str = "hw1.ipynb"
    partners: tuple = ()
    """Only Gradescope lists them."""


def login(student):
    return (student.email.partition("@")[0] or student.id).lower()


def number(system, student):
    return 100_000 + zlib.crc32(f"{system} {student.id}".encode())


def _given_family(student):
    given, _, family = student.name.rpartition(" ")
    return given, family


def _csv(rows, end="\n", **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator=end, **dialect).writerows(rows)
    return text.getvalue()


def roster(system, students):
    if system != "gradescope":
        return grade_export(system, students)
    rows = [[*_given_family(s), s.id, s.email, "Student"] for s in students]
    staff = ["Tea", "Cher", "", "teacher@example.edu", "Instructor"]
    return _csv([["First Name", "Last Name", "SID", "Email", "Role"], staff, *rows]).encode()


def grade_export(system, students, columns=None, scores=None):
    """`scores` maps (student id, title) to what the cell holds already.

    Blackboard's Username is the student's id, as that is the id which its roster gives.
    """
    columns = {"HW1": 10, "HW10": 20} if columns is None else columns

    def cells(student, blank=""):
        return [(scores or {}).get((student.id, title), blank) for title in columns]

    return _EXPORTS[system](students, columns, cells)


def _canvas_export(students, columns, cells):
    titles = [f"{title} ({501 + i})" for i, title in enumerate(columns)]
    totals = ["Assignments Current Score", "Current Score", "Final Score"]
    blanks, zeros = [""] * len(columns), ["", "", "0.00"]
    rows = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles, *totals]]
    if columns:
        rows.append([""] * 5 + ["Manual Posting"] * len(columns) + [""] * 3)
    points = [f"{maximum:.2f}" for maximum in columns.values()]
    rows.append(["    Points Possible", "", "", "", "", *points, *["(read only)"] * 3])
    for s in students:
        name = ", ".join(filter(None, reversed(_given_family(s))))
        name = f'="{name}"' if name.startswith("=") else name
        rows.append([name, number("canvas", s), s.id, s.email or login(s), "A", *cells(s), *zeros])
    rows.append(["Student, Test", 99, "", "5f" * 20, "A", *blanks, *zeros])
    return _csv(rows).encode()


def _moodle_export(students, columns, cells):
    header = ["First name", "Last name", "ID number", "Institution", "Department", "Email address"]
    header += [f"Assignment: {title} (Real)" for title in columns]
    rows = [[*header, "Course total (Real)", "Last downloaded from this course"]]
    for s in students:
        rows.append([*_given_family(s), s.id, "", "", s.email, *cells(s, "-"), "-", 1896134400])
    return _moodle_csv(rows).encode()


def _moodle_csv(rows):
    """PHP also quotes a cell that has a space."""

    def field(cell):
        return '"' + cell.replace('"', '""') + '"' if re.search(r'[\s,"]', cell) else cell

    return "".join(",".join(field(str(cell)) for cell in row) + "\n" for row in rows)


def _blackboard_export(students, columns, cells):
    header = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
    header.append(f"Total [Total Pts: up to {sum(columns.values())} Score] |4000")
    header += [
        f"{t} [Total Pts: {m} Score] |{4001 + i}" for i, (t, m) in enumerate(columns.items())
    ]
    rows = [header]
    for s in [*students, Person("tcher_previewuser", "Tea Cher_PreviewUser", "")]:
        given, family = _given_family(s)
        rows.append([family, given, s.id, "", "2030-01-30 09:00:00", "Yes", "", *cells(s)])
    text = _csv(rows, "\r\n", delimiter="\t", quoting=csv.QUOTE_ALL)
    return ("\ufeff" + text).encode("utf-16-le")


def _brightspace_export(students, columns, cells):
    titles = [f"{t} Points Grade <Numeric MaxPoints:{m} Weight:5>" for t, m in columns.items()]
    header = ["OrgDefinedId", "Username", "Last Name", "First Name", "Email", *titles]
    rows = [[*header, "End-of-Line Indicator"]]
    for s in students:
        rows.append([f"#{s.id}", f"#{login(s)}", *_given_family(s)[::-1], s.email, *cells(s), "#"])
    return _csv(rows, "\r\n").encode("utf-8-sig")


def _gradescope_export(students, columns, cells):
    titles = [title + end for title in columns for end in ("", " - Max Points")]
    rows = [["First Name", "Last Name", "SID", "Email", "Sections", *titles]]
    for s in students:
        pairs = zip(cells(s), columns.values(), strict=True)
        rows.append([*_given_family(s), s.id, s.email, "", *(c for pair in pairs for c in pair)])
    return _csv(rows).encode()


_EXPORTS = {
    "canvas": _canvas_export,
    "moodle": _moodle_export,
    "blackboard": _blackboard_export,
    "brightspace": _brightspace_export,
    "gradescope": _gradescope_export,
}


def _clock(time, separator=":"):
    return f"{time.hour % 12 or 12}{separator}{time:%M} {'PM' if time.hour >= 12 else 'AM'}"


def worksheet(students, uploads=(), out_of=10):
    latest = {upload.student.id: upload for upload in uploads}
    header = (
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
        "Last modified (submission),Last modified (grade),Feedback comments"
    )
    rows = [header.split(",")]
    for s in students:
        status, time = "No submission", "-"
        if upload := latest.get(s.id):
            status = "Submitted for grading" + (" - 2 hours late" if upload.late else "")
            time = f"{upload.time:%A}, {upload.time.day} {upload.time:%B %Y}, {_clock(upload.time)}"
        person = [f"Participant {number('moodle', s)}", s.name, s.email]
        rows.append([*person, status, "", f"{out_of:.2f}", "Yes", time, "-", ""])
    return _moodle_csv(rows).encode("utf-8-sig")


def files(system, uploads, title="HW1"):
    """The archive's members by name. Moodle holds only a student's last upload of each name."""
    members = _ARCHIVES[system](list(uploads), title)
    return {name: text.encode() if isinstance(text, str) else text for name, text in members}


def archive(system, uploads, title="HW1"):
    return zipped(files(system, uploads, title))


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as target:
        for name, member in members.items():
            target.writestr(zipfile.ZipInfo(name), member)
    return content.getvalue()


def _canvas_files(uploads, title):
    for attachment, upload in enumerate(uploads, start=9001):
        name = re.sub(r"\W", "", "".join(_given_family(upload.student)[::-1])).lower()
        user = ("LATE_" if upload.late else "") + str(number("canvas", upload.student))
        yield f"{name}_{user}_{attachment}_{upload.file}", upload.content


def _moodle_files(uploads, title):
    for upload in uploads:
        name = re.sub(r"""[&<>"`|':\\/]""", "", upload.student.name.replace("_", " "))
        folder = f"{name}_{number('moodle', upload.student)}_assignsubmission_file"
        yield f"{folder}/{upload.file}", upload.content


def _blackboard_files(uploads, title):
    for upload in uploads:
        s, time = upload.student, upload.time
        attempt = f"{title}_{s.id}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
        clock = _clock(time).replace(" ", f":{time:%S} ")
        receipt = (
            f"Name: {s.name} ({s.id})\nAssignment: {title}\n"
            f"Date Submitted: {time:%A, %B} {time.day}, {time.year} {clock} EST\n"
            "Current Grade: Needs Grading\n\nSubmission Field:\n"
            "There is no student submission text data for this assignment.\n\nComments:\n"
            "There are no student comments for this assignment.\n\nFiles:\n"
            f"\tOriginal filename: {upload.file}\n\tFilename: {attempt}_{upload.file}\n"
        )
        yield f"{attempt}_{upload.file}", upload.content
        yield f"{attempt}.txt", receipt


def _brightspace_files(uploads, title):
    rows = ""
    for upload in uploads:
        s, time = upload.student, upload.time
        day = f"{time:%b} {time.day}, {time.year}"
        folder = f"{number('brightspace', s)}-222 - {s.name} - {day} {_clock(time, '')}"
        rows += f"<tr bgcolor=#AAAAAA><td colspan=2><b>{s.name}</b></td></tr><tr bgcolor=white>"
        rows += f"<td>{upload.file}</td><td><b>Submitted:</b><br>{day} {_clock(time)}</td></tr>"
        yield f"{folder}/{upload.file}", upload.content
    yield "index.html", f"<html><body><table>{rows}</table></body></html>"


def _gradescope_files(uploads, title):
    def quoted(text):
        return "'" + text.replace("'", "''") + "'"

    lines = ["---"]
    for submission, upload in enumerate(uploads, start=80001):
        lines += [f"submission_{submission}:", "  :submitters:"]
        for s in (upload.student, *upload.partners):
            lines += [f"  - :name: {quoted(s.name)}", f"    :sid: {quoted(s.id)}"]
            lines.append(f"    :email: {s.email}")
        time = upload.time if upload.time.tzinfo else upload.time.replace(tzinfo=UTC)
        offset = time.isoformat()[-6:].replace("+00:00", "Z")
        lines.append(f"  :created_at: {time:%Y-%m-%d %H:%M:%S.%f}000 {offset}")
        lines += ["  :score: 0.0", "  :status: processed", "  :history: []"]
        yield f"assignment_77_export/submission_{submission}/{upload.file}", upload.content
    yield "assignment_77_export/submission_metadata.yml", "\n".join(lines) + "\n"


_ARCHIVES = {
    "canvas": _canvas_files,
    "moodle": _moodle_files,
    "blackboard": _blackboard_files,
    "brightspace": _brightspace_files,
    "gradescope": _gradescope_files,
}


def grades_in(system, content, title="HW1"):
    """Moodle's worksheet has no ids, so its cells are by e-mail address."""
    encoding, separator = ("utf-16", "\t") if system == "blackboard" else ("utf-8-sig", ",")
    header, *rows = csv.reader(io.StringIO(content.decode(encoding)), delimiter=separator)
    if header[0] == "Identifier":
        return {row[2]: row[header.index("Grade")] for row in rows}
    heading = re.compile(rf"(?:Assignment: )?{re.escape(title)}(?: [(\[]| Points Grade|$)")
    (column,) = [i for i, text in enumerate(header) if heading.match(text)]
    key = 0 if system == "brightspace" else 2
    cells = {row[key].removeprefix("#"): row[column] for row in rows}
    return {id_: cell for id_, cell in cells.items() if id_ and not id_.endswith("_previewuser")}


def feedback_owner(system, path, uploads):
    """The id of the student who would get this member of a feedback archive, or None."""
    for attachment, upload in enumerate(uploads, start=9001):
        user, fields = str(number(system, upload.student)), path.split("/")[0].split("_")
        if system == "canvas":
            mine = [field for field in fields if field.isdigit()][:2] == [user, str(attachment)]
        elif system == "moodle":
            mine = fields[1:4] == [user, "assignsubmission", "file"]
        else:
            mine = system == "brightspace" and path.startswith(f"{user}-222 - ")
        if mine:
            return upload.student.id
    return None
