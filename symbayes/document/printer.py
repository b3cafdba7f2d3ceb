"""Expressions as a textbook prints them. One walk over the tree serves both styles."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

import sympy
from flint import arb
from sympy import Expr, Symbol

from symbayes.document import decimals
from symbayes.document.arrangement import Arrangement, is_negative, sample_means, with_common_factor, without_minus
from symbayes.document.styles import Box, Level, Unicode, row
from symbayes.expressions import binders, conditions, core, functions, held, notation
from symbayes.expressions.assembly import difference, negative, terms_of
from symbayes.expressions.core import HALF, INFINITY, ONE, SHORT, digits_of, is_infinite, symbols_in
from symbayes.model.records import Model
from symbayes.syntax.tokens import GREEK

LONGEST_FRACTION = 20  # digits above or below the bar; a longer one is shown as a decimal
_TERMS_IN_AN_ANSWER, _TERMS_IN_THE_WORKING = 60, 10
_CONDITIONS = (conditions.Comparison, conditions.Both, conditions.Either, conditions.Not)
_NAME = re.compile(r"(next )?([^\d_\[]+?)(bar|hat)?(\d*)((?:_\w+)*)(?:\[(.*)\])?")
_VARIANCES = ("sigma", "tau", "s")
_SELF_SPACED = tuple(f"\\{name}" for name in ("int", "sum", "prod", "log", "exp", "operatorname", "left"))
_NOTHING = {core.ZERO, held.Minus(core.ZERO)}
_IDLE_SPACE = re.compile(r"(\\[A-Za-z]+) (?=[)\]},^_(/ ]|\\,|$)")
_OPPOSITE = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">": "<=", ">=": "<"}
_MIRRORED = {"<": ">", "<=": ">=", "=": "="}
# Each function's head, and how many of its arguments stand as a subscript: the first (1) or the last (-1).
_FUNCTIONS: dict[type, tuple[str, int]] = {
    functions.Gamma: ("Gamma", 0),
    functions.UpperGamma: ("Gamma", 0),
    functions.Beta: ("B", 0),
    functions.Phi: ("Phi", 0),
    functions.BetaCDF: ("I", -1),
    functions.GammaCDF: ("P", 0),
    functions.GammaTail: ("Q", 0),
    functions.StudentCDF: ("T", 1),
    functions.BesselK: ("K", 1),
    functions.Zeta: ("zeta", 0),
    functions.Polylog: ("Li", 1),
    conditions.Delta: ("delta", 0),
    conditions.Max: ("max", 0),
    conditions.Min: ("min", 0),
}
_OPERATORS = {
    functions.Log: "log",
    functions.Sin: "sin",
    functions.Cos: "cos",
    functions.Tan: "tan",
    functions.ArcTan: "arctan",
}


class Rounded(notation.Notation):
    """Show the numbers in an expression as decimals, to so many digits: Rounded(expr, digits)."""

    @staticmethod
    def ball(number: arb, digits: arb) -> arb:
        return number


class Stated(notation.Notation):
    """Show an indicator as the condition that it stands for."""


Chosen = TypeVar("Chosen")
Method = Callable[["Printer", Any], Box]
_METHODS: dict[type, Method] = {}


def prints(*kinds: type) -> Callable[[Method], Method]:
    def register(method: Method) -> Method:
        _METHODS.update(dict.fromkeys(kinds, method))
        return method

    return register


@cache
def _method_for(kind: Any) -> Method:
    return next(_METHODS[base] for base in kind.__mro__ if base in _METHODS)


def _is_ellipsis(expr: Expr) -> bool:
    return type(expr) is notation.Word and expr.content == notation.ELLIPSIS.content


class _Setting:
    """Changes to some attributes, for the length of a `with`."""

    def __init__(self, attributes: dict[str, object], changes: dict[str, object]) -> None:
        self.attributes, self.changes = attributes, changes

    def __enter__(self, *_: object) -> None:
        for name, new in self.changes.items():
            self.changes[name], self.attributes[name] = self.attributes[name], new

    __exit__ = __enter__  # the same exchange undoes it


class Printer:
    def __init__(self, style: Unicode, model: Model | None = None) -> None:
        ranges = model.facts.ranges if model else {}
        self.style = style
        self.arrangement = Arrangement(
            {x: k for k, x in enumerate(ranges)}, model.facts.given if model else frozenset()
        )
        self.names = {*(x.name for x in ranges), *(model.scope.names if model else ())}
        self.decimals = bool(model and model.decimals)  # whether 1/4 is written 0.25
        self.small = False  # inside an exponent or a limit, where a fraction is written with a slash
        self.approximate = False  # set whenever a rounded number is printed, so that the line gets ≈
        self.in_the_working = False  # where long sums and long fractions are cut short
        self.filled: dict[Expr, Box] = {}  # what is shown in place of a symbol
        self._boxes: dict[Hashable, Box] = {}  # by id, which is quicker than an expression's hash
        self._printed: list[Expr] = []  # so that no id is used again
        self._held: dict[Expr, Expr] = {}
        self._choices = 0  # how often the settings above have made a difference

    def setting(self, **changes: object) -> _Setting:
        return _Setting(vars(self), changes)

    def chosen(self, setting: Chosen) -> Chosen:
        """Read a setting, so that the box in hand is kept only for these settings."""
        self._choices += 1
        return setting

    def box(self, expr: Expr) -> Box:
        if self.filled:
            return _method_for(expr.__class__)(self, expr)
        if box := self._boxes.get(place := id(expr)):
            return box
        if box := self._boxes.get(key := (place, self.small, self.decimals, self.in_the_working)):
            return self.chosen(box)
        choices, approximate, self.approximate = self._choices, self.approximate, False
        box = _method_for(expr.__class__)(self, expr)
        if not self.approximate:
            self._boxes[place if self._choices == choices else key] = box
            self._printed.append(expr)
        self.approximate |= approximate
        return box

    def operand(self, expr: Expr, level: int = Level.LIST) -> Box:
        """The expression as a number, in brackets if it holds less tightly than the level."""
        box = self.flag(self.box(expr)) if isinstance(expr, _CONDITIONS) else self.box(expr)
        return box if box.level >= level else self.style.bracket(box)

    def script(self, expr: Expr) -> Box:
        small, self.small = self.small, True
        box = self.operand(expr)
        self.small = small
        return box

    def is_too_long(self, number: Expr) -> bool:
        """Whether a number is shown as a decimal. The working rounds a long fraction sooner than an answer does."""
        digits = digits_of(number)
        return digits > LONGEST_FRACTION or (digits > SHORT and number.q > 1 and self.chosen(self.in_the_working))

    def abridged(self, items: Sequence[Expr]) -> list[Expr]:
        fits = len(items) <= _TERMS_IN_THE_WORKING or (
            len(items) <= _TERMS_IN_AN_ANSWER and not self.chosen(self.in_the_working)
        )
        return list(items) if fits else [*items[:3], notation.ELLIPSIS, items[-1]]

    def flag(self, condition: Box) -> Box:
        return row(self.style.sign("indicator"), self.style.bracket(condition, "[]"))

    def listed(self, items: Sequence[Expr]) -> Box:
        return self.style.join(",", [self.box(item) for item in items], Level.LIST) if items else Box("", 0)

    def call(self, head: Box, inner: Box, brackets: str = "()") -> Box:
        return row(head, self.style.bracket(inner, brackets))

    def condition(self, expr: Expr) -> Box:
        if isinstance(expr, core.Indicator):
            (left, right), relation = expr.args, "=" if isinstance(expr, core.Equal) else "<" if expr.strict else "<="
            given = self.arrangement.given
            terms = dict(terms_of(right if left.is_Rational else left))
            if left.is_Rational != right.is_Rational and len(terms) == 2 and (shift := terms.get(())):
                left, right = difference(left, shift), difference(right, shift)  # M - 22 ≤ 3 is M ≤ 25
            if left.is_Rational != right.is_Rational and is_negative(right if left.is_Rational else left):
                left, right = negative(right), negative(left)
            if not symbols_in(left) or (symbols_in(left) <= given and symbols_in(right) - given):
                left, right, relation = right, left, _MIRRORED[relation]
            return self.style.join(relation, [self.operand(left), self.operand(right)], Level.RELATION)
        if expr.is_Mul and len(expr.args) == 2 and all(isinstance(each, conditions.Inequality) for each in expr.args):
            first, second = expr.args if expr.args[0].args[1] == expr.args[1].args[0] else expr.args[::-1]
            if first.args[1] == second.args[0]:
                signs = ["<" if each.strict else "<=" for each in (first, second)]
                return self.box(conditions.compare(first.args[0], signs[0], first.args[1], signs[1], second.args[1]))
        if expr.is_Mul:
            return self.style.join("and", list(map(self.condition, expr.args)), Level.LIST)
        if expr.is_Add and not (denied := 1 - expr).is_Add:
            if isinstance(denied, conditions.Inequality):
                return self.condition(conditions.Not.of(denied))
            return row(self.style.sign("not"), self.style.bracket(self.condition(denied)), level=Level.RELATION)
        return self.box(expr)

    def negated(self, box: Box) -> Box:
        box = box if box.level > Level.SUM else self.style.bracket(box)
        return row(self.style.sign("negative"), box, level=Level.SUM)

    def fraction(self, top: Box, bottom: Box) -> Box:
        return (
            Unicode.fraction(self.style, top, bottom) if self.chosen(self.small) else self.style.fraction(top, bottom)
        )

    def decimal(self, digits: str, exponent: int = 0) -> Box:
        box = self.style.digits(digits.lstrip("-"))
        if exponent:
            ten = self.style.scripts(self.style.digits("10"), above=self.script(sympy.Integer(exponent)))
            box = row(box, self.style.sign("times"), ten, level=Level.OPEN)
        return self.negated(box) if digits[0] == "-" else box

    def rounded(self, number: Expr, digits: int = decimals.DIGITS) -> Box:
        self.approximate = True
        return self.decimal(*decimals.rounded(number, digits))

    def held(self, expr: Expr) -> Expr:
        """SymPy's sums and products, put in order."""
        if not (expr.is_Add or expr.is_Mul or _is_power(expr)):
            return expr
        if (found := self._held.get(expr)) is None:
            found = self._held[expr] = (self.arrangement.sum if expr.is_Add else self.arrangement.product)(expr)
        return found

    def pieces(self, expr: Expr) -> list[tuple[str, Box]]:
        """The parts between which a long formula may break, each with the sign before it."""
        if isinstance(expr, held.At):
            with self.setting(filled={**self.filled, expr.args[1]: self.box(expr.args[2])}):
                return self.pieces(expr.in_force())
        expr = self.held(expr)
        if isinstance(expr, held.Plus | conditions.Mixture):
            return self.terms(expr)
        if isinstance(expr, held.Times) and without_minus(expr) is None:
            return self.factors(expr)
        if isinstance(expr, notation.Joined) and expr.args[0].content == "iff":
            return [("iff", self.box(item)) for item in expr.args[1:]]
        return (
            [(",", self.box(item)) for item in expr.args]
            if isinstance(expr, notation.Listing)
            else [("", self.box(expr))]
        )

    def terms(self, total: Expr) -> list[tuple[str, Box]]:
        found = []
        for term in self.abridged([total.args[0], *[term for term in total.args[1:] if term not in _NOTHING]]):
            if _is_ellipsis(term):
                found.append(("+", self.style.sign("cdots")))
            elif found and (size := without_minus(term)) is not None:
                found.append(("-", self.operand(size, Level.OPEN)))
            else:
                box = self.operand(term, Level.SUM)
                signed = found and box.text.startswith(self.style.sign("negative").text)
                found.append(("+", self.style.bracket(box) if signed else box))
        return found

    def factors(self, product: Expr) -> list[tuple[str, Box]]:
        factors = self.abridged(product.args)
        found: list[tuple[str, Box]] = []
        for k, factor in enumerate(factors, 1):
            box = self.style.sign("cdots") if _is_ellipsis(factor) else self.operand(factor)
            if box.level < (Level.OPEN if k == len(factors) else Level.PRODUCT):
                box = self.style.bracket(box)
            found.append((self._between(product, found[-1][1], box) if found else "", box))
        return found

    def _between(self, product: Expr, before: Box, box: Box) -> str:
        if isinstance(product, held.Dot) or (box.numeral and not before.text.endswith("!")):
            return "dot"
        bare_number = before.numeral and before.text[-1].isdigit() and before.text[-1].isascii()
        if self.style.stacks and box.text.startswith(_SELF_SPACED):
            return "tight"
        if self.style.stacks:
            return (
                "tight"
                if (box.text[0] == "(" and "text" not in before.text) or (bare_number and box.width < 0.7)
                else "thin"
            )
        return (
            "tight"
            if bare_number and (box.text[0] in "(√" or (box.text[0].islower() and box.text[0] in GREEK.values()))
            else "thin"
        )

    def chained(self, pieces: Sequence[tuple[str, Box]], level: int) -> Box:
        boxes = [each for sign, box in pieces[1:] for each in (self.style.sign(sign), box)]
        return row(pieces[0][1], *boxes, level=level) if boxes else pieces[0][1]


