"""Expressions as balls: a midpoint, and a radius that bounds the error.

SymPy's own nodes are evaluated here. Any other node says how, with `ball` (a function of its arguments' balls) or,
where it binds a variable or must not evaluate every argument, with `compiled`.
"""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import sympy
from flint import arb as arb
from flint import ctx, fmpq
from sympy import Expr

from symbayes.errors import Unsolved
from symbayes.limits import check_time
from symbayes.numeric import estimates

Function = Callable[[arb], arb]
Compiled = Any  # an arb where the expression is constant, and a Function where it is not
Point = Mapping[Expr, arb]

BITS = 128
MOST_BITS = 8192
ZERO, ONE = arb(0), arb(1)
_lock = threading.RLock()  # FLINT's precision is one setting for the whole process


class precision:
    def __init__(self, bits: int = BITS) -> None:
        self.bits = bits

    def __enter__(self) -> None:
        _lock.acquire()
        self.before, ctx.prec = ctx.prec, self.bits

    def __exit__(self, *_: object) -> None:
        ctx.prec = self.before
        _lock.release()


def raised(base: arb, exponent: arb) -> arb:
    """A power. FLINT gives nan when the base's ball holds 0, where a positive exponent gives a small ball."""
    result = base**exponent
    if result.is_finite() or not (exponent > 0 and base.is_finite() and base.contains(0)):
        return result
    return arb(0, (base.abs_upper() ** exponent).abs_upper())


def add(*terms: arb) -> arb:
    return sum(terms[1:], terms[0])


def multiply(*factors: arb) -> arb:
    """A product in which an exact 0 wins: an indicator switches off a formula that is undefined outside its range."""
    result = factors[0]
    for factor in factors[1:]:
        result *= factor
    return result if result.is_finite() or not any(factor.is_zero() for factor in factors) else ZERO


