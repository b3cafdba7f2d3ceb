"""The base of all nodes, and evaluation that never writes out a number too large to handle."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import count, repeat
from operator import floordiv, is_, mod
from typing import Any

import sympy
from flint import fmpz
from sympy import AtomicExpr, Basic, Expr, Integer, Mul, Pow, Rational, S

from symbayes.expressions.assembly import (
    MINUS_ONE,
    assembled,
    combination,
    difference,
    fraction,
    remembered,
    sum_of,
    sympy_order,
)
from symbayes.numeric import balls

Substitution = Mapping[Expr, Expr]

ZERO, ONE, TWO, HALF, INFINITY = S.Zero, S.One, Integer(2), S.Half, S.Infinity
SHORT = 9  # digits: a longer power or factorial stays as it is written
WRITABLE = 4000  # digits: Python refuses to print 4,300
_E, _I, _COMPLEX_INFINITY = S.Exp1, S.ImaginaryUnit, S.ComplexInfinity
_UNDEFINED = tuple(map(type, (S.Infinity, S.NegativeInfinity, S.ComplexInfinity, S.NaN)))
# Recent nodes, so that equal ones are mostly one object and quick to compare. Each keeps its arguments' ids in use.
_MADE: dict[tuple[object, ...], Node] = {}
_MOST_MADE = 10_000


class Node(Expr):
    """An expression that stays as it is built, through copying, pickling and substitution, until `value` is taken."""

    is_commutative = True
    is_exponential = False  # whether it is e to the power of its argument
    is_number = False  # or SymPy would evaluate it to answer its own questions about signs

    _mhash: int | None
    args = Basic._args  # the slot itself, which is quicker to read than SymPy's property

    def __new__(cls, *args: Expr | int) -> Node:
        if int in map(type, args):
            args = tuple([fraction(arg) if type(arg) is int else arg for arg in args])
        if (node := _MADE.get(key := (cls, *map(id, args)))) is None:
            node = object.__new__(cls)
            node._args, node._assumptions, node._mhash = args, cls.default_assumptions, None
            if len(_MADE) > _MOST_MADE:
                _MADE.clear()
            _MADE[key] = node
        return node

    def __hash__(self) -> int:
        if self._mhash is None:
            self._mhash = hash((type(self).__name__, self._args))
        return self._mhash

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._args == other._args

    @classmethod
    def of(cls, *args: Any) -> Expr:
        """The node's value, given its arguments' values."""
        return cls(*args)

    def value(self, at: Substitution) -> Expr:
        return self.of(*[value(arg, at) for arg in self.args])

    def symbols(self) -> frozenset[Expr]:
        return frozenset().union(*map(symbols_in, self.args))

    @property
    def free_symbols(self) -> set[Expr]:
        return set(symbols_in(self))

    def plain(self, *args: Expr) -> Expr | None:
        """The same in SymPy's own functions, given the arguments in them; None where those cannot cope."""
        return None


class Leaf(AtomicExpr):
    """A node that holds plain data."""

    is_commutative = True
    is_number = False
    content: Any

    def __new__(cls, content: Any) -> Leaf:
        return _leaf(cls, content)  # type: ignore[arg-type]

    def __getnewargs__(self) -> tuple[Any]:
        return (self.content,)

    def _hashable_content(self) -> tuple[Any]:
        return (self.content,)

    def _sympystr(self, _: object) -> str:
        return str(self.content)


@remembered
def _leaf(kind: Any, content: Any) -> Any:
    leaf = AtomicExpr.__new__(kind)
    leaf.content = content
    return leaf


class Label(Leaf):
    """A value that is a word, such as `sick`."""

    def compiled(self, x: Expr | None, at: balls.Point) -> balls.Compiled:
        return balls.arb(int.from_bytes(self.content.encode()))


class Raised(Node):
    """A power of a number that is too long to write out, such as 2^1000."""

    ball = staticmethod(balls.raised)

    @classmethod
    def of(cls, base: Expr, exponent: Expr) -> Expr:
        return power(base, exponent)

    def plain(self, base: Expr, exponent: Expr) -> Expr | None:
        return Pow(base, exponent) if digits_of_power(base, exponent) < WRITABLE else None


class Indicator(Node):
    """1 where a condition holds and 0 where it does not."""


class Equal(Indicator):
    @classmethod
    def of(cls, left: Expr, right: Expr) -> Expr:
        if left == right:
            return ONE
        if symbols_in(left) or symbols_in(right):
            return cls(left, right)
        if isinstance(left, Label) or isinstance(right, Label):
            return ZERO
        return ONE if balls.sign_of(difference(left, right)) == 0 else ZERO

    @staticmethod
    def ball(left: balls.arb, right: balls.arb) -> balls.arb:
        return balls.ONE if left.overlaps(right) else balls.ZERO

    def plain(self, left: Expr, right: Expr) -> Expr:
        return sympy.Piecewise((1, sympy.Eq(left, right)), (0, True))


