"""Equations in one unknown that have a closed form."""

from __future__ import annotations

from functools import cmp_to_key

from sympy import Expr, Mul, Symbol, pi

from symbayes.algebra.facts import Facts
from symbayes.algebra.product import product_of
from symbayes.algebra.rational import TooLarge, atoms_of, coefficients, polynomial, ring_of, univariate
from symbayes.algebra.signs import NOT_NEGATIVE
from symbayes.algebra.simplify import simplify
from symbayes.errors import Unsolved
from symbayes.expressions.assembly import MINUS_ONE, difference, negative, sum_of, sympy_order
from symbayes.expressions.core import HALF, ONE, ZERO, is_infinite, power, product, quotient, symbols_in, value
from symbayes.expressions.functions import ArcTan, Exp, Log, Phi, Probit, Tan
from symbayes.expressions.held import Approximate
from symbayes.numeric import balls

_UNKNOWN = Symbol("the unknown")


def roots(expr: Expr, x: Expr, facts: Facts, numerical: bool = False) -> list[Expr] | None:
    """Every real root of expr that may lie in the range of x, or None if they have no closed form.

    With `numerical`, the roots of a polynomial of degree 3 or more are isolated and given as balls.
    """
    try:
        found = _roots(expr, x, facts, numerical)
    except TooLarge:
        return None
    if found is None:
        return None
    span, simple = facts.range_of(x), dict.fromkeys(simplify(root, facts) for root in found)
    return [root for root in simple if is_infinite(span.lo) or facts.sign(difference(root, span.lo)) != -1
            if is_infinite(span.hi) or facts.sign(difference(span.hi, root)) != -1]  # fmt: skip


def _roots(expr: Expr, x: Expr, facts: Facts, numerical: bool) -> list[Expr] | None:
    if x not in symbols_in(expr):
        return []
    if found := coefficients(expr, x, 1):
        return [quotient(negative(found[0]), found[1])] if found[1:] else []
    if (peeled := _peeled(expr, ZERO, x, facts, numerical)) is not None:
        return peeled
    holding = [atom for atom in atoms_of(expr) if x in symbols_in(atom)]
    if holding == [x]:
        return _of_fraction(expr, x, facts, numerical)
    inner, rewritten = _in_one_atom(expr, holding, x)
    if inner is None:  # each factor of the numerator may be in one atom, as in (log x - m)/x
        ring = ring_of(expr)
        factors = [ring.expr(factor) for factor, _ in ring.fraction(expr)[0].factor()[1]]
        is_simpler = all(len(atoms_of(factor).intersection(holding)) <= 1 for factor in factors)
        return _all_of([_roots(factor, x, facts, numerical) for factor in factors]) if is_simpler else None
    positive = facts.within(_UNKNOWN, facts.atom_range(inner))
    outer = roots(rewritten, _UNKNOWN, positive, numerical)
    return None if outer is None else _all_of([_peeled(inner, root, x, facts, numerical) for root in outer])


def _all_of(groups: list[list[Expr] | None]) -> list[Expr] | None:
    return None if None in groups else [root for group in groups for root in group or ()]


def _in_one_atom(expr: Expr, holding: list[Expr], x: Expr) -> tuple[Expr | None, Expr]:
    """expr as a rational function of one atom: e^(-x) + e^(-2x) is u + u², and x + √x is u² + u."""
    if len(holding) == 1:
        return holding[0], value(expr, {holding[0]: _UNKNOWN})
    exponents = {atom: atom.args[0] if isinstance(atom, Exp) else atom.as_base_exp()[1] for atom in holding}
    same_kind = all(isinstance(atom, Exp) for atom in holding) or {atom.as_base_exp()[0] for atom in holding} == {x}
    first = exponents[min(holding, key=sympy_order)]
    if not same_kind or not all((k / first).is_Rational for k in exponents.values()):
        return None, expr
    unit = first * sum_of(*[(k / first) * Symbol(f"c{j}") for j, k in enumerate(exponents.values())]).primitive()[0]
    inner = Exp(unit) if x in symbols_in(unit) else power(x, unit)
    return inner, value(expr, {atom: _UNKNOWN ** (k / unit) for atom, k in exponents.items()})


def _peeled(expr: Expr, target: Expr, x: Expr, facts: Facts, numerical: bool) -> list[Expr] | None:
    """The solutions of expr = target, by undoing the outermost operation while only one of its arguments holds x."""
    if expr == x:
        return [target]
    holding = [arg for arg in expr.args if x in symbols_in(arg)]
    if expr.is_Mul and holding[1:] and target is ZERO:
        return _all_of([_peeled(factor, ZERO, x, facts, numerical) for factor in holding])
    if expr.is_Mul and holding[1:]:  # (a/x)^k is stored as a^k x^-k, and (x/(1+x))^k as x^k (1+x)^-k
        constant, kernel = product_of(expr, facts).split(x)
        k = next(iter(kernel.powers.values()), ZERO)
        if kernel.exponent is ZERO and k not in (ONE, -ONE) and all((j / k).is_Integer for j in kernel.powers.values()):
            inner = Mul(*[base ** (j / k) for base, j in kernel.powers.items()])
            if facts.sign(inner) == 1 and facts.sign(scaled := target / constant.expr()) == 1:
                return _roots(inner - power(scaled, 1 / k), x, facts, numerical)
    if len(holding) != 1:
        return None
    [inner] = holding
    targets = _undone(expr, inner, target, facts)
    if targets is None:
        return None
    solved = [_peeled(inner, each, x, facts, numerical) for each in targets]
    if None in solved and not (expr.is_Add or expr.is_Mul):
        solved = [_roots(inner - each, x, facts, numerical) for each in targets]
    return _all_of(solved)


