"""Expressions that are put together directly are the very ones that SymPy's constructors give."""

import random
from functools import cmp_to_key

import pytest
from sympy import Add, Basic, Float, Mul, Pow, Rational, S, Symbol, oo, pi, sqrt, symbols

from symbayes.expressions.assembly import difference, fraction, negative, sum_of, sympy_order
from symbayes.expressions.core import power, product, quotient, replaced
from symbayes.expressions.functions import Gamma, Log

a, b, x = symbols("a b x")
NUMBERS = [Rational(p, q) for p in (-3, -1, 1, 2, 6) for q in (1, 2, 3)]
ATOMS = [a, b, x, pi, Log(x), Gamma(a + 1), sqrt(2), sqrt(3), 2**x, Symbol("theta")]


def drawn(draws, depth=3):
    """A random expression, built by SymPy alone."""
    if depth == 0 or draws.random() < 0.2:
        return draws.choice(NUMBERS + ATOMS * 2)
    if (kind := draws.choice([Add, Add, Mul, Mul, Pow])) is Pow:
        return draws.choice([x, 1 - x, a + b, Log(x)]) ** draws.choice([*NUMBERS, a, a - 1])
    return kind(*[drawn(draws, depth - 1) for _ in range(draws.randint(2, 3))])


def samples(count):
    draws = random.Random(count)
    return [[drawn(draws) for _ in range(count)] for _ in range(300)]


def test_sums_differences_and_negatives():
    for u, v, w in samples(3):
        assert sum_of(u, v, w, u) == Add(u, v, w, u)
        assert difference(u + w, v + w) == u - v
        assert negative(u) == -u


def bases(expr):
    return [factor.as_base_exp()[0] for factor in Mul.make_args(expr) if not factor.is_Rational]


def test_products_and_quotients_of_different_bases():
    pairs = [(u, v) for u, v in samples(2) if len({*bases(u), *bases(v)}) == len(bases(u) + bases(v)) and v != 0]
    assert len(pairs) > 100
    for u, v in pairs:
        assert product(u, v) == u * v
        assert quotient(u, v) == u / v


def test_powers_of_one_base_are_joined():
    assert product(x**a, 3 * x ** (b - 1), x) == 3 * x ** (a + b)


@pytest.mark.parametrize("exponent", [Rational(k, 2) for k in range(-5, 6)])
def test_powers_of_numbers(exponent):
    for base in [Rational(p, q) for p in (1, 2, 8, 12, 45, 49) for q in (1, 3, 4, 50)]:
        assert power(base, exponent) == base**exponent


@pytest.mark.parametrize("odd", [oo, -oo, S.ComplexInfinity, S.NaN, Float(0.5), oo * x, Mul(2, 1 + x, evaluate=False)])
def test_what_is_not_rational_is_left_to_sympy(odd):
    assert sum_of(odd, x, S.One) == odd + x + 1
    assert difference(odd, odd) == odd - odd


def test_the_order_is_sympys():
    for expressions in samples(6)[:100]:
        assert sorted(expressions, key=sympy_order) == sorted(expressions, key=cmp_to_key(Basic.compare))


def test_fractions_and_replacement():
    assert all(fraction(p, q) == Rational(p, q) for p in range(-6, 7) for q in (-4, -1, 1, 2, 6))
    for [u] in samples(1):
        assert replaced(u, {a: b + 2, x: a}) == u.xreplace({a: b + 2, x: a})
