"""Rules that find an antiderivative and show it between its limits."""

from __future__ import annotations

import sympy
from sympy import Add, Expr, Mul

from symbayes.algebra.derivative import derivative
from symbayes.algebra.product import product_of
from symbayes.algebra.rational import all_coefficients, atoms_of, coefficients, degree_in, rational, univariate
from symbayes.algebra.signs import ANY
from symbayes.algebra.simplify import simplify
from symbayes.algebra.solve import roots
from symbayes.algebra.vanishing import not_zero
from symbayes.calculus.kernels import same
from symbayes.calculus.places import crossings
from symbayes.calculus.task import Task, binder
from symbayes.errors import Unsolved
from symbayes.expressions.binders import Bracket, IntegralOf
from symbayes.expressions.core import HALF, INFINITY, ZERO, holds, is_infinite, power, symbols_in, value
from symbayes.expressions.functions import ArcTan, Exp, Log
from symbayes.expressions.held import Approximate, minus, over, raised, times
from symbayes.numeric import balls
from symbayes.numeric.survey import order_at
from symbayes.steps import Line, Worked

_SMALL_DEGREE = 6


def between_limits(
    task: Task, shown: Expr, ends: list[Expr], reason: str, *before: Line, conditions: tuple[Expr, ...] = ()
) -> Worked:
    facts = task.facts.assuming(*conditions)
    lower, upper = (simplify(end, facts) for end in ends)
    bracket = Line(Bracket(shown, task.x, task.lo, task.hi), reason, conditions=conditions)
    return task.conclude(*before, bracket, Line(minus(upper, lower) if upper is not ZERO else -lower))


def _not_zero(task: Task, expr: Expr) -> tuple[Expr, ...]:
    """The condition under which expr may be divided by. For a continuous variable, equality has no probability."""
    symbols = symbols_in(expr)
    if 0 not in task.facts.signs(expr):
        return ()
    if symbols <= task.facts.given:
        return (not_zero(expr),)
    if any(task.facts.range_of(symbol).has_atoms for symbol in symbols):
        raise Unsolved("an exponent may vanish")
    return ()


def single_power(task: Task) -> Worked | None:
    """∫ y^p dy = y^(p+1) / (p+1), or log y where p = -1, for y linear in x."""
    shape, x = task.shape, task.x
    if not task.kernel.powers and not shape.statistics:
        if is_infinite(task.lo) or is_infinite(task.hi):
            raise task.diverges(task.hi if is_infinite(task.hi) else task.lo)
        return task.conclude(Line(task.formula * (task.hi - task.lo)))
    if (
        shape.others
        or shape.quadratics
        or shape.statistics
        or len(shape.linears) != 1
        or task.kernel.exponent is not ZERO
    ):
        return None
    [(base, p)], factor = task.kernel.powers.items(), shape.linears[0]
    slope, size = derivative(base, x), base * task.facts.sign(base)
    vanishing = [end for end in (task.lo, task.hi) if is_infinite(end) or same(end, factor.root)]
    conditions = task.conditions_for([(-p - 1 if is_infinite(end) else p + 1, end) for end in vanishing])
    if p == -1:
        shown = over(Log(size), slope)
    else:
        conditions += () if vanishing else _not_zero(task, p + 1)
        shown = over(raised(base, p + 1), slope * (p + 1))
    ends = [ZERO if end in vanishing else value(shown, {x: end}) for end in (task.lo, task.hi)]
    return between_limits(task, shown, ends, "antiderivative", conditions=conditions)


def small_polynomial(task: Task) -> Worked | None:
    return polynomial(task) if (degree_in(task.formula, task.x) or _SMALL_DEGREE + 1) <= _SMALL_DEGREE else None


def polynomial(task: Task) -> Worked | None:
    """Multiply out, and ∫ x^j dx = x^(j+1) / (j+1)."""
    x, degree = task.x, degree_in(task.formula, task.x)
    if not degree:
        return None
    if is_infinite(task.lo) or is_infinite(task.hi):
        raise task.diverges(task.hi if is_infinite(task.hi) else task.lo)
    if degree > 12 and task.lo.is_Rational and task.hi.is_Rational and (fraction := univariate(task.formula, x)):
        primitive = fraction[0].integral()
        lower, upper = (primitive(type(primitive[0])(end.p, end.q)) for end in (task.lo, task.hi))
        return task.conclude(Line(rational(upper - lower), "long-polynomial", {"degree": degree}))
    found = coefficients(task.formula, x, 60)
    if found is None:
        return None
    shown = Add(*[c * x ** (j + 1) / (j + 1) for j, c in enumerate(found)])
    multiplied = Line(binder(Add(*[c * x**j for j, c in enumerate(found)]), x, task.span), "multiply-out")
    ends = [Add(*[c * end ** (j + 1) / (j + 1) for j, c in enumerate(found)]) for end in (task.lo, task.hi)]
    return between_limits(task, shown, ends, "antiderivative", multiplied)


