"""What the worked solution leaves short in an answer: the constants that it names, and the numbers that it rounds."""

from __future__ import annotations

from sympy import Expr, Integer, Rational

from symbayes.document.printer import LONGEST_FRACTION
from symbayes.expressions.core import digits_of, parts, parts_of_kind
from symbayes.expressions.held import Constant
from symbayes.expressions.notation import Applied
from symbayes.marking.forms import Form, formulas_in
from symbayes.marking.vocabulary import bare

_MOST_CELLS = 40


def constants_in(key: Form | None) -> dict[str, Expr]:
    """Each under the name that it is printed by: Z, Z with a subscript, or p(data)."""
    found = {}
    for formula in formulas_in(key)[:_MOST_CELLS]:
        for constant in parts_of_kind(formula, Constant):
            names = [str(part) for part in parts(constant.args[0]) if part.is_Symbol or part.is_Integer]
            letters = "".join(bare(name) + "tilde" * name.startswith("next ") for name in names)
            if constant is not formula:  # its own name is no answer
                found["evidence" if isinstance(constant.args[0], Applied) else letters] = constant
    return found


def long_numbers_in(key: Form | None) -> tuple[Expr, ...]:
    """Those that are printed to six digits, whole or on one side of a fraction's bar."""
    numbers = [part for formula in formulas_in(key)[:_MOST_CELLS] for part in parts_of_kind(formula, Rational)]
    long = [abs(number) for number in numbers if digits_of(number) > LONGEST_FRACTION]
    return tuple(dict.fromkeys(each for number in long for each in (number, Integer(number.p), Integer(number.q))))
