from autograder import api


def test_the_weekly_sets_generate_and_cover_the_bank(room):
    room.enrol("s1")
    asked = set()
    for path in sorted(room.root.glob("assignments/*.toml")):
        assignment = room.course.assignment(path.stem)
        assert api.generate(assignment, ["html"]).drawn
        assert not api.generate(assignment, ["html"]).drawn
        asked |= {q.slot.kind for q in next(api.show(assignment)).variant.questions}
    assert asked - {"fixed"} == {kind.name for kind in api.all_kinds()}