@prints(sympy.Rational)
def _number(p: Printer, number: Expr) -> Box:
    if number.q == 1 and 0 <= number.p < 10**LONGEST_FRACTION:
        return p.style.digits(str(number.p))
    if number.q > 1 and p.chosen(p.decimals) and (digits := decimals.terminating(number, SHORT)):
        return p.decimal(digits)
    if p.is_too_long(number):
        return p.rounded(number, 6)
    if number.q == 1:
        return p.decimal(str(number.p))
    box = p.fraction(p.style.digits(str(abs(number.p))), p.style.digits(str(number.q)))
    return p.negated(box) if number.p < 0 else box


@prints(held.Decimal)
def _typed_decimal(p: Printer, node: Expr) -> Box:
    digits = decimals.terminating(node.args[0], 25)
    return p.decimal(digits) if digits else p.decimal(*decimals.rounded(node.args[0]))


@prints(held.Approximate)
def _approximate(p: Printer, node: Expr) -> Box:
    return p.rounded(node, 6)


@prints(Rounded)
def _rounded(p: Printer, node: Expr) -> Box:
    expr, digits = node.args
    if isinstance(expr, notation.Enclosed | notation.Joined | notation.Grid):
        return p.box(_rounded_inside(expr, digits))
    expr = expr.args[0] if isinstance(expr, held.Decimal) else expr
    if symbols_in(expr) or is_infinite(expr) or isinstance(expr, core.Leaf):
        return p.box(expr)
    exact = decimals.terminating(expr, 9 if expr.q == 1 else max(digits.p, 6)) if expr.is_Rational else None
    return p.decimal(exact) if exact else p.rounded(expr, digits.p)


