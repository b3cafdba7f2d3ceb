"""Distribution functions and quantiles."""

from __future__ import annotations

from itertools import count, pairwise

from flint import arb
from sympy import Add, Expr, Integer, Symbol, Tuple

from symbayes.algebra.facts import Range, is_numerical
from symbayes.algebra.simplify import complexity, simplify
from symbayes.algebra.solve import ordered, roots
from symbayes.calculus.integrals import is_symmetric
from symbayes.calculus.integrate import integrate
from symbayes.calculus.kernels import Kernel, NormalKernel, StudentKernel
from symbayes.calculus.series import Series
from symbayes.errors import ProblemError, Unsolved
from symbayes.expressions.binders import IntegralOf, SumOf
from symbayes.expressions.conditions import AtMost, Less, compare
from symbayes.expressions.core import (
    HALF,
    INFINITY,
    ONE,
    ZERO,
    Label,
    holds,
    is_infinite,
    parts_of_kind,
    symbols_in,
    value,
)
from symbayes.expressions.functions import Probability, Probit, StudentCDF, written_out
from symbayes.expressions.held import Approximate, Named, dot, plus, root, times
from symbayes.expressions.notation import Subscript, applied, joined, probability
from symbayes.inference.densities import with_range
from symbayes.inference.law import Law
from symbayes.inference.results import Result, worked_out
from symbayes.limits import check_time
from symbayes.numeric import balls, estimates, quadrature, survey
from symbayes.steps import Chain, Claim, Line, Step, remark

_SHORT = 14  # a distribution function this short is found without a special one
_LONGEST_QUANTILE = 45  # a longer closed form says less than its decimal
_SCANNED = 3_000_000


def _given(law: Law) -> tuple[Expr, ...]:
    return law.name.args[2].args


def require_numbers(law: Law, *others: Expr) -> None:
    every = [
        law.smooth if law.masses is None else ZERO,
        law.span.lo,
        law.span.hi,
        *law.atoms,
        *law.atoms.values(),
        *others,
    ]
    if any(symbols_in(each) - {law.x} for each in every):
        raise Unsolved("the equation has no closed solution in these symbols; give them values for a numerical one")


def quantile(law: Law, level: Expr) -> Result:
    """The smallest value at which the distribution function reaches the level."""
    if any(isinstance(v, Label) for v in law.masses or ()):
        raise ProblemError(
            f"The values of {law.x} are labels, not numbers, so it has no quantiles. Ask for posterior, map or P(...)."
        )
    name = Subscript(Symbol("q"), level)
    result = _discrete(law, level, name) if law.span.discrete else _continuous(law, level, name)
    return result.preceded_by(*law.steps)


def _at_most(law: Law, point: Expr) -> Expr:
    return probability(compare(law.x, "<=", point), given=_given(law))


def _discrete(law: Law, level: Expr, name: Expr) -> Result:
    if law.masses is not None:
        values, totals = [], []
        for v in sorted(law.masses) if all(v.is_Rational for v in law.masses) else ordered(list(law.masses), law.facts):
            values.append(v)
            totals.append(law.masses[v])
            if len(law.masses) <= 300 and _reaches(Add(*totals), level, law):
                break
        else:
            with balls.precision(256):
                running, target = balls.ZERO, balls.ball(level)
                k = next(k for k, mass in enumerate(totals) if reached(running := running + balls.ball(mass), target))
            values, totals = values[: k + 1], totals[: k + 1]
        sums = [(v, simplify(Add(*totals[: k + 1]), law.facts)) for k, v in list(enumerate(values))[-2:]]
    else:
        require_numbers(law, level)
        k = _first_integer(law, level)
        sums = [(j, _cumulative(law, j)) for j in (k - 1, k) if j >= law.span.lo]
    point = sums[-1][0]
    shown = [compare(_at_most(law, v), *_with_decimal(total), "<" if v != point else ">=", level) for v, total in sums]
    steps = [
        Step(
            Claim.SIGN,
            "discrete-quantile" * (k == 0),
            total - level,
            ONE if v == point else -ONE,
            {"shown": line, "level": level, "weak": True},
            law.facts,
        )
        for k, ((v, total), line) in enumerate(zip(sums, shown, strict=True))
    ]
    return Result(name, point, tuple(steps))


