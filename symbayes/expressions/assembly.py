"""SymPy's own sums, products and powers, put together directly.

Its constructors allow for matrices, orders and infinities, and ask about signs at every turn. Where every number is
rational these give the same expressions several times sooner, and tests/test_assembly.py holds them to it.
"""

from __future__ import annotations

from functools import lru_cache
from math import gcd
from typing import Any

from sympy import Add, Basic, Expr, Integer, Mul, Rational, S
from sympy.core.basic import ordering_of_classes

ZERO, ONE, MINUS_ONE = S.Zero, S.One, S.NegativeOne
remembered = lru_cache(maxsize=4096)  # for pure functions of expressions, which the rules call again and again
_RANKS = {name: rank for rank, name in enumerate(ordering_of_classes)}


@remembered
def sympy_order(expr: Any) -> tuple[Any, ...]:
    """A key that sorts as `Basic.compare` does."""
    name, content = type(expr).__name__, expr._hashable_content()
    keys = map(sympy_order, content) if expr.args else content
    return _RANKS.get(name, len(_RANKS)), name, len(content), *keys


@remembered
def assembled(kind: Any, *args: Expr) -> Expr:
    """An Add, a Mul or a Pow of arguments that are in SymPy's order, and that it would not combine."""
    if len(args) < 2:
        return args[0] if args else kind.identity
    expr = Basic.__new__(kind, *args)
    expr.is_commutative = True
    return expr


@remembered
def fraction(p: int, q: int = 1) -> Rational:
    """p/q, for q other than 0."""
    common = gcd(p, q) if q > 0 else -gcd(p, q)
    return Integer(p // common) if q == common else Rational.from_coprime_ints(p // common, q // common)


@remembered
def terms_of(expr: Expr) -> tuple[tuple[tuple[Expr, ...], Rational], ...]:
    """Each term of a sum as its other factors and its coefficient."""
    terms = [term.args if term.is_Mul else (term,) for term in (expr.args if expr.is_Add else (expr,))]
    return tuple([(term[1:], term[0]) if term[0].is_Rational else (term, ONE) for term in terms])


@remembered
def _is_regular(factors: tuple[Expr, ...]) -> bool:
    """Whether a term holds no float or infinity, and is no multiple of a sum that was kept from being distributed."""
    first = factors[0] if factors else ONE
    return not (factors and (first.is_Number or first is S.ComplexInfinity or (first.is_Add and not factors[1:])))


def combination(*pairs: tuple[Rational, Expr]) -> Expr:
    """Σ c · expr, with like terms collected."""
    collected: dict[tuple[Expr, ...], tuple[int, int]] = {}
    for scale, expr in pairs:
        for factors, c in terms_of(expr):
            p, q = scale.p * c.p, scale.q * c.q
            if earlier := collected.get(factors):
                common = gcd(q, earlier[1])
                p, q = p * (earlier[1] // common) + earlier[0] * (q // common), q // common * earlier[1]
            collected[factors] = p, q
    number = collected.pop((), (0, 1))
    if not all(map(_is_regular, collected)):
        return Add(*[scale * expr for scale, expr in pairs])
    terms = [_term(p, q, factors) for factors, (p, q) in collected.items() if p]
    if len(terms) > 1:
        terms.sort(key=sympy_order)
    return assembled(Add, fraction(*number), *terms) if number[0] else assembled(Add, *terms)


def _term(p: int, q: int, factors: tuple[Expr, ...]) -> Expr:
    return assembled(Mul, *factors) if p == q else assembled(Mul, fraction(p, q), *factors)


@remembered
def sum_of(*terms: Expr) -> Expr:
    if len(terms) == 2 and terms[0].is_Integer and terms[1].is_Integer:
        return fraction(terms[0].p + terms[1].p)
    return terms[0] if len(terms) == 1 else combination(*[(ONE, term) for term in terms])


@remembered
def difference(left: Expr, right: Expr) -> Expr:
    return left if right is ZERO else combination((ONE, left), (MINUS_ONE, right))


@remembered
def negative(expr: Expr) -> Expr:
    return fraction(-expr.p, expr.q) if expr.is_Rational else combination((MINUS_ONE, expr))