def _ceiling(x: arb) -> arb:
    """What is whole but for rounding, as 7 · (1/7) is, counts as whole."""
    return x.lower().ceil() if x.rad() < 2.0 ** -min(ctx.prec * 3 // 4, 1000) else x.ceil()


_CONSTANTS: dict[Expr, Callable[[], arb]] = {
    sympy.pi: arb.pi,
    sympy.E: arb.const_e,
    sympy.EulerGamma: arb.const_euler,
    sympy.oo: arb.pos_inf,
    -sympy.oo: arb.neg_inf,
    sympy.zoo: arb.nan,
    sympy.nan: arb.nan,
    sympy.I: arb.nan,
}


def compiled(expr: Expr, x: Expr | None, at: Point) -> Compiled:
    """expr as a function of x, or as a ball if it is free of x. Other symbols take their values from `at`."""
    if expr.is_Rational:
        return arb(expr.p) if expr.q == 1 else arb(fmpq(expr.p, expr.q))
    if expr.is_Symbol:
        if expr == x:
            return _identity
        if expr not in at:
            raise Unsolved("a decimal needs a number for every symbol")
        return at[expr]
    if hasattr(expr, "compiled"):
        return expr.compiled(x, at)
    if not expr.args and expr in _CONSTANTS:
        return _CONSTANTS[expr]()
    operation = operation_of(expr)
    parts = [compiled(argument, x, at) for argument in expr.args]
    if operation in (add, multiply):
        fixed = [part for part in parts if not callable(part)]
        parts = ([operation(*fixed)] if fixed else []) + [part for part in parts if callable(part)]
    result = composed(operation, parts)
    if operation not in (add, multiply) and not callable(result) and _lost_its_digits(result, parts):
        with precision(4 * ctx.prec):
            return compiled(expr, x, at)
    return result


def operation_of(expr: Expr) -> Callable[..., arb]:
    """The function of its arguments' balls that a node stands for."""
    operation = add if expr.is_Add else multiply if expr.is_Mul else raised if expr.is_Pow else expr.ball
    return _ceiling if operation is arb.ceil else operation


def _lost_its_digits(result: arb, arguments: Sequence[arb]) -> bool:
    """A special function may cancel internally, as K₉₉₉(180) does, which more bits cure."""
    rough = result.rel_accuracy_bits() < BITS // 2 and ctx.prec < MOST_BITS // 4
    return rough and len(arguments) > 1 and all(each.rel_accuracy_bits() > ctx.prec - 20 for each in arguments)


def _identity(t: arb) -> arb:
    return t


def composed(operation: Callable[..., arb], parts: Sequence[Compiled]) -> Compiled:
    """The operation on compiled parts. The common cases are spelt out, because quadrature spends its time here."""
    varying = [callable(part) for part in parts]
    if not any(varying):
        return operation(*parts)
    f, g = parts[0], parts[-1]
    if varying == [True]:
        return f if operation in (add, multiply) else operation if f is _identity else lambda t: operation(f(t))
    if operation is add and len(parts) < 8:
        return _plus(composed(add, parts[:-1]), g)
    if operation is multiply and len(parts) == 2 and not varying[0] and f.is_finite() and not f.is_zero():
        return f.__mul__ if g is _identity else lambda t: f * g(t)
    if operation is raised and not varying[1] and (g < 0 or g == 2):  # which FLINT gets right by itself
        if g == 2:
            return (lambda t: t * t) if f is _identity else lambda t: (y := f(t)) * y
        return (lambda t: ONE / f(t)) if g == -1 else lambda t: f(t) ** g
    if varying == [False, True]:
        return lambda t: operation(f, g(t))
    if varying == [True, False]:
        return lambda t: operation(f(t), g)
    functions = list(map(as_function, parts))
    return lambda t: operation(*[function(t) for function in functions])


def _plus(f: Compiled, g: Compiled) -> Function:
    if not callable(f):
        return f.__add__ if g is _identity else lambda t: f + g(t)
    return (lambda t: f(t) + g(t)) if callable(g) else lambda t: f(t) + g


def as_function(part: Compiled) -> Function:
    return part if callable(part) else lambda _: part


def function(expr: Expr, x: Expr, at: Point | None = None) -> Function:
    """expr as a function of x, at the precision in force."""
    return as_function(compiled(expr, x, at or {}))


def ball(expr: Expr, at: Point | None = None) -> arb:
    """The value of expr, at the precision in force."""
    return compiled(expr, None, at or {})


def enclose(expr: Expr, digits: int = 17, at: Mapping[Expr, Expr] | None = None, most_bits: int = MOST_BITS) -> arb:
    """The value of expr, with the precision raised until the digits are certain or raising it no longer helps."""
    bits, best = max(BITS, 4 * digits), arb.nan()
    while True:
        check_time()
        with precision(bits), estimates.recorded() as record:
            result = ball(expr, {symbol: ball(number) for symbol, number in (at or {}).items()})
            stuck = best.is_finite() and result.is_finite() and result.rad() * 16 > best.rad() and _is_inexact(expr)
            spare = 2 * record.estimated  # callers ask for two more than they need, and these would be dear
            if (
                result.is_exact()
                or certain_digits(result) + spare >= max(digits, spare + 1)
                or stuck
                or bits >= most_bits
            ):
                return result
        bits, best = min(4 * bits, most_bits), result


def _is_inexact(expr: Expr) -> bool:
    """Whether it holds a numerical method, or a result of one. Anything else improves with enough bits."""
    return hasattr(expr, "bound") or hasattr(expr, "from_ball") or any(map(_is_inexact, expr.args))


def certain_digits(number: arb) -> int:
    """How many significant digits the ball vouches for."""
    return max(0, min(int(number.rel_accuracy_bits() * 0.30103), 10_000)) if number.is_finite() else 0


def is_telling(number: arb) -> bool:
    """Whether the ball gives a size: it is clear of 0, or so narrow that it stands for 0."""
    return number.is_finite() and (not number.contains(0) or bool(number.rad() < 1e-100))


def sign_of(expr: Expr) -> int | None:
    """The sign of a constant, or None if it is not real or not known. What vanishes to 600 digits counts as 0."""
    if expr.is_Rational:
        return int(expr.p > 0) - int(expr.p < 0)
    number = enclose(expr, 1, most_bits=2048)
    return 1 if number > 0 else -1 if number < 0 else 0 if number.is_finite() and number.rad() < 1e-6 else None


def as_float(number: arb, digits: int) -> sympy.Float:
    mantissa, exponent = number.mid().man_exp()
    return sympy.Float(sympy.Float((int(mantissa < 0), abs(int(mantissa)), int(exponent)), digits + 10), digits)


def as_rational(number: arb) -> sympy.Rational:
    """The midpoint, exactly."""
    mantissa, exponent = map(int, number.mid().man_exp())
    return sympy.Integer(mantissa << exponent) if exponent >= 0 else sympy.Rational(mantissa, 1 << -exponent)


def nearest_integer(number: arb) -> int:
    exact = as_rational(number)
    return (2 * exact.p + exact.q) // (2 * exact.q)
