"""When two numbers are equal, and when a decimal is right. Both are decided with balls, and never with a tolerance."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from flint import arb, ctx, fmpq
from sympy import Expr, Integer

from symbayes.expressions.binders import Bracket, IntegralOf, SumOf
from symbayes.expressions.core import (
    Label,
    digits_of,
    holds,
    is_infinite,
    parts,
    parts_of_kind,
    replaced,
    symbols_in,
    value,
)
from symbayes.expressions.functions import BesselK, Function, Phi, Polygamma, Polylog, Probability, UpperGamma, Zeta
from symbayes.expressions.held import Approximate, At, Constant, Decimal, Dot, Minus, Over, Plus, Power, Times
from symbayes.marking.errors import too_costly
from symbayes.marking.points import FIRST_BITS, NOWHERE, Point, ball_of
from symbayes.numeric import balls

COMPARED_DIGITS = 10
_BITS, _MOST_BITS = 256, 16_384
_FEWEST_CERTAIN_DIGITS = 6
_NEAR = 0.02
# Their cost grows with their arguments, and FLINT cannot be interrupted.
SLOW = (Probability, UpperGamma, BesselK, Zeta, Polylog, Polygamma)
_MOST_BITS_IF_SLOW = 1024
_HIGHEST_ORDER, _HIGHEST_BESSEL_ORDER = 40, 10_000
_ARITHMETIC: dict[type, Callable[..., fmpq]] = {
    Plus: balls.add,
    Times: lambda *factors: math.prod(factors),
    Dot: lambda *factors: math.prod(factors),
    Over: operator.truediv,
    Minus: operator.neg,
    Decimal: operator.pos,
}


def at(formula: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """The formula with values put in, and nothing worked out."""
    for x, number in values.items():
        formula = At(formula, x, number)
    return formula


def check_size(expr: Expr, most_digits: int, point: Point = NOWHERE) -> None:
    """Refuse a power or a function whose value, or whose cost, is past the limit."""
    if is_numerical(expr):
        if isinstance(expr, SLOW):
            raise too_costly("An integral or a sum inside a special function would take too long to check.")
        return
    arguments = [ball_of(argument, point) for argument in expr.args]
    is_modest = all(abs(argument) < most_digits for argument in arguments)
    if isinstance(expr, SLOW) and not isinstance(expr, Phi) and not (is_modest and _is_quick(expr, arguments)):
        raise too_costly("A special function here has an argument past the limit.")
    if not isinstance(expr, SLOW):
        size = abs(ball_of(expr, point))
        overflows = not size.is_finite() and any(abs(argument) > most_digits for argument in arguments)
        if overflows or (size.is_finite() and abs(_exponent_of(size.upper())) > 3.33 * most_digits):
            raise too_costly(f"A power or a factorial here has more than the limit of {most_digits:,} digits.")


def _is_quick(function: Expr, arguments: Sequence[arb]) -> bool:
    """FLINT takes seconds over ζ(-9999, a) or a polylogarithm of high order."""
    if isinstance(function, BesselK | UpperGamma):
        return bool(abs(arguments[0]) < _HIGHEST_BESSEL_ORDER)
    diverges = isinstance(function, Polylog) and abs(arguments[1]) > 1
    return isinstance(function, Probability) or bool(-1 < arguments[0] < _HIGHEST_ORDER and not diverges)


def check_sizes(expr: Expr, most_digits: int, point: Point) -> None:
    """The same for the special functions of a formula, once its symbols have values."""
    for part in _slow_parts(expr):
        if symbols_in(part) <= point.values.keys():
            check_size(part, most_digits, point)


def _slow_parts(expr: Expr) -> list[Expr]:
    """Innermost first, so that each is checked before another's argument needs its value."""
    if not holds(expr, *SLOW):
        return []
    return [part for part in parts(expr) if isinstance(part, SLOW) and symbols_in(part)][::-1]


def _exponent_of(number: arb) -> int:
    mantissa, exponent = number.mid().man_exp()
    return int(exponent + mantissa.bit_length())


@lru_cache(maxsize=1024)
def is_numerical(expr: Expr) -> bool:
    """Whether more precision would be slow, or would not help."""
    return holds(expr, Approximate, IntegralOf, SumOf, Bracket)


def _typed_parts(expr: Expr) -> set[Expr]:
    """Each part once. What a constant's name stands for is the key's own, and hides nothing."""
    found, pending = set(), [expr]
    while pending:
        if (part := pending.pop()) not in found and not isinstance(part, Constant):
            found.add(part)
            pending += part.args
    return found