def _rounded_inside(expr: Expr, digits: Expr) -> Expr:
    if isinstance(expr, notation.Enclosed | notation.Joined | notation.Grid | notation.Listing):
        return expr.func(*[_rounded_inside(arg, digits) for arg in expr.args])
    return expr if isinstance(expr, core.Leaf) else Rounded(expr, digits)


@prints(sympy.Basic)
def _constant(p: Printer, expr: Expr) -> Box:
    if is_infinite(expr):
        return p.style.sign("oo") if expr is INFINITY else p.negated(p.style.sign("oo"))
    names = {sympy.pi: "pi", sympy.E: "e", sympy.EulerGamma: "gamma"}
    return (
        p.style.name(names[expr]) if expr in names else p.listed(expr.args) if expr.args else p.style.word("undefined")
    )


@prints(Symbol)
def _symbol(p: Printer, symbol: Expr) -> Box:
    return p.filled.get(symbol) or _named(p, symbol.name)


def _named(p: Printer, name: str) -> Box:
    """mu0 is μ₀, sigma2 is σ², xbar is x̄, and a fresh draw of x has a tilde."""
    style = p.style
    if len(name) == 1 or name in GREEK or not (match := _NAME.fullmatch(name)):
        return style.name(name)
    fresh, base, accent, number, suffixes, index = match.groups()
    short = len(base) == 1 or base in GREEK
    if not short and (accent or suffixes):
        base, accent, number, suffixes = base + (accent or "") + number + suffixes, None, "", ""
    squared = number == "2" and base in _VARIANCES and not {f"{base}1", f"{base}3"} & p.names
    box = style.name(base) if base != "R'" else Box("R'", 1)
    for mark in filter(None, (accent, fresh and "tilde")):
        box = style.accent(mark, box)
    indices = [*([] if squared else [number]), *suffixes.split("_"), *(index or "").split(",")]
    lower = [
        style.digits(i) if i.isdigit() else style.name(i) if len(i) == 1 or i in GREEK else style.word(i)
        for i in indices
        if i
    ]
    below = (
        style.join("tight" if all(each.width <= 1 for each in lower) and index else ",", lower, Level.ATOM)
        if lower
        else None
    )
    return style.scripts(box, below, style.digits("2") if squared else None) if below or squared else box


