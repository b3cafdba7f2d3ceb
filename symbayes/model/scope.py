"""Syntax trees to held expressions: what each name means, and what each operator does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import TypeAlias

from sympy import Expr, Integer, Symbol, pi

from symbayes import limits
from symbayes.algebra.matrices import inverted
from symbayes.errors import ProblemError, suggestion
from symbayes.expressions import functions
from symbayes.expressions.conditions import Abs, Both, Cases, Comparison, Either, Max, Min, Not, compare
from symbayes.expressions.core import INFINITY, ONE, ZERO, Label, Leaf, is_infinite, symbols_in, value
from symbayes.expressions.held import Minus, Named, Over, Plus, Power, Times, number, root
from symbayes.expressions.notation import Subscript, abridged, enclosed, grid
from symbayes.numeric import balls
from symbayes.syntax import tree
from symbayes.syntax.tree import Tree


@dataclass(frozen=True)
class Array:
    """A vector, or a matrix as a vector of rows."""

    items: tuple[Value, ...]
    shown: Expr

    @classmethod
    def of(cls, items: Sequence[Value]) -> Array:
        rows = [item.items for item in items if isinstance(item, Array)]
        if rows and len(rows) == len(items) <= limits.DIMENSION and len(set(map(len, rows))) == 1:
            return cls(tuple(items), grid([list(map(shown, row)) for row in rows]))
        return cls(tuple(items), enclosed("()", *map(shown, abridged(items))))

    def flat(self) -> list[Expr]:
        return [leaf for item in self.items for leaf in flat(item)]

    def mapped(self, function: Callable[[Expr], Expr], shown: Expr | None = None) -> Array:
        items = [item.mapped(function) if isinstance(item, Array) else function(item) for item in self.items]
        return Array.of(items) if shown is None else Array(tuple(items), shown)

    def rows(self) -> list[list[Expr]]:
        """The entries of a square matrix."""
        if not all(
            isinstance(row, Array) and len(row.items) == len(row.flat()) == len(self.items) for row in self.items
        ):
            raise ProblemError("A square matrix is needed here, as a list of rows such as [[2, 1], [1, 3]].")
        return [flat(row) for row in self.items]


Value: TypeAlias = Expr | Array


def shown(item: Value) -> Expr:
    return item.shown if isinstance(item, Array) else item


def flat(item: Value) -> list[Expr]:
    return item.flat() if isinstance(item, Array) else [item]


def _folded(kind: type) -> Callable[..., Expr]:
    return lambda *arguments: reduce(kind, arguments)


FUNCTIONS: dict[str, tuple[Callable[..., Expr], int | None]] = {  # each with its number of arguments
    "sqrt": (root, 1),
    "exp": (functions.Exp, 1),
    "log": (functions.Log, 1),
    "ln": (functions.Log, 1),
    "abs": (Abs, 1),
    "sin": (functions.Sin, 1),
    "cos": (functions.Cos, 1),
    "gamma": (functions.Gamma, 1),
    "Gamma": (functions.Gamma, 1),
    "floor": (functions.floor, 1),
    "ceil": (functions.Ceiling, 1),
    "factorial": (functions.Factorial, 1),
    "Phi": (functions.Phi, 1),
    "binomial": (functions.Choose, 2),
    "beta": (functions.Beta, 2),
    "min": (_folded(Min), None),
    "max": (_folded(Max), None),
    "sum": (Plus, None),
}
CONSTANTS = {"pi": pi, "e": functions.Exp(1), "oo": INFINITY, "inf": INFINITY, "true": ONE, "false": ZERO}


def typed_number(digits: str) -> Expr:
    mantissa, _, exponent = digits.lower().partition("e")
    if len(digits) > limits.DIGITS or (exponent and len(mantissa) + abs(int(exponent)) > limits.DIGITS):
        raise ProblemError(f"The number {digits[:20]} has more than the limit of {limits.DIGITS:,} digits.")
    return number(digits)


def checked(expr: Expr) -> Expr:
    """expr, unless it is a constant that is undefined or past the limit on size."""
    if is_endless(expr):
        return expr
    if any(map(is_endless, expr.args)):
        raise ProblemError("oo can be the end of a range, but it cannot be used in arithmetic.")
    if symbols_in(expr):
        return expr
    size = balls.enclose(expr, 1)
    with balls.precision():
        most = balls.arb(10) ** limits.DIGITS
        if size.is_finite() and (size.abs_upper() > most or 0 < abs(size) < 1 / most):
            raise ProblemError(f"A number here has more than the limit of {limits.DIGITS:,} digits.")
    if not size.is_finite():
        raise ProblemError(
            "A number here is undefined or past the limit on size: "
            "look for a division by 0, a root or logarithm of a negative number, or a huge power."
        )
    return expr


def is_endless(expr: Expr) -> bool:
    """Whether it is oo or -oo, as typed or under a name."""
    return is_endless(expr.args[-1]) if isinstance(expr, Minus | Named) else is_infinite(expr)


@dataclass
class Scope:
    """The names in force."""

    names: dict[str, Value] = field(default_factory=dict)
    members: dict[str, dict[int, Value]] = field(default_factory=dict)  # y[1], y[2], ... of an indexed name
    labels: dict[Expr, tuple[Expr, ...]] = field(default_factory=dict)  # the values of each variable that has labels
    binary: set[Expr] = field(default_factory=set)  # the variables that can stand as conditions
    later: dict[str, int] = field(default_factory=dict)  # the line that defines each name
    loop_index: Expr | None = None  # set while a loop's statement is translated only to be shown
    check: Callable[[Expr], Expr] = checked

    def declared(self) -> set[str]:
        return self.names.keys() | self.members.keys()

    def is_label(self, item: Value) -> bool:
        """Whether it is a label, or a variable whose values are labels."""
        return not isinstance(item, Array) and (item in self.labels or isinstance(item, Label))

    def scalar(self, node: Tree) -> Expr:
        result = self.translate(node)
        if isinstance(result, Array):
            raise ProblemError("A single number is needed here, not a list. Pick one entry with an index, as in p[1].")
        if isinstance(result, Label):
            raise ProblemError(f"A number is needed here, and {result} is a label.")
        if result in self.labels:
            example = f"{result} = {self.labels[result][0]}"
            raise ProblemError(f"The values of {result} are labels, not numbers. Compare it with one, as in {example}.")
        return result

    def condition(self, node: Tree) -> Expr:
        result = self.scalar(node)
        inner = result
        while isinstance(inner, Named):
            inner = inner.meaning()
        if not (isinstance(inner, Comparison | Both | Either | Not) or inner in self.binary or inner in (ZERO, ONE)):
            raise ProblemError("A condition is needed here, such as theta > 1/2 or k = 3.")
        return result

    def whole_number(self, node: Tree) -> int:
        result = value(self.scalar(node))
        if not result.is_Integer:
            raise ProblemError(f"A whole number is needed here, and {result} is not one.")
        return int(result)

    def translate(self, node: Tree) -> Value:
        match node:
            case tree.Number(digits):
                return typed_number(digits)
            case tree.Numbers(all_digits):
                known = {digits: typed_number(digits) for digits in set(all_digits)}
                return Array.of([known[digits] for digits in all_digits])
            case tree.Name(name):
                return self._name(name)
            case tree.Next(name):
                return self._next(name)
            case tree.Text(text):
                return Label(text)
            case tree.Items(()):
                raise ProblemError("This list is empty. Give it at least one value, or remove it.")
            case tree.Items(items):
                return self._list(items)
            case tree.Prefix("not", operand):
                return Not(self.condition(operand))
            case tree.Prefix(_, operand):
                return self._arithmetic(Minus, operand)
            case tree.Choice(then, condition, otherwise):
                return Cases(self.scalar(then), self.condition(condition), self.scalar(otherwise))
            case tree.Operation(operators, operands):
                return self._operation(operators, operands)
            case tree.Call():
                return self._call(node)
            case tree.Index(base, indices):
                return self._index(base, indices)
        raise ProblemError("A table or a range cannot stand inside an expression.")

    def _list(self, nodes: Sequence[Tree]) -> Array:
        """A model's rows may differ in length, as the data of several groups do. A question's may not."""
        items = [self.translate(node) for node in nodes]
        if not self.later and len({len(item.items) if isinstance(item, Array) else 0 for item in items}) > 1:
            raise ProblemError("The rows of this list differ in length. Ask about one row at a time.")
        return Array.of(items)

    def _name(self, name: str) -> Value:
        if name in self.names:
            return self.names[name]
        if name in self.members:
            return Array(tuple(item for _, item in sorted(self.members[name].items())), Symbol(name))
        owners = [symbol for symbol, labels in self.labels.items() if Label(name) in labels]
        if len(owners) == 1:
            return Named(Label(name), compare(owners[0], "=", Label(name)))
        if owners:
            raise ProblemError(f"The label {name} belongs to several variables. Say which, as in {owners[0]} = {name}.")
        if name in self.later:
            raise ProblemError(
                f"{name} is used before it is defined, on line {self.later[name]}. "
                "A statement may use only earlier names, so definitions cannot be circular."
            )
        if name in CONSTANTS:
            return CONSTANTS[name]
        if name in FUNCTIONS:
            raise ProblemError(
                f"{name} is a function, so it needs brackets, as in {name}(x). "
                f"If it is a symbol, declare it with `given {name}`."
            )
        hint = (
            suggestion(name, [*self.declared(), *FUNCTIONS])
            or f" Define it first, or keep it symbolic with `given {name}`."
        )
        raise ProblemError(f"Unknown name {name}.{hint}")

    def _next(self, name: str) -> Value:
        def fresh(symbol: Expr) -> Expr:
            if not symbol.is_Symbol:
                raise ProblemError(f"`next` goes before a random variable, and {name} is not one.")
            twin = Symbol(f"next {symbol.name}")
            self.labels |= {twin: self.labels[symbol]} if symbol in self.labels else {}
            self.binary |= {twin} if symbol in self.binary else set()
            return twin

        if self.later:
            raise ProblemError(
                "`next` belongs in a question. In the model, give the new draw a name and a line of its own."
            )
        found = self._name(name)
        return found.mapped(fresh, Symbol(f"next {name}")) if isinstance(found, Array) else fresh(found)

    def _arithmetic(self, build: Callable[..., Expr], *operands: Tree) -> Value:
        return _entrywise(
            lambda *entries: self.check(build(*entries)), [self._numeric(operand) for operand in operands]
        )

    def _numeric(self, node: Tree) -> Value:
        result = self.translate(node)
        return self.scalar(node) if self.is_label(result) else result

    def _operation(self, operators: Sequence[str], operands: Sequence[Tree]) -> Value:
        match operators[0]:
            case "and" | "or":
                if any(isinstance(operand, tree.Number) for operand in operands):
                    raise ProblemError(f"Each side of `{operators[0]}` is a whole condition, as in k = 0 or k = 1.")
                return (Both if operators[0] == "and" else Either)(*map(self.condition, operands))
            case "+" | "-":
                return self._arithmetic(partial(_sum, operators), *operands)
            case "*" | "/":
                factors = [self._numeric(operand) for operand in operands]
                if sum(isinstance(factor, Array) for factor in factors) > 1:
                    return reduce(_matrix_product, factors) if "/" not in operators else self.scalar(operands[-1])
                return _entrywise(lambda *entries: self.check(_product(operators, entries)), factors)
            case "^":
                return self._power(self._numeric(operands[0]), self.scalar(operands[1]))
        if operators == ("=",) and isinstance(operands[1], tree.Items | tree.Numbers):
            vectors = [self.translate(operand) for operand in operands]
            if not isinstance(vectors[0], Array):
                raise ProblemError("One number cannot equal a list. For one of several values, write k = 1 or k = 2.")
            equal = _entrywise(lambda a, b: compare(a, "=", b), vectors)
            return Named(compare(shown(vectors[0]), "=", shown(vectors[1])), Both(*flat(equal)))
        return Comparison(Leaf(tuple(operators)), *self._compared(operators, operands))

    def _power(self, base: Value, exponent: Expr) -> Value:
        if not isinstance(base, Array):
            return self.check(functions.Exp(exponent) if base is CONSTANTS["e"] else Power(base, exponent))
        if value(exponent) != -1:
            raise ProblemError("The only power of a matrix is its inverse, as in Omega^(-1).")
        inverse = inverted([[value(entry) for entry in row] for row in base.rows()])[1]
        if not inverse:
            raise ProblemError("This matrix has no inverse: its determinant is 0.")
        return Array(tuple(Array.of(row) for row in inverse), Power(base.shown, -1))

    def _compared(self, operators: Sequence[str], operands: Sequence[Tree]) -> list[Expr]:
        """The sides of a comparison. Beside a variable that has labels, a name is one of its labels."""
        for this, other in ((0, 1), (1, 0)) if operators in (("=",), ("!=",)) else ():
            named = (
                isinstance(operands[this], tree.Next | tree.Index)
                or getattr(operands[this], "name", None) in self.names
            )
            if named and not isinstance(variable := self.translate(operands[this]), Array) and variable in self.labels:
                sides = [variable, self.label(operands[other], variable)]
                return sides[::-1] if this else sides
        return [self.scalar(operand) for operand in operands]

    def label(self, node: Tree, variable: Expr) -> Expr:
        """One of a variable's labels, or another variable that has labels."""
        labels = self.labels[variable]
        word = node.name if isinstance(node, tree.Name) else node.text if isinstance(node, tree.Text) else None
        if word is not None and Label(word) in labels:
            return Label(word)
        if word is None or word in self.names:
            other = self.translate(node)
            if not isinstance(other, Array) and (other in self.labels or value(other) in labels):
                return other
        known = [str(label) for label in labels]
        raise ProblemError(
            f"{word or 'That'} is not a value of {variable}, which may be "
            f"{', '.join(known[:12])}.{suggestion(word or '', known)}"
        )

    def _call(self, call: tree.Call) -> Value:
        if call.name == "Piecewise":
            return self._piecewise(call.arguments)
        if call.name not in FUNCTIONS or call.given:
            raise ProblemError(
                f"{call.name}(...) is not a function that an expression can use.{suggestion(call.name, FUNCTIONS)}"
            )
        build, count = FUNCTIONS[call.name]
        if count is None and (
            entries := [entry for argument in call.arguments for entry in flat(self._numeric(argument))]
        ):
            if len(entries) > 100 and build is not Plus:
                raise ProblemError(f"{call.name} takes at most 100 arguments.")
            return build(*entries)
        if len(call.arguments) != count:
            raise ProblemError(
                f"{call.name} takes {count or 1} argument{'s' * (count != 1)}, not {len(call.arguments)}."
            )
        return self._arithmetic(build, *call.arguments)

    def _piecewise(self, arguments: Sequence[Tree]) -> Expr:
        pairs = [
            argument.items for argument in arguments if isinstance(argument, tree.Items) and len(argument.items) == 2
        ]
        if not pairs or len(pairs) != len(arguments) or len(pairs) > 100:
            raise ProblemError("Piecewise takes up to 100 pairs, as in Piecewise((x, x < 1), (2 - x, otherwise)).")
        result = ZERO
        for formula, condition in reversed(pairs):
            always = condition in (tree.Name("otherwise"), tree.Name("True"))
            result = self.scalar(formula) if always else Cases(self.scalar(formula), self.condition(condition), result)
        return result

    def _index(self, base: Tree, indices: Sequence[Tree]) -> Value:
        places = [self.scalar(index) for index in indices]
        name = getattr(base, "name", "This")
        if self.loop_index is not None and any(self.loop_index in symbols_in(place) for place in places):
            return Subscript(Symbol(name), *places)
        if isinstance(base, tree.Name) and name in self.members and name not in self.names:
            result = _pick(self.members[name], places.pop(0), name)
        else:
            result = self.translate(base)
        for place in places:
            if not isinstance(result, Array):
                raise ProblemError(f"{name} has no entries to index. For a product, write * between the factors.")
            whole = value(place)
            quick = whole.is_Integer and 1 <= whole.p <= len(result.items)
            result = result.items[whole.p - 1] if quick else _pick(dict(enumerate(result.items, 1)), place, name)
        return result


