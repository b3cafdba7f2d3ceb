"""What is known of the symbols, and the signs that follow from it.

Symbols carry no SymPy assumptions: those cannot say that k ≤ n. Each has a range here instead, whose ends may hold
earlier symbols.
"""

from __future__ import annotations

import random
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple

from sympy import Add, Expr, Integer, Rational, Symbol

from symbayes.algebra.rational import atoms_of, content_of, linear
from symbayes.algebra.signs import (
    ANY,
    NEGATIVE,
    NIL,
    NOT_NEGATIVE,
    POSITIVE,
    Bounds,
    Signs,
    of_product,
    of_sum,
    signs_within,
)
from symbayes.expressions import functions
from symbayes.expressions.assembly import combination, difference, negative, remembered, sum_of, sympy_order, terms_of
from symbayes.expressions.binders import Binder, IntegralOf, SampleMax, SampleProduct, SampleSum, SumOf
from symbayes.expressions.conditions import Abs, AtMost, Cases, Delta, Inequality, Kinked, Less, Max, Min, Mixture
from symbayes.expressions.core import (
    INFINITY,
    ONE,
    ZERO,
    Equal,
    Indicator,
    Label,
    Raised,
    by_name,
    is_infinite,
    parts,
    parts_of_kind,
    quotient,
    symbols_in,
    value,
)
from symbayes.expressions.held import Constant
from symbayes.numeric import balls


class Range(NamedTuple):
    """Where a symbol lies.

    The ends of a continuous range have no probability, so only a range with atoms includes its own.
    """

    lo: Expr = -INFINITY
    hi: Expr = INFINITY
    integer: bool = False
    values: tuple[Expr, ...] | None = None  # where they are listed
    spiked: bool = False  # whether a continuous variable has point masses

    @property
    def discrete(self) -> bool:
        return self.integer or self.values is not None

    @property
    def has_atoms(self) -> bool:
        """Whether single values may have positive probability."""
        return self.spiked or self.discrete

    def between(self, lo: Expr, hi: Expr) -> Range:
        return Range(lo, hi, self.integer)

    def listed(self, most: int) -> tuple[Expr, ...]:
        """The values, if they are listed or are at most so many integers; otherwise nothing."""
        length = self.hi - self.lo + 1 if self.integer and not self.values else INFINITY
        return tuple(self.lo + k for k in range(length)) if length.is_Integer and length <= most else self.values or ()


_MOST_ATOMS = 14  # the work of a proof may double with each
ANYWHERE, ABOVE_ZERO, UNIT = Range(), Range(ZERO), Range(ZERO, ONE)


@remembered
def _as_simply_as_possible(condition: Expr) -> Expr:
    return condition.of(*condition.args)


def gap_of(condition: Expr) -> Expr:
    """The right side less the left."""
    return difference(condition.args[1], condition.args[0])


