"""The rules of summation, in the order that a teacher tries them. Each gives a result with its lines, or None."""

from __future__ import annotations

import math
from itertools import pairwise

from sympy import Add, Expr, Mul

from symbayes.algebra.facts import Range
from symbayes.algebra.product import product_of
from symbayes.algebra.rational import all_coefficients, degree_in, linear
from symbayes.algebra.simplify import READABLE, complexity, simplify
from symbayes.calculus import integrals
from symbayes.calculus.antiderivatives import fractions_of
from symbayes.calculus.kernels import same
from symbayes.calculus.series import first_term, ratio_of, recognise_series
from symbayes.calculus.task import Rule, Task, added
from symbayes.expressions.binders import SumOf
from symbayes.expressions.conditions import Mixture
from symbayes.expressions.core import INFINITY, ONE, ZERO, is_infinite, power, symbols_in, value
from symbayes.expressions.functions import Polygamma, Polylog, Zeta
from symbayes.expressions.held import At, Over, Power, minus, plus, times
from symbayes.steps import Line, Worked

_FEW, _SEVERAL = 6, 40


def _count(task: Task) -> float:
    length = task.hi - task.lo + 1
    return length.p if length.is_Integer else math.inf


def few_terms(task: Task, most: int = _FEW) -> Worked | None:
    """Write the terms out."""
    if _count(task) > most:
        return None
    points = [task.lo + j for j in range(int(_count(task)))]
    terms = [simplify(task.constant * value(task.formula, {task.x: point}), task.facts) for point in points]
    varying = any(symbols_in(term) - task.facts.given for term in terms)
    total = Mixture.of(*terms) if varying and len(terms) > 1 else simplify(Add(*terms), task.facts)
    filled = times(task.constant, plus(*[At(task.formula, task.x, point) for point in points]))
    lines = [Line(filled)] if len(terms) * complexity(task.formula) < 50 else []
    return Worked(total, (*([*lines, Line(plus(*terms))] if len(terms) <= _FEW else []), Line(total)))


def several_terms(task: Task) -> Worked | None:
    return few_terms(task, _SEVERAL) if symbols_in(task.formula) - {task.x} else None


def _differences(polynomial: Expr, k: Expr, start: Expr) -> list[Expr]:
    """Newton's forward differences: q(start + j) = Σ Δᵢ C(j, i)."""
    row, differences = [value(polynomial, {k: start + j}) for j in range(len(all_coefficients(polynomial, k)))], []
    while row:
        differences.append(row[0])
        row = [b - a for a, b in pairwise(row)]
    return differences


def standard_series(task: Task, whole: bool = False) -> Worked | None:
    """A series of series.py: its first term, times its total, times the share of that total in the range."""
    ratio = ratio_of(task.kernel, task.x, task.facts)
    series = ratio and recognise_series(ratio, task.span, task.facts)
    share = series and series.share(task.lo, task.hi)
    if not ratio or not series or share is None or (whole and share is not ONE):
        return None
    conditions = task.conditions_for(series.requirements())
    if (first := first_term(task.formula, task.x, task.lo, series, ratio, task.facts)) is None:
        return None
    shown = times(first, series.total(), share)
    name = series.family()[0]
    return task.conclude(Line(shown, f"series-{name}" if share is ONE else "series-part", {}, conditions))


def whole_series(task: Task) -> Worked | None:
    return standard_series(task, whole=True) if _count(task) > 2 else None


def polynomial_times_series(task: Task) -> Worked | None:
    """Write a polynomial factor in the falling powers j (j-1) ... (j-i+1): each only shifts the series along."""
    k = task.x
    bases = [b for b, n in task.kernel.powers.items() if n.is_Integer and n.p > 0 and degree_in(b, k)]
    polynomial, rest = Mul(*[base ** task.kernel.powers[base] for base in bases]), task.kernel.without(*bases)
    ratio = ratio_of(rest, k, task.facts) if degree_in(polynomial, k) in range(1, 9) else None
    series = ratio and recognise_series(ratio, task.span, task.facts)
    if not series or (ratio and ratio.z == 1 and not ratio.upper and not ratio.lower):
        return None
    results = []
    for i, difference in enumerate(_differences(polynomial, k, series.start)):
        term = Mul(difference / math.factorial(i), *[k - series.start - j for j in range(i)], rest.expr())
        lo = series.start + i if task.facts.at_most(task.lo, series.start + i) else task.lo
        if same(difference, ZERO) or not task.facts.at_most(series.start + i, lo):
            if not same(difference, ZERO):
                return None
            continue
        span = task.span.between(lo, task.hi)
        constant, kernel = product_of(task.constant * term, facts := task.facts.within(k, span)).split(k)
        part = Task(constant.expr(), kernel, k, span, facts, task.solver, task.depth + 1)
        if (worked := few_terms(part, 0) or standard_series(part)) is None:
            return None
        results.append(worked.after(Line(times(part.constant, part.unevaluated))))
    return added(results, task.facts, "falling-powers")


def polynomial(task: Task) -> Worked | None:
    """Σ C(j, i) over j = 0, ..., n - 1 is C(n, i + 1), which sums any polynomial."""
    degree = degree_in(task.formula, task.x)
    if degree is None or degree > 30:
        return None
    if is_infinite(task.lo) or is_infinite(task.hi):
        raise task.diverges(task.hi if is_infinite(task.hi) else task.lo)
    n = task.hi - task.lo + 1
    differences = enumerate(_differences(task.formula, task.x, task.lo))
    total = Add(*[d * Mul(*[n - j for j in range(i + 1)]) / math.factorial(i + 1) for i, d in differences])
    return task.conclude(Line(simplify(total, task.facts), "sum-of-powers" if degree else ""))


