"""The one recogniser: from a product's statistics (log x, log(1 - x), x, x², 1/x, ...) and range to a kernel.

It serves integration, moments and the naming of distributions. Conjugacy is never tabulated: a posterior is in the
prior's family when the same kernel is recognised in it.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from sympy import Expr, pi

from symbayes.algebra.facts import Facts
from symbayes.algebra.product import Product
from symbayes.algebra.rational import coefficients, is_zero, statistics
from symbayes.algebra.simplify import simplify
from symbayes.expressions.assembly import MINUS_ONE, difference, negative, sum_of
from symbayes.expressions.core import HALF, INFINITY, ONE, TWO, ZERO, is_infinite, power, product, quotient, symbols_in
from symbayes.expressions.functions import Beta, BetaCDF, Exp, Gamma, GammaCDF, GammaTail, Log, Phi, StudentCDF
from symbayes.expressions.held import Minus, Over, Plus, Power, Times, minus, over, raised, root, times

Family = tuple[str, dict[str, Expr]]  # a name and arguments, as in the model language


@dataclass(frozen=True)
class Linear:
    """A factor (side · slope · (x - root))^exponent, whose base is positive throughout the range."""

    root: Expr
    side: int
    slope: Expr = ONE
    exponent: Expr = ZERO

    @property
    def scale(self) -> Expr:
        return power(self.slope, self.exponent)


@dataclass
class Shape:
    """A kernel taken apart."""

    linears: list[Linear] = field(default_factory=list)
    quadratics: list[tuple[list[Expr], Expr]] = field(default_factory=list)  # coefficients, exponent
    statistics: dict[Expr, Expr] = field(default_factory=dict)  # those of the exponential, with their coefficients
    constant: Expr = ZERO  # what is left in the exponential
    others: list[Expr] = field(default_factory=list)


def shape_of(kernel: Product, x: Expr, facts: Facts) -> Shape:
    shape, exponent, powers = Shape(), kernel.exponent, {}
    for base, k in kernel.powers.items():
        if x in symbols_in(k):
            exponent = sum_of(exponent, product(k, Log.of(base)))
        else:
            powers[base] = k
    shape.statistics = statistics(exponent, x)
    shape.constant = shape.statistics.pop(ONE, ZERO)
    if Log(x) in shape.statistics:
        powers[x] = powers.get(x, ZERO) + shape.statistics.pop(Log(x))
    for base, k in powers.items():
        found = coefficients(base, x, 2) or []
        side = facts.sign(found[1]) if len(found) == 2 else None
        if side and (sign := facts.sign(base)) and (sign > 0 or k.is_Integer):
            zero = simplify(quotient(negative(found[0]), found[1]), facts)
            shape.linears.append(Linear(zero, side * sign, found[1] if side == sign else negative(found[1]), k))
        elif len(found) == 3:
            shape.quadratics.append((found, k))
        else:
            shape.others.append(base)
    return shape


@dataclass(frozen=True)
class Kernel:
    """A function of x, on a range from lo to hi of its own, whose integral and distribution function are known."""

    x: Expr
    lo: Expr
    hi: Expr
    scale: Expr  # the function is scale · standard()

    name = ""
    symmetric = False

    def standard(self) -> Expr | None:
        """The function rewritten, where the standard form is not the one that it came in."""
        return None

    def mass(self) -> Expr:
        """The integral of the standard form over the whole range, held."""
        raise NotImplementedError

    def parameters(self) -> dict[str, Expr]:
        raise NotImplementedError

    def requirements(self) -> list[tuple[Expr, Expr]]:
        """What must be positive for the integral to converge, and at which end."""
        raise NotImplementedError

    def below(self, t: Expr) -> Expr:
        """The share of the mass below t."""
        raise NotImplementedError

    def above(self, t: Expr) -> Expr:
        raise NotImplementedError

    def family(self) -> Family | None:
        return None

    def share(self, lo: Expr, hi: Expr) -> Expr:
        """The share of the mass between lo and hi.

        An upper tail is never 1 minus something, which would lose a small one.
        """
        if same(hi, self.hi):
            return ONE if same(lo, self.lo) else self.above(lo)
        return self.below(hi) if same(lo, self.lo) else minus(self.below(hi), self.below(lo))


def same(a: Expr, b: Expr) -> bool:
    return a == b or not (is_infinite(a) or is_infinite(b) or not is_zero(difference(a, b)))


@dataclass(frozen=True)
class BetaKernel(Kernel):
    """∫ (x - lo)^(a-1) (hi - x)^(b-1) dx = (hi - lo)^(a+b-1) B(a, b), for a, b > 0."""

    a: Expr
    b: Expr
    name = "beta"

    @property
    def symmetric(self) -> bool:  # type: ignore[override]
        return self.a == self.b

    def mass(self) -> Expr:
        return times(raised(difference(self.hi, self.lo), sum_of(self.a, self.b, MINUS_ONE)), Beta(self.a, self.b))

    def parameters(self) -> dict[str, Expr]:
        return {"a": self.a, "b": self.b}

    def requirements(self) -> list[tuple[Expr, Expr]]:
        return [(self.a, self.lo), (self.b, self.hi)]

    def below(self, t: Expr) -> Expr:
        return BetaCDF(self.a, self.b, (t - self.lo) / (self.hi - self.lo))

    def above(self, t: Expr) -> Expr:
        return BetaCDF(self.b, self.a, (self.hi - t) / (self.hi - self.lo))

    def family(self) -> Family | None:
        if (self.lo, self.hi) == (0, 1):
            return "Beta", self.parameters()
        return ("Uniform", {"lo": self.lo, "hi": self.hi}) if self.a == self.b == 1 else None


@dataclass(frozen=True)
class BetaPrimeKernel(Kernel):
    """∫ y^(a-1) (y + c)^(-a-b) dy = c^-b B(a, b) over y = x - lo > 0, for a, b > 0."""

    a: Expr
    b: Expr
    c: Expr

    @property
    def name(self) -> str:  # type: ignore[override]
        return "pareto" if self.a == 1 else "beta-prime"

    def mass(self) -> Expr:
        return over(Beta(self.a, self.b), raised(self.c, self.b))

    def parameters(self) -> dict[str, Expr]:
        return {"a": self.a, "b": self.b}

    def requirements(self) -> list[tuple[Expr, Expr]]:
        return [(self.a, self.lo), (self.b, INFINITY)]

    def below(self, t: Expr) -> Expr:
        if self.a == 1:
            return minus(1, self.above(t))
        return BetaCDF(self.a, self.b, (t - self.lo) / (t - self.lo + self.c))

    def above(self, t: Expr) -> Expr:
        rest = self.c / (t - self.lo + self.c)
        return raised(rest, self.b) if self.a == 1 else BetaCDF(self.b, self.a, rest)

    def family(self) -> Family | None:
        if self.a == 1 and same(self.c, self.lo):
            return "Pareto", {"shape": self.b, "minimum": self.lo}
        if self.lo != 0:
            return None
        if self.a == 1:
            return "Lomax", {"shape": self.b, "scale": self.c}
        return "BetaPrime", {"a": self.a, "b": self.b, "scale": self.c}


@dataclass(frozen=True)
class GammaKernel(Kernel):
    """∫ y^(ka-1) exp(-b y^k) dy = Γ(a) / (|k| b^a) over y > 0, for a, b > 0. y is the distance of x from the finite
    end.
    """

    a: Expr
    b: Expr
    k: Expr
    rising: bool  # whether y^k rises with x

    @property
    def name(self) -> str:  # type: ignore[override]
        return "gamma" if self.k == 1 else "inverse-gamma" if self.k == -1 else "generalised-gamma"

    def argument(self, t: Expr) -> Expr:
        return self.b * power(self.hi - t if is_infinite(self.lo) else t - self.lo, self.k)

    def divisor(self) -> Expr:
        return times(self.k if self.rising or is_infinite(self.lo) else -self.k, raised(self.b, self.a))

    def mass(self) -> Expr:
        return over(Gamma(self.a), self.divisor())

    def parameters(self) -> dict[str, Expr]:
        return {"a": self.a, "b": self.b, "k": self.k}

    def requirements(self) -> list[tuple[Expr, Expr]]:
        near, far = (self.lo, self.hi) if self.rising else (self.hi, self.lo)
        return [(self.b, far), (self.a, near)]

    def below(self, t: Expr) -> Expr:
        return (GammaCDF if self.rising else GammaTail).of(self.a, self.argument(t))

    def above(self, t: Expr) -> Expr:
        return (GammaTail if self.rising else GammaCDF).of(self.a, self.argument(t))

    def family(self) -> Family | None:
        if self.lo != 0:
            return None
        if self.k == 1:
            return "Gamma", {"shape": self.a, "rate": self.b}
        if self.k == -1:
            return "InverseGamma", {"shape": self.a, "scale": self.b}
        return (
            ("Weibull", {"shape": self.k, "scale": power(self.b, -1 / self.k)}) if self.a == 1 and self.rising else None
        )


@dataclass(frozen=True)
class NormalKernel(Kernel):
    """∫ exp(-(x - m)² / (2v)) dx = √(2πv), for v > 0."""

    mean: Expr
    variance: Expr
    name = "normal"
    symmetric = True

    def _coordinate(self, t: Expr) -> Expr:
        return t

    def standard(self) -> Expr:
        square = Power(distance(self._coordinate(self.x), self.mean), 2)
        return Exp(Minus(Over(square, times(TWO, self.variance))))

    def mass(self) -> Expr:
        return root(times(TWO, pi, self.variance))

    def parameters(self) -> dict[str, Expr]:
        return {"mean": self.mean, "var": self.variance}

    def requirements(self) -> list[tuple[Expr, Expr]]:
        return [(self.variance, self.lo), (self.variance, self.hi)]

    def standardised(self, t: Expr) -> Expr:
        return over(distance(self._coordinate(t), self.mean), ONE if self.variance is ONE else root(self.variance))

    def below(self, t: Expr) -> Expr:
        return Phi(self.standardised(t))

    def above(self, t: Expr) -> Expr:
        return Phi(Minus(self.standardised(t)))

    def family(self) -> Family:
        return "Normal", self.parameters()


def distance(t: Expr, centre: Expr) -> Expr:
    return Plus(t, -centre) if centre.is_Rational and centre.p < 0 else minus(t, centre)


class LogNormalKernel(NormalKernel):
    """The normal integral in log x."""

    name = "log-normal"
    symmetric = False

    def _coordinate(self, t: Expr) -> Expr:
        return Log.of(t)

    def standard(self) -> Expr:
        return Times(Over(1, self.x), super().standard())

    def family(self) -> Family:
        return "LogNormal", {"mu": self.mean, "var": self.variance}


@dataclass(frozen=True)
class StudentKernel(Kernel):
    """∫ (1 + (x - m)² / w)^(-(ν+1)/2) dx = √w B(ν/2, 1/2), for ν, w > 0. The scale of Student's t is √(w/ν)."""

    df: Expr
    mean: Expr
    width: Expr
    name = "student"
    symmetric = True

    def standard(self) -> Expr:
        return Power(Plus(1, over(Power(distance(self.x, self.mean), 2), self.width)), -(self.df + 1) / 2)

    def mass(self) -> Expr:
        return times(raised(self.width, HALF), Beta(self.df / 2, HALF))

    def parameters(self) -> dict[str, Expr]:
        return {"df": self.df, "mean": self.mean}

    def requirements(self) -> list[tuple[Expr, Expr]]:
        return [(self.df, self.lo), (self.df, self.hi)]

    def _standardised(self, t: Expr) -> Expr:
        return over(distance(t, self.mean), raised(self.width / self.df, HALF))

    def below(self, t: Expr) -> Expr:
        return StudentCDF(self.df, self._standardised(t))

    def above(self, t: Expr) -> Expr:
        return StudentCDF(self.df, Minus(self._standardised(t)))

    def family(self) -> Family:
        arguments = {"loc": self.mean, "scale": raised(self.width / self.df, HALF)}
        return ("Cauchy", arguments) if self.df == 1 else ("StudentT", {"df": self.df, **arguments})


