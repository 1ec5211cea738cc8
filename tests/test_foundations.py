from collections import Counter
from fractions import Fraction
from hashlib import shake_256

import pytest

from autograder import variant_code
from autograder.exact import exact_text, rounded
from autograder.rng import Rng


def test_draws_come_from_shake_256():
    first_word = shake_256(b'0:["seed", "s1"]').digest(8)
    assert Rng("seed", "s1").below(1000) == int.from_bytes(first_word, "little") % 1000


def test_the_parts_of_a_key_do_not_run_together():
    assert Rng("ab", "c").below(2**60) != Rng("a", "bc").below(2**60)


def test_every_order_is_about_equally_likely():
    rng = Rng("orders")
    counts = Counter("".join(rng.shuffled("abc")) for _ in range(6000))
    assert len(counts) == 6
    assert all(900 < count < 1100 for count in counts.values())


def test_a_set_cannot_reach_a_draw():
    with pytest.raises(TypeError):
        Rng("sets").shuffled({"a", "b"})


def test_the_steady_stream_ignores_earlier_draws():
    rng = Rng("steady")
    first = rng.steady().below(2**60)
    assert rng.below(2**60) != first
    assert rng.steady().below(2**60) == first


@pytest.mark.parametrize(
    ("value", "places", "text"),
    [("0.0125", 3, "0.013"), ("1.005", 2, "1.01"), ("-0.0001", 2, "0.00"), ("5/2", 0, "3")],
)
def test_halves_round_up(value, places, text):
    assert rounded(Fraction(value), places) == text


def test_exact_text_loses_nothing():
    assert [exact_text(Fraction(x)) for x in ("7/20", "1/3", "100", "0")] == [
        "0.35",
        "1/3",
        "100",
        "0",
    ]


def test_a_variant_code_with_one_slip_is_invalid():
    code = variant_code.from_digest(bytes(range(40, 47)))
    assert variant_code.is_valid(code)
    for position in (0, 1, 2, 3, 5, 6, 7, 8):
        for other in set("0123456789ABCDEFGHJKMNPQRSTVWXYZ") - {code[position]}:
            assert not variant_code.is_valid(code[:position] + other + code[position + 1 :])
    assert not variant_code.is_valid(code[1] + code[0] + code[2:])
