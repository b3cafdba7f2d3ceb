"""A form as one line of text, to show how an answer was read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sympy import Expr

from symbayes.document.printer import as_text
from symbayes.expressions.core import Label, digits_of, is_infinite, symbols_in, value
from symbayes.expressions.held import plus
from symbayes.expressions.notation import Listing, joined
from symbayes.inference.densities import range_notation
from symbayes.marking import families
from symbayes.marking.claims import Claim
from symbayes.marking.forms import Absence, Density, Form, Numbers, Quantity, Table
from symbayes.marking.numbers import decimal_of, is_numerical
from symbayes.marking.points import ball_of
from symbayes.model.records import Model
from symbayes.numeric import balls

_LINKS = {"=": " = ", "≈": " ≈ ", "or": " or "}
_MOST_ROWS = 40
_DIGITS = 6


def reading_as_text(claims: Sequence[Claim], forms: Sequence[Form], model: Model) -> str:
    if len(forms) == 1:
        return form_as_text(forms[0], model)
    texts = [form_as_text(form, model) for form in forms]
    links = [" " if text[0] == "∝" else _LINKS.get(claim.link, "; ") for claim, text in zip(claims, texts, strict=True)]
    return "".join(link + text for link, text in zip(["", *links[1:]], texts, strict=True))


def form_as_text(form: Form, model: Model) -> str:
    match form:
        case Quantity():
            return _quantity(form, model)
        case Numbers(kind, entries):
            texts = [_quantity(entry, model) for entry in entries]
            if kind == "interval" and len(texts) % 2 == 0:
                return " ∪ ".join(f"[{lo}, {hi}]" for lo, hi in zip(texts[::2], texts[1::2], strict=True))
            return f"{{{', '.join(texts)}}}" if kind == "set" else f"({', '.join(texts)})"
        case Table(cells, proportional):
            rows = [f"{_text(v, model)}: {_quantity(cell, model)}" for v, cell in cells[:_MOST_ROWS]]
            return "∝ " * proportional + "{" + ", ".join(rows) + ", ..." * bool(cells[_MOST_ROWS:]) + "}"
        case Density():
            named = [families.notation_of(each) for each in form.components]
            formula = plus(*named) if named else form.formula
            if named and form.components[0].of is not None:
                formula = Listing(*[joined("~", each.of, n) for each, n in zip(form.components, named, strict=True)])
            stated = (
                range_notation(form.xs[0], form.span) if form.span and (form.truncated or not named) else form.support
            )
            support = "" if stated is None else f" for {_text(stated, model)}"
            return "∝ " * form.proportional + _text(formula, model) + support
        case Absence(kind, points):
            return kind + ": " * bool(points) + ", ".join(_quantity(point, model) for point in points)
    return form.text


def worked_out(form: Form) -> Form:
    """A key, or what a slip gives, with its arithmetic done. Never for what a student typed, which may be huge."""

    def each(entries: Sequence[Quantity]) -> tuple[Quantity, ...]:
        return tuple(_plainly(entry.expr) for entry in entries)

    match form:
        case Quantity():
            return each([form])[0]
        case Numbers():
            return replace(form, entries=each(form.entries))
        case Table():
            return replace(form, cells=tuple((v, _plainly(cell.expr)) for v, cell in form.cells))
        case Density():
            named = [replace(c, arguments={k: each(v) for k, v in c.arguments.items()}) for c in form.components]
            return replace(form, components=tuple(named))
    return form


def _plainly(expr: Expr) -> Quantity:
    """A short fraction, a formula in symbols, or else a decimal."""
    expr = value(expr)
    if symbols_in(expr) or isinstance(expr, Label) or is_infinite(expr) or (expr.is_Rational and digits_of(expr) < 9):
        return Quantity(expr)
    ball = balls.enclose(expr, _DIGITS + 2, most_bits=512)
    if not ball.is_finite() or ball.contains(0):
        return Quantity(expr)
    leading = int(abs(ball.mid()).log_base(10).mid().floor().unique_fmpz())
    return Quantity(expr, decimal_of(ball, leading - _DIGITS + 1))


def _text(expr: Expr, model: Model) -> str:
    if expr.is_Integer and 0 <= expr.p < 1000:
        return str(expr.p)
    return as_text(expr, model if symbols_in(expr) else None)


def _quantity(quantity: Quantity, model: Model) -> str:
    if quantity.decimal:
        return "1 : " * quantity.reciprocal + _decimal(*quantity.decimal)
    expr = quantity.expr
    if not (symbols_in(expr) or isinstance(expr, Label)) and is_numerical(expr):
        ball = ball_of(expr)
        return ball.mid().str(max(1, min(7, balls.certain_digits(ball))), radius=False)
    return _text(expr, model)


def _decimal(whole: int, place: int) -> str:
    """With every digit that was typed, trailing zeros too."""
    digits, minus = str(abs(whole)), "-" * (whole < 0)
    if place > 0 or len(digits) + place < -5:
        return f"{minus}{digits[0]}{'.' * bool(digits[1:])}{digits[1:]}e{place + len(digits) - 1}"
    digits = digits.zfill(1 - place)
    return minus + (f"{digits[:place]}.{digits[place:]}" if place else digits)