@prints(core.Leaf)
def _word(p: Printer, word: Any) -> Box:
    if isinstance(word, notation.Word) and word.content in ("...", "integers"):
        return p.style.sign(word.content)
    return p.style.word(str(word.content).replace("_", " "))


@prints(sympy.Add, sympy.Mul, sympy.Pow, core.Raised)
def _arithmetic(p: Printer, expr: Expr) -> Box:
    if expr.is_Mul and (number := expr.args[0]).is_Rational and number.q > 1:
        if number.p < 0:  # -10.8 β, but -(x - μ)²/2
            return p.box(held.Minus(negative(expr)) if all(each.is_Symbol for each in expr.args[1:]) else p.held(expr))
        has_a_bar = any(_is_power(f) and (is_negative(f.args[1]) or f.args[1] is HALF) for f in expr.args)
        if p.is_too_long(number) or (p.chosen(p.decimals) and decimals.terminating(number, 5) and not has_a_bar):
            return p.box(held.Times(number, core.product(*expr.args[1:])))
    return p.box(p.held(expr))


def _is_power(expr: Expr) -> bool:
    return bool(expr.is_Pow or isinstance(expr, core.Raised))


@prints(held.Plus, conditions.Mixture)
def _sum(p: Printer, total: Expr) -> Box:
    return p.chained(p.terms(total), Level.SUM)


