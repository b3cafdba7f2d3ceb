"""A few unknowns with a few values each, as one table with a row for each combination."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sympy import Expr

from symbayes.algebra.facts import Facts
from symbayes.algebra.simplify import simplify
from symbayes.expressions.assembly import sum_of
from symbayes.expressions.core import ONE, ZERO, is_undefined, product, quotient
from symbayes.expressions.held import Over, dot, plus
from symbayes.expressions.notation import probability
from symbayes.inference.factors import Factor, product_at
from symbayes.inference.law import Law, impossible, tabled_law
from symbayes.inference.results import Result, as_a_cell, hypothesis, worked_out
from symbayes.model.records import Variable
from symbayes.steps import Chain, Claim, Line, Step, Table

MOST_ROWS, MOST_VALUES = 12, 20
Setting = Mapping[Expr, Expr]


@dataclass(frozen=True)
class Enumeration:
    variables: Sequence[Variable]
    rows: Sequence[tuple[Setting, Expr]]  # each possible combination, with its prior times its likelihood
    total: Expr
    table: Step
    facts: Facts

    def covers(self, xs: Sequence[Expr]) -> bool:
        return set(xs) <= {variable.symbol for variable in self.variables}

    def evidence(self, name: Expr) -> Result:
        terms = plus(*[weight for _, weight in self.rows])
        return worked_out(name, self.total, [Line(terms, "evidence-sum")], self.facts, [self.table])

    def mean(self, factor: Factor, name: Expr, reason: str) -> Result | None:
        """Σ g · product / total. None where g is undefined in a row."""
        terms = [(cell, weight) for setting, weight in self.rows if (cell := factor.at(setting)) is not ZERO]
        if any(is_undefined(cell) for cell, _ in terms):
            return None
        result = simplify(quotient(sum_of(*[product(*term) for term in terms]), self.total), self.facts)
        shown = Over(plus(*[dot(*term) for term in terms]), self.total)
        return worked_out(name, result, [Line(shown, reason)], self.facts, [self.table])

    def law(self, variable: Variable, name: Expr) -> Law:
        values = variable.span.values or sorted({setting[variable.symbol] for setting, _ in self.rows})
        x, masses, steps = variable.symbol, {}, [self.table]
        for v in values:
            terms = [weight for setting, weight in self.rows if setting[x] == v]
            masses[v] = simplify(quotient(sum_of(*terms), self.total), self.facts)
            label = probability(hypothesis(variable, v), given=name.args[2].args)
            line = Line(Over(plus(*terms), self.total), "rows-of-each-value" * (v == values[0]), {"x": x})
            steps += worked_out(label, masses[v], [line], self.facts).steps
        return tabled_law(x, name, masses, variable.span, self.facts, steps)


def enumerated(
    variables: Sequence[Variable],
    settings: Sequence[Setting],
    priors: Sequence[Factor],
    likelihoods: Sequence[Factor],
    facts: Facts,
    is_whole: bool,
) -> Enumeration:
    """`is_whole` says whether the settings are all of the combinations, or only those that the data allow."""
    rows, cells, checks = [], [], []
    for setting in settings:
        if product_at(priors, setting) is ZERO:
            continue
        weight = simplify(product_at([*priors, *likelihoods], setting), facts)
        shown = [dot(*[simplify(factor.at(setting), facts) for factor in group]) for group in (priors, likelihoods)]
        checks += Chain(dot(*[factor.at(setting) for factor in (*priors, *likelihoods)]), facts).equals(weight).steps
        cells.append((*[as_a_cell(v, setting[v.symbol]) for v in variables], *shown, weight))
        rows += [(setting, weight)] * (weight is not ZERO)
    if (total := simplify(sum_of(*[weight for _, weight in rows]), facts)) is ZERO:
        raise impossible()
    header = (*[variable.symbol for variable in variables], "prior", "likelihood", "product")
    table = Table(header, tuple(cells), (*[None] * len(variables), ONE if is_whole else None, None, total))
    step = Step(
        Claim.TABLE, "enumerate" if is_whole else "enumerate-possible", details={"table": table}, substeps=tuple(checks)
    )
    return Enumeration(variables, rows, total, step, facts)
