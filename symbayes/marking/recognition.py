"""Naming a slip's posterior with the engine's recogniser, without writing out the steps."""

from __future__ import annotations

from typing import NamedTuple

from sympy import Expr

from symbayes.algebra.facts import Facts
from symbayes.algebra.product import product_of
from symbayes.calculus.kernels import recognise, same, shape_of
from symbayes.expressions.conditions import Cases, Delta, Kinked, Mixture
from symbayes.expressions.core import ZERO, Indicator, holds, symbols_in
from symbayes.inference.law import tightened
from symbayes.marking import families
from symbayes.marking.forms import Density
from symbayes.model.records import Variable


class Recognition(NamedTuple):
    named: Density | None
    may_be_named: bool = True  # by the engine, which has more ways


def recognised(joint: Expr, unknown: Variable, facts: Facts) -> Recognition:
    """The family of the one unknown, from prior times likelihood."""
    x, span = unknown.symbol, unknown.span
    if holds(joint, Delta, Cases, Mixture) or not symbols_in(joint) - {x} <= facts.given:
        return Recognition(None)
    constant, kernel = product_of(joint, facts).split(x)
    if constant.number is ZERO:
        return Recognition(None, False)
    if holds(joint, Indicator, Kinked):
        bare, span = tightened(kernel.expr(), x, span, facts)
        facts = facts.within(x, span)
        kernel = product_of(bare, facts).split(x)[1]
    standard = recognise(shape_of(kernel, x, facts), x, span.lo, span.hi, facts)
    family = standard.family() if standard and same(standard.lo, span.lo) and same(standard.hi, span.hi) else None
    if standard is None or family is None:
        return Recognition(None, False)
    if not all(facts.positive(gap) for gap, _ in standard.requirements()):
        return Recognition(None, bool(facts.given))  # the engine would assume what is needed
    component = families.component_from(*family)
    return Recognition(Density((x,), families.scalar_density(component, x)[0], span, (component,)))
