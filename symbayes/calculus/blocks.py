"""Integrals over several variables at once: a simplex, a normal vector, a positive definite matrix."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from sympy import Add, Expr, Mul, Rational, pi

from symbayes.algebra.facts import Facts, above_zero
from symbayes.algebra.matrices import Matrix, acting, inner, inverted, minor
from symbayes.algebra.product import Product, product_of
from symbayes.algebra.rational import degree_in, expanded, is_zero, ring_of, statistics
from symbayes.algebra.signs import POSITIVE
from symbayes.algebra.simplify import simplest, simplify
from symbayes.calculus.task import added
from symbayes.errors import Unsolved
from symbayes.expressions.assembly import MINUS_ONE, sum_of
from symbayes.expressions.binders import IntegralOf
from symbayes.expressions.conditions import Delta, Less
from symbayes.expressions.core import HALF, ONE, ZERO, power, product, symbols_in, value
from symbayes.expressions.functions import Beta, Exp, Gamma
from symbayes.expressions.held import Named, raised, times
from symbayes.expressions.notation import IntegralSign, Listing
from symbayes.steps import Claim, Diverges, Line, Step, Worked

T = TypeVar("T")


def integral_over(
    shown: Expr, xs: Sequence[Expr], facts: Facts, names: Sequence[Expr] = (), region: Expr = ONE
) -> Expr:
    """One integral sign over several variables, which stands for the integrals inside each other."""
    nested = times(shown, region)
    if isinstance(region, Delta) and len(xs) > 1:  # on a simplex the last variable is fixed by the others
        last = sum_of(region.args[0], xs[-1])
        nested, room = value(shown, {xs[-1]: last}), last
        for x in reversed(xs[:-1]):
            room = sum_of(room, x)
            nested = IntegralOf(nested, x, ZERO, room)
    else:
        for x in reversed(xs):
            nested = IntegralOf(nested, x, facts.range_of(x).lo, facts.range_of(x).hi)
    return Named(IntegralSign(shown, Listing(*(names or xs))), nested)


def _require(gaps: Sequence[Expr], integral: Expr, facts: Facts) -> tuple[Expr, ...]:
    """The conditions on the given symbols under which each gap is positive, as convergence needs."""
    open_gaps = [gap for gap in gaps if facts.signs(gap) != POSITIVE]
    if any(1 not in facts.signs(gap) for gap in open_gaps):
        raise Diverges(Step(Claim.DIVERGES, "block-diverges", integral, details={"integral": integral}, facts=facts))
    if not all(symbols_in(gap) <= facts.given for gap in open_gaps):
        raise Unsolved("an integral converges for some values of the other variables and not for others")
    return tuple(map(above_zero, open_gaps))


def _polynomial_factors(kernel: Product, xs: Sequence[Expr], keep: Sequence[Expr]) -> Expr | None:
    """The product of the factors other than `keep`, if it is a polynomial in the xs."""
    rest = Mul(*[power(base, k) for base, k in kernel.powers.items() if base not in keep])
    return rest if all(degree_in(rest, x) is not None for x in xs) else None


def dirichlet_shapes(kernel: Product, xs: Sequence[Expr]) -> list[Expr] | None:
    """The aᵢ where the kernel is Π xᵢ^(aᵢ-1) on a simplex."""
    others = [base for base in kernel.powers if base not in xs]
    is_plain = not others[1:] and all(isinstance(base, Delta) for base in others) and kernel.exponent is ZERO
    return [sum_of(kernel.powers.get(x, ZERO), ONE) for x in xs] if is_plain else None


def over_simplex(expr: Expr, xs: Sequence[Expr], facts: Facts, name: Expr | None = None) -> Worked:
    """Dirichlet's integral: ∫ Π xᵢ^(aᵢ-1) over Σ xᵢ = r is r^(Σaᵢ-1) B(a₁, ..., aₖ), for aᵢ > 0."""
    constant, kernel = product_of(expr, facts).split(*xs)
    simplex = next((base for base in kernel.powers if isinstance(base, Delta)), None)
    if simplex is None or not symbols_in(room := sum_of(simplex.args[0], *xs)).isdisjoint(xs):
        raise Unsolved("the integrand is not a Dirichlet kernel")
    shapes = dirichlet_shapes(kernel, xs)
    if shapes is None:
        polynomial = _polynomial_factors(kernel, xs, [*xs, simplex])
        if polynomial is None or kernel.exponent is not ZERO or len(terms := statistics(polynomial, *xs)) > 200:
            raise Unsolved("the integrand is not a Dirichlet kernel")
        rest = Mul(constant.expr(), simplex, *[power(x, kernel.powers.get(x, ZERO)) for x in xs])
        return added([over_simplex(c * term * rest, xs, facts, name) for term, c in terms.items()], facts, "expand")
    factor = simplest(constant, facts)
    integral = integral_over(kernel.without(simplex).expr(), xs, facts, [name] if name is not None else xs, simplex)
    conditions = _require(shapes, integral, facts)
    inside = facts.decide(Less(0, room))
    closed = times(factor, raised(room, sum_of(*shapes, MINUS_ONE)), Beta(*shapes))
    result = product(inside, simplify(value(closed), facts.assuming(inside, *conditions)))
    lines = Line(times(inside, factor, integral), "collect"), Line(times(inside, closed), "dirichlet", {}, conditions)
    return Worked(result, (*lines, Line(result)))


