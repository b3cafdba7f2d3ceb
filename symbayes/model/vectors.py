"""The families whose parameters or values are vectors or matrices."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from sympy import Expr, Integer, Mul, Rational, Symbol, pi

from symbayes import limits
from symbayes.algebra.matrices import acting, inner, inverted, minor
from symbayes.errors import ProblemError
from symbayes.expressions.assembly import difference, sum_of
from symbayes.expressions.conditions import Both, Delta, compare
from symbayes.expressions.core import HALF, ONE, ZERO, power, value
from symbayes.expressions.functions import Beta, Exp, Factorial, Gamma
from symbayes.expressions.held import Minus, Named, Over, Plus, Power, Times, minus
from symbayes.expressions.notation import Determinant, Subscript, Transposed, applied
from symbayes.model.records import Distribution, Requirement, Shape
from symbayes.model.scope import Array, Value, flat

Arguments = Mapping[str, Value]


@dataclass(frozen=True)
class VectorFamily:
    signature: str
    shape: Shape
    size_from: str  # the parameter whose length is the dimension
    build: Callable[[Value, Arguments, Expr], Distribution]


def symbols_for(name: str, shape: Shape, size: int) -> Value:
    """p[1], p[2], ...; and for a symmetric matrix one symbol for each pair."""
    if shape == "scalar":
        return Symbol(name)
    if shape != "matrix":
        return Array(tuple(Symbol(f"{name}[{i + 1}]") for i in range(size)), Symbol(name))
    rows = [Array.of([Symbol(f"{name}[{min(i, j) + 1},{max(i, j) + 1}]") for j in range(size)]) for i in range(size)]
    return Array(tuple(rows), Symbol(name))


def _vector(argument: Value, what: str) -> list[Expr]:
    if not isinstance(argument, Array) or len(argument.items) != len(argument.flat()) or len(argument.items) < 2:
        raise ProblemError(f"{what} must be a list of at least two numbers, such as [1, 2, 3].")
    return argument.flat()


def _scalar(argument: Value, what: str) -> Expr:
    if isinstance(argument, Array):
        raise ProblemError(f"{what} must be a single number, not a list.")
    return argument


def _probabilities(p: Value) -> tuple[list[Expr], tuple[Requirement, ...]]:
    entries = _vector(p, "The probabilities")
    each = [
        Requirement(compare(entry, ">=", 0), entry, "Each probability must lie between 0 and 1") for entry in entries
    ]
    return entries, (
        *each,
        Requirement(compare(Plus(*entries), "=", 1), Plus(*entries), "The probabilities must add up to 1"),
    )


def _categorical(x: Value, arguments: Arguments, notation: Expr) -> Distribution:
    p, requirements = _probabilities(arguments["p"])
    weights = {Integer(k): entry for k, entry in enumerate(p, 1)}
    return Distribution(notation, ONE, ONE, Integer(len(p)), True, requirements=requirements, weights=weights)


def _multinomial(x: Value, arguments: Arguments, notation: Expr) -> Distribution:
    n, (p, requirements), counts = _scalar(arguments["n"], "n"), _probabilities(arguments["p"]), flat(x)
    density = Times(Over(Factorial(n), Times(*map(Factorial, counts))), *map(Power, p, counts))
    trials = Requirement(
        compare(n, ">=", 0), n, "The number of trials must be a whole number, and not negative", whole=True
    )
    region = Both(compare(Plus(*counts), "=", n), *[compare(count, ">=", 0) for count in counts])
    return Distribution(notation, density, ZERO, n, True, requirements=(trials, *requirements), region=region)


def _dirichlet(x: Value, arguments: Arguments, notation: Expr) -> Distribution:
    a, p = _vector(arguments["a"], "The parameter of a Dirichlet"), flat(x)
    density = Times(Over(1, Beta(*a)), *[Power(share, minus(shape, 1)) for share, shape in zip(p, a, strict=True)])
    positive = tuple(Requirement(compare(shape, ">", 0), shape, "Each parameter must be positive") for shape in a)
    return Distribution(notation, density, ZERO, ONE, requirements=positive, region=Delta(difference(ONE, sum_of(*p))))


def _definite(
    matrix: Value, what: str, size: int | None = None
) -> tuple[Array, list[list[Expr]], tuple[Requirement, ...]]:
    """Sylvester's criterion: a symmetric matrix is positive definite when its leading minors are positive."""
    if not isinstance(matrix, Array):
        raise ProblemError(f"The {what} must be a square matrix, such as [[2, 1], [1, 3]].")
    rows = [[value(entry) for entry in row] for row in matrix.rows()]
    if len(rows) > limits.DIMENSION:
        raise ProblemError(f"A matrix may have at most {limits.DIMENSION} rows.")
    if size not in (None, len(rows)):
        raise ProblemError(f"The mean has {size} entries, but the {what} has {len(rows)} rows.")
    pairs = [(rows[i][j], rows[j][i]) for i in range(len(rows)) for j in range(i)]
    symmetric = [Requirement(compare(a, "=", b), a, f"The {what} must be symmetric") for a, b in pairs]
    minors = [minor(rows, range(k + 1)) for k in range(len(rows))]
    words = f"The {what} must be positive definite, so each leading minor must be positive"
    return matrix, rows, (*symmetric, *[Requirement(compare(m, ">", 0), m, words) for m in minors])