def _pick(entries: dict[int, Value], place: Expr, name: str) -> Value:
    """The entry at an index, which may be a random variable."""
    whole = value(place)
    if symbols_in(whole) and len(entries) <= 100:
        *others, (_, result) = entries.items()
        for key, entry in reversed(others):
            result = _entrywise(lambda a, b, key=key: Cases(a, compare(place, "=", key), b), [entry, result])
        label = Subscript(Symbol(name), place)
        return Array(result.items, label) if isinstance(result, Array) else Named(label, result)
    if not whole.is_Integer or whole.p not in entries:
        raise ProblemError(
            f"{name} has no entry {whole}: its indices run from {min(entries, default=1)} to {max(entries, default=0)}."
        )
    return entries[whole.p]


def _entrywise(build: Callable[..., Expr], operands: Sequence[Value]) -> Value:
    lengths = {len(operand.items) for operand in operands if isinstance(operand, Array)}
    if len(lengths) > 1:
        raise ProblemError(
            f"Lists of different lengths ({' and '.join(map(str, sorted(lengths)))}) cannot be combined."
        )
    if not lengths:
        return build(*operands)
    columns = [[o.items[k] if isinstance(o, Array) else o for o in operands] for k in range(min(lengths))]
    items = [_entrywise(build, column) for column in columns]
    named = [shown(operand) for operand in operands]
    return Array(tuple(items), build(*named)) if any(part.is_Symbol for part in named) else Array.of(items)


