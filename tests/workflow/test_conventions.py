import pytest

from autograder import api


def choose(room, lines):
    (room.root / "course.toml").write_text(f"[conventions]\n{lines}")


def test_a_convention_reaches_the_questions_that_depend_on_it_and_no_other(released):
    before = released.variant().questions
    choose(released, 'open_paths = "active"')
    with pytest.raises(api.InputError, match="open_path-1 has another value for open_paths"):
        released.generate()
    released.generate(replace=True)
    assert "Give an active path" in released.hw1.handout("s1", ".ipynb").read_text(encoding="utf-8")
    assert released.variant().questions[2:4] == before[2:4]


def test_a_question_can_depart_from_the_course(room):
    choose(room, 'open_paths = "active"')
    room.edit('"open_path"', '"open_path"\nopen_paths = "free"')
    room.generate()
    assert "Give a free path" in room.hw1.handout("s1", ".ipynb").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('clique = "maximal"', "Did you mean 'cliques'"),
        ('cliques = "any"', '"maximal" or "complete"'),
    ],
)
def test_a_bad_convention_is_named(room, lines, message):
    choose(room, lines)
    with pytest.raises(api.InputError, match=rf"course\.toml.*{message}"):
        room.generate()