def _with_decimal(total: Expr) -> list[Expr | str]:
    """= total, and ≈ its decimal where a reader could not compare it by eye."""
    plain = symbols_in(total) or (total.is_Rational and total.q <= 1000)
    return ["=", total] if plain else ["=", total, "=", Approximate.from_ball(balls.enclose(total, 8))]


def reached(total: arb, level: arb) -> bool:
    """Whether a probability is at least the level. The two count as equal where they agree to 30 digits."""
    if not total < level and not total >= level and not total.rad() < 1e-30:
        raise Unsolved("the distribution function could not be worked out to enough digits")
    return not total < level


def _reaches(total: Expr, level: Expr, law: Law) -> bool:
    if (sign := law.facts.sign(total - level)) is None:
        raise Unsolved("where the distribution function reaches the level depends on the symbols")
    return sign >= 0


def _cumulative(law: Law, k: Expr) -> Expr:
    tails = law.standard.tails(k) if isinstance(law.standard, Series) and k != law.span.hi else None
    return tails[0] if tails else SumOf(law.density, law.x, law.span.lo, k)


def _first_integer(law: Law, level: Expr) -> Expr:
    """By bisection where the distribution function has a closed form, and otherwise by adding term after term."""
    if is_infinite(law.span.lo):
        raise Unsolved("the support has no least value to count from")
    lo, t = int(law.span.lo), Symbol("the quantile")
    closed = law.standard.tails(t) if isinstance(law.standard, Series) else None
    long = closed is None and not (law.span.hi - lo < 20_000) and len(law.pieces) == 1
    cdf = closed[0] if closed else None
    if long:
        try:
            cdf = integrate(law.density, law.x, Range(law.span.lo, t, True), law.facts.within(t, law.span)).value
        except Unsolved:
            cdf = None
    with balls.precision(192):
        target = balls.ball(level)
        if cdf is None or (holds(cdf, SumOf) and t in symbols_in(next(iter(parts_of_kind(cdf, SumOf))))):
            f, total = balls.function(law.density, law.x), balls.ZERO
            for k in range(lo, lo + _SCANNED):
                check_time()
                if reached(total := total + f(arb(k)), target):
                    return Integer(k)
            raise Unsolved(f"the quantile lies beyond the first {_SCANNED:,} values")
        f = balls.function(cdf, t)

        def short(k: int) -> bool:
            return bool(k < law.span.hi and not reached(f(arb(k)), target))

        below, above = lo - 1, next(lo + 2**j - 1 for j in count() if not short(lo + 2**j - 1))
        while above - below > 1:
            middle = (below + above) // 2
            below, above = (middle, above) if short(middle) else (below, middle)
        return Integer(above)


def gaps_in(law: Law) -> list[Expr]:
    """Where each stretch of no probability begins, between two parts of a continuous law."""
    if law.span.discrete or len(law.pieces) + len(law.atoms) < 2:
        return []
    if any(piece.guards for piece in law.pieces):
        raise Unsolved("the distribution function depends on how the symbols compare")
    ends = dict.fromkeys([*law.atoms, *(piece.hi for piece in law.pieces)])
    return [
        end
        for end in ends
        if end != law.span.hi
        and not any(
            law.facts.at_most(piece.lo, end) and law.facts.decide(Less(end, piece.hi)) is ONE for piece in law.pieces
        )
    ]


def is_met_in_a_gap(law: Law, level: Expr) -> bool:
    """Whether the distribution function stays at the level over a stretch."""
    signs = [law.facts.signs(law.integral(AtMost.of(law.x, start)).value - level) for start in gaps_in(law)]
    if any(0 in each and each != {0} for each in signs):
        raise Unsolved("where the distribution function reaches the level depends on the symbols")
    return {0} in signs


