"""Functions of power series whose constant term may be a wide ball.

FLINT's own are tight only for narrow balls: its product of [1, 100] with itself holds 0. These take the constant term
from the ends of the ball, and leave the rest to FLINT.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from flint import arb, arb_series

from symbayes.numeric.balls import ONE, ZERO, Function

Smooth = Callable[[arb_series], arb_series]
_Factor = TypeVar("_Factor")

UNIT = arb(0.5, 0.5)  # every number from 0 to 1
_LEAST_LOG_GAMMA = (1.4616, 1.4617, -0.1215)  # log Γ is least between the first two, and is above the third


class NoBound(Exception):
    """No finite bound was found over this range. A narrower one may have one."""


def is_narrow(x: arb) -> bool:
    return bool(x.rel_accuracy_bits() > 24)


def monotone(f: Function, x: arb) -> arb:
    """The range over x of a function that only rises or only falls."""
    return f(x) if is_narrow(x) else f(x.lower()).union(f(x.upper()))


def product(x: arb, y: arb) -> arb:
    if is_narrow(x) or is_narrow(y):
        return x * y
    return (x.lower() * y).union(x.upper() * y)


def whole_power(x: arb, n: int) -> arb:
    return monotone(lambda t: t**n, x) if n % 2 or is_narrow(x) else (x.abs_lower() ** n).union(x.abs_upper() ** n)


def repeated(x: _Factor, n: int) -> _Factor:
    """x^n by squaring, for n ≥ 1."""
    if n == 1:
        return x
    half: Any = repeated(x, n // 2)
    return half * half * x if n % 2 else half * half


def starting_at(constant: arb, series: arb_series) -> arb_series:
    if not constant.is_finite():
        raise NoBound
    result = arb_series(series)
    result[0] = constant
    return result


def times(s: arb_series, t: arb_series) -> arb_series:
    return starting_at(product(s[0], t[0]), s * t)


def raised(s: arb_series, n: int) -> arb_series:
    return starting_at(whole_power(s[0], n), repeated(s, n))


def antiderivative(slope: arb_series | arb, s: arb_series, values: arb) -> arb_series:
    """F(s) = F(c) + ∫ F'(s) s'."""
    return starting_at(values, (slope * s.derivative()).integral() if s.prec > 1 else s)


def composed(coefficients: arb_series, s: arb_series) -> arb_series:
    """f(s), given f's coefficients about the constant term of s."""
    length, change = min(coefficients.prec, s.prec), starting_at(ZERO, s)
    return coefficients(change) if change.coeffs() else arb_series([coefficients[0]], prec=length)


def exp(s: arb_series) -> arb_series:
    """e^s = e^c e^(s - c), where c is the constant term."""
    height = monotone(arb.exp, s[0])
    return starting_at(height, starting_at(ZERO, s).exp() * height)


def log(s: arb_series) -> arb_series:
    """log s = log c + log(s/c)."""
    if not s[0] > 0:
        raise NoBound
    return starting_at(monotone(arb.log, s[0]), starting_at(ONE, s * monotone(lambda c: 1 / c, s[0])).log())


def _log_gamma_terms(z: arb, length: int) -> list[arb]:
    """log Γ(z + w) = log Γ(z) + ψ(z) w + Σ_{j≥2} ζ(j, z) (-w)^j / j, where 0 < ζ(j, z) - z^(1-j)/(j-1) < z^-j."""
    start, end, least = _LEAST_LOG_GAMMA
    height = monotone(arb.lgamma, z)
    terms = [height if z < start or z > end else height.union(least), monotone(arb.digamma, z)]
    most, fewest = 1 / z.lower(), 1 / z.upper()
    above, below = most, fewest
    for j in range(2, length):
        terms.append((below / (j - 1)).union(above / (j - 1) + above * most) / (-j if j % 2 else j))
        above, below = above * most, below * fewest
    return terms


def log_gamma(s: arb_series) -> arb_series:
    if not s[0] > 0:
        raise NoBound
    if is_narrow(s[0]) and s.prec < 8:
        return s.lgamma()
    return composed(arb_series(_log_gamma_terms(s[0], s.prec), prec=s.prec), s)


def log_rising(s: arb_series, a: arb) -> arb_series:
    """log Γ(z + a) - log Γ(z) = a ψ(ξ) for a ξ between, and so for each derivative. For large z that is far tighter."""
    if (is_narrow(s[0]) and s.prec < 8) or not s[0] > 100 * abs(a):
        return log_gamma(s + a) - log_gamma(s)
    terms = _log_gamma_terms(s[0].union(s[0] + a), s.prec + 1)
    return composed(arb_series([a * j * term for j, term in enumerate(terms) if j], prec=s.prec), s)
