"""Bounds over a range must hold at every point of it. Random formulas are tested against their values at points."""

import random

import pytest
from flint import arb
from sympy import Rational, Symbol

from symbayes.expressions import bounds
from symbayes.expressions import functions as fn
from symbayes.expressions.conditions import Abs, Cases, Less, Max, Mixture
from symbayes.expressions.held import Over, Plus, Power, Times
from symbayes.numeric import balls
from symbayes.numeric.cells import Cell, Unbounded
from symbayes.numeric.jets import Jet, series_of_length
from symbayes.numeric.taylor import NoBound

x = Symbol("x")


def random_formula(draw, depth):
    def number():
        return Rational(draw.choice([-7, -3, -2, -1, 1, 1, 2, 3, 5, 40]), draw.choice([1, 1, 2, 3]))

    def part():
        return random_formula(draw, depth - draw.choice([1, 1, 2]))

    def positive():
        return draw.choice([lambda: Plus(Power(part(), 2), abs(number())), lambda: fn.Exp(part()), lambda: x])()

    def cancelling():
        f = draw.choice([fn.Phi, fn.ArcTan, fn.Exp, fn.Cos, lambda u: fn.Log(Plus(2, Abs(u)))])
        small = Power(Abs(x), draw.choice([-2, -1, Rational(-1, 2), 1, 3]))
        near, far = (f(Plus(Rational(1, 3), Times(number(), small))) for _ in range(2))
        return Plus(near, Times(-1, far))

    if depth <= 0:
        return draw.choice([x, x, Plus(x, number()), Times(number(), x)])
    makers = [lambda: Plus(part(), part()), lambda: Times(part(), part()), lambda: Plus(part(), number())] * 2
    makers += [
        lambda: Over(part(), positive()),
        cancelling,
        cancelling,
        lambda: Power(positive(), number()),
        lambda: Power(part(), draw.choice([2, 3, 11, -1, -2])),
        lambda: Power(positive(), part()),
        lambda: Mixture(positive(), fn.Exp(Times(-1, positive()))),
        lambda: draw.choice([fn.Exp, fn.Sin, fn.Cos, fn.ArcTan, fn.Phi, fn.Ceiling, Abs])(part()),
        lambda: draw.choice([fn.Log, fn.Gamma])(positive()),
        lambda: fn.Beta(positive(), abs(number())),
        lambda: fn.Beta(draw.choice([1, 900]) * x**2 + draw.choice([1, 700]), abs(number())),
        lambda: draw.choice([fn.GammaCDF, fn.GammaTail])(*draw.sample([abs(number()), Plus(Power(x, 2), 1)], 2)),
        lambda: fn.BetaCDF(*draw.sample([abs(number()), Plus(Power(x, 2), 1)], 2), Rational(2, 5)),
        lambda: fn.BetaCDF(abs(number()), abs(number()), Over(1, Plus(1, Abs(positive())))),
        lambda: fn.StudentCDF(abs(number()), part()),
        lambda: draw.choice([Max(part(), part()), Cases(part(), Less(part(), number()), part())]),
    ]
    return draw.choice(makers)()


def trials(seed, count):
    draw = random.Random(seed)
    for _ in range(count):
        expr = random_formula(draw, draw.choice([1, 2, 3]))
        yield draw, expr, bounds.formula(expr, x, {}, on_integers=True)


def precise(expr, point):
    with balls.precision(2000):
        return balls.function(expr, x)(point)


@pytest.mark.parametrize("seed", range(4))
def test_a_jet_holds_the_value_and_the_divided_differences_anywhere_in_its_cell(seed):
    """A divided difference of order j is the j-th Taylor coefficient at some point between its nodes."""
    checked = 0
    with balls.precision(), series_of_length(9):
        for draw, expr, formula in trials(seed, 150):
            near, width = draw.choice([0, 0.25, 1, 3]), draw.choice([1 / 64, 0.25, 1, 4])
            cell = Cell(arb(draw.choice([0, 0, -2])), 1, arb(near), arb(near + width))
            try:
                jet = cell.jet(formula).plain()
                coefficients = jet.tightened() if isinstance(jet, Jet) else None
            except NoBound:
                continue
            w = [arb(k / 64) for k in draw.sample(range(-63, 64), 9)]
            row = [precise(expr, cell.point(near + width * (t + 1) / 2)) for t in w]
            for j in range(coefficients.prec if coefficients is not None else 0):
                assert all(coefficients[j].overlaps(each) for each in row), (expr, cell, j)
                row = [(row[k + 1] - row[k]) / (w[k + j + 1] - w[k]) for k in range(len(row) - 1)]
                checked += 1
    assert checked > 400


@pytest.mark.parametrize("seed", range(4))
def test_an_expansion_holds_the_value_at_any_depth(seed):
    checked = 0
    with balls.precision():
        for draw, expr, formula in trials(seed, 150):
            start, side, origin = (
                arb(draw.choice([2, 5, 64, 2**300])),
                draw.choice([1, 1, -1]),
                arb(draw.choice([0, 0, 1])),
            )
            endless = draw.random() < 0.5
            cell = Cell(origin, side, start, arb.pos_inf()) if endless else Cell(origin, side, arb(0), 1 / start)
            try:
                found, stretch = cell.expansion(formula)
                terms = (stretch.anywhere_in(arb(1)) * found.plain()).terms
            except (NoBound, Unbounded):
                continue
            for t in (start * k for k in (1.001, 1.5, 4, 30)):
                allowed = sum(c * t ** (arb(p.numerator) / p.denominator) * t.log() ** q for (p, q), c in terms.items())
                with balls.precision(2000):
                    point = cell.point(t.mid() if endless else 1 / t.mid()).mid()
                assert precise(expr, point).overlaps(allowed * arb(1, 1e-25)), expr
                checked += 1
    assert checked > 200
