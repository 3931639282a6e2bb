import pytest

from exactlearn.claims.language import parse
from exactlearn.core.errors import InputError

VALUES = {"sd": 3, "mq": 4, "vc": 0}


@pytest.mark.parametrize(
    "text",
    [
        "1 + 2 * sd == 7",
        "10 - sd - mq == 3 and 24 / mq / sd == 2",
        "2 ** sd ** 2 == 512 and -2^2 == -4 and 2^-1 = 0.5",
        "0.1 + 0.2 == 0.3",
        "ceil(sd/2) == 2 and floor(-sd/2) == -2 and ⌈sd/2⌉ ≥ ⌊log₂(mq)⌋",
        "min(sd, mq, 9) < max(sd, mq)",
        "vc < sd < mq and not sd < mq < mq",
        "not sd > mq or sd > mq and vc > 0",
        "log2(sd * sd) == 2 * log2(sd) and log2(mq) <= 2",
        "vc > 0 -> sd / vc > 100",
        "vc > 0 => vc > 1 implies vc > 2",
        "if vc != 0 then log2(vc) > 9",
        "sd > mq if vc > 0",
        "  SD\t<=\nMQ ",
    ],
)
def test_true_claims(text):
    assert parse(text, VALUES).holds(VALUES)
    assert not parse(f"not ({text})", VALUES).holds(VALUES)


@pytest.mark.parametrize(
    ("text", "message", "marked"),
    [
        ("sd <= mqq + 1", "unknown name 'mqq' (did you mean mq?)", "mqq"),
        ("__import__('os') > 0", "unknown name '__import__'", "__import__"),
        ("sd <= * mq", "syntax error", "*"),
        ("sd <= (mq", "expected ')'", ""),
        ("sd <= 2 mq", "expected an operator", "mq"),
        ("sd ; mq", "expected an operator", ";"),
        ("sd + 1", "expected a comparison", "sd + 1"),
        ("sd and mq > 1", "expected a comparison", "sd"),
        ("(sd < mq) + 1 > 0", "expected a number", "(sd < mq)"),
        ("min(sd) > 0", "two or more", "min(sd)"),
        ("log2(sd, 2) > 0", "one number", "log2(sd, 2)"),
        ("", "syntax error", ""),
    ],
)
def test_errors_point_at_their_cause(text, message, marked):
    with pytest.raises(InputError) as error:
        parse(text, VALUES)
    first, echo, carets = str(error.value).split("\n")
    assert message in first
    assert echo[carets.index("^") : len(carets)] == marked


@pytest.mark.parametrize("text", ["(" * 100 + "sd > 0" + ")" * 100, "sd > 0" + " + 1" * 1000])
def test_oversized_claims_are_refused(text):
    with pytest.raises(InputError, match=r"limit|nested"):
        parse(text, VALUES)


def test_the_longest_claim_is_decided():
    assert parse("0 < 1" + " + 1" * 198, VALUES).holds(VALUES)


@pytest.mark.parametrize("text", ["9^9^9 > 0", "2^(1/2) > 0", "1/vc > 0", "log2(vc) > 0"])
def test_undefined_arithmetic_raises(text):
    with pytest.raises(ArithmeticError):
        parse(text, VALUES).holds(VALUES)
