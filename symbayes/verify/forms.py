"""An expression as the verifier evaluates it: with no names, and with integrals and sums of the verifier's own."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from flint import arb, ctx
from sympy import Expr

from symbayes.expressions.binders import Binder, IntegralOf, SumOf
from symbayes.expressions.conditions import Cases, Compound, Delta, Mixture
from symbayes.expressions.core import ONE, ZERO, Equal, Node, by_name, parts, parts_of_kind, symbols_in, value
from symbayes.expressions.functions import Ceiling, Cos, Sin
from symbayes.expressions.held import Minus, Over, Plus, Power, Times
from symbayes.expressions.notation import Notation
from symbayes.numeric import balls
from symbayes.numeric.survey import Landscape, Stretch, distinct, partly_undefined, sign_changes
from symbayes.verify import adding, gauss
from symbayes.verify.several import Nest
from symbayes.verify.verdicts import Inconclusive

_TOLERANCE, _NESTED_TOLERANCE = 1e-9, 1e-7
_FINE_TOLERANCE = 1e-22  # for a second try with more bits, where terms cancel
_SMOOTH = 1e10  # what the smooth part of a density is allowed to be on a point mass


class Spike(Node):
    """δ(u) outside an integral. A fixed height at u = 0 lets the weights of two densities' masses be compared.

    It is so great that the smooth part, whose value at one point means nothing, does not count there.
    """

    @staticmethod
    def ball(u: arb) -> arb:
        return arb(7.25e30, _SMOOTH) if u.contains(0) else balls.ZERO

    def switches(self) -> list[Expr]:
        return [self.args[0]]


class Total(Binder):
    """An integral or a sum, whose values are remembered: a chain of steps holds each one twice."""

    is_guided = False  # whether bounds on the body say where to look, which is slower

    def guides(self, lo: arb, hi: arb, at: balls.Point) -> list[arb]:
        return (self.is_guided and self.mass_points(lo, hi, at)) or []

    @cached_property
    def depth(self) -> int:
        inner = [part for part in parts(self.body) if isinstance(part, Total) and self.bound in symbols_in(part)]
        return 1 + max((part.depth for part in inner), default=0)

    @cached_property
    def _values(self) -> dict[object, arb]:
        return {}

    def enclosed(self, at: balls.Point) -> arb:
        if not symbols_in(self) <= at.keys():
            raise Inconclusive
        key = (ctx.prec, *[at[x].mid().man_exp() if at[x].is_finite() else None for x in by_name(symbols_in(self))])
        if key not in self._values:
            lo, hi = (balls.ball(limit, at) for limit in self.args[2:])
            self._values[key] = self.between(lo, hi, at)
        return self._values[key]

    def between(self, lo: arb, hi: arb, at: balls.Point) -> arb:
        raise NotImplementedError

    @cached_property
    def _singled_out(self) -> Landscape:
        gaps = [Spike(Plus(part.args[0], Minus(part.args[1]))) for part in parts_of_kind(self.body, Equal)]
        return Landscape(Plus(*gaps), self.bound, dict.fromkeys(symbols_in(self), balls.ZERO))

    def kinks(self, lo: arb, hi: arb, at: balls.Point) -> list[arb]:
        """Where the body switches, and the single points that an equation picks out."""
        return distinct(self.landscape.kinks(lo, hi, at) + self._singled_out.kinks(lo, hi, at))

    @property
    def tolerance(self) -> float:
        return _NESTED_TOLERANCE if self.depth > 1 else _TOLERANCE if ctx.prec <= balls.BITS else _FINE_TOLERANCE


class Addition(Total):
    on_integers = True

    @cached_property
    def _smooth(self) -> bool:
        """Whether the terms make sense between the integers."""
        stepped = parts_of_kind(self.body, Ceiling, Sin, Cos)
        limits = [limit for part in parts(self.body) if isinstance(part, Addition) for limit in part.args[2:]]
        return not any(self.bound in symbols_in(part) for part in stepped + limits)

    def between(self, lo: arb, hi: arb, at: balls.Point) -> arb:
        if lo.is_nan() or hi.is_nan():
            return arb.nan()
        lo = (lo.mid() - 1e-20).mid().ceil() if lo.is_finite() else lo
        hi = (hi.mid() + 1e-20).mid().floor() if hi.is_finite() else hi
        marks = self.kinks(lo, hi, at) if hi - lo > 20 else []
        marks += [x for x in self.landscape.landmarks(lo, hi, at) if lo + 100 < x < hi] if hi - lo > 300 else []
        marks += self.guides(lo, hi, at) if hi - lo > 300 else []
        return adding.total(balls.function(self.body, self.bound, at), lo, hi, marks, self._smooth, self.tolerance)


class Quadrature(Total):
    def between(self, lo: arb, hi: arb, at: balls.Point) -> arb:
        if hi < lo:
            return -self.between(hi, lo, at)
        if isinstance(self.body, Quadrature) and (found := self._nest(at).by_a_shortcut(_TOLERANCE)) is not None:
            return found
        if self.depth > 2:
            raise Inconclusive
        f = balls.function(self._smooth_part, self.bound, at)
        a, b = lo.mid(), hi.mid()
        result = self._point_masses(lo, hi, at)
        if any(not balls.function(spike, self.bound, at)(a).is_zero() for spike in self._outer_spikes):
            result += arb(0, _SMOOTH)  # on a mass, even one of weight 0, the smooth part's value means nothing
        if a < b:
            landmarks = self.landscape.landmarks(a, b, at) + self.guides(a, b, at)
            for start, end in pairwise([a, *self.kinks(a, b, at), b]):
                result += gauss.integral(f, start, end, landmarks, self.tolerance)
        for limit in (lo, hi):  # a limit that was itself found numerically
            if limit.rad() > abs(limit) * 1e-25:
                result += arb(0, (2 * limit.rad() * abs(f(limit.mid()))).upper())
        return result

    def _nest(self, at: balls.Point) -> Nest:
        body, limits = self.body, [self.args[1:]]
        while isinstance(body, Quadrature):
            limits.append(body.args[1:])
            body = body.body
        return Nest(body, limits, at)

    @cached_property
    def _spikes(self) -> list[Expr]:
        """The δs that this integral removes: an inner one removes those in its own variable."""
        inner = {part.bound for part in parts(self.body) if isinstance(part, Quadrature) and part.bound != self.bound}
        spikes = parts_of_kind(self.body, Spike)
        return [spike for spike in spikes if self.bound in symbols_in(spike) and inner.isdisjoint(symbols_in(spike))]

    @cached_property
    def _outer_spikes(self) -> list[Expr]:
        """The δs that are left when the integral has been taken."""
        bound = {part.bound for part in parts_of_kind(self, Total)}
        return [spike for spike in parts_of_kind(self.body, Spike) if bound.isdisjoint(symbols_in(spike))]

    @cached_property
    def _smooth_part(self) -> Expr:
        return _without(self.body, self._spikes)

    def _point_masses(self, lo: arb, hi: arb, at: balls.Point) -> arb:
        """∫ w(x) δ(g(x)) dx = Σ w(r) / |g'(r)| over the roots r of g. In a product of δs, the later ones are in w."""
        result = balls.ZERO
        for k, spike in enumerate(self._spikes):
            weight = _weight(_without(self.body, self._spikes[:k]), spike)
            g, w = (balls.function(part, self.bound, at) for part in (spike.args[0], weight))
            others = [balls.function(other.args[0], self.bound, at) for other in self._spikes if weight.has(other)]
            for root in _roots(g, lo, hi):
                steepness = _steepness(g, root)
                if not all(_steepness(other, root).overlaps(steepness) for other in others):
                    raise Inconclusive  # a Spike's height does not scale as a δ does, so which goes first would matter
                result += w(root) / steepness
        return result