def _undone(expr: Expr, inner: Expr, target: Expr, facts: Facts) -> list[Expr] | None:
    """What the argument `inner` must be for expr to equal the target."""
    if expr.is_Add:
        return [difference(target, difference(expr, inner))]
    if expr.is_Mul:
        return [quotient(target, product(*[factor for factor in expr.args if factor != inner]))]
    if isinstance(expr, Log):
        return [Exp.of(target)]
    if isinstance(expr, Phi):
        return [Probit.of(target)] if facts.positive(target * (1 - target)) else None
    if isinstance(expr, ArcTan):
        return [Tan.of(target)] if facts.positive(pi**2 / 4 - target**2) else None
    if not (expr.is_Pow or isinstance(expr, Exp)):
        return None
    sign = facts.sign(target := simplify(target, facts))
    if isinstance(expr, Exp) or inner != expr.base:
        if not (isinstance(expr, Exp) or facts.sign(expr.base) == 1):
            return None
        scale = ONE if isinstance(expr, Exp) else Log.of(expr.base)
        return None if sign is None else [Log.of(target) / scale] if sign > 0 else []
    k = expr.exp
    if sign == 0:
        return [] if facts.sign(k) == -1 else [ZERO]
    if k is MINUS_ONE:
        return [quotient(ONE, target)]
    if sign is None:
        return None
    size = power(sign * target, 1 / k)
    if k.is_Integer and k.p % 2:
        return [sign * size]
    return [] if sign < 0 else [size] if not k.is_Integer or facts.signs(inner) <= NOT_NEGATIVE else [-size, size]


def _of_fraction(expr: Expr, x: Expr, facts: Facts, numerical: bool) -> list[Expr] | None:
    if fraction := univariate(expr, x):
        factors = [polynomial(factor, x) for factor, _ in fraction[0].factor()[1]]
    else:
        ring = ring_of(expr)
        factors = [ring.expr(factor) for factor, _ in ring.fraction(expr)[0].factor()[1]]
    return _all_of([_of_irreducible(factor, x, facts, numerical) for factor in factors if x in symbols_in(factor)])


def _of_irreducible(factor: Expr, x: Expr, facts: Facts, numerical: bool) -> list[Expr] | None:
    if (found := coefficients(factor, x)) is None:
        return None
    if len(found) == 2:
        return [quotient(negative(found[0]), found[1])]
    if len(found) == 3:
        c, b, a = found
        sign = facts.sign(discriminant := simplify(b**2 - 4 * a * c, facts))
        if sign is None:
            return None
        return [] if sign < 0 else [(-b + side * power(discriminant, HALF)) / (2 * a) for side in (-1, 1)]
    terms = [(k, c) for k, c in enumerate(found) if c is not ZERO]
    if len(terms) == 2:
        return _peeled(factor, ZERO, x, facts, numerical)
    centre = -found[-2] / ((len(found) - 1) * found[-1])
    shifted = coefficients(value(factor, {x: x + centre}), x) or [] if len(found) < 40 else []
    if centre != 0 and shifted and all(c is ZERO for c in shifted[1:-1]):  # such as 4(1 - x)^5 - 3, multiplied out
        return _peeled(shifted[-1] * (x - centre) ** (len(found) - 1) + shifted[0], ZERO, x, facts, numerical)
    if facts.sign(factor) is not None:
        return []
    if len(found) == 5 and found[1] is found[3] is ZERO:
        squares = _of_irreducible(found[0] + found[2] * x + found[4] * x**2, x, facts, numerical)
        return None if squares is None else _all_of([_peeled(x**2, square, x, facts, numerical) for square in squares])
    if not (numerical and (fraction := univariate(factor, x))):
        return None
    with balls.precision(256):
        return [Approximate.from_ball(root.real) for root, _ in fraction[0].complex_roots() if root.imag.is_zero()]


def ordered(points: list[Expr], facts: Facts) -> list[Expr]:
    """The points from left to right."""

    def comparison(a: Expr, b: Expr) -> int:
        if (sign := facts.sign(a - b)) is None:
            raise Unsolved("the order of two points depends on the symbols; state it in the `given` line")
        return sign

    return sorted(points, key=cmp_to_key(comparison))