def _normal(x: Value, arguments: Arguments, notation: Expr) -> Distribution:
    mean = _vector(arguments["mean"], "The mean")
    covariance, rows, requirements = _definite(arguments["cov"], "covariance matrix", len(mean))
    determinant, precision = inverted(rows)
    if not precision:
        raise ProblemError("The covariance matrix must be positive definite, but its determinant is 0.")
    gaps = [entry - value(centre) for entry, centre in zip(flat(x), mean, strict=True)]
    constant = power(2 * pi, -Rational(len(mean), 2))
    density = constant * power(determinant, -HALF) * Exp(-inner(gaps, acting(precision, gaps)) / 2)
    gap = minus(x.shown, arguments["mean"].shown)
    square = Times(HALF, Transposed(gap), Power(covariance.shown, -1), gap)
    written = Times(constant, Power(Determinant(covariance.shown), -HALF), Exp(Minus(square)))
    return Distribution(notation, Named(written, density), requirements=requirements)


def _wishart(x: Value, arguments: Arguments, notation: Expr, inverse: bool = False) -> Distribution:
    """X⁻¹ is Wishart with scale Ψ⁻¹ exactly when X is inverse Wishart with scale Ψ."""
    df, (scale, rows, requirements) = _scalar(arguments["df"], "df"), _definite(arguments["scale"], "scale matrix")
    d, nu = len(rows), value(df)
    (size, x_inverse), (scale_size, scale_inverse) = inverted(x.rows()), inverted(rows)
    if not scale_inverse:
        raise ProblemError("The scale matrix must be positive definite, but its determinant is 0.")
    left, right = (rows, x_inverse) if inverse else (scale_inverse, x.rows())
    trace = sum_of(*map(inner, left, right))
    gammas = pi ** Rational(d * (d - 1), 4) * Mul(*[Gamma.of((nu - j) / 2) for j in range(d)])
    k, j = (-(nu + d + 1) / 2, nu / 2) if inverse else ((nu - d - 1) / 2, -nu / 2)
    density = power(scale_size, j) * power(size, k) * Exp(-trace / 2) / (power(2 * ONE, nu * d / 2) * gammas)
    product = Times(scale.shown, Power(x.shown, -1)) if inverse else Times(Power(scale.shown, -1), x.shown)
    constant = Over(
        Power(Determinant(scale.shown), j), Times(Power(2, nu * d / 2), applied(Subscript(Symbol("Gamma"), d), nu / 2))
    )
    written = Times(constant, Power(Determinant(x.shown), k), Exp(Minus(Times(HALF, applied("tr", product)))))
    enough = Requirement(compare(df, ">", d - 1), df, f"df must be greater than {d - 1}, the dimension less 1")
    return Distribution(notation, Named(written, density), requirements=(enough, *requirements))


VECTOR_FAMILIES = {
    "Categorical": VectorFamily("p", "scalar", "p", _categorical),
    "Multinomial": VectorFamily("n, p", "counts", "p", _multinomial),
    "Dirichlet": VectorFamily("a", "simplex", "a", _dirichlet),
    "MultivariateNormal": VectorFamily("mean, cov", "vector", "mean", _normal),
    "Wishart": VectorFamily("df, scale", "matrix", "scale", _wishart),
    "InverseWishart": VectorFamily("df, scale", "matrix", "scale", partial(_wishart, inverse=True)),
}