def finite_geometric(task: Task) -> Worked | None:
    """Σ z^j over j = 0, ..., n - 1 is (1 - z^n) / (1 - z), for z ≠ 1."""
    ratio = ratio_of(task.kernel, task.x, task.facts)
    if (
        not ratio
        or ratio.upper
        or ratio.lower
        or is_infinite(task.lo)
        or is_infinite(task.hi)
        or 0 in task.facts.signs(1 - ratio.z)
    ):
        return None
    fraction = Over(minus(1, Power(ratio.z, task.hi - task.lo + 1)), minus(1, ratio.z))
    return task.conclude(Line(times(value(task.formula, {task.x: task.lo}), fraction), "series-Geometric"))


def short_fraction(task: Task) -> Worked | None:
    """Add up a finite sum of fractions, where the total is short."""
    total = task.unevaluated.exactly(READABLE) if not symbols_in(task.unevaluated) else None
    return None if total is None else task.conclude(Line(total, "add-up"))


def power_tails(task: Task) -> Worked | None:
    """Σ z^k / (k + a)^s, term by term after partial fractions: the zeta and digamma functions, or a polylogarithm."""
    k, facts = task.x, task.facts
    geometric = [base for base, n in task.kernel.powers.items() if k in symbols_in(n)]
    algebraic = Mul(*[power(base, n) for base, n in task.kernel.powers.items() if base not in geometric])
    growth = task.kernel.without(*[base for base in task.kernel.powers if base not in geometric])
    ratio = ratio_of(growth, k, facts)
    if ratio is None or is_infinite(task.lo) or _count(task) < 10**5:
        return None
    terms = [algebraic] if len(task.kernel.powers) - len(geometric) == 1 else fractions_of(algebraic, k)
    z, shown, rest, conditions, harmonic = ratio.z, [], [], (), ZERO
    front = simplify(value(growth.expr(), {k: ZERO}), facts)
    for term in terms or [ZERO]:
        constant, kernel = product_of(term, facts).split(k)
        if term is not ZERO and degree_in(term, k) is not None and len(terms or ()) > 1:
            rest.append(term * growth.expr())
            continue
        [(base, n), *more] = kernel.powers.items() or [(ONE, ZERO)]
        if more or not (line := linear(base, k)) or not facts.positive(base) or not facts.positive(line[0]):
            return None
        scale, a, s = front * constant.expr() * power(line[0], n), line[1] / line[0], -n
        if z == 1:
            harmonic += scale * int(s == 1)
            conditions += () if s == 1 else task.conditions_for([(s - 1, INFINITY)])
            ends = [
                ZERO if t is INFINITY else -Polygamma(0, t + a) if s == 1 else Zeta(s, t + a)
                for t in (task.lo, task.hi + 1)
            ]
            shown.append(times(scale, minus(*ends)))
        elif facts.is_integer(task.lo + a) and s.is_Integer and s > 0 and task.hi is INFINITY:
            conditions += task.conditions_for([(1 - z, INFINITY)])
            head = ZERO if same(task.lo + a, ONE) else SumOf(power(z, k) * power(k, -s), k, 1, task.lo + a - 1)
            shown.append(times(scale * power(z, -a), minus(Polylog.of(s, z), head)))
        else:
            return None
    if task.hi is INFINITY and not same(harmonic, ZERO):
        raise task.diverges(INFINITY)
    shown += [task.again(term).value for term in rest]
    return task.conclude(Line(plus(*shown), "zeta" if z == 1 else "log-series", {}, conditions))


def by_complement(task: Task) -> Worked | None:
    """A tail is the whole series less its first terms."""
    k = task.x
    bases = [b for b, n in task.kernel.powers.items() if n.is_Integer and n.p > 0 and degree_in(b, k)]
    ratio = ratio_of(task.kernel.without(*bases), k, task.facts)
    series = ratio and recognise_series(ratio, task.span, task.facts)
    if not series or task.hi is not INFINITY or same(series.start, task.lo):
        return None
    spans = Range(series.start, INFINITY, True), Range(series.start, task.lo - 1, True)
    whole, head = (task.again(task.constant * task.formula, span=span) for span in spans)
    shown = minus(*[times(task.constant, SumOf(task.formula, k, span.lo, span.hi)) for span in spans])
    total = simplify(whole.value - head.value, task.facts)
    return Worked(
        total, (Line(shown, "complement", {}, whole.conditions), Line(minus(whole.value, head.value)), Line(total))
    )


def left_as_a_sum(task: Task) -> Worked | None:
    """A finite sum is exact as it stands."""
    if is_infinite(task.lo) or is_infinite(task.hi):
        return None
    ratio = ratio_of(task.kernel, task.x, task.facts) if 200 < _count(task) < math.inf else None
    total = SumOf(*task.unevaluated.args, *([ratio.at(task.x)] if ratio else []))
    return Worked(task.constant * total)


RULES: list[Rule] = [
    whole_series,
    few_terms,
    polynomial,
    finite_geometric,
    short_fraction,
    standard_series,
    polynomial_times_series,
    integrals.linearity,
    several_terms,
    power_tails,
    by_complement,
    left_as_a_sum,
]
