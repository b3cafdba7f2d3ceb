"""The rules of integration, in the order that a teacher tries them. Each gives a result with its lines, or None."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress

from flint import arb
from sympy import Add, Expr, Mul, Rational

from symbayes.algebra.derivative import derivative
from symbayes.algebra.facts import UNIT, Facts, Range
from symbayes.algebra.product import Product, product_of
from symbayes.algebra.rational import all_coefficients, atoms_of, coefficients, degree_in, linear
from symbayes.algebra.signs import NOT_NEGATIVE
from symbayes.algebra.simplify import simplify
from symbayes.algebra.vanishing import condition_at
from symbayes.calculus import antiderivatives
from symbayes.calculus.general import by_sympy
from symbayes.calculus.kernels import (
    GammaKernel,
    Kernel,
    NormalKernel,
    StudentKernel,
    distance,
    recognise,
    same,
    shape_of,
)
from symbayes.calculus.places import image
from symbayes.calculus.task import Rule, Task, binder
from symbayes.calculus.waves import trigonometric
from symbayes.errors import Unsolved
from symbayes.expressions.binders import IntegralOf, SumOf
from symbayes.expressions.conditions import Mixture
from symbayes.expressions.core import (
    HALF,
    INFINITY,
    ONE,
    ZERO,
    holds,
    is_infinite,
    is_undefined,
    parts_of_kind,
    power,
    symbols_in,
    value,
)
from symbayes.expressions.functions import (
    BesselK,
    BetaCDF,
    Choose,
    Exp,
    GammaCDF,
    GammaTail,
    Log,
    Phi,
    UpperGamma,
    written_out,
)
from symbayes.expressions.held import minus, over, plus, raised, times
from symbayes.numeric import balls
from symbayes.numeric.survey import Landscape
from symbayes.steps import Diverges, Line, Worked, remark

_MOST_EXPANDED = 40  # the degree of a polynomial that is integrated term by term against a kernel
_BY_HAND = 3  # the degree of one that a teacher would multiply out, even where the integral has a name


def _with_kernel(task: Task, kernel: Kernel) -> Worked:
    conditions = task.conditions_for(kernel.requirements())
    share = kernel.share(task.lo, task.hi)
    # In symbols the parameters only repeat the line, and "a = a + k" would mislead.
    name = kernel.name + "-part" * (share is not ONE) + "-symbols" * any(map(symbols_in, kernel.parameters().values()))
    lines = [
        Line(
            times(kernel.scale, kernel.mass(), share),
            name,
            kernel.parameters(),
            conditions,
        )
    ]
    if (standard := kernel.standard()) is not None:
        lines.insert(0, Line(times(kernel.scale, binder(standard, task.x, task.span)), "complete-square"))
    return task.conclude(*lines)


def whole_kernel(task: Task) -> Worked | None:
    """A standard kernel over its own range: the Beta, Gamma, normal and Student integrals of kernels.py."""
    kernel = recognise(task.shape, task.x, task.lo, task.hi, task.facts)
    if kernel is None or not (same(kernel.lo, task.lo) and same(kernel.hi, task.hi)):
        return None
    lone_factor = len(task.shape.linears) + len(task.shape.statistics) + len(task.shape.quadratics) < 2
    elementary = lone_factor and kernel.standard() is None and task.shape.statistics.keys() <= {task.x}
    return None if elementary else _with_kernel(task, kernel)


def part_of_kernel(task: Task) -> Worked | None:
    """A standard kernel over part of its range: its whole integral times a difference of its distribution function.

    A small polynomial times one other power is multiplied out instead: (t - 1)/t⁷ is t⁻⁶ - t⁻⁷.
    """
    kernel = recognise(task.shape, task.x, task.lo, task.hi, task.facts)
    powers = [factor.exponent for factor in task.shape.linears]
    whole = [k for k in powers if k.is_Integer and k.p > 0]
    if kernel and len(task.kernel.powers) == len(powers) == 2 and len(whole) == 1 and whole[0] <= _BY_HAND:
        with suppress(Unsolved):
            if all(k.is_Rational for k in powers) and (worked := polynomial_times_kernel(task)):
                return worked
    return _with_kernel(task, kernel) if kernel else None


def upper_gamma(task: Task) -> Worked | None:
    """∫ y^(ka-1) exp(-b y^k) dy, from y^k = c > 0 onward, is Γ(a, bc) / (|k| b^a), for any a."""
    kernel = recognise(task.shape, task.x, task.lo, task.hi, task.facts)
    if not isinstance(kernel, GammaKernel):
        return None
    (near, far), (origin, horizon) = (
        pair[:: 1 if kernel.rising else -1] for pair in ((task.lo, task.hi), (kernel.lo, kernel.hi))
    )
    if same(near, origin):
        return None
    conditions = task.conditions_for([(kernel.b, horizon)])
    ends = [UpperGamma.of(kernel.a, INFINITY if same(end, horizon) else kernel.argument(end)) for end in (near, far)]
    shown = times(kernel.scale, over(minus(*ends), kernel.divisor()))
    return task.conclude(Line(shown, "upper-gamma", {}, conditions))


def _without_polynomial(task: Task) -> Iterator[tuple[Expr, Product]]:
    """(polynomial, the rest), with more of the polynomial factors taken out each time, the smallest first."""
    degrees = {
        base: degree * k.p
        for base, k in task.kernel.powers.items()
        if k.is_Integer and k.p > 0 and (degree := degree_in(base, task.x))
    }
    anchored = {
        base for base in degrees if any(same(value(base, {task.x: e}), ZERO) for e in (task.lo, task.hi) if e.is_finite)
    }
    bases = sorted(degrees, key=lambda base: (base in anchored, degrees[base]))
    for count in range(1, len(bases) + 1):
        if sum(degrees[base] for base in bases[:count]) <= _MOST_EXPANDED:
            taken = bases[:count]
            yield Mul(*[base ** task.kernel.powers[base] for base in taken]), task.kernel.without(*taken)


def polynomial_times_kernel(task: Task) -> Worked | None:
    """Write a polynomial factor in powers of the distance from the kernel's origin: each term is a kernel again."""
    x = task.x
    for polynomial, rest in _without_polynomial(task):
        shape = shape_of(rest, x, task.facts)
        kernel = recognise(shape, x, task.lo, task.hi, task.facts)
        if isinstance(kernel, StudentKernel) or type(kernel) is NormalKernel:
            return _central_moments(task, polynomial, kernel)
        if kernel is None and (shape.others or shape.quadratics or shape.linears[1:] or shape.statistics):
            continue
        anchor = min(shape.linears, key=lambda f: (not same(f.root, task.lo), -f.side), default=None)
        origin, side = (anchor.root, anchor.side) if anchor else (kernel.lo, 1) if kernel else (ZERO, 1)
        origin, side = (kernel.hi, -1) if kernel and is_infinite(origin) else (origin, side)
        found = all_coefficients(value(polynomial, {x: origin + side * x}), x)
        terms = [c * (side * (x - origin)) ** j * rest.expr() for j, c in enumerate(found) if c is not ZERO]
        if len(terms) > 1:
            positive = all(task.facts.signs(c) <= NOT_NEGATIVE for c in found)
            return task.term_by_term(terms, "expand", positive)
    return None


