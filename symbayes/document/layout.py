"""A chain of equations, set in lines that fit the page."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from operator import attrgetter

from sympy import Expr

from symbayes.document import decimals
from symbayes.document.blocks import Equations, Row, Runs
from symbayes.document.printer import Printer, Rounded
from symbayes.document.styles import Box, Level, row
from symbayes.errors import OutOfTime, Unsolved
from symbayes.expressions.core import Leaf, holds, is_infinite, parts_of_kind, symbols_in
from symbayes.expressions.functions import Phi
from symbayes.expressions.held import Approximate, Constant
from symbayes.expressions.notation import Enclosed, Joined, Listing, Notation
from symbayes.inference.outcomes import entries
from symbayes.limits import time_limit

_WIDTH = attrgetter("width")
_HOPELESS = 1.6  # times the room: too small to read once it is shrunk, so the step is left out of a chain of equalities
_SECONDS_FOR_A_DECIMAL = 3
_RELATION, _DECIMAL = 1.4, 6  # their usual widths


@dataclass
class Line:
    """Signs and formulas in turn. It starts with a sign, which the lines of a chain are aligned on."""

    boxes: list[Box]
    note: Runs = ()
    continues: bool = False  # whether it carries on a formula that was too long for one line
    closed: bool = False  # whether nothing more may follow on it

    @property
    def width(self) -> float:
        return float(sum(map(_WIDTH, self.boxes)))


@dataclass
class Chain:
    left: Box | None
    lines: list[Line] = field(default_factory=list)
    room: float = 0  # for each line, beside the left side


def decimal_of(number: Expr) -> Expr | None:
    """The answer in decimals, if it is in numbers."""
    numbers = list(entries(number))
    if any(symbols_in(each) or isinstance(each, Leaf) for each in numbers) or all(map(is_infinite, numbers)):
        return None
    is_interval = isinstance(number, Joined) or (isinstance(number, Enclosed) and number.args[0].content == "[]")
    digits = decimals.digits_to_tell_apart(numbers) if is_interval else decimals.DIGITS
    return Rounded(number, max(digits, 6) if isinstance(number, Approximate) else digits)


def laid_out(chain: Equations, printer: Printer, width: float) -> Chain:
    with printer.setting(in_the_working=not chain.boxed):
        result = _in_lines(chain, printer, width)
    if chain.stop and printer.style.stacks:
        last = result.lines[-1].boxes
        last.append(Box("\\," * last[-1].text.startswith("\\boxed") + chain.stop, 0.3))
    return result


def _in_lines(chain: Equations, printer: Printer, width: float) -> Chain:
    style = printer.style
    left = printer.box(chain.left)
    if not chain.rows:
        if isinstance(chain.left, Listing):
            left = style.join("apart", list(map(printer.box, chain.left.args)), Level.LIST)
        lines = [Line([style.boxed(left) if chain.boxed else left])]
        if left.width > width:
            lines = _broken(printer, chain.left, [], width, chain.boxed)
        return _with_parameters_in_decimals(Chain(None, lines, width), chain, printer)
    rows = _distinct(chain, left, printer, width)
    in_one_line = left.width + sum(box.width + _RELATION for _, box, _ in rows) + _DECIMAL < 0.9 * width
    apart = left.width > 0.4 * width and not in_one_line
    result = Chain(
        None if apart else left, [Line([left], closed=True)] if apart else [], width - (2 if apart else left.width)
    )
    for position, (link, box, loose) in enumerate(rows, 1):
        printer.in_the_working = not link.boxed
        relation = style.sign("approx" if loose and link.relation == "=" else link.relation)
        if box.width > 0.95 * result.room:
            lines = _broken(printer, link.right, [relation], result.room, link.boxed)
        else:
            lines = [Line([relation, style.boxed(box) if link.boxed else box])]
        is_last = position == len(rows)
        room = result.room * (1 if symbols_in(rows[-1][0].right) else 0.85)  # a number needs its working less
        if not (is_last or link.boxed) and link.relation == "=" and _is_hopeless(lines, box, room):
            continue
        lines[-1].note, previous = link.note, result.lines[-1] if result.lines else None
        joins = previous and not (previous.note or link.note or previous.closed or previous.continues)
        if (
            previous
            and joins
            and previous.width + lines[0].width + 6 * (link.boxed or bool(link.range)) < 0.8 * result.room
        ):
            previous.boxes += lines.pop(0).boxes
        result.lines += lines
        _add_tail(
            result, link, box, printer, with_decimal=link.boxed or (is_last and not (loose and link.right.is_Rational))
        )
    return result if result.lines else Chain(None, [Line([left])], width)


def _is_hopeless(lines: list[Line], whole: Box, room: float) -> bool:
    return whole.width > 5 * room or any(line.width > _HOPELESS * room for line in lines)


def _with_parameters_in_decimals(lines: Chain, chain: Equations, printer: Printer) -> Chain:
    """After a distribution whose parameters are awkward fractions, the same in decimals."""
    statement = chain.left.args[0] if isinstance(chain.left, Listing) and len(chain.left.args) == 1 else chain.left
    if chain.boxed and isinstance(statement, Joined) and not symbols_in(family := statement.args[-1]):
        printer.approximate = False
        box = printer.box(_awkward_in_decimals(family))
        if printer.approximate and box.text != printer.box(family).text:
            tail = [printer.style.sign("approx"), box]
            if lines.lines[-1].width + box.width < 0.9 * lines.room:
                lines.lines[-1].boxes += tail
            else:
                lines.lines.append(Line(tail))
    return lines


def _awkward_in_decimals(expr: Expr) -> Expr:
    if isinstance(expr, Constant) or not holds(expr, Notation, Leaf):
        return expr if not expr.args and (not expr.is_Rational or expr.q <= 12) else Rounded(expr, decimals.DIGITS)
    return expr.func(*map(_awkward_in_decimals, expr.args)) if expr.args else expr


def _distinct(chain: Equations, left: Box, printer: Printer, width: float) -> list[tuple[Row, Box, bool]]:
    """The rows with their boxes, and whether each holds a rounded number. Rows alike but for order become one."""
    found: list[tuple[Row, Box, bool]] = []
    for link in chain.rows:
        printer.approximate, printer.in_the_working = False, not link.boxed
        if (
            link.boxed
            and link.right == link.number
            and any(isinstance(each, Approximate) for each in entries(link.right))
        ):
            link = replace(link, right=decimal_of(link.right) or link.right, number=None)
        box = printer.operand(link.right)
        if (
            link.boxed
            and (box.width > 1.2 * width or printer.approximate)
            and link.number is not None
            and (decimal := decimal_of(link.right)) is not None
        ):
            link = replace(link, right=decimal, number=None)  # too long to be of use on a page
            box = printer.operand(decimal)
        if found and sorted(_bare(found[-1][1])) == sorted(_bare(box)):
            earlier = found.pop()[0]
            link = replace(
                link, relation=earlier.relation, note=earlier.note or link.note, range=link.range or earlier.range
            )
        elif not (link.boxed or found) and box.text == left.text:
            continue
        elif found and link.boxed and found[-1][2] and found[-1][0].right.is_Rational:
            link = replace(link, note=found.pop()[0].note)  # the same number, rounded
        found.append((link, box, printer.approximate))
    return found


def _bare(box: Box) -> str:
    return (
        box.text.replace("\\,", "").replace("\\cdot", "").replace("·", "").replace(" ", "")
        if not box.text[-1:].isdigit()
        else box.text
    )


def _add_tail(chain: Chain, link: Row, box: Box, printer: Printer, with_decimal: bool) -> None:
    """The decimal after an answer, and the range after a density."""
    style, tails = printer.style, []
    scores = (
        {phi: Phi(Rounded(z, decimals.DIGITS)) for phi in parts_of_kind(link.right, Phi) if (z := phi.args[0]).args}
        if link.boxed
        else {}
    )
    if scores and not symbols_in(link.right) and box.width < chain.room / 3:  # the z that a student would look up
        tails.append([style.sign("approx"), printer.box(link.right.xreplace(scores))])
    if with_decimal and link.number is not None and (decimal := decimal_of(link.number)) is not None:
        printer.approximate = False
        with suppress(Unsolved, OutOfTime), time_limit(math.inf if link.boxed else _SECONDS_FOR_A_DECIMAL):
            if (written := printer.box(decimal)).text != box.text:
                tails.append([style.sign("approx" if printer.approximate else "="), written])
    if link.range is not None:
        with printer.setting(small=True):
            tails.append([style.sign("apart"), printer.box(link.range)])
    for tail in tails:
        if chain.lines[-1].width + row(*tail).width < 0.95 * chain.room and not (
            chain.lines[-1].note and link.boxed and chain.lines[-1].width > chain.room / 2
        ):
            chain.lines[-1].boxes += tail
        else:
            is_range = tail[0] == style.sign("apart")
            chain.lines.append(Line([style.word("for "), tail[1]] if is_range else tail, continues=is_range))
        chain.lines[-1].closed = True


def _broken(printer: Printer, expr: Expr, start: list[Box], room: float, boxed: bool) -> list[Line]:
    """A long sum, product or list over several lines. An answer stays whole inside its box, unless it is a list."""
    pieces, style = printer.pieces(expr), printer.style
    if not pieces[1:] and not boxed:
        return [Line([*start, pieces[0][1]], closed=True)]
    if boxed and pieces[-1][0] != ",":
        return [Line([*start, style.boxed(printer.box(expr))], closed=True)]
    lines = [Line([*start, style.boxed(pieces[0][1]) if boxed else pieces[0][1]])]
    for sign, box in pieces[1:]:
        box = style.boxed(box) if boxed else box
        if lines[-1].width + box.width < 0.85 * room or (len(lines) == 1 and lines[0].width < 0.2 * room):
            lines[-1].boxes += [style.sign(sign), box]
        elif sign == ",":
            lines[-1].boxes.append(style.sign(sign))
            lines.append(Line([box], closed=True))
        else:
            lines.append(Line([style.sign(sign if sign in ("+", "-", "iff") else "times"), box], continues=True))
    return lines