@dataclass(frozen=True)
class Gaussian:
    """exp(constant + shift'x - x' precision x / 2) = scale · exp(-(x - mean)' precision (x - mean) / 2)"""

    precision: Matrix
    shift: list[Expr]
    covariance: Matrix
    mean: list[Expr]
    determinant: Expr  # of the precision
    scale: Expr

    def moment(self, places: Sequence[int]) -> Expr:
        """The mean of a product of entries, by Stein's identity: E[xᵢ f] = mᵢ E[f] + Σⱼ Cov(xᵢ, xⱼ) E[∂f/∂xⱼ]."""
        if not places:
            return ONE
        i, *rest = places
        paired = [self.covariance[i][j] * self.moment(rest[:k] + rest[k + 1 :]) for k, j in enumerate(rest)]
        return Add(self.mean[i] * self.moment(rest), *paired)

    def mass(self) -> Expr:
        return self.scale * power(2 * pi, Rational(len(self.mean), 2)) * power(self.determinant, -HALF)


def precision_of(exponent: Expr, xs: Sequence[Expr], facts: Facts) -> list[list[Expr]]:
    """A, where the exponent's terms of degree 2 are -x'Ax/2."""
    found = statistics(exponent, *xs)
    return [[simplify(-found.get(a * b, ZERO) * (2 if a == b else 1), facts) for b in xs] for a in xs]


def gaussian(kernel: Product, xs: Sequence[Expr], facts: Facts) -> Gaussian | None:
    """The kernel with its square completed, if it is the exponential of a quadratic in the xs with a proper maximum."""
    found = statistics(kernel.exponent, *xs)
    precision = precision_of(sum_of(*[c * term for term, c in found.items()]), xs, facts)
    if kernel.powers or not found.keys() <= {ONE, *xs, *[a * b for a in xs for b in xs]}:
        return None
    if not all(facts.positive(simplify(minor(precision, range(k + 1)), facts)) for k in range(len(xs))):
        return None
    determinant, covariance = inverted(precision)
    shift = [simplify(found.get(x, ZERO), facts) for x in xs]
    mean = [simplify(expanded(entry), facts) for entry in acting(covariance, shift)]
    scale = Exp.of(expanded(found.get(ONE, ZERO) + inner(mean, shift) / 2))
    return Gaussian(
        precision, shift, [[simplify(c, facts) for c in row] for row in covariance], mean, determinant, scale
    )


def over_normal_vector(expr: Expr, xs: Sequence[Expr], facts: Facts, name: Expr | None = None) -> Worked:
    """∫ exp(-(x - m)' A (x - m) / 2) dx = (2π)^(d/2) |A|^(-1/2), for A positive definite."""
    constant, kernel = product_of(expr, facts).split(*xs)
    polynomial, normal = _polynomial_factors(kernel, xs, []), gaussian(kernel.without(*kernel.powers), xs, facts)
    terms = [] if polynomial is None else _monomials(polynomial, {x: k for k, x in enumerate(xs)})
    if normal is None or not terms or max(len(places) for _, places in terms) > 6:
        raise Unsolved("the integrand is not a normal kernel")
    mean = simplify(sum_of(*[c * normal.moment(places) for c, places in terms]), facts)
    result = simplify(constant.expr() * normal.mass() * mean, facts)
    return Worked(result, (Line(result, "normal-vector"),))


def _monomials(polynomial: Expr, place: Mapping[Expr, T]) -> list[tuple[Expr, list[T]]]:
    """Each term's coefficient, and the place of each of its factors, as often as it occurs."""
    return [
        (c, [place[x] for x, k in term.as_powers_dict().items() if x in place for _ in range(k)])
        for term, c in statistics(polynomial, *place).items()
    ]


