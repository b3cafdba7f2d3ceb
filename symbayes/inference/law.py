"""The distribution of one quantity: normalised, and named where its kernel is recognised."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Expr, Mul, Symbol

from symbayes.algebra.facts import Facts, Range, is_numerical
from symbayes.algebra.product import Product, product_of
from symbayes.algebra.rational import linear
from symbayes.algebra.simplify import complexity, in_parts, simplify
from symbayes.algebra.vanishing import guards_of
from symbayes.calculus.integrate import integrate
from symbayes.calculus.kernels import Kernel, recognise, same, shape_of
from symbayes.calculus.pieces import Piece, split
from symbayes.calculus.series import Series, ratio_of, recognise_series
from symbayes.calculus.task import binder
from symbayes.errors import ProblemError, Unsolved
from symbayes.expressions.assembly import negative
from symbayes.expressions.conditions import AtMost, Cases, Delta, Inequality, Max, Min, Mixture, compare
from symbayes.expressions.core import (
    HALF,
    ONE,
    ZERO,
    Equal,
    holds,
    parts_of_kind,
    product,
    quotient,
    symbols_in,
    value,
)
from symbayes.expressions.held import Constant, Dot, Named, Over, Power, minus, plus, root, times
from symbayes.expressions.notation import Subscript, applied, enclosed, joined
from symbayes.inference.densities import as_cases, with_details, with_range
from symbayes.inference.factors import Factor
from symbayes.inference.results import Result, constant_first, short_name
from symbayes.model import distributions
from symbayes.model.records import Distribution
from symbayes.steps import Chain, Claim, Curve, Line, Step, Worked, assumption, remark

_AS_WRITTEN = (
    "Normal",
    "LogNormal",
    "StudentT",
    "Cauchy",
    "BetaBinomial",
    "BetaNegativeBinomial",
    "NegativeBinomial",
    "Binomial",
    "Hypergeometric",
    "Poisson",
)


_UNFAMILIAR = ("BetaNegativeBinomial", "BetaBinomial", "Hypergeometric")  # a part of one is not worth naming
_LONG_WEIGHT = 12


def impossible() -> ProblemError:
    return ProblemError(
        "The observations are impossible under this model: whatever the unknowns are, they have probability "
        "zero. Check the data against the supports and the priors."
    )


@dataclass(frozen=True, eq=False)
class Law:
    x: Expr
    name: Expr  # how its density is written, such as p(θ | k = 7)
    span: Range
    density: Expr  # on the span; a point mass is a δ
    facts: Facts
    steps: tuple[Step, ...] = ()
    shown: Expr | None = None  # the density as it is best written
    masses: Mapping[Expr, Expr] | None = None  # all the probabilities, where the law is a table
    standard: Kernel | Series | None = None
    distribution: Distribution | None = None  # its family and parameters, where it has them
    notation: Expr | None = None  # such as Beta(8, 6), or a mixture of such
    after: Callable[[], tuple[Step, ...]] | None = None  # steps worth the work only if the law itself is asked for
    components: tuple[tuple[Expr, Law], ...] = ()  # with their weights, where it is a mixture of named densities
    cdf: Callable[[Expr], Expr] | None = None  # where the distribution function is easier found than by integrating

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "after": None, "cdf": None}

    @property
    def label(self) -> Expr:
        return Named(self.name, self.density)

    @cached_property
    def atoms(self) -> Mapping[Expr, Expr]:
        """The values that have a probability of their own, where they are listed."""
        if self.masses is not None:
            return self.masses
        return dict(_point_masses(self.density, self.x, self.span, self.facts).values())

    @cached_property
    def smooth(self) -> Expr:
        """The density without its point masses."""
        return value(self.density, dict.fromkeys(parts_of_kind(self.density, Delta), ZERO))

    @cached_property
    def pieces(self) -> list[Piece]:
        return [] if self.masses is not None else split(self.smooth, self.x, self.span, self.facts)

    @cached_property
    def factor(self) -> Factor:
        if self.masses is not None:
            return Factor(self.name, {(v,): mass for v, mass in self.masses.items()}, (self.x,))
        support = AtMost.of(self.span.lo, self.x) * AtMost.of(self.x, self.span.hi)
        return Factor.of(self.name, self.density * self.facts.resolve(support), [self.x])

    @property
    def inside(self) -> Facts:
        return self.facts.within(self.x, self.span)

    def curve(self, role: str) -> Curve:
        return Curve(role, self.smooth if self.masses is None else ZERO, self.span, self.atoms)

    def integral(self, g: Expr, facts: Facts | None = None, numerical: bool = True) -> Worked:
        return integrate(product(g, self.density), self.x, self.span, facts or self.facts, numerical=numerical)


def _place_of(delta: Expr, x: Expr) -> Expr:
    if (line := linear(delta.args[0], x)) is None:
        raise Unsolved("the place of a point mass could not be found")
    return quotient(negative(line[1]), line[0])


def _point_masses(formula: Expr, x: Expr, span: Range, facts: Facts) -> dict[Expr, tuple[Expr, Expr]]:
    """Where each δ lies, and the mass that the formula gives that place."""
    places = {delta: _place_of(delta, x) for delta in parts_of_kind(formula, Delta)}
    return {delta: (at, integrate(formula * Equal(x, at), x, span, facts).value) for delta, at in places.items()}


def without_null_masses(formula: Expr, x: Expr, span: Range, facts: Facts) -> Expr:
    """A point mass that the data rule out, as in θ² δ(θ), is no longer one."""
    null = [delta for delta, (_, mass) in _point_masses(formula, x, span, facts).items() if mass is ZERO]
    return value(formula, dict.fromkeys(null, ZERO)) if null else formula


def tabled_law(
    x: Expr, name: Expr, masses: Mapping[Expr, Expr], span: Range, facts: Facts, steps: Sequence[Step]
) -> Law:
    density = Mixture.of(*[Equal(x, v) * mass for v, mass in masses.items()]) if len(masses) <= 300 else Symbol("table")
    return Law(
        x, name, Range(span.lo, span.hi, span.integer, tuple(masses)), density, facts, tuple(steps), masses=masses
    )


@dataclass(frozen=True)
class Naming:
    standard: Kernel | Series
    distribution: Distribution | None
    notation: Expr | None
    whole: bool  # whether the range is all of the kernel's own


def naming(formula: Expr, x: Expr, span: Range, facts: Facts) -> Naming | None:
    """The family whose kernel the formula is, if its integral over the span is certainly finite."""
    facts = facts.within(x, span)
    kernel = product_of(formula, facts).split(x)[1]
    if (key := ("naming", kernel.expr(), x)) not in facts.found:
        facts.found[key] = _naming(kernel, x, span, facts)
    return facts.found[key]


def _naming(kernel: Product, x: Expr, span: Range, facts: Facts) -> Naming | None:
    standard: Kernel | Series | None
    if span.integer:
        ratio = ratio_of(kernel, x, facts)
        standard = recognise_series(ratio, span, facts) if ratio else None
    else:
        standard = recognise(shape_of(kernel, x, facts), x, span.lo, span.hi, facts)
    if not standard or not all(facts.positive(gap) for gap, _ in standard.requirements()):
        return None
    lo, hi = (standard.start, standard.end) if isinstance(standard, Series) else (standard.lo, standard.hi)
    whole, family = same(lo, span.lo) and same(hi, span.hi), standard.family()
    if family is None:
        return Naming(standard, None, None, whole)
    shift = lo if isinstance(standard, Series) else ZERO
    arguments = {key: _parameter(argument, facts) for key, argument in family[1].items()}
    distribution = distributions.named(family[0], minus(x, shift), arguments)
    notation = plus(shift, distribution.notation)
    notation = notation if whole else joined("on", notation, enclosed("[]", span.lo, span.hi))
    return Naming(standard, distribution if whole else None, notation, whole)


def _parameter(argument: Expr, facts: Facts) -> Expr:
    if isinstance(argument, Power) and argument.args[1] is HALF and symbols_in(argument):
        return root(_parameter(argument.args[0], facts))
    return in_parts(simplify(value(argument), facts), facts)


def tightened(formula: Expr, x: Expr, span: Range, facts: Facts) -> tuple[Expr, Range]:
    """The formula and the range on which it is not 0. Several pieces are written as cases."""
    if holds(formula, Delta):
        return formula, span
    try:
        pieces = split(formula, x, span, facts)
    except Unsolved:
        return formula, span
    if not pieces:
        raise impossible()
    if any(piece.guards for piece in pieces):
        return _between_extremes(formula, x, span, facts)
    tight = span.between(pieces[0].lo, pieces[-1].hi)
    return (pieces[0].formula if len(pieces) == 1 else facts.within(x, tight).resolve(formula)), tight


def _between_extremes(formula: Expr, x: Expr, span: Range, facts: Facts) -> tuple[Expr, Range]:
    """Where the order of the bounds on x depends on the symbols, the range runs from their maximum to their minimum."""
    lo, hi, rest = span.lo, span.hi, []
    for factor in Mul.make_args(formula):
        line = linear(factor.args[1] - factor.args[0], x) if isinstance(factor, Inequality) else None
        usable = (
            line
            and symbols_in(factor) - {x} <= facts.given
            and not (span.integer and (factor.strict or abs(line[0]) != 1))
        )
        if line and usable and (side := facts.strict_sign(line[0])):
            end = simplify(-line[1] / line[0], facts)
            end = facts.integers_between(end, end)[side < 0] if span.integer else end
            lo, hi = (facts.resolve(Max.of(lo, end)), hi) if side > 0 else (lo, facts.resolve(Min.of(hi, end)))
        else:
            rest.append(factor)
    return (Mul(*rest), span.between(lo, hi)) if facts.at_most(lo, hi) else (formula, span)


def named_law(
    x: Expr, name: Expr, found: Naming, span: Range, facts: Facts, steps: Sequence[Step], reason: str = "recognise"
) -> Law:
    """A kernel fixes its density: the constant is whatever makes the total 1, and the family's formula has it."""
    assert found.distribution is not None
    inside, written = facts.within(x, span), found.distribution.formula
    is_shifted = isinstance(found.standard, Series) and found.standard.start is not ZERO
    as_written = found.distribution.family in _AS_WRITTEN and not is_shifted
    shown = written if as_written else constant_first(value(written), [x], inside)
    density = value(shown)
    details = {"family": found.notation, "x": x}
    claim = Step(Claim.DISTRIBUTED, reason, Named(name, density), Named(found.notation, written), details, inside, (x,))
    chain = Chain(claim.left, inside, [x]).equals(shown if is_shifted else written).equals(shown)
    all_steps = (*steps, claim, *with_range(chain.steps, x, span))
    return Law(
        x, name, span, density, facts, all_steps, shown, None, found.standard, found.distribution, found.notation
    )


