"""Two unknowns with no closed form, against Gauss's rule on a grid that is told where the mass is."""

import numpy as np
import pytest
from numpy import exp, log
from scipy import optimize, special

import symbayes

FLASHES, DOSES, DEATHS = [-1.2, 0.4, 1.1, 2.5, 7.0], [61, 62, 64, 65, 67, 70], [2, 4, 8, 11, 15, 39]
SPIKE = "a ~ Normal(1, sd=1); b ~ Normal(0.5, sd=1); y ~ Normal(6 exp(-1e4((exp(a) - 2)^2 + (b^3 - 1)^2)), sd=1)"
SPIKE += "; observe y = 6.5"


def spike(a, b):
    return -((a - 1) ** 2 + (b - 0.5) ** 2 + (6.5 - 6 * exp(-1e4 * ((exp(a) - 2) ** 2 + (b**3 - 1) ** 2))) ** 2) / 2


def axis(*stretches):
    edges = np.unique(np.concatenate([np.linspace(*stretch, 41) for stretch in stretches]))
    nodes, weights = special.roots_legendre(10)
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (1 + nodes)).ravel(), (half * weights).ravel()


def mean_of_the_first(log_density, first, second):
    (a, u), (b, v) = axis(*first), axis(*second)
    logs = log_density(a[:, None], b[None, :])
    marginal = u * (exp(logs - logs.max()) @ v)
    return marginal @ a / marginal.sum()


MEANS = {
    "the lighthouse": (
        f"a ~ Uniform(-10, 10); b ~ Uniform(0, 10); x ~ Cauchy(a, b); observe x = {FLASHES}",
        lambda a, b: sum(log(b / (b**2 + (x - a) ** 2)) for x in FLASHES),
        [(-10, 10), (-2, 3), (6, 8)],
        [(0, 10), (0, 1)],
    ),
    "a spike that no line through a landmark meets": (SPIKE, spike, [(-8, 10), (0.67, 0.72)], [(-9, 9), (0.98, 1.02)]),
    "a thin ridge": (  # the reference takes the intercept at a dose of 67
        f"b ~ Normal(0, sd=100); a ~ Normal(0, sd=10); d = {DOSES}; y[i] ~ Poisson(exp(b + a d[i])) for i in 1..6"
        f"; observe y = {DEATHS}",
        lambda a, c: (
            -(a**2) / 200
            - (c - 67 * a) ** 2 / 2e4
            + sum(y * (eta := c + a * (d - 67)) - exp(eta) for d, y in zip(DOSES, DEATHS, strict=True))
        ),
        [(-0.2, 0.8)],
        [(1, 4.5)],
    ),
    "a triangle": (  # the reference takes b/a
        "a ~ Beta(2, 2); b ~ Uniform(0, a); k ~ Poisson(exp(sin(a b))); observe k = 4",
        lambda a, s: log(a * (1 - a)) + 4 * np.sin(a * a * s) - exp(np.sin(a * a * s)),
        [(0, 1)],
        [(0, 1)],
    ),
}


@pytest.mark.parametrize("name", MEANS)
def test_a_mean(name):
    model, *reference = MEANS[name]
    found = symbayes.solve(model, "E(a)", seconds=60)[0].value
    assert float(found) == pytest.approx(mean_of_the_first(*reference), rel=3e-7)


def test_the_joint_mode_is_the_spike_and_not_the_prior_s_peak():
    known = optimize.minimize(lambda p: -spike(*p), [log(2), 1], method="Nelder-Mead", options={"xatol": 1e-10})
    assert [float(each) for each in symbayes.solve(SPIKE, "map(a, b)", seconds=60)[0].value] == pytest.approx(known.x)


def test_a_mixture_has_a_joint_mode_unless_its_labels_can_be_swapped():
    data = [-2, -1.5, 3, 3.3, 2.5, 4]
    model = "a ~ Normal(0, sd=5); b ~ Normal(0, sd=5); x ~ {} Normal(a, sd=1) + {} Normal(b, sd=1); observe x = {}"

    def loss(p):
        mixed = (0.3 * exp(-((x - p[0]) ** 2) / 2) + 0.7 * exp(-((x - p[1]) ** 2) / 2) for x in data)
        return p @ p / 50 - sum(map(log, mixed))

    known = min((optimize.minimize(loss, start) for start in ([-2, 3], [3, -2])), key=lambda each: each.fun)
    found = symbayes.solve(model.format(0.3, 0.7, data), "map(a, b)", seconds=60)[0].value
    assert [float(each) for each in found] == pytest.approx(known.x, rel=1e-4)
    assert symbayes.solve(model.format(0.5, 0.5, data), "map(a, b)", seconds=60)[0].status == "unsolved"
