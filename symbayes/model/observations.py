"""`observe` lines, read into observations and checked against what the variables can be."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from flint import fmpq
from sympy import Expr, Integer, Mul, Symbol

from symbayes.errors import ProblemError
from symbayes.expressions.conditions import AtMost, Cases, Kinked, Less, Not, compare
from symbayes.expressions.core import ONE, ZERO, Equal, Indicator, Label, by_name, holds, is_infinite, symbols_in, value
from symbayes.expressions.notation import ELLIPSIS, Listing, Subscript, abridged, applied, enclosed, joined
from symbayes.files import read_column
from symbayes.model.domains import Domains, in_words
from symbayes.model.records import Censored, Condition, Observation, Summary, Values, Variable
from symbayes.model.scope import Array, Scope, Value, flat, shown, typed_number
from symbayes.model.summaries import check_size, read_summaries
from symbayes.syntax import tree
from symbayes.syntax.tokens import spelt
from symbayes.syntax.tree import Statement, Tree


@dataclass
class Observer:
    """Reads one `observe` line."""

    statement: Statement
    stage: int
    scope: Scope
    domains: Domains
    owner: Callable[[Expr], Variable | None]
    folder: Path

    def read(self) -> tuple[list[Observation], Expr]:
        """The observations, and the line as mathematics."""
        body = self.statement.body
        if isinstance(body, tree.Summarise):
            variable = self._variable(body.variable)
            known, notation = read_summaries(variable, body.summaries, self.scope, self.domains)
            return [Summary(self.stage, self.statement, notation, variable, known)], notation
        assert isinstance(body, tree.Observe)
        found = [self._observation(node) for node in body.conditions]
        return [each for group, _ in found for each in group], Listing(*[notation for _, notation in found])

    def _variables(self, node: Tree) -> list[Variable]:
        """The random variable that a node names, or the members of an indexed one; nothing if it is anything else."""
        if not isinstance(node, tree.Name | tree.Index):
            return []
        named = self.scope.translate(node)
        candidates = [named, *named.items] if isinstance(named, Array) and self._starts_random(named) else [named]
        return list(dict.fromkeys(variable for item in candidates if (variable := self._whole_variable(item))))

    def _starts_random(self, item: Value) -> bool:
        return any(map(self.owner, flat(item)[:1]))

    def _whole_variable(self, item: Value) -> Variable | None:
        """The variable that has just these symbols."""
        symbols = tuple(dict.fromkeys(flat(item)))
        variable = self.owner(symbols[0]) if symbols else None
        return variable if variable and variable.symbols == symbols else None

    def _variable(self, node: Tree) -> Variable:
        found = self._variables(node)
        if len(found) != 1 or found[0].shape != "scalar":
            raise ProblemError(
                "Summaries and general samples are for one scalar random variable. Give the values themselves."
            )
        return found[0]

    def _observation(self, node: Tree) -> tuple[list[Observation], Expr]:
        if isinstance(node, tree.Span):
            return self._general(node)
        sides = tree.equation(node) if isinstance(node, tree.Operation) and node.operators == ("=",) else None
        if sides and (variables := self._variables(sides[0])):
            data = self._data(sides[1], variables[0])
            if not any(self.owner(symbol) for entry in set(flat(data[0])) for symbol in symbols_in(entry)):
                return self._values(variables, *data, shown(self.scope.translate(sides[0])))
        if isinstance(node, tree.Name) and any(v.symbol not in self.scope.binary for v in self._variables(node)):
            raise ProblemError(f"Say what was seen, as in `observe {node.name} = 7`.")
        condition = self.scope.condition(node)
        for equation in Mul.make_args(value(condition)):
            if isinstance(equation, Equal):
                self._assume_attainable(*equation.args)
        random = [variable for symbol in by_name(symbols_in(condition)) if (variable := self.owner(symbol))]
        if not random:
            raise ProblemError("Only a random variable can be observed, and this line holds none. Define one with ~.")
        if random[1:] or self._names_a_derived_quantity(node) or random[0].shape != "scalar":
            return [Condition(self.stage, self.statement, condition, condition)], condition
        [variable] = random
        if condition in (variable.symbol, Not(variable.symbol)):
            seen = ONE if condition == variable.symbol else ZERO
            notation = condition if variable.is_event else compare(variable.symbol, "=", seen)
            return [Values(self.stage, self.statement, notation, variable, {(seen,): 1})], notation
        return [Censored(self.stage, self.statement, condition, variable, condition)], condition

    def _assume_attainable(self, quantity: Expr, seen: Expr) -> None:
        """In `observe x + y = n`, the symbol n is a whole number if the sum is, and lies in the sum's range."""
        domains = self.domains
        if symbols_in(seen) and symbols_in(seen) <= domains.facts.given:
            if domains.facts.is_integer(quantity):
                domains.assume_whole(seen)
            elif holds(quantity, Kinked, Cases, Indicator) or any(
                domains.facts.range_of(x).has_atoms for x in symbols_in(quantity)
            ):
                return  # the ends of its range may be point masses, which an assumed range would leave out
            domains.assume_if_possible(
                compare(domains.bound(quantity, -1), "<=", seen, "<=", domains.bound(quantity, 1))
            )

    def _names_a_derived_quantity(self, node: Tree) -> bool:
        names = {part.name for part in node.walk() if isinstance(part, tree.Name)}
        meanings = [shown(self.scope.names[name]) for name in names & self.scope.names.keys()]
        return any(not each.is_Symbol and symbols_in(each) - self.domains.facts.given for each in meanings)

    def _data(self, node: Tree, variable: Variable) -> tuple[Value, list[int] | None]:
        """The values, and how often each was seen if they come from a frequency table."""
        labelled = variable.symbol in self.scope.labels
        match node:
            case tree.Call("counts", (tree.Table(pairs),)):
                frequencies = [self.scope.whole_number(count) for _, count in pairs]
                if min(frequencies) < 0 or not sum(frequencies):
                    raise ProblemError("The counts of a frequency table must not be negative, or all 0.")
                return Array.of([self._data(key, variable)[0] for key, _ in pairs]), frequencies
            case tree.Call("csv", (tree.Text(file), tree.Text(column))):
                return Array.of(self._column(file, column, variable)), None
            case tree.Call("counts" | "csv"):
                raise ProblemError(
                    'Write counts({0: 80, 1: 17}) for a frequency table, or csv("data.csv", "height") for a column.'
                )
            case tree.Items(items) if labelled:
                return Array.of([self.scope.label(item, variable.symbol) for item in items]), None
            case tree.Name(word) | tree.Text(word) if labelled and not isinstance(self.scope.names.get(word), Array):
                return self.scope.label(node, variable.symbol), None
        return self.scope.translate(node), None

    def _column(self, file: str, column: str, variable: Variable) -> list[Expr]:
        path = self.folder / file
        if "\0" in file or not path.resolve().is_relative_to(self.folder.resolve()):
            raise ProblemError(
                f"A data file must be beside the problem file or in a folder below it, and {file} is not."
            )
        cells = read_column(path, column)
        try:
            read = {
                cell: Label(spelt(cell)) if variable.symbol in self.scope.labels else typed_number(cell)
                for cell in dict.fromkeys(cells)
            }
        except (ValueError, ZeroDivisionError):
            raise ProblemError(
                f"The column {column!r} of {file} must hold numbers, but it starts with {cells[0][:40]!r}."
            ) from None
        return [read[cell] for cell in cells]

    def _values(
        self, variables: list[Variable], data: Value, frequencies: list[int] | None, name: Expr
    ) -> tuple[list[Observation], Expr]:
        notation = _as_mathematics(name, data, frequencies)
        if len(variables) == 1 and variables[0].symbol == name:
            return [self._sample(variables[0], data, frequencies, notation)], notation
        if frequencies or not isinstance(data, Array) or len(data.items) != len(variables):
            count = len(data.items) if isinstance(data, Array) else 1
            raise ProblemError(
                f"{name} stands for {len(variables)} variables, so it needs a list of {len(variables)} values, not "
                f"{count}."
            )
        members = zip(variables, data.items, strict=True)
        return [self._sample(v, item, None, compare(v.symbol, "=", shown(item))) for v, item in members], notation

    def _sample(self, variable: Variable, data: Value, frequencies: list[int] | None, notation: Expr) -> Values:
        width = len(flat(variable.value))
        several = isinstance(data, Array) and _depth(data) > _depth(variable.value)
        draws = data.items if isinstance(data, Array) and several else (data,)
        if not draws or (isinstance(data, Array) and not data.items):
            raise ProblemError("The list of observations is empty. Give at least one, or remove the line.")
        if any(_depth(draw) != _depth(variable.value) or len(flat(draw)) != width for draw in draws):
            what = "a single value" if width == 1 else f"a list of {width} values"
            raise ProblemError(f"Each observation of {variable.name} must be {what}.")
        typed: Counter[tuple[Expr, ...]] = Counter()
        for draw, count in zip(draws, frequencies or [1] * len(draws), strict=True):
            typed[tuple(flat(draw))] += count
        counts: Counter[tuple[Expr, ...]] = Counter()
        for entries, count in typed.items():
            counts[tuple(dict(zip(flat(variable.value), map(value, entries), strict=True)).values())] += count
        counts = +counts
        self._check_possible(variable, [entry for point in counts for entry in point])
        for point in counts if variable.shape == "counts" else ():
            self._check_total(variable, point)
        return Values(self.stage, self.statement, notation, variable, counts)

    def _check_total(self, variable: Variable, point: Sequence[Expr]) -> None:
        for branch in variable.branches:
            trials, total = value(branch.distribution.hi), sum(point)
            if (
                not symbols_in(trials) - self.domains.facts.given
                and self.domains.facts.decide(Equal(trials, total)) is not ONE
            ):
                raise ProblemError(
                    f"The counts add up to {total}, but {variable.name} has {trials} trials, so they are impossible."
                )

    def _check_possible(self, variable: Variable, entries: list[Expr]) -> None:
        span, name = variable.span, variable.name
        numbers = [entry for entry in entries if entry.is_Rational]
        for entry in entries:
            if is_infinite(entry) or (span.values and not symbols_in(entry) and entry not in span.values):
                choices = ", ".join(map(in_words, abridged(_in_order(span.values or ())))) or "any finite number"
                raise ProblemError(f"{name} = {in_words(entry)} is impossible: {name} may be {choices}.")
            if isinstance(entry, Label) and not span.values:
                raise ProblemError(f"The values of {name} are numbers, not labels such as {entry}.")
            if span.integer and not entry.is_Integer and not self.domains.assume_whole(entry):
                raise ProblemError(f"{name} = {in_words(entry)} is impossible: {name} is a whole number.")
        extremes = [pick(numbers, key=lambda number: fmpq(number.p, number.q)) for pick in (min, max) if numbers]
        for entry in extremes + [entry for entry in entries if not entry.is_Rational and not isinstance(entry, Label)]:
            inside = AtMost if span.discrete or not symbols_in(entry) else Less
            for word, end, pair in (("least", span.lo, (span.lo, entry)), ("most", span.hi, (entry, span.hi))):
                if not self.domains.assume_if_possible(inside(*pair)):
                    raise ProblemError(
                        f"{name} = {in_words(entry)} is impossible: {name} is at {word} {in_words(end)}."
                    )

    def _general(self, node: tree.Span) -> tuple[list[Observation], Expr]:
        variable, n = self._variable(node.base), value(self.scope.scalar(node.last))
        if self.scope.whole_number(node.first) != 1:
            raise ProblemError(f"A general sample starts at 1, as in `observe {variable.name}[1..n]`.")
        check_size(n, 1, self.domains)
        x = variable.symbol
        notation = Listing(Subscript(x, 1), ELLIPSIS, Subscript(x, n))
        self.domains.stand_in(Symbol(f"{x.name}[i]"), variable.span)
        return [Summary(self.stage, self.statement, notation, variable, {"n": n}, general=True)], notation


def _as_mathematics(name: Expr, data: Value, frequencies: list[int] | None) -> Expr:
    if not isinstance(data, Array):
        return compare(name, "=", data)
    if frequencies:
        pairs = [joined(":", shown(key), Integer(count)) for key, count in zip(data.items, frequencies, strict=True)]
        return compare(name, "=", applied("counts", enclosed("{}", *abridged(pairs))))
    most = 6 if _depth(data) > 1 else 12
    listing = compare(name, "=", enclosed("()", *map(shown, abridged(data.items, most))))
    return Listing(listing, compare(Symbol("n"), "=", len(data.items))) if len(data.items) > 12 else Listing(listing)


def _in_order(values: Sequence[Expr]) -> Sequence[Expr]:
    return sorted(values) if all(each.is_Rational for each in values) else values


def _depth(item: Value) -> int:
    return 1 + max(map(_depth, item.items[:1]), default=0) if isinstance(item, Array) else 0
