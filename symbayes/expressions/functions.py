"""Elementary and special functions.

Each is declared once: its easy values, its ball, its derivative, its SymPy twin.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import sympy
from flint import arb, ctx, fmpq, fmpz
from sympy import Add, Expr, Integer, Mul, Rational, S, pi

from symbayes.errors import ProblemError, Unsolved
from symbayes.expressions.assembly import fraction, negative, sum_of
from symbayes.expressions.core import (
    HALF,
    INFINITY,
    ONE,
    SHORT,
    WRITABLE,
    ZERO,
    Node,
    Raised,
    digits_of,
    parts_of_kind,
    power,
    product,
    quotient,
    symbols_in,
    value,
)
from symbayes.numeric import balls

_EXP_AT = {ZERO: ONE, -INFINITY: ZERO, INFINITY: INFINITY, S.ComplexInfinity: S.NaN}
_LOG_AT = {ONE: ZERO, ZERO: -INFINITY, INFINITY: INFINITY}
_TINY_SHAPE = arb(2) ** -100_000  # below it, FLINT's incomplete Beta function may not return
_SYMPY_COPES = 60  # above this shape SymPy's incomplete Gamma and Beta functions are slow, and then fail to converge


class Function(Node):
    def slope(self) -> Expr:
        """The derivative with respect to the last argument."""
        raise Unsolved("a step or a special function has no derivative in closed form")

    def written_out(self) -> Expr | None:
        """The same in more elementary terms, where those are few."""
        return None


class Positive(Function):
    """A function whose values are positive wherever a model can use it."""


class Probability(Positive):
    """A distribution function or its tail."""

    def _eval_evalf(self, bits: int) -> sympy.Float | None:
        """With a large shape it stays in a symbolic answer as it is, so `sympy.N` must work once numbers are put in."""
        if self.free_symbols:
            return None
        digits, exact = int(bits * 0.30103) + 3, self.xreplace({f: Rational(f) for f in self.atoms(sympy.Float)})
        return balls.as_float(balls.enclose(exact, digits), digits)


class Exp(Positive):
    ball, is_exponential = staticmethod(arb.exp), True

    @classmethod
    def of(cls, u: Expr) -> Expr:
        scale, rest = u.as_coeff_Mul()
        if isinstance(rest, Log):
            return power(rest.args[0], scale)
        return cls(u) if u.args else _EXP_AT.get(u, cls(u))

    def slope(self) -> Expr:
        return self

    def plain(self, u: Expr) -> Expr:
        return sympy.exp(u)


class Log(Function):
    ball = staticmethod(arb.log)

    @classmethod
    def of(cls, u: Expr) -> Expr:
        if isinstance(u, Exp):
            return u.args[0]
        if (u.is_Pow or isinstance(u, Raised)) and u.args[0].is_Rational and u.args[0] > 0:
            return u.args[1] * cls.of(u.args[0])
        if u.is_Rational and 0 < u.p < u.q:
            return -cls(1 / u)
        return cls(u) if u.args else _LOG_AT.get(u, cls(u))

    def slope(self) -> Expr:
        return 1 / self.args[0]

    def plain(self, u: Expr) -> Expr:
        return sympy.log(u)


class Circular(Function):
    """A trigonometric function, whose special values SymPy knows."""

    twin: type

    @classmethod
    def of(cls, u: Expr) -> Expr:
        known = cls.twin(u) if u.is_number else None
        return cls(u) if known is None or known.has(sympy.Function, sympy.AccumBounds) else known

    def plain(self, u: Expr) -> Expr:
        return self.twin(u)


class Sin(Circular):
    ball, twin = staticmethod(arb.sin), sympy.sin

    def slope(self) -> Expr:
        return Cos(*self.args)


class Cos(Circular):
    ball, twin = staticmethod(arb.cos), sympy.cos

    def slope(self) -> Expr:
        return -Sin(*self.args)


class ArcTan(Circular):
    ball, twin = staticmethod(arb.atan), sympy.atan

    @classmethod
    def of(cls, u: Expr) -> Expr:
        return -super().of(-u) if u.could_extract_minus_sign() and not u.is_Add else super().of(u)

    def slope(self) -> Expr:
        return 1 / (1 + self.args[0] ** 2)


class Tan(Circular):
    ball, twin = staticmethod(arb.tan), sympy.tan

    def slope(self) -> Expr:
        return 1 + self**2


class Ceiling(Function):
    ball = staticmethod(arb.ceil)

    @classmethod
    def of(cls, u: Expr) -> Expr:
        if u.free_symbols:
            return cls(u)
        if u.is_Number:
            return sympy.ceiling(u)
        number = balls.enclose(u, 40)
        number = number if number.rad() < 0.01 else balls.enclose(u, 1200)
        if not number.rad() < 0.25:
            raise Unsolved("a number could not be rounded to a whole one")
        nearest = Integer(balls.nearest_integer(number))
        return nearest + int(balls.sign_of(u - nearest) == 1)

    def plain(self, u: Expr) -> Expr:
        return sympy.ceiling(u)


def floor(u: Expr) -> Expr:
    return -Ceiling.of(-u)


class GammaRatio(Positive):
    """A product of Gamma functions and their reciprocals."""

    def gammas(self) -> list[tuple[Expr, int]]:
        raise NotImplementedError

    @classmethod
    def of(cls, *args: Expr) -> Expr:
        node = cls(*args)
        small = all(arg.is_Integer and abs(arg.p) < 2000 for arg in args) or (cls is Gamma and args[0].is_Rational)
        exact = node.exactly(WRITABLE if len(args) > 1 else 2 * SHORT) if small else None
        return exact if exact is not None and digits_of(exact.as_coeff_Mul()[0]) <= SHORT else node

    def exactly(self, most_digits: int) -> Expr | None:
        """The value at whole and half numbers, from Γ(n) = (n-1)! and Γ(½) = √π, unless it is too long."""
        gammas = self.gammas()
        if not all(z.is_Rational and z.q <= 2 and z.p < 10**5 for z, _ in gammas):
            return None
        if any(z.q == 1 and z.p <= 0 for z, _ in gammas):
            return ZERO if all(k < 0 for z, k in gammas if z.q == 1 and z.p <= 0) else S.ComplexInfinity
        if (
            any(z.p < 0 for z, _ in gammas)
            or abs(sum(k * math.lgamma(z.p / z.q) for z, k in gammas)) > 2.3 * most_digits
        ):
            return None
        result, roots = fmpq(1), 0
        for z, k in gammas:
            whole = z.p // z.q
            result *= (fmpq(fmpz.fac_ui(whole - 1)) if z.q == 1 else rising(fmpq(1, 2), whole)) ** k
            roots += k * (z.q == 2)
        exact = fraction(int(result.p), int(result.q))
        return product(exact, power(pi, fraction(roots, 2))) if digits_of(exact) <= most_digits else None


def rising(z: fmpq, count: int) -> fmpq:
    """z (z+1) ... (z+count-1), multiplied in halves so that the numbers grow evenly."""
    if count <= 1:
        return z if count else fmpq(1)
    return rising(z, count // 2) * rising(z + count // 2, count - count // 2)


class Gamma(GammaRatio):
    ball = staticmethod(arb.gamma)

    def gammas(self) -> list[tuple[Expr, int]]:
        return [(self.args[0], 1)]

    def slope(self) -> Expr:
        return self * Polygamma(0, *self.args)

    def plain(self, z: Expr) -> Expr | None:
        return sympy.gamma(z) if not z.is_Rational or z < 1400 else None


class Factorial(GammaRatio):
    @staticmethod
    def ball(n: arb) -> arb:
        return (n + 1).gamma()

    def gammas(self) -> list[tuple[Expr, int]]:
        return [(sum_of(self.args[0], ONE), 1)]

    def plain(self, n: Expr) -> Expr | None:
        return sympy.factorial(n) if not n.is_Rational or n < 1400 else None


class Choose(GammaRatio):
    @classmethod
    def of(cls, n: Expr, k: Expr) -> Expr:
        if k is ZERO or k == n:
            return ONE
        if n.is_Integer and k.is_Integer and not 0 <= k.p <= n.p:
            return ZERO
        return n if k is ONE or sum_of(k, ONE) == n else super().of(n, k)

    @staticmethod
    def ball(n: arb, k: arb) -> arb:
        return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()

    def gammas(self) -> list[tuple[Expr, int]]:
        n, k = self.args
        return [(sum_of(n, ONE), 1), (sum_of(k, ONE), -1), (sum_of(n, negative(k), ONE), -1)]

    def plain(self, n: Expr, k: Expr) -> Expr | None:
        if n.is_Rational and k.is_Rational:
            return sympy.binomial(n, k) if min(k, n - k) < 200 else self.exactly(WRITABLE)
        return sympy.binomial(n, k, evaluate=False)


class Beta(GammaRatio):
    """B(a, b) = Γ(a) Γ(b) / Γ(a + b), and the same for more arguments."""

    @classmethod
    def of(cls, *args: Expr) -> Expr:
        return quotient(ONE, product(*args)) if len(args) == 2 and ONE in args else super().of(*args)

    @staticmethod
    def ball(*args: arb) -> arb:
        return balls.multiply(*map(arb.gamma, args), balls.add(*args).rgamma())

    def gammas(self) -> list[tuple[Expr, int]]:
        return [*((arg, 1) for arg in self.args), (sum_of(*self.args), -1)]

    def plain(self, *args: Expr) -> Expr | None:
        if all(arg.is_Rational for arg in args) and ((exact := self.exactly(WRITABLE)) or sum_of(*args) > 1400):
            return exact
        if len(args) == 2 and any(arg.free_symbols for arg in args):
            return sympy.beta(*args)
        return Mul(*map(sympy.gamma, args)) / sympy.gamma(Add(*args))


class Polygamma(Function):
    """The derivative of log Γ of order n + 1."""

    @staticmethod
    def ball(n: arb, z: arb) -> arb:
        return z.digamma() if n.is_zero() else arb(-1) ** (n + 1) * (n + 1).gamma() * (n + 1).zeta(z)

    def slope(self) -> Expr:
        return Polygamma(self.args[0] + 1, self.args[1])

    def plain(self, n: Expr, z: Expr) -> Expr | None:
        return sympy.polygamma(n, z) if not z.is_Rational or z < 1000 else None


class Phi(Probability):
    """The standard normal distribution function."""

    @classmethod
    def of(cls, z: Expr) -> Expr:
        if isinstance(z, Probit):
            return z.args[0]
        return {ZERO: HALF, INFINITY: ONE, -INFINITY: ZERO}.get(z, cls(z))

    @staticmethod
    def ball(z: arb) -> arb:
        return (-z / arb(2).sqrt()).erfc() / 2

    def slope(self) -> Expr:
        return Exp(-(self.args[0] ** 2) / 2) / sympy.sqrt(2 * pi)

    def plain(self, z: Expr) -> Expr | None:
        # SymPy turns erfc(-z) into 2 - erfc(z), which loses nothing: that is the side where Φ is near 1.
        return sympy.erfc(-z / sympy.sqrt(2)) / 2


class Probit(Function):
    """The standard normal quantile, Φ⁻¹."""

    @classmethod
    def of(cls, p: Expr) -> Expr:
        return ZERO if p is HALF else -cls(1 - p) if p.is_Rational and p < HALF else cls(p)

    @staticmethod
    def ball(p: arb) -> arb:
        return (2 - 2 * p).erfcinv() * arb(2).sqrt()

    def plain(self, p: Expr) -> Expr | None:
        return sympy.sqrt(2) * sympy.erfinv(2 * p - 1) if not p.is_Rational or (1 - p) * 10**6 > 1 else None


def _is_small(shape: Expr, most: int) -> bool:
    return bool(shape.is_Integer and shape.p <= most)


def _sympy_copes(*shapes: Expr) -> bool:
    return all(shape.free_symbols or (shape.is_Rational and abs(shape) <= _SYMPY_COPES) for shape in shapes)


class BetaCDF(Probability):
    """The regularised incomplete Beta function, I_x(a, b)."""

    @classmethod
    def of(cls, a: Expr, b: Expr, x: Expr) -> Expr:
        if _is_small(a, 0) != _is_small(b, 0) and a.is_Rational and b.is_Rational:  # all the mass is at one end
            return ONE if _is_small(a, 0) else ZERO
        return x if x in (ZERO, ONE) or (x is HALF and a == b) else cls(a, b, x)

    @staticmethod
    def ball(a: arb, b: arb, x: arb) -> arb:
        if x.is_zero() or x == 1:
            return x
        if 0 < x < 1 and any(p.is_integer() and p <= 0 and q > 0 for p, q in ((a, b), (b, a))):
            return arb(int(b > 0))  # the limit, in which all the mass is at one end
        if x < 0 or x > 1 or not (a > 0 and b > 0):  # FLINT would not return
            return arb.nan()
        if a < _TINY_SHAPE and b > _TINY_SHAPE:
            return 1 - BetaCDF.ball(b, a, 1 - x)
        if b < _TINY_SHAPE:  # in the integrand, (1 - t)^(b-1) lies between 1 and 1/(1 - x)
            return x**a / a * arb(1).union(1 / (1 - x)) * (a + b).gamma() * a.rgamma() * b * (b + 1).rgamma()
        is_below = x * (a + b + 2) < a + 1  # FLINT's series is quick and tight only below the bulk
        z, p, q = (x, a, b) if is_below else (1 - x, b, a)
        with ctx.workprec(min(ctx.prec, 600) if a + b > 2000 else ctx.prec):  # more bits would take it minutes
            tail = z.beta_lower(p, q, regularized=1)
        return tail if is_below else 1 - tail

    def written_out(self) -> Expr | None:
        """For whole b, I_x(a, b) = x^a Σ_{j<b} C(a+j-1, j) (1-x)^j; and I_x(a, b) = 1 - I_{1-x}(b, a)."""
        a, b, x = self.args
        most = 30 if a.is_Integer and b.is_Integer and x.is_Rational and (a + b) * digits_of(x) < 20 else 1
        if _is_small(b, most):
            return power(x, a) * sum_of(*[sympy.binomial(a + j - 1, j) * (1 - x) ** j for j in range(b.p)])
        return 1 - BetaCDF(b, a, 1 - x).written_out() if _is_small(a, most) else None

    def slope(self) -> Expr:
        a, b, x = self.args
        return power(x, a - 1) * power(1 - x, b - 1) / Beta.of(a, b)

    def plain(self, a: Expr, b: Expr, x: Expr) -> Expr | None:
        if a.is_Integer and b.is_Integer and x.is_Rational and (a + b) * digits_of(x) < 600:
            n, p = a.p + b.p - 1, fmpq(x.p, x.q)
            tail = sum((fmpz.bin_uiui(n, j) * p**j * (1 - p) ** (n - j) for j in range(a.p, n + 1)), fmpq(0))
            return Rational(int(tail.p), int(tail.q))
        return sympy.betainc_regularized(a, b, 0, x) if _sympy_copes(a, b) else None


class GammaTail(Probability):
    """The regularised upper incomplete Gamma function, Q(a, z) = Γ(a, z) / Γ(a)."""

    @classmethod
    def of(cls, a: Expr, z: Expr) -> Expr:
        return ZERO if _is_small(a, 0) else {ZERO: ONE, INFINITY: ZERO}.get(z, cls(a, z))

    @staticmethod
    def ball(a: arb, z: arb) -> arb:
        if a > 1e9 and z > 1.01 * a:  # FLINT would not return. By parts, the ratios of the terms are (a - j)/z.
            terms = _leading_terms(lambda j: (a - j) / z, a / z)
            return z ** (a - 1) * (-z).exp() * a.rgamma() * sum(terms, balls.ZERO)
        return arb.nan() if z < 0 else z.gamma_upper(a, regularized=1)

    def written_out(self) -> Expr | None:
        """For whole a, Q(a, z) = e^-z Σ_{j<a} z^j / j!."""
        a, z = self.args
        few = _is_small(a, 6 if z.is_Rational else 3)
        terms = (product(fraction(1, math.factorial(j)), power(z, fraction(j))) for j in range(a.p if few else 0))
        return product(Exp.of(negative(z)), sum_of(*terms)) if few else None

    def slope(self) -> Expr:
        a, z = self.args
        return -power(z, a - 1) * Exp.of(-z) / Gamma.of(a)

    def plain(self, a: Expr, z: Expr) -> Expr | None:
        return sympy.uppergamma(a, z) / sympy.gamma(a) if _sympy_copes(a) else None


class GammaCDF(Probability):
    """The regularised lower incomplete Gamma function, P(a, z) = γ(a, z) / Γ(a)."""

    @classmethod
    def of(cls, a: Expr, z: Expr) -> Expr:
        """For whole a this is the chance that a Poisson count is at least a, which is 1 for a ≤ 0."""
        return ONE if _is_small(a, 0) else {ZERO: ZERO, INFINITY: ONE}.get(z, cls(a, z))

    @staticmethod
    def ball(a: arb, z: arb) -> arb:
        # FLINT's gamma_lower is slow and wide for a large shape, but 1 - Q loses a small lower tail.
        if z < 0:
            return arb.nan()
        if not z < a - 6 * a.sqrt() and ((complement := 1 - GammaTail.ball(a, z)) > 1e-15 or not z < a):
            return complement
        return z**a * (-z).exp() * (a + 1).rgamma() * sum(_leading_terms(lambda j: z / (a + j), z / a), balls.ZERO)

    def written_out(self) -> Expr | None:
        tail = GammaTail(*self.args).written_out()
        return None if tail is None else 1 - tail

    def slope(self) -> Expr:
        return -GammaTail(*self.args).slope()

    def plain(self, a: Expr, z: Expr) -> Expr | None:
        if symbols_in(a):  # which may be 0, where SymPy's γ(a, z) / Γ(a) would be 0 and not 1
            return 1 - sympy.uppergamma(a, z) / sympy.gamma(a)
        return sympy.lowergamma(a, z, evaluate=False) / sympy.gamma(a) if _sympy_copes(a) else None


def _leading_terms(ratio: Callable[[int], arb], most: arb) -> Iterator[arb]:
    """1 + r₁ + r₁r₂ + ⋯, with no ratio above `most` < 1: the terms that matter, and then a ball that holds the rest."""
    term = balls.ONE
    for j in range(1, 200_000):
        yield term
        if (term := term * ratio(j)) < 2.0 ** -min(ctx.prec, 1000):
            break
    yield term.union(term / (1 - most))


class UpperGamma(Positive):
    """Γ(a, z), for any real a."""

    @classmethod
    def of(cls, a: Expr, z: Expr) -> Expr:
        return ZERO if z is INFINITY else cls(a, z)

    @staticmethod
    def ball(a: arb, z: arb) -> arb:
        return arb.nan() if z < 0 else z.gamma_upper(a)

    def slope(self) -> Expr:
        a, z = self.args
        return -power(z, a - 1) * Exp.of(-z)

    def plain(self, a: Expr, z: Expr) -> Expr | None:
        return sympy.uppergamma(a, z) if _sympy_copes(a) else None


class StudentCDF(Probability):
    """The distribution function of Student's t with ν degrees of freedom."""

    @classmethod
    def of(cls, nu: Expr, t: Expr) -> Expr:
        return {ZERO: HALF, INFINITY: ONE, -INFINITY: ZERO}.get(t, cls(nu, t))

    @staticmethod
    def ball(nu: arb, t: arb) -> arb:
        tail = BetaCDF.ball(nu / 2, arb(0.5), nu / (nu + t * t)) / 2
        return tail if t < 0 else 1 - tail if t > 0 else arb(0.5, t.abs_upper())

    def written_out(self) -> Expr | None:
        nu, t = self.args
        return HALF + ArcTan.of(t) / pi if nu == 1 else HALF + t / (2 * power(2 + t**2, HALF)) if nu == 2 else None

    def slope(self) -> Expr:
        nu, t = self.args
        return power(1 + t**2 / nu, -(nu + 1) / 2) / (power(nu, HALF) * Beta.of(nu / 2, HALF))

    def plain(self, nu: Expr, t: Expr) -> Expr | None:
        if not _sympy_copes(nu / 2):
            return None
        both_tails = sympy.betainc_regularized(nu / 2, HALF, 0, nu / (nu + t**2))
        return sympy.Piecewise((both_tails / 2, t < 0), (1 - both_tails / 2, True))


