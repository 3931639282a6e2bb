import math
from fractions import Fraction

import gmpy2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactlearn.claims.logarithms import Undecided, _rounded_log2, log, log2

positive = st.fractions(min_value=Fraction(1, 60), max_value=60, max_denominator=60)


@given(positive, positive, st.integers(-6, 6), st.integers(-6, 6))
def test_comparisons_match_those_of_powers(a, b, i, j):
    left, right = i * log2(a), j * log2(b)
    assert (left < right, left == right, left > right) == (a**i < b**j, a**i == b**j, a**i > b**j)


@given(st.integers(1, 200), st.integers(-1, 1))
def test_rounding_is_right_beside_a_power_of_two(bits, offset):
    number = 2**bits + offset
    assert math.floor(log2(number)) == number.bit_length() - 1
    assert math.ceil(log2(number)) == (number - 1).bit_length()


def test_identities_hold_exactly():
    assert log(Fraction(64, 27), Fraction(4, 3)) == 3
    assert log2(6) ** 2 == 1 + 2 * log2(3) + log2(3) * log2(3)
    assert log2(log2(9)) == 1 + log2(log2(3))
    assert 1 / log2(3) + 1 / log2(5) == log2(15) / (log2(3) * log2(5))
    assert log(6) == log(2) + log(3)
    assert float(log(10)) == pytest.approx(math.log(10))


def test_numbers_that_floats_confuse_are_told_apart():
    assert log2(10**40 + 1) > log2(10**40)


def test_what_cannot_be_decided_is_never_guessed():
    with pytest.raises(Undecided):
        _ = log2(log2(3) ** 2) == 2 * log2(log2(3))


def test_undefined_values_raise():
    with pytest.raises(ArithmeticError, match="undefined"):
        log2(0)
    with pytest.raises(ZeroDivisionError):
        _ = log2(3) / (log2(9) - 2 * log2(3))


@given(positive.filter(lambda number: number != 1))
def test_rounding_is_outward(number):
    down, up = (gmpy2.context(precision=4, round=way) for way in (gmpy2.RoundDown, gmpy2.RoundUp))
    low, high = _rounded_log2(number, down), _rounded_log2(number, up)
    assert 2 ** Fraction(low.numerator) <= number**low.denominator
    assert 2 ** Fraction(high.numerator) >= number**high.denominator
