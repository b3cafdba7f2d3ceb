"""What a rule is given: one smooth integral or sum, with its constant set apart."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Protocol

from sympy import Expr, Rational, Symbol

from symbayes.algebra.facts import Facts, Range, above_zero
from symbayes.algebra.product import Product
from symbayes.algebra.rational import coefficients
from symbayes.algebra.signs import POSITIVE
from symbayes.algebra.simplify import simplify
from symbayes.algebra.vanishing import not_zero, vanishing_factors
from symbayes.calculus.kernels import Shape, same, shape_of
from symbayes.errors import Unsolved
from symbayes.expressions.assembly import sum_of
from symbayes.expressions.binders import Binder, IntegralOf, SumOf
from symbayes.expressions.conditions import Delta, Inequality, Mixture
from symbayes.expressions.core import (
    INFINITY,
    ONE,
    ZERO,
    holds,
    is_infinite,
    parts,
    parts_of_kind,
    product,
    replaced,
    symbols_in,
    value,
)
from symbayes.expressions.functions import (
    Beta,
    Exp,
    Factorial,
    Function,
    Gamma,
    GammaRatio,
    Log,
    written_out,
)
from symbayes.expressions.held import Over, Times, dot, plus, raised, times
from symbayes.numeric.survey import order_at
from symbayes.steps import Chain, Claim, Diverges, Line, Step, Worked

_TERMS_SHOWN = 6


class Solver(Protocol):
    def __call__(self, expr: Expr, x: Expr, span: Range, facts: Facts, *, depth: int) -> Worked: ...


def binder(expr: Expr, x: Expr, span: Range) -> Expr:
    return (SumOf if span.integer else IntegralOf)(expr, x, span.lo, span.hi)


@dataclass(frozen=True)
class Task:
    constant: Expr
    kernel: Product
    x: Expr
    span: Range
    facts: Facts
    solver: Solver  # for the smaller problems that a rule makes; it raises Unsolved where they have no closed form
    depth: int

    @property
    def lo(self) -> Expr:
        return self.span.lo

    @property
    def hi(self) -> Expr:
        return self.span.hi

    @cached_property
    def formula(self) -> Expr:
        return self.kernel.expr()

    @cached_property
    def shape(self) -> Shape:
        return shape_of(self.kernel, self.x, self.facts)

    @property
    def unevaluated(self) -> Expr:
        return binder(self.formula, self.x, self.span)

    def fresh(self, name: str) -> Expr:
        """A symbol that is not in use."""
        taken = {part for part in parts(self.formula * self.constant) if part.is_Symbol} | self.facts.ranges.keys()
        return next(symbol for k in range(1000) if (symbol := Symbol(f"{name}{k or ''}")) not in taken)

    def again(
        self,
        expr: Expr,
        x: Expr | None = None,
        span: Range | None = None,
        facts: Facts | None = None,
        *,
        decisive: bool = False,
    ) -> Worked:
        """A smaller problem.

        That it diverges says nothing of this one, unless it is `decisive`: the same, or a positive part.
        """
        try:
            return self.solver(
                expr, self.x if x is None else x, span or self.span, facts or self.facts, depth=self.depth + 1
            )
        except Diverges:
            if decisive:
                raise
            raise Unsolved("a part of the working diverges") from None

    def conclude(self, *lines: Line) -> Worked:
        """The result, from lines that work out the kernel's integral: each gets the constant, and the last is
        simplified.
        """
        facts = self.facts.assuming(*Worked(ZERO, lines).conditions)
        last = lines[-1].shown
        shown = [*lines, *([Line(factorials)] if (factorials := _in_factorials(last)) != last else [])]
        framed = Worked(ZERO, tuple(shown)).inside(lambda line: times(self.constant, line))
        result = simplify(product(self.constant, value(last)), facts)
        if (elementary := written_out(result)) is not result:
            result = simplify(elementary, facts)
        cancelled = (
            result is not ONE
            and not holds(result, Beta, Gamma)
            and len(parts_of_kind(framed[-1].shown, Beta, Gamma)) > 1
        )
        return Worked(result, (*framed, Line(result, "gamma-recursion" if cancelled else "")))

    def conditions_for(self, requirements: Iterable[tuple[Expr, Expr]]) -> tuple[Expr, ...]:
        """What must be assumed of the given symbols for each requirement to hold at its end of the range.

        Raises Diverges where one fails at an end that the range reaches, and Unsolved where it cannot be had.
        """
        conditions = []
        for gap, end in requirements:
            signs, reached = self.facts.signs(gap), same(end, self.lo) or same(end, self.hi)
            if signs == POSITIVE:
                continue
            if 1 not in signs and reached:
                raise self.diverges(end)
            if 1 not in signs or not symbols_in(gap) <= self.facts.given:
                raise Unsolved("an integral converges for some values of the other variables and not for others")
            conditions.append(above_zero(gap))
        return tuple(dict.fromkeys(conditions))

    def order_at(self, end: Expr) -> tuple[float, float] | None:
        known = symbols_in(self.formula) | symbols_in(end) <= {self.x}
        return order_at(self.formula, self.x, end, -1 if same(end, self.hi) else 1) if known else None

    def diverges(self, end: Expr) -> Diverges:
        """The argument that the integral is infinite: how the integrand behaves at the end."""
        order = self.order_at(end)
        details = {"x": self.x, "end": end, "integral": self.unevaluated}
        reason = "series-diverges" if self.span.integer else "diverges"
        if order and abs(order[0]) < 1e6:
            p, q = (Rational(number).limit_denominator(100) for number in order)
            size = (self.x if end is INFINITY else -self.x) if is_infinite(end) else self.x - end
            size = -size if same(end, self.hi) and not is_infinite(end) else size
            logarithm = Log(size if is_infinite(end) else 1 / size)
            details["like"] = times(raised(size, p if is_infinite(end) else -p), raised(logarithm, q))
            reason += "-like"
        conditions = tuple(map(not_zero, self._leading_factors(end)))
        return Diverges(
            Step(Claim.DIVERGES, reason, self.unevaluated, None, details, self.facts, (self.x,), conditions)
        )

    def _leading_factors(self, end: Expr) -> list[Expr]:
        """The factors of the integrand's leading term at an end that the given symbols could make 0."""
        leading = [self.constant]
        for base, k in self.kernel.powers.items():
            if 1 in self.facts.signs(k) and (found := coefficients(base, self.x)):
                leading.append(found[-1] if is_infinite(end) else value(base, {self.x: end}))
        factors = [base for each in leading for base in vanishing_factors(each, self.facts)]
        return [factor for factor in dict.fromkeys(factors) if symbols_in(factor) <= self.facts.given]

    def term_by_term(self, terms: Sequence[Expr], reason: str, positive: bool = False) -> Worked:
        """Linearity. Terms of both signs may diverge where their sum does not, so their divergence proves nothing."""
        results = [self.again(product(self.constant, term), decisive=positive) for term in terms]
        return added(results, self.facts, reason)