def _central_moments(task: Task, polynomial: Expr, kernel: NormalKernel | StudentKernel) -> Worked | None:
    """Mⱼ = ∫ (x - m)^j kernel dx, by parts from Mⱼ₋₂.

    Normal: Mⱼ = v ((j-1) Mⱼ₋₂ - [(x - m)^(j-1) kernel]).
    Student: (ν - j) Mⱼ = w ((j-1) Mⱼ₋₂ - [(x - m)^(j-1) (1 + (x - m)²/w) kernel]).
    """
    x, student = task.x, isinstance(kernel, StudentKernel)
    found = all_coefficients(value(polynomial, {x: kernel.mean + x}), x)
    requirements = [(gap - int(student) * (len(found) - 1), end) for gap, end in kernel.requirements()]
    conditions = task.conditions_for(requirements)
    edge = value(kernel.standard())
    if isinstance(kernel, StudentKernel):
        edge *= 1 + (x - kernel.mean) ** 2 / kernel.width
    moments = [value(times(kernel.mass(), kernel.share(task.lo, task.hi)))]
    for j in range(1, len(found)):
        at_ends = [
            ZERO if is_infinite(t) else value((x - kernel.mean) ** (j - 1) * edge, {x: t}) for t in (task.lo, task.hi)
        ]
        spread = kernel.width / (kernel.df - j) if isinstance(kernel, StudentKernel) else kernel.variance
        moments.append(spread * ((j - 1) * moments[j - 2] - at_ends[1] + at_ends[0]))
    centred = plus(
        *[times(c, raised(distance(x, kernel.mean), Rational(j))) for j, c in enumerate(found) if c is not ZERO]
    )
    pairs = [(c, simplify(moment, task.facts)) for c, moment in zip(found, moments, strict=True) if c is not ZERO]
    shown = plus(*[times(c, moment) for c, moment in pairs if moment is not ZERO])
    first = Line(times(kernel.scale, binder(times(centred, kernel.standard()), x, task.span)), "centre", {}, conditions)
    worked = task.conclude(first, Line(times(kernel.scale, shown), f"{kernel.name}-moments"))
    total = Add(
        *[simplify(task.constant * kernel.scale * c * t, task.facts) for c, m in pairs for t in Add.make_args(m)]
    )
    result = simplify(written_out(total), task.facts.assuming(*conditions))
    return Worked(result, (*worked.lines[:-1], Line(result)))


