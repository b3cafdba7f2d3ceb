"""Derivatives, without the cost of SymPy's assumptions."""

from sympy import Add, Expr

from symbayes.algebra.rational import linear
from symbayes.errors import Unsolved
from symbayes.expressions.assembly import MINUS_ONE, difference, sum_of
from symbayes.expressions.binders import IntegralOf, SampleMax, SampleProduct, SampleSum, SumOf
from symbayes.expressions.conditions import Cases, Kinked, Mixture
from symbayes.expressions.core import (
    ONE,
    ZERO,
    Indicator,
    is_infinite,
    parts_of_kind,
    power,
    product,
    symbols_in,
    value,
)
from symbayes.expressions.functions import Function, GammaRatio, Log, Polygamma


def derivative(expr: Expr, x: Expr) -> Expr:
    """d expr / dx, between the kinks."""
    if expr.is_Symbol and expr == x:
        return ONE
    if x not in symbols_in(expr) or isinstance(expr, Indicator):
        return ZERO
    if expr.is_Add or isinstance(expr, Mixture):
        return sum_of(*[derivative(term, x) for term in expr.args])
    if expr.is_Mul:
        varying = [k for k, factor in enumerate(expr.args) if x in symbols_in(factor)]
        return sum_of(*[product(*expr.args[:k], derivative(expr.args[k], x), *expr.args[k + 1 :]) for k in varying])
    if expr.is_Pow:
        base, exponent = expr.args
        through_base = product(exponent, power(base, difference(exponent, ONE)), derivative(base, x))
        return sum_of(through_base, product(expr, _through_the_exponent(expr, x)))
    if isinstance(expr, Log):
        return log_derivative(expr.args[0], x)
    if isinstance(expr, GammaRatio | SampleProduct):
        return expr * log_derivative(expr, x)
    if isinstance(expr, Function) and not any(x in symbols_in(arg) for arg in expr.args[:-1]):
        return product(expr.slope(), derivative(expr.args[-1], x))
    if isinstance(expr, Kinked | Cases):
        then, condition, otherwise = (expr if isinstance(expr, Cases) else expr.cases()).args
        return Cases(derivative(then, x), condition, derivative(otherwise, x))
    if isinstance(expr, SampleSum) and not isinstance(expr, SampleMax):
        term, (each, size) = derivative(expr.body, x), expr.args[1:]
        if size.is_Symbol and x in symbols_in(term) and (line := linear(term, each)):  # Σ (a xᵢ + b) = a Σ xᵢ + n b
            return line[0] * SampleSum(each, each, size) + size * line[1]
        return SampleSum(term, each, size)
    if isinstance(expr, IntegralOf | SumOf) and not _switches_on(expr.body, x):  # Leibniz's rule
        ends = [(end, sign) for end, sign in zip(expr.args[2:4], (-1, 1), strict=True) if not is_infinite(end)]
        moved = [sign * value(expr.body, {expr.bound: end}) * derivative(end, x) for end, sign in ends if end.has(x)]
        return Add(type(expr)(derivative(expr.body, x), *expr.args[1:4]), *moved)
    raise Unsolved("the derivative of a special function with respect to its parameter is needed")


def _through_the_exponent(raised: Expr, x: Expr) -> Expr:
    base, exponent = raised.args
    return product(Log.of(base), derivative(exponent, x)) if x in symbols_in(exponent) else ZERO


def _switches_on(expr: Expr, x: Expr) -> bool:
    return any(x in symbols_in(indicator) for indicator in parts_of_kind(expr, Indicator))


def log_derivative(expr: Expr, x: Expr) -> Expr:
    """d log(expr) / dx, factor by factor, so that no large power is ever multiplied out."""
    if x not in symbols_in(expr):
        return ZERO
    if expr.is_Mul:
        return sum_of(*[log_derivative(factor, x) for factor in expr.args])
    if expr.is_Pow:
        base, exponent = expr.args
        return sum_of(product(exponent, log_derivative(base, x)), _through_the_exponent(expr, x))
    if isinstance(expr, GammaRatio):
        return sum_of(*[k * Polygamma(0, z) * derivative(z, x) for z, k in expr.gammas()])
    if isinstance(expr, SampleProduct):
        return SampleSum(log_derivative(expr.body, x), *expr.args[1:])
    return product(derivative(expr, x), power(expr, MINUS_ONE))