def _sum(operators: Sequence[str], first: Expr, *terms: Expr) -> Expr:
    return Plus(first, *[Minus(term) if sign == "-" else term for sign, term in zip(operators, terms, strict=True)])


def _product(operators: Sequence[str], factors: Sequence[Expr]) -> Expr:
    """From left to right, so that 1/2 x is (1/2) x and a b / c is (a b)/c."""
    if operators.count("/") > limits.NESTING:
        raise ProblemError(f"The expression is nested deeper than the limit of {limits.NESTING}.")
    group = [factors[0]]
    for operator, factor in zip(operators, factors[1:], strict=True):
        group = [Over(Times(*group) if group[1:] else group[0], factor)] if operator == "/" else [*group, factor]
    if any(map(is_endless, factors)) and len(factors) > 1:
        raise ProblemError("oo can be the end of a range, but it cannot be used in arithmetic.")
    return Times(*group) if group[1:] else group[0]


def _matrix_product(left: Value, right: Value) -> Value:
    if not (isinstance(left, Array) and isinstance(right, Array)):
        return _entrywise(Times, [left, right])
    if any(isinstance(row, Array) for row in left.items):
        return Array(tuple(_matrix_product(row, right) for row in left.items), Times(left.shown, right.shown))
    if len(left.items) != len(right.items):
        raise ProblemError(f"A row of {len(left.items)} entries cannot multiply a column of {len(right.items)}.")
    return _entrywise(Plus, [_entrywise(Times, pair) for pair in zip(left.items, right.items, strict=True)])


def from_python(item: object) -> Value:
    """A Python, NumPy, pandas or SymPy value in the model language. A float is the decimal that it prints as."""
    item = item.tolist() if hasattr(item, "tolist") else item
    if isinstance(item, list | tuple | range):
        return Array.of([from_python(entry) for entry in item])
    if isinstance(item, str):
        return Label(item)
    if isinstance(item, Expr) and not item.is_Float:
        return functions.from_sympy(item)
    if hasattr(item, "denominator") and hasattr(item, "numerator"):
        return Integer(item.numerator) / item.denominator
    try:
        return typed_number(str(item))
    except ValueError:
        raise ProblemError(f"{item!r:.40} is not a number, a label or a list of them.") from None