@remembered
def symbols_in(expr: Expr) -> frozenset[Expr]:
    """The free symbols, remembered: the rules ask at every turn."""
    if isinstance(expr, Node):
        return expr.symbols()
    return frozenset([expr]) if expr.is_Symbol else frozenset().union(*map(symbols_in, expr.args))


def by_name(symbols: Any) -> list[Expr]:
    """Symbols in an order that does not depend on the hash seed."""
    return sorted(symbols, key=lambda symbol: (len(symbol.name), symbol.name))


def parts(expr: Expr) -> Iterator[Expr]:
    """The expression and everything inside it, outermost first."""
    pending = [expr]
    while pending:
        yield (part := pending.pop())
        pending.extend(reversed(part.args))


# Each class has a power of 2, so that a set of them is one number. It is given in one call, which no thread can split.
_BITS: dict[type, int] = defaultdict(map(pow, repeat(2), count()).__next__)


@remembered
def _bits(*kinds: Any) -> int:
    return sum(map(_BITS.__getitem__, set(kinds)))


@remembered
def _kinds_in(expr: Expr) -> int:
    found = _bits(*expr.__class__.__mro__)
    for arg in expr.args:
        found |= _kinds_in(arg)
    return found


def holds(expr: Expr, *kinds: type) -> bool:
    """Whether any part is of one of these kinds."""
    return bool(_kinds_in(expr) & _bits(*kinds))


def parts_of_kind(expr: Expr, *kinds: type) -> list[Expr]:
    """Each such part once, outermost first."""
    if not _kinds_in(expr) & (wanted := _bits(*kinds)):
        return []
    found, pending = dict[Expr, None](), [expr]
    while pending:
        if isinstance(part := pending.pop(), kinds):
            found[part] = None
        pending += [arg for arg in part.args[::-1] if _kinds_in(arg) & wanted]
    return list(found)


def replaced(expr: Expr, new: Substitution) -> Expr:
    """expr with new parts for old ones. Unlike `value`, this leaves every node held."""
    if (found := new.get(expr)) is not None:
        return found
    if not (old := expr.args):
        return expr
    args = [replaced(arg, new) for arg in old]
    return expr if all(map(is_, args, old)) else expr.func(*args)


def is_infinite(expr: Expr) -> bool:
    return expr is S.Infinity or expr is S.NegativeInfinity


def is_undefined(expr: Expr) -> bool:
    """Whether a substitution has left an infinity or a 0/0. The limits of an integral or a sum may be infinite."""
    if not expr.args or not holds(expr, *_UNDEFINED):
        return isinstance(expr, _UNDEFINED)
    return any(map(is_undefined, expr.args[:1] if hasattr(expr, "bound") else expr.args))


def digits_of(number: Rational) -> float:
    return math.log10(max(abs(number.p), number.q))