@lru_cache(maxsize=64)
def _hiding_places(expr: Expr) -> tuple[float, list[tuple[Expr, bool, tuple[Expr, ...]]]]:
    """The bits in its numbers; and each part that may hide a small argument, with whether it is a sum."""
    typed, found = 0.0, []
    for part in _typed_parts(expr):
        if part.is_Rational:
            typed += 3.33 * digits_of(part)
        elif (is_sum := getattr(part, "is_sum", part.is_Add)) or isinstance(part, Function):
            found.append((part, is_sum, part.args))
        elif isinstance(part, Power):
            found.append((part, False, part.args[1:]))
    return typed, found


def _bits_needed(expr: Expr, point: Point) -> int:
    """Enough precision that nothing in expr can hide: neither a long number nor a tiny term, as in 7/12 + 10⁻⁵⁰⁰."""
    (typed, places), hidden = _hiding_places(expr), 0
    for part, is_sum, small in places:
        if symbols_in(part) <= point.values.keys():
            sizes = [size for arg in small if (size := ball_of(arg, point)).is_finite() and not size.contains(0)]
            exponents = [_exponent_of(size) for size in sizes] or [0]
            hidden = max(hidden, (max(exponents) if is_sum else 0) - min(exponents))
            if isinstance(part, Probability) and ball_of(part, point).contains(1):
                with balls.precision(_MOST_BITS_IF_SLOW):
                    rest = 1 - ball_of(part, point, _MOST_BITS_IF_SLOW)
                hidden = max(hidden, -_exponent_of(rest) if rest > 0 else _MOST_BITS)
    return _BITS * math.ceil(1 + (2 * typed + 2 * hidden - 128) / _BITS)