@dataclass(frozen=True, eq=False)
class Facts:
    ranges: Mapping[Expr, Range] = field(default_factory=dict)  # in order: a range's ends hold only earlier symbols
    given: frozenset[Expr] = frozenset()  # the symbols about which an answer may state a condition
    known: tuple[Inequality, ...] = ()
    _signs: dict[Expr, Signs] = field(default_factory=dict, repr=False)
    # What has been worked out under these facts, by whoever asked.
    found: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_signs": {}, "found": {}}

    def within(self, x: Expr, span: Range) -> Facts:
        if self.ranges.get(x) == span:
            return self
        if (facts := self.found.get((x, span))) is None:
            ranges = dict(self.ranges)
            ranges.pop(x, None)
            facts = self.found[x, span] = Facts(ranges | {x: span}, self.given, self.known)
        return facts

    def range_of(self, x: Expr) -> Range:
        return self.ranges.get(x) or ANYWHERE

    def assuming(self, *conditions: Expr) -> Facts:
        """These facts and some inequalities. Each narrows the range of its latest symbol, where it can."""
        facts = self
        for condition in conditions:
            if isinstance(condition, Inequality):
                facts = facts.found.get(("assuming", condition)) or facts._with(condition)
        return facts

    def _with(self, condition: Inequality) -> Facts:
        if self.decide(condition) is ONE:
            return self
        facts = self.found["assuming", condition] = Facts(
            self._narrowed(condition), self.given, (*self.known, condition)
        )
        return facts

    def _narrowed(self, condition: Inequality) -> Mapping[Expr, Range]:
        gap = gap_of(condition)
        if condition.strict and self.is_integer(gap):
            gap = difference(gap, ONE)
        symbols = symbols_in(gap)
        ranges = {**dict.fromkeys(by_name(symbols - self.ranges.keys()), Range()), **self.ranges}
        x = next((s for s in reversed(ranges) if s in symbols), None)
        if x is None or not (line := linear(gap, x)) or not (side := self.strict_sign(line[0])):
            return self.ranges
        span, end = ranges[x], quotient(negative(line[1]), line[0])
        if span.integer and end.is_Rational:
            end = side * functions.Ceiling.of(side * end)
        if side > 0 and self.at_most(span.lo, end):
            return {**ranges, x: span._replace(lo=end)}
        if side < 0 and self.at_most(end, span.hi):
            return {**ranges, x: span._replace(hi=end)}
        return self.ranges

    def positive(self, expr: Expr) -> bool:
        return self.signs(expr) == POSITIVE

    def sign(self, expr: Expr) -> int | None:
        """1 or -1 where expr is never of the other sign, 0 where it vanishes, and None where that is not proved."""
        signs = self.signs(expr)
        return None if {1, -1} <= signs else sum(signs)

    def strict_sign(self, expr: Expr) -> int:
        """1 or -1 where expr always has that sign, so that it may be divided by; otherwise 0."""
        signs = self.signs(expr)
        return sum(signs) if len(signs) == 1 else 0

    def at_most(self, a: Expr, b: Expr) -> bool:
        return self.decide(AtMost(a, b)) is ONE

    def decide(self, condition: Expr) -> Expr:
        """1 or 0 where the facts settle an inequality or an equation; otherwise the condition."""
        left, right = condition.args
        if not isinstance(condition := _as_simply_as_possible(condition), Indicator) or Label in (
            type(left),
            type(right),
        ):
            return condition
        true_for = NIL if isinstance(condition, Equal) else POSITIVE if condition.strict else NOT_NEGATIVE
        signs = self.signs(gap_of(condition))
        return ONE if signs <= true_for else ZERO if signs.isdisjoint(true_for) else condition

    def resolve(self, expr: Expr) -> Expr:
        """expr without the indicators, absolute values, minima and maxima that the facts settle."""
        settled = {}
        for part in parts_of_kind(expr, Indicator, Kinked):
            if isinstance(part, Inequality | Equal) and (truth := self.decide(part)).is_Number:
                settled[part] = truth
            elif isinstance(part, Kinked):
                then, condition, otherwise = part.cases().args
                if (side := self.sign(gap_of(condition))) is not None:
                    settled[part] = self.resolve(then if side >= 0 else otherwise)
        return value(expr, settled) if settled else expr

    def is_integer(self, expr: Expr) -> bool:
        if expr.is_Atom:
            return bool(expr.is_Integer or (expr.is_Symbol and self.range_of(expr).integer))
        if expr.is_Pow:
            return self.is_integer(expr.base) and self.is_integer(expr.exp) and self.signs(expr.exp) <= NOT_NEGATIVE
        if isinstance(expr, Cases):
            return all(map(self.is_integer, expr.args[::2]))
        if isinstance(expr, SampleSum):
            return self.is_integer(expr.body)
        composite = expr.is_Add or expr.is_Mul or isinstance(expr, Kinked | functions.Factorial | functions.Choose)
        return all(map(self.is_integer, expr.args)) if composite else isinstance(expr, Indicator | functions.Ceiling)

    def integers_between(self, lo: Expr, hi: Expr) -> Range:
        first = lo if self.is_integer(lo) else functions.Ceiling.of(lo)
        return Range(first, hi if self.is_integer(hi) else functions.floor(hi), True)

    def signs(self, expr: Expr) -> Signs:
        """The signs that expr may take."""
        if expr.is_Rational:
            return POSITIVE if expr.p > 0 else NEGATIVE if expr.p else NIL
        if (signs := self._signs.get(expr)) is None:
            signs = self._structural(expr)
            for fact in self.known:
                if len(signs) > 1:
                    signs &= self._beside(expr, fact)
            self._signs[expr] = signs = signs or ANY
        return signs

    def _beside(self, expr: Expr, fact: Inequality) -> Signs:
        """The signs of expr = ±(a multiple of a known gap) ± (something not negative)."""
        if (split := _multiple_and_rest(expr, fact)) is None:
            return ANY
        if (bare := self.found.get("without the inequalities")) is None:
            bare = self.found["without the inequalities"] = Facts(self.ranges, self.given)
        multiple = of_product(self.signs(split[0]), POSITIVE if fact.strict else NOT_NEGATIVE)
        return of_sum(multiple, bare.signs(split[1]))

    def _structural(self, expr: Expr) -> Signs:
        if expr.is_Symbol:
            span = self.range_of(expr)
            if span.lo is ZERO and (span.hi is INFINITY or not span.has_atoms):
                return NOT_NEGATIVE if span.has_atoms else POSITIVE
            return ANY if span is ANYWHERE else self._of_fraction(expr)
        if expr.is_Mul:
            return reduce(of_product, map(self.signs, expr.args))
        if expr.is_Pow or isinstance(expr, Raised):
            base, exponent = self.signs(expr.args[0]), expr.args[1]
            if exponent.is_Integer:
                return Signs(s ** abs(exponent.p % 2 - 2) for s in base if s or exponent.p > 0)
            return (
                POSITIVE if base == POSITIVE else NOT_NEGATIVE if base <= NOT_NEGATIVE or exponent.is_Rational else ANY
            )
        if isinstance(expr, functions.Positive):
            return POSITIVE
        if isinstance(expr, Indicator | Abs | Delta):
            return NOT_NEGATIVE
        if isinstance(expr, Constant):
            return POSITIVE
        if isinstance(expr, IntegralOf | SumOf):
            inner = self.within(expr.bound, Range(expr.args[2], expr.args[3], isinstance(expr, SumOf))).signs(expr.body)
            if len(inner) == 1 or symbols_in(expr):
                return inner
        if not symbols_in(expr):
            sign = None if isinstance(expr, Label) else balls.sign_of(expr)
            return ANY if sign is None else Signs({sign})
        if isinstance(expr, SampleSum):
            return self.signs(expr.body)
        if isinstance(expr, functions.Log):
            return self.signs(expr.args[0] - 1)
        if isinstance(expr, Cases):
            then, condition, otherwise = expr.args
            return self.assuming(*condition.as_ordered_factors()).signs(then) | self.signs(otherwise)
        if isinstance(expr, Max | Min):
            pick = max if isinstance(expr, Max) else min
            return Signs(pick(a, b) for a in self.signs(expr.args[0]) for b in self.signs(expr.args[1]))
        if expr.is_Add or isinstance(expr, Mixture):
            signs = reduce(of_sum, map(self.signs, expr.args))
            if len(signs) == 1 or not expr.is_Add:
                return signs
            signs &= self._of_fraction(expr)
            return signs if len(signs) == 1 else signs & self._of_cases(expr)
        return ANY

    def _of_cases(self, expr: Expr) -> Signs:
        """The signs of a sum that holds a few `if`s, minima or maxima, one branch at a time."""
        switching = [atom for atom in atoms_of(expr) if isinstance(atom, Cases | Kinked)]
        if not 0 < len(switching) <= 3:
            return ANY
        first = min(switching, key=str)
        then, condition, otherwise = (first if isinstance(first, Cases) else first.cases()).args
        opposite = [AtMost(*reversed(condition.args))] if isinstance(condition, Inequality) else []
        branches = ((then, condition.as_ordered_factors()), (otherwise, opposite))
        return Signs().union(*[self.assuming(*known).signs(value(expr, {first: b})) for b, known in branches])

    def atom_range(self, atom: Expr) -> Range:
        if atom.is_Symbol:
            return self.range_of(atom)
        if not symbols_in(atom) and not isinstance(atom, Label | Constant):
            number = balls.enclose(atom)
            if number.is_finite() and (number.is_zero() or 1e-300 < abs(number) < 1e300):
                with balls.precision(64):
                    return Range(balls.as_rational(number.lower()), balls.as_rational(number.upper()), values=())
        if isinstance(atom, functions.Probability):
            return UNIT
        if isinstance(atom, Indicator):
            return Range(ZERO, ONE, True)
        if isinstance(atom, functions.Sin | functions.Cos):
            return Range(-ONE, ONE)
        if isinstance(atom, SampleMax):
            return self.range_of(atom.bound)
        if type(atom) is SampleSum and atom.body == atom.bound and isinstance(size := atom.args[2], Symbol):
            span = self.range_of(atom.bound)
            lo, hi = (end if is_infinite(end) else size * end for end in (span.lo, span.hi))
            return Range(lo, hi, values=() if span.has_atoms else None)
        if isinstance(atom, functions.Log) and (least := self._least_logarithm(atom.args[0])) is not None:
            return Range(least, values=())
        logarithm = None
        if isinstance(atom, functions.Exp):
            logarithm = self.signs(atom.args[0])
        elif atom.is_Pow and self.signs(atom.base) <= NOT_NEGATIVE:
            logarithm = of_product(self.signs(atom.base - 1), self.signs(atom.exp))
        signs = self.signs(atom)
        closed = () if 0 in signs or (logarithm and 0 in logarithm) else None
        if logarithm and logarithm != ANY:
            return Range(ZERO, ONE, values=closed) if -1 in logarithm else Range(ONE, values=closed)
        return Range(-INFINITY if -1 in signs else ZERO, INFINITY if 1 in signs else ZERO, values=closed)

    def _least_logarithm(self, u: Expr) -> Expr | None:
        """log m for a variable that is at least the symbol m, and n log m for the product of a general sample of it."""
        sample = type(u) is SampleProduct and u.body == u.bound and u.args[2].is_Symbol
        x, size = (u.bound, u.args[2]) if sample else (u, ONE)
        lo = self.range_of(x).lo
        return size * functions.Log.of(lo) if symbols_in(lo) and self.positive(lo) else None

    def _of_fraction(self, expr: Expr) -> Signs:
        if (bounds := self.found.get(atoms := atoms_of(expr))) is None:
            bounds = self.found[atoms] = self._bounds(atoms)
        return signs_within(expr, bounds) if len(bounds) <= _MOST_ATOMS else ANY

    def _bounds(self, atoms: frozenset[Expr]) -> tuple[Bounds, ...]:
        """Of the atoms, and of those at their ends. The latest come first, since a range may end at earlier ones."""
        found, pending = {}, set(atoms)
        while pending:
            span = self.atom_range(atom := pending.pop())
            found[atom] = (atom, span.lo, span.hi, span.has_atoms)
            if not (span.lo.is_Number and span.hi.is_Number):
                pending |= atoms_of(*[end for end in span[:2] if not end.is_Number]) - found.keys()
        return tuple(
            map(found.__getitem__, sorted(found, key=self._lateness, reverse=True) if len(found) > 1 else found)
        )

    def _lateness(self, atom: Expr) -> tuple[Any, ...]:
        if (places := self.found.get("places")) is None:
            places = self.found["places"] = {x: k for k, x in enumerate(self.ranges)}
        return max([places.get(x, -1) for x in symbols_in(atom)], default=-1), not atom.is_Symbol, sympy_order(atom)

    def points(self, symbols: Iterable[Expr], extreme: bool = False, tries: int = 200) -> Iterator[dict[Expr, Expr]]:
        """Seeded values for the symbols that agree with the facts: ordinary ones, or also ones near the ends."""
        needed = set(symbols)
        for _ in range(2):
            needed = needed.union(*[symbols_in(fact) for fact in self.known if symbols_in(fact) & needed])
            for x in reversed(list(self.ranges)):
                if x in needed:
                    needed |= symbols_in(self.ranges[x].lo) | symbols_in(self.ranges[x].hi)
        order = by_name(needed - self.ranges.keys()) + [x for x in self.ranges if x in needed]
        known, draws = [fact for fact in self.known if symbols_in(fact) <= needed], random.Random(0)
        for attempt in range(tries):
            point: dict[Expr, Expr] = {}
            for x in order:
                shares = [Rational(draws.randrange(230, 870), 1009), Rational(1, 10**9), 1 - Rational(1, 10**9)]
                share = draws.choice(shares) if extreme else shares[0]
                share = Rational(draws.randrange(10, 1000), 1009) if attempt > 20 and share is shares[0] else share
                if (inside := _inside(self.ranges.get(x, ABOVE_ZERO), share, point, draws)) is None:
                    break
                point[x] = inside
            else:
                if all(_holds_at(fact, point) for fact in known):
                    yield point


