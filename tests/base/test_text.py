import pytest
from hypothesis import given
from hypothesis import strategies as st

from qtui.base.text import decimal, fraction, printable, short_number, shortened


def test_control_codes_are_spelt_out():
    assert printable("a\x1b[31m\nb é") == "a\\x1b[31m\\nb é"


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.1, "0.10"), (1, "1.00"), (0.95, "0.95"), (0.999425, "0.999425"), (0.001, "0.001")],
)
def test_a_rate_is_told_from_zero_and_one(value, text):
    assert fraction(value) == text


def test_a_tiny_value_is_not_shown_as_zero():
    assert [decimal(-0.1), decimal(-0.0), decimal(2e-9)] == ["−0.100", "0.000", "2.0e−09"]


@given(st.floats(-1e9, 1e9), st.integers(5, 7))
def test_a_short_number_fits_and_is_near(value, room):
    text = short_number(value, room)
    assert len(text) <= room
    plain = text.replace("−", "-").replace("k", "e3").replace("M", "e6").replace("G", "e9")
    assert float(plain) == pytest.approx(value, rel=0.5, abs=0.06)


def test_a_number_that_cannot_fit_is_not_shown_as_zero():
    assert short_number(-99.5e6, 4) == "…"


@pytest.mark.parametrize(
    ("text", "room", "shown"),
    [
        ("pays 3 to 10", 12, "pays 3 to 10"),
        ("pays 3 to 100", 12, "pays 3 to…"),
        ("best −1,234.5", 10, "best…"),
        ("patrol 11/12", 11, "patrol…"),
        ("123456", 4, "…"),
        ("labyrinth", 6, "labyr…"),
        ("■ 0.4,q-learning", 14, "■ 0.4,q-learn…"),
        ("seed=12345", 8, "seed=…"),
        ("maze", 0, ""),
    ],
)
def test_text_is_never_cut_within_a_number(text, room, shown):
    assert shortened(text, room) == shown
