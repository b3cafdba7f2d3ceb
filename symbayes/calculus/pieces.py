"""Splitting a range at the breakpoints of a formula, so that no indicator or kink is left on any piece."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cmp_to_key
from itertools import islice, pairwise

from sympy import Expr, Mul, Pow, S, Symbol

from symbayes.algebra.facts import Facts, Range, gap_of
from symbayes.algebra.product import product_of
from symbayes.algebra.rational import degree_in, linear
from symbayes.algebra.simplify import simplify
from symbayes.algebra.solve import ordered, roots
from symbayes.algebra.vanishing import vanishing_coefficients
from symbayes.calculus.places import crossings
from symbayes.errors import Unsolved
from symbayes.expressions.binders import Binder
from symbayes.expressions.conditions import AtMost, Cases, Inequality, Kinked, Less
from symbayes.expressions.core import (
    INFINITY,
    ONE,
    ZERO,
    Equal,
    by_name,
    holds,
    is_infinite,
    is_undefined,
    parts_of_kind,
    product,
    symbols_in,
    value,
)
from symbayes.expressions.functions import Ceiling, Log, floor
from symbayes.limits import check_time
from symbayes.numeric import balls


@dataclass(frozen=True)
class Piece:
    """formula, for x from lo to hi, where the other symbols meet the guards."""

    formula: Expr
    lo: Expr
    hi: Expr
    facts: Facts  # with x in (lo, hi), and the guards assumed
    guards: tuple[Expr, ...] = ()

    @property
    def guard(self) -> Expr:
        return product(*self.guards)

    def is_in_numbers(self, x: Expr) -> bool:
        return symbols_in(self.formula) | symbols_in(self.lo) | symbols_in(self.hi) <= {x}


def split(expr: Expr, x: Expr, span: Range, facts: Facts) -> list[Piece]:
    """The pieces on which expr is not 0, from left to right."""
    outer = [f for f in Mul.make_args(expr) if isinstance(f, Inequality) and x not in symbols_in(f)]
    facts = facts.assuming(*outer).within(x, span.between(span.lo, span.hi))
    done, pending = [], [Piece(expr, span.lo, span.hi, facts)]
    while pending:
        check_time()
        piece = pending.pop()
        if piece.formula is ZERO:
            continue
        if (switch := _first_switch(piece.formula, x, facts.given)) is None:
            done.append(piece)
            continue
        then, condition, otherwise = switch.cases().args if isinstance(switch, Kinked) else (ONE, switch, ZERO)
        if any(x in symbols_in(ceiling) for ceiling in parts_of_kind(condition, Ceiling)):
            plain = Cases(then, _without_ceiling(condition, x, piece.facts), otherwise)
            pending.append(replace(piece, formula=value(piece.formula, {switch: value(plain)})))
            continue
        if isinstance(switch, Equal) and x not in symbols_in(gap := simplify(gap_of(switch), piece.facts)):
            pending.append(replace(piece, formula=value(piece.formula, {switch: Equal.of(gap, ZERO)})))
            continue
        if (coefficient := _vanishing_coefficient(condition, x, piece)) is not None:
            pending += _by_its_sign(coefficient, piece)
            continue
        found: list[Piece] = []
        for guards, lo, hi, truth in _regions(condition, x, piece, span.integer):
            formula = value(piece.formula, {switch: then if truth else otherwise})
            if formula is not ZERO:
                found += _clipped(piece, formula, guards, lo, hi, x, span)
        pending += reversed(found)
    return _merged(done, x, span)


def _vanishing_coefficient(condition: Expr, x: Expr, piece: Piece) -> Expr | None:
    """A coefficient of x in the condition that needs a case of its own for being 0."""
    if symbols_in(condition) == {x} or piece.facts.decide(condition).is_Number:
        return None
    for each in vanishing_coefficients(gap_of(condition), x, piece.facts):
        if {Less(0, each), Less(each, 0), Equal(each, 0)}.isdisjoint(piece.guards):
            return each
    return None


def _by_its_sign(coefficient: Expr, piece: Piece) -> list[Piece]:
    """The piece in up to three cases. Where the coefficient is 0, that is put into the formula."""
    at_zero = {coefficient: ZERO}
    if coefficient.is_Add:
        lines = [(y, linear(coefficient, y)) for y in by_name(symbols_in(coefficient))]
        at_zero = next(({y: -line[1] / line[0]} for y, line in lines if line and line[0].is_Rational), {})
    if not at_zero or is_undefined(formula := value(piece.formula, at_zero)):
        raise Unsolved("a condition cannot be solved for the variable")
    sides = [side for side in (Less(coefficient, 0), Less(0, coefficient)) if piece.facts.decide(side) is not ZERO]
    return [
        replace(piece, formula=formula, guards=(*piece.guards, Equal(coefficient, 0))),
        *[replace(piece, facts=piece.facts.assuming(side), guards=(*piece.guards, side)) for side in sides],
    ]


def _without_ceiling(condition: Expr, x: Expr, facts: Facts) -> Expr:
    """⌈u⌉ ≤ k exactly when u ≤ ⌊k⌋, and ⌈u⌉ ≥ k exactly when u > ⌈k⌉ - 1."""
    [ceiling, *others] = [each for each in parts_of_kind(condition, Ceiling) if x in symbols_in(each)]
    marker, u = Symbol("the ceiling"), ceiling.args[0]
    gap = value(condition.args[1] - condition.args[0], {ceiling: marker})
    line = None if others or x in symbols_in(gap) else linear(gap, marker)
    if line is None or not (side := facts.strict_sign(line[0])):
        raise Unsolved("a condition cannot be solved for the variable")
    k = -line[1] / line[0]
    up, down = (k, k) if facts.is_integer(k) else (Ceiling.of(k), floor(k))
    if isinstance(condition, Equal):
        return product(Less.of(up - 1, u), AtMost.of(u, down))
    if side > 0:
        return Less.of(down if condition.strict else up - 1, u)
    return AtMost.of(u, up - 1 if condition.strict else down)


def _first_switch(expr: Expr, x: Expr, given: frozenset[Expr]) -> Expr | None:
    """An innermost condition on x. Indicators that are whole factors come first, as they narrow the range at once."""
    if x not in symbols_in(expr) or isinstance(expr, Binder) or not holds(expr, Inequality, Equal, Kinked):
        return None
    for arg in sorted(
        expr.args, key=lambda arg: (not isinstance(arg, Inequality | Equal), len(symbols_in(arg) - given))
    ):
        if (switch := _first_switch(arg, x, given)) is not None:
            return switch
    return expr if isinstance(expr, Inequality | Equal | Kinked) else None


Choice = tuple[tuple[Expr, ...], Expr]  # guards, and the end that applies under them
Region = tuple[tuple[Expr, ...], Expr, Expr, bool]  # guards, lo, hi, and whether the condition holds there


def _regions(condition: Expr, x: Expr, piece: Piece, integer: bool) -> list[Region]:
    facts, gap = piece.facts, condition.args[1] - condition.args[0]
    if (decided := facts.decide(condition)).is_Number:
        return [((), piece.lo, piece.hi, decided is ONE)]
    if isinstance(condition, Equal) and not integer:
        _require_isolated_roots(gap, x, facts)
        return [((), piece.lo, piece.hi, False)]
    if (line := linear(gap, x)) and facts.sign(line[0]) is None and not isinstance(condition, Equal):
        root = simplify(-line[1] / line[0], facts)
        return [
            (guards, lo, hi, truth)
            for guards, rising in (((Less(0, line[0]),), True), ((Less(line[0], 0),), False))
            for _, lo, hi, truth in _around([root], [not rising, rising], condition, facts, integer)
        ]
    if line:
        cuts, rising = [simplify(-line[1] / line[0], facts)], facts.sign(line[0]) == 1
        truths = [not rising, rising]
    else:
        cuts = _cuts(gap, x, piece)
        truths = [_sign_between(gap, x, a, b, facts) == 1 for a, b in pairwise([piece.lo, *cuts, piece.hi])]
    return _around(cuts, [truth and not isinstance(condition, Equal) for truth in truths], condition, facts, integer)


def _require_isolated_roots(gap: Expr, x: Expr, facts: Facts) -> None:
    """An equation has no probability if it holds at single points, but √(x²) = x holds on a whole stretch."""
    if degree_in(gap, x) is not None:
        return
    is_analytic = not any(
        x in symbols_in(part.args[0]) and facts.sign(base) is None
        for part in parts_of_kind(gap, Pow, Log)
        if not (part.is_Pow and part.exp.is_Integer)
        for base in product_of(part.args[0], facts).powers
    )
    points = islice(facts.points(symbols_in(gap)), 3)
    if not is_analytic or all(balls.enclose(gap, 1, point, 256).contains(0) for point in points):
        raise Unsolved("an equation may hold over a whole range")


def _cuts(gap: Expr, x: Expr, piece: Piece) -> list[Expr]:
    """The zeros and poles of the gap."""
    facts, found = piece.facts, []
    for base, k in product_of(gap, facts).powers.items():
        if x in symbols_in(base) and not facts.positive(base):
            zeros = roots(base, x, facts, numerical=True)
            found += _numerical_roots(base, x, piece) if zeros is None else zeros
            if not k.is_Rational:
                raise Unsolved("a condition cannot be solved for the variable")
    ends = () if facts.range_of(x).integer else (piece.lo, piece.hi)  # among the integers an end is a value itself
    return ordered([cut for cut in dict.fromkeys(found) if cut not in ends], facts)


def _numerical_roots(expr: Expr, x: Expr, piece: Piece) -> list[Expr]:
    if symbols_in(expr) | symbols_in(piece.lo) | symbols_in(piece.hi) != {x}:
        raise Unsolved("a condition cannot be solved for the variable")
    ends = [end for end in (piece.lo, piece.hi) if end.is_Integer and balls.sign_of(value(expr, {x: end})) == 0]
    return [*crossings(expr, x, piece.lo, piece.hi), *ends]


def _sign_between(gap: Expr, x: Expr, a: Expr, b: Expr, facts: Facts) -> int | None:
    if not symbols_in(gap) - {x} and not symbols_in(a) and not symbols_in(b):
        inside = (ZERO if is_infinite(b) else b - 1) if is_infinite(a) else a + 1 if is_infinite(b) else (a + b) / 2
        return balls.sign_of(value(gap, {x: inside}))
    if (sign := facts.within(x, Range(a, b)).sign(gap)) is not None:
        return sign
    # The gap has no zero between the cuts, so its sign at any one point is its sign throughout.
    outside = [
        point for point in (a + 1, b - 1, (a + b) / 2, 2 * a, b / 2) if not point.has(INFINITY, -INFINITY, S.NaN)
    ]
    for point in outside:
        between = all(is_infinite(end) or facts.positive(side * (point - end)) for end, side in ((a, 1), (b, -1)))
        if between and (sign := facts.sign(simplify(value(gap, {x: point}), facts))) is not None:
            return sign
    raise Unsolved("a condition cannot be solved for the variable")


def _around(cuts: list[Expr], truths: list[bool], condition: Expr, facts: Facts, integer: bool) -> list[Region]:
    """The regions between the cuts. Among the integers a cut may be a value itself, where the two sides are equal."""
    if not integer:
        return [((), a, b, truth) for (a, b), truth in zip(pairwise([-INFINITY, *cuts, INFINITY]), truths, strict=True)]
    regions: list[Region] = []
    lo, at_cut = -INFINITY, not isinstance(condition, Less)
    for cut, truth, following in zip(cuts, truths, truths[1:], strict=False):
        up, down = (cut, cut) if facts.is_integer(cut) else (Ceiling.of(cut), floor(cut))
        if truth == at_cut or following == at_cut:
            last = down if truth == at_cut else up - 1
            regions.append(((), lo, last, truth))
            lo = last + 1
        else:
            regions += [((), lo, up - 1, truth), ((), up, down, at_cut)]
            lo = down + 1
    return [*regions, ((), lo, INFINITY, truths[-1])]


def _clipped(
    piece: Piece, formula: Expr, guards: tuple[Expr, ...], lo: Expr, hi: Expr, x: Expr, span: Range
) -> Iterator[Piece]:
    """The piece cut down to (lo, hi): a case for each order of the ends that the facts leave open."""
    facts, inside = piece.facts.assuming(*guards), AtMost if span.integer else Less
    starts: list[Choice]
    ends: list[Choice]
    if span.integer and lo == hi:
        starts = [((AtMost(piece.lo, lo), AtMost(lo, piece.hi)), lo)]
        ends = [((), hi)]
    else:
        starts = [((AtMost(lo, piece.lo),), piece.lo), ((Less(piece.lo, lo),), lo)]
        ends = [((AtMost(piece.hi, hi),), piece.hi), ((Less(hi, piece.hi),), hi)]
    for start_guards, a in _possible(starts, facts):
        for end_guards, b in _possible(ends, started := facts.assuming(*start_guards)):
            narrowed = started.assuming(*end_guards)
            if (wide := narrowed.decide(inside(a, b))) is not ZERO:
                open_guards = (*guards, *start_guards, *end_guards, *([] if wide is ONE else [wide]))
                within = narrowed.assuming(wide).within(x, span.between(a, b))
                if (symbols_in(a) or symbols_in(b)) and not span.integer:  # the old ends may not follow from the new
                    within = within.assuming(Less(span.lo, x), Less(x, span.hi))
                yield Piece(formula, a, b, within, piece.guards + open_guards)


def _possible(choices: list[Choice], facts: Facts) -> list[Choice]:
    if len(choices) == 2 and facts.at_most(*choices[1][0][0].args):  # equal ends need no case of their own
        return [((), choices[1][1])]
    decided = [(tuple(g for guard in guards if (g := facts.decide(guard)) is not ONE), end) for guards, end in choices]
    return [(guards, end) for guards, end in decided if ZERO not in guards]


def _merged(pieces: list[Piece], x: Expr, span: Range) -> list[Piece]:
    """Neighbours with the same formula, joined."""
    if all(not symbols_in(piece.lo) for piece in pieces):
        pieces.sort(key=cmp_to_key(lambda p, q: int(Less.of(q.lo, p.lo) - Less.of(p.lo, q.lo))))
    merged: list[Piece] = []
    for piece in pieces:
        last = merged[-1] if merged else None
        if last and (last.formula, last.guards, last.hi + int(span.integer)) == (piece.formula, piece.guards, piece.lo):
            facts = piece.facts.within(x, span.between(last.lo, piece.hi))
            merged[-1] = Piece(piece.formula, last.lo, piece.hi, facts, piece.guards)
        else:
            merged.append(piece)
    return merged
