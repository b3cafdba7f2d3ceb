"""The simplest form of a result: factored, with its Gamma functions cancelled and its short numbers written out."""

from __future__ import annotations

from collections import Counter, defaultdict

from flint import fmpq
from sympy import Expr, Mul, Pow, Rational, perfect_power

from symbayes.algebra.facts import Facts
from symbayes.algebra.product import Product, product_of
from symbayes.algebra.rational import TooLarge, atoms_of, expanded, factored, rational, ring_of
from symbayes.algebra.signs import NOT_NEGATIVE
from symbayes.expressions.assembly import difference, fraction, negative, remembered, sum_of, terms_of
from symbayes.expressions.binders import Binder
from symbayes.expressions.conditions import Mixture
from symbayes.expressions.core import (
    ONE,
    SHORT,
    WRITABLE,
    ZERO,
    Raised,
    digits_of,
    digits_of_power,
    holds,
    parts,
    parts_of_kind,
    power,
    product,
    quotient,
    symbols_in,
    value,
)
from symbayes.expressions.functions import Function, Gamma, GammaRatio, Log, rising
from symbayes.expressions.held import Constant

READABLE = 16  # digits in a numerator or a denominator
_MOST_SHIFT = 3000  # between the arguments of two Gamma functions that cancel as numbers
_MOST_FACTORS = 4  # the same, in symbols


@remembered
def complexity(expr: Expr) -> float:
    """Roughly how much ink the expression takes."""
    if expr.is_Rational:
        return 1 + digits_of(expr) / 3 + (expr.q > 1)
    return 1 if isinstance(expr, Constant) else 1 + sum(map(complexity, expr.args))


def simplify(expr: Expr, facts: Facts) -> Expr:
    if not expr.args or isinstance(expr, Binder | Constant):
        return expr
    if (found := facts.found.get(("simplified", expr))) is None:
        found = facts.found["simplified", expr] = _simplified(expr, facts)
    return found


def _simplified(expr: Expr, facts: Facts) -> Expr:
    if isinstance(expr, Mixture):
        return Mixture.of(*[simplify(term, facts) for term in expr.args])
    if expr.is_Add:
        terms = [simplify(term, facts) for term in expr.args]
        return _sum(sum_of(*[_written_out(term) or term for term in terms]), facts)  # so that numbers can be added
    result = simplest(product_of(expr, facts), facts)
    for base in [factor.base if factor.is_Pow else factor for factor in Mul.make_args(expr)]:
        # Factoring multiplies pq + (1 - p)(1 - q) out. Where it has gained nothing, the shorter form comes back.
        if base.is_Add and complexity(base) > 12 and (whole := product_of(base, facts)).number is ONE:
            multiplied_out = whole.expr()
            if (
                multiplied_out.is_Add
                and complexity(base) <= 1.5 * complexity(multiplied_out)
                and len(base.args) < len(multiplied_out.args)
            ):
                result = result.xreplace({multiplied_out: base})
    return result


def _sum(total: Expr, facts: Facts) -> Expr:
    if not total.is_Add:
        return total
    if (number := _written_out(total)) is not None:
        return number
    if (joined := _with_logarithms_joined(total)) is not total:
        return simplify(joined, facts)
    if len(total.args) > 60 or len(atoms_of(total)) > 16:
        return total
    try:
        number, factors = factored(total)
        whole = product(number, *[power(factor, fraction(k)) for factor, k in factors])
        forms = [total, expanded(total) if not symbols_in(total) else total]
    except TooLarge:
        return total
    if not whole.is_Add:
        forms.insert(0, simplest(product_of(whole, facts), facts) if len(factors) != 1 or factors[0][1] != 1 else whole)
    if symbols_in(total) and whole.is_Add and len(whole.args) > 2 * len(total.args):
        return total
    return min([*forms, whole] if whole.is_Add else forms, key=complexity)


def _with_logarithms_joined(total: Expr) -> Expr:
    """5 log 2 + log 4 is 7 log 2, and log 1000 - log 100 is log 10."""
    numbers = [u.p for log in parts_of_kind(total, Log) if (u := log.args[0]).is_Integer and 1 < u.p < 10**READABLE]
    roots = {n: tuple(map(int, perfect_power(n) or (n, 1))) for n in numbers[:8]} if numbers[1:] else {}
    shared = Counter(base for base, _ in roots.values())
    powers = {Log(n): product(fraction(k), Log(base)) for n, (base, k) in roots.items() if k > 1 < shared[base]}
    return value(total, powers) if powers else total


