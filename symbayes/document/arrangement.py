"""The order in which a person writes a sum or a product: 1 - θ and not -θ + 1, constants first, one fraction bar."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from sympy import Add, Expr, Mul, Rational

from symbayes.algebra.rational import degree_in
from symbayes.expressions.assembly import fraction, negative, remembered, sum_of, terms_of
from symbayes.expressions.binders import Binder, Sample, SampleSum
from symbayes.expressions.conditions import Cases, Delta, Mixture
from symbayes.expressions.core import (
    HALF,
    ONE,
    Indicator,
    Node,
    Raised,
    holds,
    parts,
    parts_of_kind,
    product,
    quotient,
    replaced,
    symbols_in,
)
from symbayes.expressions.functions import Choose, Exp, Factorial, Function, GammaRatio, Log, Probability
from symbayes.expressions.held import Minus, Over, Plus, Power, Times, raised, times
from symbayes.expressions.notation import Bar

Order = tuple[bool, list[tuple[int, str]]]
_MINUS_HALF = -HALF
_FACTORIALS = {math.factorial(n): Factorial(n) for n in range(7, 13)}  # beside a power that is not written out either
_LATE: list[tuple[type, ...]] = [(Exp,), (Log, Probability), (Mixture, Binder), (Cases, Delta), (Indicator,)]


def _lateness(base: Expr) -> int:
    return next((k for k, kinds in enumerate(_LATE, 1) if isinstance(base, kinds)), 0) if isinstance(base, Node) else 0


def is_negative(term: Expr) -> bool:
    """Whether the term is written with a minus sign in front."""
    first = term.args[0] if term.is_Mul else term
    return bool(first.is_Rational and first.p < 0)


def without_minus(term: Expr) -> Expr | None:
    """What follows the sign, where a term is best written with a minus in front: (-1) x is -x, and (-4)/m is -4/m."""
    if term.is_Symbol:
        return None
    if isinstance(term, Minus):
        return term.args[0]
    if isinstance(term, (Times, Over)) and (first := without_minus(term.args[0])) is not None:
        rest = term.args[1:]
        return Over(first, *rest) if isinstance(term, Over) else times(first, *rest, kind=type(term))
    if term.is_Add and all(map(is_negative, term.args)):
        return negative(term)
    return negative(term) if is_negative(term) else None


def sample_means(expr: Expr) -> dict[Expr, Expr]:
    """The means of general samples in expr, and their negatives, as a deviation shows them: x̄."""
    found: dict[Expr, Expr] = {}
    for total in parts_of_kind(expr, SampleSum):
        if type(total) is SampleSum and total.body == total.bound and not isinstance(total.args[2], Sample):
            mean, bar = quotient(total, total.args[2]), Bar(total.bound)
            found |= {mean: bar, negative(mean): negative(bar)}
    return found


def with_common_factor(exponent: Expr) -> Expr:
    """-βλ - nλ as -(β + n) λ, which shows the rate."""
    if not exponent.is_Add:
        return exponent
    terms = [Mul.make_args(term) for term in exponent.args]
    x = next((factor for factor in terms[0] if factor.is_Symbol and all(factor in term for term in terms)), None)
    if x is None:
        return exponent
    rate = sum_of(*[quotient(term, x) for term in exponent.args])
    return Times(rate, x) if (size := without_minus(rate)) is None else Minus(Times(size, x))


@dataclass(frozen=True)
class Arrangement:
    rank: Mapping[Expr, int] = field(default_factory=dict)  # the order in which the model brings its symbols in
    given: frozenset[Expr] = frozenset()
    _orders: dict[frozenset[Expr], Order] = field(default_factory=dict)

    def _order(self, expr: Expr) -> Order:
        """Random variables before given symbols, and each kind as the model declares them."""
        if (symbols := symbols_in(expr)) not in self._orders:
            places = sorted([(self.rank.get(symbol, len(self.rank)), symbol.name) for symbol in symbols])
            self._orders[symbols] = symbols <= self.given, places
        return self._orders[symbols]

    def sum(self, total: Expr) -> Expr:
        terms, symbols = list(total.args), symbols_in(total)
        [q, *others] = {c.q for _, c in terms_of(total)}
        if q > 1 and not others and len(terms) <= 3 and all(map(_is_simple, terms)):
            return Over(self.sum(sum_of(*[product(fraction(q), term) for term in terms])), q)
        variables = symbols - self.given or symbols
        degrees = [degree_in(term, x) for x in variables for term in terms] if len(variables) == 1 else [None]
        if None not in degrees and len(set(degrees)) > 2:  # a polynomial goes by its powers, from a positive end
            terms = [term for _, term in sorted(zip(degrees, terms, strict=True), key=lambda pair: -(pair[0] or 0))]
            terms = terms[::-1] if is_negative(terms[0]) and not is_negative(terms[-1]) else terms
        else:
            terms.sort(key=self._turn)
        return Plus(*[Minus(negative(term)) if is_negative(term) else term for term in terms])

    def _turn(self, term: Expr) -> tuple[object, ...]:
        """Positive terms first, and numbers last. log θ comes before log(1 - θ)."""
        only_given, places = self._order(term)
        variables = sorted(self.rank.get(x, 0) for x in symbols_in(term) - self.given)
        return is_negative(term), not places, isinstance(term, Binder), only_given, variables, _size(term), places

    def _place(self, factor: Expr) -> tuple[object, ...]:
        base = factor.args[0] if factor.is_Pow or isinstance(factor, Raised | Power) else factor
        late = _lateness(base)
        symbols = symbols_in(factor)
        stage = 2 if late > 2 or symbols - self.given else 1 if symbols and not isinstance(base, Choose) else 0
        return stage, late, not base.is_Rational, not isinstance(base, GammaRatio), base.is_Add, self._order(base)[1]

    def product(self, expr: Expr) -> Expr:
        """A Mul or a Pow, as held arithmetic."""
        number, factors = ONE, list(Mul.make_args(expr))
        if factors[0].is_Rational:
            number = factors.pop(0)
        if number.p < 0:
            return Minus(self.product(size) if (size := negative(expr)).is_Mul else size)
        exponents = frozenset().union(*[symbols_in(f) for f in factors if isinstance(f, Exp)]) - self.given
        above: list[Expr] = []
        below: list[Expr] = []
        after: list[Expr] = []
        for factor in sorted(factors, key=self._place) if factors[1:] else factors:
            base, k = factor.args if factor.is_Pow or isinstance(factor, Raised) else (factor, ONE)
            if base.is_Add and k.is_Integer and k.p % 2 == 0 and all(map(is_negative, base.args)):
                base = negative(base)
            if base.is_Add and k == 2:
                base = replaced(base, sample_means(base))
            in_kernel = base in exponents or (
                base.is_Symbol and base not in self.given and not k.is_Integer and k != _MINUS_HALF
            )
            if all(map(is_negative, Add.make_args(k))) and not in_kernel:
                below.append(raised(base, negative(k)))
            else:
                (after if _lateness(base) in (1, 3, 4, 5) and symbols_in(factor) else above).append(raised(base, k))
        surds = [f for f in above if _is_root(f) and f.args[0].is_Integer and number.q % f.args[0].p == 0]
        if surds and (surds[0].args[0] > 10 or any(map(_is_root, below))):  # SymPy's √2/(2√π) is 1/√(2π)
            above.remove(surds[0])
            below.insert(0, surds[0])
            number *= surds[0].args[0]
        for side in (above, below):
            _join_roots(side)
        if not below and (number.q == 1 or (above and _is_long(above) and not holds(expr, Raised)) or not above):
            return times(number, *above, *after)
        constant_below = not any(symbols_in(factor) - self.given for factor in below)
        if not constant_below and not above and after and isinstance(after[0], Exp):
            above.append(after.pop(0))
        if constant_below and _is_long(varying := [factor for factor in above if symbols_in(factor) - self.given]):
            above, after = [factor for factor in above if factor not in varying], varying + after
        top, bottom = (_FACTORIALS.get(n * holds(expr, Raised), fraction(n)) for n in (number.p, number.q))
        return times(Over(times(top, *above), times(bottom, *below)), *after)


def _is_simple(term: Expr) -> bool:
    """Whether the term can stand above a shared fraction bar."""
    below = any(factor.is_Pow and is_negative(factor.exp) for factor in Mul.make_args(term))
    return not below and not (symbols_in(term) and holds(term, Function))


@remembered
def _size(term: Expr) -> int:
    return sum(part.is_Add for factor in Mul.make_args(term) if not factor.is_Add for part in parts(factor))


def _is_long(factors: list[Expr]) -> bool:
    """Whether these factors read better after a fraction than on top of it."""
    return len(factors) > 1 or any(
        isinstance(f, Probability | Log) or (isinstance(f, Power) and f.args[0].is_Add and f.args[1] != 2)
        for f in factors
    )


def _is_root(factor: Expr) -> bool:
    return isinstance(factor, Power) and factor.args[1] is HALF and not factor.args[0].is_Add


def _join_roots(factors: list[Expr]) -> None:
    """√2 √π is written √(2π)."""
    roots = [f for f in factors if _is_root(f)]
    if len(roots) > 1:
        numbers = Mul(*[root.args[0] for root in roots if isinstance(root.args[0], Rational)])
        joined = Power(times(numbers, *[root.args[0] for root in roots if not root.args[0].is_Rational]), HALF)
        factors[:] = [joined if f is roots[0] else f for f in factors if f is roots[0] or f not in roots]
