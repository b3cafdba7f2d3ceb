"""Conditions as numbers, 1 where they hold and 0 where they do not; and the functions that switch on them."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

import sympy
from flint import arb
from sympy import Add, Expr

from symbayes.errors import ProblemError
from symbayes.expressions.assembly import difference, negative, sum_of, terms_of
from symbayes.expressions.core import (
    INFINITY,
    ONE,
    ZERO,
    Equal,
    Indicator,
    Label,
    Leaf,
    Node,
    Substitution,
    is_infinite,
    product,
    symbols_in,
    value,
)
from symbayes.numeric import balls


class Inequality(Indicator):
    strict: bool

    @classmethod
    def of(cls, left: Expr, right: Expr) -> Expr:
        if left == right:
            return ZERO if cls.strict else ONE
        if is_infinite(left) or is_infinite(right):
            return ONE if right is INFINITY or left is -INFINITY else ZERO
        if (left.is_Add or right.is_Add) and (both := set(Add.make_args(left)) & set(Add.make_args(right))):
            return cls.of(difference(left, sum_of(*both)), difference(right, sum_of(*both)))
        if isinstance(left, Label) or isinstance(right, Label):
            raise ProblemError("Labels have no order, so they cannot be compared with < or >. Use = or !=.")
        if symbols_in(left) or symbols_in(right) or (sign := balls.sign_of(difference(right, left))) is None:
            return cls(left, right)
        return ONE if sign > 0 or (sign == 0 and not cls.strict) else ZERO

    def switches(self) -> list[Expr]:
        return [self.args[1] - self.args[0]]

    def plain(self, left: Expr, right: Expr) -> Expr:
        return sympy.Piecewise((1, left < right if self.strict else left <= right), (0, True))


class Less(Inequality):
    strict = True

    @staticmethod
    def ball(left: arb, right: arb) -> arb:
        return balls.ONE if left < right else balls.ZERO


class AtMost(Inequality):
    strict = False

    @staticmethod
    def ball(left: arb, right: arb) -> arb:
        return balls.ZERO if left > right else balls.ONE


_RELATIONS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "<": Less,
    "<=": AtMost,
    "=": Equal,
    ">": lambda left, right: Less(right, left),
    ">=": lambda left, right: AtMost(right, left),
    "!=": lambda left, right: Not(Equal(left, right)),
}


class Compound(Node):
    """A node that stands for simpler ones, and is kept to be shown."""

    def meaning(self) -> Expr:
        raise NotImplementedError

    def value(self, at: Substitution) -> Expr:
        return value(self.meaning(), at)

    def compiled(self, x: Expr | None, at: balls.Point) -> balls.Compiled:
        return balls.compiled(self.meaning(), x, at)


class Comparison(Compound):
    """a < b <= c as it was typed: the relations, then the operands."""

    def links(self) -> list[Expr]:
        pairs = zip(self.args[0].content, pairwise(self.args[1:]), strict=True)
        return [_RELATIONS[relation](*pair) for relation, pair in pairs]

    def meaning(self) -> Expr:
        return Both(*self.links())

    def switches(self) -> list[Expr]:
        return [right - left for left, right in pairwise(self.args[1:])]


def compare(*chain: Expr | int | str) -> Expr:
    """compare(0, "<", x, "<=", 1)"""
    return Comparison(Leaf(chain[1::2]), *chain[::2])


class Both(Node):
    ball = staticmethod(balls.multiply)

    @classmethod
    def of(cls, *conditions: Expr) -> Expr:
        return product(*conditions)


class Not(Node):
    @classmethod
    def of(cls, condition: Expr) -> Expr:
        if isinstance(condition, Inequality):
            return (AtMost if condition.strict else Less)(*reversed(condition.args))
        return 1 - condition

    @staticmethod
    def ball(condition: arb) -> arb:
        return 1 - condition


class Either(Compound):
    def meaning(self) -> Expr:
        return Not(Both(*map(Not, self.args)))


class Cases(Node):
    """`then if condition else otherwise`. Only the branch that applies is evaluated."""

    def value(self, at: Substitution) -> Expr:
        then, condition, otherwise = self.args
        condition = value(condition, at)
        if condition.is_Number:
            return value(then if condition else otherwise, at)
        then, otherwise = value(then, at), value(otherwise, at)
        return then if then == otherwise else Cases(then, condition, otherwise)

    def compiled(self, x: Expr | None, at: balls.Point) -> balls.Compiled:
        condition = balls.compiled(self.args[1], x, at)
        if not callable(condition):
            return balls.compiled(self.args[2 if condition.is_zero() else 0], x, at)
        then, otherwise = (balls.function(branch, x, at) for branch in self.args[::2])
        return lambda t: otherwise(t) if condition(t).is_zero() else then(t)

    def plain(self, then: Expr, condition: Expr, otherwise: Expr) -> Expr:
        return sympy.Piecewise((then, sympy.piecewise_fold(sympy.Eq(condition, 1)).simplify()), (otherwise, True))


class Kinked(Node):
    """A function with two formulas, and a kink where one gives way to the other."""

    def cases(self) -> Cases:
        raise NotImplementedError

    @classmethod
    def of(cls, *args: Expr) -> Expr:
        node = cls(*args)
        decided = node.cases().value({})
        return node if isinstance(decided, Cases) else decided

    def switches(self) -> list[Expr]:
        return self.cases().args[1].switches()


class Abs(Kinked):
    ball = staticmethod(abs)

    @classmethod
    def of(cls, u: Expr) -> Expr:
        return super().of(negative(u) if all(c.p < 0 for _, c in terms_of(u)) else u)

    def cases(self) -> Cases:
        return Cases(self.args[0], AtMost(0, self.args[0]), -self.args[0])

    def plain(self, u: Expr) -> Expr:
        return sympy.Abs(u)


class Max(Kinked):
    ball = staticmethod(arb.max)

    def cases(self) -> Cases:
        return Cases(self.args[1], AtMost(*self.args), self.args[0])

    def plain(self, *args: Expr) -> Expr:
        return sympy.Max(*args)


class Min(Kinked):
    ball = staticmethod(arb.min)

    def cases(self) -> Cases:
        return Cases(self.args[0], AtMost(*self.args), self.args[1])

    def plain(self, *args: Expr) -> Expr:
        return sympy.Min(*args)


class Delta(Node):
    """Dirac's δ(u): a unit mass where u = 0."""

    @classmethod
    def of(cls, u: Expr) -> Expr:
        return ZERO if not symbols_in(u) and balls.sign_of(u) else cls(u)

    @staticmethod
    def ball(u: arb) -> arb:
        return arb.nan() if u.contains(0) else balls.ZERO

    def plain(self, u: Expr) -> Expr:
        return sympy.DiracDelta(u)


class Mixture(Node):
    """A sum of weighted densities, which must not be multiplied out: each term is a kernel to be recognised."""

    is_sum = True
    ball = staticmethod(balls.add)

    @classmethod
    def of(cls, *terms: Expr) -> Expr:
        weights: dict[Expr, Expr] = {}
        for weight, rest in (term.as_coeff_Mul() for term in terms):
            weights[rest] = weights.get(rest, ZERO) + weight
        kept = [product(weight, rest) for rest, weight in weights.items() if weight is not ZERO]
        return cls(*kept) if kept[1:] and any(map(symbols_in, kept)) else sum_of(*kept)

    def plain(self, *terms: Expr) -> Expr:
        return sum_of(*terms)