@dataclass(frozen=True)
class MatrixKernel:
    """|X|^((df-d-1)/2) exp(-tr(scale⁻¹ X)/2), or for the inverse Wishart |X|^(-(df+d+1)/2) exp(-tr(scale X⁻¹)/2)."""

    inverse: bool
    df: Expr
    scale: Matrix
    factor: Expr  # free of X
    polynomial: Expr  # in the entries of X

    def mass(self) -> Expr:
        d, half = len(self.scale), self.df / 2
        gammas = [Gamma.of(half - Rational(j, 2)) for j in range(d)]
        volume = power(inverted(self.scale)[0], -half if self.inverse else half)
        return Mul(power(2 * ONE, half * d), volume, pi ** Rational(d * (d - 1), 4), *gammas)

    def moment(self, entries: Sequence[tuple[int, int]]) -> Expr:
        """The mean of a product of at most two entries."""
        s, spare = self.scale, self.df - len(self.scale) - 1
        means = Mul(*[s[i][j] / spare if self.inverse else s[i][j] * self.df for i, j in entries])
        if len(entries) < 2:
            return means
        (i, j), (k, m) = entries
        crossed = s[i][k] * s[j][m] + s[i][m] * s[j][k]
        if not self.inverse:
            return means + self.df * crossed
        return means + (2 * s[i][j] * s[k][m] + spare * crossed) / ((spare + 1) * spare**2 * (spare - 2))

    def diagonal_density(self, i: int, x: Expr) -> Expr:
        """A diagonal entry is gamma, or inverse gamma."""
        if self.inverse:
            a, b = (self.df - len(self.scale) + 1) / 2, self.scale[i][i] / 2
            return power(b, a) / Gamma.of(a) * power(x, -a - 1) * Exp.of(-b / x)
        a, b = self.df / 2, 1 / (2 * self.scale[i][i])
        return power(b, a) / Gamma.of(a) * power(x, a - 1) * Exp.of(-b * x)


def matrix_kernel(whole: Product, matrix: Matrix, facts: Facts) -> MatrixKernel | None:
    d, xs = len(matrix), list(dict.fromkeys(x for row in matrix for x in row))
    constant, kernel = whole.split(*xs)
    determinant, inverse = inverted(matrix)
    base = next((base for base in kernel.powers if is_zero(base - determinant)), None)
    if (polynomial := _polynomial_factors(kernel, xs, [base])) is None:
        return None
    p = kernel.powers.get(base, ZERO)
    flipped = value(kernel.exponent, {matrix[i][j]: inverse[i][j] for i in range(d) for j in range(d)})
    for is_inverse, exponent in ((False, kernel.exponent), (True, flipped)):
        ring = ring_of(exponent)
        found = statistics(ring.quotient(*ring.fraction(exponent)), *xs)
        if found.keys() <= {ONE, *xs}:
            rates = [
                [simplify(-found.get(x, ZERO) * (1 + (i == j)), facts) for j, x in enumerate(row)]
                for i, row in enumerate(matrix)
            ]
            scale = rates if is_inverse else [[simplify(entry, facts) for entry in row] for row in inverted(rates)[1]]
            df = -2 * p - d - 1 if is_inverse else 2 * p + d + 1
            return (
                MatrixKernel(is_inverse, df, scale, constant.expr() * Exp.of(found.get(ONE, ZERO)), polynomial)
                if scale
                else None
            )
    return None


def over_matrix(expr: Expr, matrix: Matrix, kept: Sequence[Expr], facts: Facts, name: Expr) -> Worked:
    """The Wishart integral, times a moment of degree 2 at most; or all of it but one diagonal entry."""
    kernel = matrix_kernel(product_of(expr, facts), matrix, facts)
    d, place = len(matrix), {x: (i, j) for i, row in enumerate(matrix) for j, x in enumerate(row)}
    if kernel is None or kept[1:] or any(place[x][0] != place[x][1] or kernel.polynomial != 1 for x in kept):
        raise Unsolved("only the whole matrix, a diagonal entry and moments up to the second are known for a Wishart")
    terms = _monomials(kernel.polynomial, place)
    degree = max(len(entries) for _, entries in terms)
    if degree > 2:
        raise Unsolved("only moments up to the second are known for a Wishart")
    integral = integral_over(expr, list(place), facts, [name])
    conditions = _require([kernel.df - d + 1 - 2 * degree * kernel.inverse], integral, facts)
    mean = sum_of(*[c * kernel.moment(entries) for c, entries in terms])
    density = Mul(*[kernel.diagonal_density(place[x][0], x) for x in kept])
    result = simplify(kernel.factor * kernel.mass() * mean * density, facts.assuming(*conditions))
    return Worked(result, (Line(result, "inverse-wishart" if kernel.inverse else "wishart", {}, conditions),))
