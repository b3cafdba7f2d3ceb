"""Densities that mislead a search by sampling. Only the reference is told where their features are."""

from functools import cache

import numpy as np
import pytest
from numpy import exp, log, logaddexp, pi, sin, sqrt
from scipy import optimize, special

import symbayes
from symbayes.numeric import estimates


def normal(y, mean, sd):
    return -(((y - mean) / sd) ** 2) / 2 - log(sd * sqrt(2 * pi))


def outlier(y, mean, sd, wide):
    """A half-and-half mixture, whose flat part gives a search no slope to follow."""
    return logaddexp(normal(y, mean, sd), normal(y, 0, wide))


# The model, its log density, the range that holds the mass, and the places of its features.
CONTINUOUS = {
    "a spike on a plateau, through a logarithm": (
        "t ~ Gamma(2, rate=1); y ~ 0.5 Normal(log(t) + t, sd=1e-6) + 0.5 Normal(0, sd=3); observe y = 4.1",
        lambda t: log(t) - t + outlier(4.1, log(t) + t, 1e-6, 3),
        (0, 80),
        [special.lambertw(exp(4.1)).real],
    ),
    "a spike added to the density": (
        "t ~ Density(exp(-t) + 1000 exp(-(1e4 (t^3 - 29))^2), 0, oo)",
        lambda t: logaddexp(-t, log(1000) - (1e4 * (t**3 - 29)) ** 2),
        (0, 80),
        [29 ** (1 / 3)],
    ),
    "a spike in the exponent": (
        "t ~ Density(exp(-t^2/2 + 14 exp(-1e8 (exp(t) - 5)^2)), -oo, oo)",
        lambda t: -(t**2) / 2 + 14 * exp(-1e8 * (exp(t) - 5) ** 2),
        (-12, 12),
        [log(5)],
    ),
    "a narrow response in the mean": (
        "t ~ Uniform(0, 10); y ~ Normal(5 exp(-1e6 (t^3 - 40)^2), sd=1); observe y = 5.5",
        lambda t: normal(5.5, 5 * exp(-1e6 * (t**3 - 40) ** 2), 1),
        (0, 10),
        [40 ** (1 / 3)],
    ),
    "a dip in the noise": (
        "t ~ Normal(0, sd=2); y ~ Normal(0, var=1e-8 + (exp(t) - 3)^2); observe y = [0.0001, -0.0002]",
        lambda t: normal(t, 0, 2) + sum(normal(y, 0, sqrt(1e-8 + (exp(t) - 3) ** 2)) for y in (1e-4, -2e-4)),
        (-25, 25),
        [log(3)],
    ),
    "a resonance": (
        "t ~ Exponential(rate=1); k ~ Poisson(1 + 30/(1 + 1e10 (sqrt(t) - 1.7)^2)); observe k = 12",
        lambda t: -t + 12 * log(rate := 1 + 30 / (1 + 1e10 * (sqrt(t) - 1.7) ** 2)) - rate,
        (0, 80),
        [2.89],
    ),
    "three spikes from a cubic": (
        "t ~ Normal(1, sd=3); y ~ 0.5 Normal(t^3 - 4 t, sd=1e-5) + 0.5 Normal(0, sd=50); observe y = 1",
        lambda t: normal(t, 1, 3) + outlier(1, t**3 - 4 * t, 1e-5, 50),
        (-40, 40),
        list(np.roots([1, 0, -4, -1]).real),
    ),
    "a spike far out in a heavy tail": (
        "t ~ LogNormal(0, sd=6); y ~ 0.5 Normal(log(t), sd=1e-4) + 0.5 Normal(0, sd=1000); observe y = 20",
        lambda t: normal(log(t), 0, 6) - log(t) + outlier(20, log(t), 1e-4, 1000),
        (0, 1e45),
        [exp(20)],
    ),
    "a spike beside a pole": (
        "t ~ Beta(0.5, 2); y ~ 0.5 Normal(log(t), sd=1e-4) + 0.5 Normal(0, sd=1e4); observe y = -17",
        lambda t: -log(t) / 2 + log(1 - t) + outlier(-17, log(t), 1e-4, 1e4),
        (0, 1),
        [exp(-17)],
    ),
    "a huge scale": (
        "t ~ Gamma(3, scale=1e30); y ~ Cauchy(sqrt(t), 1e9); observe y = 2e15",
        lambda t: 2 * log(t) - t / 1e30 - log(1 + ((sqrt(t) - 2e15) / 1e9) ** 2),
        (0, 1e32),
        [4e30],
    ),
    "a tiny scale": (
        "t ~ Gamma(3, scale=1e-40); y ~ Cauchy(log(t), 1e-3); observe y = -91",
        lambda t: 2 * log(t) - t * 1e40 - log(1 + ((log(t) + 91) / 1e-3) ** 2),
        (0, 1e-38),
        [exp(-91)],
    ),
    "a chirp": (
        "t ~ Uniform(0, 6); y ~ Normal(sin(t^2) + t/50, sd=0.01); observe y = 0.9",
        lambda t: normal(0.9, sin(t**2) + t / 50, 0.01),
        (0, 6),
        list(np.linspace(0, 6, 600)),
    ),
    "a narrow window between two sigmoids": (
        "t ~ Normal(0, sd=1); x ~ Normal(t^3, sd=1e-5); observe 2 < x < 2.0001",
        lambda t: -(t**2) / 2 + log(special.ndtr((2.0001 - t**3) / 1e-5) - special.ndtr((2 - t**3) / 1e-5)),
        (1.2598, 1.2601),
        list(np.linspace(1.2599, 1.26, 50)),
    ),
    "a spike through a Gamma function": (
        "t ~ Uniform(0.1, 6); y ~ 0.5 Normal(gamma(t), sd=1e-5) + 0.5 Normal(0, sd=9); observe y = 2",
        lambda t: outlier(2, special.gamma(t), 1e-5, 9),
        (0.1, 6),
        [3, optimize.brentq(lambda t: special.gamma(t) - 2, 0.1, 1, xtol=1e-15)],
    ),
    "a million counts under a log link": (
        "t ~ Cauchy(0, 1); k ~ Poisson(exp(t)); observe k = 1000000",
        lambda t: -log(1 + t**2) + 1e6 * (t - log(1e6)) - (exp(t) - 1e6),
        (13, 15),
        [log(1e6)],
    ),
    "a truncated likelihood": (
        "t ~ Normal(0, sd=1); x ~ Normal(t, sd=1) on [0, oo]; observe x = [0.5, 1.2]",
        lambda t: -(t**2 + (t - 0.5) ** 2 + (t - 1.2) ** 2) / 2 - 2 * special.log_ndtr(t),
        (-15, 15),
        [1],
    ),
    "a probit under a flat prior": (
        "t ~ Flat; x ~ Normal(t, sd=1); observe x > 1; observe x > 0; observe x < 2",
        lambda t: special.log_ndtr(t - 1) + special.log_ndtr(t) + special.log_ndtr(2 - t),
        (-15, 15),
        [1],
    ),
}