def law_from(
    kernel: Expr,
    x: Expr,
    name: Expr,
    span: Range,
    facts: Facts,
    steps: Sequence[Step],
    total: Result | None = None,
    constant_name: Expr | None = None,
    division: Sequence[Line] = (),
) -> Law:
    """The law whose density is proportional to the kernel.

    `total` is the kernel's integral, if that is already known, and `division` the lines that divide by it.
    """
    if (kernel := without_null_masses(kernel, x, span, facts)) is ZERO:
        raise impossible()
    kernel, span = tightened(kernel, x, span, facts)
    found = naming(kernel, x, span, facts) if not holds(kernel, Delta, Cases) else None
    if found and found.distribution:
        return named_law(x, name, found, span, facts, steps)
    steps = list(steps)
    if total is None:
        worked = integrate(kernel, x, span, facts, numerical=True)
        if worked.value is ZERO:
            raise impossible()
        facts = facts.assuming(*worked.conditions)
        if worked.conditions and (found := naming(kernel, x, span, facts)) and found.distribution:
            return named_law(x, name, found, span, facts, [*steps, *assumption(worked.conditions)])
        z = constant_name if constant_name is not None else Symbol("Z")
        reason = "normalise-sum" if span.integer else "normalise"
        chain = Chain(Named(z, worked.value), facts).equals(binder(kernel, x, span), reason, x=x).through(worked.lines)
        named = short_name(z, worked.value) is not worked.value and not symbols_in(worked.value)
        total = Result(z, worked.value, tuple(with_details(chain.steps, decimal=named or is_numerical(worked.value))))
    if guards := guards_of(total.value, facts):
        facts = facts.assuming(*guards)
        total = replace(total, value=facts.resolve(total.value), steps=(*total.steps, *assumption(guards)))
    inside, constant = facts.within(x, span), short_name(total.name, total.value)
    steps += total.steps
    if mixed := _as_mixture(kernel, Named(total.name, constant), x, name, span, facts):
        law = mixed
    else:
        shown = constant_first(quotient(kernel, constant), [x], inside) if constant is not ONE else kernel
        density, notation = value(shown), found and found.notation
        switches = parts_of_kind(density, Cases, Inequality)
        shown = _in_cases(density, x, span, inside) if any(x in symbols_in(each) for each in switches) else shown
        is_familiar = notation is not None and not (found and getattr(found.standard, "name", "") in _UNFAMILIAR)
        named_as = (remark("truncated", family=notation),) if is_familiar else ()
        standard = found.standard if found and found.whole else None
        law = Law(x, name, span, density, facts, named_as, shown, None, standard, None, notation)
    if constant is not ONE and not division:
        division = [
            Line(law.shown if isinstance(constant, Constant) else Over(kernel, Named(total.name, constant)), "divide")
        ]
    if division or (isinstance(law.shown, Cases) and steps):
        steps += with_range(Chain(law.label, inside, [x]).through(division).equals(law.shown).steps, x, span)
    if holds(kernel, Delta) and law.atoms and not law.pieces:  # nothing is left between the point masses
        return tabled_law(x, name, {at: simplify(mass, facts) for at, mass in law.atoms.items()}, span, facts, steps)
    return replace(law, steps=(*steps, *law.steps))


