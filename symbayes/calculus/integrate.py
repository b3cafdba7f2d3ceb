"""Integrating or summing over one variable: point masses, then pieces, then the first rule that applies."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from sympy import Expr, Mul

from symbayes.algebra.derivative import derivative
from symbayes.algebra.facts import Facts, Range
from symbayes.algebra.product import product_of
from symbayes.algebra.simplify import simplest, simplify
from symbayes.algebra.solve import roots
from symbayes.algebra.vanishing import not_zero, vanishing_coefficients, vanishing_factors
from symbayes.calculus import antiderivatives, integrals, sums
from symbayes.calculus.pieces import Piece, split
from symbayes.calculus.task import Task, added, binder
from symbayes.errors import Unsolved
from symbayes.expressions.assembly import sum_of
from symbayes.expressions.binders import IntegralOf, SumOf
from symbayes.expressions.conditions import Abs, AtMost, Delta, Inequality, Mixture
from symbayes.expressions.core import ONE, ZERO, holds, parts_of_kind, product, symbols_in, value
from symbayes.expressions.held import times
from symbayes.limits import check_time
from symbayes.steps import Diverges, Line, Worked

_DEEPEST = 5


class NoClosedForm(Unsolved):
    def __init__(self) -> None:
        super().__init__("an integral or a sum has no closed form that the rules can find")


def integrate(expr: Expr, x: Expr, span: Range, facts: Facts, *, depth: int = 0, numerical: bool = False) -> Worked:
    """∫ expr dx over the span, or Σ if it is a range of integers. Raises Diverges where that is not finite.

    With `numerical`, what has no closed form stays in the value as an integral, for quadrature.
    """
    if depth > _DEEPEST:
        raise NoClosedForm
    if any(x in symbols_in(delta) for delta in parts_of_kind(expr, Delta)):
        return _with_point_masses(expr, x, span, facts, depth, numerical)
    try:
        pieces = split(expr, x, span, facts)
    except Unsolved:
        if not numerical:
            raise
        return Worked(binder(expr, x, span))
    # The pieces' facts assume the conditions that are free of x, so those must come back as guards.
    outer = [facts.decide(f) for f in Mul.make_args(expr) if isinstance(f, Inequality) and x not in symbols_in(f)]
    if ZERO in outer:
        return Worked(ZERO, (Line(ZERO),))
    if guards := [guard for guard in outer if guard is not ONE]:
        pieces = [replace(piece, guards=(*guards, *piece.guards)) for piece in pieces]
    results = [_smooth(piece, x, span, depth, numerical) for piece in pieces]
    if len(results) == 1 and not pieces[0].guards and (pieces[0].lo, pieces[0].hi) != (span.lo, span.hi):
        first, *rest = results[0].lines
        if span.integer and pieces[0].lo == pieces[0].hi and rest:
            return Worked(results[0].value, (replace(rest[0], reason="one-term"), *rest[1:]))
        return Worked(results[0].value, (Line(first.shown, "range"), *rest))
    return results[0] if len(results) == 1 else added(results, facts, "split")


def _smooth(piece: Piece, x: Expr, span: Range, depth: int, numerical: bool) -> Worked:
    constant, kernel = product_of(piece.formula, piece.facts).split(x)
    if constant.number is ZERO:
        return Worked(ZERO, (Line(ZERO),))
    factor = simplest(constant, piece.facts)
    task = Task(factor, kernel, x, span.between(piece.lo, piece.hi), piece.facts, integrate, depth)
    try:
        worked = _by_rules(task, numerical).after(Line(times(factor, task.unevaluated), "collect"))
    except Diverges:
        if any(symbols_in(guard) <= piece.facts.given for guard in piece.guards):
            raise Unsolved("whether an integral diverges depends on how the symbols compare") from None
        if holds(factor, IntegralOf, SumOf) and 0 in piece.facts.signs(factor):
            raise Unsolved("an integral diverges unless a factor with no closed form is 0") from None
        raise
    if not piece.guards:
        return worked
    # The lines hold only where the guards do, so only the first and the last can stand in a chain with others.
    result = product(piece.guard, worked.value)
    lines = Line(times(piece.guard, worked.lines[0].shown)), Line(result, conditions=worked.conditions)
    return Worked(result, lines)


def _by_rules(task: Task, numerical: bool) -> Worked:
    for rule in sums.RULES if task.span.integer else integrals.RULES:
        check_time()
        with suppress(Unsolved):
            if worked := rule(task):
                return worked
    antiderivatives.settle_convergence(task)
    if not numerical:
        raise NoClosedForm
    return Worked(task.constant * task.unevaluated)


def _with_point_masses(expr: Expr, x: Expr, span: Range, facts: Facts, depth: int, numerical: bool) -> Worked:
    """∫ f(x) δ(g(x)) dx = Σ f(r) / |g'(r)|, over the roots r of g in the range."""
    factors = Mul.make_args(expr)
    # The δ in the fewest variables goes first: a prior's point mass is then put into a change of variables.
    deltas = [(k, delta) for k, f in enumerate(factors) for delta in parts_of_kind(f, Delta) if x in symbols_in(delta)]
    at, _ = min(deltas, key=lambda pair: len(symbols_in(pair[1]) - facts.given))
    factor, rest = factors[at], Mul(*factors[:at], *factors[at + 1 :])
    if isinstance(factor, Mixture) or factor.is_Add:
        terms = [integrate(rest * term, x, span, facts, depth=depth, numerical=numerical) for term in factor.args]
        return added(terms, facts, "point-masses")
    found = roots(factor.args[0], x, facts.within(x, span)) if isinstance(factor, Delta) and not span.integer else None
    if found is None:
        raise Unsolved("the variable cannot be solved for, in a change of variables")
    outside = product_of(factor.args[0], facts).split(x)[0].expr()  # where this is 0, every x is a root
    divisors = [*vanishing_coefficients(factor.args[0], x, facts), *vanishing_factors(outside, facts)]
    if not all(symbols_in(divisor) <= facts.given for divisor in divisors):
        raise Unsolved("a change of variables would divide by a quantity that may be 0")
    terms = []
    for root in found:
        inside = [facts.decide(AtMost(span.lo, root)), facts.decide(AtMost(root, span.hi))]
        if ZERO not in inside:
            there = facts.assuming(*inside)
            slope = simplify(value(derivative(factor.args[0], x), {x: root}), there)
            terms.append(product(*inside, simplify(there.resolve(value(rest, {x: root}) / Abs.of(slope)), there)))
    total = sum_of(*terms)
    return Worked(total, (Line(total, "point-mass", conditions=tuple(map(not_zero, divisors))),))
