"""Whether an answer agrees with a key: the policy, for each form that an answer takes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice, permutations

from sympy import Expr

from symbayes.expressions.conditions import Cases, Delta
from symbayes.expressions.core import ONE, ZERO, Label, holds, is_infinite, parts, replaced, symbols_in
from symbayes.expressions.functions import Exp
from symbayes.expressions.held import Decimal, Minus, Over, Plus, Power, Times, minus
from symbayes.marking import families, numbers
from symbayes.marking.forms import Absence, Component, Density, Form, Numbers, Quantity, Standard, Table
from symbayes.marking.points import NOWHERE, Point, ball_of, value_at
from symbayes.marking.trials import Trials, is_kinked

_MOST_ROWS = 300
_SYMBOLIC_POINTS = 3  # for a density, each of which is tried at several places


@dataclass(frozen=True)
class Judge:
    trials: Trials
    standard: Standard

    def relaxed(self, **changes: bool | int) -> Judge:
        return Judge(self.trials, self.standard._replace(**changes))  # type: ignore[arg-type]

    def agrees(self, typed: Form, key: Form) -> bool:
        match typed, key:
            case Quantity(), Quantity():
                return self.quantities(typed, key.expr)
            case Numbers(), Numbers():
                return self._numbers(typed, key)
            case Table(), Table():
                return self._tables(typed, key)
            case Table(), Density(span=span) if span and span.listed(_MOST_ROWS):
                return self._tables(typed, _tabled(key, span.listed(_MOST_ROWS)))
            case Density(), Table():
                return self._formula_for_table(typed, key)
            case Density(), Density():
                return self._densities(typed, key)
            case Absence(), Absence():
                return self._absences(typed, key)
        return False

    # Numbers, and formulas in the problem's symbols.

    def quantities(self, typed: Quantity, key: Expr) -> bool:
        key = Over(ONE, key) if typed.reciprocal else key
        if typed.expr is key:
            return True
        if not (symbols_in(typed.expr) or symbols_in(key)):
            return bool(self._at(typed, key, NOWHERE))
        if symbols_in(typed.expr) - self.trials.symbols - symbols_in(key):
            return False
        points = self.trials.points_with_variables(typed.expr, key)
        return _everywhere(partial(self._at, typed, key), points, is_kinked(typed.expr))

    def _at(self, typed: Quantity, key: Expr, point: Point, thoroughly: bool = True) -> bool | None:
        if point is not NOWHERE:
            numbers.check_sizes(typed.expr, self.trials.vocabulary.most_digits, point)
        if typed.decimal and numbers.significant_digits(typed.decimal) >= self.standard.digits:
            agrees: bool | None = numbers.rounds_to(key, typed.decimal, point)
        else:
            agrees = numbers.equal(typed.expr, key, point, thoroughly)
        if agrees is not False or not self.standard.rounded or isinstance(key, Label) or is_infinite(key):
            return agrees
        if not typed.decimal and numbers.could_be(typed.expr, key, point, 2):
            return True
        has_decimals = bool(typed.decimal) or holds(typed.expr, Decimal)
        return self.standard.near and has_decimals and numbers.is_near(typed.expr, key, point)

    def _each(self, typed: Sequence[Quantity], keys: Sequence[Quantity]) -> bool:
        return len(typed) == len(keys) and all(self.quantities(a, b.expr) for a, b in zip(typed, keys, strict=True))

    def _in_any_order(self, typed: Sequence[Quantity], keys: Sequence[Quantity]) -> bool:
        is_among = [[self.quantities(entry, key.expr) for key in keys] for entry in typed if len(typed) == len(keys)]
        return bool(is_among) and all(map(any, is_among)) and all(map(any, zip(*is_among, strict=True)))

    def _numbers(self, typed: Numbers, key: Numbers) -> bool:
        if key.kind == "set":
            return self._in_any_order(typed.entries, key.entries)
        agrees = self._each(typed.entries, key.entries)
        if not (self.standard.rounded and key.kind == "interval" and len(key.entries) == len(typed.entries) == 2):
            return agrees
        lo, hi = (end.expr for end in key.entries)
        if agrees and self.standard.near and not symbols_in(minus(hi, lo)):
            # Far from 0, the ends of quite another interval are near in proportion. Its width is not.
            width = minus(*[end.expr for end in reversed(typed.entries)])
            return numbers.is_near(width, minus(hi, lo), NOWHERE, 0.1)
        if agrees or not typed.margin:
            return agrees
        return self._each(typed.margin, [Quantity(Over(Plus(lo, hi), 2)), Quantity(Over(minus(hi, lo), 2))])

    def _absences(self, typed: Absence, key: Absence) -> bool:
        if typed.points and key.points:
            return self._in_any_order(typed.points, key.points)
        return not typed.points and typed.kind in ("does not exist", key.kind)

    # Tables.

    def _tables(self, typed: Table, key: Table) -> bool:
        masses, cells = {v: mass.expr for v, mass in key.cells}, typed.cells
        stated = dict(cells)
        if not stated.keys() <= masses.keys():
            return False
        missing = [v for v, mass in masses.items() if v not in stated and mass != 0]
        if typed.proportional or self.standard.any_constant:
            total = Plus(*[cell.expr for cell in stated.values()])
            cells = tuple((v, Quantity(Over(cell.expr, total))) for v, cell in cells)
        elif len(masses) == 2:  # one of two probabilities gives the other
            missing = []
        return not missing and all(self.quantities(cell, masses[v]) for v, cell in cells)

    def _formula_for_table(self, typed: Density, key: Table) -> bool:
        values = [v for v, mass in key.cells if mass.expr != 0 or typed.support is not None or typed.components]
        if len(typed.xs) != 1 or any(isinstance(v, Label) for v in values):
            return False
        table = _tabled(typed, values)
        if typed.components and families.is_discrete(typed.components[0]):  # its parameters may be rounded
            return self.relaxed(rounded=True)._tables(table, key)
        return not typed.components and self._tables(table, key)

    # Densities.

    def is_unlike(self, typed: Form, kernel: Expr, like: Density) -> bool:
        """Whether the answer is surely no multiple of the kernel, however its parameters were rounded."""
        if not isinstance(typed, Density):
            return False
        inside = self.trials.inside(like, self.trials.points(kernel)[0])
        places = inside[1:2] + inside[2:][-1:] if inside[2:] else inside  # far apart, so that rounding counts for less
        formula = _with_rounding(typed)
        is_positive = all(ball_of(each, place) > 0 for each in (formula, kernel) for place in places)
        return len(places) == 2 and is_positive and numbers.out_of_proportion(formula, kernel, places)

    def _densities(self, typed: Density, key: Density) -> bool:
        if typed.xs != key.xs:
            return False
        if typed.components and key.span and families.is_discrete(typed.components[-1]) != key.span.discrete:
            return False
        if typed.components and len(typed.components) == len(key.components):
            is_strict = not self.standard.rounded and self.standard.digits > 1 and key.span is not None
            is_other = typed.components[0].family != key.components[0].family
            if is_strict and is_other and self.is_unlike(typed, key.formula, key):  # a conversion is slow to find
                return False
            orders = islice(permutations(key.components), 24)
            if any(all(map(self._components, typed.components, order)) for order in orders):
                return self._family_on_support(typed, key)
            first, other = typed.components[0], key.components[0]
            # Only a discrete family can give one distribution by two sets of parameters, by a symmetry.
            is_alike = (first.family, first.shift) == (other.family, other.shift)
            if not key.components[1:] and is_alike and not families.is_discrete(first):
                return False
        return self._formulas(typed, key)

    def _components(self, typed: Component, key: Component) -> bool:
        converted = families.in_terms_of(key, typed.family, typed.parameters) if typed.of == key.of else None
        if converted is None:
            return False
        if not all(self._each(entries, converted.arguments[name]) for name, entries in typed.arguments.items()):
            return False
        if not (self.quantities(typed.weight, key.weight.expr) and self.quantities(Quantity(typed.shift), key.shift)):
            return False
        if typed.family == key.family:
            return True
        # Across families, the key must come back from the round trip.
        back = families.as_family(converted, key)
        return back is not None and all(self._each(back.arguments[name], key.arguments[name]) for name in key.arguments)

    def _family_on_support(self, typed: Density, key: Density) -> bool:
        if typed.support is None or key.span is None or self.standard.any_support:
            return not key.truncated or typed.proportional or self.standard.any_support
        family = families.density_of(typed.components, key.xs[0])
        stated = Cases(family, typed.support, ZERO) if key.truncated else typed.support
        for point in self.trials.points(key.formula)[:_SYMBOLIC_POINTS]:
            inside, outside = self.trials.around_edges(stated, key, point)
            if any(_vanishes(typed.support, place) for place in inside):
                return False
            if not all(_vanishes(stated, place) for place in outside):
                return False
        return True

    def _formulas(self, typed: Density, key: Density) -> bool:
        formula = typed.formula
        if symbols_in(formula) - self.trials.symbols - set(key.xs):
            return False
        if typed.support is not None and not self.standard.any_support:
            formula = Cases(formula, typed.support, ZERO)
        if holds(formula, Delta) or holds(key.formula, Delta):
            formula, key = _smoothed(formula), replace(key, formula=_smoothed(key.formula))
        if not self.trials.symbols:
            return bool(self._formulas_at(formula, typed, key, NOWHERE))
        points = self.trials.points(*[e for e in (formula, key.formula) if symbols_in(e) - set(key.xs)])
        return _everywhere(lambda point, _: self._formulas_at(formula, typed, key, point), points[:_SYMBOLIC_POINTS])

    def _formulas_at(self, formula: Expr, typed: Density, key: Density, point: Point) -> bool | None:
        is_truncated_family = bool(typed.components) and typed.support is not None
        scaled = typed.proportional or self.standard.any_constant or is_truncated_family
        places = (self.trials.in_the_bulk if self.standard.rounded else self.trials.inside)(key, point)
        if not self._same_shape(formula, key.formula, places, scaled):
            return False
        if key.span is None or not (is_kinked(formula) or is_kinked(key.formula)):
            return True
        inside, outside = self.trials.around_edges(formula, key, point)
        if not self._same_shape(formula, key.formula, [*places[:1], *inside], scaled, in_the_tails=True):
            return False
        zeros = [_vanishes(formula, place) for place in outside]
        is_stated = typed.support is not None or (any(zeros) and not (typed.components and typed.proportional))
        return self.standard.any_support or not is_stated or all(zeros)

    def _same_shape(
        self, formula: Expr, key: Expr, places: Sequence[Point], scaled: bool, in_the_tails: bool = False
    ) -> bool:
        """Whether the formula is the key at each place, or one positive multiple of it."""
        for place in places if holds(formula, *numbers.SLOW) else ():
            numbers.check_sizes(formula, self.trials.vocabulary.most_digits, place)
        if places[1:] and not self.standard.rounded and numbers.out_of_proportion(formula, key, places):
            return False
        if scaled:
            anchor = next((place for place in places if ball_of(key, place) > 0), None)
            if anchor is None or not (ball_of(formula, anchor) > 0 or ball_of(formula, anchor, 512) > 0):
                return False
            if self.standard.rounded:  # the decimals in the formula are blurred at the anchor too
                xs = {x: v for x, v in anchor.values.items() if x not in self.trials.symbols}
                formula, key = Over(formula, numbers.at(formula, xs)), Over(key, numbers.at(key, xs))
            else:
                formula, key = Over(formula, value_at(formula, anchor)), Over(key, value_at(key, anchor))
            places = [place for place in places if place is not anchor] or places
        if self.standard.rounded:
            return bool(places) and all(numbers.could_be(formula, key, place, 3, not in_the_tails) for place in places)
        return _everywhere(partial(numbers.equal, formula, key), places, is_kinked(formula))


def _everywhere(test: Callable[[Point, bool], bool | None], points: Sequence[Point], kinked: bool = False) -> bool:
    """Whether a test holds wherever it is defined, and is defined at most of the points.

    It is told to be thorough until it has once passed, or always if the formula is in pieces.
    """
    passed = 0
    for point in points:
        outcome = test(point, kinked or not passed)
        if outcome is False:
            return False
        passed += outcome is True
    return 2 * passed > len(points)


@lru_cache(maxsize=16)
def _with_rounding(density: Density) -> Expr:
    """Its kernel, with each parameter that is a decimal as the ball of the numbers that it may stand for."""
    entries = [e for each in density.components for typed in (*each.arguments.values(), [each.weight]) for e in typed]
    rounded = [e for e in entries if e.decimal and numbers.significant_digits(e.decimal) > 1]
    kernel = _without_constants(density.formula, density.xs)
    return replaced(kernel, {e.expr: numbers.around(e.decimal) for e in rounded if e.decimal}) if rounded else kernel


def _without_constants(formula: Expr, xs: Sequence[Expr]) -> Expr:
    if symbols_in(formula).isdisjoint(xs):
        return ONE
    if isinstance(formula, Cases) and formula.args[2] is ZERO:
        return Cases(_without_constants(formula.args[0], xs), *formula.args[1:])
    is_product = isinstance(formula, Times | Over)
    return formula.func(*[_without_constants(each, xs) for each in formula.args]) if is_product else formula


def _vanishes(formula: Expr, place: Point) -> bool:
    return bool(ball_of(formula, place).is_zero())


def _tabled(density: Density, values: Sequence[Expr]) -> Table:
    formula = density.formula if density.support is None else Cases(density.formula, density.support, ZERO)
    cells = tuple((v, Quantity(numbers.at(formula, {density.xs[0]: v}))) for v in values)
    return Table(cells, density.proportional)


def _smoothed(formula: Expr) -> Expr:
    """With each δ as a smooth bump, so that the place and the weight of a point mass show at any point."""
    bumps = {part: Exp(Minus(Power(part.args[0], 2))) for part in parts(formula) if isinstance(part, Delta)}
    return formula.xreplace(bumps)
