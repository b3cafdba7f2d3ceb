"""Seeded properties of the checker, on keys worked out here with fractions and factorials."""

import math
import re
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context
from fractions import Fraction
from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st
from marking_answers import labelled_answers

import symbayes
from symbayes.errors import OutOfTime, Unsolved
from symbayes.limits import time_limit
from symbayes.marking.errors import Unreadable
from symbayes.marking.marker import marker_of

seeded = settings(max_examples=120, derandomize=True, deadline=None, database=None)
COINS = [(1, 3, 10, 7), (2, 2, 15, 9), (5, 1, 40, 3), (60, 40, 287, 123)]
coins = st.sampled_from(COINS)
small = st.integers(2, 99)


@cache
def solution_of(model):
    return symbayes.solve(model, ask=[])


def coin(a, b, n, k):
    return solution_of(f"theta ~ Beta({a}, {b}); k ~ Binomial({n}, theta); observe k = {k}")


def beta(a, b):
    return Fraction(math.factorial(a - 1) * math.factorial(b - 1), math.factorial(a + b - 1))


def keys(a, b, n, k):
    mean, size = Fraction(a + k, a + b + n), a + b + n
    evidence = math.comb(n, k) * beta(a + k, b + n - k) / beta(a, b)
    return {"evidence": evidence, "eap": mean, "variance": mean * (1 - mean) / (size + 1)}


@st.composite
def rewriting(draw, number, depth=3):
    """An expression that equals a positive fraction, in a mixture of plain text, Python, LaTeX and Unicode."""
    if depth == 0:
        scale = draw(st.integers(1, 9))
        form = draw(st.sampled_from(["{}/{}", r"\frac{{{}}}{{{}}}", "{} ÷ {}", "Fraction({}, {})", "{}*{}**-1"]))
        return form.format(number.numerator * scale, number.denominator * scale)
    other = Fraction(draw(small), draw(small))
    ways = [
        ("({}) − {}", number + other),
        (r"\left({}\right) \cdot {}", number / other),
        ("({}) / ({})", number * other),
        ("sqrt(({})^2) × {}", number / other),
        (r"e^{{\ln({}) + \log({})}}", number / other),
        (r"\binom{{5}}{{2}} ({}) · {}/Γ(3)/5", number / other),
    ]
    form, inner = draw(st.sampled_from(ways))
    return form.format(draw(rewriting(inner, depth - 1)), draw(rewriting(other, 0)))


@seeded
@given(coins, st.sampled_from(["evidence", "eap", "variance"]), st.data())
def test_equal_rewritings_pass_and_the_smallest_change_fails(numbers, question, data):
    text = data.draw(rewriting(keys(*numbers)[question]))
    assert coin(*numbers).check(question, text).verdict == "correct"
    places = data.draw(st.integers(1, 600))
    changed = data.draw(st.sampled_from([f"{text} + 10^-{places}", f"({text}) (1 - 2^-{places})"]))
    assert coin(*numbers).check(question, changed).verdict == "incorrect"


@seeded
@given(coins, st.sampled_from(["evidence", "eap", "variance"]), st.integers(1, 10), st.integers(-2, 2), st.booleans())
def test_a_decimal_passes_just_when_it_is_the_key_rounded_or_truncated(numbers, question, digits, step, scientific):
    key = keys(*numbers)[question]
    rounded, truncated = (
        Context(digits, rounding).divide(key.numerator, key.denominator) for rounding in (ROUND_HALF_UP, ROUND_DOWN)
    )
    unit = Context().create_decimal(1).scaleb(truncated.adjusted() - digits + 1)
    typed = (truncated + step * unit).quantize(unit)
    is_right = Fraction(typed) == key or (len(typed.as_tuple().digits) > 1 and typed in (rounded, truncated))
    mark = coin(*numbers).check(question, f"{typed:e}" if scientific else f"{typed:f}")
    assert mark.verdict == ("correct" if is_right else "incorrect")


@seeded
@given(coins, st.sampled_from(["θ", "x", r"\theta ", "p"]), st.integers(0, 3), st.sampled_from(range(-3, 4)), st.data())
def test_a_density_passes_however_it_is_arranged_and_fails_with_any_number_changed(numbers, letter, split, fault, data):
    a, b, n, k = numbers
    terms = [int(1 / beta(a + k, b + n - k)), a + k - 1, b + n - k - 1]
    if fault:
        terms[abs(fault) - 1] += 1 if fault > 0 else -1
    constant, successes, failures = terms
    factors = [f"({constant})", f"{letter}^{{{successes - split}}}", f"({letter} - {letter}^2)^{split}"]
    factors = data.draw(st.permutations([*factors, f"(1 − {letter})**({failures - split})"]))
    text = data.draw(st.sampled_from([" ", " * ", r" \cdot "])).join(factors)
    assert coin(*numbers).check("posterior", text).verdict == ("incorrect" if fault else "correct")
    assert coin(*numbers).check("posterior", f"∝ {text}").verdict == ("incorrect" if abs(fault) > 1 else "correct")


ROWS = [*labelled_answers(), *labelled_answers(".wordy.txt")]
PIECES = sorted({piece for row in ROWS for piece in re.findall(r"\\[a-z]+|[A-Za-z]+|[\d.]+|.", row.answer)})
PIECES += ["9^9", "10^9000", "1e-300", "(1/0)", "1000!"]
scraps = st.one_of(st.text(max_size=20), st.lists(st.sampled_from(PIECES), max_size=6).map("".join))


@settings(seeded, max_examples=500)
@given(st.sampled_from(ROWS), scraps, st.integers(0, 60), st.integers(0, 60))
def test_any_text_gets_a_verdict_and_never_an_exception(row, scrap, start, length):
    text, solution = row.answer[:start] + scrap + row.answer[start + length :], solution_of(row.model)
    try:  # beneath the net that `check` spreads, so that a fault is seen here
        with time_limit(1):
            marker_of(solution.solved).examiner(row.question).examine(text)
    except (Unreadable, OutOfTime, Unsolved):
        assert solution.check(row.question, text).feedback
    else:
        assert marker_of(solution.solved).examiner(row.question).finding(text).mark.verdict
    assert solution.check_working(row.question, text).verdict in ("correct", "incorrect", "unreadable")
