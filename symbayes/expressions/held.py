"""Arithmetic as it is written on the page: 1 + 3 stays 1 + 3, and 2(1 - θ) is not multiplied out."""

from __future__ import annotations

from fractions import Fraction

from flint import arb
from sympy import Expr

from symbayes.expressions.assembly import fraction, negative, sum_of
from symbayes.expressions.conditions import Cases, Compound
from symbayes.expressions.core import (
    HALF,
    ONE,
    ZERO,
    Indicator,
    Leaf,
    Node,
    Substitution,
    parts_of_kind,
    power,
    product,
    quotient,
    replaced,
    symbols_in,
    value,
)
from symbayes.expressions.functions import Exp
from symbayes.numeric import balls


class Decimal(Node):
    """A number typed with a decimal point, and shown so."""

    @classmethod
    def of(cls, number: Expr) -> Expr:
        return number

    @staticmethod
    def ball(number: arb) -> arb:
        return number


def number(digits: str) -> Expr:
    exact = fraction(int(digits)) if digits.isdecimal() else fraction(*Fraction(digits).as_integer_ratio())
    return Decimal(exact) if exact.q > 1 else exact


class Plus(Node):
    is_sum = True
    ball = staticmethod(balls.add)

    @classmethod
    def of(cls, *terms: Expr) -> Expr:
        return sum_of(*terms)


class Minus(Node):
    ball = staticmethod(arb.neg)

    @classmethod
    def of(cls, term: Expr) -> Expr:
        return negative(term)


class Times(Node):
    ball = staticmethod(balls.multiply)

    @classmethod
    def of(cls, *factors: Expr) -> Expr:
        return product(*factors)


class Dot(Times):
    """A product with its dots shown, to keep likelihood · prior apart."""


class Over(Node):
    @classmethod
    def of(cls, numerator: Expr, denominator: Expr) -> Expr:
        return quotient(numerator, denominator)

    @staticmethod
    def ball(numerator: arb, denominator: arb) -> arb:
        return numerator / denominator


class Power(Node):
    ball = staticmethod(balls.raised)

    @classmethod
    def of(cls, base: Expr, exponent: Expr) -> Expr:
        return Exp.of(base.args[0] * exponent) if isinstance(base, Exp) else power(base, exponent)


def root(radicand: Expr) -> Expr:
    return Power(radicand, HALF)


def minus(left: Expr | int, right: Expr | int) -> Expr:
    return left if right is ZERO else Plus(left, Minus(right))


def plus(*terms: Expr) -> Expr:
    kept = [term for term in terms if term is not ZERO]
    return Plus(*kept) if kept[1:] else kept[0] if kept else ZERO


def times(*factors: Expr, kind: type[Times] = Times) -> Expr:
    kept = [factor for factor in factors if factor is not ONE]
    return kind(*kept) if kept[1:] else kept[0] if kept else ONE


def dot(*factors: Expr) -> Expr:
    return times(*factors, kind=Dot)


def over(numerator: Expr, denominator: Expr) -> Expr:
    return numerator if denominator is ONE else Over(numerator, denominator)


def raised(base: Expr, exponent: Expr) -> Expr:
    return base if exponent is ONE or base is ONE else ONE if exponent is ZERO else Power(base, exponent)


def tidied(shown: Expr) -> Expr:
    """Held arithmetic without the clutter that a substitution leaves: 1², 2 · 1, 0 · x and x - (-3)."""
    if not isinstance(shown, Node) or isinstance(shown, (Named, Decimal)):
        return shown
    args = [tidied(arg) for arg in shown.args]
    if isinstance(shown, Times):
        return ZERO if ZERO in args else times(*args, kind=type(shown))
    if isinstance(shown, Over):
        return over(*args)
    if isinstance(shown, Power) and args[0] is ONE:
        return ONE
    if isinstance(shown, Minus) and isinstance(args[0], Minus):
        return args[0].args[0]
    if isinstance(shown, Minus) and args[0].is_Rational and args[0].p <= 0:
        return negative(args[0])
    return plus(*args) if isinstance(shown, Plus) else shown.func(*args)


class At(Node):
    """A formula with a number put in for a symbol, and nothing worked out yet: At(formula, x, number)."""

    def value(self, at: Substitution) -> Expr:
        formula, x, number = self.args
        return value(formula, {**at, x: value(number, at)})

    def in_force(self) -> Expr:
        """The formula with only the case, or the terms, that apply at the number."""
        formula, x, number = self.args
        at = {x: value(number)}
        while isinstance(formula, Cases) and (truth := value(formula.args[1], at)).is_Number:
            formula = formula.args[0 if truth else 2]
        settled = {flag: truth for flag in parts_of_kind(formula, Indicator) if (truth := value(flag, at)).is_Number}
        return tidied(replaced(formula, settled)) if settled else formula

    def symbols(self) -> frozenset[Expr]:
        return symbols_in(self.args[0]) - {self.args[1]} | symbols_in(self.args[2])

    def compiled(self, x: Expr | None, at: balls.Point) -> balls.Compiled:
        formula, bound, number = self.args
        if x in symbols_in(self):
            return lambda t: self.compiled(None, {**at, x: t})
        return balls.ball(formula, {**at, bound: balls.ball(number, at)})


class Named(Compound):
    """A quantity shown by its name, such as p(θ | k = 7), together with what it stands for."""

    def meaning(self) -> Expr:
        return self.args[1]

    def symbols(self) -> frozenset[Expr]:
        return symbols_in(self.args[1])


class Constant(Named):
    """A long constant that keeps its short name, such as Z, through the working."""

    def value(self, at: Substitution) -> Expr:
        return self if symbols_in(self).isdisjoint(at) else super().value(at)

    def plain(self, _: Expr, meaning: Expr) -> Expr:
        return meaning


class Approximate(Node):
    """A number found numerically: a midpoint and a bound on its error."""

    @classmethod
    def from_ball(cls, ball: arb) -> Expr:
        return cls(Leaf(tuple(int(part) for end in (ball.mid(), ball.rad()) for part in end.man_exp())))

    def compiled(self, x: Expr | None, at: balls.Point) -> arb:
        content = self.args[0].content
        return arb(content[:2], content[2:])