def in_parts(expr: Expr, facts: Facts) -> Expr:
    """A long fraction as a sum of short parts, if that is shorter: each symbol that only adds a term gets its own.

    (2βν + 2βn + νn(x̄ - μ)²) / (2(ν + n)), multiplied out, becomes β + νn(x̄ - μ)² / (2(ν + n)).
    """
    if complexity(expr) < 25 or len(atoms_of(expr)) > 12:
        return expr
    factors = Mul.make_args(expr)
    longest = max(factors, key=complexity)
    forms = [expr, _split(expr, facts)]
    for below in [factor.base for factor in factors if factor.is_Pow and factor.exp.is_negative and longest.is_Add]:
        forms.append(_split(longest / below, facts) * (expr * below / longest))
    return min(forms, key=complexity)


def _split(expr: Expr, facts: Facts) -> Expr:
    ring, terms = ring_of(expr), []
    top, bottom = ring.fraction(expr)
    for position, atom in enumerate(ring.atoms):
        rest, *others = ring.by_degree(top, position)
        own = [(k, part) for k, part in enumerate(others, 1) if not part.is_zero()]
        if (
            len(own) == 1
            and not bottom.degrees()[position]
            and own[0][1].gcd(bottom).total_degree() == bottom.total_degree()
        ):
            terms.append(simplify(ring.quotient(own[0][1], bottom) * atom ** own[0][0], facts))
            top = rest
    return sum_of(*terms, simplify(ring.quotient(top, bottom), facts))


def simplest(whole: Product, facts: Facts) -> Expr:
    """A product in its simplest form."""
    inside = {base: _inside(base, facts) for base in whole.powers}
    if list(inside) != list(inside.values()):
        rebuilt = Mul(*[power(inside[base], k) for base, k in whole.powers.items()])
        inner = product_of(rebuilt, facts)
        whole = Product(whole.number * inner.number, inner.powers, whole.exponent + inner.exponent)
    if whole.exponent.args:
        whole = Product(whole.number, whole.powers, simplify(whole.exponent, facts))
    whole = _numbers_joined(_cancelled(whole, facts))
    result = whole.expr()
    held = [factor for factor in Mul.make_args(result) if _is_held_number(factor)]
    if not holds(result, Raised):
        return _with_written_out(result, whole.number, held, READABLE)
    # 7¹³/12! says more than 13841287201/68428800, so beside a power only what is short, or no longer, is written out.
    length = digits_of(whole.number)
    digits = max(SHORT, length + (READABLE if length > READABLE else 1))
    gammas = [factor for factor in held if not holds(factor, Raised)]
    if (written := _with_written_out(result, whole.number, held, digits)) is not result:
        return written
    return _with_written_out(result, whole.number, gammas, digits if length > 4 else 0)


def _with_written_out(result: Expr, number: Rational, held: list[Expr], digits: float) -> Expr:
    if not held or (written := _written_out(product(number, *held), digits)) is None:
        return result
    return product(quotient(written, number), *[factor for factor in Mul.make_args(result) if factor not in held])


def _numbers_joined(whole: Product) -> Product:
    """6^n / 4^n is (3/2)^n."""
    numbers = {
        base: k
        for base, k in whole.powers.items()
        if base.is_Rational and base.p > 0 and (not k.is_Rational or digits_of_power(base, k) > SHORT)
    }
    bases: dict[Expr, Expr] = {}
    for base, k in numbers.items():
        k, base = (negative(k), 1 / base) if negative(k) in bases else (k, base)
        bases[k] = product(bases.get(k, ONE), base)
    if len(bases) == len(numbers):
        return whole
    powers = dict(whole.without(*numbers).powers)
    for k, base in bases.items():
        powers[base] = powers.get(base, ZERO) + k
    return Product(whole.number, powers, whole.exponent)


def _inside(base: Expr, facts: Facts) -> Expr:
    if isinstance(base, Function):
        return base.of(*[simplify(arg, facts) for arg in base.args])
    if base.is_Add and (joined := _with_logarithms_joined(base)) is not base:
        return joined
    if base.is_Add and any(isinstance(atom, GammaRatio | Raised) for atom in atoms_of(base)):
        number = _written_out(base)
        return base if number is None else number
    return base


