"""A quantity with its derivation."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from sympy import Expr, Symbol

from symbayes.algebra.facts import Facts, is_numerical
from symbayes.algebra.product import product_of
from symbayes.algebra.simplify import complexity, simplest, simplify
from symbayes.expressions.assembly import difference
from symbayes.expressions.binders import Binder
from symbayes.expressions.conditions import Mixture, Not, compare
from symbayes.expressions.core import ZERO, holds, product, symbols_in, value
from symbayes.expressions.held import Constant, Named, Plus, plus, times
from symbayes.expressions.notation import Word
from symbayes.model.records import Distribution, Model, Variable
from symbayes.steps import Chain, Claim, Line, Step

if TYPE_CHECKING:
    from symbayes.inference.law import Law

_LONG = 26  # the complexity above which a normalising constant is written by its name


@dataclass(frozen=True)
class Result:
    name: Expr  # how the quantity is written, such as E[θ | k = 7]
    value: Expr  # an Enclosed for an interval or a vector, a Joined for a union, a Grid for a matrix
    steps: tuple[Step, ...]
    shown: Expr | None = None  # the value as it is best written, if that differs
    after: tuple[Step, ...] = ()  # what follows the answer: a check, a plot, what it means
    law: Law | None = None
    table: Mapping[Expr, Expr] = field(default_factory=dict)
    distribution: Distribution | None = None  # of a vector or a matrix, which has no Law
    proportional: bool = False  # whether the value is known only up to a constant

    @property
    def label(self) -> Expr:
        return Named(self.name, self.value)

    def preceded_by(self, *steps: Step) -> Result:
        return replace(self, steps=(*steps, *self.steps)) if steps else self


def worked_out(name: Expr, result: Expr, lines: Iterable[Line], facts: Facts, before: Sequence[Step] = ()) -> Result:
    """name = each line = result."""
    chain = Chain(Named(name, result), facts).through(lines)
    return Result(
        name, result, (*before, *(chain.steps if is_numerical(result) and chain.steps else chain.equals(result).steps))
    )


def constant_first(formula: Expr, xs: Sequence[Expr], facts: Facts) -> Expr:
    """A density or a likelihood as a reader expects it: the constant, and then the kernel."""
    if isinstance(formula, Mixture):
        return plus(*[constant_first(term, xs, facts) for term in formula.args])
    constant, kernel = product_of(formula, facts).split(*xs)
    if constant.number is ZERO:
        return ZERO
    factor, rest = simplest(constant, facts), kernel.expr()
    only_below = kernel.exponent is ZERO and all(k.is_Integer and k.p < 0 for k in kernel.powers.values())
    return product(factor, rest) if only_below and not factor.is_Add else times(factor, rest)


def hypothesis(variable: Variable, v: Expr) -> Expr:
    """x = v, or for an event D or not D."""
    if variable.is_event:
        return variable.symbol if v == 1 else Not(variable.symbol)
    return compare(variable.symbol, "=", v)


def as_a_cell(variable: Variable | None, v: Expr) -> Expr:
    """A value as it stands in a column of its variable."""
    return Word("true" if v else "false") if variable and variable.is_event else v


def gain(name: Expr, old: Expr, new: Expr, facts: Facts) -> Step:
    """A posterior's parameter as the prior's plus what the data added."""
    added = simplify(difference(new, value(old)), facts)
    total = Plus(old, added) if added is not ZERO else new
    forms = [total] if symbols_in(new) or total == new else [total, "=", new]
    return Step(Claim.EQUAL, "", total, new, {"shown": compare(name, "=", *forms), "beside": True}, facts)


def unused(letters: str, model: Model) -> Expr:
    """A symbol for a quantity of our own, which the model does not use."""
    names = [*letters.split(), *[f"{letters[0]}{k}" for k in range(100)]]
    return Symbol(next(name for name in names if name not in model.scope.declared()))


def short_name(name: Expr, constant: Expr) -> Expr:
    """The constant itself, or a name for it if it would crowd every later line."""
    crowded = is_numerical(constant) or (complexity(constant) > _LONG and (not symbols_in(constant) or constant.is_Add))
    return Constant(name, constant) if crowded or (holds(constant, Binder) and not symbols_in(constant)) else constant