@prints(held.Times)
def _product(p: Printer, product: Expr) -> Box:
    if (size := without_minus(product)) is not None:
        return p.negated(p.operand(size))
    factors = p.factors(product)
    return p.chained(factors, min(Level.PRODUCT, *[box.level for _, box in factors]))


@prints(held.Minus)
def _minus(p: Printer, node: Expr) -> Box:
    if isinstance(inner := node.args[0], functions.Ceiling) and (u := without_minus(inner.args[0])) is not None:
        return p.style.bracket(p.box(u), "⌊⌋")
    return p.negated(p.operand(node.args[0]))


@prints(held.Over)
def _over(p: Printer, node: Expr) -> Box:
    if (size := without_minus(node)) is not None:
        return p.negated(p.operand(size))
    top, bottom = map(p.operand, node.args)
    if (top.tall or bottom.tall) and not core.holds(node, binders.Binder):
        slashed = [p.script(arg) for arg in node.args]  # which reads better than a small fraction inside a large one
        if not any("/(" in box.text or "/\\left" in box.text for box in slashed):
            top, bottom = slashed
        elif bottom.level == Level.FRACTION and top.level >= Level.PRODUCT and not p.chosen(p.small):
            return row(top, p.style.sign("divided"), bottom, level=Level.SUM)
    return p.fraction(top, bottom)