def _terms(task: Task) -> tuple[list[Expr], bool] | None:
    """The integrand with its sums multiplied out, and whether no term is negative."""
    sums = [
        (base, k)
        for base, k in task.kernel.powers.items()
        if k.is_Integer and k.p > 0 and (isinstance(base, Mixture) or (base.is_Add and degree_in(base, task.x) is None))
    ]
    if not sums or math.prod(math.comb(len(base.args) + k.p - 1, k.p) for base, k in sums) > 64:
        return None
    terms = [task.kernel.without(*[base for base, _ in sums]).expr()]
    for base, k in sums:
        for _ in range(k.p):
            products = [_collected(term * each, task.facts) for term in terms for each in base.args]
            terms = list(Add.make_args(Add(*products)))
    return terms, all(task.facts.signs(term) <= NOT_NEGATIVE for base, _ in sums for term in base.args)


def linearity(task: Task) -> Worked | None:
    """∫ (f + g)^n h = Σ C(n, j) ∫ f^j g^(n-j) h, for a mixture or another sum raised to a small whole power."""
    found = _terms(task)
    return task.term_by_term(found[0], "linearity", found[1]) if found else None


def frullani(task: Task) -> Worked | None:
    """∫ x^(-m-1) Σ cⱼ exp(-bⱼx) dx over x > 0 is -Σ cⱼ (-bⱼ)^m log(bⱼ) / m!, if Σ cⱼ bⱼ^i = 0 for each i ≤ m."""
    x, found = task.x, _terms(task)
    m = -1 - task.kernel.powers.get(x, ZERO)
    if not found or (task.lo, task.hi) != (0, INFINITY) or not (m.is_Integer and 0 <= m < 10):
        return None
    pairs = []
    for term in found[0]:
        constant, kernel = product_of(term * x ** (m + 1), task.facts).split(x)
        line = linear(kernel.exponent, x)
        if kernel.powers or not line or not task.facts.positive(-line[0]):
            return None
        pairs.append((constant.expr() * Exp.of(line[1]), -line[0]))
    if not all(same(Add(*[c * b**i for c, b in pairs]), ZERO) for i in range(m + 1)):
        raise task.diverges(ZERO)
    return task.conclude(Line(Add(*[-c * (-b) ** m * Log.of(b) / math.factorial(m) for c, b in pairs]), "frullani"))


def _collected(term: Expr, facts: Facts) -> Expr:
    return product_of(term, facts).expr()


def special_function(task: Task) -> Worked | None:
    """Write a distribution function of small whole shape in elementary terms."""
    elementary = written_out(task.formula)
    return None if elementary is task.formula else task.again(task.constant * elementary, decisive=True)


def log_moment(task: Task) -> Worked | None:
    """∫ (log g)^n f dx is the n-th derivative of ∫ g^s f dx at s = 0."""
    logs = [
        (base, k) for base, k in task.kernel.powers.items() if isinstance(base, Log) and k.is_Integer and 0 < k.p <= 4
    ]
    if not logs:
        return None
    (logarithm, n), s = logs[0], task.fresh("s")
    facts = Facts({s: Range(ZERO, Rational(1, 1000)), **task.facts.ranges}, task.facts.given | {s}, task.facts.known)
    tilted = task.again(task.kernel.without(logarithm).expr() * power(logarithm.args[0], s), facts=facts)
    result = tilted.value
    for _ in range(n.p):
        result = derivative(result, s)
    result = value(result, {s: ZERO})
    conditions = tuple(condition_at(condition, {s: ZERO}) for condition in tilted.conditions)
    if ZERO in conditions or is_undefined(result):
        return None
    terms = [simplify(task.constant * term, task.facts) for term in _multiplied_out(result)]
    total = simplify(Add(*terms), task.facts)
    details = {"s": s, "power": power(logarithm.args[0], s), "integral": tilted.value}
    return Worked(total, (Line(total, "log-moment", details, tuple(c for c in conditions if c is not ONE)),))


