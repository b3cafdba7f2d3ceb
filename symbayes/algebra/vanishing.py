"""Factors that may be 0. A rule that divides by one holds only where it is not, and that case may matter."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import Expr, Mul, Pow

from symbayes.algebra.facts import Facts, above_zero
from symbayes.algebra.product import product_of
from symbayes.algebra.rational import statistics
from symbayes.errors import Unsolved
from symbayes.expressions.binders import Binder
from symbayes.expressions.conditions import Cases, Comparison, Inequality, Kinked, compare
from symbayes.expressions.core import ONE, ZERO, Indicator, Substitution, holds, parts_of_kind, symbols_in, value
from symbayes.expressions.functions import Ceiling


def not_zero(expr: Expr) -> Expr:
    """The condition expr ≠ 0, with c + 1 ≠ 0 as c ≠ -1 and a - b ≠ 0 as a ≠ b."""
    right, left = sorted(above_zero(expr).args, key=lambda side: bool(symbols_in(side)))
    shift = left.as_coeff_Add()[0] if right is ZERO else ZERO
    return compare(left - shift, "!=", right - shift)


def condition_at(condition: Expr, at: Substitution) -> Expr:
    """An inequality or a `not_zero` with values put in: 1, 0, or a condition of the same kind."""
    if isinstance(condition, Comparison) and symbols_in(gap := value(condition.args[1] - condition.args[2], at)):
        return not_zero(gap)
    return value(condition, at)


def vanishing_factors(expr: Expr, facts: Facts) -> list[Expr]:
    """The factors that may be 0 for some values of their symbols."""
    powers = product_of(expr, facts).powers.items() if symbols_in(expr) else ()
    return [base for base, k in powers if symbols_in(base) and 1 in facts.signs(k) and 0 in facts.signs(base)]


def guards_of(divisor: Expr, facts: Facts) -> tuple[Expr, ...]:
    """The indicators of given symbols that are factors of a divisor. A quotient has a value only where they hold."""
    factors = product_of(divisor, facts).powers if facts.given and holds(divisor, Indicator) else ()
    guards = tuple(each for each in factors if isinstance(each, Indicator) and symbols_in(each) <= facts.given)
    if not all(isinstance(each, Inequality) for each in guards):
        raise Unsolved("a divisor is 0 for all but single values of the symbols")
    return guards


def unless_flat(slope: Expr, x: Expr, facts: Facts) -> tuple[Expr, ...]:
    """The condition under which a slope that keeps one sign is not 0 for every x."""
    size = product_of(slope, facts).split(x)[0].expr()
    return (above_zero((facts.sign(size) or 1) * size),) if 0 in facts.signs(size) else ()


def vanishing_coefficients(expr: Expr, x: Expr, facts: Facts) -> Iterator[Expr]:
    """The coefficients of x whose being 0 is not negligible, as k in kx is for a count or a given symbol k."""
    for coefficient in _coefficients_of(x, expr):
        for factor in vanishing_factors(coefficient, facts):
            symbols, is_flat_somewhere = symbols_in(factor), holds(factor, Indicator, Kinked, Cases, Ceiling)
            if symbols <= facts.given or is_flat_somewhere or any(facts.range_of(y).has_atoms for y in symbols):
                yield factor


def _coefficients_of(x: Expr, expr: Expr) -> Iterator[Expr]:
    """Whatever takes some of the x out of expr by being 0: k in kx, in e^(kx) and in x^k, and k - 1 in k^x."""
    for statistic, coefficient in statistics(expr, x).items():
        yield from [coefficient] if statistic is not ONE else []
        for factor in Mul.make_args(statistic):
            for arg in factor.args if not isinstance(factor, Binder) else ():
                if x in symbols_in(arg):
                    yield from _coefficients_of(x, arg)
                elif factor.is_Pow:
                    yield from [arg, arg - 1] if arg is factor.base else [arg]


def exponents_of_zero(expr: Expr, at: Substitution, facts: Facts) -> list[Expr]:
    """The exponents, perhaps negative, of the bases that are 0 at a point. 0^k is finite only for k ≥ 0."""
    exponents = [value(each.exp, at) for each in parts_of_kind(expr, Pow) if value(each.base, at) is ZERO]
    return [k for k in exponents if symbols_in(k) and -1 in facts.signs(k)]