@prints(held.Power)
def _power(p: Printer, node: Expr) -> Box:
    base, exponent = node.args
    if exponent is HALF:
        return p.style.root(p.operand(base))
    if exponent.is_Rational and exponent.q == 2 and abs(exponent.p) < 10:
        with p.setting(decimals=False):
            above = p.script(exponent)
    else:
        above = p.script(exponent)
    return p.style.scripts(p.operand(base, Level.ATOM), above=above)


@prints(functions.Exp)
def _exponential(p: Printer, node: Expr) -> Box:
    if node.args[0] is ONE and "e" not in p.names:
        return p.style.name("e")
    above = p.script(exponent := with_common_factor(node.args[0]))
    if above.width < (7 if p.style.stacks else 9) and not above.tall and "^" not in above.text and "e" not in p.names:
        return p.style.scripts(p.style.name("e"), above=above)
    return p.call(p.style.operator("exp"), p.operand(exponent))


@prints(*_OPERATORS)
def _elementary(p: Printer, node: Expr) -> Box:
    head, inner = p.style.operator(_OPERATORS[type(node)]), p.operand(node.args[0])
    if p.style.stacks and node.args[0].is_Atom and inner.level >= Level.FRACTION:
        return row(head, inner, level=Level.OPEN)
    return row(p.call(head, inner), level=Level.POWER)


@prints(*_FUNCTIONS)
def _special(p: Printer, node: Expr) -> Box:
    name, lowered = _FUNCTIONS[type(node)]
    head, arguments = p.style.name(name) if name in GREEK or name in "IKTQ" else p.style.operator(name), list(node.args)
    if lowered:
        head = p.style.scripts(head, p.script(arguments.pop(min(lowered, 0))))
    while isinstance(node, conditions.Kinked) and type(arguments[0]) is type(node):
        arguments[:1] = arguments[0].args
    return p.call(head, p.listed(p.abridged(arguments)))


@prints(functions.Probit)
def _probit(p: Printer, node: Expr) -> Box:
    with p.setting(decimals=True):
        return p.call(p.style.scripts(p.style.name("Phi"), above=p.script(-ONE)), p.box(node.args[0]))


@prints(functions.Polygamma)
def _polygamma(p: Printer, node: Expr) -> Box:
    order, z = node.args
    return p.call(p.style.scripts(p.style.name("psi"), p.box(order)) if order else p.style.name("psi"), p.box(z))


@prints(functions.Factorial)
def _factorial(p: Printer, node: Expr) -> Box:
    return row(p.operand(node.args[0], Level.ATOM), p.style.sign("!"), level=Level.POWER)


@prints(functions.Choose)
def _choose(p: Printer, node: Expr) -> Box:
    return p.style.choose(*map(p.script, node.args))


@prints(functions.Ceiling)
def _ceiling(p: Printer, node: Expr) -> Box:
    if without_minus(node.args[0]) is not None:
        return p.negated(p.box(held.Minus(node)))
    return p.style.bracket(p.box(node.args[0]), "⌈⌉")


@prints(conditions.Abs, notation.Determinant)
def _bars(p: Printer, node: Expr) -> Box:
    return p.style.bracket(p.box(node.args[0]), "||")


@prints(core.Indicator, notation.Flag)
def _indicator(p: Printer, node: Expr) -> Box:
    return p.flag(p.condition(node if isinstance(node, core.Indicator) else node.args[0]))


@prints(Stated)
def _stated(p: Printer, node: Expr) -> Box:
    return p.condition(node.args[0])


@prints(conditions.Comparison)
def _comparison(p: Printer, node: Expr) -> Box:
    pieces = []
    for relation, side in zip(("", *node.args[0].content), node.args[1:], strict=True):
        before, p.approximate = p.approximate, False
        box, is_keyword = p.box(side), isinstance(node.args[1], notation.Word)
        pieces.append(("approx" if p.approximate and relation == "=" and not is_keyword else relation, box))
        p.approximate = before or (p.approximate and is_keyword)
    return p.chained(pieces, Level.RELATION)


@prints(conditions.Both, conditions.Either)
def _connective(p: Printer, node: Expr) -> Box:
    boxes = [p.condition(each) for each in node.args]
    boxes = [box if box.level > Level.LIST or not boxes[1:] else p.style.bracket(box) for box in boxes]
    return p.style.join("and" if isinstance(node, conditions.Both) else "or", boxes, Level.LIST)


