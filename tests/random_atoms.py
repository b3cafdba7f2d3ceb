"""Seeded random formulas in two variables, of which at least one has atoms, so that 0 and ties are not negligible."""

import operator
import random

import numpy as np
from random_models import Case
from scipy import stats

POINTS = 1500
TOLERANCE = 4 / POINTS


def _counted(twin):
    values = np.arange(twin.ppf(1e-9), twin.isf(1e-9) + 1)
    return values, twin.pmf(values)


def _spread(twin, offset):
    """Equally probable points. Two variables have different offsets, so that they tie only on their atoms."""
    return twin.ppf((np.arange(POINTS) + offset) / POINTS), np.full(POINTS, 1 / POINTS)


def _spiked(at, weight, twin, offset):
    values, masses = _spread(twin, offset)
    return np.append(values, at), np.append((1 - weight) * masses, weight)


WITH_ATOMS = {
    "Poisson(1)": lambda _: _counted(stats.poisson(1)),
    "Geometric(1/2, start=0)": lambda _: _counted(stats.geom(0.5, loc=-1)),
    "Bernoulli(1/3)": lambda _: _counted(stats.bernoulli(1 / 3)),
    "Binomial(30, 1/20)": lambda _: _counted(stats.binom(30, 0.05)),
    "DiscreteUniform(-12, 14)": lambda _: _counted(stats.randint(-12, 15)),
    "1/3 Point(0) + 2/3 Exponential(rate=1)": lambda offset: _spiked(0, 1 / 3, stats.expon(), offset),
    "1/4 Point(0) + 3/4 Normal(0, sd=1)": lambda offset: _spiked(0, 1 / 4, stats.norm(), offset),
    "1/5 Point(1) + 4/5 Uniform(0, 1)": lambda offset: _spiked(1, 1 / 5, stats.uniform(), offset),
}
SMOOTH = {
    "Uniform(0, 1)": lambda offset: _spread(stats.uniform(), offset),
    "Uniform(-1, 2)": lambda offset: _spread(stats.uniform(-1, 3), offset),
    "Exponential(rate=2)": lambda offset: _spread(stats.expon(0, 0.5), offset),
    "Normal(1, sd=1)": lambda offset: _spread(stats.norm(1), offset),
}
FORMULAS = {
    "x y": lambda x, y: x * y,
    "x + y": lambda x, y: x + y,
    "x - y": lambda x, y: x - y,
    "x y - x": lambda x, y: x * (y - 1),
    "x y - y": lambda x, y: (x - 1) * y,
    "x y^2": lambda x, y: x * y * y,
    "x^2 y + x": lambda x, y: x * (x * y + 1),
    "x abs(y)": lambda x, y: x * abs(y),
    "max(x, y)": np.maximum,
    "min(x, y)": np.minimum,
    "x max(y, 0)": lambda x, y: x * np.maximum(y, 0),
    "max(x y, 1)": lambda x, y: np.maximum(x * y, 1),
    "abs(x - y)": lambda x, y: abs(x - y),
    "(y if x > 0 else 0)": lambda x, y: np.where(x > 0, y, 0),
}
RELATIONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">": operator.gt, ">=": operator.ge}


def pair_with_atoms(seed):
    chooser = random.Random(seed)
    laws = {**WITH_ATOMS, **SMOOTH}
    texts = chooser.sample([chooser.choice(list(WITH_ATOMS)), chooser.choice(list(laws))], 2)
    (xs, x_masses), (ys, y_masses) = laws[texts[0]](0.47), laws[texts[1]](0.5317)

    def heights(formula):
        return FORMULAS[formula](xs[:, None], ys[None, :])

    def chance(event):
        return x_masses @ event @ y_masses

    def condition():
        formula, relation = chooser.choice(list(FORMULAS)), chooser.choice(list(RELATIONS))
        level = chooser.choice([0, 0, 0, 1, 1, -1, 2])
        return f"{formula} {relation} {level}", lambda: RELATIONS[relation](heights(formula), level)

    def near(expected):
        return lambda got: got is not None and abs(got - expected()) < TOLERANCE

    (first, a), (second, b), formula = condition(), condition(), chooser.choice(list(FORMULAS))

    def is_quantile(got):
        if got is None:
            return False
        below, upto = (chance(heights(formula) <= got + pad) for pad in (-1e-6, 1e-6))
        return below - TOLERANCE <= 0.37 <= upto + TOLERANCE

    questions = {
        f"P({first})": near(lambda: chance(a())),
        f"P({second} or {first})": near(lambda: chance(a() | b())),
        f"quantile({formula}, 0.37)": is_quantile,
    }
    return Case(f"x ~ {texts[0]}; y ~ {texts[1]}", questions)
