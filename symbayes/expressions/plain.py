"""From the engine's nodes to plain SymPy, for the people who take an answer away."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import sympy
from sympy import Expr

from symbayes.expressions.conditions import Comparison
from symbayes.expressions.core import WRITABLE, Equal, Indicator, Label, Node, digits_of, parts, symbols_in
from symbayes.numeric import balls


class Held(Expr):
    """An exact number that is too large to write out, or that SymPy cannot evaluate. `sympy.N` gives its digits."""

    is_commutative = True
    is_number = True
    is_real = True

    @property
    def free_symbols(self) -> set[Expr]:
        return set()

    def _eval_subs(self, old: Expr, new: Expr) -> Expr:
        return self

    def _eval_evalf(self, bits: int) -> sympy.Float:
        digits = int(bits * 0.30103) + 3
        return balls.as_float(balls.enclose(self.args[0], digits), digits)

    def compiled(self, x: Expr | None, at: balls.Point) -> balls.Compiled:
        return balls.compiled(self.args[0], x, at)

    def _sympystr(self, printer: Any) -> str:
        printable = not any(part.is_Rational and digits_of(part) > WRITABLE for part in parts(self))
        return f"Held({printer.doprint(self.args[0]) if printable else str(self.evalf(15)) + '...'})"

    def _latex(self, printer: Any) -> str:
        return printer.doprint(self.evalf(15)) + r"\ldots"


class OuterSum(sympy.Sum):
    """A sum of sums, which is written out as soon as its limits are numbers.

    SymPy would first work the inner sum with the outer index as a symbol, and then it may lose terms.
    """

    def __new__(cls, body: Expr, *limits: Any) -> Expr:
        *inner, (k, lo, hi) = limits
        if lo.is_Integer and hi.is_Integer and hi - lo < 10_000:
            term = cls(body, *inner) if inner else body
            return sympy.Add(*[term.subs(k, j) for j in range(lo, hi + 1)])
        return super().__new__(cls, body, *limits)


def plain(expr: Expr) -> Expr:
    """expr in SymPy's own functions, with each number that they cannot cope with Held."""
    converted = _converted(expr)
    return Held(expr) if converted is None else converted


def _converted(expr: Expr) -> Expr | None:
    if isinstance(expr, Label):
        return sympy.Symbol(expr.content)
    if not expr.args:
        return None if expr.is_Rational and digits_of(expr) > WRITABLE else expr
    if hasattr(expr, "meaning"):
        return _converted(expr.meaning())
    if expr.is_Mul and (flags := [f for f in expr.args if isinstance(f, Indicator)]):
        # Outside its condition the formula may be undefined, and 0 times that is not 0 to SymPy.
        formula = plain(sympy.Mul(*[f for f in expr.args if f not in flags]))
        return sympy.Piecewise((formula, sympy.And(*map(plain_condition, flags))), (0, True))
    args: list[Any] = [_converted(arg) for arg in expr.args]
    if any(arg is None for arg in args):
        if not symbols_in(expr):
            return None
        args = [Held(old) if new is None else new for old, new in zip(expr.args, args, strict=True)]
    if expr.is_Pow and args[1].is_Rational and args[0].is_number and _length(args[0]) * abs(args[1]) > WRITABLE:
        return None
    result = expr.plain(*args) if isinstance(expr, Node) else expr.func(*args)
    if result is None or _length(result) > WRITABLE:
        return expr if symbols_in(expr) else None
    return result


def _length(expr: Expr) -> float:
    return max((digits_of(part) for part in parts(expr) if part.is_Rational), default=0)


def plain_condition(condition: Expr) -> Any:
    """An indicator as a SymPy relation."""
    if isinstance(condition, Comparison):
        pairs = zip(condition.args[0].content, pairwise(map(plain, condition.args[1:])), strict=True)
        return sympy.And(*[sympy.Rel(*pair, "==" if relation == "=" else relation) for relation, pair in pairs])
    relation = "==" if isinstance(condition, Equal) else "<" if condition.strict else "<="
    return sympy.Rel(*map(plain, condition.args), relation).canonical
