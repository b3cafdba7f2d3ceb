"""Small matrices of expressions, as lists of rows."""

from collections.abc import Sequence

from sympy import Add, Expr

from symbayes.algebra.rational import ring_of
from symbayes.expressions.core import ZERO

Matrix = Sequence[Sequence[Expr]]


def inverted(matrix: Matrix) -> tuple[Expr, list[list[Expr]]]:
    """The determinant and the inverse (empty if there is none), by Bareiss's fraction-free Gauss–Jordan elimination."""
    size, ring = len(matrix), ring_of(*[entry for row in matrix for entry in row])
    fractions = [[ring.fraction(entry) for entry in row] for row in matrix]
    common = ring.one
    for _, bottom in (pair for row in fractions for pair in row):
        common *= bottom / bottom.gcd(common)
    rows = [
        [top * (common / bottom) for top, bottom in row] + [ring.one * int(i == j) for j in range(size)]
        for i, row in enumerate(fractions)
    ]
    previous, sign = ring.one, 1
    for k in range(size):
        pivot = next((i for i in range(k, size) if not rows[i][k].is_zero()), None)
        if pivot is None:
            return ZERO, []
        rows[k], rows[pivot], sign = rows[pivot], rows[k], sign if pivot == k else -sign
        lead = rows[k]
        rows = [
            row if i == k else [(lead[k] * a - row[k] * b) / previous for a, b in zip(row, lead, strict=True)]
            for i, row in enumerate(rows)
        ]
        previous = lead[k]
    inverse = [[ring.quotient(entry * common, previous) for entry in row[size:]] for row in rows]
    return ring.quotient(previous * sign, common**size), inverse


def determinant(matrix: Matrix) -> Expr:
    return inverted(matrix)[0]


def inner(left: Sequence[Expr], right: Sequence[Expr]) -> Expr:
    return Add(*[a * b for a, b in zip(left, right, strict=True)])


def acting(matrix: Matrix, vector: Sequence[Expr]) -> list[Expr]:
    return [inner(row, vector) for row in matrix]


def minor(matrix: Matrix, kept: Sequence[int]) -> Expr:
    return determinant([[matrix[i][j] for j in kept] for i in kept])