def _in_cases(density: Expr, x: Expr, span: Range, facts: Facts) -> Expr:
    """Each point mass once, and then the pieces."""
    masses = _point_masses(density, x, span, facts)
    spikes = [times(simplify(mass, facts), Delta(x - at)) for at, mass in dict(masses.values()).items()]
    return plus(*spikes, as_cases(value(density, dict.fromkeys(masses, ZERO)) if masses else density, x, span, facts))


def _as_mixture(kernel: Expr, total: Expr, x: Expr, name: Expr, span: Range, facts: Facts) -> Law | None:
    """A sum of a few recognised kernels. Each weight is its term's share of the integral."""
    sums = [factor for factor in Mul.make_args(kernel) if isinstance(factor, Mixture)]
    inside = facts.within(x, span)
    if len(sums) != 1 or len(sums[0].args) > 6 or any(inside.sign(term) != 1 for term in sums[0].args):
        return None
    densities, names, components, steps = [], list[Expr](), [], list[Step]()
    for term in [product(term, quotient(kernel, sums[0])) for term in sums[0].args]:
        if (share := integrate(term, x, span, facts, numerical=True).value) is ZERO:
            continue
        weight, working = _weight(share, total, len(names) + 1, facts)
        steps += working
        if deltas := [factor for factor in Mul.make_args(term) if isinstance(factor, Delta)]:
            densities.append(times(weight, Delta(x - (at := _place_of(deltas[0], x)))))
            names.append(times(weight, applied("Point", at)))
            continue
        term, tight = tightened(term, x, span, facts)
        found = naming(term, x, tight, facts) if not holds(term, Delta, Cases) else None
        if not (found and found.distribution):
            return None
        component = named_law(x, name, found, tight, facts, [])
        support = inside.resolve(value(compare(tight.lo, "<=", x, "<=", tight.hi)))
        densities.append(Dot(weight, times(component.shown, support)))
        names.append(times(weight, found.notation))
        components.append((weight, replace(component, name=component.shown, steps=())))
    if len(names) < 2:
        return None
    density, notation = Mixture.of(*map(value, densities)), plus(*names)
    said = (
        *steps,
        remark("mixture", statement=joined("~", joined("|", x, name.args[2]) if name.args[2].args else x, notation)),
    )
    whole = tuple(components) if len(components) == len(names) else ()
    return Law(x, name, span, density, facts, said, plus(*densities), notation=notation, components=whole)


def _weight(share: Expr, total: Expr, number: int, facts: Facts) -> tuple[Expr, list[Step]]:
    """share / total, under a name if it is too long to repeat."""
    weight = simplify(quotient(share, value(total)), facts)
    if value(total) is ONE:
        return weight, []
    name = Subscript(next(s for s in map(Symbol, ("w", "omega", "rho", "w0")) if s not in facts.ranges), number)
    chain = Chain(Named(name, weight), facts).equals(Over(share, total), "weights" * (number == 1)).equals(weight)
    is_long = not symbols_in(weight) and complexity(weight) > _LONG_WEIGHT
    return Constant(name, weight) if is_long else weight, chain.steps
