"""What an assignment file holds can run no code and read no file, whoever wrote it."""

import pytest

from autograder import api
from autograder.authoring.bank import Bank
from autograder.formats.latex import check_printable
from autograder.rng import Rng
from autograder.slots import Slot


def drawn(kind, wording=""):
    return Bank().kind(kind, wording).question(Rng("confined"), Slot.alone(kind, {}), 1)


def test_every_built_in_wording_can_be_pasted_into_an_assignment():
    for kind in Bank().kinds():
        question = drawn(kind.name, kind.wording.text)
        assert question == drawn(kind.name), kind.name
        check_printable(question.prompt + question.solution, None)


def test_a_wording_reaches_nothing_but_the_question(room, tmp_path):
    marker = tmp_path / "marker"
    opens = f"approx.__globals__.__builtins__.open('{marker}', 'w')"
    (room.root / "handed-in.md").write_text("{{ " + opens + " }}")
    array = next(
        name
        for name, value in Bank().kind("factor_analysis").draft(Rng(""), {}).context.items()
        if hasattr(value, "tofile")
    )
    for kind, wording, message in [
        ("parameters", "{{ " + opens + " }}", "cannot use '__globals__'"),
        ("parameters", "handed-in.md", "cannot use '__globals__'"),
        ("parameters", "{{ '{0.__globals__}'.format(approx) }}", "cannot use '__globals__'"),
        ("parameters", "{{ approx | attr('__globals__') }}", "cannot use '__globals__'"),
        ("factor_analysis", f"{{{{ {array}.dump('{marker}') }}}}", "cannot use 'dump'"),
        ("parameters", "{{ fallacies.D_SEPARATION.clear() }}", "cannot use 'D_SEPARATION'"),
        ("parameters", "{{ letters.append('z') }}", "cannot use 'append'"),
        ("parameters", "{% include '../../pyproject.toml' %}", "TemplateNotFound"),
        ("parameters", r"$\def\a{\a\a}\a$", "defines a macro"),
    ]:
        room.hw1.file.write_text(f"[[question]]\nkind = '{kind}'\nwording = '''{wording}'''")
        with pytest.raises(api.InputError, match=message):
            room.generate()
    assert not marker.exists()


@pytest.mark.parametrize(
    "wording",
    [
        "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
        "{% for a in range(9999) %}" + "word " * 999 + "{% endfor %}",
        "{{ range(10**12) | sum }}",
        "{{ 9 ** (9 ** 9) }}",
        "{{ 'a' * 10**10 }}",
        "{{ 'a'.ljust(10**10) }}",
        "{{ 'a' | center(10**10) }}",
        "{{ '%9999999999d' % 1 }}",
        "{{ '{:9999999999}'.format(1) }}",
        "{{ approx(1, 10**10) }}",
        "{% set a = 'a' * 40000 %}{{ a.replace('a', a) }}",
        "{% set n = namespace(a=1) %}{% for _ in range(99) %}{% set n.a = [n.a] * 2 %}{% endfor %}",
    ],
)
def test_an_endless_wording_is_stopped(wording):
    with pytest.raises(api.InputError, match="takes too long, or makes too much text"):
        drawn("parameters", wording)


def test_only_mathematics_reaches_tex(room, tmp_path):
    room.enrol("s1")
    marker = tmp_path / "marker.tex"

    def printed(head="", table=""):
        room.hw1.file.write_text(f"{head}\n[[question]]\nkind = 'parameters'\n{table}")
        room.generate("latex", replace=True, keys=False)
        return room.hw1.handout("s1", ".tex").read_text()

    for formula in (
        r"\input{FILE}",
        "^^5cinput{FILE}",
        r"\^^69nput{FILE}",
        r"\begin{input}x\end{input}",
    ):
        with pytest.raises(api.InputError, match="not known as mathematics"):
            printed(f"intro = '${formula.replace('FILE', str(marker))}$'")
    with pytest.raises(api.InputError, match="not known as mathematics"):
        printed(table=r"""wording = '${{ product([1, 2], "\\in" ~ "put") }}$'""")
    with pytest.raises(api.InputError, match="hide the rest"):
        printed("intro = '$p = 5%$'")
    assert r"\input" not in printed("title = '\\input{x}'\nintro = '${[}U+005C{]}input{x}$'")
    assert r"\varnothing \subseteq" in printed(r"intro = '$\varnothing \subseteq A$'")
    room.course.templates.mkdir()
    (room.course.templates / "macros.sty").write_text(r"\newcommand{\indep}{\perp\!\!\!\perp}")
    assert r"A \indep B" in printed(r"intro = '$A \indep B$'")
    (room.course.templates / "allowed.tex").write_text(r"\providecommand{\dcases}{}")
    assert "{dcases}" in printed(r"intro = '$\begin{dcases} a \end{dcases}$'")
