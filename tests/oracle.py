"""Bayes' theorem for one unknown by brute force, in floats: a fine grid, SciPy's densities, and nothing of symbayes."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

INTEGERS = 4000  # how far an endless sum is followed


class Abstain(Exception):
    """Floats cannot settle this."""


class Infinite(Exception):
    """The integral or the sum diverges."""


def nodes(a, b, fineness=96):
    """Tanh-sinh nodes and weights, which reach to within 1e-55 of an end."""
    t = np.arange(-4.4, 4.41, 1 / fineness)
    u, du = np.pi / 2 * np.sinh(t), np.pi / 2 * np.cosh(t) / fineness
    if np.isinf(a) or np.isinf(b):
        return (a + np.exp(u) if np.isinf(b) else b - np.exp(-u)), np.exp(u if np.isinf(b) else -u) * du
    gap = (b - a) / (1 + np.exp(2 * abs(u)))
    return np.where(u < 0, a + gap, b - gap), (b - a) / 2 * du / np.cosh(u) ** 2


@dataclass(frozen=True)
class Measure:
    """A density on (lo, hi) or on the integers there, and point masses. Neither need be normalised."""

    log_density: Callable | None
    lo: float = -np.inf
    hi: float = np.inf
    integer: bool = False
    kinks: tuple = ()
    atoms: dict = field(default_factory=dict)
    log_scale: float = 0.0  # what the density has been divided by

    def times(self, log_likelihood, kinks=()):
        """The product, cut at its peak and scaled so that a large sample does not underflow."""
        density = self.log_density and (lambda t: self.log_density(t) + log_likelihood(t))
        whole = replace(self, log_density=density, kinks=(*self.kinks, *kinks), atoms={})
        logs = {t: np.log(mass) + log_likelihood(np.array([t], float))[0] for t, mass in self.atoms.items()}
        top = max(logs.values(), default=-np.inf)
        for _ in range(2 if whole.pieces() else 0):
            t = whole.grid()
            t = t[(abs(t) < 1e9) & ((abs(t) > 1e-9) | self.integer)]
            heights = np.nan_to_num(density(t), nan=-np.inf, posinf=-np.inf, neginf=-np.inf)
            top = max(top, heights.max(initial=-np.inf))
            whole = replace(whole, kinks=(*self.kinks, *kinks, *(t[np.argsort(heights)[-1:]] if top < -30 else ())))
        shift = top if -np.inf < top < -30 else 0.0
        return replace(
            whole,
            log_density=density and (lambda t: density(t) - shift),
            atoms={t: np.exp(log - shift) for t, log in logs.items()},
            log_scale=self.log_scale + shift,
        )

    @property
    def discrete(self):
        return self.integer or self.log_density is None

    def height(self, t):
        t = np.atleast_1d(np.asarray(t, float))
        if self.log_density is None:
            return np.array([self.atoms.get(each, 0.0) for each in t])
        inside = (self.lo <= t) & (t <= self.hi) & ((t == np.round(t)) | (not self.integer))
        return np.where(inside, np.exp(self.log_density(t)), 0)

    def pieces(self, cuts=()):
        """Nodes and weights, between each two kinks."""
        if self.log_density is None:
            return []
        if self.integer:
            t = np.arange(self.lo, min(self.hi, self.lo + INTEGERS) + 1, dtype=float)
            return [(t, np.ones_like(t))]
        inner = {float(c) for c in (0, *self.kinks, *cuts) if self.lo < c < self.hi}
        spans = pairwise([self.lo, *sorted(inner), self.hi])
        return [(t[keep], w[keep]) for a, b in spans for t, w in [nodes(a, b)] for keep in [(a < t) & (t < b)]]

    def integral(self, g=np.ones_like, cuts=()):
        """∫ g, and ∫ |g| as the scale of its error."""
        parts = [np.array([mass * g(np.array([t], float))[0] for t, mass in self.atoms.items() if mass])]
        doubt = 0.0
        for t, w in self.pieces(cuts):
            if not len(t):
                continue
            mass = w * self.height(t)
            terms = np.where(mass == 0, 0, mass * g(t))
            if np.isnan(terms).any():
                raise Abstain
            pole = t[(mass == 0) & (abs(t) < 1) & (abs(g(t)) > 1e40)]
            if len(pole) > 1 and np.ptp(self.log_density(pole)) < 1:
                raise Abstain  # a pole of g, where the density is not 0 but has underflowed
            parts.append(terms)
            if self.integer:
                doubt += self._beyond_the_last(abs(terms), t) if self.hi > t[-1] else 0
            else:
                doubt += self._beyond_the_ends(abs(terms)) + abs(2 * terms[::2].sum() - terms.sum())
        terms = np.concatenate(parts)
        if not doubt <= 3e-8 * abs(terms).sum() < np.inf:
            raise Abstain
        return terms.sum(), abs(terms).sum()

    @staticmethod
    def _beyond_the_ends(terms):
        for end in (terms[:60], terms[:-61:-1]):
            if len(terms) > 700 and end[0] > 1e-9 * terms.max() and (np.diff(end) < 0).all():
                raise Infinite
        return 10 * (terms[0] + terms[-1])

    @staticmethod
    def _beyond_the_last(terms, t):
        if terms[-1] > 0 and terms[-1] >= 0.495 * terms[len(t) // 2] > 0:
            raise Infinite if terms[-1] > 1e-9 * terms.max() else Abstain
        return terms[-1] * t[-1]

    @cached_property
    def total(self):
        return self.integral()[0]

    def mean(self, g, cuts=()):
        value, scale = self.integral(g, cuts)
        return value / self.total, scale / self.total

    def probability(self, event, cuts=()):
        return self.mean(lambda t: event(t).astype(float), cuts)[0]

    def grid(self):
        return np.concatenate([np.array(list(self.atoms), float), *[t for t, _ in self.pieces()]])
