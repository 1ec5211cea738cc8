from fractions import Fraction

import pytest

from autograder import api
from autograder.authoring.kind import Kind
from autograder.authoring.wording import Wording
from autograder.document import Emphasis, Formula, Items, Paragraph
from autograder.formats.html import html
from autograder.rng import Rng

AWKWARD = [
    "*a* _b_",
    "$5 | $6",
    "<b>&amp;</b>",
    "`x` [y](z)",
    "a\n\n# b",
    "{{ 7 }} \\LaTeX",
    "50% #1",
    "中",
]


@pytest.fixture
def render(tmp_path):
    def render(text, **context):
        (tmp_path / "kind.md").write_text(f"# Question\n{text}")
        return Wording(tmp_path / "kind.md").render("Question", context)

    return render


@pytest.mark.parametrize("value", AWKWARD)
def test_a_value_is_never_read_as_markup(render, value):
    assert render("Say *{{ v }}*.", v=value) == [Paragraph(["Say ", Emphasis([value]), "."])]


def test_a_name_stays_text_in_a_formula(render):
    assert "<mtext>a_b &lt;i&gt; {50%} \\x 中</mtext>" in html(
        render("${{ v }}$", v="a_b <i> {50%} \\x 中")
    )


def test_values_become_mathematics_between_dollars(render):
    values = [Fraction(1, 3), Fraction(7, 20), {"A": "1"}, ["B", "rain"]]
    assert render("{% for v in values %}\n- ${{ v }}$\n{% endfor %}", values=values) == [
        Items([[Formula(tex)] for tex in (r"\frac{1}{3}", "0.35", "A{=}1", r"B, \text{rain}")])
    ]


def test_a_hopeless_draw_ends_and_names_what_failed(tmp_path):
    (tmp_path / "never.md").write_text("")
    (tmp_path / "never.py").write_text(
        '"""Never."""\nfrom autograder.authoring import require\n'
        'def draw(rng):\n    require(rng.below(5) > 5, "pigs fly")'
    )
    with pytest.raises(api.InputError, match="not true that pigs fly"):
        Kind(tmp_path / "never.py").draft(Rng(""), {})
