"""Credible sets: equal-tailed, and of highest density."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise
from typing import TypeAlias

from flint import arb
from sympy import Expr, Integer, Symbol

from symbayes.algebra.derivative import log_derivative
from symbayes.algebra.facts import Range
from symbayes.algebra.simplify import simplify
from symbayes.algebra.vanishing import unless_flat
from symbayes.calculus.integrate import integrate
from symbayes.calculus.kernels import NormalKernel, StudentKernel
from symbayes.calculus.pieces import Piece
from symbayes.calculus.places import turns
from symbayes.errors import Unsolved
from symbayes.expressions.binders import IntegralOf
from symbayes.expressions.core import holds, symbols_in, value
from symbayes.expressions.held import Approximate, At, minus, plus, times
from symbayes.expressions.notation import Subscript, enclosed, joined
from symbayes.inference.law import Law
from symbayes.inference.quantiles import (
    centre_of,
    is_standardised,
    quantile,
    reached,
    require_numbers,
    standard_quantile,
)
from symbayes.inference.results import Result
from symbayes.numeric import balls, survey
from symbayes.steps import Chain, Claim, NoAnswer, Step, remark

_MOST_RANKED = 200_000
_FAINT = 1e-24  # of the highest density: turns below this are not looked for


def interval(law: Law, level: Expr) -> Result:
    """Half of the rest of the probability in each tail."""
    if is_standardised(law):
        return _about_the_centre(law, level)
    ends = [quantile(law, (1 + side * level) / 2) for side in (-1, 1)]
    steps = [*law.steps, remark("equal-tails", level=level, tail=(1 - level) / 2)]
    steps += [step for step in ends[0].steps if step not in law.steps]
    repeated = {step.right for step in ends[0].steps if step.claim is Claim.EQUAL and step.variables}
    steps += [
        replace(s, reason="")
        for s in ends[1].steps
        if s not in law.steps and not (s.claim is Claim.EQUAL and s.right in repeated)
    ]
    found = enclosed("[]", *[end.value for end in ends])
    meaning = remark("credible-discrete" if law.span.discrete else "credible", x=law.x, level=level)
    return Result(enclosed("[]", *[end.name for end in ends]), found, tuple(steps), after=(meaning,))


def _about_the_centre(law: Law, level: Expr) -> Result:
    """centre ± multiplier × scale, for a normal or Student's variable."""
    levels = [(1 + side * level) / 2 for side in (-1, 1)]
    centre, multiplier, scale, finding = standard_quantile(law, levels[1])
    shown = [minus(centre, times(multiplier, scale)), plus(centre, times(multiplier, scale))]
    ends = [simplify(value(end), law.facts) for end in shown]
    check = Chain(IntegralOf(law.label, law.x, *ends), law.facts).equals(level).steps
    in_numbers = not symbols_in(shown[1])
    details = {"centre": centre, "multiplier": multiplier, "scale": scale}
    name, written = enclosed("[]", *[Subscript(Symbol("q"), each) for each in levels]), enclosed("[]", *shown)
    steps = (
        *law.steps,
        remark("equal-tails", level=level, tail=levels[0]),
        *finding,
        replace(remark("about-the-centre" + "-in-numbers" * in_numbers, **details), substeps=tuple(check)),
    )
    meaning = remark("credible", x=law.x, level=level)
    return Result(name, enclosed("[]", *ends), steps, None if finding else written, (meaning,))