@remembered
def _multiple_and_rest(expr: Expr, fact: Inequality) -> tuple[Rational, Expr] | None:
    """(c, rest) with expr = c · gap + rest, where that removes a term."""
    gap = gap_of(fact)
    if symbols_in(expr).isdisjoint(symbols_in(gap)) or not (
        expr.is_Atom or expr.is_Add or expr in (gap, negative(gap))
    ):
        return None
    ours = dict(terms_of(expr))
    scale = next((quotient(ours[term], c) for term, c in terms_of(gap) if term and term in ours), None)
    return None if scale is None else (scale, combination((ONE, expr), (negative(scale), gap)))


def _holds_at(fact: Inequality, point: dict[Expr, Expr]) -> bool:
    return balls.enclose(fact, 1, point).is_zero() is False


def _inside(span: Range, share: Rational, point: dict[Expr, Expr], draws: random.Random) -> Expr | None:
    if span.values:
        return value(draws.choice(span.values), point)
    numbers = {end: balls.enclose(end, 17, point) for end in (span.lo, span.hi) if not end.is_Number}
    if not all(number.is_finite() for number in numbers.values()):  # as 2/y is where a count y is 0
        return None
    lo, hi = (end if end.is_Number else balls.as_rational(numbers[end]) for end in (span.lo, span.hi))
    if lo > hi or (lo == hi and not span.discrete):
        return None
    odds = share / (1 - share) * (5 if span.integer else 2)
    if is_infinite(lo):
        inside = odds - 1 / odds if is_infinite(hi) else hi - odds
    else:
        inside = lo + odds if is_infinite(hi) else lo + (hi - lo + int(span.integer)) * share
    return Integer(inside.p // inside.q) if span.integer else inside


def above_zero(expr: Expr) -> Expr:
    """The condition expr > 0, with each term on the side where it is positive."""
    terms = Add.make_args(expr := quotient(expr, content_of(expr)))
    below = negative(sum_of(*[term for term, (_, c) in zip(terms, terms_of(expr), strict=True) if c.p < 0]))
    return Less(below, sum_of(expr, below))


def without_implied(conditions: Iterable[Expr]) -> tuple[Expr, ...]:
    """The conditions, less each inequality that the rest imply."""
    stated = list(conditions)
    for condition in [each for each in stated if isinstance(each, Inequality)]:
        symbols = symbols_in(condition)
        others = [each for each in stated if each != condition and not symbols.isdisjoint(symbols_in(each))]
        if (
            symbols <= frozenset().union(*map(symbols_in, others))
            and Facts().assuming(*others).decide(condition) is ONE
        ):
            stated.remove(condition)
    return tuple(stated)


def is_numerical(expr: Expr) -> bool:
    """Whether expr holds an integral or an endless sum that only numerical methods can finish."""
    return any(
        isinstance(part, IntegralOf) or (isinstance(part, SumOf) and any(map(is_infinite, part.args[2:4])))
        for part in parts(expr)
        if isinstance(part, Binder)
    )