@prints(conditions.Not)
def _denial(p: Printer, node: Expr) -> Box:
    if isinstance(denied := node.args[0], conditions.Not):
        return p.condition(denied.args[0])
    if isinstance(denied, conditions.Comparison) and len(denied.args) == 3:
        return p.box(conditions.compare(denied.args[1], _OPPOSITE[denied.args[0].content[0]], denied.args[2]))
    inner = p.condition(denied)
    return row(
        p.style.sign("not"), inner if inner.level > Level.RELATION else p.style.bracket(inner), level=Level.RELATION
    )


@prints(conditions.Cases)
def _cases(p: Printer, node: Expr) -> Box:
    branches: list[tuple[Box, Box | None]] = []
    while isinstance(node, conditions.Cases):
        if len(branches) < 8:
            branches.append((p.operand(node.args[0]), p.condition(node.args[1])))
        elif len(branches) == 8:
            branches.append((p.style.sign("cdots"), p.style.sign("cdots")))
        node = node.args[2]
    return p.style.cases([*branches, (p.operand(node), None)])


@prints(held.Named)
def _label(p: Printer, node: Expr) -> Box:
    return p.box(node.args[0])


@prints(held.At)
def _filled_in(p: Printer, node: Any) -> Box:
    formula, (_, x, number) = node.in_force(), node.args
    with p.setting(filled={**p.filled, x: p.box(number)}):
        return p.box(formula)


def _big(p: Printer, sign: str, below: Box | None, above: Box | None, *rest: Box) -> Box:
    head = p.style.scripts(p.style.sign(sign), below, above) if below else p.style.sign(sign)
    if sign != "integral" and p.style.stacks:  # the limits stand over and under the sign
        head = replace(head, width=max(1.6, head.width - 1.4))
    level = Level.PRODUCT if sign == "integral" else Level.OPEN
    return row(head, Box(" ", 0.2 if p.style.stacks else 1, tall=True), *rest, level=level)


def _differential(p: Printer, x: Expr) -> Box:
    return row(p.style.sign("thin"), _d(p, p.box(x)))


def _d(p: Printer, name: Box) -> Box:
    return row(p.style.sign("d"), *[p.style.sign("thin")] * (name.width > 1.2 and p.style.stacks), name)


@prints(binders.IntegralOf)
def _integral(p: Printer, node: Any) -> Box:
    limits = [p.script(limit) for limit in node.args[2:]]
    with p.setting(filled={x: box for x, box in p.filled.items() if x != node.bound}):
        body = Box("", 0) if node.body is ONE else p.operand(node.body, Level.OPEN)
        return _big(p, "integral", limits[0], limits[1], body, _differential(p, node.bound))


@prints(binders.SumOf)
def _series(p: Printer, node: Any) -> Box:
    start = row(p.box(node.bound), Box("=", 0.8), p.script(node.args[2]))
    return _big(p, "sum", start, p.script(node.args[3]), p.operand(node.body, Level.OPEN))


@prints(notation.IntegralSign)
def _over_all(p: Printer, node: Expr) -> Box:
    body, xs = p.operand(node.args[0], Level.OPEN), node.args[1]
    if isinstance(node, notation.SumSign):
        return _big(p, "sum", p.script(xs), None, body)
    return _big(p, "integral", None, None, body, *[_differential(p, x) for x in xs.args])


@prints(binders.SampleSum)
def _over_sample(p: Printer, node: Any) -> Box:
    x, sample, i = node.bound, node.args[2], p.style.name("i")
    size = sympy.Integer(sum(count for *_, count in sample.content)) if isinstance(sample, binders.Sample) else sample
    with p.setting(filled={**p.filled, x: p.style.scripts(_named(p, x.name), i)}):
        body = p.operand(core.replaced(node.body, sample_means(node.body)), Level.OPEN)
    if isinstance(node, binders.SampleMax):
        return row(p.style.scripts(p.style.operator(node.word), i), Box(" ", 0.2), body, level=Level.OPEN)
    sign = "product" if isinstance(node, binders.SampleProduct) else "sum"
    if p.chosen(p.small) or not p.style.stacks:
        return replace(_big(p, sign, None, None, body), tall=False)
    return _big(p, sign, row(i, Box("=1", 1.3)), p.script(size), body)