def recognise(shape: Shape, x: Expr, lo: Expr, hi: Expr, facts: Facts) -> Kernel | None:
    """The standard kernel of this shape whose range holds (lo, hi). Its requirements are still to be checked."""
    if shape.others:
        return None
    scale = product(*[factor.scale for factor in shape.linears])
    if shape.quadratics:
        lone = len(shape.quadratics) == 1 and not shape.linears and not shape.statistics
        return _student(shape, x, lo, hi, facts) if lone else None
    if not shape.statistics:
        return _beta(shape, x, lo, hi, product(scale, Exp.of(shape.constant)))
    if shape.linears[1:]:
        return None
    factor = shape.linears[0] if shape.linears else None
    at_zero = factor is None or (factor.root == 0 and factor.side > 0)
    p = factor.exponent if factor else ZERO
    if (square := power(x, TWO)) in shape.statistics and shape.statistics.keys() <= {x, square} and factor is None:
        return _normal(
            NormalKernel, x, -INFINITY, shape.statistics[square], shape.statistics.get(x, ZERO), shape, facts
        )
    [(statistic, coefficient), *more] = shape.statistics.items()
    if more:
        return None
    if statistic == power(Log(x), TWO) and at_zero:
        return _normal(LogNormalKernel, x, ZERO, coefficient, p + 1, shape, facts)
    if statistic == x:
        factor = factor or (Linear(hi, -1) if is_infinite(lo) else Linear(lo, 1))
        ends = (factor.root, INFINITY) if factor.side > 0 else (-INFINITY, factor.root)
        if is_infinite(factor.root):
            return None
        scale = product(scale, Exp.of(sum_of(shape.constant, product(coefficient, factor.root))))
        rate = simplify(negative(coefficient) if factor.side > 0 else coefficient, facts)
        return GammaKernel(x, *ends, scale, sum_of(p, ONE), rate, ONE, factor.side > 0)
    if statistic.is_Pow and statistic.base == x and at_zero and facts.at_most(ZERO, lo):
        k, scale = statistic.exp, scale * Exp.of(shape.constant)
        if x not in symbols_in(k) and (sign := facts.sign(k)):
            a, b = simplify((p + 1) / k, facts), simplify(-coefficient, facts)
            return GammaKernel(x, ZERO, INFINITY, scale, a, b, k, sign > 0)
    return None