@cache
def reference(name):
    """Nodes, their probabilities, and the edges of the panels: Gauss's rule, on panels that shrink toward features."""
    _, log_density, (lo, hi), features = CONTINUOUS[name]
    shares = 1.1 ** -np.arange(0 if len(features) < 9 else 30, 300 if len(features) < 9 else 31)
    edges = [lo + (hi - lo) * 1.1 ** -np.arange(1700), np.linspace(lo, hi, 2001)]
    edges += [place * (1 + side * shares) for place in features for side in (-1, 1)]
    edges = np.unique(np.clip(np.concatenate(edges), lo, hi))
    nodes, weights = special.roots_legendre(20)
    half = np.diff(edges)[:, None] / 2
    t = edges[:-1, None] + half * (1 + nodes)
    with np.errstate(all="ignore"):
        logs = np.nan_to_num(log_density(t), nan=-np.inf)
    mass = exp(logs - logs.max()) * weights * half
    return t, mass / mass.sum(), edges


def below(name, point):
    t, mass, edges = reference(name)
    k = np.clip(np.searchsorted(edges, point) - 1, 0, len(edges) - 2)
    nodes, weights = special.roots_legendre(20)
    half, log_density = (min(point, edges[-1]) - edges[k]) / 2, CONTINUOUS[name][1]
    if half <= 0 or not mass[k].any():
        return mass[:k].sum()
    ratios = exp(log_density(edges[k] + half * (1 + nodes)) - log_density(t[k, 0]))
    return mass[:k].sum() + mass[k, 0] * (weights @ ratios) * half / (weights[0] * (edges[k + 1] - edges[k]) / 2)