@prints(binders.Bracket)
def _between_limits(p: Printer, node: Any) -> Box:
    inner = replace(p.operand(node.body), tall=True)
    return p.style.scripts(p.style.bracket(inner, "[]"), *map(p.script, node.args[2:]))


@prints(binders.DerivativeOf)
def _derivative(p: Printer, node: Any) -> Box:
    d, x, order = p.style.sign("d"), p.operand(node.bound, Level.ATOM), p.box(node.args[2])
    top, bottom = (box if node.args[2] == 1 else p.style.scripts(box, above=order) for box in (d, x))
    if isinstance(node.body, held.Named):
        return p.style.fraction(row(top, p.box(node.body)), _d(p, bottom))
    head = p.style.fraction(top, _d(p, bottom))
    return row(head, p.style.sign("thin"), p.style.bracket(p.operand(node.body), "[]"), level=Level.PRODUCT)


@prints(notation.Listing)
def _listing(p: Printer, node: Expr) -> Box:
    return p.listed(node.args)


@prints(notation.Applied)
def _applied(p: Printer, node: Expr) -> Box:
    head, arguments, given = node.args
    word = head.content if isinstance(head, notation.Word) else None
    with p.setting(filled={}, small=p.small or word is None):
        lone = arguments.args[0] if len(arguments.args) == 1 and word and not given.args else None
        is_vector = isinstance(lone, notation.Enclosed) and lone.args[0].content == "()"
        inner = p.box(lone.args[1]) if lone is not None and is_vector else p.listed(arguments.args)
        if given.args:
            inner = p.style.join("|", [inner, p.listed(given.args)], Level.LIST)
        if word == "E":
            return p.call(p.style.sign("E"), inner, "[]")
        return p.call(p.style.operator(word) if word else p.box(head), inner)


@prints(notation.Subscript)
def _subscript(p: Printer, node: Expr) -> Box:
    with p.setting(decimals=True, small=True):
        below = p.listed(node.args[1:])
    return p.style.scripts(p.operand(node.args[0], Level.POWER), below)


@prints(notation.Hat, notation.Bar)
def _accented(p: Printer, node: Expr) -> Box:
    with p.setting(filled={}):
        return p.style.accent("hat" if isinstance(node, notation.Hat) else "bar", p.box(node.args[0]))


@prints(notation.Transposed)
def _transposed(p: Printer, node: Expr) -> Box:
    return p.style.scripts(p.operand(node.args[0], Level.ATOM), above=p.style.sign("transpose"))


@prints(notation.Enclosed)
def _enclosed(p: Printer, node: Expr) -> Box:
    brackets, items = node.args[0].content, node.args[1].args
    if brackets == "[]" and len(items) == 2:
        ends = [item.args[0] if isinstance(item, Rounded) else item for item in items]
        brackets = "[("[is_infinite(ends[0])] + "])"[is_infinite(ends[1])]
    return p.style.bracket(p.listed(items), brackets)


@prints(notation.Grid)
def _grid(p: Printer, node: Expr) -> Box:
    return p.style.matrix([[p.script(entry) for entry in line.args] for line in node.args])


@prints(notation.Joined)
def _joined(p: Printer, node: Expr) -> Box:
    return p.style.join(node.args[0].content, [p.box(item) for item in node.args[1:]], Level.RELATION)


def as_text(expr: Expr, model: Model | None = None) -> str:
    """The expression as one line of Unicode.

    The model, if given, settles the order of terms and the use of decimals.
    """
    return Printer(Unicode(), model).box(expr).text


def tidy(latex: str) -> str:
    """Without the spaces that only guard a command's name from a letter."""
    return _IDLE_SPACE.sub(lambda match: match[1], latex)