def _multiplied_out(expr: Expr) -> list[Expr]:
    if expr.is_Add:
        return [term for arg in expr.args for term in _multiplied_out(arg)]
    terms = [ONE]
    for factor in Mul.make_args(expr):
        terms = [term * each for term in terms for each in (_multiplied_out(factor) if factor.is_Add else [factor])]
    return terms


def swapped_order(task: Task) -> Worked | None:
    """A distribution function is an integral or a finite sum itself: integrate over x first, and over that second."""
    x = task.x
    factor = next((base for base, k in task.kernel.powers.items() if k is ONE and isinstance(base, _SWAPPED)), None)
    if factor is None or task.depth > 2 or any(x in symbols_in(arg) for arg in _fixed_arguments(factor)):
        return None
    rest = task.kernel.without(factor)
    if holds(rest.expr(), *_SWAPPED) or (
        isinstance(factor, Phi) and not (is_infinite(task.lo) and is_infinite(task.hi))
    ):
        return None
    if isinstance(factor, GammaCDF | GammaTail) and (task.lo, task.hi) != (ZERO, INFINITY):
        return None
    shape, z = factor.args[0], factor.args[-1]
    if isinstance(factor, GammaCDF | GammaTail) and shape.is_Integer and shape > 2 * _BY_HAND and z.is_Add:
        return None  # z^shape would be multiplied out, and each of its terms again
    if (opened := _opened(factor, task)) is None:
        return None
    body, u, span = opened
    facts = task.facts.within(u, span)
    inner = task.again(task.constant * rest.expr() * body, facts=facts)
    outer = task.again(inner.value, u, span, facts)
    swapped = binder(binder(times(task.constant, rest.expr(), body), x, task.span), u, span)
    return outer.after(Line(swapped, "swap", {"function": factor, "as": binder(body, u, span)}, inner.conditions))


_SWAPPED = (Phi, GammaCDF, GammaTail, BetaCDF, SumOf)


def _fixed_arguments(factor: Expr) -> tuple[Expr, ...]:
    return factor.args[2:4] if isinstance(factor, SumOf) else factor.args[:-1]


def _opened(factor: Expr, task: Task) -> tuple[Expr, Expr, Range] | None:
    z = factor.args[-1]
    if isinstance(factor, SumOf):
        j = task.fresh("j")
        return value(factor.body, {factor.bound: j}), j, Range(factor.args[2], factor.args[3], True)
    if isinstance(
        factor, BetaCDF
    ):  # I_z(a, b) = z^a Σ_{j<b} C(a+j-1, j) (1-z)^j = z^a Σ_{j≥a} C(b+j-1, j) z^(j-a) (1-z)^b
        (a, b), j = factor.args[:2], task.fresh("j")
        whole = task.facts.is_integer(b)
        return (Choose(a + j - 1, j) * power(z, a) * power(1 - z, j), j, Range(ZERO, b - 1, True)) if whole else None
    u = task.fresh("u")
    if isinstance(factor, Phi):
        return value(Phi(u).slope(), {u: u + z}), u, Range(hi=ZERO)
    density = value(GammaCDF(factor.args[0], u).slope(), {u: u * z}) * z
    return density, u, UNIT if isinstance(factor, GammaCDF) else Range(ONE)


def substitution(task: Task) -> Worked | None:
    """∫ f(x) dx = ∫ f(x(u)) |dx/du| du, for u = log x, u = e^(cx) or u = x^k, where the integrand suggests one."""
    x, u = task.x, task.fresh("u")
    inside = [base for base in task.kernel.powers if base.is_Add or isinstance(base, Log)]
    inside += parts_of_kind(task.kernel.exponent, Exp)
    atoms = sorted((atom for atom in atoms_of(*inside) if x in symbols_in(atom)), key=str)
    if not atoms or task.depth > 1:
        return None
    exponents = [atom.args[0] for atom in atoms if isinstance(atom, Exp)]
    positive = task.facts.at_most(ZERO, task.lo)
    if Log(x) in atoms and positive:
        forward, backward, renamed = Log(x), Exp(u), {}
    elif len(exponents) == len(atoms) and all(lines := [linear(exponent, x) for exponent in exponents]):
        slopes = [line for line in lines if line]
        c = slopes[0][0]
        forward, backward = Exp(c * x), Log(u) / c
        renamed = {atom: Exp.of(b) * power(u, a / c) for atom, (a, b) in zip(atoms, slopes, strict=True)}
    elif positive and (k := _common_power(inside, atoms, x)) is not None:
        forward, backward = power(x, k), power(u, 1 / k)
        renamed = {part: power(u, part.exp / k) for part in task.formula.atoms(type(x**2)) if part.base == x}
    else:
        return None
    rising = task.facts.sign(derivative(forward, x))
    if not rising:
        return None
    ends = [image(forward, x, end, -side, side * rising, task.facts) for end, side in ((task.lo, -1), (task.hi, 1))]
    integrand = value(task.formula, {**renamed, x: backward}) * derivative(backward, u) * rising
    details = {"u": u, "as": forward}
    try:
        worked = task.again(task.constant * integrand, u, Range(*ends[::rising]), decisive=True)
    except Diverges as argument:
        raise Diverges(remark("substituting", **details), *argument.steps) from None
    first, *rest = worked.lines
    return Worked(worked.value, (Line(first.shown, "substitute", details, first.conditions), *rest))


