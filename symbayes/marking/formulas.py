"""Items to expressions, through the grammar that models use. Nothing is worked out here, and nothing is ever run."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import starmap

from lark import Token
from sympy import Expr, Integer, Symbol

from symbayes.errors import ProblemError
from symbayes.expressions import functions
from symbayes.expressions.binders import Bracket, IntegralOf, SampleProduct, SampleSum, SumOf
from symbayes.expressions.conditions import compare
from symbayes.expressions.core import INFINITY, by_name, parts, symbols_in
from symbayes.expressions.held import Power, Times, number, root
from symbayes.limits import DIGITS, check_time
from symbayes.marking.errors import UnknownName, Unreadable, too_costly
from symbayes.marking.forms import Quantity
from symbayes.marking.items import (
    INEQUALITIES,
    NOTHING,
    Item,
    Items,
    at,
    group,
    has,
    name,
    sign,
    split,
    unwrapped,
    walk,
)
from symbayes.marking.numbers import SLOW, check_size, check_sizes, rounds_to, significant_digits
from symbayes.marking.points import Point
from symbayes.marking.vocabulary import (
    BINDERS,
    CALLED,
    INTEGRALS,
    MORE_FUNCTIONS,
    NEED_NO_BRACKETS,
    PRODUCTS,
    SUBSCRIPTED,
    Vocabulary,
    bare,
    words,
)
from symbayes.model.scope import CONSTANTS, Array, Scope, Value
from symbayes.syntax import tree
from symbayes.syntax.reader import parse
from symbayes.syntax.tokens import MARKS
from symbayes.syntax.tree import Tree

_DIGITS_OF_A_LONG_NUMBER = 6
_MOST_TERMS = 300
_REMEMBERED = 16
_KEYWORDS = ("if", "else", "and", "or", "not")
_OPERANDS = ("number", "name", "group")
_OPENS_NOTATION = words("∫ ∑ ∏ % ⌈⌉ ⌊⌋ {} [] p P I 1 / ^ √ max min max_i min_i Phi C")  # all that _notation acts on
_OPENS_NOTATION |= {*NEED_NO_BRACKETS, *SUBSCRIPTED}
_SPELLINGS = {"&": "and", "¬": "not", ";": ","}


def has_binder(items: Items) -> bool:
    """Whether the items hold an integral, a sum or a product over an index."""
    if any(item.text in ("∫", "∑", "∏") for item in items):
        return True
    calls = (item.text in BINDERS and at(items, k + 1).kind == "group" for k, item in enumerate(items))
    return any(calls) or any(has_binder(item.inside) for item in items if item.inside)


_token, _typed_number = lru_cache(maxsize=1024)(Token), lru_cache(maxsize=1024)(number)


@dataclass
class Translator(Scope):
    """A name that the problem does not have becomes a symbol of its own, for the caller to accept or refuse."""

    vocabulary: Vocabulary = field(kw_only=True)
    meanings: Mapping[str, Expr] = field(default_factory=dict)  # these come before the problem's own
    long_numbers: tuple[Expr, ...] = ()  # those of the key, for which a decimal of six digits may stand
    loosely: bool = False  # whether 1/2x is 1/(2x), and β need not mean what it does in the prior

    def __post_init__(self) -> None:
        self.check = self._checked
        self._read: dict[tuple[Item, ...], list[Quantity]] = {}  # a member is read more than once, to tell its kind

    def _checked(self, expr: Expr) -> Expr:
        check_time()
        is_nested = isinstance(expr, Power) and isinstance(expr.args[0], Power)
        if is_nested and expr.args[1] == 2 and expr.args[0] in map(root, symbols_in(expr)):
            return expr.args[0].args[0]  # σ², where the problem's symbol is sigma2
        if isinstance(expr, Power | functions.Function) and not symbols_in(expr):
            check_size(expr, self.vocabulary.most_digits)
        return expr

    def knowing(self, meanings: Mapping[str, Expr]) -> Translator:
        return replace(self, meanings={**self.meanings, **meanings}) if meanings else self

    def tree_of(self, items: Items) -> Tree:
        try:
            return parse(list(starmap(_token, self._tokens(items))))
        except ProblemError as error:
            raise (too_costly if "limit" in error.cause else Unreadable)(error.cause) from None

    def value_of(self, node: Tree) -> Value:
        try:
            return self.translate(node)
        except ProblemError as error:
            raise (too_costly if "limit" in error.cause else Unreadable)(error.cause) from None

    def formula(self, items: Items) -> Expr:
        return self.quantity(items).expr

    def quantity(self, items: Items) -> Quantity:
        found = self.quantities(items)
        if found[1:]:
            raise Unreadable("One number is needed here, and this is a list.")
        return found[0]

    def quantities(self, items: Items) -> list[Quantity]:
        """One number, or the entries of a vector or a matrix."""
        if (found := self._read.get(key := tuple(items))) is None:
            is_number = len(items) == 1 and items[0].kind == "number"
            found = self._entries(tree.Number(_without_percent(items[0].text)) if is_number else self.tree_of(items))
            if len(self._read) >= _REMEMBERED:
                self._read.clear()
            self._read[key] = found
        return list(found)

    def _entries(self, node: Tree) -> list[Quantity]:
        if isinstance(node, tree.Items) and node.items:
            return [entry for item in node.items for entry in self._entries(item)]
        found = self.value_of(node)
        if isinstance(found, Array):
            return [Quantity(entry) for entry in found.flat()] or self._entries(tree.Text(""))
        return [Quantity(found, _decimal(node))]

    # From trees to expressions.

    def translate(self, node: Tree) -> Value:
        if isinstance(node, tree.Operation) and not self.long_numbers:
            return self._operation(node.operators, node.operands)
        if (
            self.long_numbers
            and (decimal := _decimal(node))
            and significant_digits(decimal) >= _DIGITS_OF_A_LONG_NUMBER
        ):
            for each in self.long_numbers:
                if rounds_to(each, decimal):
                    return each
        match node:
            case tree.Number(digits):
                return self._number(digits)
            case tree.Name(text):
                return self._meaning(text)
            case tree.Text():
                raise Unreadable("There is nothing between the brackets.")
            case tree.Prefix("-", tree.Name("oo")):
                return -INFINITY
            case tree.Call("Eq", (left, right)):
                return compare(self.scalar(left), "=", self.scalar(right))
            case tree.Call("between", (body, lo, hi)):
                formula = self.scalar(body)
                [x, *_] = [*by_name(symbols_in(formula) - self.vocabulary.given), Symbol("x")]
                return Bracket(formula, x, self.scalar(lo), self.scalar(hi))
            case tree.Call(called, arguments) if called in BINDERS and arguments:
                return self._binder(called, arguments)
            case tree.Call("max" | "min" as word, (tree.Name(text),)) if sample := self._sample_named(text):
                return self._meaning(word + sample)
            case tree.Call(called, arguments, ()) if len(arguments) in MORE_FUNCTIONS.get(called, ()):
                return self.check(MORE_FUNCTIONS[called][len(arguments)](*map(self.scalar, arguments)))
        return super().translate(node)

    def _number(self, digits: str) -> Expr:
        mantissa, _, exponent = digits.partition("e")
        if len(mantissa) > DIGITS or len(exponent) > 18:
            raise too_costly(f"A number here has more than the limit of {DIGITS:,} digits.")
        if exponent and abs(int(exponent)) > 30:
            return Times(number(mantissa), self.check(Power(10, int(exponent))))
        return _typed_number(digits)

    def _meaning(self, text: str) -> Expr:
        found = self.meanings.get(bare(text))
        if found is None:
            found = self.vocabulary.meaning(text)
        if found is None and (text in NEED_NO_BRACKETS or text in ("otherwise", "True")):
            raise Unreadable(f"Something is missing after {text}.")
        if found is None and text in ("e", "E", "oo"):
            return CONSTANTS[text.lower()]
        return Symbol(text) if found is None else found

    def _sample_named(self, text: str) -> str | None:
        """The sample that x, x_i or X_i is a member of."""
        spellings = (bare(text), bare(text).lower())
        candidates = (*spellings, *[each[:-1] for each in spellings if each[-1] in "ij"])
        return next((each for each in candidates if each in self.vocabulary.samples), None)

    def _binder(self, called: str, arguments: tuple[Tree, ...]) -> Expr:
        body, *limits = arguments
        if len(limits) == 1 and isinstance(limits[0], tree.Items):
            limits = list(limits[0].items)
        names = [part.name for part in body.walk() if isinstance(part, tree.Name)]
        members = {text: sample for text in names if (sample := self._sample_named(text))}
        if called not in INTEGRALS and members:
            return self._over_sample(called, body, members, limits)
        if called in PRODUCTS or len(limits) not in (1, 3) or not isinstance(limits[0], tree.Name):
            raise UnknownName("An integral or a sum needs its variable and its limits.")
        x = self._meaning(limits[0].name)
        if not x.is_Symbol:
            x = Symbol(limits[0].name)
        span = self.vocabulary.model.facts.range_of(x)
        lo, hi = map(self.scalar, limits[1:]) if limits[1:] else (span.lo, span.hi)
        formula = self.knowing({bare(limits[0].name): x}).scalar(body)
        if any(isinstance(p, SLOW) and not isinstance(p, functions.Phi) and x in symbols_in(p) for p in parts(formula)):
            is_short = called not in INTEGRALS and lo.is_Integer and hi.is_Integer and hi - lo < _MOST_TERMS
            if not is_short or symbols_in(formula) != {x}:
                raise too_costly("A special function inside an integral or a sum would take too long to check.")
            for k in range(lo, hi + 1):
                check_sizes(formula, self.vocabulary.most_digits, Point({x: Integer(k)}))
        return (IntegralOf if called in INTEGRALS else SumOf)(formula, x, lo, hi)

    def _over_sample(self, called: str, body: Tree, members: Mapping[str, str], limits: list[Tree]) -> Expr:
        sample = self.vocabulary.samples[next(iter(members.values()))]
        x, n = sample.variable.symbol, sample.known["n"]
        if limits[1:] and [self.scalar(limit) for limit in limits[1:]] != [1, n]:
            raise Unreadable(f"A sum over the sample runs from 1 to {n}.", "ambiguous")
        term = self.knowing(dict.fromkeys(map(bare, members), x)).scalar(body)
        if sample.general:
            return (SampleProduct if called in PRODUCTS else SampleSum)(term, x, n)
        summaries = {x: "product"} if called in PRODUCTS else {x: "sum", Power(x, 2): "sumsq"}
        if summaries.get(term) not in sample.known:
            raise Unreadable("The problem does not give this statistic of the sample.", "ambiguous")
        return sample.known[summaries[term]]

    # From items to the grammar's tokens.

    def _tokens(self, items: Items) -> Iterator[tuple[str, str]]:
        items = self._rewritten(items)
        for position, item in enumerate(items):
            after = at(items, position + 1)
            text = _SPELLINGS.get(item.text, item.text)
            if item.kind == "group":
                yield from (("_LPAR", "("), *self._tokens(item.inside), ("_RPAR", ")"))
            elif item.kind == "number":
                yield ("NUMBER", _without_percent(text))
                if after.kind == "number" and has(items[max(0, position - 2) : position], "^", "/"):  # e^-3 3^4
                    yield from [MARKS["*"]] * has(items[position + 2 : position + 3], "^", "!")
            elif text in _KEYWORDS:
                yield (f"_{text.upper()}", text)
            elif item.kind != "sign":
                yield ("FUNCTION" if after.kind == "group" and self._is_called(text, after) else "NAME", text)
            elif text == "...":
                raise UnknownName("Some terms are left out here.")
            elif text in MARKS:
                yield MARKS[text]
            elif text != "\n":
                raise Unreadable(f"The sign {text} was not expected here.")

    def _is_called(self, text: str, arguments: Item) -> bool:
        if has(arguments.inside, ",", ";"):
            if text not in CALLED or (text not in ("Piecewise", *BINDERS) and has(arguments.inside, "=")):
                raise UnknownName(f"{text[:30]}(...) is not a function that can be worked out here.")
            return True
        is_symbol = self.vocabulary.knows(text) or bare(text) in self.meanings
        return text in CALLED and not is_symbol and 1 in MORE_FUNCTIONS.get(text, [1])

    def _rewritten(self, items: Items) -> list[Item]:
        """The items with each piece of notation that the grammar lacks written as a call or a comparison."""
        items, found = _with_absolute_values(_with_membership(items)), list[Item]()
        position = 0
        while position < len(items):
            item = items[position]
            if item.text in _OPENS_NOTATION and (notation := self._notation(items[position:])):
                found += notation[0]
                position += notation[1]
            else:
                found.append(item)
                position += 1
        return found

    def _notation(self, items: list[Item]) -> tuple[list[Item], int] | None:
        """What the notation at the head of the items stands for, and how many items it takes."""
        check_time()
        first, second = items[0], at(items, 1)
        if first.text == "∫":
            return _integral(items)
        if first.text in ("∑", "∏"):
            return self._series(items)
        if first.text == "%" and second is NOTHING:
            return [sign("/"), Item("number", "100")], 1
        if first.text in ("⌈⌉", "⌊⌋"):
            return [name("ceil" if first.text == "⌈⌉" else "floor"), group(*first.inside)], 1
        if first.text == "{}" and has(first.inside, "if") and has(first.inside, ";"):
            return _piecewise(split(first.inside, ";")), 1
        if first.text in ("p", "P") and "evidence" in self.meanings and second.kind == "group":
            is_event = not has(second.inside, "|", "+", ",") and any(each.kind == "name" for each in second.inside)
            return ([name("evidence")], 2) if is_event else None
        if first.text == "[]" and second.text in ("_", "^"):
            lo, hi, length = _limits(items)
            if lo and hi:
                return _call("between", first.inside, lo, hi), length
        if first.text in ("I", "1") and (indicator := _indicator(items)):
            return indicator
        if self.loosely and first.text in ("/", "^", "√") and (end := _tight_product(items)):
            return [first, group(*items[1:end])], end
        if first.kind != "name" or self.vocabulary.knows(first.text):
            return None
        if first.text in NEED_NO_BRACKETS and second.kind in ("number", "name"):
            length = _end_of_power(items, 1)
            return _call(first.text, items[1:length]), length
        if first.text in ("max", "min") or first.text in ("max_i", "min_i"):
            return ([name(first.text[:3]), group(second)], 2) if second.kind == "name" else None
        if first.text == "Phi" and second.text == "^" and [i.text for i in unwrapped(items[2:3])] == ["-", "1"]:
            return [name("probit")], 3
        if first.text == "C" and second.text in ("_", "^") and all((found := _limits(items))[:2]):
            smaller, larger = sorted(found[:2], key=_size_as_typed)
            return _call("binomial", larger, smaller), found[2]
        if first.text in SUBSCRIPTED and second.text == "_" and at(items, 3).kind == "group":
            called, goes_first = SUBSCRIPTED[first.text]
            return _call(called, *[items[2:3], items[3].inside][:: 1 if goes_first else -1]), 4
        return None

    def _series(self, items: list[Item]) -> tuple[list[Item], int]:
        """A sum runs to the last factor that holds its index: Σ xᵢ (1 - θ) is (Σ xᵢ)(1 - θ)."""
        lower, upper, start = _limits(items)
        index, *first = split(lower, "=")
        indices = {item.text for item in index}
        end = _end_of_power(items, start)
        for position in range(start, len(items)):
            item = items[position]
            is_exponent = items[position - 1].text == "^"
            ends = [part for limit in _limits(items[position:])[:2] for part in walk(limit)] if item.text == "∑" else []
            if has(ends[2:], *indices):  # an inner sum, whose range depends on this one's index
                end = position + self._series(items[position:])[1]
                break
            if (item.text in ("+", "-", "∑", "∏", ",", *INEQUALITIES) and not is_exponent) and position > start:
                break
            names = [part.text for part in walk([item]) if part.kind == "name"]
            if any(text in indices or self._sample_named(text) for text in names) and not has_binder([item]):
                end = max(end, _end_of_power(items, position))
        limits = [index, first[0], upper] if first and upper else [index] * bool(index)
        return _call("summation" if items[0].text == "∑" else "product", items[start:end], *limits), end


def _call(called: str, *arguments: Items) -> list[Item]:
    inside = [item for argument in arguments for item in (sign(","), *argument)]
    return [group(name(called), group(*inside[1:]))]


def _piecewise(rows: list[list[Item]]) -> list[Item]:
    """{f if c; g otherwise}"""
    pairs = [split(row, "if") if has(row, "if") else [row[:-1], row[-1:]] for row in rows]
    return _call("Piecewise", *[[group(*pair[0], sign(","), *pair[-1])] for pair in pairs])


def _size_as_typed(items: Items) -> float:
    """Books put n above or below in C with two indices, so the larger is taken for it."""
    text = at(items, 0).text
    if text in ("n", "N"):
        return math.inf
    return float(text) if text.isdigit() and not items[1:] else 0


def _limits(items: Items) -> tuple[Items, Items, int]:
    """The subscript and the superscript of the first item, and where they end."""
    found: dict[str, Items] = {"_": [], "^": []}
    position = 1
    while (script := at(items, position).text) in found and not found[script]:
        length = 2 if at(items, position + 1).text in ("+", "-") else 1
        found[script] = unwrapped(items[position + 1 : position + 1 + length]) or [sign("")]
        position += 1 + length
    return found["_"], found["^"], position


def _integral(items: list[Item]) -> tuple[list[Item], int]:
    lower, upper, start = _limits(items)
    depth = 1
    for position in range(start, len(items) - 1):
        depth += (items[position].text == "∫") - (items[position].text == "∂")
        if depth == 0:
            body = items[start : position - (items[position - 1].text == "*")] or [Item("number", "1")]
            limits = [lower, upper] if lower and upper else []
            return _call("integral", body, items[position + 1 : position + 2], *limits), position + 2
    raise Unreadable("The integral has no differential, such as dθ.")


def _indicator(items: list[Item]) -> tuple[list[Item], int] | None:
    """I(θ > 8), 1_{θ > 8} and I_[0,1](θ), each as its condition."""
    position = 2 if at(items, 1).text == "_" else 1
    inside = unwrapped(items[position : position + 1])
    if at(items, position).kind != "group":
        return None
    if has(inside, *INEQUALITIES, "∈", "="):
        return [group(*inside)], position + 1
    if position == 2 and has(inside, ",") and at(items, 3).kind == "group":
        return [group(*items[3].inside, sign("∈"), group(*inside))], 4
    return None


def _with_membership(items: Items) -> list[Item]:
    """θ ∈ [a, b) as a ≤ θ < b."""
    if len(items) != 3 or items[1].text not in ("∈", "in") or len(ends := split(items[2].inside, ",", ";")) != 2:
        return list(items)
    above, below = (sign("<" if bracket in "()" else "<=") for bracket in items[2].text)
    return [*ends[0], above, items[0], below, *ends[1]]


def _with_absolute_values(items: list[Item]) -> list[Item]:
    bars = [position for position, item in enumerate(items) if item.text == "|"]
    if len(bars) % 2 or not bars:
        return items
    for start, end in zip(bars[-2::-2], bars[::-2], strict=True):
        items = [*items[:start], *_call("abs", items[start + 1 : end]), *items[end + 1 :]]
    return items


def _end_of_power(items: Items, position: int) -> int:
    """Where an operand ends, with its arguments, its factorial sign and its exponent."""
    is_called = at(items, position).text in CALLED and at(items, position + 1).kind == "group"
    if at(items, position).text in NEED_NO_BRACKETS and not is_called:
        return _end_of_power(items, position + 1)
    position += 1 + is_called
    position += at(items, position).text == "!"
    if at(items, position).text == "^":
        position += 2 + (at(items, position + 1).text in ("+", "-"))
    return position


def _tight_product(items: Items) -> int | None:
    """Where 2σ² ends after a slash, or -7λ after a caret, if it is a product typed without spaces."""
    start = 1 + (at(items, 1).text == "-")
    if at(items, start).kind not in ("number", "name"):
        return None
    first = end = _end_of_power(items, start)
    kinds = ("name",) if items[0].text == "^" and start == 1 else _OPERANDS
    while at(items, end).tight and (at(items, end).kind in kinds or at(items, end).text == "√"):
        end = _end_of_power(items, end + (at(items, end).text == "√"))
    return end if end > first else None


def _without_percent(digits: str) -> str:
    if not digits.endswith("%"):
        return digits
    mantissa, _, exponent = digits[:-1].partition("e")
    return f"{mantissa}e{int(exponent[:19] or 0) - 2}"


def _decimal(node: Tree) -> tuple[int, int] | None:
    """The digits of a decimal as a whole number, and the power of ten of the last: 3.50 × 10⁻² is (350, -4)."""
    match node:
        case tree.Number(digits):
            mantissa, _, exponent = digits.partition("e")
            whole, _, fraction = mantissa.partition(".")
            return int(whole + fraction), int(exponent or 0) - len(fraction)
        case tree.Prefix("-", operand) if found := _decimal(operand):
            return -found[0], found[1]
        case tree.Operation(("*",), (mantissa_node, tree.Operation(("^",), (tree.Number("10"), power)))):
            found, shift = _decimal(mantissa_node), _decimal(power)
            if found and shift and shift[1] == 0:
                return found[0], found[1] + shift[0]
    return None