def proved(model, question):
    with estimates.recorded() as record:
        answer = symbayes.solve(model, question, seconds=60)[0]
    assert answer.status in ("numeric", "exact"), answer.reason
    assert not record.estimated
    return answer.value


@pytest.mark.parametrize("name", CONTINUOUS)
def test_the_mean_and_a_quantile(name):
    t, mass, _ = reference(name)
    assert float(proved(CONTINUOUS[name][0], "E(t)")) == pytest.approx((t * mass).sum(), rel=1e-7, abs=0)
    assert below(name, float(proved(CONTINUOUS[name][0], "quantile(t, 0.6)"))) == pytest.approx(0.6, abs=1e-4)


def test_a_threshold_on_a_plateau_that_is_only_nearly_flat_is_unsolved_and_is_not_a_tie():
    assert symbayes.solve(CONTINUOUS["a spike through a Gamma function"][0], "hpd(t, 0.8)")[0].status == "unsolved"


@pytest.mark.parametrize("name", [name for name in CONTINUOUS if "Gamma function" not in name])
def test_a_highest_density_set_has_its_mass_and_leaves_out_nothing_higher(name):
    found = proved(CONTINUOUS[name][0], "hpd(t, 0.8)")
    spans = np.array(found if isinstance(found[0], tuple) else [found], dtype=float)
    t, mass, _ = reference(name)
    assert sum(below(name, b) - below(name, a) for a, b in spans) == pytest.approx(0.8, abs=1e-4)
    inside, logs = (
        ((spans[:, :1] <= t[mass > 0]) & (t[mass > 0] <= spans[:, 1:])).any(0),
        CONTINUOUS[name][1](t[mass > 0]),
    )
    assert logs[inside].min() > logs[~inside].max() - 1e-3


DISCRETE = {
    "a spike among the integers": (
        "k ~ Geometric(0.0001, start=1); y ~ 0.5 Normal(sqrt(k), sd=0.001) + 0.5 Normal(0, sd=500); observe y = 150",
        lambda k: k * log(0.9999) + outlier(150, sqrt(k), 0.001, 500),
    ),
    "a second hump long after the first has died": (
        "k ~ Mass(exp(-k) + exp(-(log(k) - 11)^2 * 1e6), 1, oo)",
        lambda k: logaddexp(-k, -((log(k) - 11) ** 2) * 1e6),
    ),
    "a recapture with a power tail": (
        "k ~ Mass(1/k^3, 40, oo); y ~ Hypergeometric(k, 20, 25); observe y = 5",
        lambda k: (
            np.where(k < 40, -np.inf, sum(log(abs(k - 20 - j) + 1e-300) for j in range(20)))
            - sum(log(abs(k - j) + 1e-300) for j in range(25))
            - 3 * log(k)
        ),
    ),
    "aliases among the integers": (
        "k ~ Poisson(300); y ~ Normal(sin(k), sd=0.01); observe y = 0.5",
        lambda k: k * log(300) - special.gammaln(k + 1) + normal(0.5, sin(k), 0.01),
    ),
}


@pytest.mark.parametrize("name", DISCRETE)
def test_an_endless_sum(name):
    model, log_mass = DISCRETE[name]
    k = np.arange(1.0, 500_000)
    logs = log_mass(k)
    mass = exp(logs - logs.max())
    assert float(proved(model, "E(k)")) == pytest.approx(k @ mass / mass.sum(), rel=1e-8)
