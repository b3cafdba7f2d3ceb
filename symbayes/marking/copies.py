"""Walks over statements and forms, for copies of them with one thing changed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

from sympy import Expr

from symbayes.algebra.facts import Range
from symbayes.expressions.core import symbols_in
from symbayes.marking.forms import Component, Form
from symbayes.marking.numbers import at
from symbayes.syntax import tree
from symbayes.syntax.tree import Tree


def rewritten(node: Any, change: Callable[[Tree], Tree]) -> Any:
    """A statement or a tree with a change made to each of its parts, innermost first."""
    if isinstance(node, tuple):
        return tuple(rewritten(item, change) for item in node)
    if not is_dataclass(node) or isinstance(node, type | tree.Numbers):
        return node
    rebuilt = replace(node, **{each.name: rewritten(getattr(node, each.name), change) for each in fields(node)})
    return change(rebuilt) if isinstance(rebuilt, Tree) else rebuilt


def with_formulas(node: Any, formulas: Mapping[Expr, Expr], worked: bool = True) -> Any:
    """A form with formulas in place of some symbols. Unless it must be `worked` out, they are only put beside it."""
    if isinstance(node, Expr):
        is_free = symbols_in(node).isdisjoint(formulas)
        return node if is_free else node.xreplace(formulas) if worked else at(node, formulas)
    if isinstance(node, tuple):
        items = [with_formulas(item, formulas, worked) for item in node]
        return Range(*items) if isinstance(node, Range) else tuple(items)
    if isinstance(node, dict):
        return {name: with_formulas(item, formulas, worked) for name, item in node.items()}
    if isinstance(node, Form | Component):
        return type(node)(**with_formulas(vars(node), formulas, worked))
    return node


def trees_in(node: Any) -> Iterator[Tree]:
    """Those of a statement or a question, with all their parts."""
    if isinstance(node, Tree):
        yield from node.walk()
    elif isinstance(node, tuple) or is_dataclass(node):
        for part in node if isinstance(node, tuple) else vars(node).values():
            yield from trees_in(part)