def exponential(task: Task) -> Worked | None:
    """∫ q(x) e^(cx) dx = e^(cx) (q/c - q'/c² + q''/c³ - ...), by parts, for a polynomial q."""
    x, shape = task.x, task.shape
    q = Mul(*[power(base, k) for base, k in task.kernel.powers.items() if x not in symbols_in(k)])
    if shape.statistics.keys() != {x} or (degree := degree_in(q, x)) is None:
        return None
    c = simplify(shape.statistics[x], task.facts)
    if degree > (2 if task.facts.sign(c) == -1 and task.facts.at_most(ZERO, task.lo) else 20):
        return None  # the incomplete Gamma function is shorter
    conditions = task.conditions_for(
        [(-c if end is INFINITY else c, end) for end in (task.lo, task.hi) if is_infinite(end)]
    )
    conditions += () if is_infinite(task.lo) or is_infinite(task.hi) else _not_zero(task, c)
    terms = []
    for j in range(degree + 1):
        terms.append((-1) ** j * q / c ** (j + 1))
        q = derivative(q, x)
    shown = times(simplify(Add(*terms), task.facts), Exp.of(c * x + shape.constant))
    ends = [ZERO if is_infinite(end) else value(shown, {x: end}) for end in (task.lo, task.hi)]
    return between_limits(task, shown, ends, "by-parts" if degree else "antiderivative", conditions=conditions)


def fractions_of(formula: Expr, x: Expr) -> list[Expr] | None:
    """The partial fractions of a rational function of modest size, whose denominator has factors of degree 1 and 2."""
    top, bottom = formula.as_numer_denom()
    degrees = [degree_in(top, x), degree_in(bottom, x)]
    bases = [factor.as_base_exp()[0] for factor in Mul.make_args(bottom) if x in symbols_in(factor)]
    orders = [degree_in(base, x) or 3 for base in bases]
    others = atoms_of(formula) - {x}
    if None in degrees or not orders or max(orders) > 2 or orders.count(2) > 2 or len(others) > 3:
        return None
    if max(degree or 0 for degree in degrees) > (8 if others or 2 in orders else 40):
        return None
    names = {atom: sympy.Dummy() for atom in sorted(others, key=str)}
    apart = sympy.apart(formula.xreplace(names), x).xreplace({name: atom for atom, name in names.items()})
    return list(Add.make_args(apart))


def partial_fractions(task: Task) -> Worked | None:
    """A rational function is a polynomial plus terms A/(x - r)^n and (Ax + B)/(quadratic)^n, each of which is
    elementary.
    """
    x = task.x
    if (terms := fractions_of(task.formula, x)) is None:
        return None
    for base, k in task.kernel.powers.items():
        if k.p < 0 and task.facts.sign(base) is None:
            return None
        if (
            k.p < 0
            and (end := next((e for e in (task.lo, task.hi) if e.is_finite and same(value(base, {x: e}), ZERO)), None))
            is not None
        ):
            raise task.diverges(end)
    top, bottom = (degree_in(part, x) or 0 for part in task.formula.as_numer_denom())
    task.conditions_for([(sympy.Integer(bottom - top - 1), end) for end in (task.lo, task.hi) if is_infinite(end)])
    primitives = [part for term in terms for part in _primitive(term, task)]
    poles = [
        r
        for base, k in task.kernel.powers.items()
        if k.p < 0 and degree_in(base, x) == 1
        for r in [-value(base, {x: ZERO}) / derivative(base, x)]
    ]
    conditions = tuple(c for j, a in enumerate(poles) for b in poles[:j] for c in _not_zero(task, a - b))
    shown = Add(*[scale * function for scale, function in primitives])
    ends = [Add(*[scale * _limit(function, x, end) for scale, function in primitives]) for end in (task.lo, task.hi)]
    first = Line(binder(Add(*terms), x, task.span), "partial-fractions", conditions=conditions)
    return between_limits(task, shown, ends, "antiderivative", first)