def _is_held_number(factor: Expr) -> bool:
    base = factor.base if factor.is_Pow else factor
    return isinstance(base, GammaRatio | Raised) and all(arg.is_Rational for arg in base.args)


@remembered
def _written_out(expr: Expr, digits: float = READABLE) -> Expr | None:
    """A constant made of held powers and factorials, written out if that leaves it short."""
    if symbols_in(expr):
        return None
    exact = {}
    for node in parts_of_kind(expr, GammaRatio, Raised, Binder, Constant):
        if isinstance(node, Raised) and digits_of_power(*node.args) < WRITABLE / 4 and node.args[1].q <= 2:
            exact[node] = (
                Pow(*node.args)
                if node.args[1].q > 1
                else rational(fmpq(node.args[0].p, node.args[0].q) ** node.args[1].p)
            )
        elif isinstance(node, GammaRatio) and (number := node.exactly(WRITABLE // 4)) is not None:
            exact[node] = number
        else:
            return None
    result = value(expr, exact) if exact else None
    if result is None or any(isinstance(p, Raised) or (p.is_Rational and digits_of(p) > digits) for p in parts(result)):
        return None
    return result


def _cancelled(whole: Product, facts: Facts) -> Product:
    """Gamma functions whose arguments differ by a small whole number cancel, through Γ(z + 1) = z Γ(z)."""
    nodes = [base for base, k in whole.powers.items() if isinstance(base, GammaRatio) and k.is_Integer]
    if len(nodes) < 2 and not any(len(node.args) > 1 for node in nodes):
        return whole
    classes: dict[Expr, list[tuple[Rational, int]]] = defaultdict(list)
    for node in nodes:
        for z, k in node.gammas():
            number = dict(terms_of(z)).get((), ZERO)
            shift = number.p // number.q
            classes[difference(z, fraction(shift))].append((shift, k * whole.powers[node].p))
    factors, left = [], 0
    for origin, members in classes.items():
        found, remaining = _cancel_class(origin, members)
        factors += found
        left += remaining
    bases = [factor.base if factor.is_Pow else factor for factor in factors if symbols_in(factor)]
    if left >= len(nodes) or not all(facts.signs(base) <= NOT_NEGATIVE for base in bases):
        return whole
    cancelled = product_of(product(*factors), facts)
    number = whole.number * cancelled.number
    if digits_of(number) > max(READABLE, digits_of(whole.number)) * (1 + 3 * (left == 0 and len(nodes) > 1)):
        return whole
    powers = dict(whole.without(*nodes).powers)
    for base, k in cancelled.powers.items():
        powers[base] = sum_of(powers.get(base, ZERO), k)
    return Product(
        number, {base: k for base, k in powers.items() if k is not ZERO}, whole.exponent + cancelled.exponent
    )


def _cancel_class(origin: Expr, members: list[tuple[int, int]]) -> tuple[list[Expr], int]:
    """Π Γ(origin + shift)^k with the nearest pairs cancelled first; and how many Gamma functions are left."""
    counts: dict[int, int] = defaultdict(int)
    for shift, k in members:
        counts[shift] += k
    factors = []
    pairs = sorted((b - a, a, b) for a in counts for b in counts if a < b and counts[a] * counts[b] < 0)
    for gap, a, b in pairs:
        if counts[a] * counts[b] < 0 and gap <= (_MOST_SHIFT if origin.is_Rational else _MOST_FACTORS):
            k = min(abs(counts[a]), abs(counts[b])) * (1 if counts[b] > 0 else -1)
            counts[a], counts[b] = counts[a] + k, counts[b] - k
            if origin.is_Rational:
                factors.append(power(rational(rising(fmpq(origin.p, origin.q) + a, gap)), fraction(k)))
            else:
                factors += [power(sum_of(origin, fraction(j)), fraction(k)) for j in range(a, b)]
    left = [(Gamma.of(sum_of(origin, fraction(shift))), k) for shift, k in counts.items() if k]
    return factors + [power(gamma, fraction(k)) for gamma, k in left], sum(isinstance(g, Gamma) for g, _ in left)


def logarithm(whole: Product) -> Expr:
    """The logarithm of a positive product, term by term."""
    number = [] if whole.number is ONE else [Log.of(whole.number)]
    terms = [product(k, Log.of(base)) for base, k in whole.powers.items()]
    return sum_of(*number, *terms, whole.exponent)
