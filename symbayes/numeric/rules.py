"""Gauss's rules for the mean of a function from -1 to 1, or over evenly spaced terms there, with their remainders."""

import math
from functools import lru_cache

from flint import arb, fmpq, fmpq_poly

from symbayes.numeric.balls import add, precision


def _recurrence(nodes: int, terms: int | None) -> list[fmpq]:
    """βₖ in pₖ₊₁ = w pₖ - βₖ pₖ₋₁: Legendre's polynomials, or Gram's for evenly spaced terms from -1 to 1."""
    spaced = [fmpq(terms**2 - k * k, (terms - 1) ** 2) if terms else 1 for k in range(1, nodes + 1)]
    return [fmpq(k * k, 4 * k * k - 1) * each for k, each in enumerate(spaced, 1)]


@lru_cache(maxsize=512)
def remainder(nodes: int, terms: int | None = None) -> fmpq:
    """The mean of f less Gauss's rule is this, the mean of pₙ², times f's coefficient of w²ⁿ at some point."""
    return math.prod(_recurrence(nodes, terms))


@lru_cache(maxsize=512)
def rule(nodes: int, bits: int, terms: int | None = None) -> list[tuple[arb, arb]]:
    """The roots of pₙ, and the weights mean(pₙ₋₁²) / (pₙ₋₁ pₙ') that give the mean of a polynomial of degree 2n - 1."""
    *betas, _ = _recurrence(nodes, terms)
    w = fmpq_poly([0, 1])
    before, last = fmpq_poly([1]), w
    for beta in betas:
        before, last = last, w * last - beta * before
    below = (before * last.derivative()).coeffs()
    with precision(bits + 4 * nodes):
        roots = [root.real for root, _ in last.complex_roots()]
        return [(x, math.prod(betas) / add(*[c * x**j for j, c in enumerate(below) if c])) for x in roots]