def highest_density(law: Law, level: Expr) -> Result:
    """The set on which the density is above a threshold, with the threshold chosen to give the level."""
    x, name = law.x, Subscript(Symbol("C"), level)
    if law.span.discrete:
        return _highest_masses(law, level, name)
    if law.atoms:
        raise NoAnswer(*law.steps, remark("hpd-point-mass"))
    slope = (
        log_derivative(law.pieces[0].formula, x)
        if len(law.pieces) == 1 and not holds(law.density, IntegralOf)
        else None
    )
    sign = None if slope is None else law.inside.sign(slope)
    if sign == 0:
        raise NoAnswer(*law.steps, remark("hpd-flat"))
    if sign:
        end = quantile(law, level if sign < 0 else 1 - level)
        strictly = unless_flat(slope, x, law.inside)
        reason, facts = "hpd-falling" if sign < 0 else "hpd-rising", law.inside.assuming(*strictly)
        monotone = Step(Claim.SIGN, reason, slope, Integer(sign), {"x": x}, facts, (x,), strictly)
        ends = [law.span.lo, end.value] if sign < 0 else [end.value, law.span.hi]
        return Result(
            name, enclosed("[]", *ends), (*law.steps, monotone, *[step for step in end.steps if step not in law.steps])
        )
    centre = centre_of(law)
    falls = (
        slope is not None and centre is not None and law.facts.within(x, Range(centre, law.span.hi)).sign(slope) == -1
    )
    if falls or (centre is not None and isinstance(law.standard, NormalKernel | StudentKernel)):
        equal = interval(law, level)
        return replace(equal, name=name, steps=(*law.steps, remark("hpd-symmetric"), *equal.steps[len(law.steps) :]))
    require_numbers(law, level)
    threshold, spans = _threshold(law, level)
    mass = plus(*[IntegralOf(law.label, x, a, b) for a, b in spans])
    steps = [*law.steps, *Chain(mass, law.facts).equals(level, "hpd", density=law.name, threshold=threshold).steps]
    heights = [At(law.density, x, end) for span in spans for end in span if isinstance(end, Approximate)]
    steps[-1] = replace(
        steps[-1], substeps=tuple(Step(Claim.EQUAL, "", height, threshold, facts=law.facts) for height in heights)
    )
    return Result(name, joined("union", *[enclosed("[]", *span) for span in spans]), tuple(steps))


End: TypeAlias = Expr | arb  # of a piece, which is exact; or where the density crosses a height


class _Profile:
    """One smooth piece of a density: sampled wherever it turns, with its distribution function."""

    def __init__(self, piece: Piece, law: Law) -> None:
        x, t, span = law.x, Symbol("the end"), Range(piece.lo, piece.hi)
        stretch = survey.Stretch(balls.ball(piece.lo).mid(), balls.ball(piece.hi).mid())
        self.piece, self.f = piece, balls.function(piece.formula, x)
        found = turns(piece.formula, x, piece.lo, piece.hi, _FAINT)
        self.blind, self.is_constant = found.blind, x not in symbols_in(piece.formula)
        points = survey.distinct([*found.points, *(stretch.point(u)[0] for u in stretch.grid([]))])
        self.samples = [(p, y) for p in points if stretch.lo < p < stretch.hi and (y := self.f(p)).is_finite()]
        if law.cdf is not None and len(law.pieces) == 1:
            self.cdf, self.whole = balls.function(law.cdf(t), t), balls.ONE
        else:
            below = integrate(piece.formula, x, Range(piece.lo, t), piece.facts.within(t, span), numerical=True)
            self.cdf = balls.function(below.value, t)
            self.whole = balls.ball(integrate(piece.formula, x, span, law.facts, numerical=True).value)

    def is_flat_at(self, height: arb) -> bool:
        return self.is_constant and self.samples[0][1].overlaps(height)

    def above(self, height: arb) -> list[tuple[End, End]]:
        """The intervals on which the density exceeds the height."""
        gaps = [(p, y - height) for p, y in self.samples if not (y - height).contains(0)]
        ends: list[End] = [self.piece.lo] if gaps and gaps[0][1] > 0 else []
        for (a, fa), (b, fb) in pairwise(gaps):
            if (fa > 0) != (fb > 0):
                ends.append(survey.root_between(lambda p: self.f(p) - height, a, b, fa, fb, 60))
        ends += [self.piece.hi] if gaps and gaps[-1][1] > 0 else []
        return list(zip(ends[::2], ends[1::2], strict=True))

    def mass(self, a: End, b: End) -> arb:
        upper = self.cdf(b.mid()) if isinstance(b, arb) else self.whole
        return upper - self.cdf(a.mid()) if isinstance(a, arb) else upper


def _above(profiles: list[_Profile], height: arb) -> tuple[arb, list[tuple[End, End]]]:
    """The probability that the density exceeds the height, and the intervals where it does."""
    mass = balls.ZERO
    spans: list[tuple[End, End]] = []
    for profile in profiles:
        for a, b in profile.above(height):
            mass += profile.mass(a, b)
            joins = spans and not isinstance(a, arb) and not isinstance(spans[-1][1], arb) and spans[-1][1] == a
            spans.append((spans.pop()[0] if joins else a, b))
    return mass, spans