class BesselK(Positive):
    @staticmethod
    def ball(order: arb, z: arb) -> arb:
        if abs(order) > 10**4:  # FLINT would take seconds, and cannot be interrupted
            raise Unsolved("a Bessel function of very high order remains")
        return arb.nan() if z < 0 else z.bessel_k(order)

    def written_out(self) -> Expr | None:
        """K_{n+½}(z) = √(π/2z) e^-z Σ_{j≤n} (n+j)! / (j! (n-j)! (2z)^j)."""
        order, z = self.args
        if not (order.is_Rational and order.q == 2 and (n := abs(order.p) // 2) <= 6):
            return None
        terms = [math.comb(n, j) * math.perm(n + j, j) / (2 * z) ** j for j in range(n + 1)]
        return power(pi / (2 * z), HALF) * Exp.of(-z) * sum_of(*terms)

    def slope(self) -> Expr:
        order, z = self.args
        return -(BesselK(order - 1, z) + BesselK(order + 1, z)) / 2

    def plain(self, order: Expr, z: Expr) -> Expr | None:
        return sympy.besselk(order, z) if _sympy_copes(order) else None


class Zeta(Positive):
    """The Hurwitz zeta function, ζ(s, a) = Σ_{k≥0} (k + a)^-s."""

    @staticmethod
    def ball(s: arb, a: arb) -> arb:
        return s.zeta(a)

    def written_out(self) -> Expr | None:
        s, a = self.args
        return sympy.zeta(s, a) if _is_small(s / 2, 4) and _is_small(a, 4) else None

    def plain(self, s: Expr, a: Expr) -> Expr | None:
        return sympy.zeta(s, a, evaluate=False) if _sympy_copes(s) else None


class Polylog(Function):
    """Li_s(z) = Σ_{k≥1} z^k / k^s."""

    @classmethod
    def of(cls, s: Expr, z: Expr) -> Expr:
        return -Log.of(1 - z) if s is ONE else cls(s, z)

    @staticmethod
    def ball(s: arb, z: arb) -> arb:
        return z.polylog(s)

    def plain(self, s: Expr, z: Expr) -> Expr:
        return sympy.polylog(s, z, evaluate=False)


def written_out(expr: Expr) -> Expr:
    """expr with each special function in elementary terms, where those are few."""
    forms = {node: form for node in parts_of_kind(expr, Function) if (form := node.written_out()) is not None}
    return value(expr, forms) if forms else expr


_FROM_SYMPY = {
    sympy.exp: Exp.of,
    sympy.log: Log.of,
    sympy.sin: Sin.of,
    sympy.cos: Cos.of,
    sympy.atan: ArcTan.of,
    sympy.gamma: Gamma.of,
    sympy.factorial: Factorial.of,
    sympy.binomial: Choose.of,
    sympy.beta: Beta.of,
    sympy.erf: lambda z: 2 * Phi.of(sympy.sqrt(2) * z) - 1,
    sympy.erfc: lambda z: 2 * Phi.of(-sympy.sqrt(2) * z),
    sympy.Add: Add,
    sympy.Mul: Mul,
    sympy.Pow: power,
}


def from_sympy(expr: Expr) -> Expr:
    """A plain SymPy expression in these functions, and with symbols that carry no assumptions."""
    if not expr.args:
        atoms = {sympy.E: Exp(1)}
        return (
            sympy.Symbol(expr.name)
            if expr.is_Symbol
            else Rational(str(expr))
            if expr.is_Float
            else atoms.get(expr, expr)
        )
    if expr.func not in _FROM_SYMPY:
        raise ProblemError(f"The SymPy function {expr.func} is not one that a model can use.")
    return _FROM_SYMPY[expr.func](*map(from_sympy, expr.args))
