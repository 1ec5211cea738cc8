"""The manual's commands and examples run, its links lead somewhere, and its reference is whole.

The examples of models and of own questions and kinds run in the tests of those features.
"""

import json
import re
import runpy
import shlex
import shutil
import tomllib
from fractions import Fraction
from pathlib import Path

import click
import openpyxl
import pytest
from click.testing import CliRunner

from autograder import answers, api
from autograder.cli.commands import autograder
from autograder.lms.roster import RosterFile, read_roster
from autograder.workflow.course.toml_files import (
    AssignmentSettings,
    CourseSettings,
    LatePolicy,
    Request,
    SandboxSettings,
)

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
COMMANDS = autograder.commands


def text(page):
    return (DOCS / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text(page), re.S)


def commands(page):
    """The arguments of each `autograder` command in the page's shell blocks."""
    lines = re.findall(r"^autograder ([^&\n]*)", "".join(blocks(page, "sh")), re.M)
    return [shlex.split(line, comments=True) for line in lines]


def rows(page, heading):
    """The cells of the first table under a heading, without its header."""
    table = re.search(r"(?:^\|.*\n)+", text(page).partition(f"# {heading}\n")[2], re.M)[0]
    return [
        [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        for line in table.splitlines()[2:]
    ]


def quoted(cell):
    return re.findall(r"`([^`]+)`", cell)


def options_in(words):
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", words))


def options_of(command):
    options = [p for p in command.params if isinstance(p, click.Option) and not p.hidden]
    return {name for option in options for name in (*option.opts, *option.secondary_opts)}


def run(*arguments):
    one_process = ["-j", "1"] if "-j" in options_of(COMMANDS[arguments[0]]) else []
    done = CliRunner().invoke(autograder, [*arguments, *one_process], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def follow(page):
    return [run(*command) for command in commands(page)]


@pytest.fixture(scope="module")
def _demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "course"
    api.Course.create(folder, seed="manual")
    (folder / "simulated-class").mkdir()
    run("demo", str(folder))
    return folder


@pytest.fixture
def demo(_demo, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(_demo, tmp_path / "course"))
    return api.Course.open()


def test_the_readme(tmp_path, monkeypatch):
    init, generate, grade = commands("../README.md")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    run(*init)
    monkeypatch.chdir("my-course")
    run(*generate)
    shutil.make_archive(tmp_path / "Downloads/hw1", "zip", "handouts/hw1", "s01")
    assert "1 graded" in run(*[str(Path(word).expanduser()) for word in grade])
    assert f" {len(api.all_kinds())} kinds" in text("../README.md")


def test_the_instructors_guide(tmp_path, monkeypatch):
    init, *rest = commands("instructors.md")
    monkeypatch.chdir(tmp_path)
    run(*init, "--seed", "manual")
    monkeypatch.chdir("my-course")
    Path("assignments/hw2.toml").write_text(blocks("instructors.md", "toml")[0])
    for command in rest:
        if command[0] == "grade":
            shutil.copytree("handouts/hw2/s04", "inbox")
        run(*command)
    assert Path("exports/hw2/feedback.zip").exists()
    assert Path("../next-year/assignments/hw2.toml").exists()
    assert re.search(r"^s04,[^,]*,[^,]*,1,", Path("results/gradebook.csv").read_text(), re.M)


@pytest.mark.parametrize(
    ("page", "written"),
    [
        ("access", "handouts/hw1/s01/hw1.html"),
        ("quizzes", "exports/hw1/qti-quiz.zip"),
        ("report", "results/gradebook.csv"),
    ],
)
def test_a_topics_commands(demo, page, written):
    assert follow(f"topics/{page}.md")
    assert Path(written).exists()


def test_gradescope(demo):
    shutil.make_archive("submissions", "zip", "simulated-class")
    follow("topics/gradescope.md")
    assert Path("exports/hw1/gradescope.zip").exists()


def test_answer_sheets(demo):
    generate, grade, show = commands("topics/answer-sheets.md")
    run(*generate)
    code = next(api.show(demo.assignment("midterm"))).variant.code
    workbook = openpyxl.load_workbook(grade[-1])
    row = next(row for row in workbook.active.iter_rows() if row[0].value == "s01")
    row[2].value, row[3].value = code, "3/8"
    workbook.save(grade[-1])
    run(*grade)
    assert "Typed: 3/8" in run(*show)


def test_deadlines_and_decisions(demo):
    with Path("course.toml").open("a") as settings:
        settings.write(blocks("topics/decisions.md", "toml")[0])
    assert demo.settings().late == LatePolicy(10, 3, 0)
    # This is how Canvas names a file that came late.
    late = shutil.copy("handouts/hw1/s12/hw1.ipynb", "student12_LATE_112_9001_hw1.ipynb")
    assert "gives no time" in run("grade", "hw1", late)
    assert follow("topics/decisions.md")
    assert '"type":"lateness"' in Path("decisions/hw1.jsonl").read_text()


def edit(path, old, new):
    content = Path(path).read_text()
    assert old in content
    Path(path).write_text(content.replace(old, new))


def test_changes_during_a_term(demo):
    page = "topics/changes.md"
    Path("assignments/hw2.toml").write_text(blocks(page, "toml")[0])
    run("generate", "hw2")
    shutil.copy("handouts/hw2/s01/hw2.ipynb", "answered.ipynb")
    edit("answered.ipynb", "q1 = ...", "q1 = 1/3")
    run("grade", "hw2", "answered.ipynb")
    edit("assignments/hw2.toml", '"1/4"', '"1/3"')
    edit("assignments/hw2.toml", "are tossed", "are thrown")
    edit("assignments/hw1.toml", '"open_path"\npoints = 2', '"open_path"\npoints = 4')
    edit("assignments/hw1.toml", "nodes = 7", "nodes = 8")
    edit("roster.csv", "s03,", "s33,")

    outputs = "".join(follow(page))

    assert "hw1: an edit to its points, keys, marking or dates has changed" in text(page)
    assert "hw1: an edit to its points, keys, marking or dates has changed" in outputs
    assert "s01: 0 of 5 (review) → 5 of 5 (graded)" in outputs
    assert "s01: 5 of 5 (graded) → 0 of 5 (graded)" in outputs
    assert "s03 is s33" in outputs
    assert Path("results/homework1/grades.csv").read_text().splitlines()[0].endswith(",roster_id")
    assert Path("assignments/homework1.draws.json").exists()
    assert Path("../next-year/assignments/homework1.toml").exists()


def test_the_ways_to_settle_a_roster(demo):
    ways = [quoted(command)[0] for command, _ in rows("topics/changes.md", "People and the roster")]
    assert len(ways) == 4
    for way, name in zip(ways, ("Ann", "Bob", "Cyd", "Dan"), strict=True):
        roster = Path("roster.csv").read_text()
        row = f"s05,{name},{name}@example.edu"
        Path("roster.csv").write_text(re.sub(r"^s05,.*", row, roster, flags=re.M))
        with pytest.raises(api.InputError, match="contradicts"):
            api.status(demo)
        assert "contradicts nothing" in run(*re.sub("ROW|PERSON", "s05", way).split())


def test_learning_systems(demo):
    Path("canvas-export.csv").write_text(
        "Student,ID,SIS User ID,SIS Login ID,Section,hw1 (7)\n"
        "    Points Possible,,,,,14\n"
        '"Student, Sample",101,s01,sone,A,\n'
    )
    assert "Filled in 1 cell" in follow("topics/learning-systems.md")[0]
    assert Path("exports/hw1/canvas-grades.csv").exists()
    Path("roster.csv").write_text(blocks("topics/learning-systems.md", "csv")[0])
    assert ("canvas", "101") in read_roster(RosterFile.at(demo.roster_file))[0].aliases


def test_the_pickup_site(demo, pdflatex):
    follow("topics/pickup.md")
    assert Path("exports/hw1/pickup/index.html").exists()


def test_paper_exams(demo, pdflatex):
    Path("assignments/final.toml").write_text(blocks("topics/exams.md", "toml")[0])
    generate, large_print, reprint = commands("topics/exams.md")
    run(*generate)
    for path, _ in rows("topics/exams.md", "Paper exams"):
        assert Path(path.strip("`")).exists()
    run(*large_print)
    assert Path("handouts/final/B/final-large-print.pdf").exists()
    code = next(api.show(demo.assignment("final"))).variant.code
    assert "version A" in run("reprint", code, *reprint[2:])


def test_the_students_check(demo, monkeypatch):
    monkeypatch.chdir("simulated-class/s01")
    assert "0 problems" in run(*commands("students.md")[0])


def test_the_students_spellings():
    nodes, path = ("A", "B", "C"), ("A", "C", "B")
    edges, number = (("A", "C"), ("B", "C")), answers.Number(Fraction(0))
    types = {
        "yes": answers.YesNo(True),
        "3/8": number,
        "17": answers.Count(17),
        "a real number": number,
        "a logarithm, always natural": number,
        "a vector": answers.Matrix.of([0, 0]),
        "a matrix, row by row": answers.Matrix.of([[0, 0], [0, 0]]),
        "a set": answers.NodeSet(("A", "C"), nodes),
        "the empty set": answers.NodeSet((), nodes),
        "an order or a cycle": answers.NodeOrder(path, nodes),
        "edges": answers.EdgeSet(edges, nodes),
        "sets of nodes": answers.SetOfSets(edges, nodes),
        "a factorisation": answers.Factorisation((), nodes),
        "an assignment": answers.Assignment({"A": "1", "B": "0"}),
    }
    spellings = {name: quoted(cell) for name, cell in rows("students.md", "Typed answers")}
    for name, answer in types.items():
        first, *others = map(answer.read, spellings.pop(name))
        assert all(answer.same(other, first) for other in others), name
    (question,) = api.sample("connection")
    connection = question.parts[0].answer
    assert len(set(map(connection.read, spellings.pop("a connection")))) == 1
    route = answers.NodePath(accepted=(path,), nodes=nodes, edges=edges)
    assert all(route.mark(route.read(typed)).credit == 1 for typed in spellings.pop("a path"))
    assert not spellings


def test_the_queries():
    for example in blocks("reference.md", "console")[0].split("$ autograder ")[1:]:
        command, _, output = example.partition("\n")
        assert run(*shlex.split(command)) == output


def test_the_python_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = blocks("reference.md", "python") + blocks("topics/models.md", "python")
    assert len(examples) == 3
    for example in examples:
        exec(example, {})


def test_the_json_of_status(demo):
    shown = re.search(r"^`status`: `([^`]*)`", text("reference.md"), re.M)[1]
    (found,) = json.loads(run("status", "hw1", "--json"))
    fields = {*found, *found["questions"][0], *found["revisions"][0]}
    assert set(re.findall(r'"(\w+)"', shown)) == fields


def test_the_json_of_grade(demo):
    def fields(grades):
        student = grades["students"][0]
        return [set(each) for each in (student, student["parts"][0], grades["unmatched"][0])]

    shown = json.loads(blocks("reference.md", "json")[1])
    assert fields(shown) == fields(json.loads(run("grade", "hw1", "--json")))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_commands_parse_and_its_links_lead_somewhere(page):
    """That includes the commands that serve or need a cluster, and those within a sentence."""
    for name, *arguments in commands(page):
        COMMANDS[name].make_parser(click.Context(COMMANDS[name])).parse_args(arguments)
    for name, rest in re.findall(r"`(?:autograder )?([a-z][a-z-]*) ([^`\n]*)`", text(page)):
        if name in COMMANDS:
            assert options_in(rest) <= options_of(COMMANDS[name]), f"{name} {rest}"
    assert set(re.findall(r"`autograder ([a-z][a-z-]*)", text(page))) <= set(COMMANDS)
    for target, anchor in re.findall(r"\]\((?!https:)([\w./-]*)#?([\w-]*)\)", text(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            prose = re.sub(r"```.*?```", "", text(path), flags=re.S)
            headings = re.findall(r"^#+ (.*)", prose.lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], target


def test_the_readme_the_instructors_guide_or_the_portals_page_leads_to_every_page():
    for page in [*DOCS.glob("*.md"), *DOCS.glob("topics/*.md")]:
        name = page.relative_to(DOCS).as_posix()
        assert (
            f"(docs/{name}" in text("../README.md")
            or f"({name}" in text("instructors.md")
            or f"({page.name}" in text("topics/portal.md")
        )


def test_the_reference_has_every_command_and_option():
    listed = {
        usage.strip("`").split()[0]: options_in(own)
        for usage, _, own in rows("reference.md", "Commands")
    }
    for options, _, takers in rows("reference.md", "Shared options"):
        named = set(quoted(takers))
        for name in set(listed) - named if takers.startswith("All but") else named:
            listed[name] |= options_in(options)
    assert listed == {name: options_of(command) for name, command in COMMANDS.items()}


def test_the_reference_has_every_setting_and_function():
    reference = text("reference.md")
    for schema in (CourseSettings, AssignmentSettings, Request, LatePolicy, SandboxSettings):
        for name in schema.__struct_fields__:
            assert re.search(rf"`\[*{name}\]*`", reference.partition("## Settings")[2]), name
    for name in filter(str.islower, api.__all__):
        assert f"`{name}(" in reference


def test_the_sample_courses_comments_are_settings(demo):
    sample = Path("course.toml").read_text()
    uncommented = re.sub(r"^# (?=\[|\w+ = )", "", sample, flags=re.M)
    Path("course.toml").write_text(uncommented)
    assert set(tomllib.loads(uncommented)) == set(CourseSettings.__struct_fields__)
    assert demo.settings().late.days == 3


def test_the_architecture_names_files_that_exist():
    names = re.findall(r"`(\w[\w/]*(?:\.py|/))`", text("architecture.md"))
    assert names
    for name in names:
        assert (ROOT / name).exists() or any((ROOT / "autograder").rglob(name)), name


def test_the_catalogue_is_current():
    for name, content in runpy.run_path(str(DOCS / "write_catalogue.py"))["pages"]().items():
        # Pictures depend on the version of Pillow.
        current = (
            (DOCS / name).exists()
            if name.endswith(".png")
            else (DOCS / name).read_bytes() == content
        )
        assert current, f"{name} is out of date: run `make catalogue`"