def _threshold(law: Law, level: Expr) -> tuple[Expr, list[tuple[Expr, Expr]]]:
    with balls.precision():
        target, profiles = balls.ball(level), [_Profile(piece, law) for piece in law.pieces]
        heights = sorted(y.mid() for profile in profiles for _, y in profile.samples if y > 0)
        start, positive = heights[len(heights) * 3 // 4].log().mid(), survey.Stretch(balls.ZERO, arb.pos_inf())
        height = survey.increasing_root(lambda h: target - _above(profiles, h)[0], positive, start, balls.ONE, 40)
        blind = [heights for profile in profiles for heights in profile.blind]
        if not (height.is_finite() and all(height < least or height > most for least, most in blind)):
            raise Unsolved("the threshold of the density could not be found")
        (wide_mass, wide), (narrow_mass, narrow) = _above(profiles, height.lower()), _above(profiles, height.upper())
        if abs(wide_mass - narrow_mass) > 1e-8 or len(wide) != len(narrow):
            if not any(profile.is_flat_at(height) for profile in profiles):
                raise Unsolved("the density is too nearly flat at the threshold for the set to be found")
            return _beside_a_plateau(law, profiles, target)
        spans = [(_between(a, c), _between(b, d)) for (a, b), (c, d) in zip(wide, narrow, strict=True)]
        return Approximate.from_ball(height), spans


def _beside_a_plateau(law: Law, profiles: list[_Profile], target: arb) -> tuple[Expr, list[tuple[Expr, Expr]]]:
    """Where the threshold is on a flat stretch, the set is unique only if the level takes all of it, or none."""
    joints = {end: balls.ball(end) for profile in profiles for end in (profile.piece.lo, profile.piece.hi)}

    def exactly(end: End) -> Expr:
        near = [joint for joint, place in joints.items() if isinstance(end, arb) and abs(end - place) < 1e-11]
        return near[0] if near else _between(end, end)

    for height in (profile.samples[0][1] for profile in profiles if profile.is_constant):
        for side in (-1, 1):
            mass, spans = _above(profiles, (height * (1 + side * 1e-14)).mid())
            if abs(mass - target) < 1e-11:
                return Approximate.from_ball(height), [(exactly(a), exactly(b)) for a, b in spans]
    raise NoAnswer(*law.steps, remark("hpd-flat"))


def _between(a: End, b: End) -> Expr:
    if isinstance(a, arb) and isinstance(b, arb):
        return Approximate.from_ball(a.union(b))
    return b if isinstance(a, arb) else a


def _likely_values(law: Law, tail: Expr) -> tuple[Expr, ...]:
    """The integers between the two tails, and a margin, since the mode may be at an end."""
    lo, hi = (quantile(law, level).value for level in (tail, 1 - tail))
    margin = (hi - lo) // 20
    if not (values := Range(max(lo - margin, law.span.lo), min(hi + margin, law.span.hi), True).listed(_MOST_RANKED)):
        raise Unsolved(f"more than {_MOST_RANKED:,} values would have to be put in order of probability")
    return values


def _highest_masses(law: Law, level: Expr, name: Expr) -> Result:
    """Take values in order of probability until the level is reached."""
    require_numbers(law, level)
    values = list(law.masses or _likely_values(law, (1 - level) / 10**4))
    with balls.precision(192):
        f = balls.function(law.density, law.x) if law.masses is None else None
        masses = {v: f(balls.ball(v)) if f else balls.ball((law.masses or {})[v]) for v in values}
        ranked, total, target = (
            sorted(values, key=lambda v: masses[v].mid(), reverse=True),
            balls.ZERO,
            balls.ball(level),
        )
        size = next(k for k, v in enumerate(ranked, 1) if reached(total := total + masses[v], target))
        if ranked[size:] and masses[ranked[size]].overlaps(masses[ranked[size - 1]]):
            raise NoAnswer(*law.steps, remark("hpd-tied", points=ranked[size - 1 : size + 1]))
    chosen = sorted(ranked[:size], key={v: k for k, v in enumerate(values)}.__getitem__)
    place = {v: k for k, v in enumerate(values)}
    whole = values[0].is_Integer and all(b.is_Integer and b - a == 1 for a, b in pairwise(values))
    on_a_grid = len(chosen) > 8 and all(v.is_Rational for v in values) and all(a < b for a, b in pairwise(values))
    if whole or on_a_grid:
        gaps = [(a, b) for a, b in pairwise(chosen) if place[b] - place[a] > 1]
        starts, ends = [chosen[0], *[b for _, b in gaps]], [*[a for a, _ in gaps], chosen[-1]]
        found = joined("union", *[enclosed("[]", a, b) for a, b in zip(starts, ends, strict=True)])
    else:
        found = enclosed("{}", *chosen)
    return Result(name, found, (*law.steps, remark("hpd-discrete", level=level, total=Approximate.from_ball(total))))