def distribution_function(law: Law, t: Expr, level: Expr) -> tuple[Expr, Range, list[Line]]:
    """F(t) on the piece in which it reaches the level, that piece, and the lines that find F."""
    x, facts = law.x, law.facts
    if isinstance(law.standard, Kernel):
        closed = written_out(simplify(value(below := law.standard.below(t)), facts.within(t, law.span)))
        named = Line(below, f"cdf-{law.standard.name}", {"family": law.notation})
        is_elementary = holds(below, Probability) and not holds(closed, Probability) and complexity(closed) < _SHORT
        return closed, law.span, [Line(closed, "antiderivative")] if is_elementary else [named, Line(closed)]
    if law.components and all(isinstance(c.standard, Kernel) and c.span[:2] == law.span[:2] for _, c in law.components):
        shown = plus(*[dot(weight, c.standard.below(t)) for weight, c in law.components])  # type: ignore[union-attr]
        return value(shown), law.span, [Line(shown, "components")]
    if law.cdf is not None:
        formula = law.cdf(t)
        return formula, law.span, [Line(formula, "swap")]
    if any(piece.guards for piece in law.pieces):
        raise Unsolved("the distribution function depends on how the symbols compare")
    before = ZERO
    cuts = ordered(
        list(dict.fromkeys([*law.atoms, *[e for p in law.pieces for e in (p.lo, p.hi) if not is_infinite(e)]])), facts
    )
    spans = [Range(a, b) for a, b in pairwise(dict.fromkeys([law.span.lo, *cuts, law.span.hi]))]
    for span in spans:
        before += law.atoms.get(span.lo, ZERO)
        if before is not ZERO and _reaches(before, level, law):
            return before, Range(span.lo, span.lo), []
        if span is spans[-1] and span.hi not in law.atoms:
            break
        mass = integrate(law.smooth, x, span, facts, numerical=True).value
        if _reaches(before + mass, level, law):
            break
        before += mass
    else:
        return ONE, Range(law.span.hi, law.span.hi), []
    worked = integrate(law.smooth, x, Range(span.lo, t), facts.within(t, span), numerical=True)
    before = simplify(before, facts)
    return before + worked.value, span, list(worked.inside(lambda shown: plus(before, shown)))


def is_standardised(law: Law) -> bool:
    """Whether its quantiles are looked up for a standard normal or Student's variable, and then rescaled."""
    kernel = law.standard
    return type(kernel) is NormalKernel or (
        isinstance(kernel, StudentKernel) and kernel.df.is_Rational and kernel.df > 2
    )


def standard_quantile(law: Law, level: Expr) -> tuple[Expr, Expr, Expr, list[Step]]:
    """The centre, the standard variable's quantile and the scale; and the steps that find that quantile."""
    kernel = law.standard
    if isinstance(kernel, NormalKernel):
        return kernel.mean, Probit(level), root(kernel.variance), []
    assert isinstance(kernel, StudentKernel)
    t = _unused_point(law)
    if symbols_in(level):
        raise Unsolved("the equation has no closed solution in these symbols; give them values for a numerical one")
    gap, whole = StudentCDF(kernel.df, t) - level, survey.Stretch(arb.neg_inf(), arb.pos_inf())
    with balls.precision():
        point = Approximate.from_ball(survey.increasing_root(balls.function(gap, t), whole, balls.ZERO, balls.ONE, 56))
    shown = joined("iff", compare(StudentCDF(kernel.df, t), "=", level), compare(t, "=", point))
    solved = Step(Claim.SOLVES, "student-quantile", gap, Tuple(point), {"shown": shown}, law.facts, (t,))
    return kernel.mean, point, root(simplify(kernel.width / kernel.df, law.facts)), [solved]


def _by_standardising(law: Law, level: Expr, name: Expr) -> Result:
    """The centre plus the standard variable's quantile times the scale."""
    if level is HALF:
        return _by_symmetry(law, centre_of(law), name)
    centre, multiplier, scale, steps = standard_quantile(law, level)
    shown = plus(centre, times(multiplier, scale))
    point = simplify(value(shown), law.facts)
    check = Step(Claim.EQUAL, "", IntegralOf(law.label, law.x, -INFINITY, point), level, facts=law.facts)
    line = Line(shown, "" if steps else "normal-quantile", substeps=(check,))
    return Result(
        name, point, (*steps, *Chain(Named(name, point), law.facts).through([line]).steps), None if steps else shown
    )


def _unused_point(law: Law) -> Expr:
    return next(s for letter in ("t", "q", "u", "t0") if (s := Symbol(letter)) not in law.facts.ranges and s != law.x)