def _primitive(term: Expr, task: Task) -> list[tuple[Expr, Expr]]:
    """An antiderivative of one partial fraction, as (constant, function) pairs. Each logarithm's argument is monic."""
    x, facts = task.x, task.facts
    constant, kernel = product_of(term, facts).split(x)
    below = [(base, -k.p) for base, k in kernel.powers.items() if k.p < 0]
    if not below:
        return [(c / (j + 1), x ** (j + 1)) for j, c in enumerate(all_coefficients(term, x))]
    [(base, n)] = below
    *lower, lead = all_coefficients(base, x)
    monic = Add(*[c / lead * x**j for j, c in enumerate([*lower, lead])])
    b, a = [*all_coefficients(constant.expr() * kernel.without(base).expr() / lead**n, x), ZERO][:2]

    def of_power(scale: Expr) -> tuple[Expr, Expr]:
        return (scale, Log(monic * facts.sign(monic))) if n == 1 else (scale / (1 - n), monic ** (1 - n))

    if len(lower) == 1:
        return [of_power(b)]
    centre = -lower[1] / (2 * lead)
    square = simplify(lower[0] / lead - centre**2, facts)
    if not facts.positive(square):
        raise Unsolved("a denominator has irrational roots")
    # Iₙ = ∫ dx / (y² + s)^n = y / (2s (n-1) (y² + s)^(n-1)) + (2n-3) / (2s (n-1)) Iₙ₋₁, with y = x - centre.
    found, scale, width = [of_power(a / 2)], b + a * centre, power(square, HALF)
    for m in range(n, 1, -1):
        found.append((scale / (2 * square * (m - 1)), (x - centre) / monic ** (m - 1)))
        scale *= (2 * m - 3) / (2 * square * (m - 1))
    return [*found, (scale / width, ArcTan((x - centre) / width))]


def _limit(function: Expr, x: Expr, end: Expr) -> Expr:
    """At infinity the logarithms of monic polynomials cancel among themselves, since the integral converges."""
    if not is_infinite(end):
        return value(function, {x: end})
    return sympy.pi / 2 * (1 if end is INFINITY else -1) if isinstance(function, ArcTan) else ZERO


def settle_convergence(task: Task) -> None:
    """Raise Diverges if the integral or the sum is not finite, and Unsolved if that cannot be told.

    At an end, t^p (log t)^q has a finite integral toward t = ∞ if p < -1, or p = -1 and q < -1. Inside the range only
    the zeros of a denominator need a look.
    """
    x = task.x
    if symbols_in(task.unevaluated) or holds(task.formula, IntegralOf):
        return  # left to quadrature, whose error bound grows without limit where the terms do not die out
    ends = [(task.lo, 1), (task.hi, -1), *((pole, side) for pole in _poles(task) for side in (1, -1))]
    for end, inward in ends:
        if task.span.integer and not is_infinite(end):
            continue
        order = order_at(task.formula, x, end, inward)
        if order is None:
            continue  # quadrature bounds this end, or says that it could not
        p = order[0] if is_infinite(end) else order[0] - 2  # dx = dt / t²
        if p > -1 + 1e-3 or (p > -1 - 1e-9 and order[1] > -1.05):
            if _is_shown_to_converge(task):  # far values can mislead, where a constant in the formula is larger still
                return
            raise task.diverges(end)


def _poles(task: Task) -> list[Expr]:
    """The zeros of the denominators inside the range."""
    found: list[Expr] = []
    for base, k in task.kernel.powers.items():
        if not task.span.integer and k.is_Rational and k < 0 and task.facts.signs(base) == ANY:
            zeros = roots(base, task.x, task.facts, numerical=True)
            zeros = crossings(base, task.x, task.lo, task.hi) if zeros is None else zeros
            if any(holds(zero, Approximate) for zero in zeros):
                raise Unsolved("a denominator vanishes inside the range, at a point that has no closed form")
            found += [zero for zero in zeros if zero not in (task.lo, task.hi)]
    return found


def _is_shown_to_converge(task: Task) -> bool:
    with balls.precision():
        return task.unevaluated.proved({}) is not None
