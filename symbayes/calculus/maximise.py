"""The global maximum of a function of one variable: stationary points, ends and kinks, compared."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from flint import arb
from sympy import Add, Expr, Integer, Mul, Pow, Tuple

from symbayes.algebra.derivative import derivative, log_derivative
from symbayes.algebra.facts import Facts, Range, above_zero
from symbayes.algebra.product import Product, product_of
from symbayes.algebra.rational import (
    TooLarge,
    all_coefficients,
    coefficients,
    degree_in,
    is_zero,
    polynomial,
    ring_of,
    univariate,
)
from symbayes.algebra.signs import NEGATIVE, POSITIVE
from symbayes.algebra.simplify import complexity, logarithm, simplify
from symbayes.algebra.solve import roots
from symbayes.algebra.vanishing import unless_flat
from symbayes.calculus.pieces import Piece, split
from symbayes.calculus.places import turns, vanishes_toward
from symbayes.calculus.series import ratio_of
from symbayes.errors import Unsolved
from symbayes.expressions.assembly import MINUS_ONE, fraction, negative, sum_of
from symbayes.expressions.binders import Binder, DerivativeOf, IntegralOf
from symbayes.expressions.conditions import Less, Mixture, compare
from symbayes.expressions.core import (
    INFINITY,
    ONE,
    ZERO,
    holds,
    is_infinite,
    parts_of_kind,
    power,
    product,
    quotient,
    symbols_in,
    value,
)
from symbayes.expressions.functions import Ceiling, Tan, floor
from symbayes.expressions.held import Approximate, At, Constant, Over, times
from symbayes.expressions.notation import enclosed, joined
from symbayes.numeric import balls, survey
from symbayes.steps import Claim, NoAnswer, Step, Table

_ROWS = 8
_LONG_SLOPE, _SHORT_DEGREE = 45, 60
_FAINT = 1e-4  # of the greatest height: lower peaks need not be listed


@dataclass(frozen=True)
class Maximum:
    at: Expr
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Candidate:
    at: Expr
    kind: str
    height: arb
    formula: Expr


def maximise(objective: Expr, x: Expr, span: Range, facts: Facts, word: str = "density") -> Maximum:
    """Where a positive function is greatest. Raises NoAnswer where no single point is; `word` names it in the prose."""
    pieces = split(objective, x, span, facts)
    if not pieces or any(piece.guards for piece in pieces):
        raise Unsolved("the place of the maximum depends on how the symbols compare; state that in the `given` line")
    search = _Search(objective, x, span, facts, word)
    if span.integer:
        return search.among_integers(pieces)
    may_have_two_peaks = holds(objective, Mixture) and pieces[0].is_in_numbers(x)
    simple = len(pieces) == 1 and not may_have_two_peaks
    return (search.on_one_piece(pieces[0]) if simple else None) or search.by_comparison(pieces)


@dataclass
class _Search:
    objective: Expr
    x: Expr
    span: Range
    facts: Facts
    word: str

    def __post_init__(self) -> None:
        self.steps: list[Step] = []
        self.reached = balls.ZERO  # the greatest height that was seen, which the maximum must match

    def step(
        self, claim: Claim, reason: str, left: Expr | None, right: Expr | None, facts: Facts, **details: object
    ) -> Step:
        conditions = details.pop("conditions", ())
        details |= {"x": self.x, "what": self.word}
        return Step(claim, reason, left, right, details, facts, (self.x,), conditions)  # type: ignore[arg-type]

    def conclusion(self, reason: str, *points: Expr, facts: Facts | None = None, **details: object) -> Step:
        whole = (facts or self.facts).within(self.x, self.span)
        return self.step(Claim.MAXIMISES, reason, self.objective, Tuple(*points), whole, **details)

    def found(self, point: Expr, reason: str, facts: Facts | None = None, **details: object) -> Maximum:
        return Maximum(point, (*self.steps, self.conclusion(reason, point, facts=facts, **details)))

    def unbounded(self, reason: str, end: Expr) -> NoAnswer:
        whole = self.facts.within(self.x, self.span)
        return NoAnswer(*self.steps, self.step(Claim.UNBOUNDED, reason, self.objective, end, whole, end=end))

    def flat(self, piece: Piece) -> NoAnswer:
        where = enclosed("[]", piece.lo, piece.hi)
        return NoAnswer(
            *self.steps,
            self.step(Claim.SIGN, "flat", DerivativeOf(piece.formula, self.x, 1), ZERO, piece.facts, range=where),
        )

    def _slope(self, piece: Piece) -> tuple[Product, Expr]:
        kernel = product_of(piece.formula, piece.facts).split(self.x)[1]
        try:
            terms = Add.make_args(log_derivative(kernel.expr(), self.x))
        except Unsolved:
            return kernel, DerivativeOf(logarithm(kernel), self.x, 1)  # by differences
        return kernel, sum_of(
            *[term if holds(term, IntegralOf) else product_of(term, piece.facts).expr() for term in terms]
        )

    def on_one_piece(self, piece: Piece) -> Maximum | None:
        """The textbook argument: the derivative of the logarithm keeps one sign, or falls through 0 once."""
        x, facts = self.x, piece.facts
        kernel, slope = self._slope(piece)
        numbers_only = symbols_in(slope) | symbols_in(piece.lo) | symbols_in(piece.hi) <= {x}
        if holds(slope, IntegralOf, DerivativeOf):
            return None
        if is_zero(slope):
            raise self.flat(piece)
        shown = DerivativeOf(logarithm(kernel), x, 1)
        self.steps.append(self.step(Claim.EQUAL, "log-derivative", shown, slope, facts))
        if sign := facts.sign(slope):
            return self._at_an_end(piece, kernel, slope, sign)
        conditions = () if numbers_only else self._for_an_interior_peak(piece, slope)
        facts = facts.assuming(*conditions).within(x, Range(piece.lo, piece.hi))
        zeros = roots(slope, x, facts)
        zeros = zeros and [zero for zero in zeros if zero not in (piece.lo, piece.hi)]
        if not numbers_only and zeros and len(zeros) == 2 and self._has_polynomial_slope(slope, facts):
            zeros = [zero for zero in zeros if self._is_falling(slope, zero, facts)]
        curvature = sum_of(*[product_of(term, facts).expr() for term in Add.make_args(derivative(slope, x))])
        concave = bool(zeros) and facts.signs(curvature) == NEGATIVE
        # A continuous slope with one zero, at which it is falling, is positive before it and negative after.
        may_bend = not (concave or numbers_only) and _is_continuous(slope, facts)
        bends_down = concave or (may_bend and any(self._is_falling(slope, zero, facts) for zero in zeros or ()))
        if not zeros or zeros[1:] or not (bends_down or self._falls_through(piece, slope, zeros[0], facts)):
            if numbers_only:
                if complexity(slope) > _LONG_SLOPE:  # it would fill the page, and show nothing
                    self.steps.pop()
                return None
            raise Unsolved("the stationary points have no closed form in these symbols")
        [peak] = zeros
        is_placed = not bends_down or (not numbers_only and self._has_polynomial_slope(slope, facts))
        inside = [] if is_placed else [Less(piece.lo, peak), Less(peak, piece.hi)]
        conditions += self._assumable([facts.decide(each) for each in inside])
        equations = joined("iff", *_equations(slope, x), compare(x, "=", peak))
        self.steps.append(
            self.step(Claim.SOLVES, "stationary", slope, Tuple(peak), facts, shown=equations, conditions=conditions)
        )
        facts = facts.assuming(*conditions)
        where = enclosed("()", piece.lo, piece.hi)
        if concave:
            self.steps.append(
                self.step(Claim.SIGN, "concave", curvature, -ONE, facts, curvature=curvature, range=where)
            )
        return self.found(peak, "global-maximum" if concave else "sign-change", facts)

    def _at_an_end(self, piece: Piece, kernel: Product, slope: Expr, sign: int) -> Maximum:
        end, where = piece.hi if sign > 0 else piece.lo, enclosed("()", piece.lo, piece.hi)
        strictly = self._assumable(list(unless_flat(slope, self.x, piece.facts)))
        reason, facts = "rising" if sign > 0 else "falling", piece.facts.assuming(*strictly)
        self.steps.append(self.step(Claim.SIGN, reason, slope, Integer(sign), facts, range=where, conditions=strictly))
        if is_infinite(end):
            raise self.unbounded("runs-off", end)
        if symbols_in(kernel.expr()) | symbols_in(end) <= {self.x}:
            endless = not self._height_at_end(kernel.expr(), end, -sign).is_finite()
        else:
            vanishing = [k for base, k in kernel.powers.items() if is_zero(value(base, {self.x: end}))]
            endless = any(piece.facts.sign(k) == -1 for k in vanishing)
        if endless:
            raise self.unbounded("unbounded", end)
        return self.found(end, "at-an-end", self.facts.assuming(*strictly), end=end)

    def _has_polynomial_slope(self, slope: Expr, facts: Facts) -> bool:
        top = _numerator(slope, facts)
        return top is not None and len(coefficients(top, self.x, 2) or ()) > 1

    def _for_an_interior_peak(self, piece: Piece, slope: Expr) -> tuple[Expr, ...]:
        """Where the slope's numerator is linear or quadratic, it has one root inside if it is positive at lo and
        negative at hi.
        """
        if not self._has_polynomial_slope(slope, piece.facts):
            return ()
        found = all_coefficients(_numerator(slope, piece.facts), self.x)
        gaps = []
        for end, side in ((piece.lo, ONE), (piece.hi, MINUS_ONE)):
            far = found[-1] if end is INFINITY or len(found) % 2 else negative(found[-1])
            there = (
                far if is_infinite(end) else sum_of(*[product(c, power(end, Integer(j))) for j, c in enumerate(found)])
            )
            powers = product_of(gap := product(side, there), piece.facts).powers.items()
            unsure = product(*[b for b, k in powers if k.is_Integer and k.p % 2 and piece.facts.signs(b) != POSITIVE])
            sign = piece.facts.sign(simplify(quotient(gap, unsure), piece.facts)) if gap is not ZERO else 0
            gaps.append(piece.facts.decide(above_zero(product(fraction(sign), unsure))) if sign else ZERO)
        return self._assumable(gaps)

    def _assumable(self, conditions: list[Expr]) -> tuple[Expr, ...]:
        if not all(condition is not ZERO and symbols_in(condition) <= self.facts.given for condition in conditions):
            raise Unsolved("whether the maximum is inside the range or at an end could not be settled")
        return tuple(condition for condition in conditions if condition is not ONE)

    def _is_falling(self, slope: Expr, zero: Expr, facts: Facts) -> bool:
        if (top := _numerator(slope, facts)) is None:
            return False
        return facts.sign(simplify(value(derivative(top, self.x), {self.x: zero}), facts)) == -1

    def _falls_through(self, piece: Piece, slope: Expr, zero: Expr, facts: Facts) -> bool:
        """Whether the slope is positive before its only zero and negative after it."""
        if (symbols_in(slope) | symbols_in(piece.lo) | symbols_in(piece.hi)) - {self.x} and self._has_polynomial_slope(
            slope, facts
        ):
            return True  # by the conditions at the ends
        sides = [facts.within(self.x, span).sign(slope) for span in (Range(piece.lo, zero), Range(zero, piece.hi))]
        return sides == [1, -1]

    def _height_at_end(self, formula: Expr, end: Expr, inward: int) -> arb:
        if holds(formula, IntegralOf) and is_infinite(end):
            return balls.ZERO  # a density given by an integral: its peaks are bracketed by lower values on both sides
        order = None if holds(formula, IntegralOf) else survey.order_at(formula, self.x, end, inward)
        if order and (growth := survey.trend(order)):
            return arb.pos_inf() if growth > 0 else balls.ZERO
        if order is None and is_infinite(end) and vanishes_toward(formula, self.x, end):
            return balls.ZERO
        with balls.precision(128 if holds(formula, IntegralOf) else 600):
            near = arb(2) ** (-60 if holds(formula, IntegralOf) else -250)
            return balls.function(formula, self.x)(
                (-inward / near if is_infinite(end) else balls.ball(end) + inward * near).mid()
            )

    def _height(self, formula: Expr, point: Expr) -> arb:
        with balls.precision(128 if holds(formula, IntegralOf) else 320):
            return balls.function(formula, self.x)(balls.ball(point).mid())

    def _stationary(self, piece: Piece, slope: Expr) -> list[Expr]:
        facts = piece.facts.within(self.x, Range(piece.lo, piece.hi))
        if self.x not in symbols_in(slope) or piece.lo == piece.hi:
            return []
        if (
            not holds(slope, IntegralOf, DerivativeOf)
            and (zeros := roots(slope, self.x, facts, numerical=True)) is not None
        ):
            return [zero for zero in zeros if zero not in (piece.lo, piece.hi)]
        found = turns(piece.formula, self.x, piece.lo, piece.hi, _FAINT)
        if not self.span.integer:
            self.reached = max(self.reached, found.reached)
        return found.peaks

    def _numbers_only(self, pieces: list[Piece]) -> list[Piece]:
        """The pieces without the symbolic or numerical constant that they may share."""
        factors = [f for f in Mul.make_args(pieces[0].formula) if self.x not in symbols_in(f)]
        shared = Mul(*[f for f in factors if symbols_in(f) or holds(f, Binder, Constant)])
        bare = [Piece(piece.formula / shared, piece.lo, piece.hi, piece.facts) for piece in pieces]
        if not all(piece.is_in_numbers(self.x) for piece in bare):
            raise Unsolved("which candidate for the maximum is highest depends on the symbols")
        return bare

    def by_comparison(self, pieces: list[Piece]) -> Maximum:
        candidates, level = [], []
        for piece in self._numbers_only(pieces):
            slope = _slope_of_a_polynomial(piece.formula, self.x) or self._slope(piece)[1]
            for zero in self._stationary(piece, slope):
                candidates.append(Candidate(zero, "stationary-point", self._height(piece.formula, zero), piece.formula))
            for end, inward in ((piece.lo, 1), (piece.hi, -1)):
                kind = "end" if end in (pieces[0].lo, pieces[-1].hi) else "kink"
                candidates.append(Candidate(end, kind, self._height_at_end(piece.formula, end, inward), piece.formula))
            level += (
                [(piece, candidates[-1].height)]
                if not holds(slope, IntegralOf, DerivativeOf) and is_zero(slope)
                else []
            )
        best = max((candidate.height for candidate in candidates), key=arb.mid)
        for piece, height in level:
            if _ties(height, best):
                raise self.flat(piece)
        return self._highest(candidates, "compare")

    def _highest(self, candidates: list[Candidate], reason: str) -> Maximum:
        if any(candidate.height.is_nan() for candidate in candidates):
            raise Unsolved("the function could not be evaluated at a candidate for the maximum")
        by_point: dict[Expr, Candidate] = {}
        for candidate in sorted(candidates, key=lambda c: c.height.mid()):
            if not candidate.height.is_finite():
                raise self.unbounded("runs-off" if is_infinite(candidate.at) else "unbounded", candidate.at)
            by_point[candidate.at] = candidate
        ranked = sorted(by_point.values(), key=lambda candidate: candidate.height.mid(), reverse=True)
        winners = [candidate for candidate in ranked if _ties(candidate.height, ranked[0].height)]
        if not ranked[0].height > 0 or self.reached > ranked[0].height * (1 + 1e-9):
            raise Unsolved("the function could not be evaluated near its maximum")
        if endless := [winner for winner in winners if is_infinite(winner.at)]:
            raise self.unbounded("runs-off", endless[0].at)
        shown = sorted((c for c in ranked[:_ROWS] if not is_infinite(c.at)), key=lambda c: balls.enclose(c.at, 5).mid())
        with balls.precision():
            heights = [Approximate.from_ball(c.height / ranked[0].height) if c.height > 0 else ZERO for c in shown]
        rows = tuple((c.at, c.kind, ONE if c in winners else h) for c, h in zip(shown, heights, strict=True))
        if len(rows) == 1 and rows[0][1] in ("stationary-point", "kink"):
            return self.found(shown[0].at, "only-kink" if rows[0][1] == "kink" else "only-peak", peak=shown[0].at)
        table = Table((self.x, "candidate", "relative-height"), rows)
        self.steps.append(Step(Claim.REMARK, reason, details={"table": table, "x": self.x, "what": self.word}))
        points = sorted((winner.at for winner in winners), key=lambda point: balls.enclose(point, 5).mid())
        if points[1:]:
            raise NoAnswer(*self.steps, self.conclusion("tied", *points, points=points))
        return self.found(points[0], "highest")

    def among_integers(self, pieces: list[Piece]) -> Maximum:
        """The function rises while f(k + 1) / f(k) > 1, so a maximum is at an end or next to where that ratio crosses
        1.
        """
        x, first = self.x, pieces[0]
        ratio = (
            ratio_of(product_of(first.formula, first.facts).split(x)[1], x, first.facts) if len(pieces) == 1 else None
        )
        if ratio and len(ratio.upper) + len(ratio.lower) <= 12 and first.lo != first.hi:
            shown, facts = (
                simplify(ratio.at(x), first.facts),
                first.facts.within(x, Range(first.lo, first.hi - 1, True)),
            )
            quotient = Over(At(first.formula, x, x + 1), first.formula)
            self.steps.append(self.step(Claim.EQUAL, "ratio", quotient, shown, facts, hidden=True, ratio=shown))
            if shown is ONE:
                raise self.flat(first)
            if facts.signs(shown - 1) == NEGATIVE:
                return self.found(first.lo, "ratio-below-one", end=first.lo)
            if symbols_in(shown) - {x}:
                return self._by_ratio(first, shown, facts)
            with suppress(Unsolved):
                return self._by_ratio(first, shown, facts)
        candidates = []
        for piece in self._numbers_only(pieces):
            slope = self._slope(piece)[1]
            if piece.hi - piece.lo < 40:
                points = [piece.lo + j for j in range(piece.hi - piece.lo + 1)]
            else:
                near = [floor(zero) + j for zero in self._stationary(piece, slope) for j in (-1, 0, 1, 2)]
                ends = [piece.lo, piece.lo + 1, piece.hi - 1, piece.hi]
                points = [point for point in ends + near if piece.lo <= point <= piece.hi]
            for point in points:
                inward = 1 if point == piece.lo else -1
                height = (
                    self._height_at_end(piece.formula, point, inward)
                    if is_infinite(point)
                    else self._height(piece.formula, point)
                )
                candidates.append(
                    Candidate(point, "end" if point in (piece.lo, piece.hi) else "inner-value", height, piece.formula)
                )
        return self._highest(candidates, "compare-integers")

    def _by_ratio(self, piece: Piece, ratio: Expr, facts: Facts) -> Maximum:
        found = coefficients(top, self.x, 1) if (top := _numerator(ratio - 1, facts)) is not None else None
        if not found or len(found) < 2 or facts.sign(found[1]) != -1:
            raise Unsolved("the place of the maximum has no closed form in these symbols")
        crossing = simplify(-found[0] / found[1], facts)
        inside = self._assumable([facts.decide(Less(piece.lo - 1, crossing)), facts.decide(Less(crossing, piece.hi))])
        if facts.is_integer(crossing) or (
            not symbols_in(crossing) and balls.sign_of(Ceiling.of(crossing) - crossing) != 1
        ):
            raise Unsolved("two neighbouring values are tied")
        conditions = (*inside, *[compare(Ceiling(crossing), "!=", crossing)] * bool(symbols_in(crossing)))
        return self.found(
            Ceiling.of(crossing),
            "ratio-crosses-one",
            self.facts.assuming(*inside),
            crossing=crossing,
            conditions=conditions,
        )


def _slope_of_a_polynomial(formula: Expr, x: Expr) -> Expr | None:
    """The derivative of a mixture of short polynomials, whose roots can then be isolated exactly."""
    if not isinstance(formula, Mixture) or not 0 < (degree_in(total := sum_of(*formula.args), x) or 0) <= _SHORT_DEGREE:
        return None
    found = univariate(total, x)
    return polynomial(found[0].derivative(), x) if found else None


def _is_continuous(slope: Expr, facts: Facts) -> bool:
    poles = [each.base for each in parts_of_kind(slope, Pow) if not facts.positive(each.exp)]
    return all(map(facts.strict_sign, poles)) and not holds(slope, Tan, Ceiling)


def _ties(a: arb, b: arb) -> bool:
    with balls.precision(320):
        return bool(a.overlaps(b) or abs(a - b) <= abs(b) * 1e-40)


def _numerator(slope: Expr, facts: Facts) -> Expr | None:
    """A polynomial with the sign of the slope."""
    try:
        ring = ring_of(slope)
        top, bottom = map(ring.expr, ring.fraction(slope))
    except TooLarge:
        return None
    return product(fraction(sign), top) if (sign := facts.sign(bottom)) else None


def _equations(slope: Expr, x: Expr) -> list[Expr]:
    """slope = 0, and for two fractions the same cross-multiplied: 7/θ - 5/(1 - θ) = 0 is 7(1 - θ) = 5θ."""
    equations = [compare(slope, "=", 0)]
    if slope.is_Add and len(slope.args) == 2:
        first, second = sorted(slope.args, key=lambda term: term.as_coeff_Mul()[0].p < 0)
        (a, b), (c, d) = (_as_fraction(term, x) for term in (first, negative(second)))
        if b is not ONE or d is not ONE:
            equations.append(compare(times(a, d), "=", times(c, b)))
    return equations


def _as_fraction(term: Expr, x: Expr) -> tuple[Expr, Expr]:
    below = [f for f in Mul.make_args(term) if f.is_Pow and f.exp.is_Integer and f.exp.p < 0 and x in symbols_in(f)]
    return quotient(term, product(*below)), quotient(ONE, product(*below))