def digits_of_power(base: Rational, exponent: Rational) -> float:
    return digits_of(base) * min(abs(exponent.p) // exponent.q, 10**100)


@remembered
def power(base: Expr, exponent: Expr) -> Expr:
    """base ^ exponent, held where it would be long."""
    if exponent is ONE or base is ONE:
        return base
    if exponent is ZERO:
        return ONE
    if is_undefined(base) or is_undefined(exponent):
        return Pow(base, exponent, evaluate=not isinstance(base, Node))
    if base.is_Symbol or base.is_Add or base is S.Pi:
        return assembled(Pow, base, exponent)
    if not exponent.is_Rational:
        if base is ZERO:
            return Equal.of(exponent, ZERO)
        inert = base.is_Mul or isinstance(base, Node) or (base.is_Rational and base.p > 0)
        return assembled(Pow, base, exponent) if inert else Pow(base, exponent)
    if base.is_Rational:
        return _power_of_a_number(base, exponent)
    if isinstance(base, Raised) and base.args[0].p > 0:
        return power(base.args[0], product(base.args[1], exponent))
    if getattr(base, "is_exponential", False):
        return base.of(product(base.args[0], exponent))
    if isinstance(base, Indicator) and exponent.p > 0:
        return base
    if base.is_Mul and exponent.is_Integer:
        return product(*[power(factor, exponent) for factor in base.args])
    if base.is_Mul and base.args[0].is_Rational and (size := abs(base.args[0])) is not ONE:
        return product(power(size, exponent), power(quotient(base, size), exponent))
    if base.is_Pow and (exponent.is_Integer or (base.base.is_Rational and base.base.p > 0)):
        return power(base.base, product(base.exp, exponent))
    if base.is_Pow and base.exp.is_Rational and symbols_in(base.base):  # SymPy would study the argument of the base
        is_root = abs(base.exp.p) < base.exp.q
        return power(base.base, product(base.exp, exponent)) if is_root else assembled(Pow, base, exponent)
    if base.is_Mul and all(_is_plainly_positive(f) or symbols_in(f) or isinstance(f, Node) for f in base.args):
        apart = [power(factor, exponent) for factor in base.args if _is_plainly_positive(factor)]
        rest = product(*[factor for factor in base.args if not _is_plainly_positive(factor)])
        return product(*apart, power(rest, exponent)) if apart else assembled(Pow, base, exponent)
    return assembled(Pow, base, exponent) if isinstance(base, Node) else Pow(base, exponent)


def _is_plainly_positive(factor: Expr) -> bool:
    base = factor.base if factor.is_Pow and factor.exp.is_Rational else factor
    return bool(base is S.Pi or (base.is_Integer and base.p > 0))


def _power_of_a_number(base: Rational, exponent: Rational) -> Expr:
    short = digits_of_power(base, exponent) <= SHORT
    if exponent.q == 1 and base.p and (short or abs(exponent.p) <= 2):
        p, q = (base.p, base.q) if exponent.p > 0 else (base.q, base.p)
        return fraction(p ** abs(exponent.p), q ** abs(exponent.p))
    short = short and (exponent.q == 1 or digits_of(base) <= 2 * SHORT)
    if short and exponent.q > 2 and not (base.q == 1 and 0 < exponent < 1):
        # SymPy would write 20^(-1/13) as 500000000000^(1/13)/10.
        short = all(sympy.integer_nthroot(abs(n), exponent.q)[1] for n in (base.p, base.q))
    if short and exponent.q == 2 and base.p > 0:
        return _square_root(base, exponent.p)
    return base**exponent if short else Raised(base, exponent)


def _square_root(base: Rational, k: int) -> Expr:
    """(p/q)^(k/2) for an odd k, with √(p/q) = √(pq)/q, and the squares taken out of the root."""
    primes = fmpz(base.p * base.q).factor()
    outside, inside = (math.prod([int(prime) ** int(part(n, 2)) for prime, n in primes]) for part in (floordiv, mod))
    number = Fraction(base.p, base.q) ** (k // 2) * outside / base.q
    surd = ONE if inside == 1 else assembled(Pow, fraction(inside), HALF)
    return product(fraction(*number.as_integer_ratio()), surd)


@remembered
def product(*factors: Expr) -> Expr:
    """A product in which 0 wins: an indicator switches off a formula that is undefined outside its range."""
    p = q = 1
    by_base: dict[Expr, list[Expr]] = {}
    for factor in factors:
        for each in factor.args if factor.is_Mul else (factor,):
            if each.is_Rational:
                p, q = p * each.p, q * each.q
            else:
                base = each.args[0] if each.is_Pow else each
                by_base.setdefault(_E if isinstance(base, Node) and base.is_exponential else base, []).append(each)
    number = fraction(p, q)
    if not (p and by_base):
        return number
    rest, numbers, is_flat = [], [], True
    for base, alike in by_base.items():
        rest.append(each := _joined(base, alike) if len(alike) > 1 or base is _E else alike[0])
        is_flat = is_flat and not (each.is_Rational or each.is_Mul)
        if base.is_Number or base is _COMPLEX_INFINITY or base is _I:
            numbers.append(each)
    if not is_flat:
        return product(number, *rest)
    if numbers:
        if not all(each.is_Pow and each.args[0].is_Integer and each.args[1] is HALF for each in numbers):
            return Mul(number, *rest)
        if numbers[1:]:
            root = _square_root(product(*[surd.args[0] for surd in numbers]), 1)
            return product(number, root, *[each for each in rest if each not in numbers])
    if len(rest) == 1 and rest[0].is_Add:
        return combination((number, rest[0]))
    if len(rest) > 1:
        rest.sort(key=sympy_order)
    return assembled(Mul, *rest) if number is ONE else assembled(Mul, number, *rest)


def quotient(numerator: Expr, denominator: Expr) -> Expr:
    inverse = power(denominator, MINUS_ONE)
    return numerator * inverse if inverse is S.ComplexInfinity else product(numerator, inverse)


def _joined(base: Expr, alike: list[Expr]) -> Expr:
    """Powers of one base as one power, and exponentials as one exponential."""
    if len(alike) == 1 and not alike[0].is_Pow:
        return alike[0]
    pairs = [each.args if each.is_Pow else (each, ONE) for each in alike]
    if base is _E:
        return pairs[0][0].of(sum_of(*[product(exponential.args[0], k) for exponential, k in pairs]))
    return power(base, sum_of(*[k for _, k in pairs]))


def value(expr: Expr, at: Substitution | None = None) -> Expr:
    """The expression worked out, after putting in what `at` gives for symbols or for whole parts."""
    return _value(expr, at) if at else _own_value(expr) if expr.args else expr


@remembered
def _own_value(expr: Expr) -> Expr:
    return _value(expr, {})


def _value(expr: Expr, at: Substitution) -> Expr:
    if at and expr in at:
        return at[expr]
    if isinstance(expr, Node):
        return expr.value(at)
    args = tuple([value(arg, at) for arg in expr.args])
    if args == expr.args:
        return expr
    return (sum_of if expr.is_Add else product if expr.is_Mul else power if expr.is_Pow else expr.func)(*args)