def _beta(shape: Shape, x: Expr, lo: Expr, hi: Expr, scale: Expr) -> Kernel | None:
    left = [factor for factor in shape.linears if factor.side > 0]
    right = [factor for factor in shape.linears if factor.side < 0]
    if len(left) == 1 and hi is INFINITY and not right and not same(left[0].root, lo):
        left.append(Linear(lo, 1))
    if len(left) == 2 and not right:
        near, far = left if same(left[0].root, lo) or _beyond(left[0].root, left[1].root) else left[::-1]
        a, gap = near.exponent + 1, near.root - far.root
        ordered = same(near.root, lo) or _beyond(near.root, far.root)
        return BetaPrimeKernel(x, near.root, INFINITY, scale, a, -far.exponent - a, gap) if ordered else None
    if left[1:] or right[1:]:
        return None
    first, last = left[0] if left else Linear(lo, 1), right[0] if right else Linear(hi, -1)
    if is_infinite(first.root) or is_infinite(last.root):
        return None
    return BetaKernel(x, first.root, last.root, scale, sum_of(first.exponent, ONE), sum_of(last.exponent, ONE))


def _beyond(a: Expr, b: Expr) -> bool:
    return not symbols_in(a - b) and Facts().positive(a - b)


def _normal(
    kind: type[NormalKernel], x: Expr, lo: Expr, square: Expr, slope: Expr, shape: Shape, facts: Facts
) -> Kernel:
    """Complete the square: square · u² + slope · u = -(u - m)²/(2v) + m²/(2v)."""
    variance = simplify(quotient(-HALF, square), facts)
    mean = simplify(product(slope, variance), facts)
    scale = Exp.of(simplify(sum_of(shape.constant, product(HALF, mean, slope)), facts))
    return kind(x, lo, INFINITY, product(scale, *[factor.scale for factor in shape.linears]), mean, variance)


def _student(shape: Shape, x: Expr, lo: Expr, hi: Expr, facts: Facts) -> Kernel | None:
    (c, b, a), k = shape.quadratics[0]
    least = simplify(c - b**2 / (4 * a), facts)
    # A base under a fractional power is positive wherever the function is defined, which here is the whole line.
    by_definition = is_infinite(lo) and is_infinite(hi) and not k.is_Integer and symbols_in(least)
    if not (by_definition or (facts.positive(least) and facts.positive(a))):
        return None
    scale = power(least, k) * Exp.of(shape.constant)
    mean, width = simplify(-b / (2 * a), facts), simplify(least / a, facts)
    return StudentKernel(x, -INFINITY, INFINITY, scale, -2 * k - 1, mean, width)
