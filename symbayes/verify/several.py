"""Integrals in several variables, where nesting would be too slow. Each shortcut first tests that it applies."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from flint import arb, arb_mat, ctx
from sympy import Expr

from symbayes.expressions.core import INFINITY
from symbayes.numeric import balls
from symbayes.numeric.balls import ONE, ZERO
from symbayes.numeric.survey import Stretch
from symbayes.verify import gauss
from symbayes.verify.verdicts import Inconclusive

Field = Callable[[Sequence[arb]], arb]
Limits = tuple[Expr, Expr, Expr]  # a variable, and its lower and upper limits


@dataclass(frozen=True)
class Nest:
    """∫∫ body, with the outermost variable first."""

    body: Expr
    limits: Sequence[Limits]
    at: balls.Point

    def by_a_shortcut(self, tolerance: float) -> arb | None:
        whole_space = not any(end.is_finite or end.free_symbols for _, *ends in self.limits for end in ends)
        found = _normal(self.height, len(self.limits)) if whole_space else None
        return found if found is not None else _separated(self.on_the_cube, len(self.limits), tolerance)

    def over_a_cone(self) -> arb:
        """Over all positive definite matrices, whose upper triangle the variables are. Part of one is beyond this."""
        size = math.isqrt(2 * len(self.limits))
        places = _upper_triangle(size)

        def plain(s: arb_mat) -> arb:
            return self.height([s[place] for place in places])

        def inverted(s: arb_mat) -> arb:
            """Inverting a symmetric matrix has the Jacobian |S|^-(d+1)."""
            return plain(s.inv()) / s.det() ** (size + 1)

        if [(lo, hi) for _, lo, hi in self.limits] == [(0 if i == j else -INFINITY, INFINITY) for i, j in places]:
            for f in (plain, inverted):
                if (found := _wishart(f, size)) is not None:
                    return found
        raise Inconclusive

    def height(self, xs: Sequence[arb]) -> arb:
        return balls.ball(self.body, {**self.at, **{x: t for (x, _, _), t in zip(self.limits, xs, strict=True)}})

    def on_the_cube(self, shares: Sequence[arb]) -> arb:
        """The integrand after each variable is written as a share of its range. On a simplex this is stick-breaking."""
        at, jacobian = dict(self.at), ONE
        for (x, lo, hi), share in zip(self.limits, shares, strict=True):
            stretch = Stretch(balls.ball(lo, at).mid(), balls.ball(hi, at).mid())
            at[x], slope = stretch.point((share / (1 - share)).log())
            jacobian *= slope / (share * (1 - share))
        return balls.ball(self.body, at) * jacobian


def _scattered(size: int) -> list[list[arb]]:
    """A few points of the unit cube, in no special position."""
    return [[arb(0.1 + 0.8 * ((j + 1) * (k + 1.5) * 0.618034 % 1)) for j in range(size)] for k in range(4)]


def _matches(a: arb, b: arb) -> bool:
    return bool(abs(a - b) < abs(b) * 1e-15)


def _separated(f: Field, size: int, tolerance: float) -> arb | None:
    """If f is a product of functions of one variable each, its integral is the product of theirs."""
    base, *trials = _scattered(size)
    centre = f(base)

    def along(j: int) -> balls.Function:
        return lambda t: f([*base[:j], t, *base[j + 1 :]]) / centre

    if not all(_matches(balls.multiply(centre, *[along(j)(t) for j, t in enumerate(p)]), f(p)) for p in trials):
        return None
    return balls.multiply(centre, *[gauss.integral(along(j), ZERO, ONE, [], tolerance) for j in range(size)])


def _normal(f: Field, size: int) -> arb | None:
    """If log f is a quadratic, which differences find, Laplace's method is exact."""

    def log_at(*steps: tuple[int, int]) -> arb:
        return f([arb(sum(step for k, step in steps if k == j)) for j in range(size)]).log()

    with balls.precision(ctx.prec + 128):
        origin, axes = log_at(), range(size)
        ahead = [log_at((j, 1)) for j in axes]
        slope = arb_mat([[(ahead[j] - log_at((j, -1))) / 2] for j in axes])
        curvature = arb_mat([[ahead[i] + ahead[j] - origin - log_at((i, 1), (j, 1)) for j in axes] for i in axes])
        for trial in _scattered(size):
            x = arb_mat([[7 * t - 3] for t in trial])
            fitted = origin + (x.transpose() * (slope - curvature * x / 2))[0, 0]
            if not _matches(fitted.exp(), f(x.entries())):
                return None
        if not (determinant := curvature.det()) > 0:
            return None
        top = origin + (slope.transpose() * curvature.solve(slope))[0, 0] / 2
        return top.exp() * ((2 * arb.pi()) ** size / determinant).sqrt()


def _upper_triangle(size: int) -> list[tuple[int, int]]:
    return [(i, j) for i in range(size) for j in range(i, size)]


def _wishart(f: Callable[[arb_mat], arb], size: int) -> arb | None:
    """If log f = c + (a - (d+1)/2) log|S| - tr(BS), which a fit finds, the integral is e^c Γ_d(a) / |B|^a."""
    places, draw = _upper_triangle(size), random.Random(0)
    unknowns = len(places) + 2
    with balls.precision(ctx.prec + 128):
        roots = [arb_mat(size, size, [draw.random() for _ in range(size**2)]) + 1 for _ in range(unknowns + 3)]
        trials = [root * root.transpose() for root in roots]
        rows = [[ONE, s.det().log(), *(-s[i, j] * (1 if i == j else 2) for i, j in places)] for s in trials]
        logs = [f(s).log() for s in trials]
        fit = arb_mat(rows[:unknowns]).solve(arb_mat(unknowns, 1, logs[:unknowns]), nonstop=True)
        if not all(abs(a - b) < 1e-15 for a, b in zip((arb_mat(rows) * fit).entries(), logs, strict=True)):
            return None
        c, power, *entries = fit.entries()
        b = dict(zip(places, entries, strict=True))
        scale = [[b[min(i, j), max(i, j)] for j in range(size)] for i in range(size)]
        a, minors = (
            power + (size + 1) / 2,
            [arb_mat([row[: k + 1] for row in scale[: k + 1]]).det() for k in range(size)],
        )
        if not (a > (size - 1) / 2 and all(minor > 0 for minor in minors)):
            return None
        gammas = balls.multiply(*[(a - j / 2).gamma() for j in range(size)])
        return c.exp() * arb.pi() ** (size * (size - 1) / 4) * gammas / minors[-1] ** a