class GuidedAddition(Addition):
    is_guided = True


class GuidedQuadrature(Quadrature):
    is_guided = True


class OverAMatrix(Quadrature):
    """Over entries of a matrix, whose limits leave unsaid that it is positive definite."""

    def between(self, lo: arb, hi: arb, at: balls.Point) -> arb:
        return self._nest(at).over_a_cone()


def _roots(g: balls.Function, lo: arb, hi: arb) -> list[arb]:
    """The roots in a range, its ends included."""
    start, slope = g(balls.ZERO), g(balls.ONE) - g(balls.ZERO)
    if slope.is_finite() and g(arb(-7.5)).overlaps(start - 7.5 * slope) and not slope.contains(0):
        return [root for root in [-start / slope] if not (root < lo or root > hi)]
    if partly_undefined(g, stretch := Stretch(lo.mid(), hi.mid())):
        raise Inconclusive
    changes = sign_changes(g, stretch, [], fine=8)
    return [root for root in changes if abs(g(root.mid())) < 1e-6]  # the sign changes at a pole too


def _steepness(g: balls.Function, x: arb) -> arb:
    step = ((balls.ONE if x.contains(0) else abs(x)) * 2.0**-40).mid()
    return abs(g(x + step) - g(x - step)) / (2 * step) * arb(1, 1e-18)