def added(results: Sequence[Worked], facts: Facts, reason: str, weights: Sequence[Expr] = ()) -> Worked:
    """The sum of several worked integrals, side by side: as integrals, in closed form, and as values."""
    weighted = [
        pair
        for pair in zip(weights or repeat(ONE), results, strict=False)
        if pair[1].value is not ZERO or pair[1].lines
    ]
    results = [result for _, result in weighted]
    conditions = tuple(dict.fromkeys(c for result in results for c in result.conditions))
    facts = facts.assuming(*conditions)
    values = [product(weight, result.value) for weight, result in weighted]
    varying = any(symbols_in(each) - facts.given for each in values)
    whole = sum_of(*values)
    functions = [f for each in values for f in parts_of_kind(each, Function) if symbols_in(f) - facts.given]
    in_pieces = holds(whole, Inequality) and len(set(functions)) == len(functions)  # one that is shared may cancel
    total = Mixture.of(*values) if varying and (in_pieces or holds(whole, *_KEPT_APART)) else simplify(whole, facts)
    if len(results) > _TERMS_SHOWN:
        return Worked(total, (Line(total, "many-terms", {"count": len(results)}, conditions),))

    def side_by_side(terms: Iterable[Expr]) -> Expr:
        return plus(*[dot(weight, term) for (weight, _), term in zip(weighted, terms, strict=True)])

    substeps = tuple(s for r in results if r.lines for s in Chain(r.lines[0].shown, facts).through(r.lines[1:]).steps)
    first = [result.lines[0].shown if result.lines else result.value for result in results]
    closed = [next((x for x in r.lines if not holds(x.shown, IntegralOf, SumOf)), Line(r.value)) for r in results]
    [reason_of_all, *others] = {line.reason for line in closed} or {""}
    # A reason with details of its own, such as a Beta integral's a and b, has a wording for several at once.
    shared = f"{reason_of_all}-each" if reason_of_all and not others and reason_of_all != "many-terms" else ""
    return Worked(
        total,
        (
            Line(side_by_side(first), reason, conditions=conditions),
            Line(side_by_side(line.shown for line in closed), shared, substeps=substeps),
            Line(side_by_side(result.value for result in results)),
            Line(total),
        ),
    )


_KEPT_APART = (Binder, Mixture, Exp, GammaRatio, Delta)


def _in_factorials(shown: Expr) -> Expr:
    """B(8, 6) as 7! 5! / 13!, and Γ(5) as 4!, while they are small enough to work by hand."""

    def factorial(z: Expr) -> Expr:
        return Factorial(z.p - 1)

    small = [
        node
        for node in parts_of_kind(shown, Beta, Gamma)
        if all(a.is_Integer for a in node.args) and 2 < sum_of(*node.args).p < 30
    ]
    if any(holds(each, Beta) for each in parts_of_kind(shown, Over)):  # which would be fractions within fractions
        return shown
    return replaced(
        shown,
        {
            node: Over(Times(*map(factorial, node.args)), factorial(sum_of(*node.args)))
            if isinstance(node, Beta)
            else factorial(*node.args)
            for node in small
        },
    )


Rule = Callable[[Task], Worked | None]