def _common_power(bases: list[Expr], atoms: list[Expr], x: Expr) -> Expr | None:
    """k ≠ 1 such that the bases are polynomials in x^k."""
    if len(atoms) == 1 and atoms[0].is_Pow and atoms[0].base == x and x not in symbols_in(atoms[0].exp):
        return atoms[0].exp
    found = [coefficients(base, x, 24) for base in bases] if atoms == [x] else [None]
    k = math.gcd(*[j for each in found for j, c in enumerate(each or [0, 1]) if c != 0])
    return Rational(k) if k > 1 else None


def bessel(task: Task) -> Worked | None:
    """∫ x^(p-1) exp(-ax - b/x) dx over x > 0 is 2 (b/a)^(p/2) K_p(2√(ab)), for a, b > 0."""
    shape, x = task.shape, task.x
    if shape.others or shape.quadratics or shape.statistics.keys() != {x, 1 / x} or (task.lo, task.hi) != (0, INFINITY):
        return None
    if any(factor.root != 0 for factor in shape.linears):
        return None
    a, b, p = -shape.statistics[x], -shape.statistics[1 / x], Add(1, *[f.exponent for f in shape.linears])
    conditions = task.conditions_for([(a, INFINITY), (b, ZERO)])
    shown = times(2 * Exp.of(shape.constant), raised(b / a, p / 2), BesselK(p, 2 * power(a * b, HALF)))
    return task.conclude(Line(shown, "bessel", {}, conditions))


def is_symmetric(formula: Expr, x: Expr, centre: Expr, parity: int, reach: Expr) -> bool:
    """Whether f(centre + t) = parity · f(centre - t): an identity of analytic functions, tested to 60 digits.

    It is tested wherever f has mass, since a narrow bump shows nowhere else. So it also needs f to be integrable.
    """
    formula = Mul(*[factor for factor in Mul.make_args(formula) if x in symbols_in(factor)])
    if symbols_in(formula) | symbols_in(centre) | symbols_in(reach) != {x} or holds(formula, IntegralOf):
        return False
    with balls.precision(320):
        f, c, whole = balls.function(formula, x), balls.ball(centre), balls.ball(reach).mid()

        def mirrored(t: arb) -> bool:
            a, b = f(c + t), f(c - t)
            return bool(abs(a - parity * b) <= abs(a) * 1e-60 or a == b == 0)

        if not all(mirrored(min(whole, arb(40)) * t) for t in (0.00137, 0.0291, 0.173, 0.419, 0.887)):
            return False
        lo, hi = (c - whole).mid(), (c + whole).mid()
        marks = Landscape(formula, x, {}).landmarks(lo, hi, {})
        if (more := IntegralOf(formula, x, centre - reach, centre + reach).mass_points(lo, hi, {})) is None:
            return False
        return all(mirrored((t * (1 - 1e-9)).mid()) for mark in marks + more if 0 < (t := abs(mark - c)) < whole)


def odd_function(task: Task) -> Worked | None:
    """The integral of an integrable function that is odd about the middle of the range is 0."""
    lines = [line for base in task.kernel.powers if (line := linear(base, task.x))]
    if is_infinite(task.lo) != is_infinite(task.hi):
        return None
    for centre in [-b / a for a, b in lines] if is_infinite(task.lo) else [(task.lo + task.hi) / 2]:
        if is_symmetric(task.formula, task.x, centre, -1, task.hi - centre):
            return Worked(ZERO, (Line(ZERO, "odd", {"centre": centre}),))
    return None


RULES: list[Rule] = [
    whole_kernel,
    antiderivatives.single_power,
    antiderivatives.small_polynomial,
    antiderivatives.exponential,
    part_of_kernel,
    upper_gamma,
    special_function,
    linearity,
    frullani,
    polynomial_times_kernel,
    antiderivatives.polynomial,
    antiderivatives.partial_fractions,
    trigonometric,
    log_moment,
    swapped_order,
    substitution,
    bessel,
    odd_function,
    by_sympy,
]