def _continuous(law: Law, level: Expr, name: Expr) -> Result:
    x, facts = law.x, law.facts
    if is_standardised(law):
        return _by_standardising(law, level, name)
    if level is HALF and (centre := centre_of(law)) is not None:
        return _by_symmetry(law, centre, name)
    t = _unused_point(law)
    cdf, span, lines = distribution_function(law, t, level)
    if span.lo == span.hi:
        return Result(name, span.lo, (remark("quantile-at-mass", level=level, point=span.lo),))
    inside, f_name = facts.within(t, span), applied(Symbol("F"), t)
    chain = (
        Chain(Named(f_name, cdf), inside, [t])
        .equals(IntegralOf(law.label, x, law.span.lo, t), "cdf", level=level)
        .through(lines)
    )
    finding = with_range(chain.steps, t, span if span[:2] != law.span[:2] else None)
    solutions = None if is_numerical(cdf) else roots(cdf - level, t, inside)
    if solutions and len(solutions) == 1 and (symbols_in(solutions[0]) or complexity(solutions[0]) < _LONGEST_QUANTILE):
        point = solutions[0]
    else:
        require_numbers(law, level)
        point = _numerical_quantile(law, cdf - level, t, span)
        near = balls.as_rational(balls.enclose(point)).limit_denominator(1000) if level is HALF else None
        if near is not None and _is_centre(law, near):
            return _by_symmetry(law, near, name)
    equation = joined("iff", compare(f_name, "=", level), compare(t, "=", point))
    solved = Step(
        Claim.SOLVES,
        "solve-numerically" if isinstance(point, Approximate) else "solve",
        cdf - level,
        Tuple(point),
        {"shown": equation},
        inside,
        (t,),
    )
    return Result(name, point, (*finding, solved))


def centre_of(law: Law) -> Expr | None:
    """The centre of a symmetric density."""
    standard = law.standard
    if isinstance(standard, Kernel) and standard.symmetric:
        return standard.mean if hasattr(standard, "mean") else (law.span.lo + law.span.hi) / 2
    centre = ZERO if is_infinite(law.span.lo) or is_infinite(law.span.hi) else (law.span.lo + law.span.hi) / 2
    return centre if _is_centre(law, centre) else None


def _is_centre(law: Law, point: Expr) -> bool:
    lo, hi = law.span.lo, law.span.hi
    if law.atoms or law.pieces[1:] or not (lo == -hi == -INFINITY or lo + hi == 2 * point):
        return False
    return is_symmetric(law.density, law.x, point, 1, hi - point)


def _by_symmetry(law: Law, centre: Expr, name: Expr) -> Result:
    check = Step(Claim.EQUAL, "", IntegralOf(law.label, law.x, law.span.lo, centre), HALF, facts=law.facts)
    return worked_out(name, centre, [Line(centre, "median-by-symmetry", {"x": law.x}, substeps=(check,))], law.facts)


def _numerical_quantile(law: Law, gap: Expr, t: Expr, span: Range) -> Expr:
    for bits in (balls.BITS, 4 * balls.BITS):  # the terms may cancel
        with balls.precision(bits), estimates.recorded() as record:
            stretch = survey.Stretch(balls.ball(span.lo).mid(), balls.ball(span.hi).mid())
            start, step = _in_the_bulk(law, stretch)
            found = survey.increasing_root(
                balls.function(gap, t), stretch, start, step, 40 if is_numerical(gap) else 56
            )
        if found.is_finite() and (found.contains(0) or balls.certain_digits(found) > (7 if record.estimated else 9)):
            break
    if not found.is_finite():
        raise Unsolved("the quantile could not be found to enough digits")
    return Approximate.from_ball(found)


def _in_the_bulk(law: Law, stretch: survey.Stretch) -> tuple[arb, arb]:
    """A position from which to look for a quantile, and a first step. A poor one only costs time."""
    if not any(law.x in symbols_in(part) for part in parts_of_kind(law.smooth, IntegralOf, SumOf)):
        marks = survey.Landscape(law.smooth, law.x, {}).landmarks(stretch.lo, stretch.hi, {})
        if tops := quadrature.bulk(balls.function(law.smooth, law.x), stretch, marks):
            top = max(tops, key=lambda peak: peak.mass)
            return top.at, max(top.width, balls.ONE / 1024)
    return balls.ZERO, balls.ONE
