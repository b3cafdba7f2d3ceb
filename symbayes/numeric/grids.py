"""An expression in two variables, at all the points of a grid at once. What depends on only one is worked out once."""

import operator
from collections.abc import Callable, Sequence
from itertools import repeat

from flint import arb
from sympy import Expr

from symbayes.numeric import balls

OnAGrid = Callable[[Sequence[arb], Sequence[arb]], list[arb]]  # from the xs and the ys to the values, row by row


def on_a_grid(expr: Expr, x: Expr, y: Expr, at: balls.Point) -> OnAGrid:
    if not {x, y} <= expr.free_symbols:
        return _of_one(balls.add, [expr], x, y, at)
    if hasattr(expr, "rows"):  # a sum or a product over a sample
        rows = [(on_a_grid(expr.body, x, y, {**at, expr.bound: number}), count) for number, count in expr.rows(at)]
        repeated, fold = (operator.pow, operator.mul) if expr.start else (operator.mul, operator.add)
        return _folded(fold, [f if count == 1 else _with(repeated, f, count) for f, count in rows])
    if hasattr(expr, "compiled"):
        return lambda xs, ys: [each for t in xs for each in map(balls.function(expr, y, {**at, x: t}), ys)]
    operation = balls.operation_of(expr)
    if operation in (balls.add, balls.multiply):
        groups: dict[tuple[bool, bool], list[Expr]] = {}
        for arg in expr.args:
            groups.setdefault((x in arg.free_symbols, y in arg.free_symbols), []).append(arg)
        parts = [on_a_grid(arg, x, y, at) for arg in groups.pop((True, True), [])]
        parts += [_of_one(operation, group, x, y, at) for group in groups.values()]
        return _folded(operator.add if operation is balls.add else operator.mul, parts)
    parts = [on_a_grid(arg, x, y, at) for arg in expr.args]
    return lambda xs, ys: list(map(operation, *[part(xs, ys) for part in parts]))


def _of_one(operation: Callable[..., arb], args: Sequence[Expr], x: Expr, y: Expr, at: balls.Point) -> OnAGrid:
    variable = x if any(x in arg.free_symbols for arg in args) else y
    f = balls.as_function(balls.composed(operation, [balls.compiled(arg, variable, at) for arg in args]))
    if variable == x:
        return lambda xs, ys: [each for t in xs for each in repeat(f(t), len(ys))]
    return lambda xs, ys: list(map(f, ys)) * len(xs)


def _with(operation: Callable[..., arb], f: OnAGrid, constant: int | arb) -> OnAGrid:
    return lambda xs, ys: list(map(operation, f(xs, ys), repeat(constant)))


def _folded(operation: Callable[..., arb], parts: Sequence[OnAGrid]) -> OnAGrid:
    def values(xs: Sequence[arb], ys: Sequence[arb]) -> list[arb]:
        total = parts[0](xs, ys)
        for part in parts[1:]:
            total = list(map(operation, total, part(xs, ys)))
        return total

    return values