def equal(typed: Expr, key: Expr, point: Point = NOWHERE, thoroughly: bool = True) -> bool | None:
    """Whether they are equal at the point; None if either is not a real number there.

    Balls that miss each other prove a difference. Balls that still meet at a precision beyond everything in the typed
    expression are taken as equal. A tiny term shows at any one point, so formulas need only be compared `thoroughly`
    at the first.
    """
    if typed is key:
        return True
    if isinstance(typed, Label) or isinstance(key, Label) or is_infinite(typed) or is_infinite(key):
        return bool(typed == key)
    left, right = ball_of(typed, point), ball_of(key, point)
    if left.is_finite() and right.is_finite():
        if not left.overlaps(right):
            return False
        accuracy = min(left.rel_accuracy_bits(), right.rel_accuracy_bits())
        if (left.is_exact() and right.is_exact()) or (not thoroughly and accuracy > FIRST_BITS // 2):
            return True
    if (exact := _as_fraction(key)) is not None and (fraction := _as_fraction(typed)) is not None:
        return bool(fraction == exact)
    if typed == key:
        return True
    if holds(typed, *SLOW) and holds(key, *SLOW) and not point.values and value(typed) == value(key):
        return True  # more digits would be slow to get
    if is_numerical(typed) or is_numerical(key):
        return _meet(left, right, _FEWEST_CERTAIN_DIGITS)
    is_slow = any(not isinstance(part, Phi) for each in (typed, key) for part in parts_of_kind(each, *SLOW))
    most = _MOST_BITS_IF_SLOW if is_slow else _MOST_BITS
    bits = _bits_needed(typed, point)
    if bits > max(most, 2 * _bits_needed(key, point)):
        raise too_costly("This would take too many digits to tell from the answer.")
    for more in (min(bits, most), min(8 * bits, most)):
        left, right = ball_of(typed, point, more), ball_of(key, point, more)
        if left.is_finite() and right.is_finite():
            accuracy = min(each.rel_accuracy_bits() for each in (left, right))
            if not left.overlaps(right) or accuracy > min(bits, most) // 2:
                return bool(left.overlaps(right))
    if left.is_finite() and right.contains(0) and left.contains(0):
        return True
    return _meet(left, right, _BITS // 8)


def out_of_proportion(typed: Expr, key: Expr, places: Sequence[Point]) -> bool:
    """Whether two places prove that one formula is no multiple of the other. The balls serve again for other pairs."""
    here, there = places[:2]
    with balls.precision():
        return not (ball_of(typed, here) * ball_of(key, there)).overlaps(ball_of(typed, there) * ball_of(key, here))


def _as_fraction(expr: Expr) -> fmpq | None:
    """The exact value of the four operations on plain numbers, which most answers are."""
    if expr.is_Rational:
        return fmpq(expr.p, expr.q)
    operation = _ARITHMETIC.get(type(expr))
    operands = [_as_fraction(arg) for arg in expr.args] if operation else [None]
    is_undefined = isinstance(expr, Over) and operands[1] == 0
    return None if operation is None or is_undefined or None in operands else operation(*operands)


def _meet(left: arb, right: arb, digits: int) -> bool | None:
    if not (left.is_finite() and right.is_finite()):
        return None
    if left.overlaps(right) and any(
        balls.certain_digits(each) < digits and not each.is_zero() for each in (left, right)
    ):
        raise too_costly("This could not be worked out to enough digits to tell from the answer.")
    return bool(left.overlaps(right))


def significant_digits(decimal: tuple[int, int]) -> int:
    return len(str(abs(decimal[0]))) if decimal[0] else 0


def rounds_to(key: Expr, decimal: tuple[int, int], point: Point = NOWHERE) -> bool:
    """Whether the decimal is the key, rounded or truncated at its last digit. Halves round up."""
    typed, place = decimal
    if isinstance(key, Label) or is_infinite(key):
        return False
    if (ball := ball_of(key, point)).is_finite() and not ball.overlaps(_near(decimal)):  # as most slips are
        return False
    extra = max(0, significant_digits(decimal) - COMPARED_DIGITS)
    truncated, rounded = abs(typed) // 10**extra, (2 * abs(typed) + 10**extra) // (2 * 10**extra)
    for bits in (FIRST_BITS,) if is_numerical(key) else (FIRST_BITS, _MOST_BITS_IF_SLOW):
        with balls.precision(bits):
            units = ball_of(key, point, bits) * (-1 if typed < 0 else 1) / arb(10) ** (place + extra)
            lowest, beyond = arb(truncated) - 0.5, arb(truncated + 1).max(arb(rounded) + 0.5)
            if (not units.is_finite() and bits > FIRST_BITS) or units < lowest or units >= beyond:
                return False
            if lowest < units < beyond:
                return True
    if is_numerical(key):  # digits that the key cannot vouch for are not compared
        return bool(units.is_finite() and (units.rad() > 0.01 or not units.contains(beyond)))
    if units.rad() > 0.01:
        raise too_costly("The answer could not be worked out to this many digits.")
    return not units.contains(beyond)


@lru_cache(maxsize=256)
def _near(decimal: tuple[int, int]) -> arb:
    with balls.precision():
        extra = significant_digits(decimal) - COMPARED_DIGITS
        return arb(decimal[0], 2 * 10**extra if extra > 0 else 1) * arb(10) ** decimal[1]


def around(decimal: tuple[int, int]) -> Expr:
    """A ball that holds every number for which the decimal is right."""
    return Approximate.from_ball(_near(decimal))


@lru_cache(maxsize=256)
def blurred(expr: Expr, fewest_digits: int) -> Expr:
    """expr with each decimal of so many digits as the ball of the numbers that round or truncate to it."""
    found = {}
    for part in parts_of_kind(expr, Decimal):
        number = part.args[0]
        places = next((k for k in range(1, 40) if 10**k % number.q == 0), None)
        if places and number * 10**places >= 10 ** (fewest_digits - 1):
            with balls.precision():
                unit = arb(10) ** -min(places, COMPARED_DIGITS - len(str(int(number * 10**places))) + places)
                found[part] = Approximate.from_ball(balls.ball(number) + unit / 4 + arb(0, (unit * 0.75).upper()))
    return replaced(expr, found) if found else expr


def could_be(typed: Expr, key: Expr, point: Point, fewest_digits: int, closely: bool = True) -> bool:
    """Whether the two might be equal, if each of the typed decimals was rounded.

    With `closely`, a ball so wide that it would meet anything does not count.
    """
    if isinstance(key, Label) or isinstance(typed, Label):
        return typed == key
    left, right = ball_of(blurred(typed, fewest_digits), point), ball_of(key, point)
    return bool(left.overlaps(right) and (not closely or (left.is_finite() and not left.rad() > abs(right) / 4)))


def is_near(typed: Expr, key: Expr, point: Point, share: float = _NEAR) -> bool:
    with balls.precision():
        return bool(abs(ball_of(typed, point) - ball_of(key, point)) < abs(ball_of(key, point)) * share)


def gap(typed: Expr, key: Expr, point: Point) -> float:
    """How far apart they are, as a ratio: 2.286 is nearer 30 than 2286 is."""
    left, right = ball_of(typed, point), ball_of(key, point)
    distance = abs(left) if right.contains(0) else abs(abs(left / right).log())
    return float(distance.mid()) if distance.is_finite() else math.inf


def decimal_of(number: arb, place: int) -> tuple[int, int]:
    """The number rounded at a power of ten."""
    with balls.precision(max(ctx.prec, FIRST_BITS)):
        units = (number / arb(10) ** place + 0.5).mid().floor()
    if not abs(units) < arb(10) ** 30:
        raise too_costly()
    return int(units.unique_fmpz()), place


def exactly(decimal: tuple[int, int]) -> Expr:
    return Integer(decimal[0]) * Power(10, decimal[1])