def _without(expr: Expr, spikes: list[Expr]) -> Expr:
    if expr in spikes:
        return ZERO
    return expr.func(*[_without(arg, spikes) for arg in expr.args]) if spikes and expr.has(*spikes) else expr


def _weight(expr: Expr, spike: Expr) -> Expr:
    """The coefficient of a δ, in an expression that is linear in it."""
    if expr == spike or not expr.has(spike):
        return ONE if expr == spike else ZERO
    holding = [k for k, arg in enumerate(expr.args) if arg.has(spike)]
    if isinstance(expr, Plus | Minus):
        return expr.func(*[_weight(arg, spike) for arg in expr.args])
    if isinstance(expr, Cases) and 1 not in holding:
        return Cases(_weight(expr.args[0], spike), expr.args[1], _weight(expr.args[2], spike))
    if (isinstance(expr, Times) and not holding[1:]) or (isinstance(expr, Over | Total) and holding == [0]):
        return expr.func(*[_weight(arg, spike) if k in holding else arg for k, arg in enumerate(expr.args)])
    raise Inconclusive


class Forms:
    """Makes the forms. Equal expressions get the very same form, and so share what it remembers."""

    def __init__(self, matrices: Sequence[frozenset[Expr]] = (), is_guided: bool = False) -> None:
        self._matrices, self._is_guided = matrices, is_guided
        self._made: dict[Expr, Expr] = {}
        self._shared: dict[Expr, Expr] = {}

    def __call__(self, expr: Expr) -> Expr:
        if not expr.args:
            return expr
        if expr not in self._made:
            form = self._form(expr)
            self._made[expr] = self._shared.setdefault(form, form)
        return self._made[expr]

    def _form(self, expr: Expr) -> Expr:
        if isinstance(expr, Compound):
            return self(expr.meaning())
        if isinstance(expr, Notation):
            raise Inconclusive
        if isinstance(expr, IntegralOf | SumOf):  # a sum's fifth argument is the engine's shortcut
            return self._total(expr)
        # Held nodes throughout, so that SymPy rearranges nothing.
        kinds = [(expr.is_Add or isinstance(expr, Mixture), Plus), (expr.is_Mul or isinstance(expr, Times), Times)]
        kinds += [(expr.is_Pow, Power), (isinstance(expr, Delta), Spike)]
        return next((kind for applies, kind in kinds if applies), expr.func)(*map(self, expr.args))

    def _total(self, binder: Binder) -> Total:
        kind: type[Total] = GuidedQuadrature if self._is_guided else Quadrature
        if isinstance(binder, SumOf):
            kind = GuidedAddition if self._is_guided else Addition
        elif any(binder.bound in entries and binder.body.has(*entries - {binder.bound}) for entries in self._matrices):
            kind = OverAMatrix
        total = kind(*map(self, binder.args[:4]))
        if self._is_guided and isinstance(binder, IntegralOf) and total.depth == 2 and not symbols_in(binder):
            _require_agreement(total, value(binder))
        return total


def _require_agreement(ours: Total, plain: Expr) -> None:
    """In a plane, sampling cannot be told where to look. Where it disagrees with bounds, it has missed something."""
    if isinstance(plain, IntegralOf):
        with balls.precision():
            found = plain.over_a_plane(balls.ball(plain.args[2]), balls.ball(plain.args[3]), {})
            if found is not None and not found.value.overlaps(balls.ball(ours)):
                raise Inconclusive


def cost(*forms: Expr) -> int:
    """How many integrals or sums stand inside each other."""
    return max((part.depth for form in forms for part in parts(form) if isinstance(part, Total)), default=0)
